"""Chains' answers to the held-out rows of a search, and how far one is ahead of another."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from lexchain.data import codesets
from lexchain.data.labels import Labels
from lexchain.data.splits import Split
from lexchain.registry.chain import Chain
from lexchain.validation.engine import Engine
from lexchain.validation.jackknife import means_without_each, scores_without_each
from lexchain.validation.metrics import overall_scores
from lexchain.validation.significance import Estimate


class Heats:
    """Each of the `splits` is a round. Rows with one number in `units` are right or wrong together."""

    def __init__(self, engine: Engine, splits: Sequence[Split], units: np.ndarray) -> None:
        self.engine, self.splits, self._units = engine, splits, units
        self.errors: dict[Chain, str] = {}
        self._answers: dict[Chain, list[np.ndarray]] = defaultdict(list)

    @property
    def metric(self) -> str:
        if (rows := self.engine.rows).labels.several:
            return "mean of micro and macro F1"
        return (
            "weighted accuracy" if rows.weights is not None and len({*rows.weights[rows.sampled]}) > 1 else "accuracy"
        )

    def rounds(self, chain: Chain) -> int:
        return len(self._answers[chain])

    def run(self, chains: Sequence[Chain], rounds: int) -> list[Chain]:
        """Bring the chains up to this many rounds, and return those that did not fail."""
        for done, split in enumerate(self.splits[:rounds]):
            due = [chain for chain in chains if self.rounds(chain) == done and chain not in self.errors]
            for chain, (cell,) in zip(due, self.engine.run(due, [split]), strict=True):
                if cell.error is None:
                    self._answers[chain].append(cell.predicted)
                else:
                    self.errors[chain] = cell.error
        return [chain for chain in chains if chain not in self.errors]

    def score(self, chain: Chain, rounds: int) -> Estimate:
        rows, dataset = np.concatenate([split.test for split in self.splits[:rounds]]), self.engine.rows
        truth, answers = dataset.targets[rows], codesets.stacked(self._answers[chain][:rounds])
        units = np.unique_inverse(self._units[rows])[1]
        if not dataset.labels.several:
            right, weights = Labels.right(answers, truth), None if dataset.weights is None else dataset.weights[rows]
            return Estimate(float(np.average(right, weights=weights)), means_without_each(right, units, weights))
        whole = overall_scores(truth, answers, len(dataset.labels))
        without = scores_without_each(truth, answers, len(dataset.labels), units)
        return Estimate.mean([Estimate(whole[name], without[name]) for name in ("micro_f1", "macro_f1")])

    def gap(self, chain: Chain, other: Chain) -> Estimate:
        """On the rounds that both ran."""
        rounds = min(self.rounds(chain), self.rounds(other))
        return self.score(chain, rounds) - self.score(other, rounds)

    def is_ahead(self, chain: Chain, other: Chain, errors: float) -> bool:
        """By this many standard errors, from the jackknife over the units. With few units, by Student's equivalent."""
        from scipy.special import ndtr, stdtrit

        gap, row = self.gap(chain, other), 1 / sum(len(split.test) for split in self.splits[: self.rounds(other)])
        if (freedom := len(gap.replicates) - 1) < 1:
            return False
        return bool(gap.value > stdtrit(freedom, ndtr(errors)) * np.sqrt(freedom * gap.replicates.var() + 2 * row**2))
