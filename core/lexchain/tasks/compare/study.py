"""What a comparison is asked to do, checked, and the splits that follow from it."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from lexchain.data.dataset import Dataset
from lexchain.data.splits import Split, stratified_folds, subsample
from lexchain.errors import LexchainError, unknown
from lexchain.gate.target import Target

METRICS = ("accuracy", "macro_precision", "macro_recall", "macro_f1")
MOST_SPLITS = 1_000


@dataclass(frozen=True)
class Settings:
    folds: int = 5
    repeats: int = 1
    metric: str = "accuracy"
    sizes: Sequence[float] = ()
    target: Target | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        if self.folds < 2 or self.repeats < 1 or self.folds * self.repeats > MOST_SPLITS:
            raise LexchainError(f"Use at least 2 folds and 1 repeat, and at most {MOST_SPLITS:,} folds in all.")
        if self.metric == "accepted_share" and self.target is None:
            raise LexchainError("Ranking by accepted_share needs a promise. Add --max-error, such as 0.05.")
        if self.metric not in self.metrics:
            raise unknown("metric", self.metric, [*METRICS, "accepted_share"])
        if not all(0 < size <= 1 or (size > 1 and float(size).is_integer()) for size in self.sizes):
            raise LexchainError("Each of --sizes is a number of rows, such as 500, or a share, such as 0.25.")

    @property
    def metrics(self) -> tuple[str, ...]:
        return METRICS if self.target is None else (*METRICS, "accepted_share")


class Study:
    """The training rows and any test rows as one numbered table, and its splits.

    Chains are ranked on `scored`: the test file's one split, or else the `folds`. `curve` holds those
    splits again for each smaller number of training rows.
    """

    def __init__(self, train: Dataset, test: Dataset | None, settings: Settings) -> None:
        self.settings, self.has_test, self.rows = settings, test is not None, len(train)
        self.dataset = train if test is None else train.followed_by(test)
        self.texts, self.labels, self.classes = self.dataset.texts, self.dataset.targets, self.dataset.labels.classes
        self.groups = None if self.dataset.groups is None else self.dataset.units

        labels, groups = self.labels[: self.rows], None if self.groups is None else self.groups[: self.rows]
        self.folds = [
            split
            for repeat in range(settings.repeats)
            for split in stratified_folds(labels, settings.folds, settings.seed, groups, repeat)
        ]
        self.scored = [self._test_split()] if self.has_test else self.folds
        self.curve = {
            rows: [subsample(split, self.labels, rows, settings.seed) for split in self.scored]
            for rows in self._curve_sizes()
        }
        smaller = [split for splits in self.curve.values() for split in splits]
        self.splits = list(dict.fromkeys([*self.folds, *self.scored, *smaller]))

    def _test_split(self) -> Split:
        split = Split(np.arange(self.rows), np.arange(self.rows, len(self.texts)))
        if len(np.unique(self.units(split))) < 2:
            raise LexchainError("The test rows must hold at least two rows, and at least two groups. Add some.")
        return split

    def _curve_sizes(self) -> list[int]:
        most = min(len(split.train) for split in self.scored)
        sizes = {max(2, round(size * most)) if size <= 1 else int(size) for size in self.settings.sizes}
        if sizes and max(sizes) > most:
            logging.getLogger("lexchain").warning(
                f"A split has {most:,} training rows, so the learning curves end there."
            )
        return sorted(size for size in sizes if size < most)

    def units(self, split: Split) -> np.ndarray:
        """A number from 0 for each test row, which rows share if they are not independent."""
        return np.unique_inverse(split.test if self.groups is None else self.groups[split.test])[1]

    def duplicates(self) -> list[np.ndarray]:
        """For each scored split, the test rows whose text is also in training, but for case and spacing."""
        numbers: dict[str, int] = {}
        keys = np.array([numbers.setdefault(" ".join(t.casefold().split()), len(numbers)) for t in self.texts])
        return [np.isin(keys[split.test], keys[split.train]) for split in self.scored]

    def place(self, split: Split) -> dict[str, Any]:
        """Where a split stands in the study, as the exports name it."""
        peers = next(s for s in (self.folds, self.scored, *self.curve.values()) if split in s)
        is_test = self.has_test and peers is not self.folds
        repeat, fold = divmod(peers.index(split), self.settings.folds)
        return {
            "split": ("test" if is_test else "fold") + ("" if peers in (self.folds, self.scored) else "_sample"),
            "repeat": None if is_test else repeat + 1,
            "fold": None if is_test else fold + 1,
            "train_rows": len(split.train),
        }
