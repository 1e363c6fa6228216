"""The rows and splits on which a search tries its chains."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, islice
from typing import Self

import numpy as np

from lexchain.data import codesets
from lexchain.data.dataset import Dataset
from lexchain.data.keys import text_keys
from lexchain.data.splits import Split, firsts, stratified_folds, subsample
from lexchain.model.preprocessing import Preprocessor
from lexchain.tasks.search.effort import Effort
from lexchain.tasks.search.wordings import cluster

FOLDS = 5
# However long the texts are, a sample has this many.
FEWEST_ROWS = 200
# With more rows, dealing the folds a second time would tell little.
MOST_ROWS_DEALT_AGAIN = 20_000


@dataclass(frozen=True, eq=False)
class Validation:
    """A sample of the rows, whose `units` no split parts, and which of them are `scored`.

    A repeated row is scored once, or a few common answers would decide the search. One that only teaches is not.
    """

    rows: Dataset
    units: np.ndarray
    scored: np.ndarray

    @classmethod
    def of(cls, rows: Dataset, preprocessor: Preprocessor, effort: Effort, seed: int) -> Self:
        """Without groups to go by, alike texts are kept together. The order of the rows does not matter."""
        rows = _sample(rows, effort, seed)
        sampled = np.flatnonzero(rows.sampled)
        scored, units = np.zeros(len(rows), bool), rows.units
        cases = text_keys(rows.texts.with_context()) * 31 + codesets.signatures(rows.targets)
        scored[sampled[firsts(cases[sampled])]] = True
        if len(sampled) and (rows.groups is None or not units.any()):
            units, distinct = np.unique_inverse(rows.keys)[1], sampled[np.sort(firsts(rows.keys[sampled]))]
            preprocessor.check_trainable(corpus := preprocessor.tokenize(rows.texts.take(distinct)))
            clusters = -1 - np.arange(len(rows))
            clusters[units[distinct]] = cluster(corpus, rows.strata[distinct], seed)
            units = clusters[units]
        return cls(rows, units, scored)

    def splits(self, rounds: int, seed: int) -> list[Split]:
        """Fewer than `rounds`, or none, where the rows leave nothing to learn from or to score."""
        labels, sampled = self.rows.strata, self.rows.sampled
        if (folds := min(FOLDS, len(np.unique(self.units[sampled])))) < 2:
            return []

        def deal() -> Iterator[Split]:
            for repeat in count() if len(labels) <= MOST_ROWS_DEALT_AGAIN else [0]:
                yield from stratified_folds(labels, folds, seed, self.units, repeat, sampled)

        splits = (Split(split.train, split.test[self.scored[split.test]]) for split in islice(deal(), rounds))
        return [split for split in splits if len(split.test) and len(np.unique(labels[split.train])) > 1]


def _sample(rows: Dataset, effort: Effort, seed: int) -> Dataset:
    """Rows that only teach are sampled apart, so that they cannot crowd out those that are scored."""
    columns = [rows.texts.with_context(), codesets.signatures(rows.targets).tolist()]
    cases = list(zip(*columns, *([] if rows.weights is None else [rows.weights.tolist()]), strict=True))
    order = np.array(sorted(range(len(rows)), key=cases.__getitem__))
    affordable = effort.characters * len(rows) // max(1, sum(map(len, rows.texts)))
    size, sampled = min(effort.rows, max(FEWEST_ROWS, affordable)), rows.sampled[order]
    kinds = (Split(np.flatnonzero(kind), order[:0]) for kind in (sampled, ~sampled))
    return rows.take(order[np.concatenate([subsample(kind, rows.strata[order], size, seed).train for kind in kinds])])
