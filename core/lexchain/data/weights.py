"""The weights of a linear model, laid out for fast scoring."""

from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from lexchain.data.arrays import as_csr
from lexchain.runtime.kernels import unchecked_kernel
from lexchain.runtime.threads import core_count, thread_map

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# A row with this share of its cells filled is quicker to add whole than cell by cell.
DENSE_SHARE = 1 / 12
# The fullest rows get this many cells, or as many bytes as the sparse matrix takes.
DENSE_CELLS = 2**23
# Fewer multiplications than this do not pay for waking a thread.
THREADED_WORK = 400_000

_NO_SLOTS = np.empty(0, np.int32)
_NO_CELLS = (np.empty(0, np.float32), np.empty(0, np.uint32), np.empty(0, np.uint32))


def unsigned_parts(matrix: "csr_array") -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """(values, columns, offsets) for a kernel. With unsigned indices, numba skips its test for negatives."""
    return matrix.data, matrix.indices.view(np.uint32), matrix.indptr.view(np.uint32)


class Weights:
    """A features x classes matrix, dense or sparse, for the right of `features @ weights`."""

    def __init__(self, matrix: Any) -> None:
        if isinstance(matrix, np.ndarray):
            self.matrix = np.ascontiguousarray(matrix, np.float32)
        else:
            self.matrix = as_csr(matrix)
        rows, classes = self.matrix.shape
        self.shape = rows, classes

    @cached_property
    def _layout(self) -> tuple[np.ndarray, np.ndarray, tuple[np.ndarray, ...]]:
        """Each feature's row in the dense table or -1, that table, and the sparse cells."""
        matrix: Any = self.matrix
        if isinstance(matrix, np.ndarray):
            return _NO_SLOTS, matrix, _NO_CELLS
        filled = np.diff(matrix.indptr)
        full = np.flatnonzero(filled >= self.shape[1] * DENSE_SHARE)
        if len(full) > (room := max(DENSE_CELLS, 2 * matrix.nnz) // self.shape[1]):
            full = np.sort(full[np.argsort(-filled[full], kind="stable")[:room]])
        if len(full) * 2 > self.shape[0]:
            return _NO_SLOTS, matrix.toarray(), _NO_CELLS
        slots = np.full(self.shape[0], -1, np.int32)
        slots[full] = np.arange(len(full))
        return slots, matrix[full].toarray(), unsigned_parts(matrix)

    def add_product(self, matrix: "csr_array", scale: float, first: int, out: np.ndarray) -> None:
        """out += scale * matrix @ the rows from `first` on. `matrix` must have passed `as_csr`."""
        if first + matrix.shape[1] > self.shape[0] or out.shape != (matrix.shape[0], self.shape[1]):
            raise ValueError(f"features of shape {matrix.shape} do not fit weights of shape {self.shape}")
        fixed = (unsigned_parts(matrix), np.float32(scale), np.uint64(first), *self._layout, out)
        if len(matrix.data) * (self.shape[1] + 16) < THREADED_WORK:
            return _add_product(0, len(out), *fixed)
        shares = 2 * core_count()
        bounds = [len(out) * share // shares for share in range(shares + 1)]
        thread_map(lambda rows: _add_product(*rows, *fixed), pairwise(bounds))

    def to_parts(self) -> dict[str, Any]:
        return {"matrix": self.matrix}

    @classmethod
    def from_parts(cls, matrix: Any) -> Self:
        return cls(matrix)


@unchecked_kernel
def _add_product(
    start: int,
    stop: int,
    matrix: tuple[np.ndarray, ...],
    scale: np.float32,
    first: np.uint64,
    slots: np.ndarray,
    table: np.ndarray,
    cells: tuple[np.ndarray, ...],
    out: np.ndarray,
) -> None:
    values, columns, offsets = matrix
    cell_values, cell_classes, cell_offsets = cells
    classes = np.uint64(out.shape[1])
    for row in range(np.uint64(start), np.uint64(stop)):
        for at in range(offsets[row], offsets[row + np.uint64(1)]):
            value, feature = scale * values[at], first + columns[at]
            slot = slots[feature] if len(slots) else np.int64(feature)
            if slot >= 0:
                for label in range(classes):
                    out[row, label] += value * table[np.uint64(slot), label]
            else:
                for cell in range(cell_offsets[feature], cell_offsets[feature + np.uint64(1)]):
                    out[row, cell_classes[cell]] += value * cell_values[cell]
