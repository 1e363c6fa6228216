from typing import Annotated

import numpy as np
from annotated_types import Ge

from lexchain.plugin import Measure


class Li(Measure):
    """Li, Bandar and McLean: falls with the edges between two senses, and rises with their ancestor's depth.

    alpha: how fast it falls with each edge.
    beta: how fast it rises with depth.
    """

    alpha: Annotated[float, Ge(0)] = 0.2
    beta: Annotated[float, Ge(0)] = 0.6

    def similarity(self, wordnet, a, b):
        def score(depth, edges):
            return np.exp(-self.alpha * edges) * np.tanh(self.beta * depth)

        return wordnet.best_route(a, b, score)
