"""Tasks as a table for people who work in Excel, and back."""

import re
from pathlib import Path

import polars as pl

from lexchain.data.codesets import NONE
from lexchain.data.labels import CANNOT_CODE
from lexchain.errors import LexchainError
from lexchain.tables import Layout, Table, add_columns, open_table, write_table
from lexchain.tasks.coding import desk
from lexchain.tasks.coding.book import Book
from lexchain.tasks.coding.deciding import checked_id, decide
from lexchain.tasks.coding.ledger import Ledger
from lexchain.tasks.coding.views import Collected, Task

#: With several codes, a sheet has this many columns of drop-downs. A cell may also join codes.
CODE_COLUMNS = ["code", "code_2", "code_3", "code_4"]
SUGGESTIONS = 3


def write_sheet(path: Path, ledger: Ledger, tasks: list[Task], coder: str) -> None:
    book, blanks = ledger.book, CODE_COLUMNS if ledger.several else CODE_COLUMNS[:1]
    columns = {
        "task": [f"t{task.id}-{ledger.settings.token}" for task in tasks],
        "text": [task.text for task in tasks],
        **{name: pl.Series([None] * len(tasks), dtype=pl.String) for name in blanks},
        "suggestions": ["; ".join(_named(book, c) for c in task.suggestions[:SUGGESTIONS]) for task in tasks],
        "rows": [task.rows for task in tasks],
        "coder": [coder] * len(tasks),
    }
    frame = pl.DataFrame(columns)
    if context := ledger.settings.context:
        frame = add_columns(frame, pl.DataFrame([task.context for task in tasks], context), quiet=True)
        frame = frame[["task", *frame.columns[len(columns) :], *list(columns)[1:]]]
    codes = [entry.code for entry in book.current.codes if entry.code not in book.current.headings]
    choices = [*(_named(book, code) for code in codes), CANNOT_CODE]
    with write_table(path, choices=dict.fromkeys(blanks, choices) if ledger.settings.has_codebook else {}) as writer:
        writer.write(frame)


def open_sheet(path: Path) -> Table:
    return open_table(path, Layout(), wanted=["task", "code"])


def holds_codes(path: Path) -> bool:
    try:
        return any(codes for _, codes, _ in read_sheet(open_sheet(path)))
    except LexchainError:
        return False


def read_sheet(table: Table) -> list[tuple[str, list[str], str]]:
    """Each row's task, the cells with its codes, and its coder."""
    frame = table.read()
    tasks = table.cells(frame, "task")
    cells = zip(*(table.cells(frame, n) for n in CODE_COLUMNS if n == "code" or n in table.columns), strict=True)
    coders = table.cells(frame, "coder") if "coder" in table.columns else [""] * len(tasks)
    return list(zip(tasks, (list(filter(None, row)) for row in cells), coders, strict=True))


def collect(ledger: Ledger, name: str, rows: list[tuple[str, list[str], str]], coder: str | None) -> Collected:
    """A row that came in before changes nothing, so an old sheet cannot undo a later change."""
    new, known, blank, seen, joiner = 0, 0, 0, dict[int, list[str]](), ledger.settings.joiner
    for place, (task, cells, holder) in enumerate(rows, 1):
        if not task and not cells:
            continue
        try:
            if not (match := re.fullmatch(rf"t([0-9]{{1,12}})-{ledger.settings.token}", task)):
                raise LexchainError(f"{task!r} is not a task of this project. Leave the column `task` as it was.")
            answer = checked_id(ledger, int(match[1]))
            if not cells:
                desk.let_go(ledger, holder, [answer])
                blank += 1
                continue
            if seen.setdefault(answer, cells) != cells:
                raise LexchainError(f"The task {task!r} is there twice, with different codes. Keep one.")
            key, is_whole = f"sheet {answer} {holder} {cells}", len(cells) == 1 and not ledger.several
            parts = (c if ledger.book.find(c) == NONE else ledger.book.spelled([ledger.book.find(c)])[0] for c in cells)
            given, who = cells if is_whole else joiner.join(parts), holder if coder is None else coder
            is_new = not ledger.store.answered(key) and decide(ledger, answer, given, who, key)
            new, known = new + is_new, known + (not is_new)
        except LexchainError as error:
            raise LexchainError(f"{name}, row {place:,} below the header: {error} Nothing was collected.") from error
    return Collected(new, known, blank)


def _named(book: Book, code: str) -> str:
    entry = book.current.find(code)
    return f"{code} {entry.name}" if entry and entry.name not in ("", code) else code
