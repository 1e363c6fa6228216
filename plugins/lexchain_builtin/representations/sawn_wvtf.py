from typing import TYPE_CHECKING

import numpy as np

from lexchain.plugin import Corpus
from lexchain_builtin.representations._senses import Choices
from lexchain_builtin.representations._tfidf import inverse_frequencies, weigh_rows
from lexchain_builtin.representations.sawn import Sawn

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class SawnWvtf(Sawn):
    """The CBER hybrid: wvtf plus sawn, cell by cell.

    min_df: drop stems that occur in fewer training texts than this.
    pos: the parts of speech to look up, from n (noun), v (verb), a (adjective) and r (adverb).
    window: how many known words on either side of a word help to choose its sense.
    """

    def learn(self, frequencies: np.ndarray, texts: int) -> None:
        self.idf_ = inverse_frequencies(frequencies, texts, smooth=False)

    def weigh(self, corpus: Corpus, choices: Choices) -> "csr_array":
        wvtf = self.count(corpus)
        weigh_rows(wvtf.data, wvtf.indices, wvtf.indptr, self.idf_, False)
        # The order in which scipy leaves a sum's cells depends on the other rows.
        return (wvtf + super().weigh(corpus, choices)).sorted_indices()
