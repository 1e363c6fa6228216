"""SO-PMI: a word's orientation from how often it stands near a positive or a negative word."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from lexchain.plugin import LexchainError, Vocabulary, read_texts
from lexchain_builtin.sentiment.passage import Passage
from lexchain_builtin.sentiment.sources import reading
from lexchain_builtin.tokenizers._folding import unescape

POSITIVE = ("good", "well", "great", "important", "able", "clear")
NEGATIVE = ("bad", "difficult", "dark", "cold", "cheap", "dangerous")
NEAR = 10
# The meetings with each basket word, on average, that every word is given before counting.
SMOOTHING = 4.0
# Past this many words, the rarest are forgotten, so that a corpus of any size fits in memory.
MOST_WORDS = 200_000
LONGEST_WORD = 60


@dataclass(frozen=True, eq=False)
class Meetings:
    """`near[w, b]` counts word w within NEAR words of basket word b, which occurs `hits[b]` times."""

    words: Vocabulary
    near: np.ndarray
    hits: np.ndarray

    @classmethod
    def count(cls, passage: Passage, basket: tuple[str, ...]) -> "Meetings":
        ids, rows = passage.ids[passage.is_word], passage.rows[passage.is_word]
        columns = Vocabulary(basket).find(passage.words)[ids]
        places = np.flatnonzero(columns >= 0)
        near = np.zeros((len(passage.words), len(basket)))
        for distance in range(-NEAR, NEAR + 1):
            at = places[(places + distance >= 0) & (places + distance < len(ids))]
            at = at[rows[at + distance] == rows[at]]
            np.add.at(near, (ids[at + distance], columns[at]), 1)
        met = np.flatnonzero(near.any(axis=1) & (np.diff(passage.words.offsets) <= LONGEST_WORD))
        hits = np.bincount(columns[places], minlength=len(basket))
        return cls(Vocabulary(passage.words.take(met)), near[met], hits)

    def __add__(self, other: "Meetings") -> "Meetings":
        new = other.words.take(np.flatnonzero(self.words.find(other.words) < 0))
        words = Vocabulary([*self.words, *new])
        near = np.pad(self.near, ((0, len(new)), (0, 0)))
        near[words.find(other.words)] += other.near
        if len(words) > MOST_WORDS:
            kept = np.sort(np.argsort(-near.sum(axis=1), kind="stable")[:MOST_WORDS])
            words, near = Vocabulary(words.take(kept)), near[kept]
        return Meetings(words, near, self.hits + other.hits)

    def orientations(self, positives: int) -> dict[str, float]:
        """SO-PMI, where the first `positives` basket words are the positive ones.

        Each term is log2(share of the word's meetings that are with b / share of all hits that are b's). The
        totals cancel between baskets of one size, leaving the paper's formula, and keep other sizes fair.
        """
        seen = self.hits > 0
        signs = np.where(np.arange(len(seen)) < positives, 1, -1)[seen]
        expected = self.hits[seen] / max(self.hits.sum(), 1)
        near = self.near[:, seen] + SMOOTHING * len(expected) * expected
        values = (np.log2(near / near.sum(axis=1, keepdims=True) / expected) * signs).sum(axis=1)
        return dict(zip(self.words, values.tolist(), strict=True))


def count_corpus(name: str, basket: tuple[str, ...]) -> Meetings:
    with reading(name, "corpus") as path:
        status = path.stat()
        meetings = _count_file(path, basket, (status.st_mtime_ns, status.st_size))
    if not meetings.hits.any():
        raise LexchainError(f"The corpus {name} holds no basket word. Check that it is UTF-8 text.")
    return meetings


# Every fold of a training asks for the same counts. `version` keeps an edited file from being stale.
@lru_cache(maxsize=2)
def _count_file(path: Path, basket: tuple[str, ...], version: tuple[int, int]) -> Meetings:
    batches = (Meetings.count(Passage.read(list(map(unescape, texts))), basket) for texts in read_texts(path))
    return sum(batches, Meetings.count(Passage.read([]), basket))
