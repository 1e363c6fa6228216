"""The meta-classifiers: one for all answers, and optionally one for each predicted class."""

import numpy as np

from lexchain.plugin import Classifier, Features

#: A class gets its own meta-classifier with this many right answers and this many wrong ones.
LEAST_LOCAL = 20
EVERY_CLASS = -1

Judges = dict[int, Classifier]


def fit_judges(
    learner: Classifier, features: Features, right: np.ndarray, predicted: np.ndarray, local: bool
) -> Judges:
    """Empty if the answers are all right or all wrong."""
    if right.all() or not right.any():
        return {}
    wanted = {EVERY_CLASS: np.arange(len(right))}
    for label in np.flatnonzero(np.bincount(predicted[~right]) >= LEAST_LOCAL).tolist() if local else []:
        if right[rows := np.flatnonzero(predicted == label)].sum() >= LEAST_LOCAL:
            wanted[label] = rows
    judges = {label: learner.fresh() for label in wanted}
    for label, rows in wanted.items():
        judges[label].fit(features[rows], right[rows].astype(np.int64))
    return judges


def leads(judges: Judges, features: Features, predicted: np.ndarray) -> np.ndarray:
    """How far "right" is ahead of "wrong" for each answer."""
    result = np.zeros(len(predicted))
    for label, judge in judges.items():
        rows = np.arange(len(result)) if label == EVERY_CLASS else np.flatnonzero(predicted == label)
        if len(rows):
            scores = np.asarray(judge.scores(features if len(rows) == len(result) else features[rows]))
            result[rows] = scores[:, 1] - scores[:, 0]
    return result
