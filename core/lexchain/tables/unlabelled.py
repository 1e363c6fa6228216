"""A table's texts, with their context."""

import polars as pl

from lexchain.data.texts import Texts
from lexchain.errors import LexchainError, listed
from lexchain.tables.table import Table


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
