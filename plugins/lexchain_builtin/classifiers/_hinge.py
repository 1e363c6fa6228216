"""Minimises |w|^2 / 2 + C * sum(max(0, 1 - y w.x)^2) by coordinate descent on its dual (Hsieh et al. 2008).

With many classes, few rows matter to each. So the descent runs on a working set, and a pass over all
rows, which is cheap because it multiplies from the right, adds those that violate the solution most.
"""

import numpy as np

from lexchain.plugin import unchecked_kernel
from lexchain_builtin.classifiers._rows import Matrix, Rows

MAX_ROUNDS = 100
MAX_EPOCHS = 100
LEAST_NEWCOMERS = 200


def solve(
    rows: Rows, norms: np.ndarray, positive: np.ndarray, order: np.ndarray, c: float, tol: float, weights: np.ndarray
) -> bool:
    """Fill `weights`, which starts at 0. True once no row's projected gradient exceeds `tol`."""
    duals, ridge = np.zeros(len(positive)), 1 / (2 * c)
    first = max(LEAST_NEWCOMERS, 3 * int(np.count_nonzero(positive)))
    working = np.concatenate([order[:first], order[first:][positive[order[first:]]]])
    complete = first >= len(order)
    for _ in range(MAX_ROUNDS):
        # There is no use in precision while rows are still missing.
        aim = tol if complete else max(tol, 0.5)
        working = _descend(rows, norms, positive, working, ridge, aim, duals, weights)
        outside, violations, worst = _violators(rows, positive, ridge, tol, duals, weights)
        if worst <= tol:
            return True
        room = max(LEAST_NEWCOMERS, len(working))
        complete |= len(outside) <= room or worst <= aim
        if len(outside) > room:
            outside = outside[violations >= np.partition(violations, -room)[-room]]
        working = np.concatenate([working, outside])
    return False


@unchecked_kernel
def _dot(matrix: Matrix, row: np.uint64, vector: np.ndarray) -> np.float32:
    values, columns, offsets = matrix
    total = np.float32(0)
    for at in range(offsets[row], offsets[row + np.uint64(1)]):
        total += values[at] * vector[columns[at]]
    return total


@unchecked_kernel
def _add(matrix: Matrix, row: np.uint64, factor: np.float32, vector: np.ndarray) -> None:
    values, columns, offsets = matrix
    for at in range(offsets[row], offsets[row + np.uint64(1)]):
        vector[columns[at]] += factor * values[at]


@unchecked_kernel
def _descend(
    rows: Rows,
    norms: np.ndarray,
    positive: np.ndarray,
    working: np.ndarray,
    ridge: float,
    tol: float,
    duals: np.ndarray,
    weights: np.ndarray,
) -> np.ndarray:
    """Descend on the working rows, and return those that hold the solution up."""
    plain, (values, units, offsets), right = rows
    size, random = len(working), np.uint64(len(working))
    for _ in range(MAX_EPOCHS):
        for at in range(size - 1, 0, -1):
            random = random * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
            other = (random >> np.uint64(32)) * np.uint64(at + 1) >> np.uint64(32)
            working[at], working[other] = working[other], working[at]
        worst, kept = 0.0, 0
        for at in range(size):
            row = np.uint64(working[at])
            start, stop = offsets[row], offsets[row + np.uint64(1)]
            score = _dot(plain, row, weights)
            for unit in range(start, stop):
                score += values[unit] * _dot(right, np.uint64(units[unit]), weights)
            sign = 1.0 if positive[row] else -1.0
            gradient = sign * score - 1 + ridge * duals[row]
            if duals[row] == 0 and gradient >= 0:
                continue
            worst = max(worst, abs(gradient))
            working[kept] = row
            kept += 1
            if abs(gradient) > tol / 4:
                step = max(-duals[row], -gradient / (norms[row] + ridge))
                duals[row] += step
                factor = np.float32(sign * step)
                _add(plain, row, factor, weights)
                for unit in range(start, stop):
                    _add(right, np.uint64(units[unit]), factor * values[unit], weights)
        size = kept
        if worst <= tol:
            break
    size, kept = kept, 0
    for at in range(size):
        if duals[working[at]] > 0:
            working[kept] = working[at]
            kept += 1
    return working[:kept]


@unchecked_kernel
def _violators(
    rows: Rows, positive: np.ndarray, ridge: float, tol: float, duals: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray, float]:
    """The rows that should join the working set, how badly each should, and the worst gradient of all."""
    plain, left, right = rows
    unit_scores = np.empty(len(right[2]) - 1, np.float32)
    for unit in range(len(unit_scores)):
        unit_scores[unit] = _dot(right, np.uint64(unit), weights)
    outside, violations = np.empty(len(duals), np.int32), np.empty(len(duals), np.float32)
    count, worst = 0, 0.0
    for row in range(len(duals)):
        score = _dot(plain, np.uint64(row), weights) + _dot(left, np.uint64(row), unit_scores)
        gradient = (score if positive[row] else -score) - 1 + ridge * duals[row]
        worst = max(worst, abs(gradient) if duals[row] else -gradient)
        if duals[row] == 0 and gradient < -tol / 2:
            outside[count], violations[count] = row, -gradient
            count += 1
    return outside[:count], violations[:count], worst
