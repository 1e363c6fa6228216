import logging
from typing import Annotated

import numpy as np
from annotated_types import Gt

from lexchain.plugin import Features, unchecked_kernel
from lexchain_builtin.classifiers._linear import Linear
from lexchain_builtin.classifiers._rows import Matrix, Rows, rows_of

MAX_EPOCHS = 2000


class Logreg(Linear):
    """Multinomial logistic regression, by stochastic dual coordinate ascent.

    C: the cost of an error. Lower values give a smoother model. The intercept is penalised too.
    tol: stop when the duality gap is this share of the objective.
    """

    C: Annotated[float, Gt(0)] = 10.0
    tol: Annotated[float, Gt(0)] = 0.001

    def fit(self, features: Features, labels: np.ndarray, weights: np.ndarray | None = None) -> None:
        if labels.ndim == 2:
            self.against_rest(features, labels, weights)
            return
        costs = self.C * (np.ones(len(labels)) if weights is None else weights)
        rows, norms, classes = rows_of(features), features.squared_norms() + 1, int(labels.max()) + 1
        matrix = np.zeros((features.shape[1] + 1, classes), np.float32)
        # The dual is a distribution over the classes for each row: matrix = features.T @ (costs * (truth - duals)).
        duals = np.zeros((len(labels), classes), np.float32)
        duals[np.arange(len(labels)), labels] = 1
        random = np.random.default_rng(self.seed)
        for _ in range(MAX_EPOCHS):
            gap, loss = _epoch(rows, norms, labels, random.permutation(len(labels)), costs, duals, matrix)
            if gap <= self.tol * (loss + np.einsum("ij,ij->i", matrix, matrix).sum() / 2):
                break
        else:
            logging.getLogger("lexchain").warning("logreg did not converge. Lower its C, or scale the features.")
        self.keep(matrix[:-1], matrix[-1])


@unchecked_kernel
def _exchange(
    matrix: Matrix, row: np.uint64, scale: np.float32, weights: np.ndarray, vector: np.ndarray, write: bool
) -> None:
    """vector += scale * row @ weights or, with `write`, weights += scale * outer(row, vector)."""
    values, columns, offsets = matrix
    for at in range(offsets[row], offsets[row + np.uint64(1)]):
        value, column = scale * values[at], columns[at]
        if write:
            for label in range(len(vector)):
                weights[column, label] += value * vector[label]
        else:
            for label in range(len(vector)):
                vector[label] += value * weights[column, label]


@unchecked_kernel
def _visit(rows: Rows, row: np.uint64, weights: np.ndarray, vector: np.ndarray, write: bool) -> None:
    plain, (values, units, offsets), right = rows
    _exchange(plain, row, np.float32(1), weights, vector, write)
    for at in range(offsets[row], offsets[row + np.uint64(1)]):
        _exchange(right, np.uint64(units[at]), values[at], weights, vector, write)


@unchecked_kernel
def _epoch(
    rows: Rows,
    norms: np.ndarray,
    labels: np.ndarray,
    order: np.ndarray,
    costs: np.ndarray,
    duals: np.ndarray,
    weights: np.ndarray,
) -> tuple[float, float]:
    """One step for each row (Shalev-Shwartz and Zhang 2016). Returns the summed gaps and losses."""
    classes = weights.shape[1]
    vector = np.empty(classes, np.float32)
    total_gap = total_loss = 0.0
    for row in order:
        vector[:], c = 0, costs[row]
        _visit(rows, np.uint64(row), weights, vector, np.bool_(False))
        top, mass = vector[0], 0.0
        for score in vector:
            top = max(top, score)
        for score in vector:
            mass += np.exp(score - top)
        normaliser = np.float32(top + np.log(mass))
        total_loss += c * (normaliser - vector[labels[row]])
        gap = distance = 0.0
        for label in range(classes):
            dual, log_chance = duals[row, label], vector[label] - normaliser
            if dual > 0:
                gap += dual * (np.log(dual) - log_chance)
            vector[label] = np.exp(log_chance) - dual
            distance += vector[label] ** 2
        total_gap += c * gap
        if distance > 0:
            step = min(1.0, (max(gap, 0.0) + distance) / (distance * (2 + c * norms[row])))
            for label in range(classes):
                duals[row, label] += step * vector[label]
                vector[label] *= -c * step
            _visit(rows, np.uint64(row), weights, vector, np.bool_(True))
    return total_gap, total_loss
