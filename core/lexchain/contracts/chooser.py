"""From a classifier's score for each code to each code's chance, and to a set of codes."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from lexchain.contracts import chances as loops
from lexchain.data import codesets
from lexchain.data.codesets import NONE
from lexchain.data.logistic import fit_logistic, logistic
from lexchain.data.ranking import highest

#: Beyond the most codes that a row usually has, this many more of its best are weighed.
SPARE_CANDIDATES = 3
#: How strongly each code's own offset is drawn to 0.
OFFSET_RIDGE = 2.0
#: The curve is fitted on at least this many rows, and on at most this many candidates.
LEAST_ROWS = 20
MOST_CASES = 60_000
#: What macro F1 is worth beside micro F1, and how many rows of the average code each code's F1 is drawn to.
MACRO_WORTH = 0.5
PRIOR_ROWS = 10
#: However weak the model, a code with less chance than this is not given.
LOWEST_THRESHOLD = 0.15


@dataclass(frozen=True, eq=False)
class Choice:
    """Each row's `codes`, the `candidates` that they came from with their `chances`, and the chance of the set."""

    codes: np.ndarray
    candidates: np.ndarray
    chances: np.ndarray
    whole: np.ndarray


@dataclass(frozen=True, eq=False)
class Chooser:
    """One logistic curve for all codes, over a code's score, its rank, the row's best scores and the code's rate."""

    unit: float
    rates: np.ndarray
    coefficients: np.ndarray
    offsets: np.ndarray
    thresholds: np.ndarray
    candidates: int
    #: The mean number of a row's codes that are not among its candidates.
    missed: float
    allows_none: bool

    @classmethod
    def learn(cls, targets: np.ndarray, scores: np.ndarray, truth: np.ndarray) -> Self:
        """`targets` are all training rows' codes. `scores` are answers to held-out rows, whose codes are `truth`."""
        width, sizes = scores.shape[1], (targets != NONE).sum(axis=1)
        counts = np.bincount(codesets.pairs(targets)[1], minlength=width)
        rates = np.log((counts + 0.5) / (len(targets) - counts + 0.5)) / 4
        count = min(width, int(np.quantile(sizes, 0.995)) + SPARE_CANDIDATES)
        guess = cls(1.0, rates, loops.GUESS, np.zeros(width), np.full(width, 0.5), count, 0.1, bool((sizes == 0).any()))
        if len(scores) < LEAST_ROWS:
            return guess
        unit = float(np.median(np.abs(scores[:: len(scores) // 1000 + 1]))) or 1.0
        candidates, best = highest(scores, count)
        terms = loops.terms(candidates, best.astype(np.float64) / unit, rates).reshape(candidates.size, -1)
        right = (candidates[:, :, None] == truth[:, None, :]).any(axis=2)
        # Rows may be sorted by their codes, so the cases are taken evenly.
        cases = np.repeat(np.arange(len(right)) % (right.size // MOST_CASES + 1) == 0, count)
        coefficients = fit_logistic(np.asfortranarray(terms[cases]), right.ravel()[cases])[1]
        offsets = _fit_offsets((terms * coefficients).sum(axis=1), right.ravel(), candidates.ravel(), width)
        missed = ((truth != NONE).sum() - right.sum() + 0.5) / len(truth) * (count < width)
        chooser = replace(guess, unit=unit, coefficients=coefficients, offsets=offsets, missed=float(missed))
        for _ in range(3):
            chooser = replace(chooser, thresholds=_best_thresholds(chooser.choose(scores).codes, truth, width))
        return chooser

    def choose(self, scores: np.ndarray) -> Choice:
        candidates, best = highest(scores, self.candidates)
        scaled = best.astype(np.float64) / self.unit
        chances = loops.chances(candidates, scaled, self.rates, self.coefficients, self.offsets)
        codes, whole, most = loops.take(candidates, chances, self.thresholds, self.allows_none)
        return Choice(np.ascontiguousarray(codes[:, :most]), candidates, chances, whole * np.exp(-self.missed))

    def every_chance(self, scores: np.ndarray, choice: Choice) -> np.ndarray:
        """Rows x codes. The codes that were no candidates share what is usually missed, by their scores."""
        rows = np.arange(len(scores))[:, None]
        rest = np.exp(4 * np.arcsinh(scores.astype(np.float64) / self.unit).clip(-50, 50))
        rest[rows, choice.candidates] = 0
        rest *= self.missed / np.maximum(rest.sum(axis=1, keepdims=True), 1e-300)
        rest = np.minimum(rest, choice.chances[:, -1:])
        rest[rows, choice.candidates] = choice.chances
        return rest

    @classmethod
    def from_parts(cls, width: int, **parts: Any) -> Self:
        chooser = cls(**parts)
        sizes = {"rates": width, "offsets": width, "thresholds": width, "coefficients": len(loops.GUESS)}
        arrays = {name: np.asarray(parts[name], np.float64) for name in sizes}
        is_sound = all(array.shape == (sizes[name],) and np.isfinite(array).all() for name, array in arrays.items())
        if not (is_sound and 2 <= chooser.candidates <= width and 0 < chooser.unit < np.inf and chooser.missed >= 0):
            raise ValueError("its chances do not fit its codes")
        return replace(chooser, **arrays, candidates=int(chooser.candidates), allows_none=bool(chooser.allows_none))  # type: ignore[arg-type]


def _fit_offsets(odds: np.ndarray, right: np.ndarray, codes: np.ndarray, width: int) -> np.ndarray:
    offsets = np.zeros(width)
    for _ in range(6):
        chances = logistic((odds + offsets[codes])[:, None], np.ones(1))
        gradient = np.bincount(codes, chances - right, width) + OFFSET_RIDGE * offsets
        offsets -= (gradient / (np.bincount(codes, chances * (1 - chances), width) + OFFSET_RIDGE)).clip(-1, 1)
    return offsets


def _best_thresholds(given: np.ndarray, truth: np.ndarray, width: int) -> np.ndarray:
    """A code raises an F1 if its chance is above half that F1 (Lipton et al. 2014).

    So each threshold lies between half the micro F1 and half the code's own, which counts for more the rarer it is.
    """
    hits = 2 * np.bincount(codesets.shared_codes(truth, given)[1], minlength=width)
    both = sum(np.bincount(codesets.pairs(side)[1], minlength=width) for side in (truth, given)) + np.zeros(width)
    micro, macro = (hits.sum() + 1) / (both.sum() + 2), (hits / both.clip(1)).mean()
    own, worth = (hits + PRIOR_ROWS * macro) / (both + PRIOR_ROWS), MACRO_WORTH * both.mean() / (both + PRIOR_ROWS)
    return np.maximum((micro + worth * own) / (1 + worth) / 2, LOWEST_THRESHOLD)
