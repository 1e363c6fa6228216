"""Intervals and paired tests, for folds and for a test file alike.

A score comes with replicates: its value on each fold, or with each test row or group left out. The
variance of a score, or of a difference, is a multiple of the variance of the replicates.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Self

import numpy as np

LEVEL = 0.05
# With fewer folds, a pooled variance misses the level in simulations; with more, each pair's own does better.
POOLED_FOLDS = range(5, 10)


@dataclass(frozen=True, eq=False)
class Estimate:
    value: float
    replicates: np.ndarray

    def __sub__(self, other: Self) -> "Estimate":
        return Estimate(self.value - other.value, self.replicates - other.replicates)

    @staticmethod
    def mean(parts: Sequence["Estimate"]) -> "Estimate":
        return Estimate(fmean(part.value for part in parts), np.mean([part.replicates for part in parts], axis=0))


@dataclass(frozen=True)
class TTest:
    """Tests and intervals that hold for `pairs` estimates at once, by Bonferroni's rule.

    Scores move in steps, so replicates can agree by chance, and that must not read as certainty. `step` is the
    share of a score that one more unit would decide, and the intervals allow for such a unit having been missed.
    """

    factor: float
    freedom: int
    rows: float
    step: float
    pools: bool = False
    pairs: int = 1
    #: No variance counts as less.
    least: float = 0.0

    @classmethod
    def on_folds(cls, folds: int, train_rows: float, test_rows: float) -> Self:
        """Nadeau and Bengio's corrected resampled t-test, which allows for overlapping training rows."""
        rows = train_rows + test_rows
        return cls(1 / folds + test_rows / train_rows, folds - 1, rows, 1 / rows, folds in POOLED_FOLDS)

    @classmethod
    def on_units(cls, units: int, rows: int) -> Self:
        """The jackknife. For accuracy on rows or on equal groups its variance is that of the paired t-test."""
        return cls((units - 1) ** 2 / units, units - 1, rows, 1 / units)

    def among(self, chains: Sequence[Estimate]) -> Self:
        """For differences with the best of these. Any could have come out best, so all pairs share the level.

        Five folds say so little about one pair's variance that a gap of ten points can pass for noise. So,
        as in Tukey's test, the pairs pool their variances, and each takes the pool's or its own if larger.
        """
        if len(chains) < 2:
            return self
        test = replace(self, pairs=len(chains) * (len(chains) - 1) // 2)
        if not self.pools:
            return test
        pooled = self.factor * _pooled_variance(np.array([chain.replicates for chain in chains]))
        return replace(test, least=pooled, freedom=self.freedom * (len(chains) - 1))

    def bounds(self, score: Estimate) -> tuple[float, float]:
        """The interval of one score from 0 to 1. For a share of independent rows it is about Clopper and Pearson's."""
        from scipy.special import ndtri

        value = min(max(score.value, 0.0), 1.0)
        widened = self._variance(score) * (self._critical() / float(ndtri(LEVEL / 2))) ** 2
        variance = max(widened, value * (1 - value) / (self.rows + 1))
        return _lowest(value, variance, self.step), 1 - _lowest(1 - value, variance, self.step)

    def interval(self, difference: Estimate) -> tuple[float, float]:
        reach = self._critical() * self.error(difference)
        return difference.value - reach, difference.value + reach

    def p_value(self, difference: Estimate) -> float:
        from scipy.special import stdtr

        statistic = abs(difference.value) / self.error(difference)
        return min(1.0, 2 * self.pairs * float(stdtr(self.freedom, -statistic)))

    def error(self, difference: Estimate) -> float:
        """As Bonett and Price do, it counts one more unit that each side alone gets right."""
        return float(np.sqrt(self._variance(difference) + 2 * self.step**2))

    def _variance(self, estimate: Estimate) -> float:
        return max(self.factor * float(estimate.replicates.var(ddof=1)), self.least)

    def _critical(self) -> float:
        from scipy.special import stdtrit

        return -float(stdtrit(self.freedom, LEVEL / self.pairs / 2))


def _lowest(value: float, variance: float, step: float) -> float:
    """Gaffke's bound: a unit that scores 0 joins the others. A beta distribution stands in for their mean's."""
    from scipy.special import betaincinv

    mean = value / (1 + step)
    spread = (value**2 + variance) / (1 + 2 * step) - mean**2
    size = mean * (1 - mean) / spread - 1 if value else 0
    return float(betaincinv(mean * size, (1 - mean) * size, LEVEL / 2)) if size > 0 else 0.0


def _pooled_variance(scores: np.ndarray) -> float:
    """The pairs' mean variance, each weighted by itself, so that near-identical chains cannot pull it down."""
    total = squares = 0.0
    for chain in range(1, len(scores)):
        variances = (scores[:chain] - scores[chain]).var(axis=1, ddof=1)
        total, squares = total + variances.sum(), squares + (variances**2).sum()
    return float(squares / total) if total else 0.0
