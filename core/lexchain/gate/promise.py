"""A threshold, the rows that back it, and the decisions that follow."""

from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from lexchain.gate import drift
from lexchain.gate.batch import batch_name
from lexchain.gate.drift import Evidence, Verdict
from lexchain.gate.steps import STEPS
from lexchain.gate.target import Target
from lexchain.gate.threshold import at_or_above, choose_threshold, lowest_passing

OTHER_TARGETS = (0.01, 0.02, 0.05, 0.1, 0.2)

#: Where new and repeated texts are both tested, the repeated ones get this share of the risk.
REPEATS_RISK = 0.2

Basis = Literal["cross_validated", "held_out", "file", "sample"]


class Terms(BaseModel):
    """What is promised and on what grounds, as a model's manifest states it."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    max_error: float = Field(ge=1e-9, lt=1)
    confidence: float = Field(ge=0.5, lt=1)
    #: The least confidence at which a new text is accepted. None if the rows cannot support the target.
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
    #: The rows that back the promise for texts that training has seen, and the share of them that was accepted.
    repeat_rows: int = Field(default=0, ge=0, lt=2**53)
    repeat_share: float = Field(default=0, ge=0, le=1)

    @property
    def target(self) -> Target:
        return Target(self.max_error, self.confidence)


@dataclass(frozen=True, eq=False)
class Stratum:
    """Independent rows in random order. A row's standing is the highest threshold that accepts it.

    `starts` are where the tests begin, if that is known without the rows' labels. Rows that are not quite
    independent allow no `exact` test.
    """

    standings: np.ndarray
    wrong: np.ndarray
    starts: np.ndarray | None = None
    exact: bool = True

    def outcome(self, target: Target) -> tuple[int | None, float]:
        """The threshold, if any, and the share of the rows that it accepts."""
        if self.exact:
            step = choose_threshold(self.standings, self.wrong, target, self.starts)
        else:
            step = lowest_passing(self.standings, self.wrong, target)
        return (None, 0.0) if step is None else (step, float((self.standings >= step).mean()))

    def plausible_share(self, max_error: float) -> float:
        accepted, errors = at_or_above(self.standings), at_or_above(self.standings[self.wrong])
        return float(accepted[errors <= max_error * accepted].max(initial=0) / max(len(self.wrong), 1))


def prove(
    new: Stratum, repeats: Stratum, rate: float, target: Target, risk: float, **grounds: Any
) -> tuple[Terms, int | None]:
    """The terms, and the threshold for repeated texts. Each kind of text must meet the target by itself.

    `rate` is the share of rows that repeat a text. The tests may take the share `risk` of the target's.
    """
    is_tested = [len(stratum.wrong) >= target.with_risk(risk).least_rows for stratum in (new, repeats)]
    for_repeats = REPEATS_RISK if all(is_tested) else float(is_tested[1])

    def outcome(max_error: float) -> tuple[int | None, int | None, float, float]:
        asked = Target(max_error, target.confidence)
        (step, share), (repeat_step, repeat_share) = (
            stratum.outcome(asked.with_risk(risk * part)) if part else (None, 0.0)
            for stratum, part in ((new, 1 - for_repeats), (repeats, for_repeats))
        )
        return step, repeat_step, repeat_share, (1 - rate) * share + rate * repeat_share

    step, repeat_step, repeat_share, share = outcome(target.max_error)
    terms = Terms(
        max_error=target.max_error,
        confidence=target.confidence,
        threshold=None if step is None else step / STEPS,
        calibration_rows=len(new.wrong),
        expected_share=min(share, 1),
        plausible_share=new.plausible_share(target.max_error),
        estimates=[(other, outcome(other)[-1]) for other in OTHER_TARGETS if other != target.max_error],
        repeat_rows=len(repeats.wrong),
        repeat_share=repeat_share,
        **grounds,
    )
    return terms, repeat_step


@dataclass(frozen=True, eq=False)
class Promise:
    """`reference` describes the new texts that back it. `trusted` marks the training texts that it covers."""

    terms: Terms
    reference: Evidence
    trusted: np.ndarray

    def judge(self, batch: Evidence) -> Verdict:
        """The verdict on a whole batch."""
        if self.terms.batch == batch_name(batch.digest):
            return Verdict("not_detected", is_certified_batch=True)
        if not self.terms.expected_share:
            return Verdict("unchecked")
        return drift.compare(self.reference, batch, self.terms.max_error)

    def accepts(self, standings: np.ndarray, seen: np.ndarray) -> np.ndarray:
        """Which rows it covers, whatever the drift. `seen` is each row's place among the training texts, or -1."""
        threshold = self.terms.threshold
        accepted = standings >= (STEPS + 1 if threshold is None else round(threshold * STEPS))
        accepted[seen >= 0] = self.trusted[seen[seen >= 0]] & (standings[seen >= 0] >= 0)
        return accepted

    def to_parts(self) -> dict[str, np.ndarray]:
        counts = {"confidence": self.reference.confidence, "familiarity": self.reference.familiarity}
        return counts | {"trusted": self.trusted}

    @classmethod
    def from_parts(cls, terms: Any, confidence: np.ndarray, familiarity: np.ndarray, trusted: Any) -> Self:
        checked = Terms.model_validate(terms)
        for counts in (confidence, familiarity):
            is_sound = counts.dtype == np.int64 and counts.shape == (STEPS + 1,) and counts.min() >= 0
            if not is_sound or not sum(counts.tolist()) == confidence.sum() <= checked.calibration_rows:
                raise ValueError("its promise does not fit its calibration rows")
        return cls(checked, Evidence(confidence, familiarity), np.array(trusted, bool))
