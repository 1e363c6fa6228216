"""Counting a batch with a model, and with the sample that was drawn from it."""

from dataclasses import replace

import numpy as np
import polars as pl

from lexchain.data.dataset import checked_weights, one_a_row
from lexchain.data.keys import text_keys
from lexchain.data.spelling import spell
from lexchain.data.texts import Texts
from lexchain.errors import LexchainError
from lexchain.gate.batch import batch_name, digest
from lexchain.model.decisions import Reason
from lexchain.model.model import Model
from lexchain.model.overrules import Audit
from lexchain.tasks.audit import Sample
from lexchain.tasks.shares.result import Shares, shares_of
from lexchain.validation.prevalence import Tally


def count_batch(
    model: Model,
    texts: Texts,
    audit: pl.DataFrame | None = None,
    *,
    weights: object = None,
    by: object = None,
    population: bool = False,
) -> Shares:
    """`audit` is the labelled table from `sample`. A model that was certified on this batch brings its own."""
    weights, by = one_a_row(weights, "weights", len(texts)), one_a_row(by, "values to count by", len(texts))
    if not texts:
        raise LexchainError("There is no answer to count.")
    given = _audit(model, texts, audit)
    decisions = model.decide(texts)
    answered = decisions.reasons != Reason.EMPTY
    sample, truth, labels = np.empty(0, int), decisions.best[:0], model.labels
    if given:
        # A certified model knows its sample by the texts alone, and their context may change the answer.
        keys = text_keys(texts.with_context()) if audit is not None and texts.columns else decisions.keys
        must_match = weights is not None or by is not None or (audit is None and bool(texts.columns))
        sample, truth, labels = _places(given, keys, must_match), given.answers, given.labels
    checked = checked_weights(weights, ~answered, "")
    everyone = np.ones(len(texts)) if checked is None else checked
    known = ~decisions.judged
    known[sample] = False
    tally = Tally(len(labels), decisions.best, known, sample, truth, everyone).among(answered)
    groups = None if by is None else _spelled(by[answered])
    return shares_of(labels, tally, groups, population=population, blank=int((~answered).sum()))


def _audit(model: Model, texts: Texts, audit: pl.DataFrame | None) -> Audit | None:
    batch = batch_name(digest(texts.with_context()))
    if audit is None:
        return model.audit if model.promise and model.promise.terms.batch == batch else None
    sample = Sample.read(model, audit)
    if sample.draw.batch != batch:
        raise LexchainError(
            "The sample was drawn from another batch, so it cannot correct this one. Give the whole file that it "
            "came from, and count a part of that by a column, or draw a sample of this one."
        )
    rows = sample.labelled(model)
    # A spreadsheet may have changed the spaces in a text, which its key ignores.
    return Audit(sample.rows, text_keys(sample.texts.with_context()), rows.targets, rows.labels)


def _places(audit: Audit, keys: np.ndarray, must_match: bool) -> np.ndarray:
    """Where the sampled rows lie. In a batch that was sorted since, a copy of the text may stand in."""
    rows = np.flatnonzero(np.isin(keys, audit.keys))
    is_unchanged = len(np.unique(audit.rows)) == len(audit.rows)
    places = (audit if is_unchanged else replace(audit, rows=audit.rows * 0 - 1)).places(rows, keys[rows])
    has_copies = len(rows) > len(places)
    if (places < 0).any() or (must_match and has_copies and (places != audit.rows).any()):
        raise LexchainError(
            "The sample's rows are not where they were in the batch, so their weights and groups are unknown. Give "
            "the batch in its order of then, and undo any change to the sample's column `row`."
        )
    return places


def _spelled(values: np.ndarray) -> np.ndarray:
    return np.array(list(map(spell, values.tolist())), object)
