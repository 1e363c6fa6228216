"""Texts as users hand them over, cleaned in one way for the command line and for Python."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress, count
from operator import not_
from typing import Any

import numpy as np

from lexchain.errors import LexchainError


class Texts(list[str]):
    """Texts with their context: `columns` has a string for each text under each name."""

    def __init__(self, texts: Iterable[str] = (), columns: dict[str, list[str]] | None = None) -> None:
        super().__init__(texts)
        self.columns = columns or {}

    @staticmethod
    def of(texts: Sequence[str]) -> "Texts":
        return texts if isinstance(texts, Texts) else Texts(texts)

    def take(self, rows: np.ndarray | slice) -> "Texts":
        def some(values: list[str]) -> Iterable[str]:
            return values[rows] if isinstance(rows, slice) else map(values.__getitem__, rows.tolist())

        return Texts(some(self), {name: list(some(values)) for name, values in self.columns.items()})

    def followed_by(self, others: Sequence[str]) -> "Texts":
        """A column that the others lack is blank for them."""
        theirs, blank = Texts.of(others).columns, [""] * len(others)
        return Texts([*self, *others], {name: ours + theirs.get(name, blank) for name, ours in self.columns.items()})

    def with_context(self) -> list[str]:
        """One string for each row that changes with its text or its context. A blank text stays blank."""
        if not self.columns:
            return self
        return [row[0] and " | ".join(row) for row in zip(self, *self.columns.values(), strict=True)]


def clean(texts: list[str]) -> list[str]:
    """Trimmed, with composed accents and ordinary spaces."""
    trimmed = list(map(str.strip, texts))
    for row in compress(count(), map(not_, map(str.isascii, trimmed))):
        trimmed[row] = _composed(trimmed[row])
    return trimmed


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text).replace("\u00a0", " ").replace("\u2007", " ").replace("\u202f", " ")


def is_missing(value: Any) -> bool:
    """None, NaN, or what pandas uses for them."""
    return value is None or type(value).__name__ in ("NAType", "NaTType") or bool(value != value)


def as_texts(texts: Any) -> Texts:
    """A list, array, Series or one-column frame of strings. A missing value is an empty text."""
    if isinstance(texts, Texts):
        return texts
    if isinstance(texts, str | bytes):
        raise LexchainError("Expected a list of texts, not one string. Put it in a list.")
    values = texts if isinstance(texts, list) else as_column(texts, "texts").tolist()
    try:
        return Texts(clean(values))
    except TypeError:
        return Texts(clean([_as_text(value, row) for row, value in enumerate(values)]))


def as_column(values: Any, what: str) -> np.ndarray:
    column = np.asarray(values) if hasattr(values, "shape") else np.fromiter(values, object)
    if column.ndim == 2 and column.shape[-1] == 1:
        return column[:, 0]
    if column.ndim != 1:
        raise LexchainError(f"Expected one column of {what}, not a table of shape {column.shape}.")
    return column


def _as_text(value: Any, row: int) -> str:
    if isinstance(value, str):
        return value
    if np.ndim(value) == 0 and is_missing(value):
        return ""
    raise LexchainError(f"Every text must be a string, but the one at index {row} is of type {type(value).__name__}.")


def batches(texts: Sequence[str], rows: int, characters: int) -> Iterator[slice]:
    """Runs of at most this many texts and, unless one text has more, characters. No texts make one empty run."""
    start = 0
    while True:
        batch = texts[start : start + rows]
        while len(batch) > 1 and sum(map(len, batch)) > characters:
            batch = batch[: len(batch) // 2]
        yield slice(start, start := start + len(batch))
        if start >= len(texts):
            return
