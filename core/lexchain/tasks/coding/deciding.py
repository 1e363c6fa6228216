"""From what a person gives to an event of the log."""

from typing import Any

import numpy as np

from lexchain.data.codesets import NONE
from lexchain.data.spelling import fold, spell
from lexchain.errors import LexchainError
from lexchain.tables.labelcells import NO_CODE
from lexchain.tasks.coding import desk
from lexchain.tasks.coding.book import UNCODABLE, Codes
from lexchain.tasks.coding.ledger import Ledger


def checked_id(ledger: Ledger, answer: Any) -> int:
    if not isinstance(answer, int | np.integer) or isinstance(answer, bool) or not 0 <= answer < len(ledger.coded):
        raise LexchainError(f"There is no task with the id {answer!r}.")
    return int(answer)


def decide(ledger: Ledger, answer: int, given: Any, coder: str, key: str | None) -> bool:
    """False if the answer has this decision already."""
    codes = _codes(ledger, given, coder)
    if answer in ledger.decisions and ledger.codes_of(answer) == codes:
        return False
    opinion, trial = ledger.opinion, {}
    if opinion and not ledger.coded[answer]:
        missed = ledger.book.now(opinion.codes[answer].tolist()) != codes
        trial = {"margin": round(float(opinion.margins[answer]), 4), "missed": missed}
    ledger.add("decide", answer, coder, key, codes=codes, **trial)
    desk.finish(ledger, answer)
    return True


def add_code(ledger: Ledger, entry: dict[str, str], coder: str, key: str | None, *, reopens: bool) -> None:
    ledger.book.check_new(entry["code"], ledger.settings.joiner if ledger.several else None)
    ledger.add("add", None, coder, key, entry=entry, reopens=reopens)


def editable(ledger: Ledger, code: Any) -> int:
    if (number := ledger.book.number(code)) == UNCODABLE:
        raise LexchainError("? stands for an answer that cannot be coded, and cannot be edited.")
    return number


def _codes(ledger: Ledger, given: Any, coder: str) -> Codes:
    settings = ledger.settings
    if isinstance(given, list | tuple | set | frozenset | np.ndarray):
        labels = sorted(filter(None, map(spell, given)))
    elif not (cell := spell(given)):
        raise LexchainError("A decision cannot be blank. Give a code, or ? if the answer cannot be coded, or skip it.")
    elif settings.split == "none" or ledger.book.find(cell) != NONE:
        labels = [cell]
    else:
        labels = [part for part in map(spell, cell.split(settings.joiner)) if part and fold(part) != NO_CODE]
    if len(labels) != 1 and settings.split == "none":
        raise LexchainError(f"This project gives each answer one code, not {len(labels)}.")
    for label in () if settings.has_codebook else labels:
        if ledger.book.find(label) == NONE:
            # Every earlier decision was as free to bring this code, so an audit stands.
            add_code(ledger, {"code": label}, coder, None, reopens=False)
    codes = ledger.book.now(map(ledger.book.number, labels))
    if UNCODABLE in codes and len(codes) > 1:
        raise LexchainError("An answer that cannot be coded has no other code. Give ? alone.")
    return codes
