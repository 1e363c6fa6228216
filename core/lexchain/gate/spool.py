"""Coding a table of any size in two passes, so that the verdict is on the whole batch."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import BinaryIO, TypeVar

import numpy as np
import polars as pl

from lexchain import cluster, progress
from lexchain.errors import LexchainError
from lexchain.gate.drift import Evidence
from lexchain.gate.scored import record_type
from lexchain.model import Model
from lexchain.tables import Table
from lexchain.threads import core_count

T = TypeVar("T")
Part = tuple[pl.DataFrame, np.ndarray]
Scored = tuple[pl.DataFrame, np.ndarray, Evidence]


def score_batches(model: Model, table: Table, top: int, scheduler: str | None = None) -> Iterator[Scored]:
    """The table's rows with their records and evidence, in order, scored here or on a Dask cluster."""
    batches = _ahead((frame, table.texts(frame)) for frame in table.batches())
    score = partial(_score, model, top)
    if scheduler:
        results = cluster.map_in_order(scheduler, score, batches)
    else:
        results = ((frame, score(texts)) for frame, texts in batches)
    return ((frame, *result) for frame, result in results)


def _score(model: Model, top: int, texts: list[str]) -> tuple[np.ndarray, Evidence]:
    scored = model.score(texts, top)
    return scored, model.evidence(texts, scored)


def stream(batches: Iterator[Scored]) -> Iterator[Part]:
    """Rows with their records in a single pass, which will do for a model without a promise."""
    return _ahead((frame, scored) for frame, scored, _ in batches)


def record(batches: Iterator[Scored], spool: BinaryIO) -> Evidence:
    """The first pass: write each row's record to `spool`."""
    total = Evidence()
    with progress.task("Predicting") as advance:
        for frame, scored, evidence in batches:
            spool.write(scored.tobytes())
            total += evidence
            advance(len(frame))
    return total


def replay(model: Model, table: Table, top: int, spool: BinaryIO) -> Iterator[Part]:
    """The second pass: the table's rows again, with their records."""
    row_type = record_type(min(top, len(model.classes)))
    changed = LexchainError(f"{table.name} changed while it was being read. Run the command again.")
    spool.seek(0)
    for frame in _ahead(table.batches()):
        scored = np.frombuffer(spool.read(len(frame) * row_type.itemsize), row_type)
        if len(scored) != len(frame):
            raise changed
        yield frame, scored
    if spool.read(1):
        raise changed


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
