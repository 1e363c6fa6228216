"""A sheet as every kind of workbook hands it over: a row for each filled cell."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import lru_cache
from typing import NamedTuple

import polars as pl

from lexchain import limits
from lexchain.errors import LexchainError
from lexchain.tables.cells import as_text
from lexchain.tables.workbooks.formats import GENERAL, epoch, show

# A date is a number, as in Excel. An `unsaved` cell is a formula that no program has computed.
KIND = pl.Enum(["text", "number", "bool", "error", "unsaved"])
CELLS = pl.Schema(
    {
        "row": pl.Int64(),
        "column": pl.Int64(),
        "kind": KIND,
        "text": pl.String(),
        "number": pl.Float64(),
        "format": pl.String(),
    }
)
# Excel spells these by the reader's locale, so they have a number in the file and no code. Ours stand in for them.
LOCAL_FORMATS = {14: "[$-0]yyyy-mm-dd", 22: "[$-0]yyyy-mm-dd hh:mm"}
_CLOCK = re.compile(r"(-?)(?:P(?:(\d+)D)?T)?(\d+)[H:](\d+)[M:]([\d.]+)[SZ]?")


class Area(NamedTuple):
    """Counted from 0, with its last row and column."""

    top: int
    left: int
    bottom: int
    right: int


@dataclass
class Sheet:
    cells: pl.DataFrame
    merged: list[Area] = field(default_factory=list)
    hidden_rows: list[range] = field(default_factory=list)
    hidden_columns: list[range] = field(default_factory=list)
    widths: dict[range, float] = field(default_factory=dict)
    is_1904: bool = False

    def shown(self, cells: pl.DataFrame) -> pl.Series:
        """What Excel shows in each of these cells; nothing for an error. A number may bring its own text."""
        is_number = (cells["kind"] == "number") & cells["text"].is_null()
        texts = as_text(cells["number"]).zip_with(is_number, cells["text"])
        rows = (is_number & (cells["format"] != GENERAL)).arg_true()
        if len(rows):
            pairs = cells[rows].select("number", "format").rows()
            distinct = {pair: show(pair[0], pair[1], self.is_1904) for pair in set(pairs)}
            texts.scatter(rows, pl.Series(list(map(distinct.get, pairs)), dtype=pl.String))
        return texts.scatter((cells["kind"] == "error").arg_true(), None)


class Tab(NamedTuple):
    name: str
    is_visible: bool
    load: Callable[[], Sheet]


def check_size(rows: int, columns: int, file: str) -> None:
    """A table is a full rectangle, so one far-off cell in a tiny file could take all memory."""
    if rows * columns > limits.SHEET_CELLS:
        raise LexchainError(
            f"{file} has a table of {rows:,} rows by {columns:,} columns, and the limit is "
            f"{limits.SHEET_CELLS:,} cells. Delete stray cells far from the table, or save it as CSV."
        )


@lru_cache(maxsize=4096)
def from_iso(text: str, is_1904: bool = False) -> tuple[float, str]:
    """An ISO 8601 date, time or duration as Excel's days, with a format for it."""
    if clock := _CLOCK.fullmatch(text):
        days, hours, minutes, seconds = (float(part or 0) for part in clock.groups()[1:])
        days += (hours * 3600 + minutes * 60 + seconds) / 86_400
        return -days if clock[1] else days, "[h]:mm:ss" if days >= 1 or clock[1] else "hh:mm:ss"
    days = (datetime.fromisoformat(text).replace(tzinfo=None) - epoch(is_1904)) / timedelta(1)
    return days - (0 < days < 61 and not is_1904), "yyyy-mm-dd hh:mm:ss" if days % 1 else "yyyy-mm-dd"
