from collections.abc import Iterator
from typing import Annotated, Any

import numpy as np
from annotated_types import Gt, Le, MinLen

from lexchain.plugin import Classifier, Features, LexchainError
from lexchain_builtin.classifiers.nb import Nb
from lexchain_builtin.classifiers.svm import Svm

# The training rows are scored this many cells at a time.
SCORES_AT_ONCE = 2**22
# A member's scale is taken from at most this many rows.
SCALE_ROWS = 2_000
LATER_WEIGHT = 0.3


class Ensemble(Classifier):
    """The weighted sum of several classifiers' scores, each in units of its usual lead over the runner-up.

    The first member decides alone on a training text that it gets right and the sum would get wrong.
    A member that cannot take negative values, such as nb, is shown only the representations without them.

    members: the classifiers, the most trusted one first.
    weights: one for each member. By default 1 for the first and 0.3 for each of the others.
    """

    members: Annotated[list[Classifier], MinLen(1)] = [Svm(), Nb.unchecked(alpha=0.03, priors="equal")]
    weights: list[Annotated[float, Gt(0), Le(1e6)]] | None = None

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        if self.weights is not None and len(self.weights) != len(self.members):
            raise LexchainError(
                f"ensemble has {len(self.members)} members and {len(self.weights)} weights. Give one for each."
            )

    @property
    def takes_weights(self) -> bool:  # type: ignore[override]
        return all(member.takes_weights for member in self.members)

    @property
    def takes_several(self) -> bool:  # type: ignore[override]
        return all(member.takes_several for member in self.members)

    def fit(self, features: Features, labels: np.ndarray, **row_weights: np.ndarray) -> None:
        self.members_ = [member.fresh() for member in self.members]
        self.blocks_ = [_readable_blocks(member, features) for member in self.members]
        for member, view in self._views(features):
            member.fit(view, labels, **row_weights)
        step = max(1, SCORES_AT_ONCE // (labels.shape[1] if labels.ndim == 2 else int(labels.max()) + 1))
        sample = features[np.random.default_rng(self.seed).permutation(len(labels))[: min(step, SCALE_ROWS)]]
        weights = self.weights or [1.0] + [LATER_WEIGHT] * (len(self.members) - 1)
        self.factors_ = [
            weight / _usual_lead(np.asarray(member.scores(view)), labels.ndim == 2)
            for weight, (member, view) in zip(weights, self._views(sample), strict=True)
        ]
        outvoted = [np.empty(0, np.int64)]
        for start in range(0, len(labels), step) if labels.ndim == 1 else ():
            (first, total), truth = self._vote(features[start : start + step]), labels[start : start + step]
            lost = (first.argmax(axis=1) == truth) & (total.argmax(axis=1) != truth)
            outvoted.append(_signatures(first[lost], total[lost]))
        self.outvoted_ = np.unique(np.concatenate(outvoted))

    def scores(self, features: Features) -> np.ndarray:
        first, total = self._vote(features)
        known = np.isin(_signatures(first, total), self.outvoted_)
        total[known] = first[known]
        return total

    def _vote(self, features: Features) -> tuple[np.ndarray, np.ndarray]:
        """The first member's weighted scores, and the sum of them all."""
        votes = (
            np.asarray(member.scores(view), np.float32) * np.float32(factor)
            for factor, (member, view) in zip(self.factors_, self._views(features), strict=True)
        )
        first = next(votes)
        return first, sum(votes, first.copy())

    def _views(self, features: Features) -> Iterator[tuple[Classifier, Features]]:
        for member, blocks in zip(self.members_, self.blocks_, strict=True):
            yield member, Features((features.blocks[block] for block in blocks), features.texts)


def _readable_blocks(member: Classifier, features: Features) -> list[int]:
    every = list(range(len(features.blocks)))
    if member.takes_negatives:
        return every
    # With none left, it gets them all, and says what is wrong.
    return [block for block in every if not features.blocks[block].has_negatives()] or every


def _usual_lead(scores: np.ndarray, several: bool) -> float:
    if several:
        return float(np.abs(scores).mean(dtype=np.float64)) or 1.0
    second, best = np.partition(scores, -2, axis=1)[:, -2:].T
    return float((best - second).mean(dtype=np.float64)) or 1.0


def _signatures(first: np.ndarray, total: np.ndarray) -> np.ndarray:
    """64 bits that tell a text again, since the same features get the same scores to the last bit."""
    return np.column_stack([first.max(axis=1), total.max(axis=1)]).view(np.int64)[:, 0]
