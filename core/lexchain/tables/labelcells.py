"""A row's labels, however a file lays them out: one cell, joined codes, a list, several columns or 0/1 columns."""

import ast
import json
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

from lexchain.data.labelvalues import SEPARATOR, joined_codes
from lexchain.data.spelling import fold, spell
from lexchain.errors import LexchainError, listed
from lexchain.tables.table import Table

#: A text cell, or the codes of a list or of several columns.
Value = str | tuple[str, ...]

#: What people write where no code applies.
NO_CODE = "(none)"
_YES, _NO = {"1", "true", "yes", "x"}, {"0", "false", "no"}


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
    if _are_marks(codes, columns):
        return [
            tuple(c for c, cell in zip(codes, row, strict=True) if _mark(cell) in _YES) if any(row) else ""
            for row in rows
        ]
    return [tuple(filter(None, row)) or "" for row in rows]


@lru_cache(maxsize=1024)
def _mark(cell: str) -> str:
    """A spreadsheet may show 1 as 1.00 or 1E+00."""
    return re.sub(r"^([01])([.,]0+)?(e\+0+)?$", r"\1", cell.lower())


def _are_marks(codes: Sequence[str], columns: Sequence[list[str]]) -> bool:
    """Whether the columns hold 0 and 1. If they nearly do, their values must not be taken for codes."""
    counts = Counter(_mark(cell) for column in columns for cell in column if cell not in ("", "NA"))
    if not (others := {cell: count for cell, count in counts.items() if cell not in _YES | _NO}):
        return True
    yes, no = (sum(counts[mark] for mark in marks) for marks in (_YES, _NO))
    filled = (list(filter(lambda cell: cell not in ("", "NA"), row)) for row in zip(*columns, strict=True))
    # A list of codes repeats none, while a scale such as 1 for yes and 2 for no does all the time.
    is_scale = len(counts) < len(columns) and 2 * sum(len(set(row)) < len(row) for row in filled) > len(columns[0])
    if is_scale or (no and 2 * sum(others.values()) < yes):
        row, code, cell = min(
            (row, code, cell)
            for code, column in zip(codes, columns, strict=True)
            for row, cell in enumerate(column)
            if _mark(cell) in others
        )
        raise LexchainError(
            f"The label columns seem to say yes or no for each code, but row {row + 1:,} has {cell!r} for the code "
            f"{code!r}. Write 1 where a code applies, and 0 or nothing where it does not."
        )
    return False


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
    if found := joined_codes(labels):
        raise LexchainError(
            f"{column} seems to hold several codes in a cell, as in {found[1]!r}. "
            f'To learn each code, give --split "{found[0]}". To keep such cells whole, give --split none.'
        )
