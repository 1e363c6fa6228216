"""Minimises |w|^2 / 2 + C * sum(max(0, 1 - y w.x)^2) by coordinate descent on its dual (Hsieh et al. 2008).

The gradients of all rows together are cheap, because they multiply from the right, while a step on one row
multiplies it out. So each round takes all gradients, and then descends only on the rows that matter.
"""

import numpy as np

from lexchain.plugin import unchecked_kernel
from lexchain_builtin.classifiers._rows import Matrix, Rows

MAX_ROUNDS = 1000
#: This many rows may always join in a round, or this share, whose steps cost about as much as the gradients.
LEAST_NEWCOMERS = 400
NEWCOMER_SHARE = 1 / 150
#: A working set under this share of the rows costs less than their gradients, so it is solved in one round.
SMALL_SHARE = 1 / 8
SMALL_EPOCHS = 20
READ_AHEAD = 32


def solve(
    rows: Rows,
    norms: np.ndarray,
    positive: np.ndarray,
    order: np.ndarray,
    ridges: np.ndarray,
    tol: float,
    weights: np.ndarray,
) -> bool:
    """Fill `weights`, which starts at 0. True once no row's projected gradient exceeds `tol`.

    A row's ridge is 1 / (2 * C * its weight).
    """
    duals = np.zeros(len(positive))
    least = max(LEAST_NEWCOMERS, int(len(order) * NEWCOMER_SHARE))
    first = max(least, 3 * int(np.count_nonzero(positive)))
    working = np.concatenate([order[:first], order[first:][positive[order[first:]]]])
    small, worst = max(least * 2, len(order) * SMALL_SHARE), 2.0
    for round_ in range(MAX_ROUNDS):
        # There is no use in precision while other rows are still far off.
        aim, epochs = max(tol, worst / 4), SMALL_EPOCHS if len(working) < small else 1
        _descend(rows, norms, positive, working, ridges, aim, epochs, round_, duals, weights)
        gradients = _gradients(rows, positive, ridges, duals, weights)
        if (worst := float(gradients.max())) <= tol:
            return True
        # Every support stays: descending only on those that are off makes the intercept swing.
        held, newcomers = np.flatnonzero(duals > 0), np.flatnonzero((gradients > tol / 2) & (duals == 0))
        if len(newcomers) > (room := max(least, len(held))):
            newcomers = newcomers[gradients[newcomers] >= np.partition(gradients[newcomers], -room)[-room]]
        working = np.concatenate([held, newcomers])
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
def _touch(rows: Rows, norms: np.ndarray, duals: np.ndarray, coming: np.ndarray) -> None:
    """Read the coming rows, so that their cache misses overlap instead of stalling each step in turn."""
    total = 0.0
    for values, columns, offsets in rows[:2]:
        for row in coming:
            for at in range(offsets[row], offsets[row + 1], 12):
                total += values[at] + columns[at]
            total += norms[row] + duals[row]
    if total != total:  # Never true, but it keeps the compiler from dropping the reads.
        duals[0] = total


@unchecked_kernel
def _descend(
    rows: Rows,
    norms: np.ndarray,
    positive: np.ndarray,
    working: np.ndarray,
    ridges: np.ndarray,
    tol: float,
    epochs: int,
    seed: int,
    duals: np.ndarray,
    weights: np.ndarray,
) -> None:
    """Step on the working rows in random order, dropping those that turn out not to matter."""
    plain, (values, units, offsets), right = rows
    size, random = len(working), np.uint64(seed)
    for _ in range(epochs):
        for at in range(size - 1, 0, -1):
            random = random * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
            other = (random >> np.uint64(32)) * np.uint64(at + 1) >> np.uint64(32)
            working[at], working[other] = working[other], working[at]
        worst, kept = 0.0, 0
        for at in range(size):
            if at % READ_AHEAD == 0:
                _touch(rows, norms, duals, working[at : min(at + READ_AHEAD, size)])
            row = np.uint64(working[at])
            start, stop = offsets[row], offsets[row + np.uint64(1)]
            score = _dot(plain, row, weights)
            for unit in range(start, stop):
                score += values[unit] * _dot(right, np.uint64(units[unit]), weights)
            sign = 1.0 if positive[row] else -1.0
            gradient = sign * score - 1 + ridges[row] * duals[row]
            if duals[row] == 0 and gradient >= 0:
                continue
            worst = max(worst, abs(gradient))
            working[kept] = row
            kept += 1
            step = max(-duals[row], -gradient / (norms[row] + ridges[row]))
            duals[row] += step
            factor = np.float32(sign * step)
            _add(plain, row, factor, weights)
            for unit in range(start, stop):
                _add(right, np.uint64(units[unit]), factor * values[unit], weights)
        size = kept
        if worst <= tol:
            break


@unchecked_kernel
def _gradients(
    rows: Rows, positive: np.ndarray, ridges: np.ndarray, duals: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """The size of each row's projected gradient."""
    plain, left, right = rows
    unit_scores = np.empty(len(right[2]) - 1, np.float32)
    for unit in range(len(unit_scores)):
        unit_scores[unit] = _dot(right, np.uint64(unit), weights)
    sizes = np.empty(len(duals), np.float32)
    for row in range(len(duals)):
        score = _dot(plain, np.uint64(row), weights) + _dot(left, np.uint64(row), unit_scores)
        gradient = (score if positive[row] else -score) - 1 + ridges[row] * duals[row]
        sizes[row] = abs(gradient) if duals[row] else max(0.0, -gradient)
    return sizes
