"""Writes a table a batch at a time, in the format that its name asks for."""

import io
import shutil
import sys
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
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
        from lexchain.tables.workbooks.writer import xlsx_sink

        return xlsx_sink(file, like, choices)
    if suffix == ".parquet":
        return parquet_sink(file)
    if suffix in (".jsonl", ".ndjson"):
        return nullcontext(lambda frame: _write_jsonl(file, frame))
    separator = like.separator if like else ","
    if suffix == ".tsv":
        separator = "\t"
    elif suffix == ".csv" and like and separator == "\t" and ".csv" not in like.name.lower()[-7:]:
        separator = ","  # From TSV to CSV is a change of format, not a dialect to keep.
    needs_bom = like.needs_bom if like else None
    # A name without an extension, like standard output, is for programs and not for Excel.
    return _delimited_sink(file, separator, like, needs_bom if suffix else bool(needs_bom))


@contextmanager
def _delimited_sink(
    file: BinaryIO, separator: str, like: Table | None, needs_bom: bool | None
) -> Iterator[Callable[[pl.DataFrame], None]]:
    """Where the input leaves it open, there is a BOM if the output is not ASCII, so it waits until that is known."""
    encode = _Delimited(separator, like, is_terminal=file.isatty()).encode
    with TemporaryFile() if needs_bom is None else nullcontext(io.BytesIO()) as waiting:
        is_started = False

        def start(with_bom: bool) -> None:
            nonlocal is_started
            is_started = True
            file.write(BOM_UTF8 if with_bom and not file.isatty() else b"")
            waiting.seek(0)
            shutil.copyfileobj(waiting, file, 2**20)

        def write(frame: pl.DataFrame) -> None:
            data = encode(frame)
            if not is_started and (needs_bom is not None or not data.isascii()):
                start(needs_bom is not False)
            (file if is_started else waiting).write(data)

        yield write
        if not is_started:
            start(False)


def _write_jsonl(file: BinaryIO, frame: pl.DataFrame) -> None:
    buffer = io.BytesIO()
    pl.DataFrame([as_text(c) if c.dtype == pl.Binary else c for c in frame]).write_ndjson(buffer)
    file.write(buffer.getbuffer())


class _Delimited:
    def __init__(self, separator: str, like: Table | None, *, is_terminal: bool) -> None:
        self.separator = separator
        self.body = like.body if like else None
        self.is_terminal = is_terminal
        self.needs_header = True

    def encode(self, frame: pl.DataFrame) -> bytes:
        header = self._rows(pl.DataFrame([frame.columns], orient="row")) if self.needs_header else b""
        self.needs_header = False
        return header + self._rows(pl.DataFrame(list(map(self.body.with_decimals, frame))) if self.body else frame)

    def _rows(self, frame: pl.DataFrame) -> bytes:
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
        return buffer.getvalue()

    def _harmless(self, column: pl.Series) -> pl.Series:
        text = escape(as_text(column))
        return text.str.replace_all(_CONTROL_CODES, "\ufffd") if self.is_terminal else text
