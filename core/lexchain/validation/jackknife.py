"""Every score with each unit of rows left out in turn. Answers are one class a row, or several codes."""

import numpy as np

from lexchain.data import codesets
from lexchain.data.codesets import shared_codes
from lexchain.data.labels import Labels
from lexchain.validation.metrics import class_scores, row_f1


def scores_without_each(
    truth: np.ndarray, predicted: np.ndarray, classes: int, units: np.ndarray
) -> dict[str, np.ndarray]:
    """What `overall_scores` would give without each unit. The units are numbered from 0."""
    sides = shared_codes(truth, predicted), codesets.pairs(truth), codesets.pairs(predicted)
    scores = {"accuracy": means_without_each(Labels.right(predicted, truth), units)}
    scores |= _macros(class_scores(truth, predicted, classes), [units[r] * classes + c for r, c in sides], units)
    if truth.ndim == 2:
        hits, support, answers = (len(r) - np.bincount(units[r], minlength=units.max() + 1) for r, _ in sides)
        scores["micro_f1"] = 2 * hits / np.maximum(support + answers, 1)
        scores["sample_f1"] = means_without_each(row_f1(truth, predicted), units)
    return scores


def means_without_each(values: np.ndarray, units: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    weights = np.ones(len(values)) if weights is None else weights
    sums, sizes = np.bincount(units, values * weights), np.bincount(units, weights)
    return (sums.sum() - sums) / (sizes.sum() - sizes).clip(1e-12)


def _macros(whole: dict[str, np.ndarray], sides: list[np.ndarray], units: np.ndarray) -> dict[str, np.ndarray]:
    """Rescores only the classes that a unit touches. `sides` key the hits, labels and answers by unit and class."""
    classes, touched = len(whole["support"]), np.unique(np.concatenate(sides))
    unit, label = np.divmod(touched, classes)
    hits, support, answers = (
        np.bincount(keys % classes, minlength=classes)[label]
        - np.bincount(np.searchsorted(touched, keys), minlength=len(touched))
        for keys in sides
    )

    def by_unit(values: np.ndarray) -> np.ndarray:
        return np.bincount(unit, values, units.max() + 1)

    occurring = np.count_nonzero(whole["support"] + whole["predicted"]) - by_unit(support + answers == 0)
    divisors = {"precision": answers, "recall": support, "f1": (support + answers) / 2}
    return {
        f"macro_{name}": (whole[name].sum() + by_unit(hits / np.maximum(divisor, 0.5) - whole[name][label]))
        / np.maximum(occurring, 1)
        for name, divisor in divisors.items()
    }
