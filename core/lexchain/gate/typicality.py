"""Whether a text is like the training rows of the class that it was given."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from lexchain.data.corpus import Corpus
from lexchain.data.features import Features

#: The weights of the signals: the best score, the share of words that the class is used to, and the cosine with
#: the class's mean vector. Each counts in its own standard deviations.
WEIGHTS = np.array([1.0, 0.5, 1.0])
#: Below these quantiles of the right held-out answers, confidence is at most this. The last one is the cut.
QUANTILES, CEILINGS = [0.002, 0.015, 0.04], [0.2, 0.5, 1.0]
LEAST_ROWS = 50
#: A column is a category if at most this share of the rows has a value of its own.
MOST_NOVEL = 0.1


@dataclass(frozen=True, eq=False)
class Profile:
    """What the training rows looked like: each class's mean in the dense `blocks`, and each category's values."""

    blocks: list[int]
    means: np.ndarray
    categories: dict[str, list[str]]

    @classmethod
    def learn(cls, corpus: Corpus, features: Features, labels: np.ndarray, classes: int) -> Self:
        full = [b.right is None and b.width >= 64 and b.left.nnz > 0.9 * len(labels) * b.width for b in features.blocks]
        blocks = np.flatnonzero(full).tolist()
        means = np.zeros((classes, sum(features.blocks[n].width for n in blocks)), np.float32)
        if blocks:
            np.add.at(means, labels, _vectors(features, blocks))
        counted = {
            name: np.unique(np.array(values, object), return_counts=True) for name, values in corpus.columns.items()
        }
        categories = {
            n: v.tolist() for n, (v, counts) in counted.items() if (counts == 1).sum() <= MOST_NOVEL * len(labels)
        }
        return cls(blocks, _unit_rows(means), categories)

    @classmethod
    def from_parts(cls, blocks: Any, means: Any, categories: Any, classes: int) -> Self:
        if means.ndim != 2 or len(means) != classes or bool(blocks) != bool(means.shape[1]):
            raise ValueError("its classes' means do not fit its classes")
        return cls([int(n) for n in blocks], means, {str(name): list(values) for name, values in categories.items()})

    def likeness(self, features: Features, predicted: np.ndarray) -> np.ndarray:
        if not self.blocks:
            return np.zeros(len(predicted))
        return (_vectors(features, self.blocks) * self.means[predicted]).sum(axis=1)

    def has_new_category(self, corpus: Corpus) -> np.ndarray:
        found = np.zeros(len(corpus), bool)
        for name, values in self.categories.items():
            known = {*values, ""}
            found |= np.fromiter((value not in known for value in corpus.columns[name]), bool, len(corpus))
        return found


@dataclass(frozen=True, eq=False)
class Typicality:
    """A weighted sum of signals, and its `knots`: the QUANTILES among right answers to held-out rows."""

    weights: np.ndarray
    knots: np.ndarray

    @classmethod
    def learn(cls, signals: np.ndarray) -> Self:
        if len(signals) < LEAST_ROWS:
            return cls(np.zeros(len(WEIGHTS)), np.array([-3.0, -2.0, -1.0]))
        spread = signals.std(axis=0)
        weights = np.divide(WEIGHTS, spread, out=np.zeros(len(WEIGHTS)), where=spread > 1e-6)
        knots = np.quantile((signals * weights).sum(axis=1), QUANTILES)
        # Where the held-out rows are all alike, a text must lie clearly below them.
        return cls(weights, knots - [0.03, 0.02, 0.01])

    def judge(self, signals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Which rows are unfamiliar, and the most confidence that each may have."""
        values = (signals * self.weights).sum(axis=1)
        return values < self.knots[-1], np.interp(values, self.knots, CEILINGS)

    @classmethod
    def from_parts(cls, weights: Any, knots: Any) -> Self:
        if (
            np.shape(weights) != WEIGHTS.shape
            or len(knots) != len(CEILINGS)
            or not np.isfinite([*weights, *knots]).all()
        ):
            raise ValueError("its measure of typical texts is not sound")
        return cls(weights, knots)


def _vectors(features: Features, blocks: list[int]) -> np.ndarray:
    return _unit_rows(np.hstack([features.blocks[n].left.toarray() for n in blocks]))


def _unit_rows(matrix: np.ndarray) -> np.ndarray:
    return matrix / np.maximum(np.sqrt((matrix * matrix).sum(axis=1, keepdims=True)), 1e-12)
