import numpy as np

from lexchain.plugin import Answers, Reliability, Training, fit_logistic, logistic


class Margin(Reliability):
    """Confidence from the lead of the best score over the next, calibrated on a held-out fifth of the rows.

    It costs one extra fit. The curve is logistic in the lead and its square root, and never falls.
    """

    def fit(self, training: Training) -> None:
        trials = training.held_out(lambda trial: (trial.answers.margins, trial.right), folds=5, runs=1)
        margins, right = trials[0] if trials else (np.empty(0), np.empty(0, bool))
        self.unit_ = float(margins.mean()) if margins.any() else 1.0
        terms = self._terms(margins)
        fits = [fit_logistic(terms * used, right) for used in ([1, 1, 1], [1, 1, 0], [1, 0, 1], [1, 0, 0])]
        self.coefficients_ = min((fit for fit in fits if (fit[1][1:] >= 0).all()), key=lambda fit: fit[0])[1]

    def confidence(self, answers: Answers) -> np.ndarray:
        return logistic(self._terms(answers.margins), self.coefficients_)

    def _terms(self, margins: np.ndarray) -> np.ndarray:
        leads = margins / self.unit_
        return np.column_stack([np.ones(len(leads)), np.sqrt(leads), leads])
