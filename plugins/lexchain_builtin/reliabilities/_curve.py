"""From a margin to the chance of being right."""

import numpy as np

from lexchain.plugin import Training, fit_logistic

#: With no held-out answer, the usual margin of a training row is taken to be right about two times in three.
GUESS = np.array([-1.8, 2.5, 0.0])
GUESSED_ROWS = 500


def terms(margins: np.ndarray, unit: float) -> np.ndarray:
    leads = margins / unit
    return np.column_stack([np.ones(len(leads)), np.sqrt(leads), leads])


def fit_curve(training: Training, margins: np.ndarray, right: np.ndarray) -> tuple[float, np.ndarray]:
    """The unit and the coefficients of a logistic curve in the margin and its square root, which never falls."""
    if not len(margins):
        some = training.corpus.take(slice(None, None, len(training.corpus) // GUESSED_ROWS + 1))
        return float(training.fit().answer(some).margins.mean()) or 1.0, GUESS
    unit = float(margins.mean()) or 1.0
    fits = [fit_logistic(terms(margins, unit) * used, right) for used in ([1, 1, 1], [1, 1, 0], [1, 0, 1], [1, 0, 0])]
    return unit, min((fit for fit in fits if (fit[1][1:] >= 0).all()), key=lambda fit: fit[0])[1]
