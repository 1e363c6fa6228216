"""What a chain thinks of each row's label, when it has seen no copy of the row's text."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from lexchain.contracts.chooser import Chooser
from lexchain.contracts.predictor import Answers, Predictor
from lexchain.contracts.training import ENOUGH_ANSWERS, MOST_SCORES, Training
from lexchain.data import codesets
from lexchain.data.labels import Labels
from lexchain.data.logistic import fit_logistic
from lexchain.data.ranking import highest
from lexchain.data.splits import deal_folds, firsts
from lexchain.errors import LexchainError, NoFeaturesError
from lexchain.runtime import progress
from lexchain.runtime.threads import thread_map

#: The odds against a label grow by at most this power of how unusually often others make the same swap.
HABIT = 0.4
#: Swaps that any two classes are credited with, so that one or two make no habit.
CHANCE_SWAPS = 3


@dataclass(frozen=True, eq=False)
class Opinions:
    """The chain's answer to each row, how sure it is whatever the label, and the log odds `against` the label."""

    answers: np.ndarray
    sureness: np.ndarray
    against: np.ndarray

    @classmethod
    def of(cls, training: Training, judged: int, folds: int, seed: int, teaching: np.ndarray | None = None) -> Self:
        """On the first `judged` rows; the others only teach. Rows outside the mask `teaching` teach no fold."""
        rows, several = training.dataset, training.dataset.labels.several
        texts = np.unique_inverse(rows.keys[:judged])[1]
        fold_of_row = np.full(len(rows), -1)
        fold_of_row[:judged] = deal_folds(rows.strata[firsts(texts)], folds, [training.seed, seed])[texts]
        tested = [np.flatnonzero(fold_of_row == fold) for fold in np.unique(fold_of_row[:judged])]

        def fit(held_out: np.ndarray) -> tuple[Predictor, np.ndarray] | None:
            taught = np.ones(len(rows), bool) if teaching is None else teaching.copy()
            taught[held_out] = False
            try:
                return (training.take(np.flatnonzero(taught)).fit_scorer(), held_out) if taught.any() else None
            except NoFeaturesError:
                return None
            finally:
                advance(1)

        with progress.task("Holding out each row", len(tested)) as advance:
            fits = list(filter(None, thread_map(fit, tested)))
        if not fits:
            raise LexchainError("There are too few different texts for some to judge the others. Label more rows.")
        chooser, step = _chooser(training, fits) if several else None, max(1, MOST_SCORES // 4 // len(rows.labels))
        # A row that no fold could answer keeps its label.
        answers, measures = rows.targets[:judged], np.zeros((4, judged))
        measures[0] = -np.inf

        def answer(job: tuple[Predictor, np.ndarray]) -> np.ndarray:
            predictor, some = job
            given = replace(predictor, chooser=chooser).answer(training.corpus.take(some))
            measures[:, some] = (_of_codes if several else _of_class)(given, rows.targets[some], predictor, chooser)
            return given.given

        jobs = [(fitted, some[at : at + step]) for fitted, some in fits for at in range(0, len(some), step)]
        given = codesets.stacked(thread_map(answer, jobs))
        answers = codesets.with_rows(answers, np.concatenate([some for _, some in jobs]), given)
        against = measures[1] if several else _log_odds(measures, answers, rows.targets[:judged], texts)
        return cls(answers, measures[0], against)

    def surest(self, texts: np.ndarray, of_each_class: bool = False) -> np.ndarray:
        """The rows of the texts where a model is so seldom wrong that a disagreement is taken for a wrong label."""
        distinct = firsts(texts)
        ranked = distinct[np.argsort(-self.sureness[distinct], kind="stable")]
        if of_each_class:
            ranked = ranked[np.argsort(self.answers[ranked], kind="stable")]
            classes = self.answers[ranked]
            place = (np.arange(len(ranked)) - np.searchsorted(classes, classes) + 1) / np.bincount(classes)[classes]
            ranked = ranked[np.argsort(place, kind="stable")]
        return np.isin(texts, texts[ranked[: max(1, len(ranked) // 10, min(len(ranked) // 4, 1000))]])

    def differs(self, targets: np.ndarray) -> np.ndarray:
        return ~Labels.right(self.answers, targets)


def _chooser(training: Training, fits: list[tuple[Predictor, np.ndarray]]) -> Chooser:
    most = max(1, min(ENOUGH_ANSWERS[True], MOST_SCORES // training.class_count) // len(fits))
    drawn = [np.random.default_rng(training.seed).permutation(rows)[:most] for _, rows in fits]
    scores = [fitted.answer(training.corpus.take(rows)).scores for (fitted, _), rows in zip(fits, drawn, strict=True)]
    targets = training.dataset.targets
    return Chooser.learn(targets, np.concatenate(scores), targets[np.concatenate(drawn)])


def _of_class(answers: Answers, targets: np.ndarray, predictor: Predictor, _: object) -> np.ndarray:
    """The best score's lead, the lead of the label's best rival over it, the rival, and its lead over all others."""
    classes, best = highest(answers.scores, min(3, answers.scores.shape[1]))
    own, lead = answers.scores[np.arange(len(targets)), targets], best[:, 0].astype(float) - best[:, 1]
    agrees, is_new = classes[:, 0] == targets, ~np.isin(targets, predictor.seen)
    # A chain can say nothing for a class that it never saw.
    gap = np.where(agrees, -lead, np.where(is_new, 0, best[:, 0] - own))
    rival = np.where(agrees, classes[:, 1], classes[:, 0])
    return np.stack([np.where(is_new, -np.inf, lead), gap, rival, np.minimum(gap, lead)])


def _of_codes(answers: Answers, targets: np.ndarray, predictor: Predictor, chooser: Chooser | None) -> np.ndarray:
    assert chooser and answers.choice
    chances = chooser.every_chance(answers.scores, answers.choice).clip(1e-4, 1 - 1e-4)
    odds = np.where(
        codesets.as_matrix(targets, predictor.class_count), (1 - chances) / chances, chances / (1 - chances)
    )
    against = np.log(odds.sum(axis=1))
    return np.stack([answers.choice.whole, against, against, against])


def _log_odds(measures: np.ndarray, answers: np.ndarray, targets: np.ndarray, texts: np.ndarray) -> np.ndarray:
    """A label is doubtful if another class is well ahead of it and of the rest, and often swapped for it."""
    lead, gap, rivals, clear = measures
    unit = np.abs(clear).mean() or 1.0
    # Where the label is one of the best two, the share of agreement tells what a lead is worth.
    close = firsts(texts)
    close = close[gap[close] == clear[close]][:20_000]
    slope = max(0.5, fit_logistic(np.abs(gap[close, None]) / unit, gap[close] < 0)[1][0]) if len(close) else 0.5
    # The surest disagreements show how labels go wrong here: to a text's runner-up, at random, or in between, by habit.
    slips = (gap > 0) & (lead >= np.sort(lead)[len(lead) * 3 // 4])
    near = ((gap == clear)[slips].sum() + 1) / (slips.sum() + 3)
    odds = slope * (gap + min(1.5 * near, 1) * (clear - gap)) / unit
    rivals, classes = rivals.astype(np.int64), max(answers.max(), targets.max(), int(rivals.max())) + 1
    once = 1 / np.bincount(texts)[texts]
    swaps, pairs = (odds > 1) * once, np.unique_inverse(rivals * classes + targets)[1]
    by_chance = swaps.sum() / once.sum() * np.bincount(answers, once, classes)[rivals] / max(1, classes - 1)
    others = np.bincount(pairs, swaps)[pairs] - (odds > 1)
    return odds + HABIT * 4 * near * (1 - near) * np.log((others.clip(0) + CHANCE_SWAPS) / (by_chance + CHANCE_SWAPS))
