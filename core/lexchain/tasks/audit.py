"""A random sample of a batch for people to label, and a promise from their labels."""

import logging
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from lexchain.data.dataset import Dataset
from lexchain.data.labels import CANNOT_CODE
from lexchain.data.spelling import fold
from lexchain.data.texts import Texts
from lexchain.errors import LexchainError, listed
from lexchain.gate.batch import batch_name, digest
from lexchain.gate.drift import Evidence
from lexchain.gate.seal import LOOKS, Draw, check_labelled, check_seals, short_hash
from lexchain.gate.target import Target
from lexchain.gate.threshold import starts_of
from lexchain.model.calibration import from_sample
from lexchain.model.model import Model
from lexchain.model.overrules import Audit
from lexchain.runtime import progress
from lexchain.tables.cells import as_cells
from lexchain.tables.columns import find_column
from lexchain.tables.labelcells import one_or_several, row_values

COLUMNS = ("row", "text", "label", "batch", "seal")

#: Reads a batch from the top: some texts at a time, with any other columns that coders may see.
Parts = Callable[[], Iterable[tuple[Texts, pl.DataFrame | None]]]

log = logging.getLogger("lexchain")


@dataclass(frozen=True, eq=False)
class Sample:
    """A sample that came back whole. `rows` count the batch from 0, and `labels` are as people wrote them."""

    draw: Draw
    rows: np.ndarray
    texts: Texts
    labels: list[str]

    @classmethod
    def read(cls, model: Model, audit: pl.DataFrame) -> "Sample":
        wanted = (*COLUMNS, *model.headers.context)
        try:
            rows, texts, labels, batches, seals, *context = (
                as_cells(audit[find_column(name, audit.columns, "")]) for name in wanted
            )
        except LexchainError:
            raise LexchainError(
                f"A sample has the columns {listed(wanted, 20)}, and this table has {listed(audit.columns, 20)}. "
                "Draw one with `sample`, and fill in its labels."
            ) from None
        whole = Texts(texts, dict(zip(model.headers.context, context, strict=True)))
        draw = check_seals(rows, whole.with_context(), batches, seals)
        if draw.model != _identity(model):
            raise LexchainError(
                "The sample was drawn for another model. This one may have learned from it, so it proves nothing. "
                "Certify that model, or draw a new sample for this one."
            )
        return cls(draw, np.array([int(row) if row.isdecimal() else 0 for row in rows]) - 1, whole, labels)

    def labelled(self, model: Model) -> Dataset:
        """Every row, in order. `?` is a class of its own, which the model never gives."""
        check_labelled([str(row + 1) for row in self.rows], self.labels)
        values = one_or_several(row_values([""], [self.labels]), model.labels.separator or "none", False, False, "")[0]
        return Dataset.of(self.texts, values, like=model.labels.including([CANNOT_CODE]), source="The sample")


def choices(model: Model) -> list[str]:
    """What a coder may write."""
    labels = model.labels
    named = [
        f"{code} {name}" if name and name != code else code
        for code, name in zip(labels.spelled, labels.names, strict=True)
    ]
    return [*named, CANNOT_CODE]


def sample(model: Model, parts: Parts, size: int, seed: int, earlier: Sample | None = None) -> pl.DataFrame:
    """`size` random rows that the model answers or, to extend an `earlier` sample, those and as many again."""
    if size < 1:
        raise LexchainError(f"A sample needs at least one row, not {size}.")
    evidence, masks = Evidence(), []
    with progress.task("Reading the batch") as advance:
        for texts, _ in parts():
            decisions = model.decide(texts)
            evidence += decisions.evidence(digest(texts.with_context()))
            masks.append(decisions.judged)
            advance(len(texts))
    if not len(free := np.flatnonzero(np.concatenate(masks))):
        raise LexchainError("The batch has no text to sample. Check the text column.")
    draw = Draw(batch_name(evidence.digest), 0, seed, _identity(model), tuple(starts_of(evidence.confidence).tolist()))
    known: dict[int, str] = {}
    if earlier:
        draw, size = _next_look(earlier.draw, draw), len(earlier.rows)
        free, known = np.setdiff1d(free, earlier.rows), dict(zip(earlier.rows.tolist(), earlier.labels, strict=True))
    if size > len(free):
        log.warning(f"The batch has only {len(free):,} texts to draw from, so the sample takes all of them.")
    # A model that has learned from an earlier sample must not be tested on the same rows.
    random = np.random.default_rng([draw.seed, int(draw.model, 16), draw.look - 1])
    new = np.sort(free[random.choice(len(free), min(size, len(free)), replace=False)])
    rows = np.array([*known, *new.tolist()], np.int64)
    texts, others = _gather(parts, rows)
    if earlier and [text.split() for text in texts[: len(known)]] != [text.split() for text in earlier.texts]:
        raise LexchainError("The batch is in another order than when the sample was drawn. Give the same file.")
    draw = replace(draw, size=len(rows))
    seals = [draw.seal(place, text) for place, text in enumerate(texts.with_context(), 1)]
    labels = pl.Series([known.get(row) or None for row in rows.tolist()], dtype=pl.String)
    shown = {"row": rows + 1, **texts.columns, "text": list(texts), "label": labels}
    taken = set(map(fold, [*shown, *COLUMNS]))
    more = {column.name: column for column in others if fold(column.name) not in taken}
    return pl.DataFrame(shown | more | {"batch": [draw.batch] * len(rows), "seal": seals})


def certify(model: Model, audit: pl.DataFrame, target: Target) -> Model:
    """The same model, with a promise for the batch that the labelled sample was drawn from, and its labels."""
    given = Sample.read(model, audit)
    rows = given.labelled(model)
    answers = Audit(given.rows, rows.keys, rows.targets.astype(np.int32), rows.labels)
    return replace(model, promise=from_sample(model, rows, target, given.draw), audit=answers)


def _next_look(earlier: Draw, fresh: Draw) -> Draw:
    if earlier.batch != fresh.batch:
        raise LexchainError("The sample was drawn from another batch. Give the file that it came from.")
    if not 0 < earlier.look < len(LOOKS):
        raise LexchainError("This sample has used up its share of the risk. Train on it, and draw a new one.")
    return replace(earlier, look=earlier.look + 1)


def _gather(parts: Parts, rows: np.ndarray) -> tuple[Texts, Sequence[pl.Series]]:
    start, found, frames = 0, list[Texts](), list[pl.DataFrame]()
    for texts, frame in parts():
        here = np.sort(rows[(rows >= start) & (rows < start + len(texts))]) - start
        found.append(texts.take(here))
        frames += [frame[here]] if frame is not None and frame.width else []
        start += len(texts)
    joined, order = found[0], np.argsort(np.argsort(rows))
    for texts in found[1:]:
        joined = joined.followed_by(texts)
    if len(joined) < len(rows):
        raise LexchainError("The sample names rows that the batch lacks. Undo any change to its column `row`.")
    return joined.take(order), pl.concat(frames)[order].get_columns() if frames else []


def _identity(model: Model) -> str:
    """Changes with the chain or the training rows, but not with the promise or the machine."""
    usage = model.scrutiny.familiarity.usage
    return short_hash(model.chain.to_toml(), model.seed, model.rows, usage.shape, usage.nnz)
