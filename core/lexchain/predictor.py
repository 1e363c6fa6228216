"""A fitted representation and classifier, and their answers."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lexchain import calls
from lexchain.corpus import Corpus
from lexchain.errors import PluginError
from lexchain.features import Features
from lexchain.kernels import kernel
from lexchain.kinds import Classifier, Representation, name_of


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
            features = calls.transform(self.representation, corpus)
        if features.shape[1] != self.width:
            raise PluginError(
                f"The representation {name_of(self.representation)!r} returned {features.shape[1]} columns, "
                f"and {self.width} in training. Fix its columns in fit, with a Vocabulary."
            )
        scores = calls.scores(self.classifier, features, len(self.seen))
        predicted = self.seen[scores.argmax(axis=1)]
        if len(self.seen) < self.class_count:
            # A class that training never saw ranks last.
            known, scores = scores, np.repeat(scores.min(axis=1, keepdims=True), self.class_count, axis=1)
            scores[:, self.seen] = known
        return Answers(corpus, features, scores, predicted)
