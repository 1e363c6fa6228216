"""Which rows back a promise. They must be independent, and take no part in training."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from lexchain.errors import LexchainError

HELD_OUT_SHARE = 0.2
MOST_ROWS = 20_000


@dataclass(frozen=True)
class Calibration:
    """Labelled rows from elsewhere, to use in place of a part of the training data."""

    texts: Sequence[str]
    labels: Any
    groups: Sequence[Any] | None = None


def number_groups(groups: Sequence[Any]) -> np.ndarray:
    """A number for each row's group. A row with no group is a group of its own."""
    numbers: dict[Any, int] = {}
    keys = (object() if _is_blank(group) else group for group in groups)
    return np.fromiter((numbers.setdefault(key, len(numbers)) for key in keys), np.int64, len(groups))


def _is_blank(group: Any) -> bool:
    return group is None or str(group) in ("", "nan", "<NA>")


def one_per_group(groups: np.ndarray, seed: int) -> np.ndarray:
    """A random row of each group, with the groups in random order."""
    random = np.random.default_rng([seed, 1])  # Not the stream that deals the folds.
    order = random.permutation(len(groups))
    return random.permutation(order[np.unique(groups[order], return_index=True)[1]])


def hold_out(groups: np.ndarray, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """The rows to train on, and one random row from each of a random fifth of the groups."""
    drawn = one_per_group(groups, seed)
    drawn = drawn[: min(round(len(drawn) * HELD_OUT_SHARE), MOST_ROWS)]
    return np.flatnonzero(~np.isin(groups, groups[drawn])), drawn


def check_apart(texts: Sequence[str], groups: Sequence[Any] | None, given: Calibration) -> None:
    """Refuse calibration rows that are the training rows, a part of them, or related to them."""
    if not len(given.texts) or len(given.texts) != len(given.labels):
        raise LexchainError(f"There are {len(given.texts):,} calibration texts and {len(given.labels):,} labels.")
    if (groups is None) != (given.groups is None) or len(given.texts) != len(
        given.texts if given.groups is None else given.groups
    ):
        raise LexchainError("Give a group for every training row and every calibration row, or for none.")
    if groups is not None and given.groups is not None:
        shared = {group for group in groups if not _is_blank(group)}.intersection(given.groups)
        if shared:
            raise LexchainError(
                f"{len(shared):,} group(s), such as {min(map(str, shared))!r}, have rows in both the training "
                "and the calibration data. Keep each group in one of the two."
            )
    ours, theirs = Counter(texts), Counter(given.texts)
    # Good and Turing: a fresh row repeats a training text as often as a training row repeats another.
    expected = 1 - sum(count == 1 for count in ours.values()) / len(texts)
    repeated = sum(count for text, count in theirs.items() if text in ours) / len(given.texts)
    smaller = min(len(texts), len(given.texts))
    is_copy = (ours & theirs).total() >= 0.98 * smaller and expected**smaller < 1e-3
    if is_copy or ours == theirs:
        raise LexchainError(
            "The calibration rows are the training rows, or one is a part of the other, so they would flatter "
            "the model. Give rows that it is not trained on, or give none and a fifth is held out."
        )
    if repeated > expected + 0.05 + 2 / len(given.texts) ** 0.5:
        logging.getLogger("lexchain").warning(
            f"{repeated:.0%} of the calibration texts are also training texts. The promise holds only for "
            "batches that repeat the training texts as often. If the rows were copied, remove them."
        )
