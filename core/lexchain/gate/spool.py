"""Coding a table of any size in two passes, so that the verdict is on the whole batch.

`score_table` needs only its own table, so the files of one batch can be scored apart and their evidence added.
"""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import BinaryIO, TypeVar

import numpy as np
import polars as pl

from lexchain import progress
from lexchain.errors import LexchainError
from lexchain.gate.drift import Evidence
from lexchain.gate.scored import record_type
from lexchain.model import Model
from lexchain.tables import Table
from lexchain.threads import core_count

T = TypeVar("T")
Part = tuple[pl.DataFrame, np.ndarray]


def stream(model: Model, table: Table, top: int) -> Iterator[Part]:
    """Rows with their records in a single pass, which will do for a model without a promise."""
    return _ahead((frame, model.score(texts, top)) for frame, texts in _read(table))


def score_table(model: Model, table: Table, top: int, spool: BinaryIO) -> Evidence:
    """The first pass: write each row's record to `spool`."""
    evidence = Evidence()
    with progress.task("Predicting") as advance:
        for frame, texts in _read(table):
            scored = model.score(texts, top)
            spool.write(scored.tobytes())
            evidence += model.evidence(texts, scored)
            advance(len(frame))
    return evidence


def replay(model: Model, table: Table, top: int, spool: BinaryIO) -> Iterator[Part]:
    """The second pass: the table's rows again, with their records."""
    record = record_type(min(top, len(model.classes)))
    changed = LexchainError(f"{table.name} changed while it was being read. Run the command again.")
    spool.seek(0)
    for frame in _ahead(table.batches()):
        scored = np.frombuffer(spool.read(len(frame) * record.itemsize), record)
        if len(scored) != len(frame):
            raise changed
        yield frame, scored
    if spool.read(1):
        raise changed


def _read(table: Table) -> Iterator[tuple[pl.DataFrame, list[str]]]:
    return _ahead((frame, table.texts(frame)) for frame in table.batches())


def _ahead(items: Iterator[T]) -> Iterator[T]:
    """The items, each made while the one before it is in use, so that reading, scoring and writing overlap."""
    if core_count() == 1:
        yield from items
        return
    with ThreadPoolExecutor(1) as worker:
        coming = worker.submit(lambda: next(items, None))
        while (item := coming.result()) is not None:
            coming = worker.submit(lambda: next(items, None))
            yield item
