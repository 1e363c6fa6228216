"""Labels as users hand them over: one for each row, lists or sets of them, joined in a cell, or a 0/1 matrix."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, Self

import numpy as np

from lexchain.data.codebook import CodeBook
from lexchain.data.labels import CANNOT_CODE, Labels
from lexchain.data.spelling import fold, spell
from lexchain.data.texts import as_column, is_missing
from lexchain.errors import LexchainError

SEPARATOR = "|"
_COLLECTIONS = {list, tuple, set, frozenset, np.ndarray}
#: Each separator, and how many labels must be made of other labels before it is taken to join codes.
_JOINERS = {"|": 1, ";": 1, ",": 2, "+": 3, "/": 3, "&": 3, " ": 3}


@dataclass(frozen=True, eq=False)
class LabelValues:
    """A value for each row. With a `separator`, each is a tuple of codes, or None for a row that nobody coded."""

    values: list[Any]
    separator: str | None = None
    form: str = "list"
    dtype: Any = None
    #: The columns of a matrix, which are the classes, in that order.
    columns: list[Any] | None = None

    @classmethod
    def of(cls, given: Any, separator: str | None = None, like: Labels | None = None) -> Self:
        separator = separator or (like.separator if like is not None else None)
        if len(shape := list(getattr(given, "shape", ()))) == 2 and shape[1] > 1:
            return cls._of_matrix(given, separator or SEPARATOR, like)
        column = given if isinstance(given, list) else as_column(given, "labels")
        values = column if isinstance(column, list) else column.tolist()
        kinds = set(map(type, values))
        if not separator and not kinds & _COLLECTIONS:
            return cls(values, dtype=column.dtype if isinstance(column, np.ndarray) and shape else None)
        if like is not None and not like.several:
            raise LexchainError("These rows have lists of codes, and the model gives each text one label.")
        if kinds <= {list, tuple, np.ndarray} and _is_matrix(values):
            return cls._of_matrix(np.array(values), separator or SEPARATOR, like)
        form = "set" if kinds & {set, frozenset} else "list"
        return cls([_codes(value, separator) for value in values], separator or SEPARATOR, form)

    @classmethod
    def _of_matrix(cls, given: Any, separator: str, like: Labels | None) -> Self:
        matrix = given.toarray() if hasattr(given, "toarray") else np.asarray(given)
        if not all(value in (0, 1) for value in _values_of(matrix)):
            raise LexchainError(
                f"A table of labels, here of shape {matrix.shape}, may hold only 0 and 1. Or give a list of codes "
                "for each row."
            )
        names = like.classes.tolist() if like is not None and len(like) == matrix.shape[1] else range(matrix.shape[1])
        columns = list(getattr(given, "columns", names))
        rows, places = matrix.astype(bool).nonzero()
        codes, ends = [columns[place] for place in places.tolist()], np.searchsorted(rows, range(len(matrix) + 1))
        values = [tuple(codes[start:end]) for start, end in pairwise(ends.tolist())]
        return cls(values, separator, "matrix", columns=columns)

    def codes(self, rows: np.ndarray) -> list[Any]:
        """Every label of the rows of a mask."""
        values = (self.values[row] for row in np.flatnonzero(rows).tolist())
        return [code for codes in values for code in codes or ()] if self.separator else list(values)

    def marked(self) -> tuple[np.ndarray, np.ndarray]:
        """Which rows are blank, and which cannot be coded."""
        if self.separator:
            marks = ["" if codes is None else CANNOT_CODE if CANNOT_CODE in codes else "x" for codes in self.values]
        else:
            spelled = {value: spell(value) for value in self._distinct()}
            marks = list(map(spelled.__getitem__, self.values))
        column = np.array(marks, object)
        return column == "", column == CANNOT_CODE

    def learn(self, rows: np.ndarray, book: CodeBook | None) -> Labels:
        """The classes of the rows of a mask."""
        codes = self.codes(rows)
        if book:
            labels = Labels.of_book(book, codes)
        elif self.columns:
            labels = Labels(np.array(self.columns, object if isinstance(self.columns[0], str) else None))
        else:
            if odd := [code for code in set(codes) if isinstance(code, float) and not code.is_integer()]:
                _check_not_continuous(odd, len(codes))
            labels = Labels.learn(codes, self.dtype)
        return replace(labels, separator=self.separator, form=self.form)

    def _distinct(self) -> set[Any]:
        try:
            return set(self.values)
        except TypeError as error:
            raise LexchainError(f"Each label must be text or a number: {error}.") from error


def joined_codes(labels: set[str]) -> tuple[str, str] | None:
    """The separator and an example, if the labels look like codes that were joined."""
    folded = {fold(label): label for label in labels}
    for joiner, least in _JOINERS.items():
        joined = {label: [part.strip() for part in label.split(joiner)] for label in folded if joiner in label}
        if joiner == " ":
            joined = {label: parts for label, parts in joined.items() if all(map(str.isdecimal, parts))}
        made_of_others = [label for label, parts in joined.items() if all(part in folded for part in parts)]
        # A code that never stands alone still shows, by turning up in lists of different lengths.
        parts, lengths = {p for parts in joined.values() for p in parts}, set(map(len, joined.values()))
        recombined = len(lengths) > 1 and len(joined) > max(len(parts), 3)
        if recombined or len(made_of_others) >= max(least, len(joined) / 2):
            return joiner, folded[min(made_of_others or joined)]
    return None


def _codes(value: Any, separator: str | None) -> tuple[Any, ...] | None:
    if type(value) not in _COLLECTIONS:
        if not spell(value):
            return None
        value = value.split(separator) if separator and isinstance(value, str) else [value]
    items = value.tolist() if isinstance(value, np.ndarray) else value
    codes = [code.strip() if isinstance(code, str) else _as_number(code) for code in items]
    return tuple(filter(lambda code: code != "", codes))


def _as_number(code: Any) -> Any:
    if type(code) in _COLLECTIONS or isinstance(code, dict):
        raise LexchainError(f"Each code must be text or a number, not {code!r}.")
    return "" if is_missing(code) else code


def _values_of(matrix: np.ndarray) -> set[Any]:
    """Comparing with pandas' own missing value would raise."""
    values = set(matrix.ravel().tolist()) if matrix.dtype == object else set(matrix[matrix != 0].tolist())
    return {None if is_missing(value) else value for value in values}


def _is_matrix(lists: list[list[Any]]) -> bool:
    """As lists of codes, such rows would repeat a code or all be the same."""
    lengths = set(map(len, lists))
    return len(lengths) == 1 and min(lengths) > 1 and all(item in (0, 1) for row in lists for item in row)


def _check_not_continuous(fractions: list[float], rows: int) -> None:
    """Codes such as 1.5 recur and are short. Measurements are neither."""
    if len(fractions) > rows / 2 or any(round(value, 4) != value for value in fractions):
        raise LexchainError(
            f"The labels are continuous numbers, such as {fractions[0]!r}, and lexchain learns classes. "
            "Put them into bins first or, if they are codes, give them as text."
        )
