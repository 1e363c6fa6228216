"""Finding the labels that are likely to be wrong."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from lexchain.api.inputs import as_book, as_cells, as_names, as_rows
from lexchain.data.dataset import Dataset, Headers
from lexchain.data.labelvalues import LabelValues
from lexchain.errors import LexchainError
from lexchain.registry.registry import Registry
from lexchain.tasks.doubts import DEFAULTS, find_doubts, summarise
from lexchain.tasks.doubts.worksheet import label_column, worksheet
from lexchain.tasks.search import plan_chain


def doubts(
    texts: Any,
    labels: Any,
    coders: Any = None,
    *,
    summary: bool = False,
    chain: str | Path | None = None,
    encoder: str | Path | None = None,
    codebook: Any = None,
    text: str | Sequence[str] | None = None,
    context: str | Sequence[str] | None = None,
    plugins: Sequence[Any] = (),
    seed: int = 0,
    **slots: Any,
) -> Any:
    """Every labelled row as a polars data frame, most doubtful first, with `row` (from 1), `suggested` and `doubt`.

    With `summary`, also what `lexchain doubts --json` prints, as a second result. `coders` names each row's coder.
    The other arguments are as for `TextClassifier`. Rows that you correct from this are `train_only`.
    """
    registry = Registry.with_plugins(plugins)
    resolved = plan_chain(registry, chain, slots, DEFAULTS, encoder=encoder, seed=seed)
    batch = as_rows(texts, Headers(as_names(text), (), as_names(context)))
    labels = labels if labels is None or hasattr(labels, "shape") else list(labels)
    rows, given = Dataset.of(batch, labels, book=as_book(codebook)), LabelValues.of(labels)
    names = None if coders is None else np.array(as_cells(coders), object)
    if names is not None and len(names) != len(batch):
        raise LexchainError(f"There are {len(batch):,} texts but {len(names):,} coders.")
    found = find_doubts(resolved, registry, rows, seed, None if names is None else names[rows.places])
    labelled = ~given.marked()[0]
    known = rows.labels.including(given.codes(labelled))
    source = {"text": list(batch), **batch.columns, "label": label_column(known, known.number(given.values))}
    table = worksheet(found, pl.DataFrame(source | ({} if names is None else {"coder": names.tolist()})), labelled)
    return (table, summarise(found)) if summary else table
