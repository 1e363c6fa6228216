"""Answers that come before the model's: a code book's rules, and the labels of an audit."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Self

import numpy as np

from lexchain.data import codesets
from lexchain.data.keys import find_keys, text_keys
from lexchain.data.labels import CANNOT_CODE, Labels
from lexchain.errors import LexchainError
from lexchain.model.decisions import Decisions, Reason


@dataclass(frozen=True, eq=False)
class Rules:
    """The sorted `keys` of the answers that a code book lists under `always`, and the codes of each."""

    keys: np.ndarray
    answers: np.ndarray

    @classmethod
    def of(cls, labels: Labels) -> Self | None:
        given = [(text, entry.code) for entry in (labels.book.codes if labels.book else ()) for text in entry.always]
        codes: dict[int, dict[str, str]] = defaultdict(dict)
        for key, (text, code) in zip(
            text_keys([text for text, _ in given]).tolist() if given else (), given, strict=True
        ):
            codes[key][code] = text
            if len(codes[key]) > 1 and not labels.several:
                raise LexchainError(
                    f"The code book always gives {text or '(blank)'!r} both {' and '.join(codes[key])}. Keep one."
                )
        keys = sorted(codes)
        values = [tuple(codes[key]) if labels.several else next(iter(codes[key])) for key in keys]
        return cls(np.array(keys), labels.number(values).astype(np.int32)) if keys else None

    def find(self, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The rows that a rule covers, and their answers."""
        places = find_keys(self.keys, keys)
        return np.flatnonzero(places >= 0), self.answers[places[places >= 0]]


@dataclass(frozen=True, eq=False)
class Audit:
    """People's `answers` to some `rows` of the certified batch, as numbers in `labels`."""

    rows: np.ndarray
    keys: np.ndarray
    answers: np.ndarray
    labels: Labels

    def contradicts(self, decisions: Decisions) -> np.ndarray:
        """The rows whose text the auditors met, and never gave the model's answer."""
        given = decisions.keys * 31 + codesets.signatures(decisions.best)
        return np.isin(decisions.keys, self.keys) & ~np.isin(given, self.keys * 31 + codesets.signatures(self.answers))

    def places(self, rows: np.ndarray, keys: np.ndarray) -> np.ndarray:
        """Where each audited row lies among the batch's `rows` with these keys. Once sorted, any copy will do."""
        free: dict[int, dict[int, None]] = defaultdict(dict)
        for row, key in zip(rows.tolist(), keys.tolist(), strict=True):
            free[key][row] = None
        audited = list(zip(self.rows.tolist(), self.keys.tolist(), strict=True))
        if all(row in free[key] for row, key in audited):
            return self.rows
        return np.array([free[key].popitem()[0] if free[key] else -1 for _, key in audited])

    def apply(self, decisions: Decisions, places: np.ndarray) -> Decisions:
        """`places` are counted from the first of these decisions."""
        here = (places >= 0) & (places < len(decisions))
        unanswered = (self.answers.reshape(len(places), -1) == self.labels.find(CANNOT_CODE)).any(axis=1)
        reasons = np.zeros(len(decisions), np.int8)
        reasons[places[here & unanswered]] = Reason.UNCODABLE
        answered = here & ~unanswered
        return decisions.at_least(reasons).overruled(places[answered], self.answers[answered], Reason.AUDITED)
