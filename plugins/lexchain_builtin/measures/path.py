import numpy as np

from lexchain.plugin import Measure
from lexchain.wordnet import WordNet


class Path(Measure):
    """One over the number of senses on the shortest route through a common ancestor."""

    def similarity(self, wordnet: WordNet, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return wordnet.best_route(a, b, lambda depth, edges: 1 / (edges + 1))
