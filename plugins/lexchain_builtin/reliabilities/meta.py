import math
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
from annotated_types import Ge, Le, MinLen

from lexchain.plugin import (
    Answers,
    Block,
    Classifier,
    Features,
    Reliability,
    Training,
    Trial,
    deal_folds,
    fit_logistic,
    kernel,
    logistic,
    tally,
    thread_map,
)
from lexchain_builtin.classifiers.logreg import Logreg
from lexchain_builtin.reliabilities._curve import fit_curve, terms
from lexchain_builtin.reliabilities._judge import Judges, fit_judges, leads
from lexchain_builtin.reliabilities._statistics import Memory, best_classes, shares

MetaData = Literal["statistics", "neighbours", "distribution", "features"]

#: Folds are run until this many answers have been seen: more teach it little.
ENOUGH_ANSWERS = 30_000
#: Each statistic enters as this many straight pieces between its quantiles, so its effect may bend.
PIECES = 4
CALIBRATION_FOLDS = 3
#: With fewer wrong answers to learn from, the margin alone does better.
LEAST_ERRORS = 30


class Cases(NamedTuple):
    """Out-of-fold answers to the training `rows`."""

    rows: np.ndarray
    right: np.ndarray
    margins: np.ndarray
    classes: np.ndarray
    scores: np.ndarray
    statistics: np.ndarray


class Meta(Reliability):
    """Confidence from a second classifier that learns when the first is right (Kaptein 2005).

    It learns from out-of-fold answers, so it costs a fit for each fold. The statistics are the top score,
    margins, entropy, class sizes, length, share of unknown words, and the opinion of naive Bayes.
    `neighbours` adds the nearest training texts to them. That is slower, and the model holds those texts' features.

    data: what it is told: statistics, neighbours, distribution (the best classes' shares), features, or a list.
    scope: global, or local for a meta-classifier for each predicted class that has enough errors.
    learner: the meta-classifier. Its scores are calibrated by cross-validation.
    folds: the number of folds.
    """

    state_version = 2

    data: Annotated[list[MetaData], MinLen(1)] | MetaData = ["statistics", "distribution"]
    scope: Literal["global", "local"] = "global"
    learner: Classifier = Logreg.unchecked(C=0.25)
    folds: Annotated[int, Ge(2), Le(100)] = 5

    def fit(self, training: Training) -> None:
        self._fit(training)

    def cross_fit(self, training: Training) -> tuple[np.ndarray, np.ndarray]:
        return self._fit(training) if self.folds == Meta.folds else super().cross_fit(training)

    def _fit(self, training: Training) -> tuple[np.ndarray, np.ndarray]:
        """Returns the rows that it learned from, and their confidences from judges that did not."""
        runs = max(training.ready, math.ceil(ENOUGH_ANSWERS * self.folds / len(training.labels)))
        found = training.held_out(self._cases, self.folds, min(self.folds, runs))
        self.judges_: Judges = {}
        if not found:
            self.unit_, self.curve_ = fit_curve(training, np.empty(0), np.empty(0, bool))
            return np.empty(0, int), np.empty(0)
        cases = Cases(*map(np.concatenate, zip(*found, strict=True)))
        margins = cases.scores[:, 0] - cases.scores[:, 1]
        self.unit_ = _unit(margins)
        self.knots_ = np.quantile(cases.statistics[:, :-1], np.linspace(0.005, 0.995, PIECES + 1), axis=0)
        # Each fold has its own columns, so the original features are those of the chain that ships.
        original = training.represent()[1][cases.rows] if self._uses("features") else None
        features = self._features(cases.classes, cases.scores, cases.statistics, original, training.class_count)
        self.judges_, unseen_leads = self._learn(features, cases)
        self.curve_ = fit_logistic(_terms(unseen_leads), cases.right)[1]
        if not self.judges_ or self.curve_[1] <= 0 or (~cases.right).sum() < LEAST_ERRORS:
            # There are too few errors to learn from, and the margin is all that is left.
            self.judges_ = {}
            self.unit_, self.curve_ = fit_curve(training, cases.margins, cases.right)
            return cases.rows, logistic(terms(cases.margins, self.unit_), self.curve_)
        if self._uses("statistics"):
            self.memory_ = Memory.of(training, self._uses("neighbours")).to_state()
        return cases.rows, logistic(_terms(unseen_leads), self.curve_)

    @classmethod
    def migrate(cls, version: int, options: dict[str, Any], state: dict[str, Any]) -> None:
        if "statistics" in (data := [options["data"]] if isinstance(options["data"], str) else options["data"]):
            options["data"] = [*data, "neighbours"]
        if not state["judges_"]:  # The curve on the margin had no square root.
            state["curve_"] = np.insert(state["curve_"], 1, 0)

    def confidence(self, answers: Answers) -> np.ndarray:
        if not self.judges_:
            return logistic(terms(answers.margins, self.unit_), self.curve_)
        classes, scores = best_classes(answers)
        statistics = np.zeros((len(classes), 1))
        if self._uses("statistics"):
            statistics = Memory.from_state(self.memory_).statistics(answers, classes, scores, self.unit_)
        features = self._features(classes, scores, statistics, answers.features, answers.scores.shape[1])
        return logistic(_terms(leads(self.judges_, features, classes[:, 0])), self.curve_)

    def _uses(self, data: MetaData) -> bool:
        given = self.data if isinstance(self.data, list) else [self.data]
        return data in given or (data == "statistics" and "neighbours" in given)

    def _cases(self, trial: Trial) -> Cases:
        classes, scores = best_classes(trial.answers)
        statistics = np.zeros((len(classes), 1))
        if self._uses("statistics"):
            unit = _unit(scores[:, 0] - scores[:, 1])
            statistics = Memory.of(trial.training, self._uses("neighbours")).statistics(
                trial.answers, classes, scores, unit
            )
        return Cases(trial.rows, trial.right, trial.answers.margins, classes, scores, statistics)

    def _features(
        self, classes: np.ndarray, scores: np.ndarray, statistics: np.ndarray, original: Features | None, width: int
    ) -> Features:
        blocks = list(original.blocks) if original is not None and self._uses("features") else []
        if self._uses("statistics"):
            ramps = _ramps(statistics, self.knots_)
            # A text with the words of a training text is another kind of case, with weights of its own on top.
            blocks += [Block("statistics", ramps), Block("repeats", ramps * ramps[:, -1:])]
        if self._uses("distribution"):
            ranked = shares(scores, self.unit_)
            by_class = tally(classes.ravel(), np.arange(len(ranked) + 1, dtype=np.int32) * ranked.shape[1], width)
            by_class.data[:] = ranked.ravel()
            blocks += [Block("by rank", ranked), Block("by class", by_class)]
        return Features(blocks)

    def _learn(self, features: Features, cases: Cases) -> tuple[Judges, np.ndarray]:
        """The judges, and each case's lead from judges that did not see it."""
        predicted, unseen_leads = cases.classes[:, 0], np.zeros(len(cases.right))
        fold_of_case = deal_folds(cases.right, CALIBRATION_FOLDS, self.seed)

        def fit_without(fold: int) -> Judges:
            seen, unseen = np.flatnonzero(fold_of_case != fold), np.flatnonzero(fold_of_case == fold)
            judges = fit_judges(self.learner, features[seen], cases.right[seen], predicted[seen], self.scope == "local")
            unseen_leads[unseen] = leads(judges, features[unseen], predicted[unseen])
            return judges

        return thread_map(fit_without, range(-1, CALIBRATION_FOLDS))[0], unseen_leads


@kernel
def _ramps(statistics: np.ndarray, knots: np.ndarray) -> np.ndarray:
    """How far each statistic has come through each piece, from 0 to 1. The last is kept as it is."""
    pieces, width = len(knots) - 1, statistics.shape[1] - 1
    ramps = np.empty((len(statistics), pieces * width + 1), np.float32)
    slopes = 1 / np.maximum(knots[1:] - knots[:-1], 1e-9)
    for row in range(len(ramps)):
        for piece in range(pieces):
            for column in range(width):
                risen = (statistics[row, column] - knots[piece, column]) * slopes[piece, column]
                ramps[row, piece * width + column] = min(max(risen, 0.0), 1.0)
        ramps[row, -1] = statistics[row, -1]
    return ramps


def _unit(margins: np.ndarray) -> float:
    return float(margins.mean()) or 1.0


def _terms(lead: np.ndarray) -> np.ndarray:
    return np.column_stack([np.ones(len(lead)), lead])
