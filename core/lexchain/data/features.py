"""The one type that passes from representations to classifiers."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from lexchain.data.arrays import as_csr
from lexchain.data.weights import Weights, unsigned_parts
from lexchain.runtime.kernels import unchecked_kernel

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class Block:
    """Columns that belong together: `scale * left`, or `scale * left @ right` not multiplied out."""

    def __init__(self, name: str, left: Any, right: Any = None) -> None:
        self.name = name
        self.left = as_csr(left)
        self.right = None if right is None else as_csr(right)
        if self.right is not None and self.left.shape[1] != self.right.shape[0]:
            raise ValueError(f"cannot multiply shapes {self.left.shape} and {self.right.shape}")
        self.width: int = (self.left if self.right is None else self.right).shape[1]
        self.scale = 1.0
        self._unscaled_norms: np.ndarray | None = None

    def scaled(self, factor: float) -> "Block":
        block = object.__new__(Block)
        vars(block).update(vars(self), scale=self.scale * factor)
        return block

    def take(self, rows: Any) -> "Block":
        block = self.scaled(1)
        block.left, block._unscaled_norms = as_csr(self.left[rows]), None
        return block

    def squared_norms(self) -> np.ndarray:
        """The squared length of each row."""
        if self._unscaled_norms is None:
            right = unsigned_parts(self.left if self.right is None else self.right)
            scratch = np.zeros(self.width, np.float32)
            self._unscaled_norms = _squared_norms(unsigned_parts(self.left), right, self.right is None, scratch)
        return self._unscaled_norms * self.scale**2

    def premultiply(self, mix: Any = None) -> "csr_array":
        left = self.left if mix is None else mix @ self.left
        return (left if self.right is None else left @ self.right) * np.float32(self.scale)

    def has_negatives(self) -> bool:
        return any(part is not None and part.data.min(initial=0) < 0 for part in (self.left, self.right))


class Features:
    """Named blocks side by side: a texts x columns matrix. Those that reach a classifier know their `texts`."""

    def __init__(self, blocks: Iterable[Block], texts: Sequence[str] | None = None) -> None:
        self.blocks, self.texts = tuple(blocks), texts
        self._row_sums: np.ndarray | None = None
        heights = {block.left.shape[0] for block in self.blocks}
        if len(heights) != 1:
            raise ValueError(f"blocks must have one number of rows, not {sorted(heights)}")
        self.shape: tuple[int, int] = (heights.pop(), sum(block.width for block in self.blocks))

    @staticmethod
    def of(matrix: Any, name: str = "features") -> "Features":
        """Wrap a dense or sparse matrix. `Features` pass through."""
        return matrix if isinstance(matrix, Features) else Features([Block(name, matrix)])

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, rows: Any) -> "Features":
        """Some rows: a slice, a mask or an array of row numbers."""
        texts = self.texts and [self.texts[row] for row in np.arange(len(self))[rows].tolist()]
        return Features((block.take(rows) for block in self.blocks), texts)

    def __matmul__(self, weights: Weights | np.ndarray) -> np.ndarray:
        """The dense product. A row's result does not depend on the other rows, to the last bit."""
        if not isinstance(weights, Weights):
            return (self @ Weights(weights[:, None]))[:, 0] if weights.ndim == 1 else self @ Weights(weights)
        if weights.shape[0] != self.shape[1]:
            raise ValueError(f"there are {self.shape[1]} features, but weights for {weights.shape[0]}")
        out = np.zeros((len(self), weights.shape[1]), np.float32)
        first = 0
        for block in self.blocks:
            if block.right is None:
                weights.add_product(block.left, block.scale, first, out)
            else:
                inner = np.zeros((block.right.shape[0], weights.shape[1]), np.float32)
                weights.add_product(block.right, block.scale, first, inner)
                Weights(inner).add_product(block.left, 1.0, 0, out)
            first += block.width
        return out

    def premultiply(self, mix: Any) -> "csr_array":
        """`mix @ features` for a sparse `mix`, such as one that sums the rows of each class."""
        from scipy.sparse import hstack

        return as_csr(hstack([block.premultiply(mix) for block in self.blocks], format="csr"))

    def tocsr(self) -> "csr_array":
        """One sparse matrix, with every product multiplied out."""
        matrix = self.premultiply(None)
        matrix.sum_duplicates()
        return matrix

    def flattened(self) -> "Features":
        """The same features as one plain block, for weights with too many columns to multiply from the right."""
        return Features.of(self.tocsr())

    def row_sums(self) -> np.ndarray:
        if self._row_sums is None:
            self._row_sums = (self @ _ones(self.shape[1]))[:, 0]
        return self._row_sums

    def squared_norms(self) -> np.ndarray:
        """The squared length of each row."""
        return np.sum([block.squared_norms() for block in self.blocks], axis=0)


@lru_cache(maxsize=4)
def _ones(height: int) -> Weights:
    return Weights(np.ones((height, 1), np.float32))


@unchecked_kernel
def _squared_norms(
    left: tuple[np.ndarray, ...], right: tuple[np.ndarray, ...], plain: bool, row: np.ndarray
) -> np.ndarray:
    values, columns, offsets = left
    right_values, right_columns, right_offsets = right
    norms = np.empty(len(offsets) - 1)
    for text in range(len(norms)):
        total = 0.0
        # The first pass spreads the row out, and the second sums its squares and wipes it.
        for at in range(offsets[text], offsets[text + 1]):
            if plain:
                row[columns[at]] += values[at]
            else:
                for cell in range(right_offsets[columns[at]], right_offsets[columns[at] + 1]):
                    row[right_columns[cell]] += values[at] * right_values[cell]
        for at in range(offsets[text], offsets[text + 1]):
            if plain:
                total += row[columns[at]] ** 2
                row[columns[at]] = 0
            else:
                for cell in range(right_offsets[columns[at]], right_offsets[columns[at] + 1]):
                    total += row[right_columns[cell]] ** 2
                    row[right_columns[cell]] = 0
        norms[text] = total
    return norms
