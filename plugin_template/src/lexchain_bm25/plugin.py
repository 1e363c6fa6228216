from typing import Annotated

import numpy as np
from annotated_types import Ge, Le

from lexchain.plugin import Corpus, Representation, Vocabulary


class Bm25(Representation):
    """Okapi BM25: rare stems weigh more, repeats count for less and less, and long texts are damped.

    k1: how slowly the weight of a repeated stem levels off.
    b: how much a text's length counts, from 0 to 1.
    """

    k1: Annotated[float, Ge(0)] = 1.2
    b: Annotated[float, Ge(0), Le(1)] = 0.75

    def fit(self, corpus: Corpus, labels):
        # Word ids differ from one corpus to the next, so what is learned is keyed by a Vocabulary.
        self.stems_ = Vocabulary(corpus.stems)
        counts = self._count(corpus)
        holding = (counts > 0).sum(axis=0)
        self.idf_ = np.log1p((len(corpus) - holding + 0.5) / (holding + 0.5))
        self.mean_length_ = counts.sum() / len(corpus)
        # Linear classifiers do best on rows of length near 1.
        self.idf_ /= np.sqrt(self.transform(corpus).power(2).sum() / len(corpus))

    def transform(self, corpus: Corpus):
        counts = self._count(corpus).tocoo()
        lengths = corpus.counts().sum(axis=1) / self.mean_length_
        damping = self.k1 * (1 - self.b + self.b * lengths[counts.row])
        counts.data = self.idf_[counts.col] * counts.data * (self.k1 + 1) / (counts.data + damping)
        return counts

    def column_names(self):
        return list(self.stems_)

    def _count(self, corpus: Corpus):
        """(texts x words) @ (words x known stems)"""
        return corpus.counts() @ self.stems_.one_hot(corpus.stems)
