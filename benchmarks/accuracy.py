"""Accuracy of the default chain, the ensemble and `auto` on the test files, beside the peers.

Each part rewrites its section of docs/benchmarks/accuracy.md. Only `cost` times anything: run it on a quiet machine.
"""

import logging
import random
import statistics
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
from common import ROOT, SEVEN, markdown_table, median_seconds, parser, read_set, sklearn_peer, write_section
from joblib import Memory
from peers import FAST, SUBWORD, FastText

from lexchain.data.dataset import Dataset
from lexchain.model.fitting import train
from lexchain.model.model import Model
from lexchain.registry.registry import Registry
from lexchain.tasks.search import plan_chain

ENGLISH = SEVEN[:5]
SINGLE_LABEL = (
    *SEVEN,
    *("cr", "uci_amazon", "uci_yelp", "polarity_v2", "tweet_sentiment"),
    *("msha_body_part", "ecoicop_pl", "hwu64", "jira_audit", "banking77_oos"),
)
ENCODER = "Xenova/all-MiniLM-L6-v2"
SHOTS, DRAWS = 10, 3

#: From texts and labels to something that predicts.
Fit = Callable[[list[str], list[str]], Any]


def fit_chain(texts: list[str], labels: list[str], chain: str | None = None, **options: Any) -> Model:
    registry = Registry()
    return train(plan_chain(registry, chain, **options), registry, Dataset.of(texts, labels))


def fit_sklearn(texts: list[str], labels: list[str]) -> Any:
    return sklearn_peer().fit(texts, labels)


auto = partial(fit_chain, chain="auto")
auto_with_encoder = partial(auto, encoder=ENCODER)


def accuracy(model: Any, data: Path, name: str) -> float:
    texts, labels = read_set(data, name, "test")
    return 100 * statistics.fmean(a == b for a, b in zip(model.predict(texts), labels, strict=True))


def table(data: Path, sets: tuple[str, ...], fits: dict[str, Fit]) -> str:
    """A row for each way to fit, and then the chains that the searches chose."""
    rows, chosen = [], []
    for title, fit in fits.items():
        scores = []
        for name in sets:
            model = fit(*read_set(data, name))
            scores.append(accuracy(model, data, name))
            print(f"{title} on {name}: {scores[-1]:.2f}", flush=True)
            if fit in (auto, auto_with_encoder):
                chosen.append([name, f"`{model.chain.representation}`", f"`{model.chain.classifier}`"])
        rows.append([title, *(f"{score:.1f}" for score in [*scores, statistics.fmean(scores)])])
    tables = [markdown_table(["", *sets, "Mean"], rows)]
    if chosen:
        tables.append(markdown_table(["Set", "Chosen representation", "Chosen classifier"], chosen))
    return "\n\n".join(tables)


def peers(data: Path) -> str:
    fasttext = {"fastText, fast": FastText(FAST).fit, "fastText, subword": FastText(SUBWORD).fit}
    return table(data, SEVEN, {"scikit-learn": fit_sklearn, **fasttext})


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


def offline(data: Path) -> str:
    ensemble = partial(fit_chain, slots={"classifier": "ensemble"})
    return table(data, SEVEN, {"Default chain": fit_chain, "With `ensemble`": ensemble, "`auto`": auto})


def encoder(data: Path) -> str:
    return table(data, ENGLISH, {"`auto` with the encoder": auto_with_encoder})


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


def cost(data: Path) -> str:
    auto(*read_set(data, "trec6"))  # Compiles the kernels.
    seconds = {
        title: [median_seconds(partial(fit, *read_set(data, name)), repeats=3) for name in SEVEN]
        for title, fit in {"scikit-learn, one fit": fit_sklearn, "`auto`, search and fit": auto}.items()
    }
    peer = sum(next(iter(seconds.values())))
    rows = [
        [title, *(f"{time:.1f}" for time in [*times, sum(times)]), f"{sum(times) / peer:.1f}x"]
        for title, times in seconds.items()
    ]
    return markdown_table(["Seconds", *SEVEN, "Sum", "Ratio"], rows)


PARTS = {part.__name__: part for part in (default, peers, offline, encoder, few, cost)}

if __name__ == "__main__":
    command = parser(__doc__)
    command.add_argument("parts", nargs="+", choices=PARTS)
    arguments = command.parse_args()
    logging.getLogger("lexchain").setLevel(logging.ERROR)
    for part in arguments.parts:
        write_section("accuracy.md", part, PARTS[part](arguments.data))
