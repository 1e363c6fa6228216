"""The page that `compare --report` writes."""

from pathlib import Path
from typing import Any

from lexchain.reports import sheets
from lexchain.reports.charts import Axis, Chart, Series
from lexchain.reports.page import write_page
from lexchain.reports.sheets import Summary
from lexchain.tasks.compare.summary import METRIC_NAMES, failure_line, short_name, specs_of

COLOURS = 8
SHORTEST_SECONDS = 1e-4


def write_comparison_report(
    path: Path, summary: Summary, heat_maps: dict[tuple[str, str], dict[tuple[str, str], float]]
) -> None:
    results, metric = summary["results"], summary["metric"]
    write_page(
        path,
        "comparison.html",
        **summary,
        setting=sheets.setting(summary),
        meanings=sheets.meanings(summary),
        metric_name=METRIC_NAMES[metric],
        headings={name: sheets.heading(name, summary) for name in sheets.metrics_of(summary)},
        extras=sheets.extras_of(summary),
        specs_of=specs_of,
        differences=Axis.linear("", [100 * r[f"difference_{end}"] for r in results for end in ("low", "high")]),
        failure_lines=[failure_line(failure, summary["varied"]) for failure in summary["failures"]],
        heat_maps=[_heat_map(slots, best) for slots, best in heat_maps.items()],
        against_time=_against_time(summary),
        curves=_curves(summary) if "curve" in results[0] else None,
    )


def _label(record: dict[str, Any], summary: Summary) -> str:
    return f"{record['rank']}. {short_name(record, summary['varied'])}"


def _score_axis(summary: Summary, values: list[float]) -> Axis:
    return Axis.linear(f"{sheets.heading(summary['metric'], summary)} (%)", values)


def _heat_map(slots: tuple[str, str], best: dict[tuple[str, str], float]) -> dict[str, Any]:
    # At least a point from palest to darkest, so that noise does not look like a pattern.
    high = max(best.values())
    span = max(high - min(best.values()), 0.01)
    down, across = (list(dict.fromkeys(side)) for side in zip(*best, strict=True))
    cells = {pair: (value, 1 - (high - value) / span) for pair, value in best.items()}
    return {"slots": slots, "down": down, "across": across, "cells": cells}


def _against_time(summary: Summary) -> Chart:
    series, fastest = [], float("inf")
    for record in summary["results"]:
        time = max(record["fit_seconds"] + record["predict_seconds"], SHORTEST_SECONDS)
        score = 100 * record[summary["metric"]]
        point = time, score, f"{_label(record, summary)}: {score:.1f}% in {sheets.seconds(time)} s"
        style, legend = (
            ("c0", "The best, or not told apart from it") if record["tied_with_best"] else ("muted", "Clearly worse")
        )
        series.append(Series([point], style, legend, str(record["rank"]) if time < fastest else ""))
        fastest = min(fastest, time)
    times, scores, _ = zip(*(each.points[0] for each in series), strict=True)
    return Chart(Axis.logarithmic("Seconds to fit and predict", times), _score_axis(summary, list(scores)), series)


def _curves(summary: Summary) -> Chart:
    series = []
    for place, record in enumerate(summary["results"]):
        label, metric = _label(record, summary), summary["metric"]
        points = [
            (point["rows"], 100 * point[metric], f"{label}: {point[metric]:.1%} with {point['rows']:,} rows")
            for point in record["curve"]
            if point[metric] is not None
        ]
        series.append(Series(points, f"c{place}", label) if place < COLOURS else Series(points, "muted", "Others"))
    sizes, scores, _ = zip(*(point for each in series for point in each.points), strict=True)
    return Chart(Axis.logarithmic("Training rows", sizes), _score_axis(summary, list(scores)), series)
