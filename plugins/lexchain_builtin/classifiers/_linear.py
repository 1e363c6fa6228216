from typing import Any

import numpy as np

from lexchain.plugin import Classifier, Features, Weights


class Linear(Classifier):
    """A classifier that scores by features @ weights + intercepts."""

    def keep(self, weights: Any, intercepts: np.ndarray) -> None:
        self.weights_, self.intercepts_ = Weights(weights), np.array(intercepts, np.float32)

    def scores(self, features: Features) -> np.ndarray:
        scores = features @ self.weights_
        scores += self.intercepts_
        return scores
