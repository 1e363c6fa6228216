"""Which rows train and which test."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lexchain.errors import LexchainError
from lexchain.runtime.kernels import kernel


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
    labels: np.ndarray,
    folds: int,
    seed: int = 0,
    groups: np.ndarray | None = None,
    repeat: int = 0,
    tested: np.ndarray | None = None,
) -> list[Split]:
    """Folds with about the same share of each class, which never part a group. Each `repeat` deals anew.

    A row that is not marked as `tested` trains in every fold, but for one that tests its group.
    """
    tested = np.ones(len(labels), bool) if tested is None else tested
    units = np.arange(len(labels)) if groups is None else np.unique_inverse(groups)[1]
    dealt, members = np.unique_inverse(units[tested])
    if len(dealt) < folds:
        what = "rows" if groups is None else "groups"
        raise LexchainError(f"{folds} folds need at least {folds} {what}, and there are {len(dealt)}.")
    fold_of_unit = np.full(len(units), -1)
    if len(dealt) == len(members):
        fold_of_unit[units[tested]] = deal_folds(labels[tested], folds, [seed, repeat])
    else:
        fold_of_unit[dealt] = _deal_groups(labels[tested], members, folds, [seed, repeat])
    in_fold = (fold_of_unit[units] == fold for fold in range(folds))
    return [Split(np.flatnonzero(~held), np.flatnonzero(held & tested)) for held in in_fold]


def _deal_groups(labels: np.ndarray, groups: np.ndarray, folds: int, seed: Sequence[int]) -> np.ndarray:
    """Each group, the larger ones first, joins the fold that has least of its classes, or else the smallest."""
    sizes = np.bincount(groups)
    order = np.random.default_rng(seed).permutation(len(sizes))
    # Sizes count by their power of two, so that the seed still has a say when they all differ.
    order = order[np.argsort(-np.log2(sizes[order]).astype(int), kind="stable")]
    by_group = labels[np.argsort(groups, kind="stable")].astype(np.int64)
    return _emptiest_folds(by_group, np.append(0, np.cumsum(sizes)), order, np.bincount(labels), folds)


@kernel
def _emptiest_folds(
    labels: np.ndarray, offsets: np.ndarray, order: np.ndarray, class_sizes: np.ndarray, folds: int
) -> np.ndarray:
    counts, loads = np.zeros((len(class_sizes), folds)), np.zeros(folds)
    fold_of_group = np.empty(len(order), np.int64)
    for group in order:
        classes, best, least = labels[offsets[group] : offsets[group + 1]], 0, np.inf
        for fold in range(folds):
            crowding = 0.0
            for label in classes:
                crowding += counts[label, fold] / class_sizes[label]
            if crowding < least or (crowding == least and loads[fold] < loads[best]):
                best, least = fold, crowding
        for label in classes:
            counts[label, best] += 1
        loads[best] += len(classes)
        fold_of_group[group] = best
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
