import numpy as np

from lexchain.plugin import Measure
from lexchain.wordnet import WordNet


class Res(Measure):
    """Resnik: the information content of the common ancestor, as a share of the greatest possible."""

    def similarity(self, wordnet: WordNet, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return wordnet.shared_information(a, b) / wordnet.max_information.take(a)
