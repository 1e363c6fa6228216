"""The highest few values of each row."""

import numpy as np

from lexchain.runtime.kernels import unchecked_kernel


def highest(matrix: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The columns of each row's `count` highest values, from high to low, and those. Ties go to the earlier one."""
    shape = len(matrix), min(count, matrix.shape[1])
    columns, values = np.zeros(shape, np.int32), np.full(shape, -np.inf, matrix.dtype)
    _keep_highest(matrix, columns, values)
    return columns, values


@unchecked_kernel
def insert_ranked(items: np.ndarray, values: np.ndarray, row: int, item: int, value: float) -> None:
    """Put an item into a row that runs from high to low, in place of its last."""
    place = values.shape[1] - 1
    while place and values[row, place - 1] < value:
        items[row, place], values[row, place] = items[row, place - 1], values[row, place - 1]
        place -= 1
    items[row, place], values[row, place] = item, value


@unchecked_kernel
def _keep_highest(matrix: np.ndarray, columns: np.ndarray, best: np.ndarray) -> None:
    last = best.shape[1] - 1
    for row in range(len(matrix) if last >= 0 else 0):
        bar = best[row, last]
        for column in range(matrix.shape[1]):
            if matrix[row, column] > bar:
                insert_ranked(columns, best, row, column, matrix[row, column])
                bar = best[row, last]
