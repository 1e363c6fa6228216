"""Checks the promise end to end: train on a random subset, and take the true error from the rest of the set."""

import logging
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from common import markdown_table, parser, write_section

from lexchain import TextClassifier
from lexchain.gate.target import Target
from lexchain.registry.registry import Registry
from lexchain.tables import Layout, read_labelled
from lexchain.tasks.search import plan_chain
from lexchain.tasks.train import train_model

TARGET = 0.05
FOUR = {"banking77": 2000, "trec6": 1500, "ecoicop_pl": 1500, "msha_body_part": 3000}
MOST_TESTED = 8000

#: From the known rows, the other rows and a seed to a model and the rows to test it on.
Workflow = Callable[[pl.DataFrame, pl.DataFrame, int], tuple[Any, pl.DataFrame]]


def codes(rows: pl.DataFrame) -> list[Any]:
    return rows["label"].to_list()


def plain(known: pl.DataFrame, rest: pl.DataFrame, seed: int, **options: Any) -> tuple[Any, pl.DataFrame]:
    return TextClassifier(max_error=TARGET, seed=seed, **options).fit(known["text"], codes(known)).model_, rest


def copied(known: pl.DataFrame, rest: pl.DataFrame, seed: int) -> tuple[Any, pl.DataFrame]:
    """Every second run has the whole file twice, and the others half of it again in capitals."""
    again = known if seed % 2 else known[: len(known) // 2].with_columns(pl.col("text").str.to_uppercase())
    return plain(pl.concat([known, again]), rest, seed)


def fed_back(known: pl.DataFrame, rest: pl.DataFrame, seed: int) -> tuple[Any, pl.DataFrame]:
    """A batch is coded, people correct the rows under review, and the file is trained on with the first."""
    batch, rest = rest[:3000], rest[3000:]
    coded = TextClassifier(max_error=TARGET, seed=seed).fit(known["text"], known["label"]).decide(batch["text"])
    fixed = batch.hstack(coded).with_columns(label=pl.when(decision="accept").then("predicted").otherwise("label"))
    with tempfile.TemporaryDirectory() as folder:
        known.write_csv(first := Path(folder, "first.csv"))
        fixed.write_csv(second := Path(folder, "coded.csv"))
        rows, registry = read_labelled([first, second], Layout()), Registry()
    chain = plan_chain(registry, None, defaults={"reliability": "meta"})
    return train_model(chain, registry, rows, seed, target=Target(TARGET)), rest


def uncodable(known: pl.DataFrame, rest: pl.DataFrame, seed: int) -> tuple[Any, pl.DataFrame]:
    """People mark 2% of all rows `?`, at random."""
    marked = pl.when(pl.int_range(pl.len()) % 50 == 0).then(pl.lit("?")).otherwise("label").alias("label")
    return plain(known.with_columns(marked), rest.with_columns(marked), seed)


def extended(known: pl.DataFrame, rest: pl.DataFrame, seed: int) -> tuple[Any, pl.DataFrame]:
    """A sample of 150 is doubled until it certifies, or may be no more. The audited rows are not counted."""
    estimator, audit = TextClassifier(seed=seed).fit(known["text"], known["label"]), None
    for _ in range(4):
        audit = estimator.sample(rest["text"], 150, seed, extend=audit)
        audit = audit.with_columns(label=rest["label"].gather(audit["row"] - 1))
        if (certified := estimator.certify(audit, TARGET)).promise_["threshold"] is not None:
            break
    return certified.model_, rest.filter(~pl.int_range(1, pl.len() + 1).is_in(audit["row"].implode()))


CASES: dict[str, list[tuple[str, str, int, Workflow]]] = {
    "default": [("Default", name, rows, plain) for name, rows in FOUR.items()],
    "chains": [
        ("`knn(k=1)`", "ecoicop_pl", 1500, partial(plain, classifier="knn(k=1)")),
        ("`auto --effort low`", "trec6", 1500, partial(plain, chain="auto", effort="low")),
    ],
    "workflows": [
        ("Copied rows", "ecoicop_pl", 1500, copied),
        ("Before corrections", "banking77", 1000, plain),
        ("Corrections fed back", "banking77", 1000, fed_back),
        ("2% cannot be coded", "ecoicop_pl", 1500, uncodable),
        ("An audit, doubled as needed", "ecoicop_pl", 1500, extended),
    ],
    "several": [
        ("Several codes, stock answers", "nhs_fft", 2000, plain),
        ("The same, copied", "nhs_fft", 2000, copied),
        ("Several codes", "anes_issues", 2000, plain),
        ("Several codes", "nlupp_banking", 1000, plain),
    ],
}


def simulate(data: Path, title: str, name: str, size: int, workflow: Workflow, runs: int) -> list[str]:
    table = pl.read_csv(data / name / "train.csv", infer_schema=False).select("text", pl.col("label").fill_null(""))
    if table["label"].str.contains("|", literal=True).any():
        table = table.with_columns(pl.col("label").str.split("|"))
    shares, exceeded, errors = [], np.zeros(2, int), []
    for seed in range(runs):
        rows = table[np.random.default_rng(seed).permutation(len(table))]
        model, rest = workflow(rows[:size], rows[size : size + MOST_TESTED], seed)
        decisions, truth = model.decide(rest["text"].to_list()), codes(rest)
        flat = [code for row in truth for code in row] if model.labels.several else truth
        wrong = ~decisions.right(model.labels.including(flat).number(truth))
        new, seen = (wrong[decisions.accepted & kind] for kind in (decisions.seen < 0, decisions.seen >= 0))
        # The error among a few repeated texts says little about their rate.
        exceeded += [new.sum() > TARGET * len(new), len(seen) >= 100 and seen.mean() > TARGET]
        shares.append(decisions.accepted.mean())
        errors += [wrong[decisions.accepted].mean()] if decisions.accepted.any() else []
    outcome = [f"{np.mean(shares):.0%}", str(runs - len(errors)), f"{np.mean(errors):.1%}" if errors else ""]
    return [title, f"{name}, {size:,}", str(runs), *outcome, *map(str, exceeded)]


if __name__ == "__main__":
    options = parser(__doc__)
    options.add_argument("--only", nargs="+", choices=CASES, default=CASES)
    options.add_argument("--runs", type=int, default=200)
    arguments = options.parse_args()
    logging.getLogger("lexchain").setLevel(logging.ERROR)
    headers = ["Case", "Set, rows", "Runs", "Accepted", "No promise", "Mean error", "Exceeded: new", "Repeated"]
    for part in arguments.only:
        results = [simulate(arguments.data, *case, arguments.runs) for case in CASES[part]]
        write_section("promise.md", part, markdown_table(headers, results))
