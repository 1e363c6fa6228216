import numpy as np

from lexchain.plugin import Measure
from lexchain.wordnet import WordNet


class Lin(Measure):
    """Lin: the share of the senses' information content that they have in common."""

    def similarity(self, wordnet: WordNet, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        shared = wordnet.shared_information(a, b)
        total = wordnet.information.take(a) + wordnet.information.take(b)
        # The total is 0 only for the root of the nouns with itself.
        return np.divide(2 * shared, total, out=np.ones(len(total)), where=total > 0)
