"""Fitting a chain's representation and classifier, on all rows or with some held out."""

import math
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, TypeVar

import numpy as np

from lexchain.contracts import calls
from lexchain.contracts.against_rest import AgainstRest
from lexchain.contracts.chooser import Chooser
from lexchain.contracts.kinds import Classifier, Representation, family
from lexchain.contracts.predictor import Answers, Predictor
from lexchain.data import codesets
from lexchain.data.corpus import Corpus
from lexchain.data.dataset import Dataset
from lexchain.data.features import Features
from lexchain.data.labels import Labels
from lexchain.data.splits import Split, deal_folds, firsts, new_texts
from lexchain.errors import NoFeaturesError
from lexchain.runtime.memo import Memo
from lexchain.runtime.threads import thread_map

T = TypeVar("T")

FOLDS = 5
#: Folds are fitted until they give this many answers, for one label and for several codes a row.
ENOUGH_ANSWERS = {False: 300, True: 3_000}
#: A costly classifier never learns from its fold, which is therefore made smaller where rows are plentiful.
MOST_COSTLY_FOLDS = 10
#: A fold answers no more rows than make this many scores.
MOST_SCORES = 2**23


@dataclass(frozen=True, eq=False)
class Trial:
    """Answers to the held-out `rows`, from the `predictor` that was fitted on `training`: the other rows."""

    training: "Training"
    rows: np.ndarray
    answers: Answers
    labels: np.ndarray
    targets: np.ndarray

    @property
    def predictor(self) -> Predictor:
        """Fitted again on first use, since keeping that of every fold would take much memory."""
        return self.training.fit()

    @property
    def right(self) -> np.ndarray:
        return Labels.right(self.answers.given, self.targets)


@dataclass(frozen=True, eq=False)
class Training:
    """Labelled rows as a `corpus`, and the unfitted representation and classifier to fit on them.

    Each fit is made once, and kept. With `all_folds`, every fold is fitted, however many rows there are.
    """

    dataset: Dataset
    corpus: Corpus
    representation: Representation
    classifier: Classifier
    seed: int = 0
    all_folds: bool = False
    _once: Callable[[Hashable, Callable[[], Any]], Any] = field(default_factory=Memo, init=False, repr=False)

    @property
    def labels(self) -> np.ndarray:
        return self.dataset.strata

    @property
    def class_count(self) -> int:
        return len(self.dataset.labels)

    @property
    def costly(self) -> bool:
        return any(getattr(member, "costly", False) for member in family(self.classifier))

    @property
    def _folds(self) -> int:
        if self.all_folds or not self.costly:
            return FOLDS
        plenty = 2 * ENOUGH_ANSWERS[self.dataset.labels.several]
        return int(np.clip(self.dataset.sampled.sum() // plenty, FOLDS, MOST_COSTLY_FOLDS))

    @property
    def ready(self) -> int:
        """The number of folds, out of five, that are fitted anyway."""
        fold = max(1, self.dataset.sampled.sum() // FOLDS)
        enough = FOLDS if self.all_folds else math.ceil(ENOUGH_ANSWERS[self.dataset.labels.several] / fold)
        return 1 if self.costly else min(FOLDS, enough)

    def represent(self) -> tuple[Representation, Features]:
        """The fitted representation and the rows' features."""

        def work() -> tuple[Representation, Features]:
            representation = self.representation.fresh()
            features = calls.fit_transform(representation, self.corpus, np.unique_inverse(self.labels)[1])
            calls.require_features(representation, features)
            return representation, features

        return self._once("features", work)

    def fit(self, classifier: Classifier | None = None) -> Predictor:
        """Fit the chain's classifier, or another, on these rows' features."""
        if classifier is not None:
            return self.with_classifier(classifier).fit()
        return replace(self.fit_scorer(), chooser=self._chooser())

    def with_classifier(self, classifier: Classifier) -> "Training":
        twin = replace(self, classifier=classifier)
        twin._once("features", self.represent)
        return twin

    def first_fits(self) -> list[Callable[[], Any]]:
        """The fits that a model needs, to run side by side."""
        folds: list[Callable[[], Any]] = [partial(self._trial, self._folds, fold) for fold in range(self.ready)]
        return folds if self.costly else [self.fit_scorer, *folds]

    def take(self, rows: np.ndarray) -> "Training":
        return replace(self, dataset=self.dataset.take(rows), corpus=self.corpus.take(rows), all_folds=False)

    def held_out(self, use: Callable[[Trial], T], folds: int = FOLDS, runs: int | None = None) -> list[T]:
        """Deal the rows into folds, and return what `use` makes of each one's trial.

        Only the first `runs` folds are tried, each at the cost of one fit, and several at once. A trial answers
        each text that is new to its fit once, and no row that only teaches. A fold that leaves too little to
        learn from is skipped, so with very few rows the list can be empty.
        """
        (folds, runs), chooser = (self._folds, 1) if self.costly else (folds, runs or folds), self._chooser()

        def run(fold: int) -> list[T]:
            if (trial := self._trial(folds, fold)) is None:
                return []
            if chooser:
                trial.training._once("chooser", lambda: chooser)
                answers = replace(trial.answers, choice=chooser.choose(trial.answers.scores))
                trial = replace(trial, answers=answers)
            return [use(trial)]

        return [result for results in thread_map(run, range(runs)) for result in results]

    def fit_scorer(self) -> Predictor:
        """As `fit`, without the folds that choosing several codes takes."""
        return self._once("scorer", self._new_scorer)

    def _new_scorer(self) -> Predictor:
        classifier, always = self.classifier.fresh(), None
        if self.dataset.labels.several:
            counts = np.bincount(codesets.pairs(self.dataset.targets)[1], minlength=self.class_count)
            always, seen = (np.flatnonzero(mask) for mask in (counts == len(self.corpus), counts % len(self.corpus)))
            labels = codesets.as_matrix(self.dataset.targets, self.class_count)[:, seen]
            classifier = classifier if classifier.takes_several else AgainstRest(classifier=classifier)
        else:
            seen, labels = np.unique_inverse(self.labels)
        if len(seen) < (1 if self.dataset.labels.several else 2):
            raise NoFeaturesError("The training rows hold one class only, and at least two are needed.")
        representation, features = self.represent()
        calls.fit(classifier, features, labels, self.dataset.weights)
        return Predictor(representation, classifier, features.shape[1], seen, self.class_count, always)

    def _chooser(self) -> Chooser | None:
        def work() -> Chooser:
            trials = list(filter(None, thread_map(partial(self._trial, self._folds), range(self.ready))))
            scores = np.concatenate([np.empty((0, self.class_count), np.float32), *(t.answers.scores for t in trials)])
            truth = np.concatenate([self.dataset.targets[:0], *(trial.targets for trial in trials)])
            return Chooser.learn(self.dataset.targets, scores, truth)

        return self._once("chooser", work) if self.dataset.labels.several else None

    def _trial(self, folds: int, fold: int) -> Trial | None:
        def work() -> Trial | None:
            order, fold_of_row = self._once(folds, partial(self._deal, folds))
            split = Split(np.flatnonzero(fold_of_row != fold), np.flatnonzero(fold_of_row == fold))
            rows = np.sort(new_texts(split, self.dataset.keys, order)[: MOST_SCORES // self.class_count])
            if not len(rows) or not len(split.train):
                return None
            training = self.take(split.train)
            try:
                predictor = training.fit_scorer() if self.costly else training._new_scorer()
            except NoFeaturesError:
                return None
            answers = predictor.answer(self.corpus.take(rows))
            return Trial(training, rows, answers, self.labels[rows], self.dataset.targets[rows])

        return self._once((folds, fold), work)

    def _deal(self, folds: int) -> tuple[np.ndarray, np.ndarray]:
        """The sampled rows in random order, and each row's fold: -1 unless its unit has a sampled row."""
        units, sampled = self.dataset.units, np.flatnonzero(self.dataset.sampled)
        leaders = sampled[firsts(units[sampled])]
        fold_of_unit = np.full(len(units), -1)
        fold_of_unit[units[leaders]] = deal_folds(self.labels[leaders], folds, self.seed)
        return np.random.default_rng([self.seed, 2 << 32]).permutation(sampled), fold_of_unit[units]
