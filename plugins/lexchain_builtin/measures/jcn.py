import numpy as np

from lexchain.plugin import Measure
from lexchain.wordnet import WordNet


class Jcn(Measure):
    """Jiang and Conrath: 1 / (1 + the information content that the senses do not share)."""

    def similarity(self, wordnet: WordNet, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        shared = wordnet.shared_information(a, b, unrelated=-np.inf)
        distance = wordnet.information.take(a) + wordnet.information.take(b) - 2 * shared
        return 1 / (1 + distance)
