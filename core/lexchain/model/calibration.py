"""Which rows back a promise, and the promise that they support."""

import logging
import math
from collections import Counter
from dataclasses import replace

import numpy as np

from lexchain.data import codesets
from lexchain.data.dataset import Dataset
from lexchain.data.splits import Split, hold_out, new_texts, one_per_group
from lexchain.errors import LexchainError
from lexchain.gate.promise import Basis, Promise, Stratum, prove
from lexchain.gate.repeats import originals
from lexchain.gate.seal import Draw
from lexchain.gate.steps import STEPS, in_steps
from lexchain.gate.target import Target
from lexchain.gate.threshold import starts_among
from lexchain.model.decisions import Decisions
from lexchain.model.model import Model
from lexchain.model.record import Record, lengths_of

#: From this many distinct texts or groups on, a fifth of them can be spared for an exact test.
PLENTY = 25_000
HELD_OUT_SHARE = 0.2
MOST_ROWS = 20_000
#: Out-of-fold answers are not quite independent, nor the final model's, so each threshold gets only this share
#: of the risk. It was set by simulation, on other draws than those of the benchmark.
CROSS_VALIDATION_RISK = 0.1


def set_aside(rows: Dataset, seed: int) -> tuple[Dataset, Dataset]:
    """The rows to train on, and new texts from the other fifth, in random order."""
    sampled = np.flatnonzero(rows.sampled)
    drawn = sampled[hold_out(rows.units[sampled], HELD_OUT_SHARE, MOST_ROWS, seed).test]
    split = Split(np.flatnonzero(~np.isin(rows.units, rows.units[drawn])), drawn)
    return rows.take(split.train), rows.take(new_texts(split, rows.keys, drawn))


def from_training(model: Model, rows: Dataset, record: Record, target: Target, held_out: Dataset | None) -> Promise:
    """New texts are tested on the `held_out` rows or else out of fold, and repeated ones on the training rows."""
    if held_out is None:
        chosen = one_per_group(rows.units[record.rows], model.seed)
        decisions, right = record.decisions.take(chosen), record.right[chosen]
    else:
        decisions = model.decide(held_out.texts)
        right = decisions.right(held_out.targets)
    decisions, right = _with_uncodable(model, rows, decisions, right)
    new = Stratum(decisions.standings, ~right, starts_among(record.decisions.standings), held_out is not None)
    steps, memory = in_steps(record.chances), model.scrutiny.repeats
    assert memory
    basis: Basis = "cross_validated" if held_out is None else "held_out"
    risk = CROSS_VALIDATION_RISK if held_out is None else 1
    repeats = Stratum(steps, ~record.cases.right, starts_among(steps), new.exact)
    terms, step = prove(
        new, repeats, memory.rate, target, risk, basis=basis, grouped=rows.groups is not None, batch=None
    )
    if step is not None or terms.threshold is None:
        return Promise(terms, decisions.evidence(), _trusted(model, step))
    # With too few repeats for a test of their own, a text counts if it would have as a new one, and people agreed.
    passed = record.decisions.take(record.right & (record.decisions.standings >= round(terms.threshold * STEPS)))
    places, trusted = memory.find(passed.keys), np.zeros(len(memory.keys), bool)
    trusted[places] = memory.answers[places] == codesets.signatures(passed.best)
    tested = record.cases.right[trusted[record.cases.place]]
    return Promise(terms, decisions.evidence(), trusted & ((~tested).sum() <= target.max_error * len(tested)))


def from_sample(model: Model, rows: Dataset, target: Target, draw: Draw | None = None) -> Promise:
    """From rows that trained nothing and chose nothing: those of a `draw`, or else ones that the user vouches for."""
    if draw is None:
        rows = rows.take(originals(rows.keys, codesets.signatures(rows.targets), lengths_of(rows.texts)))
        rows = rows.take(one_per_group(np.arange(len(rows)) if rows.groups is None else rows.units, model.seed))
    decisions = replace(model, promise=None, audit=None).decide(rows.texts)
    wrong, starts = ~decisions.right(rows.targets), np.array(draw.starts) if draw else None
    is_new, is_seen = decisions.judged & (decisions.seen < 0), decisions.judged & (decisions.seen >= 0)
    new = Stratum(decisions.standings[is_new], wrong[is_new], starts)
    memory = model.scrutiny.repeats
    starts = starts_among(in_steps(memory.confidence)) if memory else None
    repeats, rate = (
        Stratum(decisions.standings[is_seen], wrong[is_seen], starts),
        is_seen.sum() / max(1, decisions.judged.sum()),
    )
    grounds = {"basis": "sample" if draw else "file", "grouped": rows.groups is not None, "batch": draw and draw.batch}
    terms, step = prove(new, repeats, rate, target, draw.risk if draw else 1, **grounds)
    return Promise(terms, decisions.evidence(), _trusted(model, step))


def _trusted(model: Model, step: int | None) -> np.ndarray:
    memory = model.scrutiny.repeats
    return in_steps(memory.confidence if memory else np.empty(0)) >= (STEPS + 1 if step is None else step)


def _with_uncodable(model: Model, rows: Dataset, tested: Decisions, right: np.ndarray) -> tuple[Decisions, np.ndarray]:
    """Adds the texts that people could not code, as new ones, in the proportion in which the others were tested."""
    if not rows.uncodable:
        return tested, right
    more = replace(model, scrutiny=replace(model.scrutiny, repeats=None)).decide(rows.uncodable)
    new = one_per_group(more.keys, model.seed)
    new = new[more.judged[new] & ~np.isin(more.keys[new], rows.keys)]
    more = more.take(new[: math.ceil(len(new) * len(tested) / max(1, len(np.unique(rows.keys[rows.sampled]))))])
    return Decisions.joined([tested, more]), np.append(right, np.zeros(len(more), bool))


def check_apart(rows: Dataset, given: Dataset) -> None:
    """Refuse calibration rows that are the training rows, a part of them, or related to them."""
    texts, others = rows.keys[rows.places >= 0].tolist(), given.keys.tolist()
    if not given.sampled.all():
        raise LexchainError("A file that lexchain coded cannot back a promise. Draw a sample of it with `sample`.")
    if (given.strata >= len(rows.labels)).all():
        raise LexchainError("None of the calibration labels is a class of the training data. Check the column.")
    if (rows.groups is None) != (given.groups is None):
        raise LexchainError("Give a group for every training row and every calibration row, or for none.")
    if rows.groups is not None and given.groups is not None and (shared := {*rows.groups} & {*given.groups} - {""}):
        raise LexchainError(
            f"{len(shared):,} group(s), such as {min(shared)!r}, have rows in both the training "
            "and the calibration data. Keep each group in one of the two."
        )
    ours, theirs = Counter(texts), Counter(others)
    # Good and Turing: a fresh row repeats a training text as often as a training row repeats another.
    expected = 1 - sum(count == 1 for count in ours.values()) / max(1, len(texts))
    repeated = sum(count for text, count in theirs.items() if text in ours) / len(others)
    smaller = min(len(texts), len(others))
    is_copy = (ours & theirs).total() >= 0.98 * smaller and expected**smaller < 1e-3
    if is_copy or ours == theirs:
        raise LexchainError(
            "The calibration rows are the training rows, or one is a part of the other, so they would flatter "
            "the model. Give rows that it is not trained on, or give none."
        )
    if repeated > expected + 0.05 + 2 / len(others) ** 0.5:
        logging.getLogger("lexchain").warning(
            f"{repeated:.0%} of the calibration texts are also training texts. They are tested apart from "
            "the new ones. If they were copied from the training rows, they flatter the model: remove them."
        )
