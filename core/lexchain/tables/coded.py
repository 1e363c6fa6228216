"""Telling a file that lexchain wrote, whose labels may be a model's own answers."""

import re

import numpy as np

from lexchain.data.labelvalues import SEPARATOR
from lexchain.data.spelling import fold
from lexchain.tables.labelcells import Value
from lexchain.tables.table import Table

#: A row was coded by people who drew it at random, by people who did not, or by a model.
SAMPLED, CHOSEN, OWN = range(3)

_PREFIX = r"(?:lexchain\d*_)?"
_OURS = re.compile(
    rf"{_PREFIX}(predicted(_.+)?|(has|probability)_.+|confidence|decision|reason|coded_by|coder|code_name|suggested|doubt)"
)


def written_by_us(table: Table) -> list[str]:
    """The columns that hold a model's answers, if there are any."""
    is_ours = _latest(table, "predicted") or _latest(table, "coded_by") or _latest(table, "doubt")
    return [column for column in table.columns if _OURS.fullmatch(fold(column))] if is_ours else []


def origins(table: Table, label_columns: list[str], values: list[Value]) -> np.ndarray:
    """Who coded each row: SAMPLED, CHOSEN or OWN."""

    def cells(name: str) -> np.ndarray:
        column = _latest(table, name)
        found = [cell for frame in table.batches() for cell in table.cells(frame, column)] if column else None
        return np.array(found or [""] * len(values), object)

    if any(re.fullmatch(f"{_PREFIX}(predicted(_name)?(_\\d+)?|has_.+)", fold(c)) for c in label_columns) and _latest(
        table, "predicted"
    ):
        return np.full(len(values), OWN)
    if _latest(table, "coded_by"):
        return np.where(np.isin(cells("coded_by"), ["model", "rule"]), OWN, CHOSEN)
    if not (_latest(table, "predicted") and _latest(table, "confidence")):
        return np.full(len(values), CHOSEN if _latest(table, "doubt") and _latest(table, "suggested") else SAMPLED)
    joiner, decisions = table.layout.split or SEPARATOR, cells("decision")

    def codes(value: Value) -> set[str]:
        return set(map(fold, value.split(joiner) if isinstance(value, str) else value)) - {""}

    labelled = np.array([value != "" for value in values])
    changed = labelled & [codes(ours) != codes(theirs) for ours, theirs in zip(cells("predicted"), values, strict=True)]
    doubt = np.array([1 - _number(cell) for cell in cells("confidence")])
    # People who check a kind of row find about as many errors as the confidences say. Spot checks find far fewer.
    for kind in (labelled & (decisions == decision) for decision in set(decisions)):
        if changed[kind].sum() >= max(1, doubt[kind].sum() / 2):
            changed |= kind
    return np.where(changed, CHOSEN, OWN)


def _latest(table: Table, name: str) -> str | None:
    return next((c for c in reversed(table.columns) if re.fullmatch(_PREFIX + name, fold(c))), None)


def _number(cell: str) -> float:
    return float(cell.replace(",", ".")) if re.fullmatch(r"[01]([.,]\d+)?", cell) else 1.0
