"""Which rows back a promise. They must be independent, and take no part in training."""

import logging
from collections import Counter
from dataclasses import replace

from lexchain.data.dataset import Dataset
from lexchain.errors import LexchainError
from lexchain.gate.promise import Basis, Promise
from lexchain.gate.seal import Draw
from lexchain.gate.target import Target
from lexchain.model.model import Model

HELD_OUT_SHARE = 0.2
MOST_ROWS = 20_000


def calibrate(model: Model, rows: Dataset, target: Target, basis: Basis, draw: Draw | None = None) -> Promise:
    """From independent rows in random order, which trained nothing and chose nothing."""
    decisions = replace(model, promise=None).decide(rows.texts, for_gate=True)
    wrong = ~model.labels.right(decisions.best, rows.targets)
    grouped = rows.groups is not None
    return Promise.calibrate(decisions.standings, wrong, decisions.evidence(), target, basis, grouped, draw)


def check_apart(rows: Dataset, given: Dataset) -> None:
    """Refuse calibration rows that are the training rows, a part of them, or related to them."""
    texts = rows.texts
    if (given.targets >= len(rows.labels)).all():
        raise LexchainError("None of the calibration labels is a class of the training data. Check the column.")
    if (rows.groups is None) != (given.groups is None):
        raise LexchainError("Give a group for every training row and every calibration row, or for none.")
    if rows.groups is not None and given.groups is not None and (shared := {*rows.groups} & {*given.groups} - {""}):
        raise LexchainError(
            f"{len(shared):,} group(s), such as {min(shared)!r}, have rows in both the training "
            "and the calibration data. Keep each group in one of the two."
        )
    ours, theirs = Counter(texts), Counter(given.texts)
    # Good and Turing: a fresh row repeats a training text as often as a training row repeats another.
    expected = 1 - sum(count == 1 for count in ours.values()) / len(texts)
    repeated = sum(count for text, count in theirs.items() if text in ours) / len(given.texts)
    smaller = min(len(texts), len(given.texts))
    is_copy = (ours & theirs).total() >= 0.98 * smaller and expected**smaller < 1e-3
    if is_copy or ours == theirs:
        raise LexchainError(
            "The calibration rows are the training rows, or one is a part of the other, so they would flatter "
            "the model. Give rows that it is not trained on, or give none and a fifth is held out."
        )
    if repeated > expected + 0.05 + 2 / len(given.texts) ** 0.5:
        logging.getLogger("lexchain").warning(
            f"{repeated:.0%} of the calibration texts are also training texts. The promise holds only for "
            "batches that repeat the training texts as often. If the rows were copied, remove them."
        )
