from typing import Annotated

import numpy as np
from annotated_types import Ge

from lexchain.plugin import Answers, Reliability, Training


class Bins(Reliability):
    """The share of held-out answers that were right, among those that won by a similar margin.

    bins: how many ranges of margin to tell apart.
    """

    bins: Annotated[int, Ge(1)] = 10

    def fit(self, training: Training):
        # With very few rows there may be no trial at all.
        trials = training.held_out(lambda trial: (trial.answers.margins, trial.right), folds=3)
        margins, right = np.hstack([np.empty((2, 0)), *trials])
        self.edges_ = np.quantile(margins, np.arange(1, self.bins) / self.bins) if trials else np.empty(0)
        places = np.searchsorted(self.edges_, margins)
        hits, rows = np.bincount(places, right, self.bins), np.bincount(places, minlength=self.bins)
        self.chances_ = (hits + 1) / (rows + 2)

    def confidence(self, answers: Answers):
        return self.chances_[np.searchsorted(self.edges_, answers.margins)]
