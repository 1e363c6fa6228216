"""Every answer's codes as things stand, and who gave them."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from lexchain.data import codesets
from lexchain.data.codesets import NONE
from lexchain.data.labels import Labels
from lexchain.tasks.coding.book import Book
from lexchain.tasks.coding.ledger import Ledger
from lexchain.tasks.coding.session import as_matrix


@dataclass(frozen=True, eq=False)
class Outcome:
    """For each distinct answer: its `codes`, and masks for who gave them. The promise covers the `promised`."""

    book: Book
    codes: np.ndarray
    by_person: np.ndarray
    by_model: np.ndarray
    promised: np.ndarray
    coders: dict[int, str]

    @classmethod
    def of(cls, ledger: Ledger) -> Self:
        count, audit = len(ledger.coded), ledger.audit
        model = audit or ledger.opinion
        given = ledger.answers.rules | {answer: stack[-1].codes for answer, stack in ledger.decisions.items()}
        codes = model.codes.astype(np.int32) if model else np.full((count, 1), NONE, np.int32)
        codes = codesets.with_rows(codes, np.array(list(given), int), as_matrix(list(given.values())))
        by_person, by_model = np.zeros(count, bool), ~ledger.coded & bool(model)
        by_person[list(ledger.decisions)] = True
        promised = audit.uncoded.copy() if audit and ledger.is_promised else np.zeros(count, bool)
        coders = {answer: stack[-1].event.coder for answer, stack in ledger.decisions.items()}
        return cls(ledger.book, ledger.book.renumbered(codes), by_person, by_model, promised, coders)

    def columns(self, ledger: Ledger) -> pl.DataFrame:
        """What an export adds, for each row of the file."""
        entries, ruled = self.book.entries, ledger.coded & ~self.by_person
        labels = Labels(np.array([entry.code for entry in entries], object), ledger.settings.joiner)
        origin = np.select([self.by_person, ruled, self.by_model], [0, 1, 2], 3)
        decision = np.select([self.by_person | self.promised, ruled], [0, 1], 2)
        # The last place stands for the blank rows.
        columns = {
            "code": [*labels.cells(self.codes), None],
            "code_name": [*labels.cells(self.codes, [entry.name or entry.code for entry in entries]), None],
            "coded_by": pl.Series(["person", "rule", "model", None]).gather(np.append(origin, 1)),
            "coder": [self.coders.get(answer) or None for answer in range(len(origin) + 1)],
            "decision": pl.Series(["accept", "rule", "review"]).gather(np.append(decision, 1)),
        }
        return pl.DataFrame(columns, dict.fromkeys(columns, pl.String))[ledger.answers.of_row % (len(origin) + 1)]
