"""Scoring a model on labelled rows."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from lexchain.data.dataset import Dataset
from lexchain.data.labels import NONE
from lexchain.model.decisions import Decisions
from lexchain.model.model import Model
from lexchain.validation import metrics

CONFUSIONS_LISTED = 10
CURVE_POINTS = 100


@dataclass(frozen=True, eq=False)
class Evaluation:
    """Answers beside the right ones. A row with no answer counts as an error."""

    rows: Dataset
    answers: np.ndarray
    confidence: np.ndarray
    #: What a model with a promise adds to the scores.
    gate: dict[str, Any]

    @cached_property
    def right(self) -> np.ndarray:
        return self.rows.labels.right(self.answers, self.rows.targets)

    @cached_property
    def pairs(self) -> list[tuple[str, str | None]]:
        """Each row's label and answer, spelled."""
        names: list[Any] = [*self.rows.labels.spelled, None]
        return [(names[a], names[b]) for a, b in zip(self.rows.targets.tolist(), self.answers.tolist(), strict=True)]

    @cached_property
    def mistakes(self) -> Counter[tuple[str, str | None]]:
        return Counter(self.pairs[row] for row in np.flatnonzero(~self.right).tolist())

    @cached_property
    def scores(self) -> dict[str, Any]:
        """What `lexchain evaluate --json` prints."""
        truth, names = self.rows.targets, self.rows.labels.spelled
        by_class = metrics.class_scores(truth, self.answers, len(names))
        occurring = sorted(np.flatnonzero(by_class["support"] + by_class["predicted"]), key=names.__getitem__)
        return {
            "rows": len(truth),
            **metrics.overall_scores(truth, self.answers, len(names)),
            "calibration_error": metrics.calibration_error(self.confidence, self.right),
            "risk_coverage_area": metrics.risk_coverage_area(self.confidence, self.right),
            "risk_coverage": _curve(self.confidence, self.right),
            "per_class": {names[n]: {key: values[n].item() for key, values in by_class.items()} for n in occurring},
            "confusions": [
                {"label": label, "predicted": answer, "rows": rows}
                for (label, answer), rows in self.mistakes.most_common(CONFUSIONS_LISTED)
            ],
            **self.gate,
        }


def evaluate(model: Model, rows: Dataset) -> Evaluation:
    """`rows` must have been made `like` the model's labels."""
    decisions = model.decide(rows.texts)
    confidence = np.where(decisions.best == NONE, 0, decisions.confidence)
    return Evaluation(rows, decisions.best, confidence, _gate(model, rows, decisions))


def _gate(model: Model, rows: Dataset, decisions: Decisions) -> dict[str, Any]:
    if not model.promise:
        return {}
    verdict = model.judge(model.evidence(rows.texts, decisions))
    return metrics.acceptance(decisions.accepted, rows.labels.right(decisions.best, rows.targets)) | {
        "drift": verdict.drift,
        "drift_signs": list(verdict.signs),
        "certified_batch": verdict.is_certified_batch,
        "promise": model.promise.terms.model_dump(),
    }


def _curve(confidence: np.ndarray, right: np.ndarray) -> list[dict[str, float]]:
    thresholds, coverage, risk = metrics.risk_coverage(confidence, right)
    points = np.unique(np.searchsorted(coverage, np.arange(1, CURVE_POINTS + 1) / CURVE_POINTS))
    return [
        {"threshold": float(thresholds[at]), "coverage": float(coverage[at]), "risk": float(risk[at])} for at in points
    ]
