"""What the searches for nearest texts share."""

import numpy as np

from lexchain.plugin import Features


def inverse_lengths(features: Features) -> np.ndarray:
    """What scales each row to length 1. An empty row gets 1."""
    norms = features.squared_norms()
    return (np.where(norms > 0, norms, 1) ** -0.5).astype(np.float32)
