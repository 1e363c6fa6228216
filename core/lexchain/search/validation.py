"""The rows and splits on which a search tries its chains."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count, islice
from typing import Self

import numpy as np

from lexchain.comparison.splits import Split, stratified_folds, subsample
from lexchain.fitting import Rows
from lexchain.preprocessing import Preprocessor
from lexchain.search.clusters import cluster
from lexchain.search.effort import Effort

FOLDS = 5
# However long the texts are, a sample has this many.
FEWEST_ROWS = 200


@dataclass(frozen=True, eq=False)
class Validation:
    """A sample of the rows, whose `groups` no split parts, and which of them are `scored`.

    A repeated row is scored once, or a few common answers would decide the search.
    """

    rows: Rows
    scored: np.ndarray

    @classmethod
    def of(cls, rows: Rows, preprocessor: Preprocessor, effort: Effort, seed: int) -> Self:
        """Without groups to go by, alike texts are kept together. The order of the rows does not matter."""
        rows = _sample(rows, effort, seed)
        corpus = preprocessor.tokenize(rows.written)
        numbers: dict[bytes, int] = {}
        wordings = np.array(
            [numbers.setdefault(ids.tobytes(), len(numbers)) for ids in np.split(corpus.ids, corpus.offsets[1:-1])]
        )
        if rows.groups is None or len(np.unique(rows.groups)) < 2:
            preprocessor.check_trainable(corpus)
            firsts = _firsts(wordings)
            groups = cluster(corpus.take(firsts), rows.labels[firsts], seed)[wordings]
        else:
            groups = _firsts(rows.groups)[np.unique_inverse(rows.groups)[1]]
        scored = np.zeros(len(wordings), bool)
        scored[_firsts(wordings * len(rows.classes) + rows.labels)] = True
        return cls(replace(rows, groups=groups), scored)

    def splits(self, rounds: int, seed: int) -> list[Split]:
        """Fewer than `rounds`, or none, where the rows leave nothing to learn from or to score."""
        labels, groups = self.rows.labels, self.rows.units
        folds = min(FOLDS, len(np.unique(groups)))

        def deal() -> Iterator[Split]:
            for repeat in count():
                yield from stratified_folds(labels, folds, seed, groups, repeat)

        splits = (Split(split.train, split.test[self.scored[split.test]]) for split in islice(deal(), rounds))
        return [split for split in splits if len(split.test) and len(np.unique(labels[split.train])) > 1]


def _firsts(values: np.ndarray) -> np.ndarray:
    return np.unique(values, return_index=True)[1]


def _sample(rows: Rows, effort: Effort, seed: int) -> Rows:
    texts, labels = rows.written, rows.labels.tolist()
    order = np.array(sorted(range(len(texts)), key=lambda row: (texts[row], labels[row])))
    affordable = effort.characters * len(texts) // max(1, sum(map(len, texts)))
    size = min(effort.rows, max(FEWEST_ROWS, affordable))
    everything = Split(np.arange(len(order)), order[:0])
    return rows.take(order[subsample(everything, rows.labels[order], size, seed).train])
