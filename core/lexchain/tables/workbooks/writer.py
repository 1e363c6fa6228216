"""xlsx, out. xlsxwriter makes the workbook, and the rows are then put into its sheet."""

import io
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, BinaryIO
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import polars as pl
import xlsxwriter
from xlsxwriter.utility import xl_rowcol_to_cell

from lexchain.errors import LexchainError
from lexchain.tables.columns import count_named
from lexchain.tables.table import Table
from lexchain.tables.workbooks.cells_out import number_cells, rows_xml, text_cells, typed_cells
from lexchain.tables.workbooks.formats import GENERAL
from lexchain.tables.workbooks.sheet import LOCAL_FORMATS

# Excel's own limits.
ROWS = 1_048_576
COLUMNS = 16_384
CELL_CHARACTERS = 32_767
_CELLS_AT_ONCE = 2**18
_SHEET = "xl/worksheets/sheet1.xml"


@contextmanager
def xlsx_sink(
    file: BinaryIO, like: Table | None, choices: Mapping[str, Sequence[str]]
) -> Iterator[Callable[[pl.DataFrame], None]]:
    """The batches wait in memory, since only a whole column tells whether it holds numbers."""
    frames: list[pl.DataFrame] = []

    def write(frame: pl.DataFrame) -> None:
        frames.append(frame)
        if sum(map(len, frames)) >= ROWS or frame.width > COLUMNS:
            raise LexchainError(
                f"An xlsx sheet holds at most {ROWS - 1:,} rows and {COLUMNS:,} columns. "
                "Write .csv or .parquet instead."
            )

    yield write
    frame = pl.concat(frames, how="vertical_relaxed") if frames else pl.DataFrame()
    file.write(_Workbook(frame, like, choices).packed())


class _Workbook:
    def __init__(self, frame: pl.DataFrame, like: Table | None, choices: Mapping[str, Sequence[str]]) -> None:
        self.frame, self.like, self.choices = frame, like, choices
        self.body = like.body if like else None
        self.is_1904 = bool(self.body and self.body.sheet.is_1904)
        # A sample or a report starts with a column of its own, and must show each of its rows and texts.
        self.is_copy = bool(like and frame.columns[: len(like.columns)] == like.columns)
        self.origins = (
            self.body.find_rows(frame) if self.body and self.is_copy else pl.Series(dtype=pl.UInt32).clear(len(frame))
        )
        self.hidden = (
            self.body.hidden_rows().gather(self.origins) if self.body else self.origins.cast(pl.Boolean)
        ).fill_null(False)
        columns = [self._cells(column) for column in frame]
        self.header = text_cells(pl.Series(frame.columns, dtype=pl.String))
        self.cells = pl.concat(columns or [self.header], rechunk=True)
        _check_lengths(self.header["text"], 1, 1)
        _check_lengths(self.cells["text"], 2, len(frame))

    def packed(self) -> bytes:
        empty, styles = self._without_rows()
        with ZipFile(empty) as parts, ZipFile(packed := io.BytesIO(), "w", ZIP_DEFLATED, compresslevel=2) as archive:
            for name in parts.namelist():
                if name != _SHEET:
                    archive.writestr(name, parts.read(name))
            head, tail = re.split(rb"<sheetData>.*</sheetData>|<sheetData/>", parts.read(_SHEET))
            corner = xl_rowcol_to_cell(len(self.frame), max(0, self.frame.width - 1))
            size = 6 * self.frame.estimated_size() + 120 * len(self.frame) * self.frame.width
            with archive.open(_SHEET, "w", force_zip64=size >= 2**31) as sheet:
                sheet.write(re.sub(rb'(<dimension ref=")[^"]*', rb"\1A1:" + corner.encode(), head) + b"<sheetData>")
                sheet.write(rows_xml(self.header, 1, pl.Series([False]), styles))
                step = max(1, _CELLS_AT_ONCE // max(1, self.frame.width))
                places = np.arange(len(self.cells)).reshape(self.frame.width, len(self.frame))
                for start in range(0, len(self.frame), step):
                    part = self.cells[places[:, start : start + step].ravel()]
                    sheet.write(rows_xml(part, start + 2, self.hidden.slice(start, step), styles))
                sheet.write(b"</sheetData>" + tail)
        return packed.getvalue()

    def _cells(self, column: pl.Series) -> pl.DataFrame:
        if column.name in self.choices:
            return text_cells(column, "@")
        if self.body and column.name in self.body.cells:
            origins = (
                self.origins.fill_null(self.body.find_values(column)) if self.origins.has_nulls() else self.origins
            )
            if not (origins.is_null() & column.is_not_null()).any():
                return self.body.cells[column.name].select(pl.all().gather(origins))
        if self.like and self.like.is_untyped and column.name in self.like.columns and column.dtype == pl.String:
            return number_cells(column, "," if self.like.separator == ";" else ".")
        return typed_cells(column, self.is_1904)

    def _without_rows(self) -> tuple[io.BytesIO, dict[str, int]]:
        """The workbook, and its number for each format."""
        book = xlsxwriter.Workbook(packed := io.BytesIO(), {"in_memory": True, "date_1904": self.is_1904})
        sheet = book.add_worksheet("data")
        sheet.freeze_panes(1, 0)
        codes = sorted({"@", *self.cells["format"].unique().drop_nulls()} - {GENERAL})
        local = {code: number for number, code in LOCAL_FORMATS.items()}
        formats = {code: book.add_format({"num_format": local.get(code, code)}) for code in codes}
        for row, style in enumerate(formats.values()):
            sheet.write_blank(row, 0, None, style)  # A format gets its number once a cell has it.
        for number, column in enumerate(self.frame):
            options = {"hidden": self._is_hidden(column.name)}
            style = formats["@"] if column.name in self.choices else None
            if (width := self._width(column)) or options["hidden"]:
                sheet.set_column_pixels(number, number, round(7 * (width or 9.14)), style, options)
        self._add_drop_downs(book, sheet)
        book.close()
        return packed, {code: style.xf_index for code, style in formats.items()}

    def _is_hidden(self, name: str) -> bool:
        if not self.like or name not in self.like.hidden or name in self.choices:
            return False
        return self.is_copy or not count_named([name], self.like.layout.text)

    def _width(self, column: pl.Series) -> float | None:
        if column.name in self.choices:
            return 30
        if self.body and (at := self.body.places.get(column.name)) is not None:
            return next((width for span, width in self.body.sheet.widths.items() if at in span), None)
        return 19 if column.dtype.is_temporal() else None  # In a narrow column, Excel shows a date as ####.

    def _add_drop_downs(self, book: Any, sheet: Any) -> None:
        sources: dict[tuple[str, ...], str] = {}
        for number, name in enumerate(self.frame.columns):
            if not (options := tuple(self.choices.get(name, ()))):
                continue
            if options not in sources:
                # A list typed into the rule itself may have 255 characters, so it gets a hidden sheet.
                hidden = book.add_worksheet(f"choices{number + 1}")
                hidden.hide()
                for row, option in enumerate(options):
                    if option.startswith("<r>") and option.endswith("</r>"):  # xlsxwriter would insert it as raw XML.
                        hidden.write_rich_string(row, 0, option[0], option[1], option[2:])
                    else:
                        hidden.write_string(row, 0, option)
                sources[options] = f"={hidden.name}!$A$1:$A${len(options)}"
            # Only a warning: a text may belong to a class that the model has never seen.
            rule = {"validate": "list", "source": sources[options], "error_type": "warning"}
            sheet.data_validation(1, number, max(1, len(self.frame)), number, rule)


def _check_lengths(texts: pl.Series, first: int, height: int) -> None:
    for row in (texts.str.len_bytes() > CELL_CHARACTERS).arg_true():
        if len(texts[row].encode("utf-16-le")) > 2 * CELL_CHARACTERS:
            raise LexchainError(
                f"Row {first + row % height:,} has a cell of {len(texts[row]):,} characters, and an xlsx cell holds "
                f"at most {CELL_CHARACTERS:,}. Write .csv or .parquet instead."
            )
