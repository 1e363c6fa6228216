"""Coding texts: a batch in memory, or a table of any size in two passes."""

import pickle
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from tempfile import TemporaryFile
from typing import TYPE_CHECKING, BinaryIO

from lexchain.data.labels import NONE
from lexchain.errors import LexchainError
from lexchain.gate.drift import Evidence, Verdict
from lexchain.model.decisions import Decisions, Reason
from lexchain.model.model import Model
from lexchain.runtime import progress
from lexchain.runtime.files import writing_to
from lexchain.runtime.scheduler import map_in_order
from lexchain.runtime.threads import ahead

if TYPE_CHECKING:
    import polars as pl

    from lexchain.tables import Table

Part = tuple["pl.DataFrame", Decisions]


def decide_batch(model: Model, texts: Sequence[str], top: int = 1) -> tuple[Decisions, Verdict]:
    """Decide and judge a batch that fits in memory."""
    decisions = model.decide(texts, top)
    verdict = model.judge(model.evidence(texts, decisions))
    return decisions.under(verdict), verdict


def as_frame(model: Model, decisions: Decisions) -> "pl.DataFrame":
    """The columns that `predict` adds. A blank text gets no label."""
    import polars as pl

    classes = pl.Series([*model.labels.classes.tolist(), None])
    best, *others = (classes.gather(column % len(classes)) for column in decisions.classes.T)
    columns = {"predicted": best, "confidence": pl.Series(decisions.confidence)}
    columns["confidence"].scatter((decisions.best == NONE).nonzero()[0], None)
    if model.promise:
        columns["decision"] = pl.Series(["accept", "review"]).gather(decisions.reasons.clip(max=1))
        columns["reason"] = pl.Series([r.name.lower() if r else None for r in Reason]).gather(decisions.reasons)
    return pl.DataFrame(columns | {f"predicted_{place}": column for place, column in enumerate(others, 2)})


@contextmanager
def decide_table(
    model: Model, table: "Table", top: int = 1, scheduler: str | None = None
) -> Iterator[tuple[Iterator[Part], Verdict]]:
    """The table's rows with their decisions, in order, and the verdict on all of them.

    A model with a promise spools its decisions to disk until it has the verdict, and then reads the table again.
    """
    batches = ahead((frame, table.texts(frame)) for frame in table.batches())
    decide = partial(_decide, model, top)
    decided = map_in_order(scheduler, decide, batches) if scheduler else ((f, decide(t)) for f, t in batches)
    if not model.promise:
        yield ahead((frame, decisions) for frame, (decisions, _) in decided), Verdict("unchecked")
        return
    with writing_to("a temporary file"), TemporaryFile() as spool:
        total = Evidence()
        with progress.task("Predicting") as advance:
            for frame, (decisions, evidence) in decided:
                pickle.dump(decisions, spool)
                total += evidence
                advance(len(frame))
        verdict = model.judge(total)
        yield _replay(table, spool, verdict), verdict


def _decide(model: Model, top: int, texts: Sequence[str]) -> tuple[Decisions, Evidence]:
    decisions = model.decide(texts, top)
    return decisions, model.evidence(texts, decisions)


def _replay(table: "Table", spool: BinaryIO, verdict: Verdict) -> Iterator[Part]:
    changed = LexchainError(f"{table.name} changed while it was being read. Run the command again.")
    end = spool.tell()
    spool.seek(0)
    for frame in ahead(table.batches()):
        if spool.tell() == end or len(decisions := pickle.load(spool)) != len(frame):
            raise changed
        yield frame, decisions.under(verdict)
    if spool.tell() != end:
        raise changed
