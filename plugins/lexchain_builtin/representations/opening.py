from typing import TYPE_CHECKING, Annotated

import numpy as np
from annotated_types import Gt, Le

from lexchain.plugin import Corpus, Representation, Vocabulary

if TYPE_CHECKING:
    from scipy.sparse import csr_array

WORDS = 16


class Opening(Representation):
    """The first 16 stems of a text, each weighing less than the one before it.

    The opening words tell what kind of question or request a text is. Use it beside words: wvtf + opening.

    decay: a stem's weight as a share of the one before it.
    """

    decay: Annotated[float, Gt(0), Le(1)] = 0.75

    def fit(self, corpus: Corpus, labels: np.ndarray) -> None:
        self.stems_ = Vocabulary(corpus.stems)

    def transform(self, corpus: Corpus) -> "csr_array":
        from scipy.sparse import csr_array

        ids, offsets = corpus.without_stop_words()
        rows, places = np.nonzero(np.arange(WORDS) < np.diff(offsets)[:, None])
        columns = self.stems_.find(corpus.stems)[ids[offsets[rows] + places]]
        known = columns >= 0
        weights = (self.decay ** np.arange(WORDS)).astype(np.float32)[places[known]]
        return csr_array((weights, (rows[known], columns[known])), shape=(len(corpus), len(self.stems_)))

    def column_names(self) -> list[str]:
        return list(self.stems_)
