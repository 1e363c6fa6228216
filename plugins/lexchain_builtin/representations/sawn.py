from typing import TYPE_CHECKING

import numpy as np

from lexchain.plugin import Corpus, Vocabulary, tally
from lexchain_builtin.representations._enrichment import Enrichment
from lexchain_builtin.representations._senses import Choices

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class Sawn(Enrichment):
    """Weighs each stem by how well its best WordNet sense fits the other words of the text.

    min_df: drop stems that occur in fewer training texts than this.
    pos: the parts of speech to look up, from n (noun), v (verb), a (adjective) and r (adverb).
    window: how many known words on either side of a word help to choose its sense.
    """

    def fit(self, corpus: Corpus, labels: np.ndarray) -> None:
        self.fit_transform(corpus, labels)

    def fit_transform(self, corpus: Corpus, labels: np.ndarray) -> "csr_array":
        self.stems_ = Vocabulary(corpus.stems.take(np.flatnonzero(~corpus.is_stop)))
        frequencies = np.bincount(self.count(corpus).indices, minlength=len(self.stems_))
        common = np.flatnonzero(frequencies >= self.min_df)
        self.stems_ = Vocabulary(self.stems_.take(common))
        self.learn(frequencies[common], len(corpus))
        choices = self.choose(corpus)
        self.check_coverage(corpus, choices)
        return self.weigh(corpus, choices)

    def transform(self, corpus: Corpus) -> "csr_array":
        return self.weigh(corpus, self.choose(corpus))

    def count(self, corpus: Corpus) -> "csr_array":
        ids, offsets = corpus.without_stop_words()
        return tally(self.stems_.find(corpus.stems)[ids], offsets, len(self.stems_))

    def learn(self, frequencies: np.ndarray, texts: int) -> None:
        """Learn from the number of texts that hold each stem."""

    def weigh(self, corpus: Corpus, choices: Choices) -> "csr_array":
        weights = choices.matrix(choices.weights(), choices.words, len(corpus.words))
        return weights @ self.stems_.one_hot(corpus.stems)

    def column_names(self) -> list[str]:
        return list(self.stems_)
