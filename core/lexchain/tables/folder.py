"""A folder of files as one table."""

from collections.abc import Callable, Iterator
from pathlib import Path

import polars as pl

from lexchain.data.spelling import fold
from lexchain.errors import LexchainError, listed
from lexchain.tables.cells import as_text
from lexchain.tables.columns import log
from lexchain.tables.layout import Layout
from lexchain.tables.table import Table

SUFFIXES = (".csv", ".tsv", ".xlsx", ".parquet", ".jsonl", ".ndjson", ".txt")


def open_folder(folder: Path, layout: Layout, open_file: Callable[[Path], Table]) -> Table:
    """The files in order of name, with the columns of all of them as text, and one that names each row's file."""
    # Excel keeps a lock file, ~$name.xlsx, beside an open workbook.
    paths = sorted(path for path in folder.iterdir() if not path.name.startswith((".", "~$")))
    files = [path for path in paths if path.name.lower().removesuffix(".gz").endswith(SUFFIXES) and path.is_file()]
    if not files:
        raise LexchainError(f"The folder {folder} holds no file that ends in {', '.join(SUFFIXES)}.")
    if others := sorted(set(paths) - set(files)):
        log.warning(f"{folder}: not read, since they are not tables: {listed(path.name for path in others)}.")
    names: dict[tuple[str, int], str] = {}
    for path in files:
        for key, column in _keyed(open_file(path).columns).items():
            names.setdefault(key, column if column not in names.values() else f"{column} ({path.name})")
    origin = "file"
    while (origin, 0) in names:
        origin = f"lexchain_{origin}"

    def parse() -> Iterator[pl.DataFrame]:
        for path in files:
            table = open_file(path)
            own = _keyed(table.columns)
            for frame in table.parse():
                absent = pl.Series(dtype=pl.String).clear(len(frame))
                cells = {name: as_text(frame[own[key]]) if key in own else absent for key, name in names.items()}
                yield pl.DataFrame(cells | {origin: absent.fill_null(path.name)})

    first = open_file(files[0])
    return Table(str(folder), layout, [*names.values(), origin], parse, first.separator, first.needs_bom)


def _keyed(columns: list[str]) -> dict[tuple[str, int], str]:
    """Columns by a key that matches across files whatever their case, and keeps `ID` and `id` in one file apart."""
    keyed: dict[tuple[str, int], str] = {}
    for column in columns:
        repeats = 0
        while (fold(column), repeats) in keyed:
            repeats += 1
        keyed[fold(column), repeats] = column
    return keyed
