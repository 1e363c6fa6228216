import numpy as np

from lexchain.plugin import Measure
from lexchain.wordnet import WordNet


class Wup(Measure):
    """Wu and Palmer: how deep the senses' common ancestor lies, against the edges between them."""

    def similarity(self, wordnet: WordNet, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return wordnet.best_route(a, b, lambda depth, edges: 2 * depth / (edges + 2 * depth))
