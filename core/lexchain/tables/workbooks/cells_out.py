"""Columns as an xlsx sheet's cells, and those as its XML. Both are made by the column, never cell by cell."""

import re
from collections.abc import Mapping
from datetime import date

import numpy as np
import polars as pl
from xlsxwriter.utility import xl_col_to_name

from lexchain.tables.cells import as_text
from lexchain.tables.workbooks.formats import GENERAL, epoch
from lexchain.tables.workbooks.sheet import KIND

_DIGITS = 15
_FIRST_DAY = date(1904, 1, 1)
_CLOCKS = {pl.Date: "yyyy-mm-dd", pl.Datetime: "yyyy-mm-dd hh:mm:ss", pl.Time: "hh:mm:ss", pl.Duration: "[h]:mm:ss"}
_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"} | {
    chr(code): f"_x{code:04X}_" for code in (*range(9), *range(11, 32), 0xFFFE, 0xFFFF)
}


def text_cells(column: pl.Series, code: str = GENERAL) -> pl.DataFrame:
    return _cells("text", as_text(column).replace("", None), None, code)


def typed_cells(column: pl.Series, is_1904: bool) -> pl.DataFrame:
    """The column in a type that Excel keeps exactly, or else as text."""
    dtype = column.dtype
    if dtype == pl.Boolean:
        return _cells("bool", as_text(column), None, GENERAL)
    if dtype.is_float() and column.is_finite().all():
        # Through text, or a Float32 0.9 would show as 0.899999976.
        return _cells("number", None, column.cast(pl.String).cast(pl.Float64), GENERAL)
    if dtype.is_integer():
        return number_cells(column.cast(pl.String), ".")
    if dtype in (pl.Date, pl.Datetime):
        first = _FIRST_DAY if is_1904 else date(1900, 3, 1)
        if getattr(dtype, "time_zone", None) or not (column.dt.date() >= first).all():
            return text_cells(column)
        spans = column.cast(pl.Datetime("us")) - epoch(is_1904)
    elif dtype == pl.Time or (dtype == pl.Duration and (column.to_physical() >= 0).all()):
        spans = column.cast(pl.Duration("us"))
    else:
        return text_cells(column)
    code = next(code for clock, code in _CLOCKS.items() if dtype == clock)
    return _cells("number", None, spans.dt.total_microseconds() / 86_400e6, code)


def number_cells(texts: pl.Series, point: str) -> pl.DataFrame:
    """Numbers if each would be shown as it is written, so not for `007`, `1.10` or 16 digits; or else texts."""
    texts = texts.replace("", None)
    is_plain = texts.str.contains(rf"^-?(0|[1-9][0-9]*)({re.escape(point)}([0-9]*[1-9]|0))?$")
    if not is_plain.all() or texts.is_in(["-0", f"-0{point}0"]).any():
        return text_cells(texts)
    if (texts.str.replace(point, "", literal=True).str.strip_chars_start("-0").str.len_bytes() > _DIGITS).any():
        return text_cells(texts)
    numbers = texts.str.replace(point, ".", literal=True).cast(pl.Float64)
    # Under the general format, Excel shows twelve digits as 1.23457E+11.
    is_long = (numbers.abs() >= 1e11) & (numbers == numbers.round())
    code = pl.when(texts.str.ends_with(f"{point}0")).then(pl.lit("0.0")).when(is_long).then(pl.lit("0"))
    return _cells("number", None, numbers, GENERAL).with_columns(format=code.otherwise("format"))


def _cells(kind: str, texts: pl.Series | None, numbers: pl.Series | None, code: str) -> pl.DataFrame:
    text, number = pl.lit(texts).cast(pl.String), pl.lit(numbers).cast(pl.Float64)
    return pl.select(kind=pl.lit(kind, KIND), text=text, number=number, format=pl.lit(code))


def rows_xml(cells: pl.DataFrame, first: int, hidden: pl.Series, styles: Mapping[str, int]) -> bytes:
    """Rows from number `first` on, of cells that come column after column. `styles` numbers the formats."""
    height, width = len(hidden), len(cells) // len(hidden)
    rows = pl.int_range(first, first + height, eager=True).cast(pl.String)
    letters = pl.Series([f'<c r="{xl_col_to_name(number)}' for number in range(width)], dtype=pl.String)
    place = pl.int_range(len(cells), eager=True)
    marks = {code: f'" s="{style}' for code, style in styles.items()}
    style = pl.col("format").replace_strict(marks, default="", return_dtype=pl.String)
    tags = cells.select(pl.concat_str(letters.gather(place // height), rows.gather(place % height), style, _content()))
    starts = '<row r="' + rows + pl.Series(['">', '" hidden="1">']).gather(hidden.cast(pl.Int8))
    parts = pl.concat([starts, tags.to_series(), pl.repeat("</row>", height, eager=True)], rechunk=True)
    by_row = np.arange(len(parts)).reshape(-1, height).T.ravel()
    return parts.gather(by_row).str.join("").cast(pl.Binary).item()


def _content() -> pl.Expr:
    """What follows a cell's place and style; null for an empty cell."""
    text = pl.col("text")
    escaped = text.str.replace_all(r"_(x[0-9A-Fa-f]{4})", "_x005F_$1").str.replace_many(_ESCAPES)
    contents = {
        "text": '" t="inlineStr"><is><t xml:space="preserve">' + escaped + "</t></is></c>",
        "number": '"><v>' + pl.col("number").cast(pl.String).str.strip_suffix(".0") + "</v></c>",
        "bool": '" t="b"><v>' + (text == "true").cast(pl.Int8).cast(pl.String) + "</v></c>",
        "error": '" t="e"><v>'
        + pl.when(text.str.contains(r"^#[A-Z/0_]+[!?]?$")).then(text).otherwise(pl.lit("#VALUE!"))
        + "</v></c>",
    }
    return pl.coalesce(pl.when(pl.col("kind") == kind).then(content) for kind, content in contents.items())
