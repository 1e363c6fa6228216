"""A folder of files as one table."""

from collections.abc import Callable, Iterator
from pathlib import Path

import polars as pl

from lexchain.data.spelling import fold
from lexchain.errors import LexchainError, listed
from lexchain.tables.cells import as_text
from lexchain.tables.columns import count_named, log
from lexchain.tables.layout import Layout
from lexchain.tables.table import Table

SUFFIXES = (".csv", ".tsv", ".xlsx", ".ods", ".xls", ".sav", ".dta", ".parquet", ".jsonl", ".ndjson", ".txt")


def open_folder(folder: Path, layout: Layout, open_file: Callable[[Path], Table]) -> Table:
    """The files in order of name, with the columns of all of them as text, and one that names each row's file."""
    # Excel keeps a lock file, ~$name.xlsx, beside an open workbook.
    paths = sorted(path for path in folder.iterdir() if not path.name.startswith((".", "~$")))
    files = [path for path in paths if path.name.lower().removesuffix(".gz").endswith(SUFFIXES) and path.is_file()]
    files = files or [path for path in paths if path.suffix.lower() == ".json"]  # Beside tables, it describes them.
    if not files:
        raise LexchainError(f"The folder {folder} holds no file that ends in {', '.join(SUFFIXES)}.")
    if others := sorted(set(paths) - set(files)):
        log.warning(f"{folder}: not read, since they are not tables: {listed(path.name for path in others)}.")
    names: dict[tuple[str, int], str] = {}
    hidden, dialects = set(), []
    for table, path in zip(map(open_file, files), files, strict=True):
        dialects.append((table.separator, table.needs_bom))
        for key, column in _keyed(table.columns).items():
            names.setdefault(key, column if column not in names.values() else f"{column} ({path.name})")
            hidden |= {names[key]} if column in table.hidden else set()
    origin = "file"
    while (origin, 0) in names:
        origin = f"lexchain_{origin}"

    def parse() -> Iterator[pl.DataFrame]:
        for path in files:
            table = open_file(path)
            own = _keyed(table.columns)
            for frame in table.parse():
                absent = pl.Series(dtype=pl.String).clear(len(frame))
                cells = {
                    name: _as_text(table, frame[own[key]]) if key in own else absent for key, name in names.items()
                }
                yield pl.DataFrame(cells | {origin: absent.fill_null(path.name)})

    columns = [*names.values(), origin]
    return Table(str(folder), layout, columns, parse, *dialects[0], is_untyped=True, hidden=frozenset(hidden))


def _as_text(table: Table, column: pl.Series) -> pl.Series:
    """Texts and labels as their file shows them, and other columns with all their digits."""
    if count_named([column.name], [*table.layout.text, table.layout.label]):
        return as_text(table.show(column))
    return as_text(table.body.with_decimals(column) if table.body else column)


def _keyed(columns: list[str]) -> dict[tuple[str, int], str]:
    """Columns by a key that matches across files whatever their case, and keeps `ID` and `id` in one file apart."""
    keyed: dict[tuple[str, int], str] = {}
    for column in columns:
        repeats = 0
        while (fold(column), repeats) in keyed:
            repeats += 1
        keyed[fold(column), repeats] = column
    return keyed
