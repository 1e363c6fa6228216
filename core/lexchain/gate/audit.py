"""The way out of drift: a random sample of a batch for people to label, and a promise from their labels."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from lexchain import progress
from lexchain.errors import LexchainError
from lexchain.gate.drift import Evidence
from lexchain.gate.fingerprint import digest, fingerprint
from lexchain.gate.promise import Promise
from lexchain.gate.seal import Draw, check_labelled, check_seals, short_hash
from lexchain.gate.target import Target
from lexchain.gate.threshold import starts_of
from lexchain.model import Model
from lexchain.tables import match_labels
from lexchain.tables.cells import tidy
from lexchain.tables.columns import find_column, listed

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
            evidence += Evidence.of(model.score(part), digest(part))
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
    draw = Draw(fingerprint(evidence.digest), size, seed, _identity(model), starts)
    seals = [draw.seal(place, text) for place, text in enumerate(texts, 1)]
    blank = pl.Series([None] * size, dtype=pl.String)
    return pl.DataFrame(dict(zip(COLUMNS, [rows, texts, blank, [draw.batch] * size, seals], strict=True)))


def certify(model: Model, audit: pl.DataFrame, target: Target) -> Model:
    """The same model, with a promise for the batch that the labelled sample was drawn from."""
    try:
        rows, texts, labels, batches, seals = (
            tidy(audit[find_column(name, audit.columns, "")]).to_list() for name in COLUMNS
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
    numbers = {name: number for number, name in enumerate(model.class_names)} | {CANNOT_CODE: -1}
    labels = match_labels(labels, model.class_names)
    if unknown := Counter(label for label in labels if label not in numbers):
        log.warning(
            f"{unknown.total():,} row(s) have a label that the model does not know, and count as its errors: "
            f"{listed(unknown, 50)}. Mend any that are typing errors."
        )
    scored = model.score(texts, for_gate=True)
    wrong = scored["classes"][:, 0] != [numbers.get(label, -1) for label in labels]
    promise = Promise.calibrate(scored, wrong, target, "sample", batch=draw.batch, starts=np.array(draw.starts))
    return replace(model, promise=promise)


def _identity(model: Model) -> str:
    """Changes with the chain or the training rows, but not with the promise or the machine."""
    usage = model.familiarity.usage
    return short_hash(model.chain.to_toml(), model.seed, model.rows, usage.shape, usage.nnz)
