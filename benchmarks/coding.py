"""How many decisions a coding project takes, whether its promise holds, and how fast a key press is."""

import csv
import logging
import os
import resource
import statistics
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import polars as pl
from common import markdown_table, parser, read_set, write_section

from lexchain import Project

SETS = {
    "banking77": {},
    "clinc150": {},
    "ecoicop_pl": {},
    "msha_body_part": {},
    "nhs_fft": {"split": "|", "context": "question"},
    "anes_issues": {"split": "|"},
}
ENCODER = "Xenova/all-MiniLM-L6-v2"
#: The maximum error of the small projects, at which they have rows enough for an audit.
LIMIT = 0.1
TROUBLES = ("none", "hidden errors", "misleading wave", "repeats", "untidy team", "edits afterwards")


@contextmanager
def project_on(answers: Path | list[str], earlier: Any = None, **options: Any) -> Iterator[Project]:
    with TemporaryDirectory() as folder:
        if isinstance(answers, list):
            pl.DataFrame({"text": answers}).write_csv(answers := Path(folder, "answers.csv"))
        if earlier is not None:
            earlier.write_csv(path := Path(folder, "earlier.csv"))
            options["labelled"] = path
        with Project.create(Path(folder, "p.coding"), answers, **options) as project:
            yield project


def first_labels(project: Project, labels: list[Any]) -> list[Any]:
    """What a coder says of each distinct answer: the label of its first row."""
    answers, firsts = np.unique(project.session.answers.of_row, return_index=True)
    return [labels[row] for row in firsts[answers >= 0]]


def one_project(folder: Path, seed: int, options: dict[str, Any]) -> dict[str, float]:
    with open(folder / "train.csv", encoding="utf-8", newline="") as file:
        labels = [row["label"] for row in csv.DictReader(file)]
    book = folder / "codebook.csv"
    with project_on(folder / "train.csv", codebook=book if book.exists() else None, seed=seed, **options) as project:
        truth, guess = first_labels(project, labels), None
        while tasks := project.next(50):
            project.answer({task.id: truth[task.id] for task in tasks})
            if guess is None and (status := project.status()).decisions >= 1000:
                guess = status.decisions + status.remaining
        status, coded = project.status(), project.result().filter(coded_by="model")
        wrong = [set(a.split("|")) != set(b.split("|")) for a, b in coded.fill_null("").select("code", "label").rows()]
        drawn = sum(len(audit.draws) for audit in project.audits())
    found = {"answers": status.answers, "decisions": status.decisions, "drawn": drawn, "guess": guess or 0}
    return found | {"rows": status.rows, "model": len(coded), "error": sum(wrong) / max(len(wrong), 1)}


def decisions(data: Path, names: list[str], seeds: int, encoder: bool) -> list[list[str]]:
    rows = []
    for name in names:
        runs = []
        for seed in range(seeds):
            runs.append(one_project(data / name, seed, SETS[name] | ({"encoder": ENCODER} if encoder else {})))
            print(name, seed, runs[-1], flush=True)
        middle = {key: f"{statistics.median(run[key] for run in runs):,.0f}" for key in runs[0]}
        counts, errors = sorted(run["decisions"] for run in runs), sorted(run["error"] for run in runs)
        sizes = name + ", encoder" * encoder, middle["rows"], middle["answers"], str(seeds)
        spent = f"**{middle['decisions']}**", f"{counts[0]:,} to {counts[-1]:,}", middle["drawn"], middle["guess"]
        rows.append([*sizes, *spent, middle["model"], f"{errors[-1]:.1%}"])
    return rows


def troubled_project(texts: np.ndarray, labels: np.ndarray, trouble: str, seed: int) -> tuple[float, ...]:
    """The error among the model's rows, their number, the attempts, and how many codes' intervals cover."""
    random, codes = np.random.default_rng(seed), np.unique(labels)
    rows, others = np.split(random.permutation(len(texts))[:1_600], [1_000])
    labels, earlier = labels.copy(), pl.DataFrame({"text": texts[others].tolist(), "label": labels[others].tolist()})
    if trouble == "misleading wave":
        labels[labels == random.choice(codes)] = "moved"
    elif trouble != "none":
        # No model can see these, and they lie on both sides of the limit.
        labels[random.random(len(labels)) < random.uniform(0.3, 1.2) * LIMIT] = "?"
    if trouble == "repeats":
        rows = np.repeat(rows, random.zipf(2.2, len(rows)).clip(max=200))
    with TemporaryDirectory() as folder:
        (chain := Path(folder, "chain.toml")).write_text('representation = "wvtf"\n', "utf-8")
        with project_on(texts[rows].tolist(), earlier, chain=chain, max_error=LIMIT, seed=seed) as project:
            truth = np.array(first_labels(project, labels[rows].tolist()), object)
            work(project, truth, random, is_untidy=trouble == "untidy team")
            if trouble == "edits afterwards":
                truth = edit(project, truth, random, *random.choice(codes, 2, replace=False))
                work(project, truth, random, is_untidy=False)
            coded, truths = project.result(), truth[project.session.answers.of_row]
            wrong = (coded["code"].to_numpy() != truths)[(coded["coded_by"] == "model").to_numpy()]
            shares = [(row, np.mean(truths == row["label"])) for row in project.shares().to_dict()["shares"]]
            covered = np.mean([row["low"] - 1e-9 <= true <= row["high"] + 1e-9 for row, true in shares])
            return wrong.sum() / max(len(wrong), 1), len(wrong), len(project.audits()), covered


def work(project: Project, truth: np.ndarray, random: np.random.Generator, is_untidy: bool) -> None:
    """An untidy team of three answers out of order, and is slowest with the answers that cannot be coded."""
    while not project.status().done:
        coder = random.choice(["A", "B", "C"]) if is_untidy else ""
        tasks = [task.id for task in project.next(40 if is_untidy else 100, coder)]
        ready = [id for id in tasks if not is_untidy or random.random() < (0.2 if truth[id] == "?" else 0.8)]
        project.answer({id: truth[id] for id in ready}, coder)
        for id in [id for id in tasks if id not in ready and truth[id] == "?"][:1]:
            project.skip(id, coder)


def edit(project: Project, truth: np.ndarray, random: np.random.Generator, code: str, into: str) -> np.ndarray:
    """Merge two codes, change ten decisions and, half of the time, move 3% of the answers to a new code."""
    project.merge_codes(code, into)
    truth = np.where(truth == code, into, truth)
    for entry in project.history(limit=200).entries[::20]:
        truth[entry.id] = into
        project.change(entry.id, into)
    if random.random() < 0.5:
        project.add_code("new")
        truth[random.random(len(truth)) < 0.03] = "new"
    return truth


def validity(data: Path, projects: int) -> str:
    texts, labels = (np.array(column, object) for column in read_set(data, "snippets"))
    firsts = np.unique(texts, return_index=True)[1]
    rows, totals = [], Counter[str]()
    for place, trouble in enumerate(TROUBLES):
        seeds = range(place, projects, len(TROUBLES))
        runs = np.array([troubled_project(texts[firsts], labels[firsts], trouble, seed) for seed in seeds])
        errors, left, attempts, covered = runs.T
        counts = {"all": len(runs), "promised": (left > 0).sum(), "again": (attempts > 1).sum()}
        totals.update(counts := counts | {"false": (errors > LIMIT).sum()})
        rows.append(
            [trouble, *counts.values(), f"{np.median(errors[left > 0]):.1%}", f"{covered[left > 0].mean():.1%}"]
        )
        print(rows[-1], flush=True)
    headers = ["Trouble", "Projects", "Left rows to the model", "Audited twice or more", "False", "Median error"]
    return markdown_table([*headers, "Shares covered"], [*rows, ["**All**", *totals.values(), "", ""]])


def speed(data: Path, presses: int) -> str:
    """Five coders in turn, on 200,000 distinct answers made of two texts each."""
    (texts, labels), random = read_set(data, "banking77"), np.random.default_rng(0)
    pairs = random.integers(len(texts), size=(200_000, 2)).tolist()
    answers = [f"{texts[a]} {' '.join(texts[b].split()[:3])} {row}" for row, (a, b) in enumerate(pairs)]
    waits, cpu = [], []
    with project_on(answers, codebook=data / "banking77" / "codebook.csv", background=True) as project:
        while len(waits) < presses:
            coder, start, used = f"coder {len(cpu) % 5}", time.perf_counter(), time.thread_time()
            task = project.next(3, coder)[0]
            project.answer({task.id: labels[pairs[task.id][0]]}, coder, os.urandom(8).hex())
            is_training = project.status().training
            cpu.append(time.thread_time() - used)
            waits += [time.perf_counter() - start] * bool(is_training and task.suggestions)
            time.sleep(0.02)
    peak = sum(resource.getrusage(who).ru_maxrss for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    times = [f"{1000 * np.quantile(each, share):.1f}" for each in (waits, cpu[-presses:]) for share in (0.5, 0.95)]
    headers = ["Median ms", "95th percentile ms", "Median CPU ms", "95th percentile CPU ms", "Peak MB, both processes"]
    return markdown_table(headers, [[*times, f"{peak / 1024:,.0f}"]])


HEADERS = ["Set", "Rows", "Distinct", "Seeds", "Decisions", "Range", "Of which random", "Estimate at 1,000"]
HEADERS += ["Model's rows", "Worst error"]

if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("part", choices=["decisions", "encoder", "hard", "validity", "speed"])
    arguments.add_argument("--seeds", type=int, default=5)
    arguments.add_argument("--projects", type=int, default=300)
    given = arguments.parse_args()
    logging.getLogger("lexchain").setLevel(logging.ERROR)
    if given.part == "validity":
        table = validity(given.data, given.projects)
    elif given.part == "speed":
        table = speed(given.data, 500)
    else:
        names = {"decisions": list(SETS)[:3], "encoder": list(SETS)[:2], "hard": list(SETS)[3:]}[given.part]
        table = markdown_table(HEADERS, decisions(given.data, names, given.seeds, given.part == "encoder"))
    write_section("coding.md", given.part, table)
