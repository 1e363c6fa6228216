"""A comparison's summary as tables of text, for the terminal, Markdown and LaTeX."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from lexchain.comparison.summary import METRIC_NAMES, specs_of

Summary = dict[str, Any]


@dataclass(frozen=True)
class Sheet:
    headers: list[str]
    rows: list[list[str]]
    text_columns: int
    caption: str = ""

    @property
    def width(self) -> int:
        return sum(max(map(len, column)) + 3 for column in zip(self.headers, *self.rows, strict=True)) - 3


def points(share: float | None, sign: str = "") -> str:
    return "-" if share is None else f"{share * 100:{sign}z.1f}"


def seconds(time: float) -> str:
    return f"{time:.3f}" if time < 1 else f"{time:,.1f}"


def heading(metric: str) -> str:
    name = METRIC_NAMES[metric].removeprefix("macro ").removesuffix(" share")
    return name[0].upper() + name[1:]


def metrics_of(summary: Summary) -> list[str]:
    """The metrics that were measured, with the one that ranks first."""
    return list(dict.fromkeys([summary["metric"], *(m for m in METRIC_NAMES if m in summary["results"][0])]))


def extras_of(summary: Summary) -> dict[str, str]:
    """The keys and headings of the shares that have no interval, where they say something."""
    extras = {"cv_accuracy": "CV accuracy", "accepted_error": "Accepted error"}
    extras |= {"accuracy_without_duplicates": "No duplicates"} if summary["duplicate_rows"] else {}
    return {key: name for key, name in extras.items() if key in summary["results"][0]}


def _legend(summary: Summary) -> str:
    return (
        f"Scores are percentages with {1 - summary['level']:.0%} intervals; precision, recall and F1 are macro "
        "means. = marks a chain that cannot be told apart from the best. The intervals of the differences allow "
        "for the best having been picked from all chains."
    )


def sheets_of(summary: Summary, width: float = math.inf) -> list[Sheet]:
    """A ranking that takes more characters than `width` goes on in a second table, by rank."""
    standing, details = _standing(summary), _details(summary)
    ranking = [_chains(summary, standing | details, _legend(summary))]
    if ranking[0].width > width:
        rows = [[str(rank), *cells] for rank, cells in enumerate(zip(*details.values(), strict=True), 1)]
        ranking = [_chains(summary, standing, _legend(summary)), Sheet(["#", *details], rows, 1)]
    return ranking + _others(summary)


def _chains(summary: Summary, columns: dict[str, list[str]], caption: str = "") -> Sheet:
    slots = summary["varied"]
    rows = [
        [f"{r['rank']}{' =' if r['tied_with_best'] and r['rank'] > 1 else ''}", *specs_of(r, slots), *cells]
        for r, *cells in zip(summary["results"], *columns.values(), strict=True)
    ]
    return Sheet(["#", *map(str.capitalize, slots), *columns], rows, 1 + len(slots), caption)


def _with_interval(results: Sequence[dict[str, Any]], key: str, sign: str = "") -> list[str]:
    # An interval is even until it is cut off at 0 or 100.
    reaches = (max(r[f"{key}_high"] - r[key], r[key] - r[f"{key}_low"]) for r in results)
    return [f"{points(r[key], sign)} ±{points(reach)}" for r, reach in zip(results, reaches, strict=True)]


def _standing(summary: Summary) -> dict[str, list[str]]:
    results = summary["results"]
    return {
        heading(summary["metric"]): _with_interval(results, summary["metric"]),
        "Against best": ["best", *_with_interval(results[1:], "difference")],
    }


def _details(summary: Summary) -> dict[str, list[str]]:
    results = summary["results"]
    columns = {heading(metric): _with_interval(results, metric) for metric in metrics_of(summary)[1:]}
    columns |= {name: [points(record[key]) for record in results] for key, name in extras_of(summary).items()}
    return columns | {
        f"{step} s": [seconds(r[f"{step.lower()}_seconds"]) for r in results] for step in ("Fit", "Predict")
    }


def _others(summary: Summary) -> list[Sheet]:
    sheets, metric, results = [], summary["metric"], summary["results"]
    if effects := summary["effects"]:
        rows = [
            [
                e["slot"],
                ", ".join(f"{spec} {points(mean)}" for spec, mean in e["means"].items()),
                points(e["spread"]),
            ]
            for e in effects
        ]
        sheets.append(Sheet(["Slot", f"Mean {METRIC_NAMES[metric]}, all else equal", "Spread"], rows, 2))
    if "curve" in results[0]:
        columns = {
            f"{point['rows']:,} rows": [points(record["curve"][step][metric]) for record in results]
            for step, point in enumerate(results[0]["curve"])
        }
        sheets.append(_chains(summary, columns, f"Learning curves: {METRIC_NAMES[metric]} by training rows."))
    return sheets
