"""From a classifier's score for each code to each code's chance, and to a set of codes."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from lexchain.data import codesets
from lexchain.data.codesets import NONE
from lexchain.data.logistic import fit_logistic, logistic
from lexchain.data.ranking import highest

#: Beyond the most codes that a row usually has, this many more of its best are weighed.
SPARE_CANDIDATES = 3
#: How strongly each code's own offset is drawn to 0.
OFFSET_RIDGE = 2.0
#: The curve is fitted on at most this many candidates.
MOST_CASES = 60_000
THRESHOLDS = np.arange(0.5, 0.15, -0.025)
#: What is believed with nothing to learn from: a score above 0 means yes, and the best code is likelier.
GUESS = np.array([-1.0, 3, 0, 0, 0, 0, 0, 2, 0, 0, 0, 0, 0])


@dataclass(frozen=True, eq=False)
class Choice:
    """Each row's `codes`, the `candidates` that they came from with their `chances`, and the chance of the set."""

    codes: np.ndarray
    candidates: np.ndarray
    chances: np.ndarray
    whole: np.ndarray


@dataclass(frozen=True, eq=False)
class Chooser:
    """One logistic curve for all codes, over a code's score, its rank, the row's best score and the code's rate."""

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
        rates = np.log((counts + 0.5) / (len(targets) - counts + 0.5))
        unit = float(np.median(np.abs(scores[:1000]))) or 1.0 if len(scores) else 1.0
        count = min(width, int(np.quantile(sizes, 0.995)) + SPARE_CANDIDATES)
        guess = cls(unit, rates, GUESS, np.zeros(width), np.full(width, 0.5), count, 0.1, bool((sizes == 0).any()))
        if len(scores) < 20:
            return guess
        candidates, terms = guess._terms(scores)
        right = (candidates[:, :, None] == truth[:, None, :]).any(axis=2)
        coefficients = fit_logistic(terms[:MOST_CASES], right.ravel()[:MOST_CASES])[1]
        offsets = _fit_offsets((terms * coefficients).sum(axis=1), right.ravel(), candidates.ravel(), width)
        missed = ((truth != NONE).sum() - right.sum() + 0.5) / len(truth) * (count < width)
        fitted = replace(guess, coefficients=coefficients, offsets=offsets, missed=float(missed))
        return replace(fitted, thresholds=fitted._best_thresholds(scores, right, truth))

    def choose(self, scores: np.ndarray) -> Choice:
        candidates, chances = self._chances(scores)
        taken = self._taken(candidates, chances, self.thresholds)
        whole = np.where(taken, chances, 1 - chances).prod(axis=1) * np.exp(-self.missed)
        codes = np.sort(np.where(taken, candidates, NONE).view(np.uint32), axis=1).view(np.int32)
        return Choice(codes[:, : taken.sum(axis=1).max(initial=1)], candidates, chances, whole)

    def every_chance(self, scores: np.ndarray, choice: Choice) -> np.ndarray:
        """Rows x codes. The codes that were no candidates share what is usually missed, by their scores."""
        rows = np.arange(len(scores))[:, None]
        rest = np.exp(4 * np.arcsinh(scores.astype(np.float64) / self.unit).clip(-50, 50))
        rest[rows, choice.candidates] = 0
        rest *= self.missed / np.maximum(rest.sum(axis=1, keepdims=True), 1e-300)
        rest = np.minimum(rest, choice.chances[:, -1:])
        rest[rows, choice.candidates] = choice.chances
        return rest

    def _terms(self, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        candidates, best = highest(scores, self.candidates)
        own = np.arcsinh(best.astype(np.float64) / self.unit)
        rank, rate = np.arange(own.shape[1]), self.rates[candidates] / 4
        above = np.maximum(own + 0.5, 0).sum(axis=1, keepdims=True)
        bends = (np.maximum(own + 0.7, 0), np.maximum(own + 0.3, 0), np.maximum(own - 0.2, 0))
        terms = (1, own, *bends, own[:, :1], own[:, 1:2], rank == 0, rank == 1, np.log1p(rank), rate, rate * own, above)
        columns = np.empty((len(terms), *own.shape))
        for column, term in zip(columns, terms, strict=True):
            column[:] = term
        return candidates, columns.reshape(len(terms), -1).T

    def _chances(self, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        candidates, terms = self._terms(scores)
        odds = self.offsets[candidates].ravel()
        for term, coefficient in zip(terms.T, self.coefficients, strict=True):
            odds += term * coefficient
        return candidates, logistic(odds[:, None], np.ones(1)).reshape(candidates.shape)

    def _taken(self, candidates: np.ndarray, chances: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
        taken = chances >= thresholds[candidates]
        if not self.allows_none:
            taken[np.arange(len(taken)), chances.argmax(axis=1)] = True
        return taken

    def _best_thresholds(self, scores: np.ndarray, right: np.ndarray, truth: np.ndarray) -> np.ndarray:
        """One threshold for common codes and one for rare ones, for the best sum of micro and macro F1."""
        (candidates, chances), width = self._chances(scores), len(self.rates)
        support = np.bincount(codesets.pairs(truth)[1], minlength=width)
        rarity = np.argsort(np.argsort(-self.rates, kind="stable")) / (width - 1)

        def worth(thresholds: np.ndarray) -> float:
            taken = self._taken(candidates, chances, thresholds)
            hits = np.bincount(candidates[taken & right], minlength=width)
            both = support + np.bincount(candidates[taken], minlength=width)
            return float(hits.sum() / max(both.sum(), 1) + (hits / np.maximum(both, 1)).mean() / 2)

        return max((common * (1 - fall * rarity) for common in THRESHOLDS for fall in (0, 0.3, 0.6)), key=worth)

    @classmethod
    def from_parts(cls, width: int, **parts: Any) -> Self:
        chooser = cls(**parts)
        arrays = chooser.rates, chooser.offsets, chooser.thresholds
        is_sound = all(array.shape == (width,) and np.isfinite(array).all() for array in arrays)
        if not (is_sound and chooser.coefficients.shape == GUESS.shape and 2 <= chooser.candidates <= width):
            raise ValueError("its chances do not fit its codes")
        return chooser


def _fit_offsets(odds: np.ndarray, right: np.ndarray, codes: np.ndarray, width: int) -> np.ndarray:
    offsets = np.zeros(width)
    for _ in range(6):
        chances = logistic((odds + offsets[codes])[:, None], np.ones(1))
        gradient = np.bincount(codes, chances - right, width) + OFFSET_RIDGE * offsets
        offsets -= (gradient / (np.bincount(codes, chances * (1 - chances), width) + OFFSET_RIDGE)).clip(-1, 1)
    return offsets
