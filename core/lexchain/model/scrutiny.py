"""From a chain's answers to decisions: what the core makes of a reliability's confidence."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from lexchain.contracts.predictor import Answers
from lexchain.contracts.training import Training
from lexchain.data import codesets
from lexchain.data.codesets import NONE
from lexchain.data.features import Features
from lexchain.data.keys import text_keys
from lexchain.gate.familiarity import Familiarity
from lexchain.gate.repeats import Repeats
from lexchain.gate.steps import in_steps
from lexchain.gate.typicality import CEILINGS, Profile, Typicality
from lexchain.model.decisions import Decisions, Reason
from lexchain.runtime.kernels import kernel


@dataclass(frozen=True, eq=False)
class Scrutiny:
    """What is kept of the training rows, to judge each answer by. A model of format 1 has only `familiarity`."""

    familiarity: Familiarity
    profile: Profile | None = None
    typicality: Typicality | None = None
    repeats: Repeats | None = None
    #: The most confidence that so many held-out answers can justify for a new text.
    ceiling: float = 1.0

    @classmethod
    def of(cls, training: Training) -> Self:
        corpus, classes = training.corpus, training.class_count
        rows, codes = codesets.pairs(training.dataset.targets)
        words = Familiarity.learn(corpus, rows, codes, classes)
        return cls(words, Profile.learn(corpus, training.represent()[1], training.labels, classes))

    def signals(self, answers: Answers) -> tuple[np.ndarray, np.ndarray]:
        """Rows x the signals of `Typicality`, and whether anything in each text is known."""
        share, recognised = self.familiarity.measure(answers.corpus, answers.predicted)
        signals = np.zeros((len(share), 3))
        signals[:, 0], signals[:, 1] = answers.scores[np.arange(len(share)), answers.predicted], share
        if self.profile:
            signals[:, 2] = self.profile.likeness(answers.features, answers.predicted)
        return signals, recognised & _has_features(answers.features)

    def decide(self, answers: Answers, confidence: np.ndarray, signals: np.ndarray, known: np.ndarray) -> Decisions:
        reasons, best = np.zeros(len(known), np.int8), answers.given.astype(np.int32)
        keys, seen = text_keys(answers.corpus.texts), np.full(len(known), -1)
        # New words matter less where the answer is sure without them, as in "what is a quokka?".
        familiarity = signals[:, 1] * confidence
        if self.profile and self.profile.categories:
            familiarity[self.profile.has_new_category(answers.corpus)] = 0
        if self.typicality:
            unfamiliar, ceiling = self.typicality.judge(signals)
            reasons[unfamiliar] = Reason.UNFAMILIAR
            confidence = np.minimum(confidence, np.where(known, np.minimum(ceiling, self.ceiling), CEILINGS[0]))
        reasons[~known] = Reason.UNKNOWN_WORDS
        if self.repeats and len(rows := np.flatnonzero((seen := self.repeats.find(keys)) >= 0)):
            usual = self.repeats.confidence[seen[rows]]
            agrees = codesets.signatures(best[rows]) == self.repeats.answers[seen[rows]]
            confidence = confidence.copy()
            confidence[rows] = np.where(agrees, usual, np.minimum(confidence[rows], 1 - usual))
            reasons[rows] = np.where(agrees, Reason.NONE, Reason.CONTRADICTED)
        best[keys == 0], reasons[keys == 0] = NONE, Reason.EMPTY
        return Decisions(best, in_steps(confidence), in_steps(familiarity), reasons, keys, seen.astype(np.int32))


def _has_features(features: Features) -> np.ndarray:
    found = np.zeros(len(features), bool)
    for block in features.blocks:
        _mark_filled(block.left.data, block.left.indptr, found)
    return found


@kernel
def _mark_filled(values: np.ndarray, offsets: np.ndarray, found: np.ndarray) -> None:
    for row in range(len(found)):
        at = offsets[row]
        while not found[row] and at < offsets[row + 1]:
            found[row] = values[at] != 0
            at += 1
