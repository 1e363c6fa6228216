"""What WordNet knows about senses, and about pairs of them."""

from collections.abc import Callable
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from lexchain.errors import LexchainError
from lexchain.wordnet import pairs
from lexchain.wordnet.lexicon import Lexicon
from lexchain.wordnet.lists import Lists

INDEX = Path(__file__).with_name("index.npz")
DEEPEST = 20  # Senses on the longest path from a root.


class WordNet(Lexicon):
    """WordNet 3.0. Get it from `load()`. Each table is read on first use, and threads may share it."""

    def __len__(self) -> int:
        return len(self.lexfile)

    @cached_property
    def lexfile(self) -> np.ndarray:
        """Each sense's lexicographer file, as an index into `lexfile_names`."""
        return self._read("lexfile")

    @cached_property
    def lexfile_names(self) -> tuple[str, ...]:
        """Names such as `noun.animal`."""
        return self._lines("lexfile_names")

    @cached_property
    def pos(self) -> np.ndarray:
        """Each sense's part of speech: `n`, `v`, `a` (adjective) or `r` (adverb)."""
        letters = ["r" if name.startswith("adv") else name[0] for name in self.lexfile_names]
        return _frozen(np.array(letters)[self.lexfile])

    @cached_property
    def counts(self) -> np.ndarray:
        """How often each sense was tagged in WordNet's own corpus."""
        return self._read("counts")

    @cached_property
    def hypernyms(self) -> Lists:
        """The senses that each sense is a kind or an instance of."""
        return self._lists("hypernyms")

    @cached_property
    def domains(self) -> Lists:
        """The senses that name each sense's topics, such as `computer_science.n.01`."""
        return self._lists("domains")

    @cached_property
    def gloss_words(self) -> Lists:
        """The lemma ids of the distinct content words in each sense's definition."""
        return self._lists("gloss_words")

    @cached_property
    def gloss_counts(self) -> Lists:
        """How often each of `gloss_words` occurs in its definition."""
        return Lists(self.gloss_words.offsets, self._read("gloss_counts"))

    @cached_property
    def gloss_length(self) -> np.ndarray:
        """The sum of each sense's `gloss_counts`."""
        return _frozen(np.bincount(self.gloss_counts.rows(), self.gloss_counts.values, len(self)))

    @cached_property
    def depth(self) -> np.ndarray:
        """The senses on each sense's longest path from a root, itself included."""
        return self._read("depth")

    @cached_property
    def information(self) -> np.ndarray:
        """Each sense's information content: -ln of the share of its part of speech's uses at or below it.

        A sense has one use more than its count.
        """
        return _frozen(np.log(self._total_uses / self._read("uses_below")))

    @cached_property
    def max_information(self) -> np.ndarray:
        """For each sense, the greatest information content in its part of speech."""
        return _frozen(np.log(self._total_uses))

    def best_route(
        self, a: np.ndarray, b: np.ndarray, score: Callable[[np.ndarray, np.ndarray], np.ndarray]
    ) -> np.ndarray:
        """The greatest `score(depth, edges)` over each pair's common ancestors, and at least 0.

        `depth` is the ancestor's, and `edges` the fewest from one sense to the other through it. `score`
        is called once, on arrays. It must not fall as depth grows, nor rise with edges.
        """
        depth, steps = np.mgrid[: DEEPEST + 1, : 2 * DEEPEST + 1]
        possible = (depth > 0) & (steps >= 2 * depth)
        scores = np.zeros(depth.shape)
        scores[possible] = score(depth[possible], (steps - 2 * depth)[possible])
        return pairs.best_routes(*self._checked(a, b), self._paths, scores)

    def shared_information(self, a: np.ndarray, b: np.ndarray, unrelated: float = 0.0) -> np.ndarray:
        """The greatest information content of a common ancestor of each pair; `unrelated` if none."""
        return pairs.best_ancestors(*self._checked(a, b), self._paths, *self._step_information, float(unrelated))

    def gloss_overlap(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """How many content words the definitions of each pair share, repeats included."""
        words = self.gloss_words
        return pairs.overlaps(
            *self._checked(a, b), words.offsets, words.values, self.gloss_counts.values, len(self.lemmas)
        )

    def _checked(self, a: np.ndarray, b: np.ndarray) -> list[np.ndarray]:
        both = [np.asarray(a), np.asarray(b)]
        if both[0].ndim != 1 or both[0].shape != both[1].shape:
            raise LexchainError("Pairs of senses come as two flat arrays of the same length.")
        for ids in both:
            if len(ids) and (ids.dtype.kind not in "iu" or ids.min() < 0 or ids.max() >= len(self)):
                raise LexchainError(f"A sense id is a whole number from 0 to {len(self) - 1}.")
        # Unsigned indexes spare the kernels a test for negative ones.
        return [np.ascontiguousarray(ids, np.int32).view(np.uint32) for ids in both]

    @cached_property
    def _total_uses(self) -> np.ndarray:
        totals = np.zeros(len(self))
        for pos in "nvar":
            totals[self.pos == pos] = (self.counts[self.pos == pos] + 1).sum()
        return totals

    @cached_property
    def _paths(self) -> np.ndarray:
        return self._read("paths")

    @cached_property
    def _step_information(self) -> tuple[np.ndarray, np.ndarray]:
        steps = self._lists("path_senses")
        return steps.offsets.astype(np.uint32), self.information[steps.values]


def _frozen(array: np.ndarray) -> np.ndarray:
    array.flags.writeable = False
    return array


def _read(name: str) -> np.ndarray:
    with np.load(INDEX) as arrays:
        return _frozen(arrays[name])


@cache
def load() -> WordNet:
    """The index that ships with lexchain."""
    return WordNet(_read)
