"""From tables to labelled rows, for training and for scoring."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from lexchain.data import codesets
from lexchain.data.codebook import CodeBook
from lexchain.data.dataset import Dataset, Headers
from lexchain.data.labels import Labels
from lexchain.data.texts import Texts
from lexchain.errors import LexchainError, listed
from lexchain.tables.cells import as_cells
from lexchain.tables.coded import OWN, SAMPLED, origins
from lexchain.tables.columns import log
from lexchain.tables.labelcells import Value, label_columns, one_or_several, row_values
from lexchain.tables.layout import Layout
from lexchain.tables.reader import open_table
from lexchain.tables.table import Table
from lexchain.tables.unlabelled import all_texts


def read_labelled(
    paths: Sequence[Path],
    layout: Layout,
    *,
    like: Labels | None = None,
    book: CodeBook | None = None,
    otherwise: Sequence[Layout] = (),
) -> Dataset:
    """Training rows or, `like` a model's labels, rows to score it on. Layouts `otherwise` serve if this does not."""
    texts, groups, weights = Texts([], {name: [] for name in layout.context}), list[str](), list[str]()
    values, origin, is_several = list[Value](), [np.empty(0, int)], like is not None and like.several
    for path in paths:
        table = open_labelled(path, layout, otherwise)
        columns = label_columns(table)
        own = row_values(list(columns.values()), [cells_of(table, name) for name in columns])
        texts, values, is_several = texts.followed_by(all_texts(table)), values + own, is_several or len(columns) > 1
        origin.append(origins(table, list(columns), own))
        groups += cells_of(table, table.layout.group) if table.layout.group else [""] * len(own)
        # As stored, not as rounded for show.
        weight = table.layout.weight and table.column(table.layout.weight)
        weights += [c for frame in table.batches() for c in as_cells(frame[weight])] if weight else ["1"] * len(own)
    files = ", ".join("standard input" if str(path) == "-" else str(path) for path in paths)
    column, split = f"{files}: the column {layout.label!r}", layout.split
    if like is not None:
        split = split or like.separator or "none"
    elif book and split is None and all(isinstance(v, tuple) or not v or book.find(v) for v in set(values)):
        split = "none"
    labels, separator = one_or_several(values, split, layout.blank_is_none, is_several, column)
    if like is None and not book and not separator:
        _check_not_swapped(texts, labels, column)
    coded_by = np.concatenate(origin)
    rows = Dataset.of(
        texts,
        labels,
        groups if layout.group else None,
        weights=weights if layout.weight else None,
        train_only=coded_by != SAMPLED if coded_by.any() else None,
        separator=separator,
        book=book,
        like=like,
        source=files,
    )
    rows = replace(rows, headers=Headers(layout.text, (layout.label, *layout.more_labels), layout.context))
    if like is not None:
        if own_rows := (coded_by[rows.places] == OWN).sum():
            log.warning(f"{files}: {own_rows:,} label(s) are a model's own answers, which it is bound to agree with.")
        return rows
    _notice_weak_spots(rows)
    return _without_own_answers(rows, coded_by[rows.places])


def open_labelled(path: Path, layout: Layout, otherwise: Sequence[Layout]) -> Table:
    """A labelled sample has columns of its own."""
    sample = replace(layout, text=("text",), label="label", more_labels=(), group=None, weight=None)
    table = open_table(path, layout, labelled=True, otherwise=[*otherwise, sample])
    if {"seal", "batch", "text", "label"} <= set(table.columns):
        table.layout = sample
    elif table.layout not in (layout, *otherwise):
        for name in (*layout.text, layout.label):
            table.column(name)
        table.layout = layout
    return table


def cells_of(table: Table, name: str) -> list[str]:
    return [cell for frame in table.batches() for cell in table.cells(frame, name)]


def _without_own_answers(rows: Dataset, coded_by: np.ndarray) -> Dataset:
    """A model's answers carry what it learned from the sampled rows, so no fold could hold those out."""
    if not coded_by.any():
        return rows
    if rows.sampled.any() and (own := (coded_by == OWN).sum()):
        log.warning(f"Left out {own:,} row(s) whose label is a model's own answer: they would flatter the new one.")
        rows = rows.take(np.flatnonzero(coded_by != OWN))
    if taught := (~rows.sampled).sum():
        log.warning(f"{taught:,} row(s) are from a file that lexchain coded. They teach, but back no confidence.")
    return rows


def _check_not_swapped(texts: list[str], labels: list[str], column: str) -> None:
    classes = set(labels) - {""}
    if len(classes) >= 10 and len(classes) > 0.9 * len({t for t, label in zip(texts, labels, strict=True) if label}):
        raise LexchainError(
            f"{column} is nearly all distinct: {len(classes):,} labels in {len(labels):,} rows, such as "
            f"{listed([min(classes)])}. Are the columns swapped? Check --text and --label. If this is a list of "
            "codes, give it as --codebook, with the columns `code` and `name`."
        )


def _notice_weak_spots(rows: Dataset) -> None:
    pairs = list(zip(rows.texts, codesets.signatures(rows.targets).tolist(), strict=True))
    last_label = dict(pairs)
    if torn := dict.fromkeys(text for text, label in pairs if last_label[text] != label):
        log.warning(f"{len(torn):,} text(s) occur under more than one label: {listed(torn, 3)}.")
    counts = np.bincount(codesets.pairs(rows.targets)[1])
    if not rows.labels.book and (single := [rows.labels.spelled[label] for label in np.flatnonzero(counts == 1)]):
        log.warning(f"{len(single):,} class(es) have only one example: {listed(single)}.")
