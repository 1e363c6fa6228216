from typing import TYPE_CHECKING

import numpy as np

from lexchain_builtin.representations._terms import Terms
from lexchain_builtin.representations._tfidf import inverse_frequencies, weigh_rows

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class Wvtf(Terms):
    """Tf-idf: tf * log(n / df) for each stem, with every row scaled to length 1.

    ngrams: also count runs of up to this many stems.
    min_df: drop terms that occur in fewer training texts than this.
    sublinear: use 1 + log(tf) in place of tf.
    smooth: use 1 + log((1 + n) / (1 + df)), so that common terms keep some weight.
    """

    sublinear: bool = False
    smooth: bool = False

    def learn(self, frequencies: np.ndarray, texts: int) -> None:
        self.idf_ = inverse_frequencies(frequencies, texts, self.smooth)

    def weigh(self, counts: "csr_array") -> "csr_array":
        weigh_rows(counts.data, counts.indices, counts.indptr, self.idf_, self.sublinear)
        return counts
