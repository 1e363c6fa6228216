"""The doubts as a table for people to correct."""

from collections import defaultdict

import numpy as np
import polars as pl

from lexchain.data.labels import Labels
from lexchain.data.splits import firsts
from lexchain.tables import add_columns
from lexchain.tables.labelcells import NO_CODE
from lexchain.tasks.doubts.ranking import Doubts


def worksheet(doubts: Doubts, source: pl.DataFrame, labelled: np.ndarray) -> pl.DataFrame:
    """The `labelled` rows of `source`, most doubtful first. Those without a text, or with the label ?, come last."""
    rows, order, labels = doubts.rows, doubts.order, doubts.rows.labels
    added = {"suggested": label_column(labels, doubts.suggested)}
    if any(labels.names):
        added["suggested_name"] = pl.Series(labels.cells(doubts.suggested, labels.names), dtype=pl.String)
    added["doubt"] = pl.Series(doubts.doubt.round(5))
    added["other_labels"] = pl.Series(_other_labels(doubts), dtype=pl.String)
    places = np.append(rows.places[order], np.setdiff1d(np.flatnonzero(labelled), rows.places))
    ranked = pl.DataFrame(added)[order]
    ranked = pl.concat([ranked, ranked.clear(len(places) - len(order)).with_columns(doubt=0.0)])
    return add_columns(source[places], ranked.insert_column(0, pl.Series("row", places + 1)))


def label_column(labels: Labels, numbers: np.ndarray) -> pl.Series:
    """Classes in the type that they were given, or each row's codes in a cell."""
    if labels.several:
        return pl.Series(labels.cells(numbers), dtype=pl.String).fill_null(NO_CODE)
    return pl.Series([*labels.classes.tolist(), None], strict=False).gather(numbers % (len(labels) + 1))


def _other_labels(doubts: Doubts) -> list[str | None]:
    """The labels of each row's copies that differ from its own, the commonest few first."""
    leaders, votes = firsts(doubts.versions), np.bincount(doubts.versions)
    texts, cells = doubts.texts[leaders], doubts.rows.labels.cells(doubts.rows.targets[leaders])
    torn = np.flatnonzero(np.bincount(texts)[texts] > 1)
    rivals: dict[int, list[int]] = defaultdict(list)
    for version in torn[np.argsort(-votes[torn], kind="stable")].tolist():
        rivals[texts[version]].append(version)
    said: list[str | None] = [None] * len(leaders)
    for version in torn.tolist():
        others = [other for other in rivals[texts[version]][:11] if other != version][:10]
        said[version] = "; ".join(cells[other] or NO_CODE for other in others)
    return [said[version] for version in doubts.versions.tolist()]
