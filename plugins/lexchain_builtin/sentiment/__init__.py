"""Word groups and the orientation of words, for `ninedim` and `so_pmi`. docs/guides/sentiment.md describes both."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from lexchain.plugin import LexchainError

if TYPE_CHECKING:
    import polars as pl

__all__ = ["orientations"]


def orientations(texts: Iterable[str], labels: Iterable[Any] | None = None, **options: Any) -> "pl.DataFrame":
    """Each word's orientation, as `so_pmi` and `ninedim` would learn it with these options.

    The columns are `word`, `orientation` and `negated` (its orientation after "not"). The most positive
    word is first, and a word that is not listed has 0.
    """
    from lexchain_builtin.representations.so_pmi import SoPmi

    rows = list(texts)
    if isinstance(texts, str) or not all(isinstance(text, str) for text in rows):
        raise LexchainError("Expected a list of texts, each of them a string.")
    numbers = None if labels is None else np.unique_inverse(np.array(list(labels)))[1]
    if numbers is not None and (len(numbers) != len(rows) or not numbers.any()):
        raise LexchainError("Give a label for each text, in at least two classes, or give no labels.")
    representation = SoPmi(**options)
    representation.learn(representation.groups(rows), numbers)
    return representation.table()
