"""From people's decisions so far to the model's opinion of every distinct answer."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from lexchain.contracts import calls
from lexchain.contracts.kinds import Representation
from lexchain.contracts.predictor import Predictor
from lexchain.contracts.training import Training
from lexchain.data import codesets
from lexchain.data.codesets import NONE
from lexchain.data.corpus import Corpus
from lexchain.data.dataset import Dataset
from lexchain.data.features import Features
from lexchain.data.labels import Labels
from lexchain.data.ranking import highest
from lexchain.data.texts import Texts
from lexchain.errors import NoFeaturesError
from lexchain.model.model import BATCH_ROWS, BATCH_SCORES
from lexchain.model.preprocessing import Preprocessor
from lexchain.registry.chain import Chain
from lexchain.registry.registry import Registry
from lexchain.runtime.threads import thread_map
from lexchain.tasks.coding.centres import centres_of
from lexchain.tasks.coding.doubting import doubt_of, order_of

SUGGESTIONS = 5


@dataclass(frozen=True, eq=False)
class Lessons:
    """The codes of some of the file's `answers`, and then of `others`: so many `earlier` rows, and the book's words."""

    answers: np.ndarray
    others: Texts
    earlier: int
    targets: np.ndarray
    codes: int
    several: bool
    trials: np.ndarray


@dataclass(frozen=True, eq=False)
class Opinion:
    """For each answer: its `codes`, their margin, the `doubt` that they are right, and the best few, `ranked`."""

    codes: np.ndarray
    margins: np.ndarray
    doubt: np.ndarray
    ranked: np.ndarray
    chances: np.ndarray
    #: All answers, in the order in which to ask them.
    order: np.ndarray


@dataclass(frozen=True, eq=False)
class _OnFile(Training):
    """Training on features that were made once, from the whole file. A row's place is its place among those."""

    features: Any = field(default=None, repr=False)

    @property
    def ready(self) -> int:
        """Only the choice among several codes needs folds, and it is made again and again."""
        return 1

    def represent(self) -> tuple[Representation, Features]:
        return self._once("features", lambda: (self.representation, self.features[self.dataset.places]))


class Learner:
    def __init__(self, chain: Chain, registry: Registry, texts: Texts, rows: np.ndarray, seed: int) -> None:
        self.chain, self.registry, self.texts, self.rows, self.seed = chain, registry, texts, rows, seed
        self._made: tuple[Corpus, Representation, Features] | None = None
        self._made_for: tuple[Texts, int] = Texts(), 0
        self._guesses = np.zeros(len(texts), int)

    @cached_property
    def preprocessor(self) -> Preprocessor:
        return Preprocessor.of(self.chain, self.registry, self.seed)

    def learn(self, lessons: Lessons) -> tuple[Opinion, Predictor] | None:
        """None if there is too little to learn from."""
        if len(np.unique(codesets.pairs(lessons.targets)[1])) < 2:
            return None
        try:
            predictor = self._training(lessons).fit()
        except NoFeaturesError:
            return None
        codes, margins, ranked, scores = self._judge(predictor)
        unit = np.delete(margins, lessons.answers).sum() / max(len(margins) - len(lessons.answers), 1)
        doubt, self._guesses = doubt_of(margins, unit or 1, lessons.trials), ranked[:, 0].astype(int)
        order = order_of(doubt, self.rows, ranked, lessons.answers, self.seed)
        chances = scores if lessons.several else _chances(scores, doubt)
        ranked[~np.isin(ranked, predictor.seen)] = NONE
        arrays, kinds = (codes, margins, doubt, ranked, chances, order), ("i2", "f4", "f4", "i2", "f2", "i4")
        return Opinion(*map(np.astype, arrays, kinds)), predictor

    def _judge(self, predictor: Predictor) -> list[np.ndarray]:
        """Each answer's codes and margin, and its best few codes with their scores or, of several, their chances."""
        assert self._made
        (corpus, _, features), step = self._made, min(BATCH_ROWS, BATCH_SCORES // predictor.class_count)

        some = slice(0, len(self.texts), len(self.texts) // step + 1)
        centres = None if predictor.chooser else centres_of(predictor.answer(corpus, features[some]))

        def judge(start: int) -> tuple[np.ndarray, ...]:
            answers = predictor.answer(corpus, features[start : min(start + step, len(self.texts))])
            if centres:
                scores = answers.scores + answers.features @ centres
                answers = replace(answers, scores=scores, predicted=scores.argmax(axis=1))
            ranked, scores = highest(answers.choice.chances if answers.choice else answers.scores, SUGGESTIONS)
            ranked = np.take_along_axis(answers.choice.candidates, ranked, axis=1) if answers.choice else ranked
            return answers.given.reshape(len(ranked), -1), answers.margins, ranked, scores

        return list(map(codesets.stacked, zip(*thread_map(judge, range(0, len(self.texts), step)), strict=True)))

    def _training(self, lessons: Lessons) -> Training:
        places = np.append(lessons.answers, len(self.texts) + np.arange(len(lessons.others)))
        texts = self.texts.take(lessons.answers).followed_by(lessons.others)
        labels = Labels(np.arange(lessons.codes), "|" if lessons.several else None)
        targets = lessons.targets if lessons.several else lessons.targets[:, 0]
        rows = Dataset(texts, targets, labels, places, train_only=places >= len(self.texts) + lessons.earlier)
        # A representation may read the labels, so it is fitted again as they double, with guesses for the rest.
        if not self._made or self._made_for[0] != lessons.others or len(rows) > 2 * self._made_for[1]:
            guesses = np.append(self._guesses, np.zeros(len(lessons.others), int))
            guesses[places], self._made = rows.strata, None
            self._made, self._made_for = self._represent(lessons.others, guesses), (lessons.others, len(rows))
        corpus, representation, features = self._made
        classifier = self.chain.create(self.registry, "classifier", self.seed)
        return _OnFile(rows, corpus.take(places), representation, classifier, self.seed, features=features)

    def _represent(self, others: Texts, labels: np.ndarray) -> tuple[Corpus, Representation, Features]:
        corpus = self.preprocessor(self.texts.followed_by(others))
        representation = self.chain.create(self.registry, "representation", self.seed)
        return corpus, representation, calls.fit_transform(representation, corpus, np.unique_inverse(labels)[1])


def _chances(scores: np.ndarray, doubt: np.ndarray) -> np.ndarray:
    """The runners-up share the doubt, by their scores."""
    shares = np.exp(2 * (scores[:, 1:] - scores[:, 1:2]) / (scores[:, 1:2] - scores[:, -1:]).clip(1e-9))
    rest = doubt[:, None] * shares / shares.sum(axis=1, keepdims=True)
    return np.column_stack([1 - doubt, np.minimum(rest, 1 - doubt[:, None])])
