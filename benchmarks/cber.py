"""Reproduce CBER (Ismail and Gad 2017) on snippets, and measure where `concepts` helps.

python benchmarks/cber.py ../shared/data paper --plot docs/cber.png
python benchmarks/cber.py ../shared/data concepts
python benchmarks/cber.py ../shared/data default
"""

import argparse
import csv
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from sklearn.metrics import precision_recall_fscore_support
from sklearn.model_selection import StratifiedKFold

from lexchain.chain import Chain, read_chain
from lexchain.plugin import Measure, Training
from lexchain.preprocessing import Preprocessor
from lexchain.registry import Registry


class Constant(Measure):
    """The control: SAWN's scale, with no knowledge of meaning."""

    def similarity(self, wordnet, a, b):
        return np.full(len(a), 0.5)


METHODS = {
    "WVTF": {"representation": "wvtf(min_df=2)"},
    "SAWN": {"representation": "sawn(min_df=2)"},
    "Hybrid": {},
    "Control": {"measure": Constant()},
}
PAPER = {"WVTF": 65.75, "SAWN": 89, "Hybrid": 93}
SIZES = [1_000, 2_000, 4_000, 6_000, 8_000, 10_000]
SETS = ["snippets", "trec6", "banking77", "mr", "ecosent_nl"]


class Experiment:
    """The `cber` chain with some slots changed, on one data set."""

    def __init__(self, folder, **slots):
        registry = Registry()
        chain = Chain.resolve(registry, "cber", slots)
        train, test = read_rows(folder / "train.csv"), read_rows(folder / "test.csv")
        classes, labels = np.unique([row["label"] for row in train + test], return_inverse=True)
        corpus = Preprocessor.of(chain, registry)([row["text"] for row in train + test])
        plugins = (chain.create(registry, slot) for slot in ("representation", "classifier"))
        self.rows = Training(corpus, labels, len(classes), *plugins)
        self.train, self.test = np.split(np.arange(len(labels)), [len(train)])

    def score(self, train, test):
        """Accuracy, then macro precision, recall and F-measure, in percent."""
        predicted = self.rows.take(train).fit().answer(self.rows.corpus.take(test)).predicted
        true = self.rows.labels[test]
        macro = precision_recall_fscore_support(true, predicted, average="macro", zero_division=0)
        return 100 * np.array([np.mean(true == predicted), *macro[:3]])

    def cross_validate(self, rows, folds):
        """Folds are stretches of each class's rows, so rows in file order keep their runs together."""
        splits = StratifiedKFold(folds).split(rows, self.rows.labels[rows])
        return np.mean([self.score(rows[train], rows[test]) for train, test in splits], axis=0)

    def on_test_file(self):
        """Accuracy with all training rows, and with 10 a class, averaged over ten draws."""
        few = [self.score(self.draw(10, seed), self.test)[0] for seed in range(10)]
        return self.score(self.train, self.test)[0], np.mean(few)

    def draw(self, per_class, seed):
        random, labels = np.random.default_rng(seed), self.rows.labels[self.train]
        return np.concatenate([random.permutation(self.train[labels == c])[:per_class] for c in set(labels)])


def read_rows(path):
    with open(path, encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def print_row(*cells, header=False):
    print("|", " | ".join(f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in cells), "|")
    if header:
        print("|---" * len(cells) + "|")


def paper(data, plot):
    metrics = [f"{kind} {metric}" for kind in ("10-fold", "Test") for metric in ("accuracy", "P", "R", "F")]
    print_row("Method", "Rows", *metrics, "Paper", header=True)
    figure = Figure(figsize=(9, 3.8), layout="constrained")
    panels = figure.subplots(1, 2, sharey=True)
    for number, (method, slots) in enumerate(METHODS.items()):
        run = Experiment(data / "snippets", **slots)
        shuffled = np.random.default_rng(0).permutation(run.train)
        samples = [shuffled[:size] for size in SIZES]
        results = np.array([[run.cross_validate(rows, 10), run.score(rows, run.test)] for rows in samples])
        for size, result in zip(SIZES, results, strict=True):
            print_row(method, f"{size:,}", *result.ravel(), str(PAPER.get(method, "")) * (size == SIZES[-1]))
        for panel, accuracy in zip(panels, results[:, :, 0].T, strict=True):
            panel.plot(SIZES, accuracy, "o-", color=f"C{number}", label=method)
            if method in PAPER:
                panel.axhline(PAPER[method], color=f"C{number}", linestyle=":", label=f"{method}, paper")
    panels[0].set(title="Random 10-fold cross-validation", xlabel="Training rows", ylabel="Accuracy, %")
    panels[1].set(title="Test file", xlabel="Training rows")
    panels[1].legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
    if plot:
        figure.savefig(plot)


def concepts(data, sets, classifier):
    print_row("Set", "Representation", "5 folds in file order", "Test", "Test, 10 rows a class", header=True)
    for name in sets:
        for spec in "wvtf", "wvtf + concepts", "sawn_wvtf(min_df=2)", "sawn_wvtf(min_df=2) + concepts":
            run = Experiment(data / name, representation=spec, classifier=classifier)
            print_row(name, f"`{spec}`", run.cross_validate(run.train, 5)[0], *run.on_test_file())


def default(data, sets):
    print_row("Set", "Default", "10 rows a class", "With `concepts`", "10 rows a class", header=True)
    plain = read_chain(Registry(), "default")
    enriched = plain | {"representation": f"{plain['representation']} + concepts"}
    for name in sets:
        runs = [Experiment(data / name, **slots) for slots in (plain, enriched)]
        print_row(name, *(accuracy for run in runs for accuracy in run.on_test_file()))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Accuracy of the WordNet methods, as Markdown tables.")
    parser.add_argument("data", type=Path, help="the folder of data sets")
    parser.add_argument("table", choices=["paper", "concepts", "default"])
    parser.add_argument("--plot", type=Path, help="where to draw the paper's learning curves")
    parser.add_argument("--sets", nargs="+", default=SETS)
    parser.add_argument("--classifier", default="nb(variant=complement)")
    arguments = parser.parse_args()
    if arguments.table == "paper":
        paper(arguments.data, arguments.plot)
    elif arguments.table == "default":
        default(arguments.data, arguments.sets)
    else:
        concepts(arguments.data, arguments.sets, arguments.classifier)
