from typing import TYPE_CHECKING, Annotated

import numpy as np
from annotated_types import Ge, Le

from lexchain.plugin import Corpus, Ngrams, Representation, Vocabulary

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class Terms(Representation):
    """Counts of stems and their n-grams, which a subclass weighs."""

    ngrams: Annotated[int, Ge(1), Le(8)] = 1
    min_df: Annotated[int, Ge(1)] = 1

    def fit(self, corpus: Corpus, labels: np.ndarray) -> None:
        self.fit_transform(corpus, labels)

    def fit_transform(self, corpus: Corpus, labels: np.ndarray) -> "csr_array":
        self.stems_ = Vocabulary(corpus.stems)
        self.terms_, counts = Ngrams.learn(*self._symbols(corpus), 1, self.ngrams)
        frequencies = np.bincount(counts.indices, minlength=counts.shape[1])
        if self.min_df > 1:
            common = frequencies >= self.min_df
            self.terms_, frequencies = self.terms_.select(common), frequencies[common]
            counts = self.count(corpus)
        self.learn(frequencies, len(corpus))
        return self.weigh(counts)

    def transform(self, corpus: Corpus) -> "csr_array":
        return self.weigh(self.count(corpus))

    def count(self, corpus: Corpus) -> "csr_array":
        return self.terms_.count(*self._symbols(corpus))

    def learn(self, frequencies: np.ndarray, texts: int) -> None:
        """Learn from the number of texts that hold each term."""

    def weigh(self, counts: "csr_array") -> "csr_array":
        return counts

    def column_names(self) -> list[str]:
        return [" ".join(self.stems_[stem] for stem in term) for term in self.terms_.spell()]

    def _symbols(self, corpus: Corpus) -> tuple[np.ndarray, np.ndarray]:
        ids, offsets = corpus.without_stop_words()
        return self.stems_.find(corpus.stems).take(ids), offsets
