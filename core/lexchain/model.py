"""A trained chain: the one engine under the command line and the estimator."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from lexchain import calls
from lexchain.arrays import offsets_of
from lexchain.chain import Chain
from lexchain.corpus import Corpus
from lexchain.features import Features
from lexchain.gate.drift import Evidence, Verdict
from lexchain.gate.familiarity import Familiarity
from lexchain.gate.fingerprint import digest
from lexchain.gate.promise import REASONS, Promise
from lexchain.gate.scored import EMPTY, STEPS, UNKNOWN_WORDS, in_steps, record_type
from lexchain.inputs import batches
from lexchain.kinds import Reliability
from lexchain.predictor import Answers, Predictor
from lexchain.preprocessing import Preprocessor
from lexchain.registry import Registry
from lexchain.threads import thread_map

if TYPE_CHECKING:
    import polars as pl

# A batch holds at most this many rows, scores and characters, so that memory does not grow with the input.
BATCH_ROWS = 25_000
BATCH_SCORES = 2**23
BATCH_CHARACTERS = 2**22

#: Raw texts, or a corpus that the same tokenizer, stop words and stemmer made of them.
Texts = Sequence[str] | Corpus


@dataclass(frozen=True, eq=False)
class Model:
    chain: Chain
    registry: Registry
    classes: np.ndarray
    preprocessor: Preprocessor
    predictor: Predictor
    reliability: Reliability
    rows: int
    seed: int
    familiarity: Familiarity
    promise: Promise | None = None

    @property
    def class_names(self) -> list[str]:
        """The classes as a table spells them."""
        return [str(label) for label in self.classes.tolist()]

    def answer(self, texts: Texts) -> Answers:
        return self.predictor.answer(texts if isinstance(texts, Corpus) else self.preprocessor(texts))

    def confidence(self, answers: Answers) -> np.ndarray:
        return calls.confidence(self.reliability, answers)

    def each_batch(self, texts: Texts, use: Callable[[Answers], np.ndarray]) -> np.ndarray:
        """What `use` makes of the answers to the texts, a batch at a time, joined up."""
        written = texts.texts if isinstance(texts, Corpus) else texts

        def run(rows: slice) -> np.ndarray:
            return use(self.answer(texts.take(rows) if isinstance(texts, Corpus) else texts[rows]))

        most = min(BATCH_ROWS, BATCH_SCORES // len(self.classes))
        return np.concatenate(thread_map(run, batches(written, most, BATCH_CHARACTERS)))

    def predict(self, texts: Sequence[str]) -> np.ndarray:
        return self.classes[self.each_batch(texts, lambda answers: answers.predicted)]

    def probabilities(self, texts: Sequence[str]) -> np.ndarray:
        """Rows x classes, summing to 1. The answer's share is its confidence, where that can be the largest."""
        return self.each_batch(texts, lambda answers: _soften(answers.scores, self.confidence(answers)))

    def score(self, texts: Texts, top: int = 1, *, for_gate: bool = False) -> np.ndarray:
        """A record for each text, judged alone. Familiarity is measured if there is a promise, or `for_gate`."""
        top = min(top, len(self.classes))

        def record(answers: Answers) -> np.ndarray:
            scored = np.zeros(len(answers.predicted), record_type(top))
            confidence = self.confidence(answers)
            scored["confidence"], scored["classes"][:, 0] = in_steps(confidence), answers.predicted
            if top > 1:
                scored["classes"] = np.argsort(-answers.scores, axis=1, kind="stable")[:, :top]
            if self.promise or for_gate:
                familiarity, recognised = self.familiarity.measure(answers.corpus, answers.predicted)
                # New words matter less where the answer is sure without them, as in "what is a quokka?".
                scored["familiarity"] = in_steps(familiarity * confidence)
                scored["flaw"][~(recognised & _has_features(answers.features))] = UNKNOWN_WORDS
            scored["flaw"][~np.fromiter(map(bool, map(str.strip, answers.corpus.texts)), bool)] = EMPTY
            return scored

        return self.each_batch(texts, record)

    def evidence(self, texts: Texts, scored: np.ndarray) -> Evidence:
        """What these rows add to the verdict on their batch."""
        is_certified = self.promise and self.promise.terms.batch
        written = texts.texts if isinstance(texts, Corpus) else texts
        return Evidence.of(scored, digest(written) if is_certified else 0)

    def judge(self, evidence: Evidence) -> Verdict:
        return self.promise.judge(evidence) if self.promise else Verdict("unchecked")

    def columns(self, scored: np.ndarray, verdict: Verdict) -> "pl.DataFrame":
        """The columns that `predict` adds, given the verdict on the whole batch. A blank text gets no label."""
        import polars as pl

        classes, written = pl.Series(self.classes.tolist()), pl.Series(scored["flaw"] != EMPTY)
        labels = [classes.gather(column) for column in scored["classes"].T]
        runners_up = {f"predicted_{place}": column for place, column in enumerate(labels[1:], 2)}
        coded = pl.DataFrame({"predicted": labels[0], "confidence": scored["confidence"] / STEPS, **runners_up})
        coded = coded.select(pl.when(written).then(pl.all()).name.keep())
        if self.promise:
            reasons = self.promise.reasons(scored, verdict)
            coded.insert_column(2, pl.Series("decision", ["accept", "review"]).gather(reasons.clip(max=1)))
            coded.insert_column(3, pl.Series("reason", REASONS).gather(reasons))
        return coded

    def decide(self, texts: Texts, top: int = 1) -> tuple["pl.DataFrame", Verdict]:
        """Score and judge a batch that fits in memory."""
        scored = self.score(texts, top)
        verdict = self.judge(self.evidence(texts, scored))
        return self.columns(scored, verdict), verdict

    def code(self, texts: Texts, top: int = 1) -> "pl.DataFrame":
        return self.decide(texts, top)[0]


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
