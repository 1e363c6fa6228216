"""Scores of predicted labels against the right ones."""

from typing import Any

import numpy as np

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
