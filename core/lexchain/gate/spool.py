"""Coding a table of any size in two passes, so that the verdict is on the whole batch.

`score_table` needs only its own table, so the files of one batch can be scored apart and their evidence added.
"""

from collections.abc import Iterator
from typing import BinaryIO

import numpy as np
import polars as pl

from lexchain import progress
from lexchain.errors import LexchainError
from lexchain.gate.drift import Evidence
from lexchain.gate.scored import record_type
from lexchain.model import Model
from lexchain.tables import Table

Part = tuple[pl.DataFrame, np.ndarray]


def score_table(model: Model, table: Table, top: int, spool: BinaryIO) -> Evidence:
    """The first pass: write each row's record to `spool`."""
    evidence = Evidence()
    with progress.task("Predicting") as advance:
        for frame in table.batches():
            texts = table.texts(frame)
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
    for frame in table.batches():
        scored = np.frombuffer(spool.read(len(frame) * record.itemsize), record)
        if len(scored) != len(frame):
            raise changed
        yield frame, scored
    if spool.read(1):
        raise changed
