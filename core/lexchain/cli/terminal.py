"""What the commands print. Control codes and markup in users' text do nothing here.

Results go to `sys.__stdout__`. While a command runs, `sys.stdout` is standard error, for what plugins print.
"""

import json
import logging
import os
import re
import shlex
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from lexchain.runtime.progress import Advance

GUTTER = 3
NARROWEST_TEXT = 12

_CONTROL = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def harmless(text: str) -> str:
    """The text with its control codes spelled out."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def say(text: str = "") -> None:
    """A result, on standard output."""
    print(harmless(text), file=sys.__stdout__, flush=True)


def tell(text: str) -> None:
    """A notice, on standard error."""
    print(harmless(text), file=sys.stderr)


def say_json(value: Any) -> None:
    say(json.dumps(value, indent=2, allow_nan=False))


def command(words: Iterable[object]) -> str:
    """A command line that can be pasted into the user's shell."""
    return " ".join(map(_windows_word if sys.platform == "win32" else shlex.quote, map(str, words)))


def _windows_word(word: str) -> str:
    """Double quotes serve cmd and PowerShell alike, unless the word holds what one of them expands there."""
    if re.fullmatch(r"[\w./\\:=+-]+", word) and not re.match(r"-(?!-).*[.:]", word):
        return word
    in_cmd = "PROMPT" in os.environ  # Only cmd sets it.
    if not in_cmd and re.search('[$`"\u201c-\u201e]', word):
        return "'" + re.sub("['\u2018-\u201b]", r"\g<0>\g<0>", word) + "'"
    parts = word.split("%") if in_cmd else [word]
    # Backslashes before a quote are doubled, as the program's C runtime halves them.
    return "^%".join('"' + re.sub(r'(\\+)(?="|\Z)', r"\1\1", part).replace('"', '""') + '"' for part in parts)


def width() -> int:
    return shutil.get_terminal_size((140, 0)).columns


def percent(share: float) -> str:
    return f"{share:.1%}"


def say_table(headers: Sequence[str], rows: Iterable[Sequence[Any]], *, text_columns: int = 1) -> None:
    """A table whose first columns hold text and the others numbers. With no headers, a list of pairs."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD if headers else None, show_header=bool(headers), show_edge=False, pad_edge=False)
    lines, needed = [[Text(harmless(str(cell))) for cell in row] for row in rows], 0
    for number, header in enumerate(map(Text, headers or ("", ""))):
        is_text = not headers or number < text_columns
        table.add_column(header, justify="left" if is_text else "right", overflow="fold", no_wrap=not is_text)
        widest = max(cell.cell_len for cell in [header, *(line[number] for line in lines)])
        needed += GUTTER + (min(widest, NARROWEST_TEXT) if is_text else widest)
    for line in lines:
        table.add_row(*line)
    # Text may wrap, but a number is never cut: rather let the lines run past a narrow terminal.
    console = Console(file=sys.__stdout__, width=max(width(), needed - GUTTER), height=len(lines) + 1)
    with console.capture() as captured:
        console.print(table)
    print(*(line.rstrip() for line in captured.get().splitlines()), sep="\n", file=sys.__stdout__, flush=True)


class Notices(logging.Handler):
    """Prints each distinct notice once, however many folds raise it."""

    def __init__(self) -> None:
        super().__init__()
        self._told: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if (message := record.getMessage()) not in self._told:
            self._told.add(message)
            tell(f"Note: {message}")


@contextmanager
def progress_bar(description: str, total: int | None) -> Iterator[Advance]:
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    columns = ("{task.description}", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bars:
        bar = bars.add_task(description, total=total)
        yield lambda steps: bars.advance(bar, steps)
