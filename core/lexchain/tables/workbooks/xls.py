"""Workbooks of Excel 97 to 2003, in."""

import io
from functools import partial
from typing import Any

import polars as pl
import xlrd

from lexchain.errors import LexchainError
from lexchain.tables.workbooks.formats import GENERAL
from lexchain.tables.workbooks.sheet import CELLS, LOCAL_FORMATS, Area, Sheet, Tab, check_size


def xls_tabs(data: bytes, file: str) -> list[Tab]:
    try:
        book = xlrd.open_workbook(file_contents=data, logfile=io.StringIO(), formatting_info=True, ragged_rows=True)
    except Exception as error:  # xlrd trips in many ways over a damaged file.
        raise LexchainError(f"{file} is damaged or protected by a password. Save it as plain xlsx.") from error
    codes = {key: found.format_str or GENERAL for key, found in book.format_map.items()} | LOCAL_FORMATS
    formats = [codes.get(style.format_key, GENERAL) for style in book.xf_list]
    return [Tab(sheet.name, not sheet.visibility, partial(_load, sheet, formats, file)) for sheet in book.sheets()]


def _load(sheet: Any, formats: list[str], file: str) -> Sheet:
    check_size(sheet.nrows, sheet.ncols, file)
    cells = [
        (row, column, *_content(cell), formats[cell.xf_index])
        for row in range(sheet.nrows)
        for column, cell in enumerate(sheet.row(row))
        if cell.value != ""
    ]
    return Sheet(
        pl.DataFrame(cells, CELLS, orient="row"),
        merged=[Area(top, left, bottom - 1, right - 1) for top, bottom, left, right in sheet.merged_cells],
        hidden_rows=[range(row, row + 1) for row, info in sheet.rowinfo_map.items() if info.hidden],
        hidden_columns=[range(column, column + 1) for column, info in sheet.colinfo_map.items() if info.hidden],
        widths={range(column, column + 1): info.width / 256 for column, info in sheet.colinfo_map.items()},
        is_1904=bool(sheet.book.datemode),
    )


def _content(cell: Any) -> tuple[str, str | None, float | None]:
    if cell.ctype == xlrd.XL_CELL_TEXT:
        return "text", cell.value, None
    if cell.ctype == xlrd.XL_CELL_BOOLEAN:
        return "bool", "true" if cell.value else "false", None
    if cell.ctype == xlrd.XL_CELL_ERROR:
        return "error", xlrd.error_text_from_code.get(cell.value, "#N/A"), None
    return "number", None, cell.value
