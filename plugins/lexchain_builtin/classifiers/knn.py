from typing import Annotated

import numpy as np
from annotated_types import Ge, Le

from lexchain.plugin import Classifier, Features, Weights, highest
from lexchain_builtin.classifiers._nearest import inverse_lengths

# Similarities are computed for this many pairs of texts at a time.
PAIRS_AT_ONCE = 2**22


class Knn(Classifier):
    """The nearest training texts by cosine vote, each with its similarity. The model holds their features.

    k: the number of neighbours.
    """

    k: Annotated[int, Ge(1), Le(10_000)] = 10

    def fit(self, features: Features, labels: np.ndarray) -> None:
        from scipy.sparse import diags_array

        self.examples_ = Weights(features.premultiply(diags_array(inverse_lengths(features), format="csr")).T)
        self.labels_ = labels.astype(np.int32)
        self.shares_ = (np.bincount(labels) / len(labels)).astype(np.float32)

    def neighbours(self, features: Features) -> tuple[np.ndarray, np.ndarray]:
        """Rows x k: the nearest training rows, nearest first, and their cosines. Ties go to the earlier row."""
        examples = self.examples_.shape[1]
        nearest = np.zeros((len(features), min(self.k, examples)), np.int32)
        cosines = np.full(nearest.shape, -np.inf, np.float32)
        step = max(1, PAIRS_AT_ONCE // examples)
        for start in range(0, len(features), step):
            rows = slice(start, start + step)
            nearest[rows], cosines[rows] = highest(features[rows].flattened() @ self.examples_, self.k)
        return nearest, cosines * inverse_lengths(features)[:, None]

    def scores(self, features: Features) -> np.ndarray:
        nearest, cosines = self.neighbours(features)
        # A trace of each class's share decides where no neighbour is alike.
        scores = np.tile(self.shares_ * np.float32(1e-6), (len(features), 1))
        np.add.at(scores, (np.arange(len(features))[:, None], self.labels_[nearest]), cosines.clip(0) / self.k)
        return scores
