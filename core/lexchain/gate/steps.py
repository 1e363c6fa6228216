"""Confidence as a whole number, so that the gate compares the very value that the table shows."""

import numpy as np

STEPS = 10_000


def in_steps(shares: np.ndarray) -> np.ndarray:
    return np.rint(shares * STEPS).astype(np.int16)
