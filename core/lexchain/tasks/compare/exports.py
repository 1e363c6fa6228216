"""A comparison as data frames: the ranking, every cell's scores and every row's predictions."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from lexchain.model.overrules import Rules
from lexchain.registry.chain import SLOTS, Chain
from lexchain.tasks.compare.ranking import Ranking

_PLACE = {"split": pl.String, "repeat": pl.Int64, "fold": pl.Int64, "train_rows": pl.Int64}
_NAMING = {"rank": pl.Int64} | dict.fromkeys(SLOTS, pl.String)


def ranking_frame(summary: dict[str, Any]) -> pl.DataFrame:
    """A row for each chain, best first. One that could not be ranked has an `error` and no scores."""
    errors = {tuple(failure["chain"].values()): failure for failure in summary["failures"]}
    rows = []
    for record in summary["results"]:
        failure = errors.pop(tuple(record["chain"].values()), {})
        rows.append({"rank": record["rank"], **record["chain"], **record, "error": failure.get("error")})
    rows += [failure["chain"] | {"error": failure["error"]} for failure in errors.values()]
    frame = pl.DataFrame(rows, schema_overrides={"error": pl.String}, infer_schema_length=None)
    return frame.drop("chain", "unused").with_columns(pl.col(pl.Null).cast(pl.Float64))


def scores_frame(ranking: Ranking) -> pl.DataFrame:
    study, names = ranking.study, _names(ranking)
    places = {split: study.place(split) | {"test_rows": len(split.test)} for split in study.splits}
    rows = [
        names[chain]
        | places[split]
        | ranking.scores.get((chain, split), {})
        | ({"error": cell.error} if cell.error is not None else vars(cell))
        for (chain, split), cell in ranking.cells.items()
    ]
    numbers = dict.fromkeys([*study.metrics, "fit_seconds", "predict_seconds"], pl.Float64)
    return pl.DataFrame(rows, _NAMING | _PLACE | {"test_rows": pl.Int64} | numbers | {"error": pl.String})


def prediction_frames(ranking: Ranking) -> Iterator[pl.DataFrame]:
    """A frame for each scored cell that did not fail. `row` counts the rows that were used, from 1."""
    study, names = ranking.study, _names(ranking)
    rows, texts = study.dataset, pl.Series(study.dataset.texts, dtype=pl.String)
    classes, rules = pl.Series([*rows.labels.classes.tolist(), None]), Rules.of(rows.labels)

    def spelled(answers: np.ndarray) -> pl.Series:
        if rows.labels.several:
            return pl.Series(rows.labels.cells(answers), dtype=pl.String)
        return classes.gather(answers % len(classes))

    for chain in ranking.grid.chains:
        for split, duplicate in zip(study.scored, ranking.duplicates, strict=True):
            if (cell := ranking.cells[chain, split]).error is not None:
                continue
            columns = {
                "row": split.test + 1 - (study.first_test_row if study.has_test else 0),
                "text": texts.gather(split.test),
                "label": spelled(rows.targets[split.test]),
                "predicted": spelled(cell.predicted),
            }
            if any(rows.labels.names):
                named = rows.labels.cells(cell.predicted, rows.labels.names)
                columns["predicted_name"] = pl.Series(named, dtype=pl.String)
            columns["duplicate"] = duplicate
            if cell.accepted is not None:
                columns["decision"] = np.where(cell.accepted, "accept", "review")
                columns["decision"][rules.find(rows.keys[split.test])[0] if rules else []] = "rule"
            heading = pl.DataFrame([names[chain] | study.place(split)], _NAMING | _PLACE)
            yield heading.join(pl.DataFrame(columns), how="cross", maintain_order="right")


def _names(ranking: Ranking) -> dict[Chain, dict[str, Any]]:
    ranks = {chain: rank for rank, chain in enumerate(ranking.values, 1)}
    return {chain: {"rank": ranks.get(chain), **chain.model_dump()} for chain in ranking.grid.chains}
