"""Ragged arrays (values with offsets, as in CSR) and the sparse matrices made from them."""

from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

from lexchain.errors import LexchainError
from lexchain.runtime.kernels import kernel

if TYPE_CHECKING:
    from scipy.sparse import csr_array


def offsets_of(lengths: np.ndarray) -> np.ndarray:
    """Where each run starts, and where the last one ends."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.add.accumulate(lengths, dtype=np.int64, out=offsets[1:])
    return as_indices(offsets)


def as_indices(offsets: np.ndarray) -> np.ndarray:
    if offsets[-1] >= 2**31:
        raise LexchainError("There is too much text to hold at once (over 2 billion items). Use fewer rows.")
    return offsets.astype(np.int32, copy=False)


def check_offsets(offsets: np.ndarray, total: int) -> None:
    if (
        offsets.dtype != np.int32
        or offsets.ndim != 1
        or offsets[:1].tolist() != [0]
        or offsets[-1] != total
        or (offsets[1:] < offsets[:-1]).any()
    ):
        raise ValueError("offsets must be int32 and rise from 0 to the number of values")


def take_runs(values: np.ndarray, offsets: np.ndarray, runs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The values and offsets of the chosen runs."""
    starts = offsets[:-1][runs]
    lengths = offsets[1:][runs] - starts
    taken = offsets_of(lengths)
    return values[np.repeat(starts - taken[:-1], lengths) + np.arange(taken[-1], dtype=np.int32)], taken


def empty_slots(items: int) -> np.ndarray:
    """An open-addressing hash table that stays at most half full. A slot holds an item's number + 1."""
    return np.zeros(2 << int(items).bit_length(), np.int32)


def writable(state: dict[str, Any]) -> dict[str, Any]:
    """An unpickled object's attributes. joblib maps large arrays read-only, which a kernel that may write refuses."""
    return {
        name: np.array(value) if isinstance(value, np.ndarray) and not value.flags.writeable else value
        for name, value in state.items()
    }


def csr(data: np.ndarray, indices: np.ndarray, offsets: np.ndarray, width: int) -> "csr_array":
    from scipy.sparse import csr_array

    if not indices.dtype == offsets.dtype == np.int32:
        return csr_array((data, indices, offsets), shape=(len(offsets) - 1, width))
    # scipy's constructor takes longer than predicting a short text, and `as_csr` checks what it would.
    matrix = object.__new__(csr_array)
    vars(matrix).update(_blank(), data=data, indices=indices, indptr=offsets, _shape=(len(offsets) - 1, int(width)))
    return matrix


@cache
def _blank() -> dict[str, Any]:
    from scipy.sparse import csr_array

    return vars(csr_array((1, 1)))


def as_csr(matrix: Any) -> "csr_array":
    """Any matrix as the kernels take it: CSR with float32 values and int32 indices, all in range."""
    from scipy.sparse import csr_array, issparse

    if not isinstance(matrix, csr_array):
        matrix = csr_array(matrix) if issparse(matrix) else np.ascontiguousarray(matrix, np.float32)
    if matrix.ndim != 2:
        raise ValueError(f"expected a matrix with two dimensions, not shape {matrix.shape}")
    if isinstance(matrix, np.ndarray):
        filled = matrix != 0
        offsets = offsets_of(filled.sum(axis=1))
        values, columns = _compress(matrix, int(offsets[-1]))
        matrix = csr(values, columns, offsets, matrix.shape[1])
    data, indices, offsets = matrix.data, matrix.indices, matrix.indptr
    if data.dtype != np.float32 or indices.dtype != np.int32:
        matrix = csr(data.astype(np.float32), indices.astype(np.int32), as_indices(offsets), matrix.shape[1])
    if not _is_sound(matrix.data, matrix.indices, matrix.indptr, matrix.shape[1]):
        raise ValueError("the matrix holds NaN, an infinite value or an index out of range")
    return matrix


@kernel
def _compress(matrix: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    values, columns, at = np.empty(size + 1, np.float32), np.empty(size + 1, np.int32), 0
    for row in range(matrix.shape[0]):
        for column in range(matrix.shape[1]):
            values[at], columns[at] = matrix[row, column], column
            at += matrix[row, column] != 0
    return values[:size], columns[:size]


@kernel
def _is_sound(data: np.ndarray, indices: np.ndarray, offsets: np.ndarray, width: int) -> bool:
    sound = offsets[0] == 0 and offsets[-1] <= len(indices) and len(indices) == len(data)
    for row in range(1, len(offsets)):
        sound &= offsets[row - 1] <= offsets[row]
    for index in indices:
        sound &= (index >= 0) & (index < width)
    for value in data:
        sound &= abs(value) < np.inf
    return sound


def tally(ids: np.ndarray, offsets: np.ndarray, width: int) -> "csr_array":
    """Count the ids of each run, skipping negative ones.

    A row's entries keep the order of its text, so sums over them do not depend on the batch.
    """
    counts, columns, row_offsets = _tally(ids, offsets, np.zeros(width, np.int32))
    return csr(counts, columns, row_offsets, width)


@kernel
def _tally(ids: np.ndarray, offsets: np.ndarray, latest: np.ndarray) -> tuple[np.ndarray, ...]:
    counts, columns = np.empty(len(ids), np.float32), np.empty(len(ids), np.int32)
    row_offsets = np.empty(len(offsets), np.int32)
    row_offsets[0] = size = 0
    for row in range(len(offsets) - 1):
        first = size
        for at in range(offsets[row], offsets[row + 1]):
            column = ids[at]
            if column < 0:
                continue
            if latest[column] > first:
                counts[latest[column] - 1] += 1
            else:
                counts[size], columns[size] = 1, column
                size += 1
                latest[column] = size
        row_offsets[row + 1] = size
    return counts[:size], columns[:size], row_offsets
