"""How well coders agree: Krippendorff's alpha for codes without an order."""

import numpy as np

from lexchain.validation.metrics import exact_interval


def alpha(units: np.ndarray, values: np.ndarray) -> dict[str, float] | None:
    """From each value that a coder gave a unit: `alpha`, its 95% interval and the number of units with two or more.

    None if no unit has two, or all values are the same.
    """
    _, units, sizes = np.unique(units, return_inverse=True, return_counts=True)
    paired = sizes[units] > 1
    units, values = np.unique_inverse(units[paired])[1], np.unique_inverse(values[paired])[1]
    if len(counts := np.bincount(values)) < 2:
        return None
    sizes, total = np.bincount(units), len(values)
    cells, alike = np.unique_counts(units * len(counts) + values)
    unlike_pairs = sizes**2 - np.bincount(cells // len(counts), alike**2)
    observed = (unlike_pairs / (sizes - 1)).sum() / total
    expected = (total**2 - (counts**2).sum()) / (total * (total - 1))
    # A unit's disagreement lies from 0 to 1, so it varies no more than a coin does. A bootstrap would find no
    # doubt at all in a few units that happen to agree.
    worth = total**2 / (sizes**2).sum()
    least, most = exact_interval(observed * worth, worth)
    value, low, high = (float(max(-1, 1 - share / expected)) for share in (observed, most, least))
    return {"alpha": value, "low": low, "high": high, "texts": len(sizes)}
