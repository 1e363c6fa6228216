import logging
from typing import Annotated

import numpy as np
from annotated_types import Gt

from lexchain.plugin import Features, thread_map
from lexchain_builtin.classifiers._hinge import solve
from lexchain_builtin.classifiers._linear import Linear
from lexchain_builtin.classifiers._rows import rows_of

#: With thousands of small classes, each keeps only its largest weights: its share of these, or these for each row.
KEPT_WEIGHTS, KEPT_FOR_A_ROW = 2**23, 200


class Svm(Linear):
    """A linear support vector machine, each class against the rest, with scikit-learn's LinearSVC objective.

    C: the cost of an error. Lower values give a smoother model.
    tol: stop when no row's dual gradient is larger than this.
    """

    C: Annotated[float, Gt(0)] = 0.5
    tol: Annotated[float, Gt(0)] = 0.1

    def fit(self, features: Features, labels: np.ndarray, weights: np.ndarray | None = None) -> None:
        from scipy.sparse import csc_array

        rows, norms, width = rows_of(features), features.squared_norms() + 1, features.shape[1]
        order = np.random.default_rng(self.seed).permutation(len(labels))
        classes = int(labels.max()) + 1 if labels.ndim == 1 else labels.shape[1]
        ridges = 1 / (2 * self.C * (np.ones(len(labels)) if weights is None else weights))

        def fit_class(label: int) -> tuple[np.ndarray, np.ndarray, float, bool]:
            plane = np.zeros(width + 1, np.float32)
            positive = labels == label if labels.ndim == 1 else np.ascontiguousarray(labels[:, label])
            converged = solve(rows, norms, positive, order, ridges, self.tol, plane)
            # A row that joined the solution and left again leaves rounding errors behind.
            sizes = np.abs(plane[:-1])
            used = np.flatnonzero(sizes > sizes.max() * np.finfo(np.float32).eps)
            if len(used) > (room := max(KEPT_WEIGHTS // classes, KEPT_FOR_A_ROW * int(positive.sum()))):
                used = np.sort(used[np.argsort(-sizes[used], kind="stable")[:room]])
            return plane[used], used.astype(np.int32), plane[-1], converged

        if classes == 2 and labels.ndim == 1:
            value, used, intercept, converged = second = fit_class(1)
            fitted = [(-value, used, -intercept, converged), second]
        else:
            fitted = thread_map(fit_class, range(classes))
        values, columns, intercepts, convergence = zip(*fitted, strict=True)
        if not all(convergence):
            logging.getLogger("lexchain").warning("svm did not converge. Lower its C, or scale the features.")
        offsets = np.cumsum([0, *map(len, values)], dtype=np.int32)
        matrix = csc_array((np.concatenate(values), np.concatenate(columns), offsets), shape=(width, classes))
        self.keep(matrix, np.array(intercepts))
