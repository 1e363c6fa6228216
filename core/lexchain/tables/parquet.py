"""Parquet, in and out."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

import polars as pl

from lexchain.errors import LexchainError
from lexchain.tables.layout import Layout
from lexchain.tables.source import Source
from lexchain.tables.table import Table

_ROWS_AT_ONCE = 500_000


def open_parquet(source: Source, layout: Layout) -> Table:
    with _reading(source.name):
        file = source.path.absolute() if source.path else source.whole()
        scan = pl.scan_parquet(file, glob=False, hive_partitioning=False)
        columns = scan.collect_schema().names()

    def parse() -> Iterator[pl.DataFrame]:
        with _reading(source.name):
            for start in range(0, scan.select(pl.len()).collect().item(), _ROWS_AT_ONCE):
                yield scan.slice(start, _ROWS_AT_ONCE).collect()

    return Table(source.name, layout, columns, parse)


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise LexchainError(f"{name} is a damaged Parquet file. Export it again.") from error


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
