"""The page that `evaluate --report` writes."""

from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

from lexchain.data.codesets import NONE
from lexchain.reports.charts import Axis, Chart, Series
from lexchain.reports.page import write_page
from lexchain.tasks.evaluate import Evaluation
from lexchain.validation.metrics import CALIBRATION_BINS

MATRIX_CLASSES = 20
CONFUSIONS_LISTED = 200
MISTAKES_LISTED = 50

Pairs = Counter[tuple[str, str | None]]


def write_evaluation_report(path: Path, evaluation: Evaluation, subject: str = "") -> None:
    """`subject` names the model and the data."""
    scores, mistakes, labels = evaluation.scores, evaluation.mistakes, evaluation.rows.labels
    right, confidence = evaluation.right, evaluation.confidence
    answered = np.array([answer is not None for _, answer in evaluation.pairs])
    wrong = np.flatnonzero(answered & ~right)
    surest = wrong[np.argsort(-confidence[wrong], kind="stable")[:MISTAKES_LISTED]]
    texts, sides = evaluation.rows.texts.take(surest), (evaluation.rows.targets, evaluation.answers)
    truth, answers = (
        [[labels.titles[code] for code in row if code != NONE] for row in side.reshape(len(side), -1)[surest].tolist()]
        for side in sides
    )
    write_page(
        path,
        "evaluation.html",
        scores=scores,
        subject=subject,
        pairs=Counter(evaluation.pairs),
        several=labels.several,
        titles=evaluation.titles,
        shown=[] if labels.several else _most_confused(scores["per_class"], mistakes),
        confusions=mistakes.most_common(CONFUSIONS_LISTED),
        taken_for={label: answer for (label, answer), _ in reversed(mistakes.most_common())},
        calibration=_calibration(confidence[answered], right[answered]),
        risk=_risk(scores),
        surest=list(zip(texts.with_context(), truth, answers, confidence[surest], strict=True)),
    )


def _most_confused(classes: dict[str, Any], mistakes: Pairs) -> list[str]:
    """All classes if they fit in a matrix, and else those of the commonest confusions, each beside its rival."""
    if len(classes) <= MATRIX_CLASSES:
        return list(classes)
    involved = (name for pair, _ in mistakes.most_common() for name in pair if name is not None)
    return list(dict.fromkeys(involved))[:MATRIX_CLASSES]


def _calibration(confidence: np.ndarray, right: np.ndarray) -> Chart:
    bins = np.minimum(confidence * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(int)
    points = []
    for inside in (bins == number for number in np.unique(bins)):
        claimed, found = 100 * confidence[inside].mean(), 100 * right[inside].mean()
        points.append((claimed, found, f"{inside.sum():,} rows: confidence {claimed:.1f}%, {found:.1f}% right"))
    series = [Series(points, "c0", "This model"), Series([(0, 0, ""), (100, 100, "")], "guide", "Perfect")]
    return Chart(Axis.linear("Confidence (%)", [0, 100]), Axis.linear("Right (%)", [0, 100]), series)


def _risk(scores: dict[str, Any]) -> Chart:
    curve = [(100 * point["coverage"], 100 * point["risk"], "") for point in scores["risk_coverage"]]
    *_, (coverage, risk, _) = curve
    series = [Series([*curve[:-1], (coverage, risk, f"All rows: {risk:.1f}% wrong")], "c0", "This model")]
    if promise := scores.get("promise"):
        limit = 100 * promise["max_error"]
        series.append(Series([(0, limit, ""), (100, limit, "")], "guide", "Maximum error"))
    if scores.get("accepted_error") is not None:
        share, error = 100 * scores["accepted_share"], 100 * scores["accepted_error"]
        series.insert(0, Series([(share, error, f"{share:.1f}% accepted, {error:.1f}% wrong")], "c1", "Threshold"))
    risks = [point[1] for each in series for point in each.points]
    return Chart(
        Axis.linear("Rows accepted, surest first (%)", [0, 100]), Axis.linear("Wrong (%)", [0, *risks]), series
    )
