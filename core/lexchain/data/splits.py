"""Which rows train and which test."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lexchain.errors import LexchainError


@dataclass(frozen=True, eq=False)
class Split:
    """Row numbers. A chain learns from `train`, in that order, and answers `test`."""

    train: np.ndarray
    test: np.ndarray


def deal_folds(strata: np.ndarray, folds: int, seed: int | Sequence[int] = 0) -> np.ndarray:
    """A random fold for each item, so that each has about the same share of each stratum."""
    order = np.random.default_rng(seed).permutation(len(strata))
    fold_of_item = np.empty(len(strata), int)
    fold_of_item[order[np.argsort(strata[order], kind="stable")]] = np.arange(len(strata)) % folds
    return fold_of_item


def stratified_folds(
    labels: np.ndarray, folds: int, seed: int = 0, groups: np.ndarray | None = None, repeat: int = 0
) -> list[Split]:
    """Folds with about the same share of each class, which never part a group. Each `repeat` deals anew."""
    units = np.arange(len(labels)) if groups is None else np.unique_inverse(groups)[1]
    if (count := units.max() + 1) < folds:
        what = "rows" if groups is None else "groups"
        raise LexchainError(f"{folds} folds need at least {folds} {what}, and there are {count}.")
    if groups is None:
        fold_of_row = deal_folds(labels, folds, [seed, repeat])
    else:
        order = np.random.default_rng([seed, repeat]).permutation(count)
        fold_of_row = _deal_groups(labels, units, order, folds)[units]
    return [Split(np.flatnonzero(fold_of_row != n), np.flatnonzero(fold_of_row == n)) for n in range(folds)]


def _deal_groups(labels: np.ndarray, groups: np.ndarray, order: np.ndarray, folds: int) -> np.ndarray:
    """Each group, the larger ones first, joins the fold that has least of its classes, or else the smallest."""
    sizes, class_sizes = np.bincount(groups), np.bincount(labels)
    members = np.split(labels[np.argsort(groups, kind="stable")], np.cumsum(sizes)[:-1])
    shares = [[0.0] * folds for _ in class_sizes]
    loads, fold_of_group = [0] * folds, np.empty(len(sizes), int)
    # Sizes count by their power of two, so that the seed still has a say when they all differ.
    for group in order[np.argsort(-np.log2(sizes[order]).astype(int), kind="stable")].tolist():
        classes = members[group].tolist()
        crowding = map(sum, zip(*(shares[label] for label in classes), strict=True))
        *_, fold = min(zip(crowding, loads, range(folds), strict=True))
        for label in classes:
            shares[label][fold] += 1 / int(class_sizes[label])
        loads[fold] += len(classes)
        fold_of_group[group] = fold
    return fold_of_group


def subsample(split: Split, labels: np.ndarray, rows: int, seed: int = 0) -> Split:
    """The split with a stratified sample of its training rows. A smaller sample lies inside a larger one."""
    shuffled = np.random.default_rng(seed).permutation(split.train)
    by_class = shuffled[np.argsort(labels[shuffled], kind="stable")]
    classes = labels[by_class]
    place = (np.arange(len(classes)) - np.searchsorted(classes, classes)) / np.bincount(classes)[classes]
    return Split(np.sort(by_class[np.argsort(place, kind="stable")[:rows]]), split.test)


def firsts(values: np.ndarray) -> np.ndarray:
    """Where each distinct value first occurs, in the order of the values."""
    return np.unique(values, return_index=True)[1]


def one_per_group(groups: np.ndarray, seed: int) -> np.ndarray:
    """A random row of each group, with the groups in random order."""
    random = np.random.default_rng([seed, 1 << 32])  # Not a stream that deals folds.
    order = random.permutation(len(groups))
    return random.permutation(order[firsts(groups[order])])


def hold_out(groups: np.ndarray, share: float, most: int, seed: int) -> Split:
    """Tests one random row from each of a random share of the groups, and trains on the other groups."""
    drawn = one_per_group(groups, seed)
    drawn = drawn[: min(round(len(drawn) * share), most)]
    return Split(np.flatnonzero(~np.isin(groups, groups[drawn])), drawn)


def new_texts(split: Split, keys: np.ndarray, candidates: np.ndarray) -> np.ndarray:
    """Those of the `candidates`, which are in random order, that the split tests and that are new to it: one a text."""
    tested = candidates[np.isin(candidates, split.test) & ~np.isin(keys[candidates], keys[split.train])]
    return tested[np.sort(firsts(keys[tested]))]
