"""Texts that training has seen: how sure their label is, when somebody gives the same answer again.

A model's scores say nothing of that, since it has memorised them. What does is how often people gave one text one
label. Rows that were merely copied agree for no good reason, so they are thinned out first.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from lexchain.data.keys import find_keys

#: The longest share of the distinct texts, which people hardly ever repeat by themselves.
LONG_SHARE = 0.25
#: Rows were copied as often as all but this share of those long texts.
STRAY_SHARE = 0.03
MOST_CASES = 20_000
#: The earliest rows meet too little of the others to show what a later one meets.
WARM_UP = 0.3
#: So many cases speak for the model's held-out answers before any is seen.
PRIOR_CASES = 10
#: How many people's labels the model's own held-out answer may be worth.
STRENGTHS = np.geomspace(1 / 64, 256, 15)


@dataclass(frozen=True, eq=False)
class Cases:
    """Rows that repeat an earlier one, and are answered by its commonest label so far.

    That label had `agreeing` of `earlier` rows, and a chance of `prior` as the answer to a new text.
    """

    right: np.ndarray
    agreeing: np.ndarray
    earlier: np.ndarray
    prior: np.ndarray
    place: np.ndarray

    def chances(self, strength: float) -> np.ndarray:
        return (self.agreeing + strength * self.prior) / (self.earlier + strength)


@dataclass(frozen=True, eq=False)
class Repeats:
    """The sorted `keys` of the training texts, the signature of each one's commonest answer, and its chance.

    `rate` is the share of new rows that can be expected to repeat one of them.
    """

    keys: np.ndarray
    answers: np.ndarray
    confidence: np.ndarray
    rate: float

    def find(self, keys: np.ndarray) -> np.ndarray:
        return find_keys(self.keys, keys)

    @classmethod
    def from_parts(cls, keys: Any, answers: Any, confidence: Any, rate: float) -> Self:
        is_sound = keys.dtype == answers.dtype == np.int64 and keys.shape == answers.shape == confidence.shape
        if not (is_sound and keys.ndim == 1 and ((confidence >= 0) & (confidence <= 1)).all()):
            raise ValueError("its memory of the training texts is not sound")
        return cls(keys, answers, confidence, float(rate))


@dataclass(frozen=True, eq=False)
class Opinions:
    """The model's answers to held-out texts, by sorted key. `usual` is how often they were right."""

    keys: np.ndarray
    answers: np.ndarray
    confidence: np.ndarray
    usual: float

    def chance_of(self, keys: np.ndarray, answers: np.ndarray) -> np.ndarray:
        places = find_keys(self.keys, keys)
        chances, at = np.full(len(keys), self.usual), places[places >= 0]
        agrees = self.answers[at] == answers[places >= 0]
        chances[places >= 0] = np.where(agrees, self.confidence[at], (1 - self.confidence[at]) / 2)
        return chances


def originals(keys: np.ndarray, answers: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """The rows that are left once copies are thinned out. Long texts tell how often rows were copied."""
    pairs = keys * 31 + answers
    _, first, counts = np.unique(pairs, return_index=True, return_counts=True)
    if len(first) == len(keys):
        return np.arange(len(keys))
    long = lengths[first] >= np.quantile(lengths[first], 1 - LONG_SHARE)
    copies = int(np.quantile(counts[long], 1 - STRAY_SHARE, method="lower")) if long.sum() >= 10 else 1
    order = np.argsort(pairs, kind="stable")
    return np.sort(order[(np.arange(len(order)) - np.searchsorted(pairs[order], pairs[order])) % copies == 0])


def learn_repeats(
    keys: np.ndarray, answers: np.ndarray, lengths: np.ndarray, sampled: np.ndarray, opinions: Opinions, seed: int
) -> tuple[Repeats, Cases, np.ndarray]:
    """The memory, the cases that back it, and their chances."""
    kept = originals(keys, answers, lengths)
    keys, answers, sampled = keys[kept], answers[kept], sampled[kept]
    _, first, agreeing = np.unique(keys * 31 + answers, return_index=True, return_counts=True)
    ranked = np.lexsort((-agreeing, keys[first]))
    distinct, starts = np.unique(keys[first[ranked]], return_index=True)
    commonest, rows = answers[first[ranked[starts]]], np.bincount(np.searchsorted(distinct, keys))
    repeated = sampled & (rows[np.searchsorted(distinct, keys)] > 1)
    order = np.random.default_rng([seed, 3 << 32]).permutation(np.flatnonzero(repeated))[:MOST_CASES]
    cases = _replay(keys[order], answers[order], distinct, opinions)
    # Repeats can fare worse than new texts, as in a file that keeps each pair of a text and a label once.
    trust = min(1, (cases.right.sum() + PRIOR_CASES) / (cases.prior.sum() + PRIOR_CASES))
    cases, prior = replace(cases, prior=trust * cases.prior), trust * opinions.chance_of(distinct, commonest)
    strength = _likeliest_strength(cases)
    confidence = (agreeing[ranked[starts]] + strength * prior) / (rows + strength)
    rate = float(repeated.sum() / max(sampled.sum(), 1))
    return Repeats(distinct, commonest, confidence.astype(np.float32), rate), cases, cases.chances(strength)


def _replay(keys: np.ndarray, answers: np.ndarray, distinct: np.ndarray, opinions: Opinions) -> Cases:
    """Each row is judged by those before it only, so that the cases are as good as independent."""
    tallies: dict[int, Counter[int]] = defaultdict(Counter)
    found = []
    for number, (key, answer) in enumerate(zip(keys.tolist(), answers.tolist(), strict=True)):
        tally = tallies[key]
        if tally and number >= WARM_UP * len(keys):
            best = max(tally, key=tally.__getitem__)
            found.append((key, best, best == answer, tally[best], tally.total()))
        tally[answer] += 1
    asked, given, right, agreeing, earlier = np.array(found, np.int64).reshape(-1, 5).T
    return Cases(right > 0, agreeing, earlier, opinions.chance_of(asked, given), np.searchsorted(distinct, asked))


def _likeliest_strength(cases: Cases) -> float:
    def surprise(strength: float) -> float:
        chances = cases.chances(strength).clip(1e-6, 1 - 1e-6)
        return float(np.log(strength) ** 2 / 4 - np.log(np.where(cases.right, chances, 1 - chances)).sum())

    return float(min(STRENGTHS, key=surprise))
