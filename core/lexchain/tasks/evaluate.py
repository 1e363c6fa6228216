"""Scoring a model on labelled rows."""

import logging
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np

from lexchain.data import codesets
from lexchain.data.codesets import NONE
from lexchain.data.dataset import Dataset
from lexchain.model.decisions import Decisions, Reason
from lexchain.model.model import Model
from lexchain.tables.labelcells import NO_CODE
from lexchain.validation import metrics

CONFUSIONS_LISTED = 10
CURVE_POINTS = 100


@dataclass(frozen=True, eq=False)
class Evaluation:
    """Answers beside the right ones. A row with no answer counts as an error."""

    rows: Dataset
    answers: np.ndarray
    confidence: np.ndarray
    #: What the decisions add to the scores.
    more: dict[str, Any]

    @cached_property
    def right(self) -> np.ndarray:
        return self.rows.labels.right(self.answers, self.rows.targets)

    @cached_property
    def pairs(self) -> list[tuple[str, str | None]]:
        """Each row's label and answer, spelled."""
        truth, answers = map(self.rows.labels.cells, (self.rows.targets, self.answers))
        nothing = NO_CODE if self.rows.labels.several else None
        return [(label or NO_CODE, answer or nothing) for label, answer in zip(truth, answers, strict=True)]

    @cached_property
    def mistakes(self) -> Counter[tuple[str, str | None]]:
        """Labels with what was answered instead. Of several codes: each missed one with each that was given wrongly."""
        wrong, spelled = np.flatnonzero(~self.right), self.rows.labels.spelled
        if not self.rows.labels.several:
            return Counter(self.pairs[row] for row in wrong.tolist())

        def only(ours: list[int], theirs: list[int]) -> list[str]:
            return [spelled[code] for code in ours if code != NONE and code not in theirs] or [NO_CODE]

        sides = zip(self.rows.targets[wrong].tolist(), self.answers[wrong].tolist(), strict=True)
        return Counter(pair for truth, given in sides for pair in product(only(truth, given), only(given, truth)))

    @cached_property
    def titles(self) -> dict[str | None, str]:
        """Each class with its name."""
        return dict(zip(self.rows.labels.spelled, self.rows.labels.titles, strict=True))

    @cached_property
    def scores(self) -> dict[str, Any]:
        """What `lexchain evaluate --json` prints."""
        truth, names = self.rows.targets, self.rows.labels.spelled
        by_class = metrics.class_scores(truth, self.answers, len(names))
        occurring = sorted(np.flatnonzero(by_class["support"] + by_class["predicted"]).tolist(), key=names.__getitem__)
        return {
            "rows": len(truth),
            **metrics.overall_scores(truth, self.answers, len(names)),
            "calibration_error": metrics.calibration_error(self.confidence, self.right),
            "risk_coverage_area": metrics.risk_coverage_area(self.confidence, self.right),
            "risk_coverage": _curve(self.confidence, self.right),
            "per_class": {
                names[n]: {key: values[n].item() for key, values in by_class.items()} | self._named(n)
                for n in occurring
            },
            "confusions": [
                {"label": label, "predicted": answer, "rows": rows}
                for (label, answer), rows in self.mistakes.most_common(CONFUSIONS_LISTED)
            ],
            **self._levels(),
            **self.more,
        }

    def _named(self, number: int) -> dict[str, str]:
        return {"name": self.rows.labels.names[number]} if self.rows.labels.book else {}

    def _levels(self) -> dict[str, Any]:
        """The accuracy at each depth of the code book, from the top. A code above that depth stands for itself."""
        labels, levels = self.rows.labels, []
        for depth, codes in enumerate(labels.levels, 1):
            distinct, ancestors = np.unique_inverse(np.array(codes, object))
            truth, answers = (codesets.renumbered(side, ancestors) for side in (self.rows.targets, self.answers))
            levels.append(
                {"level": depth, "codes": len(distinct), "accuracy": float(labels.right(answers, truth).mean())}
            )
        return {"levels": levels} if levels else {}


def evaluate(model: Model, rows: Dataset) -> Evaluation:
    """`rows` must have been made `like` the model's labels."""
    decisions = model.decide(rows.texts)
    confidence = np.where(decisions.reasons == Reason.EMPTY, 0, decisions.confidence)
    return Evaluation(rows, decisions.best, confidence, _seen(model, rows, decisions) | _gate(model, rows, decisions))


def _seen(model: Model, rows: Dataset, decisions: Decisions) -> dict[str, Any]:
    if model.scrutiny.repeats is None:
        return {}
    seen, expected = decisions.seen >= 0, model.scrutiny.repeats.rate
    on_new = None if seen.all() else float(decisions.right(rows.targets)[~seen].mean())
    if seen.mean() > expected + 0.05 + 2 / len(rows) ** 0.5 or (seen.all() and len(rows) >= model.rows / 2):
        logging.getLogger("lexchain").warning(
            f"The model was trained on {seen.mean():.0%} of these texts, so the scores flatter it. "
            + ("Give rows that it has not seen." if on_new is None else f"On the others its accuracy is {on_new:.1%}.")
        )
    return {"seen_rows": int(seen.sum()), "accuracy_on_new": on_new}


def _gate(model: Model, rows: Dataset, decisions: Decisions) -> dict[str, Any]:
    if not model.promise:
        return {}
    verdict = model.judge(model.evidence(rows.texts, decisions))
    return metrics.acceptance(decisions.accepted, decisions.right(rows.targets)) | {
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
