"""Parquet, in and out."""

import os
import shutil
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import BinaryIO

import polars as pl

from lexchain.errors import LexchainError
from lexchain.tables.layout import Layout
from lexchain.tables.source import Source
from lexchain.tables.table import Table

_ROWS_AT_ONCE = 500_000
_ONE_READER = threading.Lock()


def open_parquet(source: Source, layout: Layout) -> Table:
    with _reading(source.name):
        file = source.path.absolute() if source.path else source.whole()
        scan = pl.scan_parquet(file, glob=False, hive_partitioning=False)
        columns = scan.collect_schema().names()
        rows = scan.select(pl.len()).collect().item()

    def parse() -> Iterator[pl.DataFrame]:
        for start in range(0, rows, _ROWS_AT_ONCE):
            with _reading(source.name):
                frame = scan.slice(start, _ROWS_AT_ONCE).collect()
            yield frame

    return Table(source.name, layout, columns, parse)


@contextmanager
def _reading(name: str) -> Iterator[None]:
    """polars prints a panic straight to standard error, so what arrives there is passed on only if all went well."""
    with _ONE_READER, TemporaryFile() as held, open(os.dup(2), "wb") as errors:
        os.dup2(held.fileno(), 2)
        try:
            yield
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
            raise LexchainError(f"{name} is a damaged Parquet file. Export it again.") from error
        finally:
            os.dup2(errors.fileno(), 2)
        held.seek(0)
        shutil.copyfileobj(held, errors)


@contextmanager
def parquet_sink(file: BinaryIO) -> Iterator[Callable[[pl.DataFrame], None]]:
    """polars cannot append to a Parquet file, so batches wait on disk and are streamed into one."""
    with TemporaryDirectory(prefix="lexchain-") as folder:
        parts: list[Path] = []

        def write(frame: pl.DataFrame) -> None:
            parts.append(Path(folder, f"{len(parts)}.parquet"))
            with _writing():
                frame.write_parquet(parts[-1], compression="lz4")

        yield write
        whole = Path(folder, "whole.parquet")
        with _writing():
            (pl.scan_parquet(parts, glob=False) if parts else pl.LazyFrame()).sink_parquet(whole)
        with whole.open("rb") as written:
            shutil.copyfileobj(written, file)


@contextmanager
def _writing() -> Iterator[None]:
    try:
        yield
    except pl.exceptions.PolarsError as error:  # This is how polars reports a full disk.
        raise OSError(str(error).splitlines()[0]) from error
