"""How much of a text the training rows have seen, whatever the chain."""

from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from lexchain.data.arrays import as_csr, take_runs, tally
from lexchain.data.corpus import Corpus
from lexchain.data.ngrams import Ngrams
from lexchain.data.strings import Vocabulary
from lexchain.runtime.kernels import kernel

if TYPE_CHECKING:
    from scipy.sparse import csr_array

#: A new word, such as a compound or a typing error, is recognised by this share of its runs of three letters.
LEAST_KNOWN_TRIGRAMS = 0.5
MARK = -2


class Familiarity:
    """The training stems, and `usage`: stems x classes, how often each class has each stem."""

    def __init__(self, stems: Vocabulary, usage: "csr_array") -> None:
        self.stems = stems
        self.usage = usage

    @classmethod
    def learn(cls, corpus: Corpus, rows: np.ndarray, labels: np.ndarray, classes: int) -> Self:
        """Each of the `rows` has the label beside it. One with several codes is listed for each."""
        stems = Vocabulary(corpus.stems)
        ids, offsets = corpus.without_stop_words()
        ids, offsets = take_runs(ids, offsets, rows[np.argsort(labels, kind="stable")])
        class_offsets = offsets[np.searchsorted(np.sort(labels), np.arange(classes + 1))]
        return cls(stems, tally(stems.find(corpus.stems)[ids], class_offsets, len(stems)).T.tocsr())

    def measure(self, corpus: Corpus, predicted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each text's familiarity from 0 to 1, and whether any of its words is recognised.

        Familiarity is the share of its words, rare ones weighing most, that its predicted class is used to.
        """
        stems, usage = self.stems.find(corpus.stems), self.usage
        recognised, new = stems >= 0, np.flatnonzero(stems < 0)
        if len(new):
            words = corpus.stems.take(new)
            known = self._trigrams.count(words.codes.view(np.int32), words.offsets).sum(axis=1)
            recognised[new] = known >= np.maximum(LEAST_KNOWN_TRIGRAMS * (np.diff(words.offsets) - 2), 1)
        # A known ? or ! makes no text familiar.
        stems = np.where((stems[:, None] == self._marks).any(axis=1), MARK, stems)
        cells = usage.data, usage.indices, usage.indptr
        return _measure(*corpus.without_stop_words(), stems, recognised, predicted, *cells, *self._weights)

    @cached_property
    def _marks(self) -> np.ndarray:
        return np.setdiff1d(self.stems.find(["?", "!"]), -1)

    @cached_property
    def _trigrams(self) -> Ngrams:
        return Ngrams.learn(self.stems.codes.view(np.int32), self.stems.offsets, 3, 3)[0]

    @cached_property
    def _weights(self) -> tuple[np.ndarray, float]:
        """The surprise of each stem, and of a new one."""
        counts = self.usage.astype(np.float64).sum(axis=1)
        return np.log((counts.sum() + 2) / (counts + 1)), float(np.log(counts.sum() + 2))

    def to_parts(self) -> dict[str, Any]:
        return {"stems": self.stems, "usage": self.usage}

    @classmethod
    def from_parts(cls, stems: Vocabulary, usage: Any, classes: int) -> Self:
        usage = as_csr(usage)
        if not isinstance(stems, Vocabulary) or usage.shape != (len(stems), classes) or (usage.data < 0).any():
            raise ValueError("its table of familiar words does not fit its classes")
        return cls(stems, usage)


@kernel
def _measure(
    ids: np.ndarray,
    offsets: np.ndarray,
    stems: np.ndarray,
    recognised: np.ndarray,
    predicted: np.ndarray,
    counts: np.ndarray,
    classes: np.ndarray,
    starts: np.ndarray,
    weights: np.ndarray,
    new_weight: float,
) -> tuple[np.ndarray, np.ndarray]:
    shares, any_recognised = np.zeros(len(predicted)), np.zeros(len(predicted), np.bool_)
    for text in range(len(predicted)):
        familiar = total = 0.0
        for word in ids[offsets[text] : offsets[text + 1]]:
            stem = stems[word]
            if stem == MARK:
                continue
            any_recognised[text] |= recognised[word]
            if stem < 0:
                total += new_weight
                continue
            total += weights[stem]
            low, high = starts[stem], starts[stem + 1]
            while high - low > 1:
                middle = (low + high) // 2
                low, high = (middle, high) if classes[middle] <= predicted[text] else (low, middle)
            if low < high and classes[low] == predicted[text]:
                familiar += weights[stem] * counts[low] / (counts[low] + 1)
        shares[text] = familiar / total if total else 0.0
    return shares, any_recognised
