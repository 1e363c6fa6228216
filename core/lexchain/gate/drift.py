"""Whether a batch has moved away from the rows that the promise rests on."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np

from lexchain.gate.steps import STEPS

#: The chance that each of the two tests calls an ordinary batch significant.
FALSE_ALARMS = 0.01
#: The low tails of familiarity that are compared, as shares of all rows.
TAILS = (0.01, 0.03, 0.1)
#: The smallest shifts that count, as multiples of the maximum error: a strict promise has less room.
LEAST_SCORE_SHIFT = 1.0
LEAST_TAIL_SHIFT = 0.25


def _no_rows() -> np.ndarray:
    return np.zeros(STEPS + 1, np.int64)


@dataclass(frozen=True, eq=False)
class Evidence:
    """How many texts have each confidence and familiarity, and their digest. That of parts adds up with `+`."""

    confidence: np.ndarray = field(default_factory=_no_rows)
    familiarity: np.ndarray = field(default_factory=_no_rows)
    digest: int = 0

    @classmethod
    def of(cls, confidence: np.ndarray, familiarity: np.ndarray, digest: int = 0) -> Self:
        return cls(np.bincount(confidence, minlength=STEPS + 1), np.bincount(familiarity, minlength=STEPS + 1), digest)

    def __add__(self, other: "Evidence") -> "Evidence":
        return Evidence(
            self.confidence + other.confidence, self.familiarity + other.familiarity, self.digest + other.digest
        )

    @cached_property
    def rows(self) -> int:
        return int(self.confidence.sum())


@dataclass(frozen=True)
class Verdict:
    """`drift` is `detected`, `not_detected` or `unchecked`. `signs` are the shifts found, in words."""

    drift: str
    signs: tuple[str, ...] = ()
    is_certified_batch: bool = False

    @property
    def drifted(self) -> bool:
        return self.drift == "detected"


def compare(reference: Evidence, batch: Evidence, max_error: float, level: float = FALSE_ALARMS) -> Verdict:
    """A shift counts only if it is towards worse, significant, and large enough to matter."""
    # One row cannot be significant, whatever it holds.
    if batch.rows == 1 and reference.rows:
        return Verdict("not_detected")
    if not batch.rows or not reference.rows:
        return Verdict("unchecked")
    signs = (
        _lower_scores(reference.confidence, batch.confidence, LEAST_SCORE_SHIFT * max_error, level),
        _heavier_tail(reference.familiarity, batch.familiarity, LEAST_TAIL_SHIFT * max_error, level),
    )
    return Verdict("detected" if any(signs) else "not_detected", tuple(filter(None, signs)))


def _lower_scores(reference: np.ndarray, batch: np.ndarray, least: float, level: float) -> str:
    """The one-sided two-sample Kolmogorov-Smirnov test."""
    expected, found = np.cumsum(reference) / reference.sum(), np.cumsum(batch) / batch.sum()
    at = int(np.argmax(found - expected))
    critical = math.sqrt(-math.log(level) / 2 * (1 / reference.sum() + 1 / batch.sum()))
    if found[at] - expected[at] <= max(critical, least):
        return ""
    return (
        f"{found[at]:.1%} of its new texts have a confidence up to {at / STEPS:g}, against {expected[at]:.1%} expected"
    )


def _heavier_tail(reference: np.ndarray, batch: np.ndarray, least: float, level: float) -> str:
    """Whether the batch has more than its share of the least familiar of all the texts: a binomial test."""
    from scipy.special import betainc

    ours, theirs = np.cumsum(reference), np.cumsum(batch)
    total = ours[-1] + theirs[-1]
    for at in np.searchsorted(ours + theirs, np.array(TAILS) * total):
        expected, found = ours[at] / ours[-1], theirs[at] / theirs[-1]
        if found - expected > least:
            chance = betainc(theirs[at], ours[at] + 1, theirs[-1] / total)
            if chance < level / len(TAILS):
                return f"{found:.1%} of its new texts are unfamiliar, against {expected:.1%} expected"
    return ""
