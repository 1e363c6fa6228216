"""The lowest threshold that is shown to meet a target: Learn then Test (Angelopoulos et al. 2021).

Each of the thresholds from STEPS down to 0 is a hypothesis, "the error at or above it exceeds the target",
with an exact binomial p-value. They are tested in that order by the fallback procedure (Wiens 2003): each
starting point brings a share of the allowed risk, a rejection hands all that it had to the next threshold,
and a failure loses it. The chance of any false rejection is then within the allowed risk, whatever the
shape of the error curve, provided that the starting points do not depend on the tested rows.
"""

import numpy as np

from lexchain.gate.steps import STEPS
from lexchain.gate.target import Target

#: The tests start where about these shares of the rows are accepted, and bring these parts of the risk.
START_SHARES = np.array([0.05, 0.12, 0.22, 0.35, 0.5, 0.7, 1.0])
START_WEIGHTS = np.array([0.08, 0.12, 0.25, 0.3, 0.15, 0.07, 0.03])
#: One row in this many, and at most PILOT_ROWS, is spent on finding the starting points.
PILOT_EVERY = 20
PILOT_ROWS = 100


def starts_of(counts: np.ndarray) -> np.ndarray:
    """The thresholds that accept START_SHARES of some rows, given how many have each confidence."""
    starts = STEPS - np.searchsorted(np.cumsum(counts[::-1]), START_SHARES * counts.sum())
    starts[-1] = 0
    return starts


def split_pilot(standings: np.ndarray, target: Target) -> tuple[np.ndarray, slice]:
    """Starting points from the first few of some rows in random order, and the rows that are left to test."""
    pilot = min(len(standings) // PILOT_EVERY, PILOT_ROWS) if len(standings) >= 2 * target.least_rows else 0
    starts = starts_among(standings[:pilot])
    return starts if pilot else np.zeros_like(starts), slice(pilot, None)


def lowest_threshold(standings: np.ndarray, wrong: np.ndarray, starts: np.ndarray, target: Target) -> int | None:
    """None if no threshold can be shown to meet the target."""
    p_values = _p_values(standings, wrong, target)
    # A start with too few rows to pass would only waste its share.
    weights = START_WEIGHTS * (START_SHARES * len(standings) >= 2 * target.least_rows)
    if not weights.any():
        weights[-1] = 1
    lowest, risk = None, 0.0
    for start, end, weight in zip(starts, [*starts[1:], -1], weights / weights.sum(), strict=True):
        risk += weight * (1 - target.confidence)
        thresholds = np.arange(start, end, -1)
        passed = np.logical_and.accumulate((p_values[thresholds] <= risk) & (risk > 0))
        if passed.any():
            lowest = int(thresholds[passed][-1])
        if not passed.all():
            risk = 0.0
    return lowest


def lowest_passing(standings: np.ndarray, wrong: np.ndarray, target: Target) -> int | None:
    """The lowest threshold that passes its own test. Nothing corrects for trying many, so give it a small risk."""
    passing = np.flatnonzero(_p_values(standings, wrong, target) <= 1 - target.confidence)
    return int(passing[0]) if len(passing) else None


def _p_values(standings: np.ndarray, wrong: np.ndarray, target: Target) -> np.ndarray:
    from scipy.special import bdtr

    accepted, errors = at_or_above(standings), at_or_above(standings[wrong])
    # Many thresholds accept the same rows, and those need one test.
    _, firsts, places = np.unique(accepted, return_index=True, return_inverse=True)
    return np.where(accepted > 0, bdtr(errors[firsts], np.maximum(accepted[firsts], 1), target.max_error)[places], 1)


def starts_among(standings: np.ndarray) -> np.ndarray:
    return starts_of(np.bincount(standings.clip(0), minlength=STEPS + 1))


def choose_threshold(
    standings: np.ndarray, wrong: np.ndarray, target: Target, starts: np.ndarray | None = None
) -> int | None:
    """The threshold for independent rows in random order. Without `starts`, a few rows go to finding them."""
    starts, tested = split_pilot(standings, target) if starts is None else (starts, slice(None))
    return lowest_threshold(standings[tested], wrong[tested], starts, target)


def at_or_above(standings: np.ndarray) -> np.ndarray:
    """How many rows each threshold from 0 to STEPS accepts."""
    return np.cumsum(np.bincount(standings[standings >= 0], minlength=STEPS + 1)[::-1])[::-1]
