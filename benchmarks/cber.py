"""Reproduce CBER (Ismail and Gad 2017), measure where `concepts` helps, for docs/benchmarks/wordnet.md."""

import numpy as np
from common import ROOT, markdown_table, parser, read_set, write_section
from matplotlib.figure import Figure
from sklearn.metrics import precision_recall_fscore_support
from sklearn.model_selection import StratifiedKFold

from lexchain.model.preprocessing import Preprocessor
from lexchain.plugin import Measure, Training
from lexchain.registry.chain import Chain, read_chain
from lexchain.registry.registry import Registry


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

    def __init__(self, data, name, **slots):
        registry = Registry()
        chain = Chain.resolve(registry, "cber", slots)
        (train, train_labels), (test, test_labels) = read_set(data, name), read_set(data, name, "test")
        classes, labels = np.unique(train_labels + test_labels, return_inverse=True)
        corpus = Preprocessor.of(chain, registry)(train + test)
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


def paper(data):
    rows = []
    figure = Figure(figsize=(9, 3.8), layout="constrained")
    panels = figure.subplots(1, 2, sharey=True)
    for number, (method, slots) in enumerate(METHODS.items()):
        run = Experiment(data, "snippets", **slots)
        shuffled = np.random.default_rng(0).permutation(run.train)
        samples = [shuffled[:size] for size in SIZES]
        results = np.array([[run.cross_validate(some, 10), run.score(some, run.test)] for some in samples])
        rows.append([method, str(PAPER.get(method, "")), *results[-1].ravel()])
        for panel, accuracy in zip(panels, results[:, :, 0].T, strict=True):
            panel.plot(SIZES, accuracy, "o-", color=f"C{number}", label=method)
            if method in PAPER:
                panel.axhline(PAPER[method], color=f"C{number}", linestyle=":", label=f"{method}, paper")
    panels[0].set(title="Random 10-fold cross-validation", xlabel="Training rows", ylabel="Accuracy, %")
    panels[1].set(title="Test file", xlabel="Training rows")
    panels[1].legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
    figure.savefig(ROOT / "docs" / "images" / "cber.png")
    macro = ["Precision", "Recall", "F"]
    return ["Method", "Paper", "10-fold accuracy", *macro, "Test accuracy", *macro], rows


def concepts(data):
    rows = []
    for spec in "wvtf", "wvtf + concepts", "sawn_wvtf(min_df=2)", "sawn_wvtf(min_df=2) + concepts":
        run = Experiment(data, "snippets", representation=spec, classifier="nb(variant=complement)")
        rows.append([f"`{spec}`", run.cross_validate(run.train, 5)[0], *run.on_test_file()])
    return ["Representation", "Those folds", "Test file", "Test file, 10 a class"], rows


def default(data):
    plain = read_chain(Registry(), "default")
    enriched = plain | {"representation": f"{plain['representation']} + concepts"}
    rows = [
        [name, *(score for slots in (plain, enriched) for score in Experiment(data, name, **slots).on_test_file())]
        for name in SETS
    ]
    return ["Set", "Default chain", "With 10 a class", "With `+ concepts`", "With both"], rows


if __name__ == "__main__":
    folder = parser(__doc__).parse_args().data
    for part in (default, concepts, paper):
        headers, table = part(folder)
        cells = ([f"{cell:.1f}" if isinstance(cell, float) else cell for cell in row] for row in table)
        write_section("wordnet.md", part.__name__, markdown_table(headers, cells))
