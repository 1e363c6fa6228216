"""Texts and labels as Python users and plugins hand them over."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from lexchain.errors import LexchainError

READ_CHARACTERS = 2**21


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


def read_texts(path: str | Path) -> Iterator[list[str]]:
    """The column `text` of a file in any format that the commands read, a few megabytes at a time."""
    from lexchain.tables import Layout, open_table

    table = open_table(Path(path), Layout())
    for texts in map(table.texts, table.batches()):
        yield from (texts[rows] for rows in batches(texts, len(texts), READ_CHARACTERS))


def as_texts(texts: Any) -> list[str]:
    """A list, array, Series or one-column frame of strings. A missing value is an empty text."""
    if isinstance(texts, str | bytes):
        raise LexchainError("Expected a list of texts, not one string. Put it in a list.")
    values = texts if isinstance(texts, list) else _column(texts, "texts").tolist()
    if set(map(type, values)) <= {str}:
        return values
    return [_as_text(value) for value in values]


def as_labels(labels: Any) -> Any:
    if labels is None:
        raise LexchainError("Training needs a label for each text.")
    return labels if isinstance(labels, list) else _column(labels, "labels")


def _column(values: Any, what: str) -> np.ndarray:
    column = np.asarray(values) if hasattr(values, "shape") else np.fromiter(values, object)
    if column.ndim == 2 and column.shape[-1] == 1:
        return column[:, 0]
    if column.ndim != 1:
        raise LexchainError(f"Expected one column of {what}, not a table of shape {column.shape}.")
    return column


def _as_text(value: Any) -> str:
    if isinstance(value, str):
        return str(value)
    if value is None or type(value).__name__ == "NAType" or (isinstance(value, float) and np.isnan(value)):
        return ""
    raise LexchainError(f"Every text must be a string, but one is of type {type(value).__name__}.")
