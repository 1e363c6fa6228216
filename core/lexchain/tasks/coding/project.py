"""The one way into a project, for Python, the page and the commands."""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import numpy as np
import polars as pl

from lexchain.data.spelling import fold, spell
from lexchain.errors import LexchainError
from lexchain.gate.target import Target
from lexchain.model.storage import save_model
from lexchain.registry.registry import Registry
from lexchain.runtime.files import check_output
from lexchain.tables import Layout, Table, add_columns, check_format, write_table
from lexchain.tasks.coding import browsing, counting, creation, deciding, desk, labelled, sheets
from lexchain.tasks.coding.creation import File, each
from lexchain.tasks.coding.evidence import Findings, findings
from lexchain.tasks.coding.outcome import Outcome
from lexchain.tasks.coding.progress import status_of
from lexchain.tasks.coding.session import Session
from lexchain.tasks.coding.views import CodeCount, Collected, Doubts, History, Status, Task, Word
from lexchain.tasks.shares import Shares


class Project:
    """A file of answers on its way to being coded. Make one with `create`, and go on with `open`.

    Any number of threads and processes may use one project. A call that changes it has reached the disk when it
    returns, or else raises and changes nothing. Repeating such a call with the same `key` does nothing more.
    """

    def __init__(self, session: Session) -> None:
        self.session, self.settings, self.path = session, session.settings, session.store.path

    @classmethod
    def create(
        cls,
        path: File,
        answers: File,
        *,
        codebook: File | None = None,
        labelled: File | Sequence[File] | None = None,
        text: str | Sequence[str] | None = None,
        context: str | Sequence[str] | None = None,
        label: str | Sequence[str] | None = None,
        split: str | None = None,
        max_error: float | str = 0.05,
        confidence: float | str | None = None,
        chain: File | None = None,
        encoder: File | None = None,
        seed: int = 0,
        sheet: str | None = None,
        encoding: str | None = None,
        plugins: Any = None,
        background: bool = False,
    ) -> Self:
        """Start from a `codebook`, from `labelled` earlier waves, from both or from nothing.

        `split` is what joins several codes, or `none`. With `background`, the model trains in another process,
        so no call waits for it, but the order of the tasks then depends on timing.
        """
        if split == "":
            raise LexchainError("split needs a separator, such as '|', or none.")
        target, registry = Target.parse(max_error, confidence), Registry.with_plugins(plugins or ())
        planned, (first, *more) = creation.chain_for(registry, chain, encoder, seed), each(label) or ["label"]
        layout = Layout(each(text) or ("text",), first, None, sheet, encoding, (*more,), each(context), split=split)
        options = {"codebook": codebook, "labelled": labelled, "label": (first, *more), "encoder": encoder}
        options["chain"] = chain or "default"
        creation.create(Path(path), Path(answers), layout, target, planned, registry, int(seed), options)
        return cls(Session(Path(path), registry, background))

    @classmethod
    def open(cls, path: File, answers: File | None = None, *, plugins: Any = None, background: bool = False) -> Self:
        """Go on with a project. If `answers` are given, they must be those that it was made from."""
        return cls._resume(Path(path), answers, plugins, background, {})

    @classmethod
    def start(
        cls, path: File, answers: File | None = None, *, plugins: Any = None, background: bool = False, **options: Any
    ) -> Self:
        """`create` or, if the file exists, `open`. An option that is not None must then be what it was."""
        given = {name: value for name, value in options.items() if value not in (None, [], ())}
        if Path(path).exists() or answers is None:
            return cls._resume(Path(path), answers, plugins, background, given)
        return cls.create(path, answers, plugins=plugins, background=background, **given)

    @classmethod
    def _resume(cls, path: Path, answers: File | None, plugins: Any, background: bool, options: dict[str, Any]) -> Self:
        session = Session(path, Registry.with_plugins(plugins or ()), background)
        try:
            creation.check_same(session.settings, path, answers, options)
        except LexchainError:
            session.close()
            raise
        return cls(session)

    def close(self) -> None:
        self.session.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def several(self) -> bool:
        """Whether an answer may have several codes, or none."""
        with self.session.reading() as ledger:
            return ledger.several

    def next(self, count: int = 1, coder: str = "") -> list[Task]:
        """Up to `count` tasks that no other coder has, beginning with those that this one has not answered.

        There are none once the job is done, or while others hold all that is left: `status` tells which.
        """
        count = _count(count)
        self.session.keep_up()
        with self.session.writing() as ledger:
            return [browsing.task_of(ledger, a) for a in desk.deal(ledger, self.session.strategy, count, spell(coder))]

    def task(self, id: int) -> Task:
        with self.session.reading() as ledger:
            return browsing.task_of(ledger, deciding.checked_id(ledger, id))

    def answer(self, codes: Mapping[int, Any], coder: str = "", key: str | None = None, *, replace: bool = True) -> int:
        """Record a code, or a list of them, for each task's id. `?` says that it cannot be coded.

        An earlier decision is changed, or without `replace` is left alone. Returns how many were recorded.
        """
        if not isinstance(codes, Mapping):
            raise LexchainError("Give the decisions as a dict from each task's id to its code.")
        with self.session.writing() as ledger:
            if earlier := ledger.store.answered(key):
                return len(earlier)
            given = {deciding.checked_id(ledger, id): value for id, value in codes.items()}
            wanted = [answer for answer in given if replace or answer not in ledger.decisions]
            return sum(deciding.decide(ledger, answer, given[answer], spell(coder), key) for answer in wanted)

    def change(self, id: int, codes: Any, coder: str = "", key: str | None = None) -> None:
        """Give an answer other codes. In an audit this can count against the model, but never for it."""
        self.answer({id: codes}, coder, key)

    def skip(self, id: int, coder: str = "", key: str | None = None) -> None:
        """Leave a task to other coders. It comes back to this one when there is nothing else."""
        with self.session.writing() as ledger:
            if not ledger.coded[answer := deciding.checked_id(ledger, id)] and not ledger.store.answered(key):
                ledger.add("skip", answer, spell(coder), key)
                desk.let_go(ledger, spell(coder), [answer])

    def undo(self, coder: str = "", key: str | None = None) -> Task | None:
        """Take back this coder's last decision or skip, and return its task. None if there is nothing to undo."""
        with self.session.writing() as ledger:
            if earlier := ledger.store.answered(key):
                return browsing.task_of(ledger, earlier[0])
            if not (actions := ledger.actions[spell(coder)]):
                return None
            ledger.add("undo", answer := actions[-1].answer, spell(coder), key)
            if not ledger.coded[answer]:
                desk.hold(ledger, answer, spell(coder), time.time() + desk.SCREEN_SECONDS, first=True)
            return browsing.task_of(ledger, answer)

    def release(self, coder: str = "") -> int:
        """Free the tasks that a coder holds for others. Returns how many."""
        with self.session.writing() as ledger:
            return desk.let_go(ledger, spell(coder))

    def history(
        self, search: str = "", coder: str | None = None, code: str | None = None, offset: int = 0, limit: int = 50
    ) -> History:
        """The decisions that count, newest first. Each word of `search` must be in the text, codes or coder."""
        with self.session.reading() as ledger:
            return browsing.history(ledger, search, coder, code, offset, limit)

    def words(self, id: int, code: str | None = None) -> list[Word]:
        """The words that spoke most for a code, by default the first suggestion. An audit's task has none."""
        with self.session.reading() as ledger:
            task = browsing.task_of(ledger, deciding.checked_id(ledger, id))
            number = ledger.book.number(code or task.suggestions[0]) if task.suggestions else None
        if number is None or not (predictor := self.session.current_predictor()) or number >= predictor.class_count:
            return []
        return browsing.words_for(task, number, self.session.learner.preprocessor, predictor)

    def codes(self, examples: int = 3) -> list[CodeCount]:
        """The code book, with counts and with answers that people gave each code."""
        with self.session.reading() as ledger:
            return browsing.code_counts(ledger, examples)

    def add_code(
        self,
        code: str,
        name: str = "",
        description: str = "",
        parent: str = "",
        coder: str = "",
        key: str | None = None,
    ) -> None:
        """Rows that the model coded may belong to a new code, so this reopens the audit."""
        with self.session.writing() as ledger:
            if not ledger.store.answered(key):
                above = ledger.book.entries[deciding.editable(ledger, parent)].code if spell(parent) else ""
                entry = {"code": spell(code), "name": spell(name), "description": spell(description), "parent": above}
                deciding.add_code(ledger, entry, spell(coder), key, reopens=True)

    def rename_code(
        self,
        code: str,
        name: str | None = None,
        description: str | None = None,
        to: str | None = None,
        coder: str = "",
        key: str | None = None,
    ) -> None:
        """Give a code another name or description, or spell the code itself as `to`. Its meaning must stay."""
        given = {"name": name, "description": description, "code": to}
        entry = {field: spell(value) for field, value in given.items() if value is not None}
        with self.session.writing() as ledger:
            if not ledger.store.answered(key):
                number = deciding.editable(ledger, code)
                if to is not None and fold(entry["code"]) != fold(ledger.book.entries[number].code):
                    ledger.book.check_new(entry["code"], self.settings.joiner if ledger.several else None)
                ledger.add("rename", None, spell(coder), key, number=number, entry=entry)

    def merge_codes(self, code: str, into: str, coder: str = "", key: str | None = None) -> None:
        """All that has `code` gets `into`. That makes no right answer wrong, so an audit stands."""
        with self.session.writing() as ledger:
            if not ledger.store.answered(key):
                number, heir = deciding.editable(ledger, code), deciding.editable(ledger, into)
                if number == heir:
                    raise LexchainError(f"{code!r} and {into!r} are one code already.")
                ledger.add("merge", None, spell(coder), key, number=number, into=heir)

    def status(self) -> Status:
        with self.session.reading() as ledger:
            return status_of(self.session, ledger)

    def audits(self) -> list[Findings]:
        """Each attempt at an audit, with its random answers and its bound on the wrong rows."""
        with self.session.reading() as ledger:
            return findings(ledger)

    def shares(self) -> Shares:
        """Each code's share of the rows. Once the project is done, the audit corrects it and gives it an interval."""
        with self.session.reading() as ledger:
            return counting.shares(ledger)

    def doubts(self, limit: int = 100) -> Doubts:
        """The decisions that are most likely wrong. It takes some seconds, in which other calls go on."""
        return labelled.doubts(self.session, limit)

    def sheet(self, path: File, count: int = 200, coder: str = "") -> int:
        """Write the next tasks as a table, with drop-downs in xlsx. Returns how many; for none, writes nothing."""
        path, count = self._output(path, is_table=True), _count(count)
        if path.is_file() and sheets.holds_codes(path):
            raise LexchainError(f"{path} holds codes, which would be lost. Choose another output name.")
        self.session.keep_up()
        with self.session.writing() as ledger:
            dealt = desk.deal(ledger, self.session.strategy, count, spell(coder), on_sheet=True)
            if dealt:
                sheets.write_sheet(path, ledger, [browsing.task_of(ledger, a) for a in dealt], spell(coder))
            return len(dealt)

    def collect(self, path: File, coder: str | None = None) -> Collected:
        """Take a sheet back, in any order. Its blank rows are freed for anyone."""
        rows = sheets.read_sheet(table := sheets.open_sheet(Path(path)))
        with self.session.writing() as ledger:
            return sheets.collect(ledger, table.name, rows, coder and spell(coder))

    def result(self) -> pl.DataFrame:
        """The input's rows in order, with `code`, `code_name`, `coded_by`, `coder` and `decision`.

        `decision` is `review` for a row that neither a person, a rule nor the promise stands behind.
        """
        with self._coded() as (_, frame):
            return frame

    def export(self, path: File | None) -> None:
        """Write `result` in the format that the name asks for, or for None to standard output."""
        output = None if path is None else self._output(path, is_table=True)
        with self._coded() as (table, frame), write_table(output, table) as writer:
            writer.write(frame)

    def save_model(self, path: File) -> None:
        """Train on people's decisions, for the next wave. They are no random sample, so it makes no promise."""
        output = self._output(path)
        save_model(labelled.next_wave_model(self.session), output)

    @contextmanager
    def _coded(self) -> Iterator[tuple[Table, pl.DataFrame]]:
        with self.session.reading() as ledger:
            columns, files = Outcome.of(ledger).columns(ledger), [*map(ledger.store.get, ("source", "source.parquet"))]
        with creation.opened_source(files[0], files[1], self.settings) as table:
            yield table, add_columns(table.read(), columns)

    def _output(self, path: File, *, is_table: bool = False) -> Path:
        if is_table:
            check_format(Path(path))
        check_output(Path(path), [self.path, *self.settings.inputs])
        return Path(path)


def _count(count: int) -> int:
    if not isinstance(count, int | np.integer) or count < 1:
        raise LexchainError(f"Ask for at least one task, not {count!r}.")
    return int(count)
