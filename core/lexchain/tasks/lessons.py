"""Rows that only teach: a code book's own words, and unlabelled texts under the codes that they lie nearest to."""

import logging

import numpy as np

from lexchain.data import codesets
from lexchain.data.codesets import NONE
from lexchain.data.dataset import Dataset
from lexchain.data.keys import text_keys
from lexchain.data.texts import Texts, as_texts
from lexchain.errors import LexchainError, listed
from lexchain.model.fitting import Teach, prepare
from lexchain.model.overrules import Rules
from lexchain.registry.chain import Chain
from lexchain.registry.registry import Registry
from lexchain.runtime import progress
from lexchain.tasks.sorting import Ranking, sort_rows

log = logging.getLogger("lexchain")

#: More distinct unlabelled texts than this are sampled. With very many codes, each gets this many.
MOST_TEXTS = 20_000
TEXTS_PER_CODE = 20
#: The share of a code's unlabelled texts that teach it, the clearest first. It halves at this many labelled rows.
CLEAREST = 0.9
HALVING_ROWS = 10


def with_lessons(rows: Dataset) -> Dataset:
    labels, book = rows.labels, rows.labels.book
    if not book:
        return rows
    pairs = [
        (text, entry.code) for entry in book.codes if labels.find(entry.code) != NONE for text in book.lessons(entry)
    ]
    targets = labels.number([(code,) if labels.several else code for _, code in pairs])
    return rows.taught(as_texts([text for text, _ in pairs]), targets)


def check_taught(rows: Dataset) -> None:
    """A code book may list codes of which nothing is known but a number."""
    if not (book := rows.labels.book):
        return
    counts = np.bincount(codesets.pairs(rows.targets)[1], minlength=len(rows.labels))
    if np.count_nonzero(counts) < 2:
        raise LexchainError(
            "There is nothing to learn the codes from. Give the code book a column `name`, `description` or "
            "`examples`, or give labelled rows."
        )
    ruled = {entry.code for entry in book.codes if entry.always}
    if bare := [
        code for code, count in zip(rows.labels.spelled, counts, strict=True) if not count and code not in ruled
    ]:
        log.warning(f"{len(bare):,} code(s) have no name, example or row, and will never be given: {listed(bare)}.")


def teacher(registry: Registry, unlabelled: Texts, seed: int) -> Teach:
    """Adds the clearest texts of each code as plain rows, so that any classifier can learn from them."""

    def teach(chain: Chain, rows: Dataset) -> Dataset:
        from scipy.sparse import csr_array

        places, codes = codesets.pairs(rows.targets)
        taught, numbers = np.unique_inverse(codes)
        if len(taught) < 2 or not (texts := _usable(unlabelled, rows, seed)):
            return rows
        with progress.task("Sorting the unlabelled texts"):
            # A representation may learn from labels, and random ones mislead it least.
            dummies = np.random.default_rng(seed).choice(taught, len(texts))
            features = prepare(chain, registry, _with(rows, texts, dummies), seed)[1].represent()[1]
            weights = np.ones(len(places)) if rows.weights is None else rows.weights[places]
            known = csr_array((weights.astype(np.float32), (numbers, places)), (len(taught), len(rows)))
            ranking = sort_rows(features, known)
        labelled = np.bincount(numbers, rows.places[places] >= 0)
        kept = _clearest(ranking, CLEAREST / (1 + labelled / HALVING_ROWS))
        return _with(rows, texts.take(kept), taught[ranking.codes[kept, 0]])

    return teach


def _with(rows: Dataset, texts: Texts, codes: np.ndarray) -> Dataset:
    return rows.taught(texts, (codes[:, None] if rows.labels.several else codes).astype(rows.targets.dtype))


def _usable(texts: Texts, rows: Dataset, seed: int) -> Texts:
    """Each text once, in an order that is not the file's, unless it is blank, labelled or under a rule."""
    keys, firsts = np.unique(text_keys(texts), return_index=True)
    rules = Rules.of(rows.labels)
    fresh = firsts[~np.isin(keys, np.concatenate([[0], rows.keys, rules.keys if rules else [0]]))]
    return texts.take(
        np.random.default_rng(seed).permutation(fresh)[: max(MOST_TEXTS, TEXTS_PER_CODE * len(rows.labels))]
    )


def _clearest(ranking: Ranking, shares: np.ndarray) -> np.ndarray:
    """The rows that are within each code's share, by their lead over the next code."""
    codes = ranking.codes[:, 0]
    order = np.lexsort((-ranking.leads, codes))
    ranks = np.arange(len(order)) - np.searchsorted(codes[order], codes[order])
    return np.sort(order[ranks + 0.5 < (shares * np.bincount(codes, minlength=len(shares)))[codes[order]]])
