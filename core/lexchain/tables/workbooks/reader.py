"""Finds the table in a workbook of any kind."""

import io
import zipfile
import zlib
from collections.abc import Sequence
from xml.etree.ElementTree import ParseError

import fastexcel
import polars as pl

from lexchain import limits
from lexchain.data.spelling import fold
from lexchain.errors import LexchainError, listed
from lexchain.tables.columns import count_named, header_names, is_data_row, log
from lexchain.tables.exports import extra_rows, full_header
from lexchain.tables.layout import Layout
from lexchain.tables.source import Source
from lexchain.tables.table import Table
from lexchain.tables.workbooks.body import Body
from lexchain.tables.workbooks.ods import ods_tabs
from lexchain.tables.workbooks.sheet import Sheet, Tab
from lexchain.tables.workbooks.xlsx import xlsx_tabs

_DAMAGE = (fastexcel.FastExcelError, pl.exceptions.PolarsError, zipfile.BadZipFile, zlib.error, ParseError)
Rows = dict[int, list[str]]


def open_workbook(source: Source, layout: Layout, wanted: Sequence[str]) -> Table:
    try:
        sheet, top, header = _find_sheet(_tabs(source.whole(), source.name), layout, wanted, source.name)
    except LexchainError:
        raise
    except (*_DAMAGE, EOFError, RuntimeError, LookupError, ValueError, OverflowError) as error:
        raise LexchainError(f"{source.name} is damaged or not an xlsx, ods or xls workbook. Save it again.") from error
    below = [row for row in top if row > header][:2]
    # A wanted name that is merged with the cells under it makes their rows part of the header.
    names_at = [area for area in sheet.merged if area.top == header and area.left < len(top[header])]
    end = max((area.bottom for area in names_at if count_named([top[header][area.left]], wanted)), default=header)
    extra = max(extra_rows(top[header], [top[row] for row in below]), sum(row <= end for row in below))
    cells = full_header(top.get(header - 1, []), top[header], [top[row] for row in below], extra, source.name)
    start = max([end, *below[:extra]]) + 1
    filled = sheet.cells.filter(pl.col("row") >= start)["column"].unique()
    used = sorted({*filled, *(column for column, cell in enumerate(cells) if cell)})
    names = header_names([cells[column] if column < len(cells) else "" for column in used], source.name)
    body = Body(sheet, start, dict(zip(names, used, strict=True)), source.name)
    if unsaved := [name for name in body.unsaved if count_named([name], wanted)]:
        raise LexchainError(body.lacks_values(unsaved))
    if body.unsaved:
        log.warning(body.lacks_values(body.unsaved))
    return Table(
        source.name, layout, names, lambda: [body.frame], needs_bom=True, show=body.show, body=body, hidden=body.hidden
    )


def _tabs(data: bytes, file: str) -> list[Tab]:
    if not data.startswith(b"PK"):
        from lexchain.tables.workbooks.xls import xls_tabs

        return xls_tabs(data, file)
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > limits.UNPACKED_BYTES:
            raise LexchainError(f"{file} unpacks to over {limits.UNPACKED_BYTES:,} bytes. Save it as CSV.")
        if "xl/workbook.bin" in archive.namelist():
            raise LexchainError(f"{file} is a binary workbook (xlsb). Save it as xlsx.")
        return list(ods_tabs(archive, file)) if "content.xml" in archive.namelist() else xlsx_tabs(data, file)


def _find_sheet(every: list[Tab], layout: Layout, wanted: Sequence[str], file: str) -> tuple[Sheet, Rows, int]:
    """The sheet asked for, or the first that names most wanted columns; its first rows; its header row."""
    tabs = every
    if layout.sheet is not None:
        tabs = [tab for tab in every if fold(tab.name) == fold(layout.sheet)]
        if not tabs and layout.sheet.isdecimal() and int(layout.sheet):
            tabs = every[int(layout.sheet) - 1 :][:1]
        if not tabs:
            names = listed((tab.name for tab in every), 100)
            raise LexchainError(f"{file} has no sheet {layout.sheet!r}. Its sheets are: {names}.")
    best, best_rank = None, (False, -1)
    for tab in tabs:
        sheet = tab.load()
        if not (top := _first_rows(sheet)):
            continue
        header, named = _find_header(top, wanted)
        rank = (tab.is_visible and named > 0, named)
        if rank > best_rank:
            best, best_rank = (tab.name, sheet, top, header), rank
        if rank == (True, len(wanted)):
            break
    if best is None:
        raise LexchainError(f"{file} is empty. Check that the export finished.")
    if sum(tab.is_visible for tab in tabs) > 1:
        log.warning(f"{file}: reading the sheet {best[0]!r}. Choose another with --sheet.")
    return best[1:]


def _first_rows(sheet: Sheet) -> Rows:
    """Those that hold something, by their number."""
    cells = sheet.cells.filter(pl.col("row") <= pl.col("row").min() + limits.ROWS_ABOVE_HEADER + 2).sort("row")
    width = max(cells["column"], default=0) + 1
    rows = {row: [""] * width for row in cells["row"].unique(maintain_order=True)}
    for row, column, text in zip(cells["row"], cells["column"], sheet.shown(cells).fill_null(""), strict=True):
        rows[row][column] = text
    return rows


def _find_header(top: Rows, wanted: Sequence[str]) -> tuple[int, int]:
    """The first row that names most wanted columns, and how many; or else the likeliest header."""
    numbers, rows = list(top), list(top.values())
    named = [count_named(filter(None, row), wanted) for row in rows[: limits.ROWS_ABOVE_HEADER + 1]]
    best = named.index(max(named))
    if named[best] and not is_data_row(rows[best], top.get(numbers[best] - 1, []), rows[best + 1 :], wanted):
        return numbers[best], named[best]
    if extra_rows(rows[0], rows[1:]):
        return numbers[0], 0
    return max(top, key=lambda number: sum(map(bool, top[number]))), 0
