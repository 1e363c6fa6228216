"""A trained chain: the one engine under every face."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from lexchain.contracts import calls
from lexchain.contracts.kinds import Reliability
from lexchain.contracts.predictor import Answers, Predictor
from lexchain.data import codesets
from lexchain.data.codesets import NONE
from lexchain.data.dataset import Headers
from lexchain.data.keys import text_keys
from lexchain.data.labels import Labels
from lexchain.data.ranking import highest
from lexchain.data.texts import Texts, batches
from lexchain.errors import LexchainError, listed
from lexchain.gate.batch import digest
from lexchain.gate.drift import Evidence, Verdict
from lexchain.gate.promise import Promise
from lexchain.model.decisions import Decisions, Reason
from lexchain.model.overrules import Audit, Rules
from lexchain.model.preprocessing import Preprocessor
from lexchain.model.scrutiny import Scrutiny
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
    """Its methods take clean texts. A model with context needs `Texts` with the columns in `headers`."""

    chain: Chain
    registry: Registry
    labels: Labels
    preprocessor: Preprocessor
    predictor: Predictor
    reliability: Reliability
    scrutiny: Scrutiny
    rows: int
    seed: int
    headers: Headers = Headers()
    #: No held-out row backs its confidence.
    guesses: bool = False
    promise: Promise | None = None
    audit: Audit | None = None

    @cached_property
    def rules(self) -> Rules | None:
        return Rules.of(self.labels)

    def answer(self, texts: Sequence[str]) -> Answers:
        return self.predictor.answer(self.preprocessor(texts))

    def each_batch(self, texts: Sequence[str], use: Callable[[Answers], T]) -> list[T]:
        """What `use` makes of the answers to the texts, a batch at a time."""
        whole = Texts.of(texts)
        if missing := [name for name in self.headers.context if name not in whole.columns]:
            raise LexchainError(f"The model also needs the context {listed(missing)} of each text.")
        parts = list(batches(whole, min(BATCH_ROWS, BATCH_SCORES // len(self.labels)), BATCH_CHARACTERS))
        return thread_map(lambda rows: use(self.answer(whole if len(parts) == 1 else whole.take(rows))), parts)

    def numbers(self, texts: Sequence[str]) -> np.ndarray:
        """Each text's answer as numbers in `labels`, without the work of a confidence."""
        answers = codesets.stacked(self.each_batch(texts, lambda answers: answers.given))
        return codesets.with_rows(answers, *self.rules.find(text_keys(texts))) if self.rules else answers

    def predict(self, texts: Sequence[str]) -> Any:
        return self.labels.in_kind(self.numbers(texts))

    def probabilities(self, texts: Sequence[str]) -> np.ndarray:
        """Rows x classes. With one label a row they sum to 1, and the answer's is its confidence if that can be."""
        return np.concatenate(self.each_batch(texts, lambda answers: self._decide(answers, 1, True).chances))

    def decide(self, texts: Sequence[str], top: int = 1, *, chances: bool = False) -> Decisions:
        """Each text judged alone, with `top` - 1 runners-up and, on request, every class's chance."""
        if not isinstance(top, int | np.integer) or top < 1:
            raise LexchainError(f"top is the number of labels to give for each text: at least 1, not {top!r}.")
        if top > 1 and self.labels.several:
            raise LexchainError("With several codes a row there is no runner-up. Use --wide for each code's chance.")
        decisions = Decisions.joined(self.each_batch(texts, lambda answers: self._decide(answers, top, chances)))
        if self.audit:
            decisions = decisions.at_least(Reason.CONTRADICTED * self.audit.contradicts(decisions))
        return decisions.gated(self.promise) if self.promise else decisions

    def evidence(self, texts: Sequence[str], decisions: Decisions) -> Evidence:
        """What these rows add to the verdict on their batch."""
        is_certified = self.promise and self.promise.terms.batch
        return decisions.evidence(digest(Texts.of(texts).with_context()) if is_certified else 0)

    def judge(self, evidence: Evidence) -> Verdict:
        return self.promise.judge(evidence) if self.promise else Verdict("unchecked")

    def _decide(self, answers: Answers, top: int, chances: bool) -> Any:
        confidence = calls.confidence(self.reliability, answers)
        decisions = self.scrutiny.decide(answers, confidence, *self.scrutiny.signals(answers))
        if top > 1:
            ranked = highest(answers.scores, top)[0]
            ranked[:, len(self.predictor.seen) :] = ranked[decisions.reasons == Reason.EMPTY] = NONE
            decisions = replace(decisions, others=ranked[:, 1:])
        if chances and self.predictor.chooser and answers.choice:
            decisions = replace(decisions, chances=self.predictor.chooser.every_chance(answers.scores, answers.choice))
        elif chances:
            decisions = replace(decisions, chances=_soften(answers.scores, decisions.confidence))
        return decisions.overruled(*self.rules.find(decisions.keys), Reason.RULE) if self.rules else decisions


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
