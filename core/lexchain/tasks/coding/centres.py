"""People code the odd answers, so the mean of all that the model gives a code adds what is usual for it."""

import numpy as np

from lexchain.contracts.predictor import Answers
from lexchain.data.weights import Weights

#: The spread of the scores that the centres add, as a share of the classifier's own.
WEIGHT = 0.5
GAUGED_ROWS = 1_000


def centres_of(answers: Answers) -> Weights:
    """Weights that score a text by its likeness to the mean of each code's `answers`."""
    from scipy.sparse import csr_array

    count = len(answers.predicted)
    members = csr_array((np.ones(count, np.float32), (answers.predicted, np.arange(count))), answers.scores.shape[::-1])
    sums = answers.features.premultiply(members)
    sums.data /= np.repeat(np.sqrt(sums.power(2).sum(axis=1)).clip(1e-9), np.diff(sums.indptr))
    centres = sums.T.tocsr()
    own, added = (s.std(axis=1).mean() for s in (answers.scores, answers.features[:GAUGED_ROWS] @ Weights(centres)))
    return Weights(centres * np.float32(WEIGHT * own / max(added, 1e-9)))
