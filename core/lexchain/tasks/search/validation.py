"""The rows and splits on which a search tries its chains."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, islice
from typing import Self

import numpy as np

from lexchain.data.dataset import Dataset
from lexchain.data.splits import Split, firsts, stratified_folds, subsample
from lexchain.model.preprocessing import Preprocessor
from lexchain.tasks.search.effort import Effort
from lexchain.tasks.search.wordings import cluster

FOLDS = 5
# However long the texts are, a sample has this many.
FEWEST_ROWS = 200


@dataclass(frozen=True, eq=False)
class Validation:
    """A sample of the rows, whose `units` no split parts, and which of them are `scored`.

    A repeated row is scored once, or a few common answers would decide the search.
    """

    rows: Dataset
    units: np.ndarray
    scored: np.ndarray

    @classmethod
    def of(cls, rows: Dataset, preprocessor: Preprocessor, effort: Effort, seed: int) -> Self:
        """Without groups to go by, alike texts are kept together. The order of the rows does not matter."""
        rows = _sample(rows, effort, seed)
        corpus = preprocessor.tokenize(rows.texts)
        numbers: dict[bytes, int] = {}
        wordings = np.array(
            [numbers.setdefault(ids.tobytes(), len(numbers)) for ids in np.split(corpus.ids, corpus.offsets[1:-1])]
        )
        if rows.groups is None or not rows.units.any():
            preprocessor.check_trainable(corpus)
            distinct = firsts(wordings)
            groups = cluster(corpus.take(distinct), rows.targets[distinct], seed)[wordings]
        else:
            groups = rows.units
        scored = np.zeros(len(wordings), bool)
        scored[firsts(wordings * len(rows.labels) + rows.targets)] = True
        return cls(rows, groups, scored)

    def splits(self, rounds: int, seed: int) -> list[Split]:
        """Fewer than `rounds`, or none, where the rows leave nothing to learn from or to score."""
        labels, groups = self.rows.targets, self.units
        folds = min(FOLDS, len(np.unique(groups)))

        def deal() -> Iterator[Split]:
            for repeat in count():
                yield from stratified_folds(labels, folds, seed, groups, repeat)

        splits = (Split(split.train, split.test[self.scored[split.test]]) for split in islice(deal(), rounds))
        return [split for split in splits if len(split.test) and len(np.unique(labels[split.train])) > 1]


def _sample(rows: Dataset, effort: Effort, seed: int) -> Dataset:
    texts, labels = rows.texts, rows.targets.tolist()
    order = np.array(sorted(range(len(texts)), key=lambda row: (texts[row], labels[row])))
    affordable = effort.characters * len(texts) // max(1, sum(map(len, texts)))
    size = min(effort.rows, max(FEWEST_ROWS, affordable))
    everything = Split(np.arange(len(order)), order[:0])
    return rows.take(order[subsample(everything, rows.targets[order], size, seed).train])
