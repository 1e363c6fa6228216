"""OpenDocument spreadsheets, in. One tag may stand for a million rows, so sizes are checked as it is read."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any
from xml.etree.ElementTree import Element, iterparse
from zipfile import ZipFile

import polars as pl

from lexchain import limits
from lexchain.errors import LexchainError
from lexchain.tables.workbooks.formats import GENERAL, show
from lexchain.tables.workbooks.sheet import CELLS, Area, Sheet, Tab, check_size, from_iso

_TABLE, _OFFICE, _TEXT, _STYLE = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("table", "office", "text", "style")
)
_CALC_TYPE = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}value-type"
# Spelled out once, as each cell needs them.
_ROW, _CELL, _LINE, _TYPE = f"{_TABLE}table-row", f"{_TABLE}table-cell", f"{_TEXT}p", f"{_OFFICE}value-type"
_COLUMNS, _ROWS, _SPANNED = (f"{_TABLE}number-{n}" for n in ("columns-repeated", "rows-repeated", "rows-spanned"))
_SPACES = {f"{_TEXT}s": " ", f"{_TEXT}tab": "\t", f"{_TEXT}line-break": "\n"}
_LONGEST_GAP = 255
_REPEATS = pl.Schema({**CELLS, "rows": pl.Int64(), "columns": pl.Int64()})


def ods_tabs(archive: ZipFile, file: str) -> Iterator[Tab]:
    hidden_styles, grid = set(), _Grid(file)
    with archive.open("content.xml") as xml:
        for _, element in iterparse(xml):
            if element.tag in (_CELL, _LINE):
                continue
            if element.tag == _ROW:
                grid.add_row(element)
                element.clear()
            elif element.tag == f"{_TABLE}table-column":
                grid.add_column(element)
            elif element.tag == f"{_STYLE}style" and any(p.get(f"{_TABLE}display") == "false" for p in element):
                hidden_styles.add(element.get(f"{_STYLE}name"))
            elif element.tag == f"{_TABLE}table":
                is_visible = element.get(f"{_TABLE}style-name") not in hidden_styles
                yield Tab(element.get(f"{_TABLE}name", ""), is_visible, grid.load)
                grid = _Grid(file)


@dataclass
class _Grid:
    file: str
    sheet: Sheet = field(default_factory=lambda: Sheet(CELLS.to_frame()))
    cells: list[tuple[Any, ...]] = field(default_factory=list)
    row: int = 0
    column: int = 0
    height: int = 0
    width: int = 0

    def add_column(self, element: Element) -> None:
        start, self.column = self.column, self.column + _count(element, _COLUMNS)
        if element.get(f"{_TABLE}visibility", "visible") != "visible":
            self.sheet.hidden_columns.append(range(start, self.column))

    def add_row(self, element: Element) -> None:
        rows, column = _count(element, _ROWS), 0
        if element.get(f"{_TABLE}visibility", "visible") != "visible":
            self.sheet.hidden_rows.append(range(self.row, self.row + rows))
        for cell in element:
            columns = _count(cell, _COLUMNS)
            if cell.tag == _CELL and (content := _content(cell)):
                self.cells.append((self.row, column, *content, rows, columns))
                self.height, self.width = self.row + rows, max(self.width, column + columns)
                if (spanned := _count(cell, _SPANNED)) > 1:
                    self.sheet.merged.append(Area(self.row, column, self.row + spanned - 1, column))
            column += columns
        self.row += rows

    def load(self) -> Sheet:
        check_size(self.height, self.width, self.file)
        cells = pl.DataFrame(self.cells, _REPEATS, orient="row")
        if max(self.height, (cells["rows"] * cells["columns"] - 1).sum()) > limits.ODS_REPEATS:
            raise LexchainError(f"{self.file} repeats over {limits.ODS_REPEATS:,} rows or cells. Save it as CSV.")
        for axis in ("row", "column"):
            cells = cells.with_columns(pl.int_ranges(axis, pl.col(axis) + pl.col(f"{axis}s"))).explode(axis)
        self.sheet.cells = cells.select(CELLS.names()).drop_nulls("row")
        return self.sheet


def _count(element: Element, name: str) -> int:
    return max(1, int(count)) if (count := element.get(name)) else 1


def _content(cell: Element) -> tuple[str, str | None, float | None, str] | None:
    """A cell's kind, text, number and format. The file holds the text that each cell shows."""
    shown = "\n".join(map(_text, cell.findall(_LINE)))
    kind = cell.get(_TYPE)
    if cell.get(_CALC_TYPE) == "error":
        return "error", shown, None, GENERAL
    if kind in ("float", "percentage", "currency"):
        number = float(cell.attrib[f"{_OFFICE}value"])
        code = _format_of(shown, number)
        return "number", None if code else shown or None, number, code or GENERAL
    if kind in ("date", "time"):
        return "number", shown or None, *from_iso(cell.attrib[f"{_OFFICE}{kind}-value"])
    if kind == "boolean":
        return "bool", cell.get(f"{_OFFICE}boolean-value"), None, GENERAL
    if shown := shown or cell.get(f"{_OFFICE}string-value", ""):
        return "text", shown, None, GENERAL
    return ("unsaved", None, None, GENERAL) if not kind and not len(cell) and cell.get(f"{_TABLE}formula") else None


@lru_cache(maxsize=4096)
def _format_of(shown: str, number: float) -> str | None:
    """The format that shows a number in this way, if it is a plain one."""
    if shown == f"{number:.15g}":
        return GENERAL
    if not (plain := re.fullmatch(r"-?(\d+)(?:\.(\d+))?(%?)", shown)):
        return None
    whole = "0" * len(plain[1]) if plain[1][0] == "0" else "0"
    code = f"{whole}.{'0' * len(plain[2] or '')}".rstrip(".") + plain[3]
    return code if show(number, code) == shown else None


def _text(element: Element) -> str:
    if element.tag in _SPACES:
        return _SPACES[element.tag] * min(int(element.get(f"{_TEXT}c", 1)), _LONGEST_GAP)
    if not len(element):
        return element.text or ""
    return (element.text or "") + "".join(_text(child) + (child.tail or "") for child in element)
