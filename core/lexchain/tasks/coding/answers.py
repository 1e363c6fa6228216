"""The distinct answers of a file, each of which is asked once."""

import hashlib
import json
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from lexchain.data.texts import Texts
from lexchain.tasks.coding.store import Store

BLANK = -1


@dataclass(frozen=True, eq=False)
class Distinct:
    """`of_row` is each row's place among the `texts`, or BLANK. `rules` are the codes that some get by rule."""

    texts: Texts
    of_row: np.ndarray
    rules: dict[int, tuple[int, ...]]

    @classmethod
    def among(cls, rows: Texts, keep_blank: bool) -> Self:
        """Copies may differ in case, in spaces and in a final stop. Other punctuation can matter, as in 1.5 and 15."""
        forms = {text: " ".join(text.casefold().split()) for text in set(rows)}
        keys = zip((forms[text].rstrip(".! ") or forms[text] for text in rows), *rows.columns.values(), strict=True)
        places: dict[tuple[str, ...], int] = {}
        numbers = (places.setdefault(key, len(places)) if key[0] or keep_blank else BLANK for key in keys)
        of_row = np.fromiter(numbers, np.int32, len(rows))
        found, firsts = np.unique(of_row, return_index=True)
        return cls(rows.take(firsts[found != BLANK]), of_row, {})

    @classmethod
    def load(cls, store: Store, context: list[str]) -> Self:
        rows = store.sql.execute("select text, context, rule from answers order by id").fetchall()
        cells = json.loads(f"[{','.join(row[1] for row in rows)}]")
        columns = {name: [row[place] for row in cells] for place, name in enumerate(context)}
        rules = {answer: tuple(json.loads(row[2])) for answer, row in enumerate(rows) if row[2]}
        return cls(Texts((row[0] for row in rows), columns), store.get_arrays("rows.npz")["answers"], rules)

    def save(self, store: Store) -> None:
        rules = {answer: json.dumps(codes) for answer, codes in self.rules.items()}
        cells = enumerate(zip(self.texts, *self.texts.columns.values(), strict=True))
        rows = ((n, row[0], json.dumps(row[1:], ensure_ascii=False), rules.get(n)) for n, row in cells)
        store.sql.executemany("insert into answers values (?, ?, ?, ?)", rows)
        store.put_arrays("rows.npz", {"answers": self.of_row})

    def __len__(self) -> int:
        return len(self.texts)

    @cached_property
    def rows(self) -> np.ndarray:
        """How many rows each stands for."""
        return np.bincount(self.of_row[self.of_row != BLANK], minlength=len(self))

    def context(self, answer: int) -> dict[str, str]:
        return {name: cells[answer] for name, cells in self.texts.columns.items()}


def fingerprint(rows: Texts) -> str:
    """Of the answers and their context, in order, whatever the file's format and other columns."""
    return hashlib.sha256(json.dumps([rows, *rows.columns.values()]).encode()).hexdigest()
