"""Choose a WordNet sense for each word of each text, from the words around it."""

from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from lexchain import wordnet
from lexchain.plugin import Corpus, Measure, similarity, thread_map
from lexchain_builtin.representations import _sense_loops as loops

if TYPE_CHECKING:
    from scipy.sparse import csr_array

PAIRS_PER_CALL = 2**16  # Enough to hide a measure's overhead, few enough to stay in the processor's cache.
TERMS_PER_TASK = 2**12


@dataclass(frozen=True, eq=False)
class Choices:
    """An entry for each distinct known word of each text. Text `i` has `offsets[i]` to `offsets[i + 1]`."""

    offsets: np.ndarray
    words: np.ndarray
    stems: np.ndarray
    counts: np.ndarray
    senses: np.ndarray
    scores: np.ndarray
    commonest: np.ndarray

    def matrix(self, values: np.ndarray, columns: np.ndarray, width: int) -> "csr_array":
        """A row for each text, with a value for each of its entries."""
        from scipy.sparse import csr_array

        return csr_array((values.astype(np.float32), columns, self.offsets), (len(self.offsets) - 1, width))

    def weights(self) -> np.ndarray:
        """SAWN's weights: the scores summed over the text's tokens that got the same sense."""
        return loops.pool_synonyms(
            self.offsets, self.senses, self.stems, self.scores * self.counts, len(wordnet.load())
        )


def choose_senses(corpus: Corpus, measure: Measure, pos: str, window: int) -> Choices:
    """A sense scores the mean, over the word's neighbours, of its best similarity to one of their senses.

    Neighbours are the distinct words with another stem that come within `window` known words of it.
    """
    index = wordnet.load()
    senses = index.senses(corpus.words, pos)
    known = ((senses.lengths() > 0) & ~corpus.is_stop)[corpus.ids]
    ids, offsets = corpus.ids[known], np.r_[0, np.cumsum(known)][corpus.offsets]
    term_of, following, first_token, first_term = loops.number_terms(ids, offsets, len(senses))
    words = ids[first_token]
    stems = corpus.stems.distinct()[1][words]
    sizes = np.diff(first_term)
    text_start, text_end = np.repeat(offsets[:-1], sizes), np.repeat(offsets[1:], sizes)
    options = senses.take(words)
    terms = first_token, text_start, text_end, stems, options.offsets

    # Tasks hold whole texts, so that they write to separate parts of these.
    sums, neighbours = np.zeros(len(options.values)), np.zeros(len(words), np.int64)
    linked_to = np.full(len(words), -1)

    def score(span: tuple[int, int]) -> None:
        term, stop = span
        while term < stop:
            links, pairs, term = loops.link_terms(
                term, stop, (term_of, following), terms, linked_to, min(window, len(ids)), PAIRS_PER_CALL
            )
            if pairs:
                a, b = loops.pair_senses(links, pairs, options.offsets, options.values)
                loops.add_best(links, similarity(measure, index, a, b), options.offsets, sums, neighbours)

    cuts = first_term[np.searchsorted(first_term, np.arange(0, len(words), TERMS_PER_TASK))]
    thread_map(score, pairwise([*cuts.tolist(), len(words)]))
    best = loops.best_places(options.offsets, sums)
    scores = np.divide(sums[best], neighbours, out=np.ones(len(words)), where=neighbours > 0)
    chosen, commonest = options.values[best], options.values[options.offsets[:-1]]
    return Choices(first_term, words, stems, np.bincount(term_of), chosen, scores, commonest)
