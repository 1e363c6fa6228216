from typing import TYPE_CHECKING, Annotated

import numpy as np
from annotated_types import Ge, Le

from lexchain.plugin import Corpus, Ngrams, Representation, Vocabulary, tally
from lexchain_builtin.representations._tfidf import inverse_frequencies, weigh_rows

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class Pairs(Representation):
    """Tf-idf of ordered pairs of nearby stems, such as "not ... good". Use it beside words: wvtf + pairs.

    window: how many of the following stems each stem is paired with.
    """

    window: Annotated[int, Ge(1), Le(16)] = 4

    def fit(self, corpus: Corpus, labels: np.ndarray) -> None:
        self.fit_transform(corpus, labels)

    def fit_transform(self, corpus: Corpus, labels: np.ndarray) -> "csr_array":
        self.stems_ = Vocabulary(corpus.stems)
        symbols, runs, offsets = self._pair_up(corpus)
        self.pairs_, found = Ngrams.learn(symbols, runs, 2, 2)
        counts = _by_text(found, offsets)
        frequencies = np.bincount(counts.indices, minlength=counts.shape[1])
        self.idf_ = inverse_frequencies(frequencies, len(corpus), smooth=True)
        return self._weigh(counts)

    def transform(self, corpus: Corpus) -> "csr_array":
        symbols, runs, offsets = self._pair_up(corpus)
        return self._weigh(_by_text(self.pairs_.count(symbols, runs), offsets))

    def _pair_up(self, corpus: Corpus) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Every pair as a run of two stems, the offsets of those runs, and each text's first pair."""
        ids, offsets = corpus.without_stop_words()
        stems = self.stems_.find(corpus.stems)[ids]
        following = np.repeat(offsets[1:], np.diff(offsets)) - np.arange(len(ids)) - 1
        first, gaps = np.nonzero(np.arange(self.window) < following[:, None])
        symbols = np.column_stack([stems[first], stems[first + gaps + 1]]).ravel()
        return symbols, np.arange(0, len(symbols) + 1, 2, dtype=np.int32), np.searchsorted(first, offsets)

    def _weigh(self, counts: "csr_array") -> "csr_array":
        weigh_rows(counts.data, counts.indices, counts.indptr, self.idf_, True)
        return counts

    def column_names(self) -> list[str]:
        return [" ... ".join(self.stems_[stem] for stem in pair) for pair in self.pairs_.spell()]


def _by_text(found: "csr_array", offsets: np.ndarray) -> "csr_array":
    return tally(found.indices, found.indptr[offsets], found.shape[1])
