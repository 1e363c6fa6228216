"""A comparison's summary as tables of text, for the terminal, Markdown and LaTeX."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from lexchain.tasks.compare.summary import METRIC_NAMES, short_name, specs_of

Summary = dict[str, Any]
Columns = dict[str, list[str]]


@dataclass(frozen=True)
class Sheet:
    headers: list[str]
    rows: list[list[str]]
    text_columns: int
    caption: str = ""

    @staticmethod
    def of(columns: Columns, text_columns: int) -> "Sheet":
        return Sheet(list(columns), [list(row) for row in zip(*columns.values(), strict=True)], text_columns)

    @property
    def width(self) -> int:
        return sum(max(map(len, column)) + 3 for column in zip(self.headers, *self.rows, strict=True)) - 3


def points(share: float | None, sign: str = "") -> str:
    return "-" if share is None else f"{share * 100:{sign}z.1f}"


def seconds(time: float) -> str:
    return f"{time:.3f}" if time < 1 else f"{time:,.1f}"


def setting(summary: Summary) -> str:
    """What it takes to repeat the comparison."""
    return f"{summary['method']}, with seed {summary['seed']} and lexchain {summary['version']}."


def heading(metric: str, summary: Summary) -> str:
    name = METRIC_NAMES[metric].removesuffix(" share")
    name = name if metric == "macro_f1" and "micro_f1" in summary["results"][0] else name.removeprefix("macro ")
    return name[0].upper() + name[1:]


def metrics_of(summary: Summary) -> list[str]:
    """The metrics that were measured, with the one that ranks first."""
    return list(dict.fromkeys([summary["metric"], *(m for m in METRIC_NAMES if m in summary["results"][0])]))


def extras_of(summary: Summary) -> dict[str, str]:
    """The keys and headings of the shares that have no interval, where they say something."""
    extras = {"cv_accuracy": "CV accuracy", "accepted_error": "Accepted error"}
    extras |= {"accuracy_without_duplicates": "No duplicates"} if summary["duplicate_rows"] else {}
    return {key: name for key, name in extras.items() if any(r.get(key) is not None for r in summary["results"])}


def meanings(summary: Summary) -> str:
    if "micro_f1" in summary["results"][0]:
        return "accuracy counts whole sets of codes, and precision and recall are macro means"
    return "precision, recall and F1 are macro means"


def _legend(summary: Summary) -> str:
    return (
        f"Scores are percentages, and ± reaches the far end of a {1 - summary['level']:.0%} interval; "
        f"{meanings(summary)}. = marks a chain that cannot be told apart from the best. The intervals of the "
        "differences allow for the best having been picked from all chains."
    )


def sheets_of(summary: Summary, width: float = math.inf) -> list[Sheet]:
    """A table that takes more characters than `width` goes on in further ones, by rank."""
    standing, details = _standing(summary), _details(summary)
    sheets = [_with_specs(summary, standing | details, width=math.inf)]
    if sheets[0].width > width:
        sheets = [_with_specs(summary, standing, width), *_by_rank(details, width)]
    sheets[0] = replace(sheets[0], caption=_legend(summary))
    return sheets + _effects(summary) + _curves(summary, width)


def _with_specs(summary: Summary, columns: Columns, width: float) -> Sheet:
    """A column for each slot or, where there is no room for that, one for the whole chain."""
    slots, results = summary["varied"], summary["results"]
    ranks = {"#": [f"{r['rank']}{' =' if r['tied_with_best'] and r['rank'] > 1 else ''}" for r in results]}
    specs = {slot.capitalize(): [specs_of(record, [slot])[0] for record in results] for slot in slots}
    if (sheet := Sheet.of(ranks | specs | columns, 1 + len(slots))).width <= width:
        return sheet
    return Sheet.of(ranks | {"Chain": [short_name(record, slots) for record in results]} | columns, 2)


def _by_rank(columns: Columns, width: float) -> list[Sheet]:
    tables: list[Columns] = []
    for name, column in columns.items():
        if not tables or Sheet.of(tables[-1] | {name: column}, 1).width > width:
            tables.append({"#": [str(rank) for rank in range(1, len(column) + 1)]})
        tables[-1][name] = column
    return [Sheet.of(table, 1) for table in tables]


def _with_interval(results: Sequence[dict[str, Any]], key: str, sign: str = "") -> list[str]:
    reaches = (max(r[f"{key}_high"] - r[key], r[key] - r[f"{key}_low"]) for r in results)
    return [f"{points(r[key], sign)} ±{points(reach)}" for r, reach in zip(results, reaches, strict=True)]


def _standing(summary: Summary) -> Columns:
    results = summary["results"]
    return {
        heading(summary["metric"], summary): _with_interval(results, summary["metric"]),
        "Against best": ["best", *_with_interval(results[1:], "difference")],
    }


def _details(summary: Summary) -> Columns:
    results = summary["results"]
    columns = {heading(metric, summary): _with_interval(results, metric) for metric in metrics_of(summary)[1:]}
    columns |= {name: [points(record[key]) for record in results] for key, name in extras_of(summary).items()}
    return columns | {
        f"{step} s": [seconds(r[f"{step.lower()}_seconds"]) for r in results] for step in ("Fit", "Predict")
    }


def _effects(summary: Summary) -> list[Sheet]:
    headers = ["Slot", f"Mean {METRIC_NAMES[summary['metric']]}, all else equal", "Spread", "Interval"]
    rows = [
        [
            effect["slot"],
            ", ".join(f"{spec} {points(mean)}" for spec, mean in effect["means"].items()),
            points(effect["spread"]),
            f"{points(effect['spread_low'])} to {points(effect['spread_high'])}",
        ]
        for effect in summary["effects"]
    ]
    return [Sheet(headers, rows, 2)] if rows else []


def _curves(summary: Summary, width: float) -> list[Sheet]:
    metric, results = summary["metric"], summary["results"]
    columns = {
        f"{point['rows']:,} rows": [points(record["curve"][step][metric]) for record in results]
        for step, point in enumerate(results[0].get("curve", []))
    }
    caption = f"Learning curves: each chain's {METRIC_NAMES[metric]} by the number of training rows."
    return [replace(sheet, caption=caption) for sheet in _by_rank(columns, width)]
