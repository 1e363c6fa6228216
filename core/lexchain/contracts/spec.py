"""The text that names a plugin and its options, such as `wvtf(ngrams=2) + 2*chars`."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import islice, product
from pathlib import PurePath
from typing import Any, NoReturn

from lexchain import limits
from lexchain.errors import LexchainError

_NUMBER = re.compile(r"[-+]?(?:[0-9]{1,30}\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]{1,3})?")
_BARE = re.compile(r"""[^\s()\[\],=|+*"']+""")
_TOKEN = re.compile(rf"""\s*("(?:[^"]|"")*"|'(?:[^']|'')*'|[0-9.]+[eE]\+[0-9]+|{_BARE.pattern}|\S)""")
_CONSTANTS = {"true": True, "false": False, "none": None, "null": None}


@dataclass(frozen=True)
class Spec:
    """A name with arguments. A bare word is a spec with none, until an option's type says what it is."""

    name: str
    arguments: tuple[Any, ...] = ()
    options: dict[str, Any] = field(default_factory=dict)

    @property
    def is_bare(self) -> bool:
        return not self.arguments and not self.options

    def __str__(self) -> str:
        inside = [*map(render, self.arguments), *(f"{k}={render(v)}" for k, v in self.options.items())]
        return f"{self.name}({', '.join(inside)})" if inside else self.name


@dataclass(frozen=True)
class Sum:
    """Weighted representations side by side."""

    terms: tuple[tuple[float, Spec], ...]

    def __str__(self) -> str:
        return " + ".join(str(spec) if weight == 1 else f"{render(weight)}*{spec}" for weight, spec in self.terms)


def literal(word: str) -> Any:
    """The number, truth value or None that a bare word spells, or else the word."""
    if _NUMBER.fullmatch(word):
        return int(word) if word.lstrip("+-").isdecimal() else float(word)
    return _CONSTANTS.get(word.lower(), word)


def render(value: Any) -> str:
    """A value's one printed form, which parses back to it."""
    if isinstance(value, PurePath):
        value = str(value)
    if isinstance(value, str):
        if _BARE.fullmatch(value) and literal(value) == value:
            return value
        return '"' + value.replace('"', '""') + '"'
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(render, value))}]"
    if value is None or isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return repr(float(value)).removesuffix(".0").replace("e+", "e")
    if isinstance(value, int | Spec | Sum):
        return str(value)
    raise LexchainError(f"An option of type {type(value).__name__} cannot be written in a spec.")


def parse(text: str) -> Spec | Sum:
    """Read one spec."""
    specs = alternatives(text)
    if len(specs) > 1:
        raise LexchainError(f"{text!r} names {len(specs)} alternatives, and only `compare` takes more than one.")
    return specs[0]


def alternatives(text: str) -> list[Spec | Sum]:
    """Read specs separated by `,`, each in every combination of its values separated by `|`."""
    if len(text) > limits.SPEC_CHARACTERS:
        raise LexchainError(f"A spec may have at most {limits.SPEC_CHARACTERS:,} characters.")
    parser = _Parser(text)
    specs = _bounded(spec for choices in parser.items(parser.choices, "") for spec in choices)
    if not specs or not all(isinstance(spec, Spec | Sum) for spec in specs):
        raise LexchainError(f"Cannot read the spec {text!r}: expected a plugin's name, as in nb(alpha=0.1).")
    return specs


def _bounded(values: Iterator[Any]) -> list[Any]:
    taken = list(islice(values, limits.GRID_CHAINS + 1))
    if len(taken) > limits.GRID_CHAINS:
        raise LexchainError(f"The alternatives make more than {limits.GRID_CHAINS:,} combinations. Use fewer.")
    return taken


class _Parser:
    """Recursive descent, in which each rule returns the list of values that its text can stand for."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens = ["", "", *reversed(_TOKEN.findall(text.rstrip()))]
        self.depth = 0

    def fail(self, expected: str) -> NoReturn:
        found = repr(self.tokens[-1]) if self.tokens[-1] else "the end"
        raise LexchainError(f"Cannot read the spec {self.text!r}: expected {expected}, found {found}.")

    def skip(self, token: str) -> bool:
        found = self.tokens[-1] == token
        if found and token:
            self.tokens.pop()
        return found

    def items(self, item: Callable[[], Any], closer: str) -> list[Any]:
        self.depth += 1
        if self.depth > limits.SPEC_NESTING:
            raise LexchainError(f"A spec may nest at most {limits.SPEC_NESTING} levels deep.")
        found = []
        while not self.skip(closer):
            found.append(item())
            if not self.skip(",") and self.tokens[-1] != closer:
                self.fail(f"',' or {closer!r}" if closer else "',' or '+'")
        self.depth -= 1
        return found

    def choices(self) -> list[Any]:
        values = self.sum()
        while self.skip("|"):
            values = _bounded(iter(values + self.sum()))
        return values

    def sum(self) -> list[Any]:
        terms = [self.term()]
        while self.skip("+"):
            terms.append(self.term())
        weights, choices = zip(*terms, strict=True)
        if weights == (1,):
            return list(choices[0])
        if not all(isinstance(values[0], Spec) for values in choices):
            self.fail("plugins on both sides of '+'")
        return _bounded(Sum(tuple(zip(weights, specs, strict=True))) for specs in product(*choices))

    def term(self) -> tuple[float, list[Any]]:
        if self.tokens[-2] != "*":
            return 1.0, self.value()
        if not _NUMBER.fullmatch(self.tokens[-1]) or not 1e-6 <= (weight := float(self.tokens[-1])) <= 1e6:
            self.fail("a weight from 0.000001 to 1000000 before '*'")
        del self.tokens[-2:]
        return weight, self.value()

    def value(self) -> list[Any]:
        if self.skip("["):
            return _bounded(map(list, product(*self.items(self.choices, "]"))))
        token = self.tokens[-1]
        if len(token) > 1 and token[0] in "\"'":
            return [self.tokens.pop()[1:-1].replace(token[0] * 2, token[0])]
        if not _BARE.match(token):
            self.fail("a closing quote" if token in ("'", '"') else "a name or a value")
        self.tokens.pop()
        arguments = self.items(self.argument, ")") if self.skip("(") else []
        names = [name for name, _ in arguments if name]
        unnamed = len(arguments) - len(names)
        if len(set(names)) < len(names) or any(name for name, _ in arguments[:unnamed]):
            raise LexchainError(f"In the spec {self.text!r}, give each option once, and unnamed values first.")
        return _bounded(
            Spec(token, values[:unnamed], dict(zip(names, values[unnamed:], strict=True)))
            for values in product(*(choices for _, choices in arguments))
        )

    def argument(self) -> tuple[str, list[Any]]:
        name = ""
        if self.tokens[-2] == "=" and self.tokens[-1].isidentifier():
            name = self.tokens.pop()
            self.tokens.pop()
        return name, self.choices()
