"""Scores of predicted labels against the right ones."""

from typing import Any

import numpy as np

from lexchain.data import codesets
from lexchain.data.codesets import NONE, shared_codes
from lexchain.data.labels import Labels

CALIBRATION_BINS = 10


def row_f1(truth: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """Each row's F1 over its codes. No code on either side is a match."""
    both = (truth != NONE).sum(axis=1) + (predicted != NONE).sum(axis=1)
    return np.where(both, 2 * np.bincount(shared_codes(truth, predicted)[0], minlength=len(both)) / both.clip(1), 1)


def class_scores(truth: np.ndarray, predicted: np.ndarray, classes: int) -> dict[str, np.ndarray]:
    """Each class's precision, recall, F1 and support, for labels numbered from 0. A prediction of -1 is none.

    Both may be matrices of several codes a row.
    """
    hits = np.bincount(shared_codes(truth, predicted)[1], minlength=classes)
    support, answered = (np.bincount(codesets.pairs(side)[1], minlength=classes) for side in (truth, predicted))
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
    macro = {
        f"macro_{name}": float(scores[name][occurs].sum() / max(occurs.sum(), 1))
        for name in ("precision", "recall", "f1")
    }
    overall = {"accuracy": float(Labels.right(predicted, truth).mean()), **macro}
    if truth.ndim == 2:
        both = scores["support"] + scores["predicted"]
        overall["micro_f1"] = float((scores["f1"] * both).sum() / max(both.sum(), 1))
        overall["sample_f1"] = float(row_f1(truth, predicted).mean())
    return overall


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
