"""Texts as users hand them over, cleaned in one way for the command line and for Python."""

import unicodedata
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from lexchain.errors import LexchainError


def clean(texts: list[str]) -> list[str]:
    """Trimmed, with composed accents and ordinary spaces."""
    trimmed = list(map(str.strip, texts))
    if all(map(str.isascii, trimmed)):
        return trimmed
    return [text if text.isascii() else _composed(text) for text in trimmed]


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text).replace("\u00a0", " ").replace("\u2007", " ").replace("\u202f", " ")


def is_missing(value: Any) -> bool:
    """None, NaN, or what pandas uses for them."""
    return value is None or type(value).__name__ in ("NAType", "NaTType") or bool(value != value)


def as_texts(texts: Any) -> list[str]:
    """A list, array, Series or one-column frame of strings. A missing value is an empty text."""
    if isinstance(texts, str | bytes):
        raise LexchainError("Expected a list of texts, not one string. Put it in a list.")
    values = texts if isinstance(texts, list) else as_column(texts, "texts").tolist()
    try:
        return clean(values)
    except TypeError:
        return clean([_as_text(value, row) for row, value in enumerate(values)])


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
