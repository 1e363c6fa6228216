"""Arguments that several functions of the API take."""

import logging
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from lexchain.data.codebook import CodeBook
from lexchain.data.dataset import Dataset, Headers
from lexchain.data.labels import Labels
from lexchain.data.labelvalues import joined_codes
from lexchain.data.spelling import spell
from lexchain.data.texts import Texts, as_column, as_texts
from lexchain.errors import LexchainError, listed


def as_names(names: str | Sequence[str] | None) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names or ())


def as_rows(X: Any, headers: Headers) -> Texts:
    """Texts, or a data frame or dict of columns with the text and the context that `headers` name."""
    if isinstance(X, Texts):
        return X
    names = list(X) if isinstance(X, dict) else list(getattr(X, "columns", ()))
    if missing := [name for name in headers.context if name not in names]:
        raise LexchainError(f"Give a data frame with the text and the context. This lacks {listed(missing)}.")
    if not isinstance(X, dict) and len(names) < 2:
        return as_texts(X)
    others = [name for name in names if name not in headers.context]
    chosen = others if len(others) == 1 else list(headers.text or ["text"])
    if not set(chosen) <= set(names):
        raise LexchainError(
            f"Expected one column of texts or {listed(chosen)}, not {listed(map(str, others), 20)}. Give text=."
        )
    parts = zip(*(as_texts(X[name]) for name in chosen), strict=True)
    return Texts((" ".join(filter(None, row)) for row in parts), {name: as_cells(X[name]) for name in headers.context})


def as_cells(values: Any) -> list[str]:
    return list(map(spell, as_column(values, "values").tolist()))


def as_dataset(parts: Sequence[Any], like: Labels, what: str, headers: Headers = Headers()) -> Dataset:  # noqa: B008
    if not isinstance(parts, tuple | list) or len(parts) not in (2, 3):
        raise LexchainError(f"Give the {what} rows as (texts, labels) or (texts, labels, groups).")
    return Dataset.of(as_rows(parts[0], headers), *parts[1:], like=like, source=f"The {what} rows")


def notice_joined(labels: Labels) -> None:
    if not labels.several and not labels.book and (found := joined_codes(set(labels.spelled))):
        logging.getLogger("lexchain").warning(
            f"Labels such as {found[1]!r} seem to hold several codes, and each is learned as one class. "
            f"To learn each code, give lists: [label.split({found[0]!r}) for label in y]."
        )


def as_book(given: Any) -> CodeBook | None:
    """A file, a data frame, or a dict of columns."""
    if given is None or isinstance(given, CodeBook):
        return given
    from lexchain.tables.codebooks import as_codebook, read_codebook

    if isinstance(given, str | os.PathLike):
        return read_codebook(Path(given))
    if not isinstance(given, dict) and not hasattr(given, "columns"):
        raise LexchainError("A code book is a file, a data frame or a dict of columns, with the column `code`.")
    return as_codebook({str(name): as_cells(given[name]) for name in getattr(given, "columns", given)})


def as_polars(table: Any) -> Any:
    """A polars frame of any data frame or dict of columns. A list in a cell is kept."""
    import polars as pl

    if isinstance(table, pl.DataFrame):
        return table
    if not hasattr(table, "keys"):
        raise LexchainError("Give the table from `sample` as a data frame, with its labels filled in.")
    columns = {str(name): table[name] for name in table}
    cells = {n: c.to_numpy(object, na_value=None) if hasattr(c, "iloc") else c for n, c in columns.items()}
    return pl.DataFrame([pl.Series(name, list(values), strict=False) for name, values in cells.items()])
