"""The nearest training texts, found through their rarer features, so that the cost of a row is bounded."""

from typing import TYPE_CHECKING, Any

import numpy as np

from lexchain.plugin import Block, Features, insert_ranked, kernel
from lexchain_builtin.classifiers._nearest import inverse_lengths
from lexchain_builtin.classifiers._rows import Matrix, Rows, rows_of

if TYPE_CHECKING:
    from scipy.sparse import csr_array

#: A feature that more training texts hold than this says little about which is nearest, and is not indexed.
MOST_HOLDERS = 50
NEAREST = 5


def build_index(features: Features) -> "csr_array":
    """Features x training rows: the rare features of each row, as if the row had length 1."""
    from scipy.sparse import diags_array

    rare = Features(_rare_part(block) for block in features.blocks)
    return rare.premultiply(diags_array(inverse_lengths(features), format="csr")).T.tocsr()


def _rare_part(block: Block) -> Block:
    holders = np.bincount(block.left.indices, minlength=block.left.shape[1])
    if block.right is None:
        return Block(block.name, _keep(block.left, holders <= MOST_HOLDERS)).scaled(block.scale)
    summed = np.bincount(block.right.indices, np.repeat(holders, np.diff(block.right.indptr)), block.width)
    return Block(block.name, block.left, _keep(block.right, summed <= MOST_HOLDERS)).scaled(block.scale)


def _keep(matrix: "csr_array", columns: np.ndarray) -> "csr_array":
    kept = matrix.copy()
    kept.data *= columns[kept.indices]
    kept.eliminate_zeros()
    return kept


def nearest(index: Any, features: Features) -> tuple[np.ndarray, np.ndarray]:
    """Rows x NEAREST: training rows, nearest first, and the part of their cosines that rare features give."""
    rows = np.zeros((len(features), NEAREST), np.int32)
    products = np.zeros(rows.shape, np.float32)
    postings = index.data, index.indices.astype(np.uint32, copy=False), index.indptr
    _search(rows_of(features), postings, index.shape[1], rows, products)
    return rows, products * inverse_lengths(features)[:, None]


@kernel
def _gather(
    matrix: Matrix, row: int, scale: np.float32, postings: Matrix, sums: np.ndarray, touched: np.ndarray, size: int
) -> int:
    values, columns, offsets = matrix
    weights, holders, starts = postings
    for at in range(offsets[row], offsets[row + 1]):
        if columns[at] + 1 < len(starts):  # The last column of `Rows` is the intercept's.
            value = scale * values[at]
            for cell in range(starts[columns[at]], starts[columns[at] + 1]):
                holder = holders[cell]
                touched[size] = holder
                size += sums[holder] == 0
                # Never 0 again, so that each holder is listed once.
                sums[holder] += abs(value * weights[cell]) + np.float32(1e-30)
    return size


@kernel
def _search(rows: Rows, postings: Matrix, examples: int, found: np.ndarray, best: np.ndarray) -> None:
    plain, (values, units, offsets), right = rows
    sums, touched = np.zeros(examples, np.float32), np.empty(examples + 1, np.uint32)
    for row in range(len(found)):
        size = _gather(plain, row, np.float32(1), postings, sums, touched, np.int64(0))
        for at in range(offsets[row], offsets[row + 1]):
            size = _gather(right, np.int64(units[at]), values[at], postings, sums, touched, size)
        for example in touched[:size]:
            if sums[example] > best[row, -1]:
                insert_ranked(found, best, row, example, sums[example])
            sums[example] = 0
