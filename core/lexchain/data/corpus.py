"""Texts as arrays of word ids."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np

from lexchain.data.arrays import check_offsets, offsets_of, take_runs, tally
from lexchain.data.strings import Strings
from lexchain.data.texts import Texts
from lexchain.runtime.kernels import kernel

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class Tokens(Sequence[list[str]]):
    """Each text's tokens, with no Python object for each: text i has `strings[offsets[i]:offsets[i + 1]]`."""

    def __init__(self, strings: Strings, offsets: np.ndarray) -> None:
        check_offsets(offsets, len(strings))
        self.strings = strings
        self.offsets = offsets

    @staticmethod
    def of(texts: Iterable[Sequence[str]]) -> "Tokens":
        if isinstance(texts, Tokens):
            return texts
        lists = list(texts)
        if any(isinstance(tokens, str) for tokens in lists):
            raise TypeError("expected a list of tokens for each text, not a string")
        lengths = np.fromiter(map(len, lists), np.int32, len(lists))
        return Tokens(Strings.of(chain.from_iterable(lists)), offsets_of(lengths))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, text: Any) -> Any:
        return self.strings[self.offsets[:-1][text] : self.offsets[1:][text]]


@dataclass(frozen=True, eq=False)
class Corpus:
    """Texts, their distinct words, and every text as word ids.

    Text i is the words `ids[offsets[i]:offsets[i + 1]]`. `stems` and `is_stop` have an entry for each
    word. The ids mean nothing in another corpus: key what you learn by a `Vocabulary`.
    """

    texts: Sequence[str]
    words: Strings
    stems: Strings
    is_stop: np.ndarray
    ids: np.ndarray
    offsets: np.ndarray

    def __len__(self) -> int:
        return len(self.texts)

    @property
    def columns(self) -> dict[str, list[str]]:
        """The context: a string for each text under each column's name."""
        return getattr(self.texts, "columns", {})

    def without_stop_words(self) -> tuple[np.ndarray, np.ndarray]:
        """`ids` and `offsets` with the stop words left out."""
        return self._kept

    @cached_property
    def _kept(self) -> tuple[np.ndarray, np.ndarray]:
        if not self.is_stop.any():
            return self.ids, self.offsets
        kept = ~self.is_stop[self.ids]
        return self.ids[kept], offsets_of(kept)[self.offsets]

    def counts(self) -> "csr_array":
        """Texts x words: how often each text holds each word. Stop words are not counted."""
        return tally(*self._kept, len(self.words))

    def take(self, rows: np.ndarray | slice) -> "Corpus":
        """Some of the texts, exactly as if the others had never been read."""
        rows = np.arange(len(self))[rows]
        ids, offsets = take_runs(self.ids, self.offsets, rows)
        used = _renumber(ids, np.zeros(len(self.words), np.int32))
        words = self.words.take(used)
        stems = words if self.stems is self.words else self.stems.take(used)
        return Corpus(Texts.of(self.texts).take(rows), words, stems, self.is_stop[used], ids, offsets)


@kernel
def _renumber(ids: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """Number the ids in order of first appearance, in place. Returns the old id of each new one."""
    old = np.empty(len(seen), np.int32)
    size = 0
    for at in range(len(ids)):
        if not seen[ids[at]]:
            old[size] = ids[at]
            size += 1
            seen[ids[at]] = size
        ids[at] = seen[ids[at]] - 1
    return old[:size]
