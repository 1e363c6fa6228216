"""The classes: the one place that spells and numbers labels."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from lexchain import limits
from lexchain.data.spelling import fold, spell
from lexchain.errors import LexchainError, listed

#: The number of a blank label, and of no answer.
NONE = -1


@dataclass(frozen=True, eq=False)
class Labels:
    """`classes` keep the type that the user gave them. A class's number is its place there."""

    classes: np.ndarray

    @classmethod
    def learn(cls, values: Sequence[Any], dtype: Any = None) -> Self:
        """The sorted classes among some labels. Spellings that differ in case or spaces are one class."""
        counts = _count(values)
        classes = _commonest_spellings(counts)
        try:
            ordered = sorted(classes.values())
        except TypeError as error:
            raise LexchainError("The labels must all be text or all be numbers.") from error
        if len(ordered) > limits.CLASSES:
            raise LexchainError(f"There are {len(ordered):,} classes; the limit is {limits.CLASSES:,}. Merge some.")
        _notice_merged(counts, classes)
        return cls(np.array(ordered, dtype or (object if ordered and isinstance(ordered[0], str) else None)))

    def __len__(self) -> int:
        return len(self.classes)

    @cached_property
    def spelled(self) -> list[str]:
        """The classes as a table spells them."""
        return [label if isinstance(label, str) else spell(label) for label in self.classes.tolist()]

    def find(self, value: Any) -> int:
        """A label's number, or NONE if it is blank or unknown. A class spelled just so wins."""
        text = spell(value)
        return self._numbers.get(text, self._numbers.get(fold(text), NONE)) if text else NONE

    def number(self, values: Sequence[Any]) -> np.ndarray:
        """What `find` gives for each."""
        numbers = {value: self.find(value) for value in set(values)}
        return np.fromiter(map(numbers.__getitem__, values), np.int64, len(values))

    def including(self, values: Sequence[Any]) -> Self:
        """These classes under the same numbers, and after them those that only `values` hold."""
        unknown = Counter({value: rows for value, rows in _count(values).items() if self.find(value) == NONE})
        others = sorted(_commonest_spellings(unknown).values(), key=spell)
        return replace(self, classes=np.array([*self.classes.tolist(), *others], object)) if others else self

    @staticmethod
    def right(answers: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """Whether each answer is right. No answer is a wrong one."""
        return (answers == targets) & (answers != NONE)

    @cached_property
    def _numbers(self) -> dict[str, int]:
        numbered = list(enumerate(self.spelled))
        return {fold(name): number for number, name in numbered} | {name: number for number, name in numbered}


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
