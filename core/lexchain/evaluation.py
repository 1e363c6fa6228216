"""Scores of predicted labels against the right ones."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

CONFUSIONS_LISTED = 10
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


def evaluate(truth: Sequence[str], predicted: Sequence[str | None], confidence: np.ndarray) -> dict[str, Any]:
    """What `lexchain evaluate` reports. A row with no prediction counts as an error."""
    names = sorted({*truth, *predicted} - {None})  # type: ignore[type-var]
    numbers = {None: -1} | {name: number for number, name in enumerate(names)}
    true, answered = (np.array([numbers[label] for label in labels]) for labels in (truth, predicted))
    scores = class_scores(true, answered, len(names))
    mistakes = Counter(pair for pair in zip(truth, predicted, strict=True) if pair[0] != pair[1])
    return {
        "rows": len(truth),
        **overall_scores(true, answered, len(names)),
        "calibration_error": calibration_error(np.nan_to_num(confidence), true == answered),
        "per_class": {
            name: {key: values[number].item() for key, values in scores.items()}
            for number, name in enumerate(names)
        },
        "confusions": [
            {"label": label, "predicted": answer, "rows": rows}
            for (label, answer), rows in mistakes.most_common(CONFUSIONS_LISTED)
        ],
    }
