"""A table's texts, with their context."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from lexchain.data.texts import Texts
from lexchain.errors import LexchainError, listed
from lexchain.tables.labelcells import is_pattern
from lexchain.tables.layout import Layout
from lexchain.tables.reader import open_table
from lexchain.tables.table import Table


def open_first(path: Path, layouts: Sequence[Layout], *, labelled: bool = False) -> Table:
    """The table under the first layout that it has the columns for. If there is none, the first one's error."""
    errors = []
    for layout in dict.fromkeys(layouts):
        try:
            return open_table(path, layout, labelled=labelled and not is_pattern(layout.label))
        except LexchainError as error:
            errors.append(error)
    raise errors[0]


def texts_of(table: Table, frame: pl.DataFrame) -> Texts:
    """The rows of one of the table's batches."""
    columns = {}
    for name in table.layout.context:
        try:
            columns[name] = table.cells(frame, name)
        except LexchainError:
            raise LexchainError(
                f"{table.name} has no column {name!r}, which is needed as context. It has {listed(table.columns, 100)}."
            ) from None
    return Texts(table.texts(frame), columns)


def all_texts(table: Table) -> Texts:
    texts = Texts([], {name: [] for name in table.layout.context})
    for part in (texts_of(table, frame) for frame in table.batches()):
        texts += part
        for name, cells in part.columns.items():
            texts.columns[name] += cells
    return texts
