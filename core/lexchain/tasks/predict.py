"""Coding texts: a batch in memory, or a table of any size in two passes."""

import pickle
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, partial
from tempfile import TemporaryFile
from typing import TYPE_CHECKING, BinaryIO

import numpy as np

from lexchain.errors import LexchainError
from lexchain.gate.drift import Evidence, Verdict
from lexchain.model.decisions import Decisions
from lexchain.model.model import Model
from lexchain.runtime import progress
from lexchain.runtime.files import writing_to
from lexchain.runtime.scheduler import map_in_order
from lexchain.runtime.threads import ahead

if TYPE_CHECKING:
    import polars as pl

    from lexchain.tables import Table

Part = tuple["pl.DataFrame", Decisions]

PART_ROWS = 100_000
PART_CHANCES = 2**23
NO_EVIDENCE = Evidence()


def decide_batch(model: Model, texts: Sequence[str], top: int = 1, wide: bool = False) -> tuple[Decisions, Verdict]:
    """Decide and judge a batch that fits in memory."""
    batch, (decisions, evidence) = _Batch(model), _decide(model, top, wide, texts)
    batch.add(decisions, evidence)
    return batch.settle(decisions, 0), batch.verdict


@contextmanager
def decide_table(
    model: Model, table: "Table", top: int = 1, wide: bool = False, scheduler: str | None = None
) -> Iterator[tuple[Iterator[Part], Verdict]]:
    """The table's rows with their decisions, in order, and the verdict on all of them.

    A model with a promise spools its decisions to disk until it has the verdict, and then reads the table again.
    """
    from lexchain.tables import texts_of

    size = min(PART_ROWS, PART_CHANCES // len(model.labels)) if wide else PART_ROWS
    batches = ahead((frame, texts_of(table, frame)) for frame in table.batches(size))
    decide = partial(_decide, model, top, wide)
    decided = map_in_order(scheduler, decide, batches) if scheduler else ((f, decide(t)) for f, t in batches)
    if not model.promise:
        yield ahead((frame, decisions) for frame, (decisions, _) in decided), Verdict("unchecked")
        return
    with writing_to("a temporary file"), TemporaryFile() as spool:
        batch = _Batch(model)
        with progress.task("Predicting") as advance:
            for frame, (decisions, evidence) in decided:
                pickle.dump(decisions, spool)
                batch.add(decisions, evidence)
                advance(len(frame))
        yield _replay(table, size, spool, batch), batch.verdict


class _Batch:
    """What is known of a whole batch once each part has been added."""

    def __init__(self, model: Model) -> None:
        self._model, self._evidence, self._rows = model, NO_EVIDENCE, 0
        self._audited: list[np.ndarray] = []

    def add(self, decisions: Decisions, evidence: Evidence) -> None:
        if self._model.audit:
            rows = np.flatnonzero(np.isin(decisions.keys, self._model.audit.keys))
            self._audited.append(np.stack([rows + self._rows, decisions.keys[rows]]))
        self._evidence = self._evidence + evidence if self._rows else evidence
        self._rows += len(decisions)

    @cached_property
    def verdict(self) -> Verdict:
        return self._model.judge(self._evidence)

    def settle(self, decisions: Decisions, start: int) -> Decisions:
        """The last word on the part that begins at the row `start`. People's answers win."""
        if self._model.audit and self.verdict.is_certified_batch:
            return self._model.audit.apply(decisions, self._places - start)
        return decisions.under(self.verdict)

    @cached_property
    def _places(self) -> np.ndarray:
        assert self._model.audit
        return self._model.audit.places(*np.hstack(self._audited))


def _decide(model: Model, top: int, wide: bool, texts: Sequence[str]) -> tuple[Decisions, Evidence]:
    decisions = model.decide(texts, top, chances=wide)
    return decisions, model.evidence(texts, decisions) if model.promise else NO_EVIDENCE


def _replay(table: "Table", size: int, spool: BinaryIO, batch: _Batch) -> Iterator[Part]:
    changed = LexchainError(f"{table.name} changed while it was being read. Run the command again.")
    start, end = 0, spool.tell()
    spool.seek(0)
    for frame in ahead(table.batches(size)):
        if spool.tell() == end or len(decisions := pickle.load(spool)) != len(frame):
            raise changed
        yield frame, batch.settle(decisions, start)
        start += len(frame)
    if spool.tell() != end:
        raise changed
