"""A fitted representation and classifier, and their answers."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lexchain.contracts import calls
from lexchain.contracts.chooser import Choice, Chooser
from lexchain.contracts.kinds import Classifier, Representation
from lexchain.data.corpus import Corpus
from lexchain.data.features import Features
from lexchain.runtime.kernels import kernel


@dataclass(frozen=True, eq=False)
class Answers:
    """What a chain made of some texts. `scores` is rows x classes, and `predicted` the best class of each.

    Where a row may have several codes, `choice` holds them.
    """

    corpus: Corpus
    features: Features
    scores: np.ndarray
    predicted: np.ndarray
    choice: Choice | None = None

    @property
    def given(self) -> np.ndarray:
        """Each row's class, or its codes."""
        return self.predicted if self.choice is None else self.choice.codes

    @cached_property
    def margins(self) -> np.ndarray:
        """How far each answer's score is ahead of the next best, or a set of codes is from being in doubt."""
        if self.choice:
            return -np.log1p(-self.choice.whole.clip(max=1 - 1e-9))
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
    """`seen` lists the classes that its classifier tells apart, out of `class_count`.

    With several codes it has a `chooser`, and `always` lists those that every training row had.
    """

    representation: Representation
    classifier: Classifier
    width: int
    seen: np.ndarray
    class_count: int
    always: np.ndarray | None = None
    chooser: Chooser | None = None

    def answer(self, corpus: Corpus, features: Features | None = None) -> Answers:
        if features is None:
            features = calls.transform(self.representation, corpus, self.width)
        scores = calls.scores(self.classifier, features, len(self.seen))
        if len(self.seen) < self.class_count:
            scores = self._for_every_class(scores)
        choice = self.chooser.choose(scores) if self.chooser else None
        return Answers(corpus, features, scores, scores.argmax(axis=1), choice)

    def _for_every_class(self, known: np.ndarray) -> np.ndarray:
        """A class that training never saw ranks last, and a code that it always saw ranks first."""
        lowest = known.min(axis=1, keepdims=True, initial=np.inf if self.always is None else -1)
        scores = np.repeat(np.nextafter(lowest, -np.inf), self.class_count, axis=1)
        scores[:, self.seen] = known
        if self.always is not None:
            scores[:, self.always] = known.max(axis=1, keepdims=True, initial=1)
        return scores
