"""What the searches for nearest texts and best classes share."""

import numpy as np

from lexchain.plugin import Features, kernel


def inverse_lengths(features: Features) -> np.ndarray:
    """What scales each row to length 1. An empty row gets 1."""
    norms = features.squared_norms()
    return (np.where(norms > 0, norms, 1) ** -0.5).astype(np.float32)


@kernel
def insert_ranked(items: np.ndarray, values: np.ndarray, item: int, value: float) -> None:
    """Put an item into a short list that runs from high to low, in place of the last."""
    place = len(values) - 1
    while place and values[place - 1] < value:
        items[place], values[place] = items[place - 1], values[place - 1]
        place -= 1
    items[place], values[place] = item, value


@kernel
def keep_highest(matrix: np.ndarray, columns: np.ndarray, best: np.ndarray) -> None:
    """Fill `best`, which starts at -inf, with each row's highest values. Ties go to the earlier column."""
    for row in range(len(matrix)):
        bar = -np.inf
        for column, value in enumerate(matrix[row]):
            if value > bar:
                insert_ranked(columns[row], best[row], column, value)
                bar = best[row, -1]
