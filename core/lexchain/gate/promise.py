"""A threshold, the rows that back it, and the decisions that follow."""

from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from lexchain.gate import drift
from lexchain.gate.batch import batch_name
from lexchain.gate.drift import Evidence, Verdict
from lexchain.gate.seal import Draw
from lexchain.gate.steps import STEPS
from lexchain.gate.target import Target
from lexchain.gate.threshold import at_or_above, choose_threshold

OTHER_TARGETS = (0.01, 0.02, 0.05, 0.1, 0.2)

Basis = Literal["held_out", "file", "sample"]


class Terms(BaseModel):
    """What is promised and on what grounds, as a model's manifest states it."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    max_error: float = Field(ge=1e-9, lt=1)
    confidence: float = Field(ge=0.5, lt=1)
    #: The least confidence that is accepted. None if the rows cannot support the target.
    threshold: float | None = Field(ge=0, le=1)
    basis: Basis
    grouped: bool
    #: The name of the batch that a sample was drawn from.
    batch: str | None = Field(pattern="^b[0-9a-f]{16}$")
    calibration_rows: int = Field(ge=0, lt=2**53)
    expected_share: float = Field(ge=0, le=1)
    #: The share that could be accepted if the errors seen in these rows were the true rates.
    plausible_share: float = Field(ge=0, le=1)
    #: Other maximum errors, each with the share that it would have accepted.
    estimates: list[tuple[float, float]] = Field(max_length=len(OTHER_TARGETS))

    @property
    def target(self) -> Target:
        return Target(self.max_error, self.confidence)


@dataclass(frozen=True, eq=False)
class Promise:
    terms: Terms
    reference: Evidence

    @classmethod
    def calibrate(
        cls,
        standings: np.ndarray,
        wrong: np.ndarray,
        reference: Evidence,
        target: Target,
        basis: Basis,
        grouped: bool = False,
        draw: Draw | None = None,
    ) -> Self:
        """From independent rows in random order. A row's standing is the highest threshold that accepts it."""
        starts = np.array(draw.starts) if draw else None
        accepted, errors = at_or_above(standings), at_or_above(standings[wrong])
        shares = accepted / max(len(standings), 1)

        def outcome(max_error: float) -> tuple[float | None, float]:
            step = choose_threshold(standings, wrong, Target(max_error, target.confidence), starts)
            return (None, 0.0) if step is None else (step / STEPS, shares[step])

        threshold, share = outcome(target.max_error)
        terms = Terms(
            max_error=target.max_error,
            confidence=target.confidence,
            threshold=threshold,
            basis=basis,
            grouped=grouped,
            batch=draw.batch if draw else None,
            calibration_rows=len(standings),
            expected_share=share,
            plausible_share=shares[errors <= target.max_error * accepted].max(initial=0),
            estimates=[(other, outcome(other)[1]) for other in OTHER_TARGETS if other != target.max_error],
        )
        return cls(terms, reference)

    def judge(self, batch: Evidence) -> Verdict:
        """The verdict on a whole batch."""
        if self.terms.threshold is None:
            return Verdict("unchecked")
        if self.terms.batch == batch_name(batch.digest):
            return Verdict("not_detected", is_certified_batch=True)
        return drift.compare(self.reference, batch, self.terms.max_error)

    def accepts(self, standings: np.ndarray) -> np.ndarray:
        """Which rows pass the threshold, whatever the drift."""
        threshold = self.terms.threshold
        return standings >= (STEPS + 1 if threshold is None else round(threshold * STEPS))

    def to_parts(self) -> dict[str, np.ndarray]:
        return {"confidence": self.reference.confidence, "familiarity": self.reference.familiarity}

    @classmethod
    def from_parts(cls, terms: Any, confidence: np.ndarray, familiarity: np.ndarray) -> Self:
        checked = Terms.model_validate(terms)
        for counts in (confidence, familiarity):
            is_sound = counts.dtype == np.int64 and counts.shape == (STEPS + 1,) and counts.min() >= 0
            if not is_sound or not sum(counts.tolist()) == confidence.sum() <= checked.calibration_rows:
                raise ValueError("its promise does not fit its calibration rows")
        return cls(checked, Evidence(confidence, familiarity))
