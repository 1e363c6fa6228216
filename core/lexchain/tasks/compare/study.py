"""What a comparison is asked to do, checked, and the splits that follow from it."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from lexchain.data import codesets
from lexchain.data.dataset import Dataset
from lexchain.data.splits import Split, stratified_folds, subsample
from lexchain.errors import LexchainError, unknown
from lexchain.gate.target import Target
from lexchain.tasks.train import as_taught

METRICS = ("accuracy", "macro_precision", "macro_recall", "macro_f1")
METRICS_OF_SEVERAL = ("micro_f1", "sample_f1")
MOST_SPLITS = 1_000


@dataclass(frozen=True)
class Settings:
    folds: int = 5
    repeats: int = 1
    #: By default accuracy, or micro F1 where a row may have several codes.
    metric: str | None = None
    sizes: Sequence[float] = ()
    target: Target | None = None
    seed: int = 0
    class_weight: str | Mapping[Any, float] | None = None

    def __post_init__(self) -> None:
        if self.folds < 2 or self.repeats < 1 or self.folds * self.repeats > MOST_SPLITS:
            raise LexchainError(f"Use at least 2 folds and 1 repeat, and at most {MOST_SPLITS:,} folds in all.")
        if self.metric == "accepted_share" and self.target is None:
            raise LexchainError("Ranking by accepted_share needs a promise. Add --max-error, such as 0.05.")
        if self.metric not in (None, *(known := [*METRICS, *METRICS_OF_SEVERAL, "accepted_share"])):
            raise unknown("metric", str(self.metric), known)
        if not all(0 < size <= 1 or (size > 1 and float(size).is_integer()) for size in self.sizes):
            raise LexchainError("Each of --sizes is a number of rows, such as 500, or a share, such as 0.25.")


class Study:
    """The training rows, the code book's lessons and any test rows as one numbered table, and its splits.

    Chains are ranked on `scored`: the test file's one split, or else the `folds`. `curve` holds those
    splits again for each smaller number of training rows.
    """

    def __init__(self, train: Dataset, test: Dataset | None, settings: Settings) -> None:
        taught, several = as_taught(train), train.labels.several
        self.settings, self.has_test, self.rows = settings, test is not None, len(train)
        self.dataset = taught if test is None else taught.followed_by(test)
        self.first_test_row, self.sampled_rows = len(taught), int(taught.sampled.sum())
        self.metric = settings.metric or ("micro_f1" if several else "accuracy")
        self.metrics = [*METRICS, *(METRICS_OF_SEVERAL if several else ())]
        self.metrics += ["accepted_share"] if settings.target else []
        if self.metric not in self.metrics:
            raise LexchainError(f"{self.metric} is for several codes a row. With one, it equals accuracy: use that.")

        self._units = self._units_of(taught)
        self.folds = self._deal(taught)
        self.scored = [self._test_split()] if self.has_test else self.folds
        self.curve = {rows: [self._smaller(split, rows) for split in self.scored] for rows in self._curve_sizes()}
        smaller = [split for splits in self.curve.values() for split in splits]
        self.splits = list(dict.fromkeys([*self.folds, *self.scored, *smaller]))

    def _units_of(self, rows: Dataset) -> np.ndarray | None:
        """Copies of a text stay together, unless that leaves too few to deal. The summary then counts them."""
        is_enough = len(np.unique(rows.units[rows.sampled])) >= self.settings.folds
        return rows.units if is_enough or rows.groups is not None else None

    def _deal(self, rows: Dataset) -> list[Split]:
        folds, seed, repeats = self.settings.folds, self.settings.seed, range(self.settings.repeats)
        if not self.sampled_rows and not self.has_test:
            raise LexchainError(
                "No row can be scored: a code book and a file that lexchain coded only teach. "
                "Give labelled rows that are a random sample, as DATA or as --test."
            )
        deals = (stratified_folds(rows.strata, folds, seed, self._units, n, rows.sampled) for n in repeats)
        return [split for splits in deals for split in splits] if self.sampled_rows else []

    def _test_split(self) -> Split:
        split = Split(*np.split(np.arange(len(self.dataset)), [self.first_test_row]))
        if len(np.unique(self.units(split.test))) < 2:
            raise LexchainError("The test rows must hold at least two rows, and at least two groups. Add some.")
        return split

    def _smaller(self, split: Split, rows: int) -> Split:
        """With fewer of the labelled rows, and the whole code book."""
        labelled, lessons = np.split(split.train, [self.train_rows(split)])
        some = subsample(Split(labelled, split.test), self.dataset.strata, rows, self.settings.seed)
        return Split(np.append(some.train, lessons), split.test)

    def train_rows(self, split: Split) -> int:
        return int(np.searchsorted(split.train, self.rows))

    def _curve_sizes(self) -> list[int]:
        most = min(map(self.train_rows, self.scored))
        sizes = {max(2, round(size * most)) if size <= 1 else int(size) for size in self.settings.sizes}
        if sizes and max(sizes) > most:
            logging.getLogger("lexchain").warning(
                f"A split has {most:,} training rows, so the learning curves end there."
            )
        return sorted(size for size in sizes if size < most)

    def units(self, rows: np.ndarray) -> np.ndarray:
        """A number from 0 for each of these scored rows, which rows share if they are not independent."""
        if self.dataset.groups is not None:
            return np.unique_inverse(self.dataset.units[rows])[1]
        return np.unique_inverse(rows if self.has_test or self._units is None else self._units[rows])[1]

    def step(self, metric: str) -> float:
        """The share of a score that a unit decides. In a macro mean, a row of a rare class decides more."""
        rows = np.unique(np.concatenate([split.test for split in self.scored]))
        places, codes = codesets.pairs(self.dataset.targets[rows])
        shares: np.ndarray = np.ones(len(rows))
        if metric.startswith("macro") and len(codes):
            shares = np.bincount(places, 1 / np.bincount(codes)[codes])
        return float((shares**2).sum() / shares.sum() ** 2 * len(rows) / (self.units(rows).max() + 1))

    def duplicates(self) -> list[np.ndarray]:
        """For each scored split, the test rows whose text has a copy in training."""
        keys = self.dataset.keys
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
            "train_rows": self.train_rows(split),
        }
