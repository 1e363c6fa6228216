"""What a project shows, as plain records."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Task:
    """One distinct answer, which stands for so many `rows`. In an `audit` it has no suggestions."""

    id: int
    text: str
    context: dict[str, str]
    rows: int
    #: Codes, best first, with a rough chance for each; and the codes that the model would give.
    suggestions: list[str]
    chances: list[float]
    proposed: list[str]
    audit: bool


@dataclass(frozen=True)
class Entry:
    """The decision that counts on an answer. `time` is in seconds since 1970."""

    id: int
    text: str
    context: dict[str, str]
    rows: int
    codes: list[str]
    coder: str
    time: float
    audit: bool


@dataclass(frozen=True)
class History:
    total: int
    entries: list[Entry]


@dataclass(frozen=True)
class Doubt:
    """`doubt` is about the chance that the decision is wrong."""

    entry: Entry
    suggested: list[str]
    doubt: float


@dataclass(frozen=True)
class Doubts:
    """`summary` is what `lexchain doubts --json` prints."""

    summary: dict[str, Any]
    doubtful: list[Doubt]


@dataclass(frozen=True)
class CodeCount:
    """People gave it to so many `answers`; people and rules to so many `rows`; and the model to `model_rows`."""

    code: str
    name: str
    description: str
    parent: str
    heading: bool
    answers: int
    rows: int
    model_rows: int
    examples: list[str]


@dataclass(frozen=True)
class Word:
    """`effect` is how much of a code's score goes when the word is deleted from its `spans` of the text."""

    word: str
    effect: float
    spans: list[tuple[int, int]]


@dataclass(frozen=True)
class AuditStatus:
    """So many random answers are `checked`, of which the model had some `wrong`. `progress` runs from 0 to 1."""

    attempt: int
    checked: int
    wrong: int
    progress: float
    passed: bool


@dataclass(frozen=True)
class Status:
    #: teach, audit or done.
    phase: str
    done: bool
    #: The promise or the outlook, in a sentence or two.
    message: str
    decisions: int
    #: An estimate of the decisions to come, and whether that is most of the answers that are left.
    remaining: int
    out_of_reach: bool
    rows: int
    answers: int
    person_rows: int
    #: These include blank rows, which get no code unless a rule gives one.
    rule_rows: int
    model_rows: int
    max_error: float
    confidence: float
    audit: AuditStatus | None
    #: Each coder's decisions, and the tasks that each holds.
    coders: dict[str, int]
    held: dict[str, int]
    training: bool
    trouble: str | None
    book_version: int


@dataclass(frozen=True)
class Collected:
    """The rows of a sheet: those with a new decision, those that were in already, and those left blank."""

    new: int
    known: int
    blank: int
