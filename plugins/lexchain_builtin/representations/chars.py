from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
from annotated_types import Ge, Le

from lexchain.plugin import Block, Corpus, Features, LexchainError, Ngrams, Representation, kernel
from lexchain_builtin.representations._tfidf import inverse_frequencies, weigh_rows

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class Chars(Representation):
    """Tf-idf of the character n-grams inside each stem, which copes with typing errors and compounds.

    shortest, longest: the lengths of the n-grams. The space on either side of a word counts.
    min_df: drop n-grams that occur in fewer training texts than this.
    """

    shortest: Annotated[int, Ge(1), Le(16)] = 2
    longest: Annotated[int, Ge(1), Le(16)] = 5
    min_df: Annotated[int, Ge(1)] = 1

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        if self.shortest > self.longest:
            raise LexchainError(f"chars has shortest={self.shortest} above longest={self.longest}.")

    def fit(self, corpus: Corpus, labels: np.ndarray) -> None:
        self.fit_transform(corpus, labels)

    def fit_transform(self, corpus: Corpus, labels: np.ndarray) -> Features:
        (letters, offsets), words = _pad(corpus.stems.codes, corpus.stems.offsets), corpus.counts()
        self.ngrams_, table = Ngrams.learn(letters, offsets, self.shortest, self.longest)
        # A text counts once for each of its words that holds the n-gram, which spares multiplying out.
        word_frequencies = np.bincount(words.indices, minlength=words.shape[1])
        holders = np.repeat(word_frequencies, np.diff(table.indptr))
        frequencies = np.minimum(np.bincount(table.indices, holders, table.shape[1]), len(corpus))
        self.idf_ = inverse_frequencies(frequencies, len(corpus), smooth=True)
        self.idf_[frequencies < self.min_df] = 0
        return self._weigh(words, table)

    def transform(self, corpus: Corpus) -> Features:
        return self._weigh(corpus.counts(), self.ngrams_.count(*_pad(corpus.stems.codes, corpus.stems.offsets)))

    def _weigh(self, words: "csr_array", table: "csr_array") -> Features:
        """(text x word)(word x n-gram). A text's length is taken as if its words shared no n-gram."""
        lengths = weigh_rows(table.data, table.indices, table.indptr, self.idf_, True)
        weigh_rows(words.data, words.indices, words.indptr, lengths, True)
        return Features([Block("chars", words, table)])

    def column_names(self) -> list[str]:
        return ["".join(map(chr, codes)).replace(" ", "_") for codes in self.ngrams_.spell()]


@kernel
def _pad(codes: np.ndarray, offsets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The words with a space on either side."""
    padded = np.empty(len(codes) + 2 * (len(offsets) - 1), np.int32)
    padded_offsets = np.empty(len(offsets), np.int32)
    padded_offsets[0] = 0
    for word in range(len(offsets) - 1):
        shift = 2 * word + 1
        padded[offsets[word] + shift - 1] = padded[offsets[word + 1] + shift] = ord(" ")
        for at in range(offsets[word], offsets[word + 1]):
            padded[at + shift] = codes[at]
        padded_offsets[word + 1] = offsets[word + 1] + shift + 1
    return padded, padded_offsets
