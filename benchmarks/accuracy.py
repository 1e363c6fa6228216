"""Accuracy of the default chain and `auto` on the test files, beside the peers.

Each part rewrites its section of docs/benchmarks/accuracy.md. The searches are timed: run them on a quiet machine.
"""

import json
import logging
import random
import statistics
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from importlib.metadata import version
from itertools import product, starmap
from pathlib import Path
from typing import Any

import numpy as np
from common import ROOT, SEVEN, markdown_table, parser, read_set, sklearn_peer, write_section
from joblib import Memory
from peers import FAST, SUBWORD, FastText

from lexchain.data.dataset import Dataset
from lexchain.model.fitting import train
from lexchain.model.model import Model
from lexchain.registry.registry import Registry
from lexchain.tables import Layout, read_labelled
from lexchain.tasks.compare.summary import METRIC_NAMES
from lexchain.tasks.evaluate import evaluate
from lexchain.tasks.search import plan_chain

ENGLISH = SEVEN[:5]
SINGLE_LABEL = (
    *SEVEN,
    *("cr", "uci_amazon", "uci_yelp", "polarity_v2", "tweet_sentiment"),
    *("msha_body_part", "ecoicop_pl", "hwu64", "jira_audit", "banking77_oos"),
)
SEVERAL = ("anes_issues", "anes_party", "nhs_fft", "goemotions", "nlupp_banking")
ENCODER = "Xenova/all-MiniLM-L6-v2"
SHOTS, DRAWS = 10, 3

COLUMNS = {"Default chain": ".1f", "`auto`": ".1f", "Gain": "+z.1f", "Least gain": "+z.1f"}

#: What `measure` says of the default chain and of `auto`.
Run = Sequence[dict[str, Any]]
#: From texts and labels to something that predicts.
Fit = Callable[[list[str], list[str]], Any]


def fit_chain(texts: list[str], labels: list[str], chain: str | None = None, **options: Any) -> Model:
    registry = Registry()
    return train(plan_chain(registry, chain, **options), registry, Dataset.of(texts, labels))


def measure(data: Path, name: str, seed: int, chain: str | None = None, **options: Any) -> dict[str, Any]:
    """The test file's scores, the minutes that training took, and the chain that was trained."""
    layout = Layout(split="|" if name in SEVERAL else "none", blank_is_none=name == "nlupp_banking")
    registry, rows, start = Registry(), read_labelled([data / name / "train.csv"], layout), time.perf_counter()
    model = train(plan_chain(registry, chain, seed=seed, **options), registry, rows, seed)
    found = {"minutes": (time.perf_counter() - start) / 60}
    scores = evaluate(model, read_labelled([data / name / "test.csv"], layout, like=rows.labels)).scores
    found |= {key: 100 * scores[key] for key in ("accuracy", "micro_f1", "macro_f1") if key in scores}
    print(name, seed, chain, found, model.chain.representation, model.chain.classifier, flush=True)
    return found | {"chain": [f"`{model.chain.representation}`", f"`{model.chain.classifier}`"]}


def against_default(runs: dict[str, list[Run]], metrics: Sequence[str]) -> str:
    """`auto` beside the default chain, as means over the seeds, and then what it chose with the first seed."""
    figures, rows = [], []
    for name, own in runs.items():
        sides = np.array([[[side[metric] for side in run] for run in own] for metric in metrics])
        gains = sides[..., 1] - sides[..., 0]
        figures.append(np.column_stack([sides.mean(axis=1), gains.mean(axis=1), gains.min(axis=1)]))
        rows.append([name, len(own), *_cells(figures[-1]), f"{max(found['minutes'] for _, found in own):.1f}"])
    rows += [["Mean", "", *_cells(np.mean(figures, axis=0)), ""]] if len(runs) > 1 else []
    titles = [title + (f", {METRIC_NAMES[m]}" if len(metrics) > 1 else "") for m in metrics for title in COLUMNS]
    chosen = [[name, *own[0][1]["chain"]] for name, own in runs.items()]
    tables = (["Set", "Seeds", *titles, "Minutes"], rows), (["Set", "Representation", "Classifier"], chosen)
    return "\n\n".join(starmap(markdown_table, tables))


def _cells(figures: np.ndarray) -> list[str]:
    return [format(value, form) for metric in figures for value, form in zip(metric, COLUMNS.values(), strict=True)]


def search(data: Path, part: str, seeds: Sequence[int], only: Sequence[str] | None) -> str:
    """Runs take long, so each is kept under build/, and the table holds all that are there."""
    (sets, metrics, options), folder = SEARCHES[part], ROOT / "build" / "accuracy" / part
    folder.mkdir(parents=True, exist_ok=True)
    for name, seed in product(only or sets, seeds):
        run = measure(data, name, seed), measure(data, name, seed, "auto", **options)
        (folder / f"{name}.{seed}.json").write_text(json.dumps(run))
    runs = {name: [json.loads(file.read_text()) for file in sorted(folder.glob(f"{name}.*.json"))] for name in sets}
    return against_default({name: own for name, own in runs.items() if own}, metrics)


def fit_sklearn(texts: list[str], labels: list[str]) -> Any:
    return sklearn_peer().fit(texts, labels)


auto = partial(fit_chain, chain="auto")
auto_with_encoder = partial(auto, encoder=ENCODER)


def accuracy(model: Any, data: Path, name: str) -> float:
    texts, labels = read_set(data, name, "test")
    return 100 * statistics.fmean(a == b for a, b in zip(model.predict(texts), labels, strict=True))


def peers(data: Path) -> str:
    fasttext = {"fastText, fast": FastText(FAST).fit, "fastText, subword": FastText(SUBWORD).fit}
    rows = []
    for title, fit in {"scikit-learn": fit_sklearn, **fasttext}.items():
        scores = [accuracy(fit(*read_set(data, name)), data, name) for name in SEVEN]
        rows.append([title, *(f"{score:.1f}" for score in [*scores, statistics.fmean(scores)])])
    return markdown_table(["", *SEVEN, "Mean"], rows)


@Memory(ROOT / "build", verbose=0).cache
def peer_answers(texts: list[str], labels: list[str], asked: list[str], release: str) -> list[str]:
    """Kept on disk, as the peer needs minutes for all sets."""
    return list(fit_sklearn(texts, labels).predict(asked))


def default(data: Path) -> str:
    rows, scores = [], []
    for name in SINGLE_LABEL:
        training, (texts, labels) = read_set(data, name), read_set(data, name, "test")
        answers = fit_chain(*training).predict(texts), peer_answers(*training, texts, version("scikit-learn"))
        ours, theirs = (100 * (np.array(answer) == labels) for answer in answers)
        error = np.std(ours - theirs, ddof=1) / len(texts) ** 0.5
        scores.append((ours.mean(), theirs.mean()))
        rows.append([name, f"{len(texts):,}", *_beside(*scores[-1]), f"{error:.2f}"])
        print(*rows[-1], flush=True)
    rows.append(["Mean", "", *_beside(*np.mean(scores, axis=0)), ""])
    return markdown_table(["Set", "Test rows", "Default chain", "scikit-learn", "Difference", "Standard error"], rows)


def _beside(ours: float, theirs: float) -> list[str]:
    return [f"{ours:.2f}", f"{theirs:.2f}", f"{ours - theirs:+.2f}"]


def few(data: Path) -> str:
    texts_of = defaultdict(list)
    for text, label in zip(*read_set(data, "banking77"), strict=True):
        texts_of[label].append(text)
    labels = [label for label in texts_of for _ in range(SHOTS)]
    draws = [
        [text for texts in texts_of.values() for text in draw.sample(texts, SHOTS)]
        for draw in map(random.Random, range(DRAWS))
    ]
    fits: dict[str, Fit] = {
        "scikit-learn": fit_sklearn,
        "Default chain": fit_chain,
        "`auto`": auto,
        "`auto` with the encoder": auto_with_encoder,
    }
    rows = []
    for title, fit in fits.items():
        scores = [accuracy(fit(texts, labels), data, "banking77") for texts in draws]
        rows.append([title, *(f"{score:.1f}" for score in [*scores, statistics.fmean(scores)])])
    return markdown_table(["", *(f"Draw {draw + 1}" for draw in range(DRAWS)), "Mean"], rows)


PARTS = {part.__name__: part for part in (default, peers, few)}
ACCURACY, F1 = ["accuracy"], ["micro_f1", "macro_f1"]
BEST = {"encoder": "auto", "effort": "high"}
#: Their sets, metrics and options. Those with `BEST` need the extra `finetune`, and take hours.
SEARCHES: dict[str, tuple[Sequence[str], list[str], dict[str, str]]] = {
    "offline": (SEVEN, ACCURACY, {}),
    "others": (SINGLE_LABEL[len(SEVEN) :], ACCURACY, {}),
    "encoder": (ENGLISH, ACCURACY, {"encoder": ENCODER}),
    "several": (SEVERAL, F1, {"encoder": ENCODER}),
    "best": (ENGLISH, ACCURACY, BEST),
    "best-dutch": (["ecosent_nl"], ACCURACY, BEST),
}

if __name__ == "__main__":
    command = parser(__doc__)
    command.add_argument("parts", nargs="+", choices=[*PARTS, *SEARCHES])
    command.add_argument("--seeds", type=int, nargs="*", default=[0, 1, 2], help="Run each search with these.")
    command.add_argument("--sets", nargs="+", help="Run each search on these of its sets only.")
    arguments = command.parse_args()
    logging.getLogger("lexchain").setLevel(logging.ERROR)
    for part in arguments.parts:
        data, seeds, only = arguments.data, arguments.seeds, arguments.sets
        write_section("accuracy.md", part, PARTS[part](data) if part in PARTS else search(data, part, seeds, only))
