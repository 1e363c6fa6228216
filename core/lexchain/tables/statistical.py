"""SPSS and Stata files, in."""

import io
from collections import Counter
from collections.abc import Mapping
from typing import Any

import polars as pl
import pyreadstat

from lexchain import limits
from lexchain.data.spelling import spell
from lexchain.errors import LexchainError
from lexchain.tables.cells import as_text, narrowed
from lexchain.tables.layout import Layout
from lexchain.tables.source import Source
from lexchain.tables.table import Table


def open_statistical(source: Source, layout: Layout, *, is_spss: bool) -> Table:
    read: Any = pyreadstat.read_sav if is_spss else pyreadstat.read_dta
    data, options = source.whole(), {"encoding": layout.encoding, "output_format": "polars"}
    try:
        about = read(io.BytesIO(data), metadataonly=True, **options)[1]
        most = limits.SHEET_CELLS // max(1, about.number_columns)
        is_small = (about.number_rows or 0) <= most  # A file need not say how many rows it has.
        frame = read(io.BytesIO(data), row_limit=most + 1, **options)[0] if is_small else None
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, OverflowError) as error:
        raise LexchainError(
            f"{source.name} cannot be read as {'an SPSS' if is_spss else 'a Stata'} file: {error}. "
            "Save it again, or name its --encoding."
        ) from error
    if frame is None or len(frame) > most:
        raise LexchainError(f"{source.name} has over {limits.SHEET_CELLS:,} cells. Save it as CSV.")
    names = {column: _distinct(labels) for column, labels in about.variable_value_labels.items()}
    partly: dict[str, dict[str, str]] = {}

    def labelled(column: pl.Series) -> pl.Series:
        if not (labels := names.get(column.name)):
            return column
        codes = as_text(column)
        if codes.replace("", None).is_in(list(labels)).all():
            return codes.replace(labels)
        partly[column.name] = labels  # As a scale with names for its ends, which stays a column of numbers.
        return column

    def show(column: pl.Series) -> pl.Series:
        return as_text(column).replace(partly[column.name]) if column.name in partly else column

    frame = pl.DataFrame([labelled(narrowed(column)) for column in frame])
    return Table(source.name, layout, frame.columns, lambda: [frame], show=show)


def _distinct(labels: Mapping[Any, str]) -> dict[str, str]:
    """Value labels by their code. Two codes with one label stay apart, as `Other (19)` and `Other (29)`."""
    uses = Counter(label.casefold().strip() for label in labels.values())
    return {
        spell(code): label if uses[label.casefold().strip()] == 1 else f"{label} ({spell(code)})"
        for code, label in labels.items()
        if label.strip()
    }
