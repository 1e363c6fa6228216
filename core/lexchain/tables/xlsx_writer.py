"""Excel workbooks, out."""

import io
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import date
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

import polars as pl
import xlsxwriter

from lexchain.errors import LexchainError
from lexchain.tables.cells import as_text

# Excel's own limits.
ROWS = 1_048_576
COLUMNS = 16_384
CELL_CHARACTERS = 32_767
_DIGITS = 15
_FIRST_DAY = date(1900, 3, 1)


@contextmanager
def xlsx_sink(file: BinaryIO, choices: Mapping[str, Sequence[str]]) -> Iterator[Callable[[pl.DataFrame], None]]:
    with TemporaryDirectory(prefix="lexchain-") as folder:
        packed = io.BytesIO()
        book = xlsxwriter.Workbook(packed, {"constant_memory": True, "tmpdir": folder, "use_zip64": True})
        try:
            sheet = _Sheet(book, choices)
            yield sheet.write
            sheet.add_drop_downs()
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None
        finally:
            for worksheet in book.worksheets():
                worksheet.row_data_fh.close()
        file.write(packed.getbuffer())


class _Sheet:
    def __init__(self, book: Any, choices: Mapping[str, Sequence[str]]) -> None:
        self.book = book
        self.sheet = book.add_worksheet("data")
        self.choices = choices
        self.names: list[str] = []
        self.row = 0
        formats = {pl.Date: "yyyy-mm-dd", pl.Datetime: "yyyy-mm-dd hh:mm:ss", pl.Time: "hh:mm:ss"}
        self.formats = {dtype: book.add_format({"num_format": code}) for dtype, code in formats.items()}

    def write(self, frame: pl.DataFrame) -> None:
        if max(self.row, 1) + frame.height > ROWS or frame.width > COLUMNS:
            raise LexchainError(
                f"An xlsx sheet holds at most {ROWS - 1:,} rows and {COLUMNS:,} columns. "
                "Write .csv or .parquet instead."
            )
        if not self.row:
            self._write_header(frame.columns)
        columns = [as_text(c) if c.name in self.choices else _for_excel(c) for c in frame]
        formats = [self.formats.get(column.dtype.base_type()) for column in columns]
        for values in pl.DataFrame(columns).iter_rows():
            for number, value in enumerate(values):
                if isinstance(value, str):
                    self._write_text(self.sheet, self.row, number, value)
                elif value is not None:
                    self.sheet.write(self.row, number, value, formats[number])
            self.row += 1

    def add_drop_downs(self) -> None:
        for number, name in enumerate(self.names):
            if options := self.choices.get(name):
                # A list typed into the rule itself may have 255 characters, so it gets a hidden sheet.
                hidden = self.book.add_worksheet(f"choices{number + 1}")
                hidden.hide()
                for row, option in enumerate(options):
                    self._write_text(hidden, row, 0, option)
                source = f"={hidden.name}!$A$1:$A${len(options)}"
                # Only a warning: a text may belong to a class that the model has never seen.
                rule = {"validate": "list", "source": source, "error_type": "warning"}
                self.sheet.data_validation(1, number, max(1, self.row - 1), number, rule)

    def _write_header(self, names: list[str]) -> None:
        self.names = names
        text = self.book.add_format({"num_format": "@"})
        for number, name in enumerate(names):
            if name in self.choices:
                self.sheet.set_column(number, number, 30, text)
            self._write_text(self.sheet, 0, number, name)
        self.sheet.freeze_panes(1, 0)
        self.row = 1

    def _write_text(self, sheet: Any, row: int, column: int, text: str) -> None:
        if len(text) > CELL_CHARACTERS // 2 and len(text.encode("utf-16-le")) > 2 * CELL_CHARACTERS:
            raise LexchainError(
                f"Row {row + 1:,} has a cell of {len(text):,} characters, and an xlsx cell holds at most "
                f"{CELL_CHARACTERS:,}. Write .csv or .parquet instead."
            )
        if text.startswith("<r>") and text.endswith("</r>"):  # xlsxwriter would insert it as raw XML.
            sheet.write_rich_string(row, column, text[0], text[1], text[2:])
        elif text:
            sheet.write_string(row, column, text)


def _for_excel(column: pl.Series) -> pl.Series:
    """The column in a type that Excel keeps exactly, or else as text."""
    dtype = column.dtype
    if dtype.is_float():
        exact = column.is_finite().all()
        column = column.cast(pl.String).cast(pl.Float64)  # Or a Float32 0.9 would show as 0.899999976.
    elif dtype.is_integer():
        exact = (column.cast(pl.String).str.len_bytes() <= _DIGITS).all()
    elif dtype in (pl.Date, pl.Datetime):
        exact = not getattr(dtype, "time_zone", None) and (column.dt.date() >= _FIRST_DAY).all()
    else:
        exact = dtype in (pl.Boolean, pl.Time)
    return column if exact else as_text(column)
