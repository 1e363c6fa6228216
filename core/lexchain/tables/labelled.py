"""From tables to labelled rows, for training and for scoring."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from lexchain.data.dataset import Dataset
from lexchain.data.labels import Labels
from lexchain.errors import LexchainError, listed
from lexchain.tables.columns import log
from lexchain.tables.layout import Layout
from lexchain.tables.reader import open_table


def read_labelled(paths: Sequence[Path], layout: Layout, *, like: Labels | None = None) -> Dataset:
    """Training rows or, `like` a model's labels, rows to score it on."""
    texts: list[str] = []
    labels: list[str] = []
    groups: list[str] = []
    for path in paths:
        table = open_table(path, layout, labelled=True)
        if table.column(layout.label) in map(table.column, layout.text):
            raise LexchainError(f"{layout.label!r} cannot be both text and label. Check --text and --label.")
        for frame in table.batches():
            texts += table.texts(frame)
            labels += table.cells(frame, layout.label)
            groups += table.cells(frame, layout.group) if layout.group else []
    files = ", ".join("standard input" if str(path) == "-" else str(path) for path in paths)
    if like is None:
        _check_not_swapped(texts, labels, f"{files}: the column {layout.label!r}")
    rows = Dataset.of(texts, labels, groups if layout.group else None, like=like, source=files)
    if like is None:
        _notice_weak_spots(rows)
    return rows


def _check_not_swapped(texts: list[str], labels: list[str], column: str) -> None:
    classes = set(labels) - {""}
    if len(classes) >= 10 and len(classes) > 0.9 * len({t for t, label in zip(texts, labels, strict=True) if label}):
        raise LexchainError(
            f"{column} is nearly all distinct: {len(classes):,} labels in {len(labels):,} rows, such as "
            f"{listed([min(classes)])}. Are the columns swapped? Check --text and --label."
        )


def _notice_weak_spots(rows: Dataset) -> None:
    pairs = list(zip(rows.texts, rows.targets.tolist(), strict=True))
    last_label = dict(pairs)
    if torn := dict.fromkeys(text for text, label in pairs if last_label[text] != label):
        log.warning(f"{len(torn):,} text(s) occur under more than one label: {listed(torn, 3)}.")
    if single := [rows.labels.spelled[label] for label in np.flatnonzero(np.bincount(rows.targets) == 1)]:
        log.warning(f"{len(single):,} class(es) have only one example: {listed(single)}.")
