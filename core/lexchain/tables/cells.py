"""Cells as text, and text that no spreadsheet will run."""

import json
from collections.abc import Iterable, Iterator

import polars as pl

from lexchain.data.texts import clean

# Excel takes a cell that starts with a sign for a formula, unless it is a number, a phone number or no more than signs.
# A cell that already has apostrophes before a formula gets one more, so that every cell reads back exactly.
_FORMULA = r"^'*\s*(?:[-+=]|@(?s:.*)(?:\||\p{L}[\w.]*\())"
_HARMLESS = r"^'*\s*(?:[-+\s]+|[-+]\d*[.,]?\d+(?:[eE][-+]?\d+|%)?|\+\d+[ (][\d ()]*)$"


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


def narrowed(column: pl.Series) -> pl.Series:
    """Floating point as whole numbers, if all are whole."""
    is_whole = column.dtype.is_float() and ((column == column.round()) & (column.abs() < 2**53)).all()
    return column.cast(pl.Int64) if is_whole else column


def as_cells(column: pl.Series) -> list[str]:
    """Any column as clean strings, with "" where there is no value."""
    return clean(as_text(column.fill_nan(None) if column.dtype.is_float() else column).fill_null("").to_list())


def escape(text: pl.Series) -> pl.Series:
    """Lead with an apostrophe each cell that a spreadsheet would run."""
    rows = _formulas(
        text, ((text < ".") | ((text >= "=") & (text < "A"))).arg_true()
    )  # By the first character, which is quick.
    return text.clone().scatter(rows, "'" + text.gather(rows)) if len(rows) else text


def unescape(text: pl.Series) -> pl.Series:
    """Undo `escape`."""
    rows = _formulas(text, text.str.starts_with("'").arg_true())
    return text.clone().scatter(rows, text.gather(rows).str.slice(1)) if len(rows) else text


def _formulas(text: pl.Series, rows: pl.Series) -> pl.Series:
    if not len(rows):
        return rows
    cells = text.gather(rows)
    return rows.filter(cells.str.contains(_FORMULA) & ~cells.str.contains(_HARMLESS))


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
