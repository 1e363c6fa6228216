"""Training rows as the coordinate solvers read them, with products left as products."""

from typing import Any

import numpy as np

from lexchain.plugin import Features

Matrix = tuple[np.ndarray, np.ndarray, np.ndarray]
#: (plain, left, right): the features are plain + left @ right.
Rows = tuple[Matrix, Matrix, Matrix]


def rows_of(features: Features) -> Rows:
    """The features with one more column, of ones, whose weight is the intercept."""
    from scipy.sparse import block_diag, csr_array, hstack

    height = len(features)
    plain, left, right = [], [], []
    for block in features.blocks:
        scaled = block.left * np.float32(block.scale)
        is_plain = block.right is None
        plain.append(scaled if is_plain else csr_array((height, block.width)))
        left.append(csr_array((height, 0)) if is_plain else scaled)
        right.append(csr_array((0, block.width)) if is_plain else block.right)
    plain.append(csr_array(np.ones((height, 1), np.float32)))
    return _parts(hstack(plain, "csr")), _parts(hstack(left, "csr")), _parts(block_diag(right, "csr"))


def _parts(matrix: Any) -> Matrix:
    # With unsigned indices, numba skips its test for negative ones.
    return (np.asarray(matrix.data, np.float32), matrix.indices.astype(np.uint32), matrix.indptr.astype(np.uint32))
