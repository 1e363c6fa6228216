"""Writes a table a batch at a time, in the format that its name asks for."""

import io
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, TextIO, cast

import polars as pl

from lexchain.errors import LexchainError
from lexchain.runtime.files import atomic_write, writing_to
from lexchain.tables.cells import as_text, escape
from lexchain.tables.parquet import parquet_sink
from lexchain.tables.table import Table

_FORMATS = (".csv", ".tsv", ".xlsx", ".parquet", ".jsonl", ".ndjson")
_CONTROL_CODES = r"[\p{Cc}--\t\n]"


@dataclass(frozen=True)
class Writer:
    write: Callable[[pl.DataFrame], None]


def check_format(path: Path | None) -> None:
    """Refuse an output name whose format we cannot write. A name without an extension gets CSV."""
    if path is not None and path.suffix.lower() not in ("", *_FORMATS):
        raise LexchainError(f"Cannot write {path}: end its name in one of {', '.join(_FORMATS)}.")


@contextmanager
def write_table(
    path: Path | None, like: Table | None = None, *, choices: Mapping[str, Sequence[str]] | None = None
) -> Iterator[Writer]:
    """Write to `path` atomically, or CSV to standard output. `choices` are drop-downs for xlsx columns."""
    check_format(path)
    output = _standard_output() if path is None or str(path) == "-" else atomic_write(path)
    with output as file, _sink(file, path.suffix.lower() if path else "", like, choices or {}) as write:
        yield Writer(write)


@contextmanager
def _standard_output() -> Iterator[BinaryIO]:
    with writing_to("standard output"):
        results = cast(TextIO, sys.__stdout__)  # The commands point sys.stdout at standard error.
        results.flush()
        yield results.buffer
        results.flush()


def _sink(
    file: BinaryIO, suffix: str, like: Table | None, choices: Mapping[str, Sequence[str]]
) -> AbstractContextManager[Callable[[pl.DataFrame], None]]:
    if suffix == ".xlsx":
        from lexchain.tables.xlsx_writer import xlsx_sink

        return xlsx_sink(file, choices)
    if suffix == ".parquet":
        return parquet_sink(file)
    if suffix in (".jsonl", ".ndjson"):
        return nullcontext(lambda frame: _write_jsonl(file, frame))
    separator = like.separator if like else ","
    if suffix == ".tsv":
        separator = "\t"
    elif suffix == ".csv" and like and separator == "\t" and ".csv" not in like.name.lower()[-7:]:
        separator = ","  # From TSV to CSV is a change of format, not a dialect to keep.
    return nullcontext(_Delimited(file, separator, needs_bom=bool(like and like.needs_bom)).write)


def _write_jsonl(file: BinaryIO, frame: pl.DataFrame) -> None:
    buffer = io.BytesIO()
    pl.DataFrame([as_text(c) if c.dtype == pl.Binary else c for c in frame]).write_ndjson(buffer)
    file.write(buffer.getbuffer())


class _Delimited:
    def __init__(self, file: BinaryIO, separator: str, *, needs_bom: bool) -> None:
        self.file = file
        self.separator = separator
        self.is_terminal = file.isatty()
        self.needs_bom = needs_bom and not self.is_terminal
        self.needs_header = True

    def write(self, frame: pl.DataFrame) -> None:
        if self.needs_header:
            self.file.write(b"\xef\xbb\xbf" if self.needs_bom else b"")
            self.needs_header = False
            self.write(pl.DataFrame([frame.columns], orient="row"))
        columns = [column if column.dtype.is_numeric() else self._harmless(column) for column in frame]
        # In TSV, a quoted tab or a lone column can look like stray quotes, unless all fields are quoted.
        has_tab = (c.str.contains("\t", literal=True).any() for c in columns if c.dtype == pl.String)
        quote_all = self.separator == "\t" and (len(columns) == 1 or any(has_tab))
        # Through a buffer, because polars hides which error a file raised.
        buffer = io.BytesIO()
        pl.DataFrame(columns).write_csv(
            buffer,
            include_header=False,
            separator=self.separator,
            decimal_comma=self.separator == ";",
            quote_style="always" if quote_all else "necessary",
            null_value='""' if len(columns) == 1 and not quote_all else "",  # Many readers skip a blank line.
        )
        self.file.write(buffer.getbuffer())

    def _harmless(self, column: pl.Series) -> pl.Series:
        text = escape(as_text(column))
        return text.str.replace_all(_CONTROL_CODES, "\ufffd") if self.is_terminal else text
