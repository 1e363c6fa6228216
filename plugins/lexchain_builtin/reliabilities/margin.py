import numpy as np

from lexchain.plugin import Answers, Reliability, Training

RIDGE = 0.05


class Margin(Reliability):
    """Confidence from the lead of the best score over the next, calibrated on a held-out fifth of the rows.

    It costs one extra fit. The curve is logistic in the lead and its square root, and never falls.
    """

    def fit(self, training: Training) -> None:
        trials = training.held_out(lambda trial: (trial.answers.margins, trial.right), folds=5, runs=1)
        margins, right = trials[0] if trials else (np.empty(0), np.empty(0, bool))
        self.unit_ = float(margins.mean()) if margins.any() else 1.0
        terms = self._terms(margins)
        fits = [_fit_logistic(terms * used, right) for used in ([1, 1, 1], [1, 1, 0], [1, 0, 1], [1, 0, 0])]
        self.coefficients_ = min((fit for fit in fits if (fit[1][1:] >= 0).all()), key=lambda fit: fit[0])[1]

    def confidence(self, answers: Answers) -> np.ndarray:
        return _chances(self._terms(answers.margins), self.coefficients_)

    def _terms(self, margins: np.ndarray) -> np.ndarray:
        leads = margins / self.unit_
        return np.column_stack([np.ones(len(leads)), np.sqrt(leads), leads])


def _chances(terms: np.ndarray, coefficients: np.ndarray) -> np.ndarray:
    # Not `@`: BLAS rounds differently for batches of other sizes.
    return 1 / (1 + np.exp(-(terms * coefficients).sum(axis=1).clip(-30, 30)))


def _fit_logistic(terms: np.ndarray, right: np.ndarray) -> tuple[float, np.ndarray]:
    """The loss and coefficients, by Newton's method. Platt's softened targets keep a few rows from giving 1."""
    hits, misses = right.sum(), (~right).sum()
    targets = np.where(right, (hits + 1) / (hits + 2), 1 / (misses + 2))

    def loss(coefficients: np.ndarray) -> float:
        odds = (terms * coefficients).sum(axis=1)
        return float((np.logaddexp(0, odds) - targets * odds).sum() + RIDGE * (coefficients**2).sum() / 2)

    coefficients = np.zeros(terms.shape[1])
    while True:
        chances, before = _chances(terms, coefficients), loss(coefficients)
        gradient = np.einsum("ij,i->j", terms, chances - targets) + RIDGE * coefficients
        curvature = np.einsum("ij,ik->jk", terms, terms * (chances * (1 - chances))[:, None])
        step = np.linalg.solve(curvature + RIDGE * np.eye(len(gradient)), gradient)
        while (after := loss(coefficients - step)) > before:
            step /= 2
        coefficients -= step
        if before - after < 1e-6:
            return after, coefficients
