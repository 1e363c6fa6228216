"""From people's decisions so far to the model's opinion of every distinct answer."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from lexchain.contracts import calls
from lexchain.contracts.kinds import Representation
from lexchain.contracts.predictor import Answers, Predictor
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

SUGGESTIONS = 5
#: Each answer that is torn between the same two codes as a less sure one loses this share of its priority.
SAMENESS = 0.1
#: An answer with more than this share of the rows would be drawn in an audit anyway.
HEAVY = 1 / 300


@dataclass(frozen=True, eq=False)
class Lessons:
    """The codes of some of the file's `answers`, then of `others`: so many `earlier` rows, and the book's words."""

    answers: np.ndarray
    others: Texts
    earlier: int
    targets: np.ndarray
    codes: int
    several: bool


@dataclass(frozen=True, eq=False)
class Opinion:
    """For each answer: its `codes`, the `doubt` that they are right, and the best few codes, `ranked`."""

    codes: np.ndarray
    doubt: np.ndarray
    ranked: np.ndarray
    chances: np.ndarray
    #: All answers, in the order in which to ask them.
    order: np.ndarray
    lessons: Any


@dataclass(frozen=True, eq=False)
class _OnFile(Training):
    """Training on features that were made once, from the whole file. A row's place is its place among those."""

    features: Any = field(default=None, repr=False)

    def represent(self) -> tuple[Representation, Features]:
        return self._once("features", lambda: (self.representation, self.features[self.dataset.places]))


class Learner:
    def __init__(self, chain: Chain, registry: Registry, texts: Texts, rows: np.ndarray, seed: int) -> None:
        self.chain, self.registry, self.texts, self.rows, self.seed = chain, registry, texts, rows, seed
        self._made: tuple[Corpus, Representation, Features] | None = None
        self._made_for: tuple[Texts, int] = Texts(), 0
        self._guesses = np.zeros(len(texts), int)

    def learn(self, lessons: Lessons) -> tuple[Opinion, Predictor] | None:
        """None if there is too little to learn from."""
        if len(np.unique(codesets.pairs(lessons.targets)[1])) < 2:
            return None
        try:
            training = self._training(lessons)
            predictor = training.fit()
        except NoFeaturesError:
            return None
        reliability = self.chain.create(self.registry, "reliability", self.seed)
        with calls.blaming(reliability):
            reliability.cross_fit(training)

        def judge(rows: slice) -> tuple[np.ndarray, ...]:
            answers = predictor.answer(corpus.take(rows), features[rows])
            confidence = calls.confidence(reliability, answers)
            best, chances = _ranked(answers, confidence)
            ranked = np.where(np.isin(best, predictor.seen), best, NONE), chances
            return answers.given.reshape(len(confidence), -1), 1 - confidence, *ranked

        assert self._made
        (corpus, _, features), step = self._made, min(BATCH_ROWS, BATCH_SCORES // lessons.codes)
        parts = thread_map(
            judge, (slice(at, min(at + step, len(self.texts))) for at in range(0, len(self.texts), step))
        )
        codes, doubt, ranked, chances = map(codesets.stacked, zip(*parts, strict=True))
        self._guesses = ranked[:, 0].astype(int)
        small = codes.astype(np.int16), doubt.astype(np.float32), ranked.astype(np.int16), chances.astype(np.float16)
        return Opinion(*small, self._order(doubt, ranked, lessons), len(lessons.targets)), predictor

    def _order(self, doubt: np.ndarray, ranked: np.ndarray, lessons: Lessons) -> np.ndarray:
        """The most wrong rows to be expected come first, but not many of one kind together."""
        priority = np.where(self.rows > max(HEAVY * self.rows.sum(), 1), 1, doubt) * self.rows
        priority[lessons.answers] = 0
        luck = np.random.default_rng([self.seed, 0]).permutation(len(doubt))
        kinds = np.sort(ranked[:, :2], axis=1) @ [lessons.codes, 1]
        by_kind = np.lexsort((luck, -priority, kinds))
        ahead = np.arange(len(doubt)) - np.searchsorted(kinds[by_kind], kinds[by_kind])
        priority[by_kind] *= 1 - SAMENESS * np.minimum(ahead, 3)
        return np.lexsort((luck, -priority)).astype(np.int32)

    def _training(self, lessons: Lessons) -> Training:
        places = np.append(lessons.answers, len(self.texts) + np.arange(len(lessons.others)))
        texts = self.texts.take(lessons.answers).followed_by(lessons.others)
        labels = Labels(np.arange(lessons.codes), "|" if lessons.several else None)
        targets = lessons.targets if lessons.several else lessons.targets[:, 0]
        rows = Dataset(texts, targets, labels, places, train_only=places >= len(self.texts) + lessons.earlier)
        # A representation may read the labels, so it is fitted again as they double, with guesses for the rest.
        if not self._made or self._made_for[0] != lessons.others or len(rows) > 2 * self._made_for[1]:
            guesses = np.append(self._guesses, np.zeros(len(lessons.others), int))
            guesses[places] = rows.strata
            corpus, self._made = self.preprocessor(self.texts.followed_by(lessons.others)), None
            representation = self.chain.create(self.registry, "representation", self.seed)
            features = calls.fit_transform(representation, corpus, np.unique_inverse(guesses)[1])
            self._made, self._made_for = (
                (corpus, representation, Features(features.blocks)),
                (lessons.others, len(rows)),
            )
        corpus, representation, features = self._made
        classifier = self.chain.create(self.registry, "classifier", self.seed)
        features = Features(features.blocks, corpus.texts)
        return _OnFile(rows, corpus.take(places), representation, classifier, self.seed, features=features)

    @cached_property
    def preprocessor(self) -> Preprocessor:
        return Preprocessor.of(self.chain, self.registry, self.seed)


def _ranked(answers: Answers, confidence: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The best few codes, and a rough chance for each."""
    if answers.choice:
        order, chances = highest(answers.choice.chances, SUGGESTIONS)
        return np.take_along_axis(answers.choice.candidates, order, axis=1), chances
    ranked, scores = highest(answers.scores, SUGGESTIONS)
    shares = np.exp(2 * (scores[:, 1:] - scores[:, 1:2]) / (scores[:, 1:2] - scores[:, -1:]).clip(1e-9))
    rest = (1 - confidence)[:, None] * shares / shares.sum(axis=1, keepdims=True)
    return ranked, np.column_stack([confidence, np.minimum(rest, confidence[:, None])])
