"""Column names: which ones the user means, and which ones we may add."""

import logging
import re
from collections.abc import Iterable, Sequence
from itertools import chain, count

import polars as pl

from lexchain import limits
from lexchain.data.spelling import fold
from lexchain.errors import LexchainError, listed

log = logging.getLogger("lexchain")


def find_column(name: str, columns: Sequence[str], file: str) -> str:
    """The column that `name` means."""
    if name in columns:
        return name
    matches = [column for column in columns if fold(column) == fold(name)]
    if len(matches) > 1:
        raise LexchainError(f"{file}: {name!r} could mean {listed(matches)}. Spell it as the file does.")
    if not matches:
        raise LexchainError(
            f"{file} has no column {name!r}. Its columns are: {listed(columns, 100)}. "
            "Name the right one with --text, --label or --group, or add a header row."
        )
    return matches[0]


def count_named(cells: Iterable[str], wanted: Sequence[str]) -> int:
    """How many of the wanted columns a row names: the header is the first row that names most."""
    longest = 100 + 4 * max(map(len, wanted), default=0)
    return len({fold(cell) for cell in cells if len(cell) <= longest} & {fold(name) for name in wanted})


def is_data_row(
    row: Sequence[str], above: Sequence[str], below: Iterable[Sequence[str]], wanted: Sequence[str]
) -> bool:
    """Whether a row only seems to be the header, as when the column `channel` has the value `text`."""
    if count_named(row, wanted) != 1 or not sum(map(bool, above)) >= sum(map(bool, row)) > 1:
        return False
    at = next(position for position, cell in enumerate(row) if count_named([cell], wanted))
    recurs = any(count_named(other[at : at + 1], wanted) for other in below)
    return recurs or any(re.fullmatch(r"\d[\d\W]*", cell.strip()) for cell in row)


def header_names(cells: Sequence[str], file: str) -> list[str]:
    """A header's cells as distinct names."""
    if len(cells) > limits.COLUMNS:
        raise LexchainError(f"{file} has over {limits.COLUMNS:,} columns. Keep only those that you need.")
    names = [cell.strip() for cell in cells]
    original, seen = set(names), set()
    for position, name in enumerate(names):
        if name in seen:
            renamed = (f"{name} (column {number})".strip() for number in count(position + 1))
            names[position] = next(new for new in renamed if new not in original and new not in seen)
        seen.add(names[position])
    repeated = {cell.strip() for cell, name in zip(cells, names, strict=True) if cell.strip() != name}
    if repeated := repeated - {""}:
        log.warning(f"{file} repeats the column name {listed(sorted(repeated))}; later ones are numbered.")
    return names


def add_columns(frame: pl.DataFrame, new: pl.DataFrame, *, quiet: bool = False) -> pl.DataFrame:
    """`frame` with `new` on its right. If a name is taken, all of `new` get a prefix, so they stay a set."""
    taken = {fold(name) for name in frame.columns}
    prefixes = chain(["", "lexchain_"], (f"lexchain{number}_" for number in count(2)))
    prefix = next(p for p in prefixes if taken.isdisjoint(fold(p + name) for name in new.columns))
    added = [column.alias(prefix + column.name) for column in new]
    if prefix and not quiet:
        clashes = listed(name for name in new.columns if fold(name) in taken)
        names = listed((column.name for column in added), 20)
        log.warning(f"The input already has {clashes}, which stays as it is. The new columns are {names}.")
    return frame.hstack(added)
