"""What the gate knows of each row: a plain record, which can be spooled to disk or sent to another machine."""

import numpy as np

#: Confidence is a whole number of these steps, so the gate compares the very value that the table shows.
STEPS = 10_000
#: A row's `flaw`. One with a flaw is never accepted.
SOUND, EMPTY, UNKNOWN_WORDS = range(3)


def record_type(top: int = 1) -> np.dtype:
    """`classes` holds the `top` best, best first. `confidence` and `familiarity` run from 0 to STEPS."""
    fields = [("confidence", np.int16), ("familiarity", np.int16), ("flaw", np.int8)]
    return np.dtype([("classes", np.int32, (top,)), *fields])


def in_steps(shares: np.ndarray) -> np.ndarray:
    return np.rint(shares * STEPS)


def standing(scored: np.ndarray) -> np.ndarray:
    """The highest threshold that accepts each row: its confidence, or -1 if it has a flaw."""
    return np.where(scored["flaw"] == SOUND, scored["confidence"], -1)
