"""The classes: the one place that spells and numbers labels."""

import logging
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, Self

import numpy as np

from lexchain import limits
from lexchain.data import codesets
from lexchain.data.codebook import CodeBook, without_point
from lexchain.data.codesets import NONE
from lexchain.data.spelling import fold, spell
from lexchain.errors import LexchainError, listed

#: What people write for a text that cannot be coded.
CANNOT_CODE = "?"
_WHOLE = re.compile("0|-?[1-9][0-9]*")


@dataclass(frozen=True, eq=False)
class Labels:
    """`classes` keep the type that the user gave them. A class's number is its place there.

    With a `separator`, a row may have several codes, which a cell joins by it. Rows' numbers are then a matrix, as
    in `codesets`, and Python gets its answers in the `form` that it gave: `list`, `set` or `matrix`.
    """

    classes: np.ndarray
    separator: str | None = None
    form: str = "list"
    book: CodeBook | None = None

    @classmethod
    def learn(cls, values: Sequence[Any], dtype: Any = None) -> Self:
        """The sorted classes among some labels. Spellings that differ in case or spaces are one class."""
        counts = _count(values)
        classes = _commonest_spellings(counts)
        try:
            ordered = sorted(classes.values())
        except TypeError as error:
            raise LexchainError("The labels must all be text or all be numbers.") from error
        _check_count(len(ordered))
        _notice_merged(counts, classes)
        _notice_leading_zeros(ordered)
        return cls(np.array(ordered, dtype or (object if ordered and isinstance(ordered[0], str) else None)))

    @classmethod
    def of_book(cls, book: CodeBook, values: Sequence[Any] = ()) -> Self:
        """The book's codes, but for the headings that none of `values` uses. Whole numbers stay numbers."""
        given = _count(values)
        used = {entry.code for value in given if (entry := book.find(spell(value)))}
        codes: list[Any] = [entry.code for entry in book.codes if entry.code in used or entry.code not in book.headings]
        _check_count(len(codes))
        if given and not any(isinstance(value, str) for value in given) and all(map(_WHOLE.fullmatch, codes)):
            return cls(np.array(sorted(map(int, codes))), book=book)
        return cls(np.array(sorted(codes), object), book=book)

    @property
    def several(self) -> bool:
        return self.separator is not None

    @cached_property
    def names(self) -> list[str]:
        """Each class's name in the code book, or an empty one."""
        entries = (self.book and self.book.find(code) for code in self.spelled)
        return [entry.name if entry else "" for entry in entries]

    @cached_property
    def titles(self) -> list[str]:
        """Each class as people read it: its code, and its name if that says more."""
        pairs = zip(self.spelled, self.names, strict=True)
        return [code if name in ("", code, code.replace("_", " ")) else f"{code} {name}" for code, name in pairs]

    @cached_property
    def levels(self) -> list[list[str]]:
        """For each depth of the code book, from the top: each class's ancestor there, or itself if it lies above."""
        lines = [self.book.lineage(code) for code in self.spelled] if self.book else []
        return [[line[:depth][-1] for line in lines] for depth in range(1, max(map(len, lines), default=0) + 1)]

    def __len__(self) -> int:
        return len(self.classes)

    @cached_property
    def spelled(self) -> list[str]:
        """The classes as a table spells them."""
        return [label if isinstance(label, str) else spell(label) for label in self.classes.tolist()]

    def find(self, value: Any) -> int:
        """A label's number, or NONE if it is blank or unknown. A class spelled just so wins."""
        text = spell(value)
        if self.book and (entry := self.book.find(text)):
            text = entry.code
        spellings = (text, fold(text), without_point(text)) if text else ()
        return next((self._numbers[spelling] for spelling in spellings if spelling in self._numbers), NONE)

    def number(self, values: Sequence[Any]) -> np.ndarray:
        """What `find` gives for each value or, with several codes, for each item of each value."""
        flat = [code for codes in values for code in codes or ()] if self.several else values
        known = {value: self.find(value) for value in set(flat)}
        numbers = np.fromiter(map(known.__getitem__, flat), np.int64, len(flat))
        if not self.several:
            return numbers
        rows = np.repeat(np.arange(len(values)), [len(codes or ()) for codes in values])
        return codesets.from_pairs(rows[numbers != NONE], numbers[numbers != NONE], len(values))

    def cells(self, answers: np.ndarray, names: Sequence[str] | None = None) -> list[str | None]:
        """Each row's answer as a table spells it, or by its `names`. None stands for no class or no code."""
        words: list[Any] = [*(self.spelled if names is None else names), None]
        if not self.several:
            return [words[number] for number in answers.tolist()]
        _, firsts, places = np.unique(codesets.signatures(answers), return_index=True, return_inverse=True)
        joined = [str(self.separator).join(words[n] for n in row if n != NONE) for row in answers[firsts].tolist()]
        return [joined[place] or None for place in places.tolist()]

    def in_kind(self, answers: np.ndarray) -> Any:
        """The answers in the form of the labels that were given."""
        if not self.several:
            return self.classes[answers]
        if self.form == "matrix":
            return codesets.as_matrix(answers, len(self)).astype(np.int64)
        rows, codes = codesets.pairs(answers)
        flat, ends = self.classes[codes].tolist(), np.searchsorted(rows, np.arange(len(answers) + 1)).tolist()
        lists = [flat[start:end] for start, end in pairwise(ends)]
        return list(map(set, lists)) if self.form == "set" else lists

    def including(self, values: Sequence[Any]) -> Self:
        """These classes under the same numbers, and after them those that only `values` hold."""
        unknown = Counter({value: rows for value, rows in _count(values).items() if self.find(value) == NONE})
        others = sorted(_commonest_spellings(unknown).values(), key=spell)
        wider = replace(self, classes=np.array([*self.classes.tolist(), *others], object)) if others else self
        _notice_leading_zeros(wider.spelled if others else ())
        return wider

    @staticmethod
    def right(answers: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """Whether each answer is right. No class is a wrong one, and of several codes all must match."""
        if targets.ndim == 2:
            return codesets.signatures(answers) == codesets.signatures(targets)
        return (answers == targets) & (answers != NONE)

    @cached_property
    def _numbers(self) -> dict[str, int]:
        numbered = list(enumerate(self.spelled))
        return {spelling(name): number for spelling in (without_point, fold, str) for number, name in numbered}


def _check_count(classes: int) -> None:
    if classes > limits.CLASSES:
        raise LexchainError(f"There are {classes:,} classes; the limit is {limits.CLASSES:,}. Merge some.")


def _count(values: Sequence[Any]) -> Counter[Any]:
    """How many rows have each label that is not blank. Text is cleaned."""
    try:
        given = Counter(values)
    except TypeError as error:
        raise LexchainError(f"Each label must be text or a number: {error}.") from error
    counts = Counter[Any]()
    for value, rows in given.items():
        if text := spell(value):
            counts[text if isinstance(value, str) else value] += rows
    # Beside 1.1, 1.0 is a code of its own.
    texts = [label for label in counts if isinstance(label, str)]
    if not any(re.fullmatch(r"-?[0-9]+[.,][0-9]+", without_point(text)) for text in texts):
        for text in texts:
            counts[without_point(text)] += counts.pop(text, 0) if without_point(text) != text else 0
    return counts


def _commonest_spellings(counts: Counter[Any]) -> dict[tuple[bool, str], Any]:
    # The last one wins. Ties go by the alphabet, so that the order of the rows does not matter.
    return {_key(label): label for label in sorted(counts, key=lambda label: (counts[label], spell(label)))}


def _key(label: Any) -> tuple[bool, str]:
    return isinstance(label, str), fold(spell(label))


def _notice_merged(counts: Counter[Any], classes: dict[tuple[bool, str], Any]) -> None:
    if changed := Counter({label: rows for label, rows in counts.items() if classes[_key(label)] != label}):
        examples = (f"{listed([old])} as {listed([classes[_key(old)]])}" for old, _ in changed.most_common(5))
        logging.getLogger("lexchain").warning(
            f"{changed.total():,} row(s) have a label that differs from another only in case or spaces. "
            f"Read {', '.join(examples)}."
        )


def _notice_leading_zeros(classes: Sequence[Any]) -> None:
    digits = {label for label in classes if isinstance(label, str) and label.isdecimal()}
    if padded := sorted(label for label in digits if label[0] == "0" and label != "0" and label.lstrip("0") in digits):
        logging.getLogger("lexchain").warning(
            f"The labels {padded[0]!r} and {padded[0].lstrip('0')!r} differ only by leading zeros, and are two "
            f"classes ({len(padded):,} such pair(s)). A spreadsheet may have dropped the zeros: if so, put them back."
        )
