"""What the log adds up to. Every process that reads the same log has the same ledger."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np

from lexchain.gate.target import Target
from lexchain.tasks.coding.answers import Distinct
from lexchain.tasks.coding.audit import Audit, risk_of
from lexchain.tasks.coding.book import Book, Codes
from lexchain.tasks.coding.learner import Opinion
from lexchain.tasks.coding.settings import Settings
from lexchain.tasks.coding.store import Event, Store


@dataclass(frozen=True)
class Decision:
    event: Event
    codes: Codes
    #: If it was made in an audit: whether the model had other codes.
    wrong: bool | None


class Attempt(Audit):
    """An audit with the model's frozen `codes`. It is open until it is given up, or a code is added."""

    def __init__(self, number: int, rows: np.ndarray, frozen: dict[str, Any], target: Target, seed: list[int]) -> None:
        super().__init__(rows, frozen["lift"], risk_of(number, 1 - target.confidence), seed)
        self.number, self.codes = number, frozen["codes"]
        self.ended: str | None = None
        #: Until somebody has coded one of its answers, it has taken no risk.
        self.is_tried = False
        #: Draws that were out while their code was merged. Nobody can now say whether that code was right.
        self.spoilt: set[int] = set()

    def is_wrong(self, answer: int, codes: Codes, book: Book) -> bool:
        return answer in self.spoilt or book.now(self.codes[answer].tolist()) != codes


class Ledger:
    def __init__(self, store: Store, settings: Settings, answers: Distinct) -> None:
        self.store, self.settings, self.answers = store, settings, answers
        self.book, self.several, self.last = Book.of(settings.codes), settings.separator is not None, 0
        #: The decisions that stand on each answer. The last one counts, and the answer touched last comes last.
        self.decisions: dict[int, list[Decision]] = {}
        self.coded = np.zeros(len(answers), bool)
        self.coded[list(answers.rules)] = True
        #: What each coder can undo, what each has skipped, and how many decisions each has made.
        self.actions: dict[str, list[Event]] = defaultdict(list)
        self.skipped: dict[str, set[int]] = defaultdict(set)
        self.made = Counter[str]()
        self.attempts: list[Attempt] = []
        #: How many events there have been to learn from, and at the last change to the code book that matters.
        self.news = self.edited = 0
        self.trained: Event | None = None
        self._opinion: Opinion | None = None

    @property
    def audit(self) -> Attempt | None:
        return self.attempts[-1] if self.attempts and not self.attempts[-1].ended else None

    @property
    def next_attempt(self) -> int:
        return 1 + sum(attempt.is_tried for attempt in self.attempts)

    @property
    def opinion(self) -> Opinion | None:
        if self._opinion is None and self.trained:
            self._opinion = Opinion(**self.store.get_arrays("opinion.npz"))
        return self._opinion

    @property
    def is_promised(self) -> bool:
        return bool(self.audit and self.audit.passes(self.settings.max_error))

    @property
    def owed(self) -> np.ndarray:
        """The answers that only a person can still code."""
        return ~self.coded & ~self.audit.pool if self.audit else ~self.coded

    def catch_up(self) -> None:
        for event in self.store.events(self.last):
            self._apply(event)

    def add(self, kind: str, answer: int | None = None, coder: str = "", key: str | None = None, **data: Any) -> None:
        self._apply(self.store.append(coder, kind, answer, data, key))

    def codes_of(self, answer: int) -> Codes | None:
        """By a person, or else by a rule."""
        codes = self.decisions[answer][-1].codes if answer in self.decisions else self.answers.rules.get(answer)
        return None if codes is None else self.book.now(codes)

    def _apply(self, event: Event) -> None:
        self.last, answer, data, audit = event.id, event.answer, event.data, self.audit
        if event.kind == "decide":
            codes = tuple(data["codes"])
            wrong = audit.is_wrong(answer, codes, self.book) if audit and audit.pool[answer] else None
            self.several |= len(codes) != 1
            self.actions[event.coder].append(event)
            self.made[event.coder] += 1
            self._settle(answer, [*self.decisions.pop(answer, ()), Decision(event, codes, wrong)])
        elif event.kind == "skip":
            self.actions[event.coder].append(event)
            self.skipped[event.coder].add(answer)
        elif event.kind == "undo":
            undone = self.actions[event.coder].pop()
            self.skipped[event.coder].discard(answer)
            if undone.kind == "decide":
                self.made[event.coder] -= 1
                self._settle(answer, [kept for kept in self.decisions.pop(answer) if kept.event is not undone])
        elif event.kind in ("add", "rename", "merge"):
            self._edit(event.kind, data)
        elif event.kind == "train":
            self.trained, self._opinion = event, None
        elif event.kind == "freeze":
            frozen, seed = self.store.get_arrays(data["file"]), [self.settings.seed, 1, len(self.attempts)]
            self.attempts.append(Attempt(data["attempt"], self.answers.rows, frozen, self.settings.target, seed))
        elif event.kind == "draw" and audit:
            audit.draw(answer, data["stake"])
        elif event.kind == "thaw" and audit:
            audit.ended = "it was cheaper to teach the model more"

    def _edit(self, kind: str, data: dict[str, Any]) -> None:
        audit, self.book, self.news = self.audit, self.book.edited(kind, data), self.news + 1
        if audit and kind == "merge":
            out = (answer for answer, _, _ in audit.draws if audit.uncoded[answer])
            audit.spoilt.update(a for a in out if data["into"] in self.book.now(audit.codes[a].tolist()))
        if audit and data.get("reopens"):
            audit.ended = f"the code {data['entry']['code']!r} was added"
        if kind == "merge" or data.get("reopens"):
            self.edited = self.news

    def _settle(self, answer: int, decisions: list[Decision]) -> None:
        if decisions:
            self.decisions[answer] = decisions
        self.coded[answer], self.news = bool(decisions) or answer in self.answers.rules, self.news + 1
        if (audit := self.audit) and audit.pool[answer]:
            audit.record(answer, [bool(decision.wrong) for decision in decisions])
            audit.always_wrong[answer] &= answer not in audit.spoilt
            audit.is_tried = True
