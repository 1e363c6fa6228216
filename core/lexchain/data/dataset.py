"""Labelled rows: the one type that training, scoring and comparing take."""

import logging
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from lexchain.data import codesets
from lexchain.data.codebook import CodeBook
from lexchain.data.codesets import NONE
from lexchain.data.keys import text_keys
from lexchain.data.labels import Labels
from lexchain.data.labelvalues import LabelValues
from lexchain.data.spelling import spell
from lexchain.data.texts import Texts, as_column, as_texts
from lexchain.errors import LexchainError, listed

log = logging.getLogger("lexchain")

# What a row has in each of these fields if another set of rows brings the field.
_FILLERS = {"groups": "", "weights": 1.0, "train_only": False}


@dataclass(frozen=True)
class Headers:
    """The names of the columns that rows came from, which a model remembers."""

    text: tuple[str, ...] = ()
    label: tuple[str, ...] = ()
    context: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Dataset:
    """`targets` are numbers in `labels`. `places` count the rows of the source from 0, skipped ones too."""

    texts: Texts
    targets: np.ndarray
    labels: Labels
    places: np.ndarray
    #: Rows with one name here are related, and no split parts them. An empty name relates to nothing.
    groups: np.ndarray | None = None
    weights: np.ndarray | None = None
    #: Rows that teach but are no random sample, so that they never back a confidence or a promise.
    train_only: np.ndarray | None = None
    #: Texts of the sample that people could not code. They teach nothing, and any answer to one is wrong.
    uncodable: Texts = field(default_factory=Texts)
    headers: Headers = Headers()

    @classmethod
    def of(
        cls,
        texts: Any,
        labels: Any,
        groups: Any = None,
        *,
        weights: Any = None,
        train_only: Any = None,
        separator: str | None = None,
        book: CodeBook | None = None,
        like: Labels | None = None,
        source: str = "",
    ) -> Self:
        """Rows to train on or, `like` a model's labels, to score it on. `source` names them in messages.

        A row without a label is skipped, and for training so is one without a text or with a weight of 0.
        """
        if labels is None:
            raise LexchainError("Training needs a label for each text.")
        texts, given, where = as_texts(texts), LabelValues.of(labels, separator, like), source and f"{source}: "
        one_a_row(np.empty(len(given.values)), "labels", len(texts))
        names = one_a_row(groups, "groups", len(texts))
        names = None if names is None else np.array(list(map(spell, names.tolist())), object)
        flags = one_a_row(train_only, "values of train_only", len(texts))
        flags = None if flags is None else flags.astype(bool)
        blank, uncodable = given.marked()
        weights = checked_weights(one_a_row(weights, "weights", len(texts)), blank, where)
        skipped = {"no label": blank}
        if like is None:
            skipped["no text"] = ~np.fromiter(map(bool, texts), bool, len(texts)) & ~blank
            skipped["the label ?, which says that a text cannot be coded"] = uncodable
            skipped["a weight of 0"] = np.zeros(len(texts), bool) if weights is None else (weights == 0) & ~blank
        kept = ~np.logical_or.reduce(list(skipped.values()))
        if book := book or (like.book if like is not None else None):
            _check_in_book(given, kept & ~uncodable, book, where)
        known = given.learn(kept, book) if like is None else like.including(given.codes(kept))
        rows = cls(texts, known.number(given.values), known, np.arange(len(texts)), names, weights, flags)
        rows = replace(rows, headers=Headers(context=tuple(texts.columns))).take(np.flatnonzero(kept))
        if not len(rows) and (like is not None or not book):
            needed = "both a text and a label" if like is None else "a label"
            raise LexchainError(f"{where}no row has {needed}. Fill in the labels, or check which column holds them.")
        for what, mask in skipped.items():
            if mask.any():
                log.warning(f"{where}skipped {mask.sum():,} row(s) with {what}.")
        if like is not None:
            _notice_unseen(rows, like, where)
            return rows
        if len(known) < 2:
            raise LexchainError(
                f"{where}the labels hold only one class, {listed(known.spelled)}, and training needs at least two "
                "classes. Add examples of another."
            )
        return replace(rows, uncodable=texts.take(np.flatnonzero(uncodable if flags is None else uncodable & ~flags)))

    @classmethod
    def unlabelled(cls, texts: Texts) -> Self:
        return cls(texts, np.full(len(texts), NONE), Labels(np.empty(0, object)), np.arange(len(texts)))

    def __len__(self) -> int:
        return len(self.texts)

    @cached_property
    def keys(self) -> np.ndarray:
        """A number that copies of a text share."""
        return text_keys(self.texts)

    @cached_property
    def units(self) -> np.ndarray:
        """What is drawn at random, as a number from 0 for each row: its group, or else its text with all copies."""
        if self.groups is None:
            return np.unique_inverse(self.keys)[1]
        numbers: dict[Any, int] = {}
        names = (group or key for group, key in zip(self.groups.tolist(), self.keys.tolist(), strict=True))
        return np.fromiter((numbers.setdefault(name, len(numbers)) for name in names), np.int64, len(self))

    @cached_property
    def strata(self) -> np.ndarray:
        """One class for each row: its own, or else its rarest code."""
        return codesets.leading(self.targets, len(self.labels)) if self.labels.several else self.targets

    @property
    def sampled(self) -> np.ndarray:
        """Which rows may back a confidence or a promise."""
        return np.ones(len(self), bool) if self.train_only is None else ~self.train_only

    def take(self, rows: np.ndarray) -> Self:
        arrays = {name: values[rows] for name, values in vars(self).items() if name in _FILLERS and values is not None}
        return replace(
            self, texts=self.texts.take(rows), targets=self.targets[rows], places=self.places[rows], **arrays
        )

    def followed_by(self, other: Self) -> Self:
        """Both sets of rows. `other` must have these rows' labels, or have been made `like` them."""
        arrays: dict[str, Any] = {"places": np.concatenate([self.places, other.places])}
        for name, filler in _FILLERS.items():
            ours, theirs = getattr(self, name), getattr(other, name)
            if ours is not None or theirs is not None:
                dtype = (theirs if ours is None else ours).dtype
                sides = ((ours, len(self)), (theirs, len(other)))
                arrays[name] = np.concatenate([np.full(n, filler, dtype) if a is None else a for a, n in sides])
        texts, targets = self.texts.followed_by(other.texts), codesets.stacked([self.targets, other.targets])
        return replace(self, texts=texts, targets=targets, labels=other.labels, **arrays)

    def taught(self, texts: Texts, targets: np.ndarray, weights: np.ndarray | None = None) -> Self:
        """With more rows, which only teach. Their place is -1."""
        places, train_only = np.full(len(texts), -1), np.ones(len(texts), bool)
        return self.followed_by(type(self)(texts, targets, self.labels, places, None, weights, train_only))


def one_a_row(values: Any, what: str, rows: int) -> np.ndarray | None:
    if values is not None and len(values := as_column(values, what)) != rows:
        raise LexchainError(f"There are {rows:,} texts but {len(values):,} {what}.")
    return values


def checked_weights(given: np.ndarray | None, unused: np.ndarray, where: str) -> np.ndarray | None:
    """With a mean of 1, so that their unit does not change how closely a classifier fits."""
    if given is None:
        return None
    weights = np.zeros(len(given))
    for row in np.flatnonzero(~unused).tolist():
        try:
            weights[row] = float(given[row].replace(",", ".") if isinstance(given[row], str) else given[row])
        except (TypeError, ValueError):
            weights[row] = np.nan
        if not 0 <= weights[row] < np.inf:
            raise LexchainError(
                f"{where}row {row + 1:,} has the weight {spell(given[row])!r}. Give a number from 0 up."
            )
    return weights / weights[weights > 0].mean() if weights.any() else weights


def _check_in_book(given: LabelValues, rows: np.ndarray, book: CodeBook, where: str) -> None:
    codes = given.codes(rows)
    labels = Labels.of_book(book, codes)
    if strange := {code for code in set(codes) if labels.find(code) == NONE}:
        places = ((row, given.values[row]) for row in np.flatnonzero(rows).tolist())
        row, label = next((r, c) for r, v in places for c in (v if given.separator else [v]) if c in strange)
        raise LexchainError(
            f"{where}row {row + 1:,} has the label {spell(label)!r}, which is not in the code book, or is the name of "
            f"several codes. {book.nearest(spell(label))} {len(strange):,} label(s) are like this."
        )


def _notice_unseen(rows: Dataset, like: Labels, where: str) -> None:
    if len(rows.labels) > len(like):
        count = (rows.targets.reshape(len(rows), -1) >= len(like)).any(axis=1).sum()
        log.warning(
            f"{where}{count:,} row(s) have a label that the model never saw, "
            f"and count as errors: {listed(rows.labels.spelled[len(like) :], 20)}."
        )
