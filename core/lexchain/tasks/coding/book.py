"""A code book that people edit. A code keeps its number for good, whatever it is called or merged into."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from lexchain import limits
from lexchain.data import codesets
from lexchain.data.codebook import Code, CodeBook
from lexchain.data.codesets import NONE
from lexchain.data.labels import CANNOT_CODE
from lexchain.data.spelling import fold, spell
from lexchain.errors import LexchainError

#: The number of CANNOT_CODE, which the model learns like any other code.
UNCODABLE = 0
Codes = tuple[int, ...]


class Book:
    """Never changed in place: an edit gives a new one, or raises. `into` is the number that each code now has."""

    def __init__(self, entries: Iterable[Code], into: Iterable[int] | None = None, version: int = 0) -> None:
        self.entries, self.version = list(entries), version
        self.into = list(range(len(self.entries)) if into is None else into)
        self.live = [number for number, now in enumerate(self.into) if number == now != UNCODABLE]

    @classmethod
    def of(cls, codes: Iterable[dict[str, Any]]) -> "Book":
        stored = (Code(**code) for code in codes)
        entries = (replace(code, examples=tuple(code.examples), always=tuple(code.always)) for code in stored)
        return cls([Code(CANNOT_CODE, "Cannot be coded"), *entries])

    @cached_property
    def current(self) -> CodeBook:
        return CodeBook(self.entries[number] for number in self.live)

    def find(self, label: Any) -> int:
        """The number of a code or its name, or NONE. A code that is merged away stands for the one that took it."""
        if (text := fold(spell(label))) in self._numbers:
            return self._numbers[text]
        entry = self.current.find(text) or self.current.find(text.removesuffix(".0"))
        return self._numbers[fold(entry.code)] if entry else NONE

    def number(self, label: Any) -> int:
        if (number := self.find(label)) == NONE:
            hint = self.current.nearest(spell(label)) if self.live else "Add it first."
            raise LexchainError(f"{spell(label)!r} is not in the code book, or is the name of several codes. {hint}")
        return number

    def now(self, codes: Iterable[int]) -> Codes:
        """What some codes, of any time, have become."""
        return tuple(sorted({self.into[code] for code in codes if code != NONE}))

    def renumbered(self, answers: np.ndarray) -> np.ndarray:
        return codesets.renumbered(answers, np.array(self.into))

    def spelled(self, codes: Iterable[int]) -> list[str]:
        return [self.entries[code].code for code in self.now(codes)]

    def edited(self, kind: str, data: dict[str, Any]) -> "Book":
        """After an event of the log: add, rename or merge."""
        entries, into, number = list(self.entries), list(self.into), data.get("number")
        if number is None:
            entries, into = [*entries, Code(**data["entry"])], [*into, len(into)]
        else:
            old, heir = entries[number], data.get("into", number)
            if kind == "merge":
                joined = {f: getattr(entries[heir], f) + getattr(old, f) for f in ("examples", "always")}
                if old.code in self.current.lineage(entries[heir].code):
                    joined["parent"] = old.parent
                entries[heir], into = replace(entries[heir], **joined), [heir if n == number else n for n in into]
            else:
                entries[number] = replace(old, **data["entry"])
            entries = [replace(e, parent=entries[heir].code) if e.parent == old.code else e for e in entries]
        return Book(entries, into, self.version + 1)

    def check_new(self, code: str, separator: str | None) -> None:
        if not code or code == CANNOT_CODE or (separator and separator in code):
            raise LexchainError(f"{code!r} cannot be a code: it is blank, is ?, or holds what joins several codes.")
        if any(fold(self.entries[number].code) == fold(code) for number in self.live):
            raise LexchainError(f"The code book already has the code {code!r}.")
        if len(self.entries) > limits.CLASSES:
            raise LexchainError(f"A code book holds at most {limits.CLASSES:,} codes.")

    @cached_property
    def _numbers(self) -> dict[str, int]:
        order = [*range(len(self.entries)), *self.live]
        return {fold(self.entries[number].code): self.into[number] for number in order}
