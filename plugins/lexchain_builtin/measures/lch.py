import numpy as np

from lexchain.plugin import Measure
from lexchain.wordnet import WordNet

SPAN = 2 * 19  # Twice the depth of the noun taxonomy, in edges.


class Lch(Measure):
    """Leacock and Chodorow: the log of the shortest route, scaled so that a sense scores 1 with itself."""

    def similarity(self, wordnet: WordNet, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return wordnet.best_route(a, b, lambda depth, edges: 1 - np.log(edges + 1) / np.log(SPAN))
