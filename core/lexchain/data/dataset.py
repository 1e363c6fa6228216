"""Labelled rows: the one type that training, scoring and comparing take."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from lexchain.data.labels import NONE, Labels
from lexchain.data.spelling import spell
from lexchain.data.texts import as_column, as_texts
from lexchain.errors import LexchainError, listed

log = logging.getLogger("lexchain")


@dataclass(frozen=True, eq=False)
class Dataset:
    """`targets` are numbers in `labels`. `places` count the rows of the source from 0, skipped ones too.

    Rows with one name in `groups` are related, and no split parts them. An empty name relates to nothing.
    """

    texts: list[str]
    targets: np.ndarray
    labels: Labels
    places: np.ndarray
    groups: np.ndarray | None = None

    @classmethod
    def of(cls, texts: Any, labels: Any, groups: Any = None, *, like: Labels | None = None, source: str = "") -> Self:
        """Rows to train on or, `like` a model's labels, to score it on. `source` names them in messages.

        A row without a label is skipped, and for training so is one without a text.
        """
        if labels is None:
            raise LexchainError("Training needs a label for each text.")
        texts, where = as_texts(texts), f"{source}: " if source else ""
        values = _values(labels, "labels", len(texts))
        written = np.fromiter(map(bool, texts), bool, len(texts)) | (like is not None)
        if like is None:
            known = Labels.learn([values[row] for row in np.flatnonzero(written).tolist()], _dtype(labels))
        else:
            known = like.including(values)
        names = None if groups is None else np.array(list(map(spell, _values(groups, "groups", len(texts)))), object)
        everything = cls(texts, known.number(values), known, np.arange(len(texts)), names)
        rows = everything.take(np.flatnonzero(written & (everything.targets != NONE)))
        if not len(rows):
            needed = "both a text and a label" if like is None else "a label"
            raise LexchainError(f"{where}no row has {needed}. Fill in the labels, or check which column holds them.")
        for lacking, count in (("text", (~written).sum()), ("label", written.sum() - len(rows))):
            if count:
                log.warning(f"{where}skipped {count:,} row(s) with no {lacking}.")
        if like is None and len(known) < 2:
            raise LexchainError(
                f"{where}the labels hold only one class, {listed(known.spelled)}, and training needs at least two "
                "classes. Add examples of another."
            )
        if like is not None and len(known) > len(like):
            log.warning(
                f"{where}{(rows.targets >= len(like)).sum():,} row(s) have a label that the model never saw, "
                f"and count as errors: {listed(known.spelled[len(like) :], 20)}."
            )
        return rows

    @classmethod
    def unlabelled(cls, texts: list[str]) -> Self:
        return cls(texts, np.full(len(texts), NONE), Labels(np.empty(0, object)), np.arange(len(texts)))

    def __len__(self) -> int:
        return len(self.texts)

    @property
    def units(self) -> np.ndarray:
        """What is drawn at random, as a number from 0 for each row: its group, or else the row alone."""
        if self.groups is None:
            return np.arange(len(self))
        numbers: dict[Any, int] = {}
        keys = (group or row for row, group in enumerate(self.groups.tolist()))
        return np.fromiter((numbers.setdefault(key, len(numbers)) for key in keys), np.int64, len(self))

    def take(self, rows: np.ndarray) -> Self:
        return replace(
            self,
            texts=[self.texts[row] for row in rows.tolist()],
            targets=self.targets[rows],
            places=self.places[rows],
            groups=None if self.groups is None else self.groups[rows],
        )

    def followed_by(self, other: Self) -> Self:
        """Both sets of rows. `other` must have been made `like` these rows' labels."""
        names = [np.full(len(part), "", object) if part.groups is None else part.groups for part in (self, other)]
        return replace(
            other,
            texts=self.texts + other.texts,
            targets=np.concatenate([self.targets, other.targets]),
            places=np.concatenate([self.places, other.places]),
            groups=None if self.groups is None and other.groups is None else np.concatenate(names),
        )


def _values(column: Any, what: str, rows: int) -> Sequence[Any]:
    values = column if isinstance(column, list) else as_column(column, what).tolist()
    if len(values) != rows:
        raise LexchainError(f"There are {rows:,} texts but {len(values):,} {what}.")
    return values


def _dtype(labels: Any) -> Any:
    return np.asarray(labels).dtype if hasattr(labels, "shape") else None
