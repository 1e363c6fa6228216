"""The highest few values of each row."""

import numpy as np

from lexchain.runtime.kernels import kernel


def highest(matrix: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The columns of each row's `count` highest values, from high to low, and those. Ties go to the earlier one."""
    shape = len(matrix), min(count, matrix.shape[1])
    columns, values = np.zeros(shape, np.int32), np.full(shape, -np.inf, matrix.dtype)
    _keep_highest(matrix, columns, values)
    return columns, values


@kernel
def insert_ranked(items: np.ndarray, values: np.ndarray, item: int, value: float) -> None:
    """Put an item into a short list that runs from high to low, in place of the last."""
    place = len(values) - 1
    while place and values[place - 1] < value:
        items[place], values[place] = items[place - 1], values[place - 1]
        place -= 1
    items[place], values[place] = item, value


@kernel
def _keep_highest(matrix: np.ndarray, columns: np.ndarray, best: np.ndarray) -> None:
    for row in range(len(matrix)):
        bar = -np.inf
        for column, value in enumerate(matrix[row]):
            if value > bar:
                insert_ranked(columns[row], best[row], column, value)
                bar = best[row, -1]
