"""A trained chain: the one engine under the command line and the estimator."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from lexchain.contracts import calls
from lexchain.contracts.kinds import Reliability
from lexchain.contracts.predictor import Answers, Predictor
from lexchain.data.arrays import offsets_of
from lexchain.data.features import Features
from lexchain.data.labels import NONE, Labels
from lexchain.data.texts import batches
from lexchain.errors import LexchainError
from lexchain.gate.batch import digest
from lexchain.gate.drift import Evidence, Verdict
from lexchain.gate.familiarity import Familiarity
from lexchain.gate.promise import Promise
from lexchain.gate.steps import in_steps
from lexchain.model.decisions import Decisions, Reason
from lexchain.model.preprocessing import Preprocessor
from lexchain.registry.chain import Chain
from lexchain.registry.registry import Registry
from lexchain.runtime.threads import thread_map

# A batch holds at most this many rows, scores and characters, so that memory does not grow with the input.
BATCH_ROWS = 25_000
BATCH_SCORES = 2**23
BATCH_CHARACTERS = 2**22

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Model:
    chain: Chain
    registry: Registry
    labels: Labels
    preprocessor: Preprocessor
    predictor: Predictor
    reliability: Reliability
    rows: int
    seed: int
    familiarity: Familiarity
    promise: Promise | None = None

    def answer(self, texts: Sequence[str]) -> Answers:
        return self.predictor.answer(self.preprocessor(texts))

    def each_batch(self, texts: Sequence[str], use: Callable[[Answers], T]) -> list[T]:
        """What `use` makes of the answers to the texts, a batch at a time."""
        most = min(BATCH_ROWS, BATCH_SCORES // len(self.labels))
        return thread_map(lambda rows: use(self.answer(texts[rows])), batches(texts, most, BATCH_CHARACTERS))

    def predict(self, texts: Sequence[str]) -> np.ndarray:
        return self.labels.classes[np.concatenate(self.each_batch(texts, lambda answers: answers.predicted))]

    def probabilities(self, texts: Sequence[str]) -> np.ndarray:
        """Rows x classes, summing to 1. The answer's share is its confidence, where that can be the largest."""
        parts = self.each_batch(texts, lambda got: _soften(got.scores, calls.confidence(self.reliability, got)))
        return np.concatenate(parts)

    def decide(self, texts: Sequence[str], top: int = 1, *, for_gate: bool = False) -> Decisions:
        """Each text judged alone. Familiarity is measured if there is a promise, or `for_gate`."""
        if not isinstance(top, int | np.integer) or top < 1:
            raise LexchainError(f"top is the number of labels to give for each text: at least 1, not {top!r}.")
        parts = self.each_batch(texts, lambda answers: self._decide(answers, top, for_gate or bool(self.promise)))
        return Decisions.joined(parts).gated(self.promise) if self.promise else Decisions.joined(parts)

    def evidence(self, texts: Sequence[str], decisions: Decisions) -> Evidence:
        """What these rows add to the verdict on their batch."""
        return decisions.evidence(digest(texts) if self.promise and self.promise.terms.batch else 0)

    def judge(self, evidence: Evidence) -> Verdict:
        return self.promise.judge(evidence) if self.promise else Verdict("unchecked")

    def _decide(self, answers: Answers, top: int, for_gate: bool) -> Decisions:
        confidence = calls.confidence(self.reliability, answers)
        classes = answers.predicted[:, None].astype(np.int32)
        if top > 1:
            classes = np.argsort(-answers.scores, axis=1, kind="stable")[:, :top].astype(np.int32)
            classes[:, len(self.predictor.seen) :] = NONE
        familiarity, reasons = np.zeros(len(classes)), np.zeros(len(classes), np.int8)
        if for_gate:
            familiarity, recognised = self.familiarity.measure(answers.corpus, answers.predicted)
            reasons[~(recognised & _has_features(answers.features))] = Reason.UNKNOWN_WORDS
        blank = ~np.fromiter(map(bool, map(str.strip, answers.corpus.texts)), bool)
        classes[blank], reasons[blank] = NONE, Reason.EMPTY
        # New words matter less where the answer is sure without them, as in "what is a quokka?".
        return Decisions(classes, in_steps(confidence), in_steps(familiarity * confidence), reasons)


def _has_features(features: Features) -> np.ndarray:
    found = np.zeros(len(features), bool)
    for block in features.blocks:
        found |= np.diff(offsets_of(block.left.data != 0)[block.left.indptr]) > 0
    return found


def _soften(scores: np.ndarray, confidence: np.ndarray) -> np.ndarray:
    """The softmax of each row, at the temperature that gives its best class this share."""
    gaps = scores.astype(np.float64) - scores.max(axis=1, keepdims=True)
    gaps /= np.maximum(-gaps.min(axis=1, keepdims=True), 1e-300)
    # The best class cannot have less than an even share, or more than its share among those that tie with it.
    ties = (gaps == 0).sum(axis=1)
    target = -np.log(np.minimum(np.maximum(confidence, 1.001 / gaps.shape[1]), (1 - 1e-9) / ties))
    sharpness = np.zeros(len(gaps))
    shares = np.ones_like(gaps)
    # Newton's method on log(sum(exp(sharpness * gaps))), which is convex, so it never overshoots.
    moving = np.flatnonzero(ties < gaps.shape[1])
    while len(moving):
        mass = shares[moving].sum(axis=1)
        excess = np.log(mass) - target[moving]
        sharpness[moving] -= excess * mass / (shares[moving] * gaps[moving]).sum(axis=1)
        shares[moving] = np.exp(gaps[moving] * sharpness[moving, None])
        moving = moving[excess > 1e-5]
    return shares / shares.sum(axis=1, keepdims=True)
