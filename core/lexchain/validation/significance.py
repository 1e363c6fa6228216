"""Intervals and paired tests, for folds and for a test file alike.

A score comes with replicates: its value on each fold, or with each test row or group left out. The
variance of a score, or of a difference, is a multiple of the variance of the replicates.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from lexchain.validation.metrics import class_scores

LEVEL = 0.05
# With fewer folds, a pooled variance misses the level in simulations; with more, each pair's own does better.
POOLED_FOLDS = range(5, 10)


@dataclass(frozen=True, eq=False)
class Estimate:
    value: float
    replicates: np.ndarray

    def __sub__(self, other: Self) -> "Estimate":
        return Estimate(self.value - other.value, self.replicates - other.replicates)


@dataclass(frozen=True)
class TTest:
    """Tests and intervals that hold for `pairs` estimates at once, by Bonferroni's rule.

    No variance counts as less than `least`, which starts as what one changed row would cause: scores move
    in steps of a row, so replicates can agree by chance, and that must not read as certainty.
    """

    factor: float
    least: float
    freedom: int
    pools: bool = False
    pairs: int = 1

    @classmethod
    def on_folds(cls, folds: int, train_rows: float, test_rows: float) -> Self:
        """Nadeau and Bengio's corrected resampled t-test, which allows for overlapping training rows."""
        factor = 1 / folds + test_rows / train_rows
        return cls(factor, factor / folds / test_rows**2, folds - 1, folds in POOLED_FOLDS)

    @classmethod
    def on_units(cls, units: int, rows: int) -> Self:
        """The jackknife. For accuracy on rows or on equal groups it is exactly the paired t-test."""
        return cls((units - 1) ** 2 / units, 1 / rows**2, units - 1)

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
        return replace(test, least=max(self.least, pooled), freedom=self.freedom * (len(chains) - 1))

    def interval(self, estimate: Estimate) -> tuple[float, float]:
        from scipy.special import stdtrit

        reach = -float(stdtrit(self.freedom, LEVEL / self.pairs / 2)) * self._error(estimate)
        return estimate.value - reach, estimate.value + reach

    def p_value(self, difference: Estimate) -> float:
        from scipy.special import stdtr

        statistic = abs(difference.value) / self._error(difference)
        return min(1.0, 2 * self.pairs * float(stdtr(self.freedom, -statistic)))

    def _error(self, estimate: Estimate) -> float:
        return float(np.sqrt(max(self.factor * estimate.replicates.var(ddof=1), self.least)))


def _pooled_variance(scores: np.ndarray) -> float:
    """The pairs' mean variance, each weighted by itself, so that near-identical chains cannot pull it down."""
    total = squares = 0.0
    for chain in range(1, len(scores)):
        variances = (scores[:chain] - scores[chain]).var(axis=1, ddof=1)
        total, squares = total + variances.sum(), squares + (variances**2).sum()
    return float(squares / total) if total else 0.0


def shares_without_each(marked: np.ndarray, units: np.ndarray) -> np.ndarray:
    """The share of marked rows, with each unit left out in turn."""
    return (marked.sum() - np.bincount(units, marked)) / (len(marked) - np.bincount(units))


def macros_without_each(
    truth: np.ndarray, predicted: np.ndarray, classes: int, units: np.ndarray
) -> dict[str, np.ndarray]:
    """The macro scores with each unit left out in turn, rescoring only the classes that the unit touches."""
    whole = class_scores(truth, predicted, classes)
    answered = predicted >= 0
    sides = units * classes + truth, (units * classes + predicted)[answered]
    touched = np.unique(np.concatenate(sides))
    unit, label = np.divmod(touched, classes)

    def less(total: np.ndarray, keys: np.ndarray) -> np.ndarray:
        return total[label] - np.bincount(np.searchsorted(touched, keys), minlength=len(touched))

    right = truth == predicted
    hits = less(np.bincount(truth[right], minlength=classes), sides[0][right])
    support, answers = less(whole["support"], sides[0]), less(whole["predicted"], sides[1])
    occurring = np.count_nonzero(whole["support"] + whole["predicted"]) - np.bincount(unit, support + answers == 0)
    divisors = {"precision": answers, "recall": support, "f1": (support + answers) / 2}
    return {
        f"macro_{name}": (whole[name].sum() + np.bincount(unit, hits / np.maximum(divisor, 0.5) - whole[name][label]))
        / occurring
        for name, divisor in divisors.items()
    }
