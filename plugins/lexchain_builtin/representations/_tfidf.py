import numpy as np

from lexchain.plugin import kernel


def inverse_frequencies(frequencies: np.ndarray, texts: int, smooth: bool) -> np.ndarray:
    idf = 1 + np.log((1 + texts) / (1 + frequencies)) if smooth else np.log(texts / frequencies)
    return idf.astype(np.float32)


@kernel
def weigh_rows(
    counts: np.ndarray, columns: np.ndarray, offsets: np.ndarray, weights: np.ndarray, sublinear: bool
) -> np.ndarray:
    """Turn counts into count * weight with rows of length 1, in place. Returns the lengths that they had."""
    lengths = np.empty(len(offsets) - 1, np.float32)
    for row in range(len(lengths)):
        squares = 0.0
        for at in range(offsets[row], offsets[row + 1]):
            count = counts[at]
            if sublinear and count > 1:
                count = np.float32(1) + np.log(count)
            counts[at] = count * weights[columns[at]]
            squares += counts[at] ** 2
        lengths[row] = np.sqrt(squares)
        shrink = np.float32(1 / lengths[row] if squares else 0)
        for at in range(offsets[row], offsets[row + 1]):
            counts[at] *= shrink
    return lengths
