"""A row's labels, however a file lays them out: one cell, joined codes, a list, several columns or 0/1 columns."""

import ast
import json
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from lexchain.data.labelvalues import SEPARATOR
from lexchain.data.spelling import fold, spell
from lexchain.errors import LexchainError, listed
from lexchain.tables.table import Table

#: A text cell, or the codes of a list or of several columns.
Value = str | tuple[str, ...]

#: What people write where no code applies.
NO_CODE = "(none)"
_YES, _NO = {"1", "1.0", "true", "yes", "x"}, {"0", "0.0", "false", "no"}
#: Each separator, and how many labels must be made of other labels before it is taken to join codes.
_JOINERS = {"|": 1, ";": 1, ",": 2, "+": 3, "/": 3, "&": 3, " ": 3}


def label_columns(table: Table) -> dict[str, str]:
    """The label columns, each with the code that it stands for if it holds 0 and 1."""
    layout, columns = table.layout, dict[str, str]()
    others = {table.column(name) for name in (*layout.text, *layout.context)}
    for name in (layout.label, *layout.more_labels):
        if is_pattern(name) and name not in table.columns:
            found = [match for column in table.columns if (match := matches(name, column)) and column not in others]
            if not found:
                raise LexchainError(f"{table.name}: no column matches {name!r}. It has {listed(table.columns, 100)}.")
            columns |= {match[0]: "".join(match.groups()) or match[0] for match in found}
        elif (column := table.column(name)) in others:
            raise LexchainError(f"{name!r} cannot be both text and label, or context. Check --text and --label.")
        else:
            columns[column] = column
    return columns


def matches(pattern: str, column: str) -> re.Match[str] | None:
    return re.fullmatch("(.*)".join(map(re.escape, pattern.strip().split("*"))), column, re.IGNORECASE)


def is_pattern(name: str) -> bool:
    return "*" in name


def row_values(codes: Sequence[str], columns: Sequence[list[str]]) -> list[Value]:
    """From the cells of each label column. A row that is blank throughout has an empty text."""
    if len(columns) == 1:
        lists = {cell: _as_list(cell) for cell in set(columns[0]) if cell.startswith("[")}
        return [lists.get(cell, cell) for cell in columns[0]] if lists else list(columns[0])
    # R writes NA for an empty cell.
    rows = [["" if cell == "NA" else cell for cell in row] for row in zip(*columns, strict=True)]
    if {fold(cell) for column in columns for cell in set(column)} <= _YES | _NO | {"", "na"}:
        return [
            tuple(c for c, cell in zip(codes, row, strict=True) if cell.lower() in _YES) if any(row) else ""
            for row in rows
        ]
    return [tuple(filter(None, row)) or "" for row in rows]


def one_or_several(
    values: list[Value], split: str | None, blank_is_none: bool, is_several: bool, column: str
) -> tuple[list[Any], str | None]:
    """The values as `Dataset.of` takes them, and the separator if a row may have several codes."""
    separator = None if split in (None, "none") else split
    distinct = set(values)
    if not (separator or is_several or any(isinstance(value, tuple) and len(value) > 1 for value in distinct)):
        if blank_is_none:
            raise LexchainError("--blank none is for several codes a row. Also give --split, such as --split '|'.")
        cells = [value if isinstance(value, str) else "".join(value) for value in values]
        if split is None:
            _check_not_joined(set(cells), column)
        return cells, None

    def codes(value: Value) -> tuple[str, ...] | None:
        if value == "":
            return () if blank_is_none else None
        cells = [value] if isinstance(value, str) else value
        parts = (part.strip() for cell in cells for part in (cell.split(separator) if separator else [cell]))
        return tuple(part for part in parts if part and fold(part) != NO_CODE)

    known = {value: codes(value) for value in distinct}
    if split is None:
        _check_not_joined({code for value in known.values() for code in value or ()}, column)
    return [known[value] for value in values], separator or SEPARATOR


def _as_list(cell: str) -> Value:
    """JSON, or what pandas writes for a list."""
    for parse in (json.loads, ast.literal_eval):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            if isinstance(items := parse(cell), list):
                return tuple(filter(None, map(spell, items)))
    return cell


def _check_not_joined(labels: set[str], column: str) -> None:
    folded = {fold(label): label for label in labels}
    for joiner, least in _JOINERS.items():
        joined = {label: [part.strip() for part in label.split(joiner)] for label in folded if joiner in label}
        if joiner == " ":
            joined = {label: parts for label, parts in joined.items() if all(map(str.isdecimal, parts))}
        made_of_others = [label for label, parts in joined.items() if all(part in folded for part in parts)]
        # A code that never stands alone still shows, by turning up in lists of different lengths.
        parts, lengths = {p for parts in joined.values() for p in parts}, set(map(len, joined.values()))
        recombined = len(lengths) > 1 and len(joined) > max(len(parts), 3)
        if recombined or len(made_of_others) >= max(least, len(joined) / 2):
            raise LexchainError(
                f"{column} seems to hold several codes in a cell, as in {folded[min(made_of_others or joined)]!r}. "
                f'To learn each code, give --split "{joiner}". To keep such cells whole, give --split none.'
            )
