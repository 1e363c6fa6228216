"""The way out of drift: a random sample of a batch for people to label, and a promise from their labels."""

import logging
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from lexchain.data.dataset import Dataset
from lexchain.errors import LexchainError, listed
from lexchain.gate.batch import batch_name, digest
from lexchain.gate.drift import Evidence
from lexchain.gate.seal import Draw, check_labelled, check_seals, short_hash
from lexchain.gate.target import Target
from lexchain.gate.threshold import starts_of
from lexchain.model.calibration import calibrate
from lexchain.model.model import Model
from lexchain.runtime import progress
from lexchain.tables.cells import as_cells
from lexchain.tables.columns import find_column

CANNOT_CODE = "?"
COLUMNS = ("row", "text", "label", "batch", "seal")

log = logging.getLogger("lexchain")


def sample(model: Model, parts: Callable[[], Iterable[Sequence[str]]], size: int, seed: int) -> pl.DataFrame:
    """`size` random texts of a batch, which `parts` reads from the top at each call. Rows count from 1."""
    if size < 1:
        raise LexchainError(f"A sample needs at least one row, not {size}.")
    evidence = Evidence()
    with progress.task("Reading the batch") as advance:
        for part in parts():
            evidence += model.decide(part).evidence(digest(part))
            advance(len(part))
    if not evidence.rows:
        raise LexchainError("The batch has no text to sample. Check the text column.")
    if size > evidence.rows:
        log.warning(f"The batch has only {evidence.rows:,} texts, so the sample is all of them.")
        size = evidence.rows
    # A model that has learned from an earlier sample must not be tested on the same rows.
    random = np.random.default_rng([seed, int(_identity(model), 16)])
    chosen = set(random.choice(evidence.rows, size, replace=False).tolist())
    numbered = enumerate((text for part in parts() for text in part), 1)
    written = ((row, text) for row, text in numbered if text.strip())
    rows, texts = zip(*(pair for place, pair in enumerate(written) if place in chosen), strict=True)
    starts = tuple(starts_of(evidence.confidence).tolist())
    draw = Draw(batch_name(evidence.digest), size, seed, _identity(model), starts)
    seals = [draw.seal(place, text) for place, text in enumerate(texts, 1)]
    blank = pl.Series([None] * size, dtype=pl.String)
    return pl.DataFrame(dict(zip(COLUMNS, [rows, texts, blank, [draw.batch] * size, seals], strict=True)))


def certify(model: Model, audit: pl.DataFrame, target: Target) -> Model:
    """The same model, with a promise for the batch that the labelled sample was drawn from."""
    try:
        rows, texts, labels, batches, seals = (
            as_cells(audit[find_column(name, audit.columns, "")]) for name in COLUMNS
        )
    except LexchainError:
        raise LexchainError(
            f"A sample has the columns {listed(COLUMNS)}, and this table has {listed(audit.columns, 20)}. "
            "Draw one with `sample`, and fill in its labels."
        ) from None
    draw = check_seals(rows, texts, batches, seals)
    if draw.model != _identity(model):
        raise LexchainError(
            "The sample was drawn for another model. This one may have learned from it, so it proves nothing. "
            "Certify that model, or draw a new sample for this one."
        )
    check_labelled(rows, labels)
    known = model.labels.including([CANNOT_CODE])
    return replace(model, promise=calibrate(model, Dataset.of(texts, labels, like=known), target, "sample", draw))


def _identity(model: Model) -> str:
    """Changes with the chain or the training rows, but not with the promise or the machine."""
    usage = model.familiarity.usage
    return short_hash(model.chain.to_toml(), model.seed, model.rows, usage.shape, usage.nnz)
