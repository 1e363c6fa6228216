"""Cells as text, and text that no spreadsheet will run."""

import json
from collections.abc import Callable, Iterable, Iterator

import polars as pl

from lexchain.data.texts import clean

# A cell that already has apostrophes before a formula gets one more, so that every cell reads back exactly.
_FORMULA = r"'*\s*(?:=|[-+@](?s:.*)(?:\||\p{L}[\w.]*\())"


def as_text(column: pl.Series) -> pl.Series:
    """Any column as strings, with whole numbers as `110`, never `110.0`."""
    if column.dtype.is_float():
        return column.cast(pl.String).str.strip_suffix(".0")
    if column.dtype.is_nested():
        values = column.to_list()
        texts = [None if v is None else json.dumps(v, ensure_ascii=False, default=str) for v in values]
        return pl.Series(column.name, texts, pl.String)
    if column.dtype == pl.Duration:
        return column.dt.to_string("iso")
    if column.dtype == pl.Binary:
        return column.bin.encode("hex")
    return column.cast(pl.String)


def as_cells(column: pl.Series) -> list[str]:
    """Any column as clean strings, with "" where there is no value."""
    return clean(as_text(column.fill_nan(None) if column.dtype.is_float() else column).fill_null("").to_list())


def escape(text: pl.Series) -> pl.Series:
    """Lead with an apostrophe each cell that a spreadsheet would run."""
    return _change(text, text.str.contains(f"^{_FORMULA}"), lambda cells: "'" + cells)


def unescape(text: pl.Series) -> pl.Series:
    """Undo `escape`."""
    return _change(text, text.str.starts_with("'"), lambda cells: cells.str.replace(f"^'({_FORMULA})", "$1"))


def _change(text: pl.Series, where: pl.Series, change: Callable[[pl.Series], pl.Series]) -> pl.Series:
    rows = where.arg_true()
    return text.clone().scatter(rows, change(text.gather(rows))) if len(rows) else text


def without_empty_rows(frames: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """Drop rows with no value. In a table of one column such a row is an empty answer, unless it trails."""
    held = 0
    for frame in frames:
        if frame.width > 1:
            yield frame.filter(_has_value(frame))
            continue
        filled = frame.to_series().is_not_null().arg_true()
        if len(filled):
            yield frame.clear(held)
            yield frame.head(filled[-1] + 1)
            held = -(filled[-1] + 1)
        held += frame.height


def _has_value(frame: pl.DataFrame) -> pl.Series:
    found = pl.repeat(False, frame.height, eager=True)
    for column in frame:
        filled = column.str.strip_chars() != "" if column.dtype == pl.String else column.is_not_null()
        found |= filled.fill_null(False)
        if found.all():
            break
    return found
