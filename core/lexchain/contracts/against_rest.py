"""Several codes from any classifier, with a copy of it for each code."""

import numpy as np

from lexchain.contracts import calls
from lexchain.contracts.kinds import Classifier
from lexchain.data.features import Features
from lexchain.runtime.threads import thread_map


class AgainstRest(Classifier):
    """A code's score is how far its copy puts "has it" ahead of "lacks it"."""

    takes_several = takes_weights = True

    classifier: Classifier

    def fit(self, features: Features, labels: np.ndarray, weights: np.ndarray | None = None) -> None:
        self.copies_ = [self.classifier.fresh() for _ in labels.T]
        jobs = zip(self.copies_, labels.T, strict=True)
        thread_map(lambda job: calls.fit(job[0], features, job[1].astype(np.int64), weights), jobs)

    def scores(self, features: Features) -> np.ndarray:
        return np.hstack(thread_map(lambda copy: np.diff(calls.scores(copy, features, 2)), self.copies_))
