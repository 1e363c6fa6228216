"""A trained chain: the one engine under the command line and the estimator."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from lexchain import calls
from lexchain.chain import Chain
from lexchain.kinds import Reliability
from lexchain.predictor import Answers, Predictor
from lexchain.preprocessing import Preprocessor
from lexchain.registry import Registry

if TYPE_CHECKING:
    import polars as pl

# A batch holds at most this many rows, scores and characters, so that memory does not grow with the input.
BATCH_ROWS = 25_000
BATCH_SCORES = 2**23
BATCH_CHARACTERS = 2**22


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

    @property
    def class_names(self) -> list[str]:
        """The classes as a table spells them."""
        return [str(label) for label in self.classes.tolist()]

    def answer(self, texts: Sequence[str]) -> Answers:
        return self.predictor.answer(self.preprocessor(texts))

    def confidence(self, answers: Answers) -> np.ndarray:
        return calls.confidence(self.reliability, answers)

    def each_batch(self, texts: Sequence[str], use: Callable[[Answers], np.ndarray]) -> np.ndarray:
        """What `use` makes of the answers to the texts, a batch at a time, joined up."""
        return np.concatenate([use(self.answer(batch)) for batch in self._batches(texts)])

    def _batches(self, texts: Sequence[str]) -> Iterator[Sequence[str]]:
        rows = min(BATCH_ROWS, BATCH_SCORES // len(self.classes))
        start = 0
        while True:
            batch = texts[start : start + rows]
            while len(batch) > 1 and sum(map(len, batch)) > BATCH_CHARACTERS:
                batch = batch[: len(batch) // 2]
            yield batch
            if (start := start + len(batch)) >= len(texts):
                return

    def predict(self, texts: Sequence[str]) -> np.ndarray:
        return self.classes[self.each_batch(texts, lambda answers: answers.predicted)]

    def probabilities(self, texts: Sequence[str]) -> np.ndarray:
        """Rows x classes, summing to 1. The answer's share is its confidence, where that can be the largest."""
        return self.each_batch(texts, lambda answers: _soften(answers.scores, self.confidence(answers)))

    def code(self, texts: Sequence[str], top: int = 1) -> "pl.DataFrame":
        """The columns that `predict` adds. A blank text gets no label."""
        import polars as pl

        top = min(top, len(self.classes))

        def rank(answers: Answers) -> np.ndarray:
            ranked = np.empty(len(answers.predicted), [("confidence", float), ("classes", np.int32, (top,))])
            ranked["confidence"], ranked["classes"][:, 0] = self.confidence(answers), answers.predicted
            if top > 1:
                ranked["classes"] = np.argsort(-answers.scores, axis=1, kind="stable")[:, :top]
            return ranked

        ranked = self.each_batch(texts, rank)
        classes = pl.Series(self.classes.tolist())
        labels = [classes.gather(column) for column in ranked["classes"].T]
        runners_up = {f"predicted_{place}": column for place, column in enumerate(labels[1:], 2)}
        coded = pl.DataFrame({"predicted": labels[0], "confidence": ranked["confidence"], **runners_up})
        written = pl.Series(np.fromiter(map(bool, map(str.strip, texts)), bool, len(texts)))
        return coded.select(pl.when(written).then(pl.all()).name.keep())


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
