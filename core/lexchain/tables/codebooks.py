"""A code book from a table."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from lexchain.data.codebook import Code, CodeBook, without_point
from lexchain.data.spelling import fold
from lexchain.errors import LexchainError, listed
from lexchain.tables.columns import log
from lexchain.tables.layout import Layout
from lexchain.tables.reader import open_table

#: Each column, under the names that people give it.
_NAMES = {
    "code": ["code"],
    "name": ["name", "code name", "label", "title"],
    "description": ["description", "definition"],
    "parent": ["parent", "parent code"],
    "examples": ["examples", "example"],
    "always": ["always"],
}
BLANK = "(blank)"


def read_codebook(path: Path, encoding: str | None = None) -> CodeBook:
    table = open_table(path, Layout(encoding=encoding), wanted=["code"])
    frames = list(table.batches())
    try:
        return as_codebook({name: [c for f in frames for c in table.cells(f, name)] for name in table.columns})
    except LexchainError as error:
        raise LexchainError(f"{table.name}: {error}") from error


def as_codebook(columns: Mapping[str, Sequence[str]]) -> CodeBook:
    """From each column's cells. A cell lists examples or rules on separate lines, or with | or ; between them."""
    given = {fold(name.replace("_", " ")): cells for name, cells in columns.items()}
    found = {field: given[name] for field, names in _NAMES.items() for name in reversed(names) if name in given}
    if "code" not in found:
        raise LexchainError(f"A code book needs a column `code`, and this one has {listed(columns, 20)}.")
    for field in found.keys() - {"code"}:
        # R writes NA for an empty cell. A single one may be meant, as a name or as an answer.
        if "NA" not in found["code"] if field == "parent" else list(found[field]).count("NA") > 1:
            found[field] = ["" if cell == "NA" else cell for cell in found[field]]
    if len(set(map(len, found.values()))) > 1:
        raise LexchainError("The code book's columns differ in length.")
    if all(without_point(code) != code for code in found["code"] if code):
        found["code"] = list(map(without_point, found["code"]))
    rows = [dict(zip(found, cells, strict=True)) for cells in zip(*found.values(), strict=True)]
    if stray := sum(any(row.values()) and not row["code"] for row in rows):
        log.warning(f"Skipped {stray:,} row(s) of the code book that have no code.")
    codes = []
    for row in filter(lambda row: row["code"], rows):
        examples, always = (_items(row.pop(field, "")) for field in ("examples", "always"))
        codes.append(Code(**row, examples=examples, always=tuple("" if fold(t) == BLANK else t for t in always)))
    if len(codes) < 2:
        raise LexchainError(f"A code book needs at least two codes, and this one has {len(codes)}.")
    return CodeBook(codes)


def _items(cell: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, re.split(r"[\r\n|;]", cell))))
