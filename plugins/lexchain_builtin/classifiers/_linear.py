import numpy as np

from lexchain.plugin import Classifier, Features, Weights


class Linear(Classifier):
    """A classifier that scores by features @ weights + intercepts."""

    weights_: Weights
    intercepts_: np.ndarray

    def scores(self, features: Features) -> np.ndarray:
        scores = features @ self.weights_
        scores += self.intercepts_
        return scores
