"""Measures the promise, the drift check and `meta`, and writes the figures into docs/benchmarks/promise.md."""

import logging
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from common import ROOT, SEVEN, evaluated, markdown_table, parser, read_set, write_section

from lexchain import TextClassifier
from lexchain.gate.drift import Evidence, compare
from lexchain.gate.target import Target
from lexchain.gate.threshold import at_or_above, choose_threshold
from lexchain.model.decisions import Decisions

SEEDS = range(5)
DRAWS = 1000
BATCH_SIZES = (200, 1000, 5000, 20_000)
OUT_OF_SCOPE_SHARES = (0, 0.01, 0.02, 0.03, 0.05, 0.075, 0.1, 0.15, 0.2)

Table = tuple[list[str], list[list[Any]]]


@cache
def trained(data: Path, name: str, seed: int, reliability: str = "meta") -> TextClassifier:
    return TextClassifier(max_error=0.05, reliability=reliability, seed=seed).fit(*read_set(data, name))


def score(estimator: TextClassifier, texts: list[str], labels: list[str]) -> tuple[Decisions, np.ndarray]:
    """The decisions, and whether each answer is wrong."""
    decisions = estimator.model_.decide(texts)
    return decisions, estimator.classes_[decisions.best] != np.array(labels, object)


def drawn(pool: Decisions, size: int, random: np.random.Generator) -> Evidence:
    rows = random.integers(len(pool), size=size)
    return Evidence.of(pool.steps[rows], pool.familiarity[rows])


def median(runs: list[dict[str, Any]], key: str) -> float:
    return float(np.median([run[key] or 0 for run in runs]))


def outcome(runs: list[dict[str, Any]]) -> list[str]:
    return [
        f"{median(runs, 'accepted_share'):.1%}",
        f"{median(runs, 'accepted_error'):.1%}",
        f"{max(run['accepted_error'] or 0 for run in runs):.1%}",
        f"{sum(run['drift'] == 'detected' for run in runs)} of {len(runs)}",
    ]


def validity(data: Path) -> Table:
    random, rows = np.random.default_rng(0), []
    for name in ("isco_nl", "banking77", "clinc150"):
        estimator = trained(data, name, 0)
        scored, wrong = score(estimator, *read_set(data, name, "test"))
        standings = scored.standings
        true_error = at_or_above(standings[wrong]) / at_or_above(standings).clip(1)
        for size in (500, estimator.promise_["calibration_rows"]):
            row = [name, f"{size:,}"]
            for target in map(Target, (0.02, 0.05, 0.1)):
                draws = random.integers(len(scored), size=(DRAWS, size))
                chosen = [choose_threshold(standings[draw], wrong[draw], target) for draw in draws]
                exceeded = sum(true_error[step] > target.max_error for step in chosen if step is not None)
                row.append(f"{exceeded / DRAWS:.1%}")
            rows.append(row)
    return ["Pool", "Calibration rows", "Exceeds 2%", "Exceeds 5%", "Exceeds 10%"], rows


def accepted(data: Path) -> Table:
    def row(title: str, name: str, texts: list[str], labels: list[str]) -> list[str]:
        return [title, *outcome([evaluated(trained(data, name, s), texts, labels) for s in SEEDS])]

    rows = [row(name, name, *read_set(data, name, "test")) for name in ("isco_nl", "banking77", "trec6", "snippets")]
    texts, labels = read_set(data, "clinc150", "test")
    strays = read_set(data, "clinc150", "oos_test")[0]
    for count in (0, len(strays) // 2, len(strays)):
        title = f"clinc150 + {count:,} out of scope"
        rows.append(row(title, "clinc150", texts + strays[:count], labels + ["?"] * count))
    rows.append(["snippets, certified at 10% on 600 rows", *outcome(list(certified(data)))])
    return ["Test file", "Accepted", "Error among them", "Worst seed", "Drift reported"], rows


def certified(data: Path) -> Iterator[dict[str, Any]]:
    texts, labels = read_set(data, "snippets", "test")
    for seed in SEEDS:
        estimator = trained(data, "snippets", seed)
        audit = estimator.sample(texts, 600, seed)
        audit = audit.with_columns(label=pl.Series(labels).gather(audit["row"] - 1))
        yield evaluated(estimator.certify(audit, 0.1), texts, labels)


def reliabilities(data: Path) -> Table:
    rows = []
    for name in SEVEN:
        test = read_set(data, name, "test")
        margin, meta = (
            [evaluated(trained(data, name, seed, method), *test) for seed in SEEDS] for method in ("margin", "meta")
        )
        areas = median(margin, "risk_coverage_area"), median(meta, "risk_coverage_area")
        shares = [
            f"{median(runs, key):.1%}" for key in ("accepted_share", "calibration_error") for runs in (margin, meta)
        ]
        rows.append([name, *(f"{area:.4f}" for area in areas), f"{areas[1] / areas[0] - 1:+.0%}", *shares])
    headers = ["Area, margin", "Area, meta", "Change", "Accepted, margin", "Accepted, meta"]
    return ["Test file", *headers, "Calibration error, margin", "Calibration error, meta"], rows


def false_alarms(data: Path) -> Table:
    random, rows = np.random.default_rng(0), []
    for name in ("isco_nl", "banking77", "trec6", "clinc150"):
        estimator = trained(data, name, 0)
        pool, size = (estimator.model_.decide(read_set(data, name, "test")[0]), estimator.promise_["calibration_rows"])

        def drifted(rows: int, pool: Decisions = pool, size: int = size) -> bool:
            reference, batch = (drawn(pool, n, random) for n in (size, rows))
            return compare(reference, batch, 0.05).drifted

        rows.append([name, *(f"{np.mean([drifted(n) for _ in range(DRAWS)]):.1%}" for n in BATCH_SIZES)])
    return ["Pool", *(f"{size:,} rows" for size in BATCH_SIZES)], rows


def blind_spot(data: Path) -> None:
    """Batches of unseen clinc150 training rows, with a growing share of texts that belong to no class."""
    from matplotlib.figure import Figure

    texts, labels = (np.array(column, object) for column in read_set(data, "clinc150"))
    strays = read_set(data, "clinc150", "oos_test")[0]
    detected = np.zeros((len(BATCH_SIZES) - 1, len(OUT_OF_SCOPE_SHARES)))
    errors = np.zeros(len(OUT_OF_SCOPE_SHARES))
    for seed in SEEDS:
        random = np.random.default_rng(seed)
        unseen, seen = np.split(random.permutation(len(texts)), [len(texts) // 3])
        estimator = TextClassifier(max_error=0.05, seed=seed).fit(texts[seen], labels[seen])
        promise = estimator.model_.promise
        usual, wrong = score(estimator, texts[unseen].tolist(), labels[unseen].tolist())
        stray = estimator.model_.decide(strays)
        for column, share in enumerate(OUT_OF_SCOPE_SHARES):
            passed, slipped = (1 - share) * usual.accepted, share * stray.accepted.mean()
            errors[column] += ((passed * wrong).mean() + slipped) / (passed.mean() + slipped) / len(SEEDS)
            for row, size in enumerate(BATCH_SIZES[:-1]):
                for count in random.binomial(size, share, 100):
                    batch = drawn(usual, size - count, random) + drawn(stray, count, random)
                    detected[row, column] += promise.judge(batch).drifted / 100 / len(SEEDS)
    print("Out of scope:", OUT_OF_SCOPE_SHARES, "Error:", errors.round(3), "Detected:", detected.round(2), sep="\n")
    figure = Figure(figsize=(9, 3.3), layout="constrained")
    left, right = figure.subplots(1, 2)
    shares = 100 * np.array(OUT_OF_SCOPE_SHARES)
    for size, rates in zip(BATCH_SIZES, detected, strict=False):
        left.plot(shares, 100 * rates, marker=".", label=f"batch of {size:,}")
    left.set_ylabel("Drift reported (% of batches)")
    right.plot(shares, 100 * errors, marker=".", color="black", label="if drift goes unnoticed")
    right.axhline(5, color="firebrick", linestyle="--", label="target")
    right.set(ylabel="True error among accepted (%)", ylim=(0, None))
    for axes in (left, right):
        axes.set(xlabel="Out-of-scope rows (% of the batch)", xticks=range(0, 21, 5))
        axes.grid(alpha=0.3)
        axes.legend(frameon=False)
    (ROOT / "docs" / "images").mkdir(exist_ok=True)
    figure.savefig(ROOT / "docs" / "images" / "drift.png", dpi=100)


PARTS = {part.__name__: part for part in (accepted, validity, false_alarms, reliabilities, blind_spot)}

if __name__ == "__main__":
    options = parser(__doc__)
    options.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    arguments = options.parse_args()
    logging.getLogger("lexchain").setLevel(logging.ERROR)
    for part in arguments.only:
        if table := PARTS[part](arguments.data):
            write_section("promise.md", part, markdown_table(*table))
