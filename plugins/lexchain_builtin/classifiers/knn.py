from typing import Annotated, Any

import numpy as np
from annotated_types import Ge, Le

from lexchain.plugin import Classifier, Features, Weights, highest
from lexchain_builtin.classifiers._nearest import inverse_lengths

# Similarities are computed for this many pairs of texts at a time.
PAIRS_AT_ONCE = 2**22
TRACE = np.float32(1e-6)


class Knn(Classifier):
    """The nearest training texts by cosine vote, each with its similarity. The model holds their features.

    k: the number of neighbours.
    """

    state_version = 2
    takes_several = takes_weights = True

    k: Annotated[int, Ge(1), Le(10_000)] = 10

    def fit(self, features: Features, labels: np.ndarray, weights: np.ndarray | None = None) -> None:
        from scipy.sparse import csr_array, diags_array

        self.examples_ = Weights(features.premultiply(diags_array(inverse_lengths(features), format="csr")).T)
        weights = np.ones(len(labels)) if weights is None else weights
        rows, classes = np.nonzero(labels) if labels.ndim == 2 else (np.arange(len(labels)), labels)
        self.votes_ = csr_array((weights[rows].astype(np.float32), (rows, classes)), (len(labels), classes.max() + 1))
        self.shares_ = (self.votes_.sum(axis=0) / weights.sum()).astype(np.float32)
        # With several codes, a score is the code's share of all votes, less a half.
        self.voters_ = (weights * (labels.ndim == 2)).astype(np.float32)

    @classmethod
    def migrate(cls, version: int, options: dict[str, Any], state: dict[str, Any]) -> None:
        from scipy.sparse import csr_array

        labels, ones = state["labels_"], np.ones(len(state.pop("labels_")), np.float32)
        state["votes_"] = csr_array((ones, (np.arange(len(ones)), labels)), (len(ones), len(state["shares_"])))
        state["voters_"] = 0 * ones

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
        from scipy.sparse import csr_array

        nearest, cosines = self.neighbours(features)
        says, offsets = cosines.clip(0) / self.k, np.arange(len(nearest) + 1) * nearest.shape[1]
        votes = csr_array((says.ravel(), nearest.ravel(), offsets), (len(nearest), len(self.voters_))) @ self.votes_
        # A trace of each class's share decides where no neighbour is alike.
        scores = votes.toarray() + self.shares_ * TRACE
        if not self.voters_.any():
            return scores
        return scores / ((says * self.voters_[nearest]).sum(axis=1)[:, None] + TRACE) - np.float32(0.5)
