"""A code book: the codes with their names, descriptions, examples, parents and rules."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property

from lexchain.data.spelling import fold
from lexchain.errors import LexchainError


@dataclass(frozen=True)
class Code:
    """`always` are the answers that get this code by rule. An empty one stands for a blank answer."""

    code: str
    name: str = ""
    description: str = ""
    parent: str = ""
    examples: tuple[str, ...] = ()
    always: tuple[str, ...] = ()


class CodeBook:
    def __init__(self, codes: Iterable[Code]) -> None:
        self.codes = list(codes)
        for spelling, count in Counter(fold(entry.code) for entry in self.codes).items():
            if count > 1:
                raise LexchainError(f"The code book lists the code {spelling!r} {count} times. Keep one.")
        for entry in self.codes:
            self.lineage(entry.code)

    def find(self, label: str) -> Code | None:
        """The entry of a code, of a name that only one code has, or of a code followed by its name."""
        return self._entries.get(fold(label)) or self._entries.get(without_point(label))

    def nearest(self, label: str) -> str:
        """A sentence that names the code that is spelled most like the label."""
        entry = self._entries[get_close_matches(fold(label), self._entries, n=1, cutoff=0)[0]]
        return f"The nearest code is {entry.code!r}" + (f" ({entry.name})." if entry.name else ".")

    def lineage(self, code: str) -> list[str]:
        """The code's ancestors from the top down, and then itself."""
        line, entry = [code], self.find(code)
        while entry and entry.parent:
            if (parent := self.find(entry.parent)) is None:
                raise LexchainError(
                    f"In the code book, {entry.code!r} has the parent {entry.parent!r}, which is not a code. "
                    f"{self.nearest(entry.parent)}"
                )
            if parent.code in line:
                raise LexchainError(f"In the code book, parents form a circle: {' > '.join([parent.code, *line])}.")
            line, entry = [parent.code, *line], parent
        return line

    @cached_property
    def headings(self) -> set[str]:
        """The codes that are another's parent, unless a rule gives them."""
        parents = {code for entry in self.codes for code in self.lineage(entry.code)[:-1]}
        return parents - {entry.code for entry in self.codes if entry.always}

    def lessons(self, entry: Code) -> list[str]:
        """The texts that teach a code."""
        name = _in_words(entry)
        if self._uses[fold(entry.name)] > 1 and (parent := self.find(entry.parent)):
            name = f"{_in_words(parent)} {name}".strip()  # Each heading may have its own "Other".
        return list(dict.fromkeys(filter(None, [name, entry.description, *entry.examples])))

    @cached_property
    def _uses(self) -> Counter[str]:
        return Counter(fold(entry.name) for entry in self.codes if entry.name and entry.code not in self.headings)

    @cached_property
    def _entries(self) -> dict[str, Code]:
        named = [entry for entry in self.codes if entry.name]
        uses = Counter(fold(entry.name) for entry in named)
        return (
            {fold(f"{entry.code} {entry.name}"): entry for entry in named}
            | {fold(entry.name): entry for entry in named if uses[fold(entry.name)] == 1}
            | {fold(entry.code): entry for entry in self.codes}
        )


def without_point(text: str) -> str:
    """pandas writes 110 as 110.0 in a column with a blank."""
    return re.sub(r"^(-?[0-9]+)[.,]0$", r"\1", text)


def _in_words(entry: Code) -> str:
    """A code with no name speaks for itself, unless it is a number."""
    name = re.sub(r"_+", " ", entry.name or entry.code).strip()
    return name if entry.name or any(map(str.isalpha, name)) else ""
