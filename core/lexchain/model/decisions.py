"""What a model decided about some texts, as plain arrays."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Any, Self

import numpy as np

from lexchain.data import codesets
from lexchain.data.labels import Labels
from lexchain.gate.drift import Evidence, Verdict
from lexchain.gate.promise import Promise
from lexchain.gate.steps import STEPS


class Reason(IntEnum):
    """Why a row goes to review or, for the last two, why it need not. Where several hold, the last one counts."""

    NONE = 0
    UNSURE = 1
    #: People gave this text another answer. A table calls that `unsure` too.
    CONTRADICTED = 2
    UNFAMILIAR = 3
    UNKNOWN_WORDS = 4
    DRIFT = 5
    NO_PROMISE = 6
    EMPTY = 7
    UNCODABLE = 8
    RULE = 9
    AUDITED = 10

    @property
    def decision(self) -> str:
        return {Reason.NONE: "accept", Reason.AUDITED: "accept", Reason.RULE: "rule"}.get(self, "review")

    @property
    def shown(self) -> str | None:
        return None if self.decision != "review" else "unsure" if self is Reason.CONTRADICTED else self.name.lower()


@dataclass(frozen=True, eq=False)
class Decisions:
    #: Each row's class, NONE for a blank text. With several codes, a matrix as in `codesets`.
    best: np.ndarray
    #: Confidence and familiarity, from 0 to STEPS.
    steps: np.ndarray
    familiarity: np.ndarray
    reasons: np.ndarray
    #: Each text's key, and its place among the training texts, or -1 for a new one.
    keys: np.ndarray
    seen: np.ndarray
    #: On request: the runners-up, best first, and rows x codes with each one's chance.
    others: np.ndarray | None = None
    chances: np.ndarray | None = None

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        if len(parts) == 1:
            return parts[0]
        fields: Any = zip(*(vars(part).values() for part in parts), strict=True)
        joined: list[Any] = [None if arrays[0] is None else codesets.stacked(arrays) for arrays in fields]
        return cls(*joined)

    def take(self, rows: np.ndarray | slice) -> Self:
        return replace(self, **{name: array[rows] for name, array in vars(self).items() if array is not None})

    def __len__(self) -> int:
        return len(self.steps)

    @property
    def confidence(self) -> np.ndarray:
        return self.steps / STEPS

    @property
    def accepted(self) -> np.ndarray:
        """The rows that the promise covers: not those of a rule."""
        return (self.reasons == Reason.NONE) | (self.reasons == Reason.AUDITED)

    @property
    def judged(self) -> np.ndarray:
        """The rows that the model answered: those with a text, and no rule."""
        return self.reasons < Reason.EMPTY

    @property
    def standings(self) -> np.ndarray:
        """The highest threshold that accepts each row: its confidence, or -1 if it has another flaw."""
        return np.where(self.reasons <= Reason.UNSURE, self.steps, -1)

    def right(self, targets: np.ndarray) -> np.ndarray:
        return Labels.right(self.best, targets) & (self.reasons != Reason.EMPTY)

    def evidence(self, digest: int = 0) -> Evidence:
        """What these rows add to the verdict on their batch. Only new texts can show drift."""
        new = self.judged & (self.seen < 0)
        return Evidence.of(self.steps[new], self.familiarity[new], digest)

    def gated(self, promise: Promise) -> Self:
        """With the rows that the promise does not cover sent to review, each judged alone."""
        refused = ~promise.accepts(self.standings, self.seen)
        return self.at_least(refused * (Reason.NO_PROMISE if promise.terms.threshold is None else Reason.UNSURE))

    def under(self, verdict: Verdict) -> Self:
        """Given the verdict on the whole batch."""
        return self.at_least(Reason.DRIFT) if verdict.drifted else self

    def at_least(self, reasons: np.ndarray | int) -> Self:
        return replace(self, reasons=np.maximum(self.reasons, reasons).astype(np.int8))

    def overruled(self, rows: np.ndarray, answers: np.ndarray, reason: Reason) -> Self:
        """With these rows given answers that are certain."""
        if not len(rows):
            return self
        best, steps, reasons = codesets.with_rows(self.best, rows, answers), self.steps.copy(), self.reasons.copy()
        steps[rows], reasons[rows] = STEPS, reason
        chances = None if self.chances is None else self.chances.copy()
        if chances is not None:
            chances[rows] = codesets.as_matrix(np.where(answers < chances.shape[1], answers, -1), chances.shape[1])
        others = None if self.others is None else codesets.with_rows(self.others, rows, self.others[rows] * 0 - 1)
        return replace(self, best=best, steps=steps, reasons=reasons, chances=chances, others=others)
