"""What a model decided about some texts, as plain arrays."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Self

import numpy as np

from lexchain.gate.drift import Evidence, Verdict
from lexchain.gate.promise import Promise
from lexchain.gate.steps import STEPS


class Reason(IntEnum):
    """Why a row goes to review. Where several hold, the last one is given."""

    NONE = 0
    UNSURE = 1
    UNKNOWN_WORDS = 2
    DRIFT = 3
    NO_PROMISE = 4
    EMPTY = 5


@dataclass(frozen=True, eq=False)
class Decisions:
    """`classes` has each row's best few, best first, or NONE. `steps` is its confidence, from 0 to STEPS."""

    classes: np.ndarray
    steps: np.ndarray
    familiarity: np.ndarray
    reasons: np.ndarray

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        if len(parts) == 1:
            return parts[0]
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))

    def __len__(self) -> int:
        return len(self.steps)

    @property
    def best(self) -> np.ndarray:
        return self.classes[:, 0]

    @property
    def confidence(self) -> np.ndarray:
        return self.steps / STEPS

    @property
    def accepted(self) -> np.ndarray:
        return self.reasons == Reason.NONE

    @property
    def standings(self) -> np.ndarray:
        """The highest threshold that accepts each row: its confidence, or -1 if it has another flaw."""
        return np.where(self.reasons <= Reason.UNSURE, self.steps, -1)

    def evidence(self, digest: int = 0) -> Evidence:
        """What these rows add to the verdict on their batch."""
        written = self.reasons != Reason.EMPTY
        return Evidence.of(self.steps[written], self.familiarity[written], digest)

    def gated(self, promise: Promise) -> Self:
        """With the rows that the promise does not cover sent to review, each judged alone."""
        if promise.terms.threshold is None:
            return self._at_least(Reason.NO_PROMISE)
        return self._at_least(Reason.UNSURE * ~promise.accepts(self.standings))

    def under(self, verdict: Verdict) -> Self:
        """Given the verdict on the whole batch."""
        return self._at_least(Reason.DRIFT) if verdict.drifted else self

    def _at_least(self, reasons: np.ndarray | int) -> Self:
        return replace(self, reasons=np.maximum(self.reasons, reasons).astype(np.int8))
