"""Fitting a chain's representation and classifier, on all rows or with some held out."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

import numpy as np

from lexchain.contracts import calls
from lexchain.contracts.kinds import Classifier, Representation
from lexchain.contracts.predictor import Answers, Predictor
from lexchain.data.corpus import Corpus
from lexchain.data.dataset import Dataset
from lexchain.data.features import Features
from lexchain.data.labels import Labels
from lexchain.data.splits import deal_folds, firsts
from lexchain.errors import NoFeaturesError
from lexchain.runtime.threads import thread_map

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Trial:
    """Answers to the held-out `rows`, from the `predictor` that was fitted on `training`: the other rows."""

    training: "Training"
    rows: np.ndarray
    answers: Answers
    labels: np.ndarray
    predictor: Predictor

    @property
    def right(self) -> np.ndarray:
        return Labels.right(self.answers.predicted, self.labels)


@dataclass(frozen=True, eq=False)
class Training:
    """Labelled rows as a `corpus`, and the unfitted representation and classifier to fit on them."""

    dataset: Dataset
    corpus: Corpus
    representation: Representation
    classifier: Classifier
    seed: int = 0

    @property
    def labels(self) -> np.ndarray:
        return self.dataset.targets

    @property
    def class_count(self) -> int:
        return len(self.dataset.labels)

    @cached_property
    def _classes(self) -> tuple[np.ndarray, np.ndarray]:
        """The classes that occur, and the labels renumbered without gaps, as plugins expect them."""
        seen, labels = np.unique(self.labels, return_inverse=True)
        return seen, labels

    # Not a cached_property: before Python 3.12 that takes one lock for all instances, so folds would queue.
    def represent(self) -> tuple[Representation, Features]:
        """The fitted representation and the rows' features, computed once."""
        if "_represented" not in vars(self):
            representation = self.representation.fresh()
            features = calls.fit_transform(representation, self.corpus, self._classes[1])
            calls.require_features(representation, features)
            vars(self)["_represented"] = representation, features
        return vars(self)["_represented"]

    def fit(self, classifier: Classifier | None = None) -> Predictor:
        """Fit the chain's classifier, or another, on these rows' features."""
        seen, labels = self._classes
        if len(seen) < 2:
            raise NoFeaturesError("The training rows hold one class only, and at least two are needed.")
        representation, features = self.represent()
        classifier = (classifier or self.classifier).fresh()
        calls.fit(classifier, features, labels)
        return Predictor(representation, classifier, features.shape[1], seen, self.class_count)

    def take(self, rows: np.ndarray) -> "Training":
        return replace(self, dataset=self.dataset.take(rows), corpus=self.corpus.take(rows))

    def held_out(self, use: Callable[[Trial], T], folds: int = 5, runs: int | None = None) -> list[T]:
        """Deal the rows into folds that part no group, and return what `use` makes of each one's trial.

        Only the first `runs` folds are tried, each at the cost of one fit, and several at once. A fold
        that leaves too little to learn from is skipped, so with very few rows the list can be empty.
        """
        units = self.dataset.units
        fold_of_row = deal_folds(self.labels[firsts(units)], folds, self.seed)[units]

        def run(fold: int) -> list[T]:
            rows, others = np.flatnonzero(fold_of_row == fold), np.flatnonzero(fold_of_row != fold)
            if not len(rows):
                return []
            training = self.take(others)
            try:
                predictor = training.fit()
            except NoFeaturesError:
                return []
            answers = predictor.answer(self.corpus.take(rows))
            return [use(Trial(training, rows, answers, self.labels[rows], predictor))]

        return [result for results in thread_map(run, range(runs or folds)) for result in results]
