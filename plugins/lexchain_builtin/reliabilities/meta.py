import math
from typing import Annotated, Literal, NamedTuple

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
    logistic,
    thread_map,
)
from lexchain_builtin.classifiers.logreg import Logreg
from lexchain_builtin.reliabilities._judge import Judges, fit_judges, leads
from lexchain_builtin.reliabilities._statistics import Memory, best_classes, shares

MetaData = Literal["statistics", "distribution", "features"]

#: Folds are run until this many answers have been seen: more teach it little.
ENOUGH_ANSWERS = 30_000
#: Each statistic enters as this many straight pieces between its quantiles, so its effect may bend.
PIECES = 4
CALIBRATION_FOLDS = 3
#: The odds that a repeated text is right are taken to be at least this many times those of a new text.
REPEAT_ODDS = 1.5


class Cases(NamedTuple):
    """Out-of-fold answers to the training `rows`."""

    rows: np.ndarray
    right: np.ndarray
    classes: np.ndarray
    scores: np.ndarray
    statistics: np.ndarray


class Meta(Reliability):
    """Confidence from a second classifier that learns when the first is right (Kaptein 2005).

    It learns from out-of-fold answers, so it costs a fit for each fold. The statistics are the top score,
    margins, entropy, class sizes, length, share of unknown words, the nearest training texts, and the
    opinion of naive Bayes. With them, the model holds the training rows' rarer features.

    data: what it is told: statistics, distribution (the best classes' shares), features (the chain's), or a list.
    scope: global, or local for a meta-classifier for each predicted class that has enough errors.
    learner: the meta-classifier. Its scores are calibrated by cross-validation.
    folds: the number of folds.
    """

    data: Annotated[list[MetaData], MinLen(1)] | MetaData = ["statistics", "distribution"]
    scope: Literal["global", "local"] = "global"
    learner: Classifier = Logreg.unchecked(C=0.25)
    folds: Annotated[int, Ge(2), Le(100)] = 5

    def fit(self, training: Training) -> None:
        runs = min(self.folds, math.ceil(ENOUGH_ANSWERS * self.folds / len(training.labels)))
        found = training.held_out(self._cases, self.folds, runs)
        self.judges_: Judges = {}
        self.unit_, self.curve_ = 1.0, np.zeros(2)
        if not found:
            return
        cases = Cases(*map(np.concatenate, zip(*found, strict=True)))
        margins = cases.scores[:, 0] - cases.scores[:, 1]
        self.unit_ = _unit(margins)
        self.knots_ = np.quantile(cases.statistics[:, :-1], np.linspace(0.005, 0.995, PIECES + 1), axis=0)
        # Each fold has its own columns, so the original features are those of the chain that ships.
        original = training.represent()[1][cases.rows] if self._uses("features") else None
        features = self._features(cases.classes, cases.scores, cases.statistics, original, training.class_count)
        self.judges_, unseen_leads = self._learn(features, cases)
        self.curve_ = fit_logistic(_terms(unseen_leads), cases.right)[1]
        if not self.judges_ or self.curve_[1] <= 0:
            # There are too few errors to learn from, and the margin is all that is left.
            self.judges_ = {}
            self.curve_ = fit_logistic(_terms(margins / self.unit_), cases.right)[1].clip([-np.inf, 0])
        elif self._uses("statistics"):
            self.memory_ = Memory.of(training).to_state()

    def confidence(self, answers: Answers) -> np.ndarray:
        if not self.judges_:
            return logistic(_terms(answers.margins / self.unit_), self.curve_)
        classes, scores = best_classes(answers)
        statistics = np.zeros((len(classes), 1))
        if self._uses("statistics"):
            statistics = Memory.from_state(self.memory_).statistics(answers, classes, scores, self.unit_)
        features = self._features(classes, scores, statistics, answers.features, answers.scores.shape[1])
        return logistic(_terms(leads(self.judges_, features, classes[:, 0])), self.curve_)

    def _uses(self, data: MetaData) -> bool:
        return data in (self.data if isinstance(self.data, list) else [self.data])

    def _cases(self, trial: Trial) -> Cases:
        classes, scores = best_classes(trial.answers)
        if not self._uses("statistics"):
            return Cases(trial.rows, trial.right, classes, scores, np.zeros((len(classes), 1)))
        memory, unit = Memory.of(trial.training), _unit(trial.answers.margins)
        statistics = memory.statistics(trial.answers, classes, scores, unit)
        cases = Cases(trial.rows, trial.right, classes, scores, statistics)
        if not (count := _echoes_needed(trial.right, statistics[:, -1] > 0)):
            return cases
        rows = np.random.default_rng(self.seed).permutation(len(trial.training.labels))[:count]
        answers = trial.predictor.answer(trial.training.corpus.take(rows))
        classes, scores = best_classes(answers)
        echoes = Cases(
            np.delete(np.arange(len(trial.rows) + len(trial.training.labels)), trial.rows)[rows],
            answers.predicted == trial.training.labels[rows],
            classes,
            scores,
            memory.statistics(answers, classes, scores, unit),
        )
        return Cases(*map(np.concatenate, zip(cases, echoes, strict=True)))

    def _features(
        self, classes: np.ndarray, scores: np.ndarray, statistics: np.ndarray, original: Features | None, width: int
    ) -> Features:
        from scipy.sparse import csr_array

        blocks = list(original.blocks) if original is not None and self._uses("features") else []
        if self._uses("statistics"):
            ramps = (statistics[:, None, :-1] - self.knots_[:-1]) / np.diff(self.knots_, axis=0).clip(1e-9)
            flat = ramps.clip(0, 1).reshape(len(ramps), self.knots_[1:].size)
            blocks.append(Block("statistics", np.column_stack([flat, statistics[:, -1]])))
            # A repeated text is another kind of case, with weights of its own on top of the common ones.
            repeats = csr_array(blocks[-1].left * statistics[:, -1:])
            repeats.eliminate_zeros()
            blocks.append(Block("repeats", repeats))
        if self._uses("distribution"):
            ranked = shares(scores, self.unit_)
            cells = ranked.ravel(), classes.ravel(), np.arange(len(ranked) + 1) * ranked.shape[1]
            blocks += [Block("by rank", ranked), Block("by class", csr_array(cells, shape=(len(ranked), width)))]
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


def _echoes_needed(right: np.ndarray, repeats: np.ndarray) -> int:
    """How many training rows to ask again, so that a repeated text is right more often than a new one.

    A code book lists a title twice only to give it two codes, while real answers repeat with the same code.
    Without this, a code book would teach that a repeated text is wrong.
    """
    odds = REPEAT_ODDS * right[~repeats].sum() / ((~right[~repeats]).sum() + 1)
    return int(np.clip(odds * (~right[repeats]).sum() - right[repeats].sum(), 0, len(right)))


def _unit(margins: np.ndarray) -> float:
    return float(margins.mean()) or 1.0


def _terms(lead: np.ndarray) -> np.ndarray:
    return np.column_stack([np.ones(len(lead)), lead])
