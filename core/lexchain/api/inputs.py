"""Arguments that several functions of the API take."""

from collections.abc import Sequence
from typing import Any

from lexchain.data.dataset import Dataset
from lexchain.data.labels import Labels
from lexchain.errors import LexchainError


def as_dataset(parts: Sequence[Any], like: Labels, what: str) -> Dataset:
    if not isinstance(parts, tuple | list) or len(parts) not in (2, 3):
        raise LexchainError(f"Give the {what} rows as (texts, labels) or (texts, labels, groups).")
    return Dataset.of(*parts, like=like, source=f"The {what} rows")
