"""The cheapest way to a promise: so many of the least sure answers, and then so many random ones.

All of this is guesswork from the model's own doubts. It decides what people are asked, and never what is promised.
"""

import math
from dataclasses import dataclass

import numpy as np

STAKES = np.array([0.03, 0.06, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8])
#: Too high a stake costs far more than too low a one, so it allows for this share of the maximum error more.
CAUTION = 0.08
#: Errors fall as the lessons to this power, beyond those that people take out.
LEARNING = 0.6
#: An answer whose chance of being wrong is this share of the maximum error is drawn 1.4 times as often as a sure one.
LIFT_SCALE = 0.3
#: The queue is weighed in runs that grow by this factor.
RUN_GROWTH = 1.15


@dataclass(frozen=True)
class Plan:
    chosen: int
    drawn: float
    stake: float

    @property
    def cost(self) -> float:
        return self.chosen + self.drawn


def lift_of(doubt: np.ndarray, max_error: float) -> np.ndarray:
    """How much more often to draw a doubtful row: close to what makes a bettor's wealth grow fastest."""
    return np.sqrt(1 + doubt / (LIFT_SCALE * max_error))


def plan(
    rows: np.ndarray,
    doubt: np.ndarray,
    max_error: float,
    needed: float,
    *,
    lift: np.ndarray | None = None,
    slope: float = 0,
    lessons: float = math.inf,
) -> Plan:
    """For answers in the order of asking, and a test that needs its log wealth to grow by `needed`.

    In an audit, `lift` is fixed, and each wrong row that is found adds `slope` to the log wealth. Before one, the
    model has had so many `lessons`, and will learn from more.
    """
    if not len(rows):
        return Plan(0, 0, STAKES[0])
    starts = _starts(len(rows))
    size, wrong = np.add.reduceat(rows, starts), np.add.reduceat(rows * doubt, starts)
    # Axes: where the chosen answers end, and the runs of the queue.
    kept = starts[:, None] <= starts
    error = wrong / size * ((1 + starts / lessons) ** -LEARNING)[:, None]
    lifts = lift_of(error, max_error) if lift is None else np.add.reduceat(rows * lift, starts) / size
    mass = kept * size * lifts
    mean = max_error * (kept * size).sum(axis=1, keepdims=True) / mass.sum(axis=1, keepdims=True)
    stakes = STAKES[:, None, None]
    wins, losses = np.log1p(stakes * mean), np.log1p(stakes * (mean - 1 / lifts))
    gains = (1 - error) * wins + error * losses
    growth = (gains * mass).sum(axis=2) / mass.sum(axis=1)
    excess = wrong - max_error * size
    still_needed = np.maximum(needed - slope * (excess.cumsum() - excess), 0)
    # Without replacement, each draw tells more than the one before.
    left = len(rows) - starts
    drawn = -left * np.expm1(-still_needed / growth.max(axis=0).clip(1e-12) / left)
    best = int(np.argmin(starts + drawn))
    wary = (gains[:, best] + CAUTION * max_error * (losses[:, best] - wins[:, best])) * mass[best]
    return Plan(int(starts[best]), float(drawn[best]), float(STAKES[wary.sum(axis=1).argmax()]))


def _starts(count: int) -> np.ndarray:
    """Short runs at the head of the queue, and none longer than a fortieth of it."""
    longest = max(count // 40, 1)
    head = np.cumsum(np.ceil(RUN_GROWTH ** np.arange(math.log(longest, RUN_GROWTH))), dtype=int)
    starts = np.concatenate([[0], head, np.arange(head.max(initial=0) + longest, count, longest)])
    return starts[starts < count]
