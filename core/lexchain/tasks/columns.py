"""The columns that `predict` adds, as a frame or as a dict for each row."""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from lexchain.data import codesets
from lexchain.model.decisions import Decisions, Reason
from lexchain.model.model import Model

if TYPE_CHECKING:
    import polars as pl

_DECISIONS = [reason.decision for reason in Reason]
_RULES_ONLY = [reason.decision if reason is Reason.RULE else None for reason in Reason]
_REASONS = [reason.shown for reason in Reason]


class _Picked(NamedTuple):
    """Each row holds the one of `values` at its place."""

    values: list[Any]
    places: np.ndarray


#: An array holds numbers, which a blank text does not get. A list holds text.
_Column = _Picked | np.ndarray | list[str | None]


def as_frame(model: Model, decisions: Decisions) -> "pl.DataFrame":
    import polars as pl

    blank = np.flatnonzero(decisions.reasons == Reason.EMPTY)

    def series(column: _Column) -> pl.Series:
        if isinstance(column, _Picked):
            return pl.Series(column.values)[column.places.astype(np.uint32)]
        if isinstance(column, list):
            return pl.Series(column, dtype=pl.String)
        return pl.Series(column).scatter(blank, None) if len(blank) else pl.Series(column)

    return pl.DataFrame([series(column).alias(name) for name, column in _columns(model, decisions).items()])


def as_records(model: Model, decisions: Decisions) -> list[dict[str, Any]]:
    blank = decisions.reasons == Reason.EMPTY

    def cells(column: _Column) -> list[Any]:
        if isinstance(column, _Picked):
            return list(map(column.values.__getitem__, column.places.tolist()))
        return column if isinstance(column, list) else np.where(blank, np.array(None), column).tolist()

    columns = _columns(model, decisions)
    return [dict(zip(columns, row, strict=False)) for row in zip(*map(cells, columns.values()), strict=True)]


def _columns(model: Model, decisions: Decisions) -> dict[str, _Column]:
    """A blank text gets no label."""
    labels = model.audit.labels if model.audit else model.labels
    # An auditor's own label may be text among numbers.
    is_mixed = model.audit and len(set(map(type, labels.classes.tolist()))) > 1
    classes = [*(labels.spelled if is_mixed else labels.classes.tolist()), None]

    def answers(numbers: np.ndarray, suffix: str = "") -> dict[str, _Column]:
        given = labels.cells(numbers) if labels.several else _Picked(classes, numbers % len(classes))
        names = {f"predicted_name{suffix}": labels.cells(numbers, labels.names)} if any(labels.names) else {}
        return {f"predicted{suffix}": given, **names}

    columns = answers(decisions.best)
    columns["confidence"] = decisions.confidence
    if model.promise or model.rules:
        columns["decision"] = _Picked(_DECISIONS if model.promise else _RULES_ONLY, decisions.reasons)
    if model.promise:
        columns["reason"] = _Picked(_REASONS, decisions.reasons)
    for place, numbers in enumerate(() if decisions.others is None else decisions.others.T, 2):
        columns |= answers(numbers, f"_{place}")
    if decisions.chances is not None:
        given = codesets.as_matrix(decisions.best, len(labels)).astype(np.int8)
        for number, code in enumerate(model.labels.spelled):
            columns[f"has_{code}"] = given[:, number]
            columns[f"probability_{code}"] = decisions.chances[:, number].round(4)
    return columns
