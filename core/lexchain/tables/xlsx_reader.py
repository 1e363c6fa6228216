"""Excel workbooks, in."""

import io
import re
import zipfile
import zlib
from functools import cache

import fastexcel
import polars as pl

from lexchain import limits
from lexchain.data.spelling import fold
from lexchain.errors import LexchainError, listed
from lexchain.tables.cells import as_text, without_empty_rows
from lexchain.tables.columns import count_named, header_names, is_data_row, log
from lexchain.tables.layout import Layout
from lexchain.tables.source import BLOCK_BYTES, Source
from lexchain.tables.table import Table

# A cell that closes itself has a format but no value, and takes no room.
_FILLED_CELL = r"<(?:\w+:)?c [^>]*[^/>]>"


def open_xlsx(source: Source, layout: Layout, wanted: list[str]) -> Table:
    data = source.whole()
    try:
        _check_size(data, source.name)
        book = fastexcel.read_excel(data)
        sheet, cells, header = _find_sheet(book, layout, wanted, source.name)
        frame = _table(book, sheet, cells, header, source.name)
    except (fastexcel.FastExcelError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise LexchainError(f"{source.name} is damaged or not an xlsx workbook. Save it again.") from error
    return Table(source.name, layout, frame.columns, lambda: without_empty_rows([frame]), needs_bom=True)


def _check_size(data: bytes, name: str) -> None:
    """A sheet is loaded as a full rectangle, so one far-off cell in a tiny file could take all memory."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > limits.UNPACKED_BYTES:
            raise LexchainError(f"{name} unpacks to over {limits.UNPACKED_BYTES:,} bytes. Save it as CSV.")
        for member in filter(re.compile(r"worksheets/[^/]+\.xml$").search, archive.namelist()):
            rows = columns = 0
            with archive.open(member) as file:
                while xml := file.read(BLOCK_BYTES):
                    tags = pl.Series([xml.decode(errors="ignore")]).str.extract_all(_FILLED_CELL)[0]
                    places = tags.str.extract_groups(r' r="([A-Z]+)(\d+)').struct.unnest()
                    numbers = places.to_series(1).cast(pl.Float64).drop_nulls().top_k(1)
                    rows = max([rows, *numbers])
                    columns = max([columns, *map(_column_number, places.to_series(0).drop_nulls().unique())])
            if rows * columns > limits.XLSX_CELLS:
                raise LexchainError(
                    f"{name} has a sheet of {rows:,.0f} rows by {columns:,} columns, and the limit is "
                    f"{limits.XLSX_CELLS:,} cells. Delete stray cells far from the table, or save it as CSV."
                )


def _column_number(letters: str) -> int:
    return sum((ord(letter) - ord("A") + 1) * 26**power for power, letter in enumerate(letters[:4][::-1]))


def _find_sheet(
    book: fastexcel.ExcelReader, layout: Layout, wanted: list[str], name: str
) -> tuple[str, pl.DataFrame, int]:
    """The sheet asked for, or the first that names most wanted columns; its cells as text; its header row."""
    sheets = book.sheet_names
    if layout.sheet is not None:
        sheets = [sheet for sheet in sheets if fold(sheet) == fold(layout.sheet)]
        if not sheets and layout.sheet.isdecimal() and int(layout.sheet):
            sheets = book.sheet_names[int(layout.sheet) - 1 :][:1]
        if not sheets:
            raise LexchainError(
                f"{name} has no sheet {layout.sheet!r}. Its sheets are: {listed(book.sheet_names, 100)}."
            )
    best, best_rank = None, (False, -1)
    for sheet in sheets:
        loaded = book.load_sheet(sheet, header_row=None, skip_rows=0, dtypes="string")
        if not loaded.height:
            continue
        cells = loaded.to_polars()
        header, named = _find_header(cells.head(limits.ROWS_ABOVE_HEADER + 1).fill_null("").rows(), wanted)
        rank = (loaded.visible == "visible" and named > 0, named)
        if rank > best_rank:
            best, best_rank = (sheet, cells, header), rank
        if rank == (True, len(wanted)):
            break
    if best is None:
        raise LexchainError(f"{name} is empty. Check that the export finished.")
    if len(sheets) > 1 and sum(book.load_sheet(s, n_rows=0).visible == "visible" for s in sheets) > 1:
        log.warning(f"{name}: reading the sheet {best[0]!r}. Choose another with --sheet.")
    return best


def _find_header(rows: list[tuple[str, ...]], wanted: list[str]) -> tuple[int, int]:
    """The first row that names most wanted columns, and how many; or else the first of the fullest rows."""
    named = [count_named(filter(None, row), wanted) for row in rows]
    best = named.index(max(named))
    if named[best] and not (best and is_data_row(rows[best], rows[best - 1], rows[best + 1 :], wanted)):
        return best, named[best]
    return max(range(len(rows)), key=lambda number: sum(map(bool, rows[number]))), 0


def _table(book: fastexcel.ExcelReader, sheet: str, cells: pl.DataFrame, header: int, name: str) -> pl.DataFrame:
    """The rows under the header, without the columns that hold nothing at all."""

    @cache
    def body(dtypes: fastexcel.DType | None) -> pl.DataFrame:
        return book.load_sheet(
            sheet, header_row=None, skip_rows=header + 1, schema_sample_rows=None, dtypes=dtypes
        ).to_polars()

    def column(number: int) -> pl.Series:
        text = cells.to_series(number).slice(header + 1)
        values = _narrow(text, body(None).to_series(number)) if len(text) else text
        if values.dtype == pl.String and text.str.contains(r"^-?(0|\d+\.\d{6,9})$").any():
            # Among texts, fastexcel rounds a number to nine decimals.
            exact = body("float").to_series(number)
            is_rounded = (text.cast(pl.Float64, strict=False) != exact).fill_null(False)
            return as_text(exact).zip_with(is_rounded, text)
        return values

    used = [number for number, texts in enumerate(cells.slice(header)) if (texts != "").any()]
    names = header_names([cells[header, number] or "" for number in used], name)
    return pl.DataFrame(dict(zip(names, map(column, used), strict=True)))


def _narrow(text: pl.Series, typed: pl.Series) -> pl.Series:
    """The typed column if it loses nothing: fastexcel takes `NA` among numbers for empty, and TRUE for 1."""
    filled = (text != "").sum()
    if typed.dtype in (pl.String, pl.Null) or typed.count() < filled:
        return text
    if typed.dtype.is_float():
        if text.cast(pl.Float64, strict=False).count() < filled:
            return text
        if ((typed == typed.round()) & (typed.abs() < 2**53)).all():
            return typed.cast(pl.Int64)
    if typed.dtype == pl.Datetime and (typed.dt.year() < 1900).all():
        return typed.dt.time()  # Excel keeps a time of day as a moment before its first date.
    if typed.dtype == pl.Datetime and (typed == typed.dt.truncate("1d")).all():
        return typed.dt.date()
    return typed
