from typing import Any, Self

import numpy as np

from lexchain.plugin import Classifier, Features, Weights, thread_map


class Linear(Classifier):
    """A classifier that scores by features @ weights + intercepts."""

    takes_several = takes_weights = True

    def against_rest(self, features: Features, labels: np.ndarray, weights: np.ndarray | None) -> list[Self]:
        """Fit each code as two classes, and keep their differences as one matrix. Returns those fits."""
        from scipy.sparse import csr_array, hstack

        def fit_code(column: np.ndarray) -> tuple[Any, Self]:
            pair = self.fresh()
            pair.fit(features, column.astype(np.int64), weights)  # type: ignore[call-arg]
            return csr_array(vars(pair).pop("weights_").matrix) @ csr_array([[-1.0], [1.0]]), pair

        columns, pairs = zip(*thread_map(fit_code, labels.T), strict=True)
        self.keep(hstack(columns, "csr"), np.concatenate([np.diff(pair.intercepts_) for pair in pairs]))
        return list(pairs)

    def keep(self, weights: Any, intercepts: np.ndarray) -> None:
        self.weights_, self.intercepts_ = Weights(weights), np.array(intercepts, np.float32)

    def scores(self, features: Features) -> np.ndarray:
        scores = features @ self.weights_
        scores += self.intercepts_
        return scores
