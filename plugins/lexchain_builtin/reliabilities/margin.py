import numpy as np

from lexchain.plugin import Answers, Reliability, Training, logistic
from lexchain_builtin.reliabilities._curve import fit_curve, terms


class Margin(Reliability):
    """Confidence from the lead of the best score over the next, calibrated on held-out rows.

    It costs no fit of its own. The curve is logistic in the lead and its square root, and never falls.
    """

    def fit(self, training: Training) -> None:
        self.cross_fit(training)

    def cross_fit(self, training: Training) -> tuple[np.ndarray, np.ndarray]:
        """The curve keeps the order of the margins, so it cannot flatter the rows that it learned from."""
        found = training.held_out(lambda trial: (trial.rows, trial.answers.margins, trial.right), runs=training.ready)
        nothing = np.empty(0, int), np.empty(0), np.empty(0, bool)
        rows, margins, right = map(np.concatenate, zip(nothing, *found, strict=True))
        self.unit_, self.coefficients_ = fit_curve(training, margins, right)
        return rows, logistic(terms(margins, self.unit_), self.coefficients_)

    def confidence(self, answers: Answers) -> np.ndarray:
        return logistic(terms(answers.margins, self.unit_), self.coefficients_)
