import numpy as np

from lexchain.plugin import Measure
from lexchain.wordnet import WordNet


class Lesk(Measure):
    """Lesk: the share of the words in the senses' definitions that both use. Works across parts of speech."""

    def similarity(self, wordnet: WordNet, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        shared = wordnet.gloss_overlap(a, b)
        total = wordnet.gloss_length.take(a) + wordnet.gloss_length.take(b)
        # A few definitions have no content word, and a sense still equals itself.
        return np.maximum(2 * shared / np.maximum(total, 1), np.equal(a, b))
