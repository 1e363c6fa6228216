"""Scores of predicted labels against the right ones."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from lexchain.model import Model, Texts

CONFUSIONS_LISTED = 10
CURVE_POINTS = 100
CALIBRATION_BINS = 10


def class_scores(truth: np.ndarray, predicted: np.ndarray, classes: int) -> dict[str, np.ndarray]:
    """Each class's precision, recall, F1 and support, for labels numbered from 0. A prediction of -1 is none."""
    hits = np.bincount(truth[truth == predicted], minlength=classes)
    support = np.bincount(truth, minlength=classes)
    answered = np.bincount(predicted[predicted >= 0], minlength=classes)
    return {
        "precision": hits / np.maximum(answered, 1),
        "recall": hits / np.maximum(support, 1),
        "f1": 2 * hits / np.maximum(support + answered, 1),
        "support": support,
        "predicted": answered,
    }


def overall_scores(truth: np.ndarray, predicted: np.ndarray, classes: int) -> dict[str, float]:
    """Accuracy, and macro means over the classes that occur on either side, as scikit-learn takes them."""
    scores = class_scores(truth, predicted, classes)
    occurs = scores["support"] + scores["predicted"] > 0
    macro = {f"macro_{name}": float(scores[name][occurs].mean()) for name in ("precision", "recall", "f1")}
    return {"accuracy": float((truth == predicted).mean()), **macro}


def calibration_error(confidence: np.ndarray, right: np.ndarray) -> float:
    """The mean distance between confidence and accuracy, over bins of equal width."""
    bins = np.minimum(confidence * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, confidence - right)).sum() / len(right))


def risk_coverage(confidence: np.ndarray, right: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each distinct confidence from high to low, the share of rows at or above it, and the error among those."""
    values, place, rows = np.unique(-confidence, return_inverse=True, return_counts=True)
    accepted = np.cumsum(rows)
    return -values, accepted / len(right), np.cumsum(np.bincount(place, ~right)) / accepted


def risk_coverage_area(confidence: np.ndarray, right: np.ndarray) -> float:
    """The mean error over all coverages. Lower is better."""
    _, coverage, risk = risk_coverage(confidence, right)
    return float((np.diff(coverage, prepend=0) * risk).sum())


def exact_interval(count: int, rows: int, level: float = 0.95) -> tuple[float, float]:
    """The two-sided Clopper-Pearson interval for a share."""
    from scipy.special import betaincinv

    low = betaincinv(count, rows - count + 1, (1 - level) / 2) if count else 0
    high = betaincinv(count + 1, rows - count, (1 + level) / 2) if count < rows else 1
    return float(low), float(high)


def acceptance(accepted: np.ndarray, right: np.ndarray) -> dict[str, Any]:
    """The accepted share, and the error among the accepted with its 95% interval, or None if there are none."""
    rows, errors = int(accepted.sum()), int((accepted & ~right).sum())
    return {
        "accepted_share": rows / len(right),
        "accepted_error": errors / rows if rows else None,
        "accepted_error_interval": list(exact_interval(errors, rows)) if rows else None,
    }


def evaluate_model(model: "Model", texts: "Texts", truth: Sequence[str]) -> dict[str, Any]:
    """What `lexchain evaluate` reports. `truth` is spelled as in `model.class_names`."""
    return answer_and_evaluate(model, texts, truth)[2]


def answer_and_evaluate(
    model: "Model", texts: "Texts", truth: Sequence[str]
) -> tuple[list[str | None], np.ndarray, dict[str, Any]]:
    """Each row's label and confidence, and the scores of `evaluate_model`."""
    scored = model.score(texts)
    verdict = model.judge(model.evidence(texts, scored))
    coded = model.columns(scored, verdict)
    predicted = [None if answer is None else str(answer) for answer in coded["predicted"].to_list()]
    confidence = coded["confidence"].to_numpy()
    scores = evaluate(truth, predicted, confidence)
    if model.promise:
        right = np.array([label == answer for label, answer in zip(truth, predicted, strict=True)])
        scores |= acceptance(model.promise.accepts(scored), right)
        scores |= {"drift": verdict.drift, "drift_signs": list(verdict.signs)}
        scores |= {"certified_batch": verdict.is_certified_batch, "promise": model.promise.terms.model_dump()}
    return predicted, confidence, scores


def _curve(confidence: np.ndarray, right: np.ndarray) -> list[dict[str, float]]:
    thresholds, coverage, risk = risk_coverage(confidence, right)
    points = np.unique(np.searchsorted(coverage, np.arange(1, CURVE_POINTS + 1) / CURVE_POINTS))
    return [
        {"threshold": float(thresholds[at]), "coverage": float(coverage[at]), "risk": float(risk[at])} for at in points
    ]


def evaluate(truth: Sequence[str], predicted: Sequence[str | None], confidence: np.ndarray) -> dict[str, Any]:
    """The scores that need no promise. A row with no prediction counts as an error."""
    names = sorted({*truth, *predicted} - {None})  # type: ignore[type-var]
    numbers = {None: -1} | {name: number for number, name in enumerate(names)}
    true, answered = (np.array([numbers[label] for label in labels]) for labels in (truth, predicted))
    scores = class_scores(true, answered, len(names))
    mistakes = Counter(pair for pair in zip(truth, predicted, strict=True) if pair[0] != pair[1])
    confidence, right = np.nan_to_num(confidence), true == answered
    return {
        "rows": len(truth),
        **overall_scores(true, answered, len(names)),
        "calibration_error": calibration_error(confidence, right),
        "risk_coverage_area": risk_coverage_area(confidence, right),
        "risk_coverage": _curve(confidence, right),
        "per_class": {
            name: {key: values[number].item() for key, values in scores.items()} for number, name in enumerate(names)
        },
        "confusions": [
            {"label": label, "predicted": answer, "rows": rows}
            for (label, answer), rows in mistakes.most_common(CONFUSIONS_LISTED)
        ],
    }
