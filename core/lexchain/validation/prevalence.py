"""How common each code is: a model's counts, corrected with a random sample that people labelled.

This is prediction-powered inference (Angelopoulos et al. 2023), in its stratified form. For each code, the rows
that the model gave it and the other rows are two strata of known size, and the sample tells how much of each truly
has the code. Each stratum gets an interval like Clopper and Pearson's, and the two are joined as by Newcombe (1998).
"""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from lexchain.data import codesets
from lexchain.data.codesets import shared_codes

TAIL = 0.025
#: Each bound supposes this much of one more row against it. 1 is Clopper and Pearson's, which is too wary for a sum.
ADVERSE_ROW = 0.75


class Estimate(NamedTuple):
    """Each code's share, with its 95% interval."""

    share: np.ndarray
    low: np.ndarray
    high: np.ndarray

    def minus(self, other: "Estimate") -> "Estimate":
        """The difference from the estimate for other rows."""
        gap = self.share - other.share
        down = np.hypot(self.share - self.low, other.high - other.share)
        return Estimate(gap, gap - down, gap + np.hypot(self.high - self.share, other.share - other.low))


@dataclass(frozen=True, eq=False)
class Tally:
    """Rows to count. `answers` and `truth` are numbers below `codes`, or matrices of them as in `codesets`.

    The answer of a row that is `known` is certain. `sample` is a simple random sample of the other rows, as their
    places, and `truth` is what people gave them.
    """

    codes: int
    answers: np.ndarray
    known: np.ndarray
    sample: np.ndarray
    truth: np.ndarray
    weights: np.ndarray

    def among(self, chosen: np.ndarray) -> Self:
        """The rows of a mask."""
        inside, places = chosen[self.sample], np.cumsum(chosen) - 1
        rows = self.answers[chosen], self.known[chosen], places[self.sample[inside]]
        return type(self)(self.codes, *rows, self.truth[inside], self.weights[chosen])

    def merged(self, numbers: np.ndarray) -> Self:
        """With each code counted under its place's number, such as that of its parent."""
        answers, truth = (codesets.renumbered(side, numbers) for side in (self.answers, self.truth))
        return replace(self, codes=int(numbers.max()) + 1, answers=answers, truth=truth)

    def counted(self) -> np.ndarray:
        """Each code's share of the answers, uncorrected."""
        return self._sums(codesets.pairs(self.answers), self.weights)[1] / self.weights.sum()

    def corrected(self, population: bool = False) -> Estimate:
        """The shares among these rows or, with `population`, among all that they are a random sample of."""
        weights, is_open = self.weights[self.sample], ~self.known
        is_open[self.sample] = False
        given, rest = self.answers[self.sample], self.weights[is_open]
        # Each of these is (rows, weight, squared weight) x (given the code, not given it) x codes.
        unseen, drawn = self._strata(self.answers[is_open], rest), self._strata(given, weights)
        found, agreed = (self._sums(p, weights) for p in (codesets.pairs(self.truth), shared_codes(self.truth, given)))
        hits = np.stack([agreed, _less(found, agreed)], axis=1)
        certain = self._sums(codesets.pairs(self.answers[self.known]), self.weights[self.known])[1] + found[1]

        # A row that the sample missed may be a heavy one: this is the weight of the row that a unit of weight lies in.
        heavy = _ratio(unseen[2] + drawn[2], unseen[1] + drawn[1]).max(axis=0).clip(1e-100)
        misses, total = _less(drawn, hits), self.weights.sum()
        # A stratum with few sampled rows leans, by one row, on how often the model is right in all.
        usual = np.array([[_ratio(agreed[1].sum(), drawn[1, 0].sum(), 1)], [0]])
        likely = (unseen[1] * (hits[1] + usual * heavy) / (drawn[1] + heavy)).sum(axis=0)
        if self.answers.ndim == 1:
            likely *= _ratio(rest.sum(), likely.sum())
        share = (certain + likely) / total
        down = (likely - rest.sum() + _most(misses, hits, unseen, heavy)).clip(0) / total
        up = (_most(hits, misses, unseen, heavy) - likely).clip(0) / total
        if population:
            down, up = np.hypot([down, up], self._chance_of_the_draw(share, heavy))
        return Estimate(*np.clip([share, share - down, share + up], 0, 1))

    def _chance_of_the_draw(self, share: np.ndarray, heavy: np.ndarray) -> np.ndarray:
        """How far below and above these rows' shares the population's may lie."""
        having, lacking = (side.clip(0) * self.weights.sum() for side in (share, 1 - share))
        usual = (self.weights**2).sum() / self.weights.sum()
        hits, misses = np.stack([having, having * heavy]), np.stack([lacking, lacking * usual])
        return np.stack([share - 1 + _highest(misses, hits, heavy), _highest(hits, misses, heavy) - share])

    def _sums(self, pairs: tuple[np.ndarray, np.ndarray], weights: np.ndarray) -> np.ndarray:
        rows, codes = pairs
        return np.stack([np.bincount(codes, weights[rows] ** power, self.codes) for power in range(3)])

    def _strata(self, answers: np.ndarray, weights: np.ndarray) -> np.ndarray:
        given = self._sums(codesets.pairs(answers), weights)
        whole = np.array([[(weights**power).sum()] for power in range(3)])
        return np.stack([given, _less(whole, given)], axis=1)


def _most(hits: np.ndarray, misses: np.ndarray, unseen: np.ndarray, heavy: np.ndarray) -> np.ndarray:
    """The upper bound on the weight of the hits among the `unseen` rows of both strata."""
    drawn = hits + misses
    middle = (hits[1] + ADVERSE_ROW * heavy) / (drawn[1] + ADVERSE_ROW * heavy)
    # The unseen rows scatter around their stratum's rate too.
    reach = np.sqrt(unseen[1] ** 2 + unseen[2] * _ratio(drawn[1] ** 2, drawn[2]))
    beyond = reach * (_highest(hits[1:], misses[1:], heavy) - middle)
    # Rows come whole, which matters where few are left: hence half a row more.
    return np.minimum((unseen[1] * middle).sum(axis=0) + np.hypot(*beyond) + heavy / 2, unseen[1].sum(axis=0))


def _highest(hits: np.ndarray, misses: np.ndarray, heavy: np.ndarray) -> np.ndarray:
    """The upper bound on a weighted rate. Each side's weight is taken as gamma, as in Fay and Feuer (1997)."""
    from scipy.special import betaincinv

    weight = hits[0] + ADVERSE_ROW * heavy
    scale, other = (hits[1] + ADVERSE_ROW * heavy**2) / weight, _ratio(misses[1], misses[0], 1)
    quantile = betaincinv(weight / scale, _ratio(misses[0], other), 1 - TAIL)
    return np.where(misses[0] > 0, scale * quantile / (scale * quantile + other * (1 - quantile)), 1)


def _less(whole: np.ndarray, part: np.ndarray) -> np.ndarray:
    """Sums of what is left, with no rounding error where no row is."""
    return (whole - part).clip(0) * (whole[0] > part[0])


def _ratio(above: np.ndarray, below: np.ndarray, otherwise: float = 0) -> np.ndarray:
    return np.where(below > 0, above / np.where(below > 0, below, 1), otherwise)
