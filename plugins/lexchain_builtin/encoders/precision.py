"""Whether a network bears 8-bit arithmetic. One with a few very large activations, as RoBERTa has, does not."""

from threading import Lock

import numpy as np

from lexchain_builtin.encoders.files import read_pinned
from lexchain_builtin.encoders.network import Network, shared_network
from lexchain_builtin.encoders.recipe import Recipe
from lexchain_builtin.encoders.sources import Source

#: Rounding may move the vectors by this share of their distance from their mean.
MOST_NOISE = 0.2
# Fixed, so that every fold and every data set gets the same verdict.
PROBES = (
    "My parcel has not arrived yet.",
    "The parcel came late, and the box was open.",
    "Why was I charged twice this month?",
    "I would like a refund",
    "How do I change my password?",
    "The staff were kind, but we waited for three hours.",
    "Very helpful, thank you!",
    "It stopped working after a week, and nobody answers the phone.",
)

_verdicts: dict[object, str] = {}
_trying = Lock()


def with_precision(recipe: Recipe, source: Source, precision: str | None) -> Recipe:
    """The recipe at the precision that the user gave, or else at the fastest that keeps its vectors."""
    key = (*source.hashes.values(), recipe)
    with _trying:
        if precision is None and key not in _verdicts:
            _verdicts[key] = "int8" if rounding_noise(recipe, source) <= MOST_NOISE else "float32"
    return recipe._replace(precision=precision or _verdicts[key])


def rounding_noise(recipe: Recipe, source: Source) -> float:
    files = read_pinned(source.name, source.commit, source.hashes, source.embedded)
    exact = Network(*files, recipe._replace(precision="float32")).encode(PROBES)
    rounded = shared_network(source.hashes, recipe._replace(precision="int8"), lambda: files).encode(PROBES)
    return float(np.linalg.norm(rounded - exact) / (np.linalg.norm(exact - exact.mean(axis=0)) + 1e-12))
