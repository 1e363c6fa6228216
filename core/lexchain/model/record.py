"""What the folds teach the core: which answers are typical, and how repeated texts fare."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from lexchain.contracts.training import Training, Trial
from lexchain.data import codesets
from lexchain.data.dataset import Dataset
from lexchain.data.keys import text_keys
from lexchain.gate.repeats import Cases, Opinions, Repeats, learn_repeats
from lexchain.gate.typicality import Typicality
from lexchain.model.decisions import Decisions
from lexchain.model.scrutiny import Scrutiny

#: The signature of the answer that a text cannot be coded, which no model gives.
UNCODABLE = -2


@dataclass(frozen=True, eq=False)
class Record:
    """How a model did in training: its held-out `decisions` on the dataset's `rows`, and the repeated texts."""

    rows: np.ndarray
    decisions: Decisions
    right: np.ndarray
    cases: Cases
    chances: np.ndarray


def scrutinise(scrutiny: Scrutiny, training: Training, confidence: np.ndarray) -> tuple[Scrutiny, Record]:
    """Complete the scrutiny, and decide the held-out rows, given their `confidence`, as the model would."""

    def measure(trial: Trial) -> tuple[Trial, Scrutiny, Any]:
        own = Scrutiny.of(trial.training)
        return trial, own, own.signals(trial.answers)

    trials = training.held_out(measure, runs=training.ready)
    rows = np.concatenate([np.empty(0, int), *(trial.rows for trial, _, _ in trials)])
    right = np.concatenate([np.empty(0, bool), *(trial.right for trial, _, _ in trials)])
    signals = np.concatenate([np.empty((0, 3)), *(measured[0] for _, _, measured in trials)])
    learned: dict[str, Any] = {"typicality": Typicality.learn(signals[right]), "ceiling": _ceiling(right)}
    parts = [replace(own, **learned).decide(t.answers, confidence[t.rows], *measured) for t, own, measured in trials]
    decisions = Decisions.joined(parts or [Decisions(training.dataset.targets[:0], *np.empty((5, 0), np.int16))])
    repeats, cases, chances = _repeats(training.dataset, decisions, right, training.seed)
    return replace(scrutiny, repeats=repeats, **learned), Record(rows, decisions, right, cases, chances)


def lengths_of(texts: list[str]) -> np.ndarray:
    return np.fromiter(map(len, texts), np.int64, len(texts))


def _ceiling(right: np.ndarray) -> float:
    """A handful of answers shows their accuracy at best. Telling the sure from the unsure takes about a hundred."""
    hits, answers = int(right.sum()), len(right)
    return min((hits + 1) / (hits + 3), (hits + 1) / (answers + 3) + answers / 100) if answers else 1.0


def _repeats(rows: Dataset, decisions: Decisions, right: np.ndarray, seed: int) -> tuple[Repeats, Cases, np.ndarray]:
    order, usual = np.argsort(decisions.keys), (right.sum() + 1) / (len(right) + 2)
    held_out = decisions.take(order)
    opinions = Opinions(held_out.keys, codesets.signatures(held_out.best), held_out.confidence, usual)
    # Only people's labels are remembered. Where none is a sample, they may all be a model's.
    by_people, others = (rows.places >= 0) & rows.sampled.any(), rows.uncodable
    keys = np.append(rows.keys[by_people], text_keys(others))
    answers = np.append(codesets.signatures(rows.targets)[by_people], np.full(len(others), UNCODABLE))
    lengths = np.append(lengths_of(rows.texts)[by_people], lengths_of(others))
    return learn_repeats(
        keys, answers, lengths, np.append(rows.sampled[by_people], np.ones(len(others), bool)), opinions, seed
    )
