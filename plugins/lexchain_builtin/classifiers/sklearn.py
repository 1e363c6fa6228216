from functools import cache
from threading import Lock
from typing import Any

import numpy as np

from lexchain.plugin import Classifier, Features, LexchainError, Spec, build_estimator

# A classifier that needs dense input is refused above this many cells.
DENSE_CELLS = 500_000_000

# BLAS sums in another order with more threads, and its limit is process-wide.
_one_at_a_time = Lock()


@cache
def _thread_pools() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


class Sklearn(Classifier):
    """Any scikit-learn classifier, as in sklearn(RandomForestClassifier(n_estimators=200)).

    estimator: its class and parameters. An unset random_state takes the run's seed.
    """

    estimator: Spec

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        build_estimator(self.estimator, "classifier")

    @property
    def takes_negatives(self) -> bool:  # type: ignore[override]
        from sklearn.utils import get_tags

        return not get_tags(build_estimator(self.estimator, "classifier")).input_tags.positive_only

    @property
    def takes_weights(self) -> bool:  # type: ignore[override]
        from sklearn.utils.validation import has_fit_parameter

        return bool(has_fit_parameter(build_estimator(self.estimator, "classifier"), "sample_weight"))

    def fit(self, features: Features, labels: np.ndarray, weights: np.ndarray | None = None) -> None:
        self.estimator_ = build_estimator(self.estimator, "classifier", self.seed)
        # The shape `ovo` is a score for each pair of classes. It changes nothing that is learned.
        shapes = [name for name in self.estimator_.get_params() if name.endswith("decision_function_shape")]
        self.estimator_.set_params(**dict.fromkeys(shapes, "ovr"))
        self._call("fit", features, labels, **({} if weights is None else {"sample_weight": weights}))

    def scores(self, features: Features) -> np.ndarray:
        classes = self.estimator_.classes_
        if not len(features):
            return np.empty((0, len(classes)))
        if hasattr(self.estimator_, "decision_function"):
            scores = self._call("decision_function", features)
            return np.column_stack([-scores, scores]) if scores.ndim == 1 else scores
        if hasattr(self.estimator_, "predict_proba"):
            return self._call("predict_proba", features)
        return (self._call("predict", features)[:, None] == classes).astype(float)

    def _call(self, method: str, features: Features, *labels: np.ndarray, **weights: np.ndarray) -> Any:
        from sklearn.utils import get_tags

        matrix = features.tocsr().astype(np.float64)
        if not get_tags(self.estimator_).input_tags.sparse:
            if matrix.shape[0] * matrix.shape[1] > DENSE_CELLS:
                raise LexchainError(
                    f"{type(self.estimator_).__name__} needs dense features, and "
                    f"{matrix.shape[0]:,} x {matrix.shape[1]:,} is too large. Use fewer columns, as in wvtf(min_df=5)."
                )
            matrix = matrix.toarray()
        with _one_at_a_time, _thread_pools().limit(limits=1):
            return getattr(self.estimator_, method)(matrix, *labels, **weights)
