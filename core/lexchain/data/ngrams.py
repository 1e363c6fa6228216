"""N-grams over runs of whole numbers: the words of texts, or the letters of words."""

from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from lexchain.data.arrays import as_indices, check_offsets, empty_slots, tally, writable
from lexchain.runtime.kernels import unchecked_kernel

if TYPE_CHECKING:
    from scipy.sparse import csr_array

LONGEST = 16


class Ngrams:
    """A numbered set of n-grams with `shortest` to `longest` symbols, kept as a trie.

    A node's key is (its parent's number + 1) * 2**32 + its last symbol, and shorter nodes come first.
    Symbols are int32. A negative one is unknown: no n-gram spans it.
    """

    def __init__(self, keys: np.ndarray, shortest: int, longest: int) -> None:
        if keys.dtype != np.int64 or keys.ndim != 1 or not 1 <= shortest <= longest <= LONGEST:
            raise ValueError(f"n-grams need int64 keys and lengths from 1 to {LONGEST}")
        self.keys = keys
        self.shortest = int(shortest)
        self.longest = int(longest)

    @classmethod
    def learn(cls, symbols: np.ndarray, offsets: np.ndarray, shortest: int, longest: int) -> tuple[Self, "csr_array"]:
        """Every n-gram in the runs, and each run's counts of them."""
        keys = np.empty(len(symbols) * longest, np.int64)
        nodes, size = _nodes(symbols, offsets, longest, empty_slots(len(keys)), keys, learn=True)
        ngrams = cls(keys[:size].copy(), shortest, longest)
        return ngrams, ngrams._tally(nodes, offsets)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(writable(state))

    def __len__(self) -> int:
        return len(self.keys) - self._too_short

    def count(self, symbols: np.ndarray, offsets: np.ndarray) -> "csr_array":
        """Runs x n-grams: how often each run holds each n-gram."""
        nodes, _ = _nodes(symbols, offsets, self.longest, self._slots, self.keys, learn=False)
        return self._tally(nodes, offsets)

    def select(self, wanted: np.ndarray) -> Self:
        """The n-grams of a mask, which must hold the beginnings of those that it holds."""
        wanted = np.concatenate([np.ones(self._too_short, bool), wanted])
        renumbered, keys = np.concatenate([[0], np.cumsum(wanted)]), self.keys[wanted]
        return type(self)(renumbered[keys >> 32] << 32 | keys & 0xFFFFFFFF, self.shortest, self.longest)

    def spell(self) -> list[tuple[int, ...]]:
        """The symbols of every n-gram."""
        spelled: list[tuple[int, ...]] = [()]
        for key in self.keys.tolist():
            spelled.append((*spelled[key >> 32], key & 0xFFFFFFFF))
        return spelled[1 + self._too_short :]

    @cached_property
    def _too_short(self) -> int:
        """The number of nodes that only lead to n-grams."""
        count = 0
        for _ in range(self.shortest - 1):
            count = int(np.count_nonzero(self.keys >> 32 <= count))
        return count

    @cached_property
    def _slots(self) -> np.ndarray:
        slots = empty_slots(len(self.keys))
        _fill(slots, self.keys)
        return slots

    def _tally(self, nodes: np.ndarray, offsets: np.ndarray) -> "csr_array":
        nodes -= self._too_short
        return tally(nodes.ravel(), as_indices(offsets.astype(np.int64) * self.longest), len(self))

    def to_parts(self) -> dict[str, Any]:
        return {"keys": self.keys, "shortest": self.shortest, "longest": self.longest}

    @classmethod
    def from_parts(cls, keys: np.ndarray, shortest: int, longest: int) -> Self:
        ngrams, ordered = cls(keys, shortest, longest), np.sort(keys)
        if ((keys < 0) | (keys >> 32 > np.arange(len(keys)))).any() or (ordered[1:] == ordered[:-1]).any():
            raise ValueError("n-grams do not form a trie")
        return ngrams


def _nodes(
    symbols: np.ndarray, offsets: np.ndarray, longest: int, slots: np.ndarray, keys: np.ndarray, learn: bool
) -> tuple[np.ndarray, int]:
    check_offsets(offsets, len(symbols))
    nodes = np.empty((len(symbols), longest), np.int32)
    return nodes, _walk(symbols, offsets, slots, keys, nodes, learn)


@unchecked_kernel
def _home(key: int, mask: np.uint64) -> np.uint64:
    mixed = np.uint64(key) * np.uint64(0x9E3779B97F4A7C15)
    return ((mixed ^ mixed >> np.uint64(32)) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(32)) & mask


@unchecked_kernel
def _fill(slots: np.ndarray, keys: np.ndarray) -> None:
    mask = np.uint64(len(slots) - 1)
    for node in range(len(keys)):
        slot = _home(keys[node], mask)
        while slots[slot]:
            slot = (slot + np.uint64(1)) & mask
        slots[slot] = node + 1


@unchecked_kernel
def _walk(
    symbols: np.ndarray, offsets: np.ndarray, slots: np.ndarray, keys: np.ndarray, nodes: np.ndarray, learn: bool
) -> int:
    """Set nodes[at, n] to the n-gram of n + 1 symbols that starts at `at`, or to -1."""
    mask = np.uint64(len(slots) - 1)
    size = 0
    # One length at a time, so that neighbouring look-ups do not wait for each other.
    for n in range(nodes.shape[1]):
        for run in range(len(offsets) - 1):
            end = offsets[run + 1]
            for at in range(offsets[run], end):
                node = -1
                parent = nodes[at, n - 1] if n else -1
                if at + n < end and (n == 0 or parent >= 0) and symbols[at + n] >= 0:
                    key = (parent + 1) << 32 | symbols[at + n]
                    slot = _home(key, mask)
                    while slots[slot] and keys[slots[slot] - 1] != key:
                        slot = (slot + np.uint64(1)) & mask
                    node = slots[slot] - 1
                    if node < 0 and learn:
                        node, keys[size] = size, key
                        size += 1
                        slots[slot] = size
                nodes[at, n] = node
    return size
