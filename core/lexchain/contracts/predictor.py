"""A fitted representation and classifier, and their answers."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lexchain.contracts import calls
from lexchain.contracts.kinds import Classifier, Representation
from lexchain.data.corpus import Corpus
from lexchain.data.features import Features
from lexchain.runtime.kernels import kernel


@dataclass(frozen=True, eq=False)
class Answers:
    """What a chain made of some texts. `scores` is rows x classes, and `predicted` the best class of each."""

    corpus: Corpus
    features: Features
    scores: np.ndarray
    predicted: np.ndarray

    @cached_property
    def margins(self) -> np.ndarray:
        """How far each answer's score is ahead of the next best."""
        return _margins(self.scores, self.predicted)


@kernel
def _margins(scores: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    margins = np.empty(len(scores))
    for row in range(len(scores)):
        best, second = predicted[row], -np.inf
        for label in range(scores.shape[1]):
            if scores[row, label] > second and label != best:
                second = scores[row, label]
        margins[row] = scores[row, best] - second
    return margins


@dataclass(frozen=True, eq=False)
class Predictor:
    """`seen` lists the classes that occurred in its training rows, out of `class_count`."""

    representation: Representation
    classifier: Classifier
    width: int
    seen: np.ndarray
    class_count: int

    def answer(self, corpus: Corpus, features: Features | None = None) -> Answers:
        if features is None:
            features = calls.transform(self.representation, corpus, self.width)
        scores = calls.scores(self.classifier, features, len(self.seen))
        predicted = self.seen[scores.argmax(axis=1)]
        if len(self.seen) < self.class_count:
            # A class that training never saw ranks last.
            lowest = np.nextafter(scores.min(axis=1, keepdims=True), -np.inf)
            known, scores = scores, np.repeat(lowest, self.class_count, axis=1)
            scores[:, self.seen] = known
        return Answers(corpus, features, scores, predicted)
