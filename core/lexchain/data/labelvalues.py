"""Labels as users hand them over: one for each row, lists or sets of them, joined in a cell, or a 0/1 matrix."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from lexchain.data.codebook import CodeBook
from lexchain.data.labels import CANNOT_CODE, Labels
from lexchain.data.spelling import spell
from lexchain.data.texts import as_column
from lexchain.errors import LexchainError

SEPARATOR = "|"
_COLLECTIONS = {list, tuple, set, frozenset, np.ndarray}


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
        if kinds == {list} and _is_matrix(values):
            return cls._of_matrix(np.array(values), separator or SEPARATOR, like)
        form = "set" if kinds & {set, frozenset} else "list"
        return cls([_codes(value, separator) for value in values], separator or SEPARATOR, form)

    @classmethod
    def _of_matrix(cls, given: Any, separator: str, like: Labels | None) -> Self:
        matrix = given.toarray() if hasattr(given, "toarray") else np.asarray(given)
        if not ((matrix == 0) | (matrix == 1)).all():
            raise LexchainError(f"A table of labels, here of shape {matrix.shape}, may hold only 0 and 1.")
        names = like.classes.tolist() if like is not None and len(like) == matrix.shape[1] else range(matrix.shape[1])
        columns = list(getattr(given, "columns", names))
        values = [tuple(columns[code] for code in np.flatnonzero(row).tolist()) for row in matrix]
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


def _codes(value: Any, separator: str | None) -> tuple[Any, ...] | None:
    if type(value) not in _COLLECTIONS:
        if not spell(value):
            return None
        value = value.split(separator) if separator and isinstance(value, str) else [value]
    items = value.tolist() if isinstance(value, np.ndarray) else value
    return tuple(code.strip() if isinstance(code, str) else code for code in items if spell(code))


def _is_matrix(lists: list[list[Any]]) -> bool:
    """Lists of codes repeat none, so rows of one length that repeat 0 or 1 are a matrix."""
    is_even = len(set(map(len, lists))) == 1 and all(item in (0, 1) for row in lists for item in row)
    return is_even and any(len(set(row)) < len(row) for row in lists)


def _check_not_continuous(fractions: list[float], rows: int) -> None:
    """Codes such as 1.5 recur and are short. Measurements are neither."""
    if len(fractions) > rows / 2 or any(round(value, 4) != value for value in fractions):
        raise LexchainError(
            f"The labels are continuous numbers, such as {fractions[0]!r}, and lexchain learns classes. "
            "Put them into bins first or, if they are codes, give them as text."
        )
