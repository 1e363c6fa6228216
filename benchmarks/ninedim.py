"""The figures in docs/benchmarks/sentiment.md. Name the parts to run: accuracy, parsers, length, speed."""

import tempfile
import tracemalloc
from pathlib import Path

import numpy as np
from common import ROOT, markdown_table, median_seconds, parser, read_set, write_section
from scipy.sparse import csr_array

from lexchain import TextClassifier
from lexchain.api.transformer import TextFeatures
from lexchain.plugin import Features
from lexchain_builtin.classifiers.svm import Svm

PAGE = "sentiment.md"
TASKS = [("cr", "cr"), ("mr", "mr"), ("uci_amazon", "uci_yelp"), ("uci_yelp", "uci_amazon")]
EXAMPLES = 500
# Each representation's lengths in sentences, and the runs at each length, as in the paper.
LENGTHS = {
    "bow": ([1, 2, 3, 5, 10, 20], 5),
    "ninedim(orientation=paper)": ([1, 2, 3, 5, 10, 20, 40, 80], 50),
    "ninedim": ([1, 2, 3, 5, 10, 20, 40, 80], 50),
}


def accuracy_table(data: Path, specs: list[str]) -> str:
    rows = []
    for spec in specs:
        models = [TextClassifier("ninedim", representation=spec).fit(*read_set(data, train)) for train, _ in TASKS]
        scores = [model.score(*read_set(data, test, "test")) for model, (_, test) in zip(models, TASKS, strict=True)]
        rows.append([f"`{spec}`", *(f"{100 * score:.1f}" for score in scores)])
    return markdown_table(["With `svm`", *(a if a == b else f"{a} → {b}" for a, b in TASKS)], rows)


def accuracy(data: Path) -> None:
    sources = [f"ninedim(orientation={source})" for source in ("labels", "lexicon", "pmi", "paper")]
    specs = ["bow", "ninedim", *sources, "so_pmi", "so_pmi(orientation=paper)"]
    write_section(PAGE, "accuracy", accuracy_table(data, specs))


def parsers(data: Path) -> None:
    write_section(PAGE, "parsers", accuracy_table(data, ["ninedim(parser=rules)", "ninedim(parser=spacy)"]))


def speed(data: Path) -> None:
    texts, labels = read_set(data, "cr")
    rates = {}
    for name in ("rules", "spacy"):
        features = TextFeatures(representation=f"ninedim(parser={name})").fit(texts, labels)
        features.transform(texts[:100])
        rates[name] = len(texts) / median_seconds(lambda features=features: features.transform(texts), 3)
    rows = [[f"`{name}`", f"{rate:,.0f}", f"{rate / rates['spacy']:.0f}x"] for name, rate in rates.items()]
    write_section(PAGE, "speed", markdown_table(["Parser", "Sentences/s", "Against `spacy`"], rows))


def compose(pool: csr_array, labels: np.ndarray, k: int, random: np.random.Generator) -> tuple[Features, np.ndarray]:
    """Examples that each add up k random sentences of one label, half of them for each label."""
    classes = np.arange(EXAMPLES) % 2
    picks = np.concatenate([random.choice(np.flatnonzero(labels == label), k, replace=False) for label in classes])
    mix = csr_array((np.full(len(picks), k**-0.5), picks, np.arange(EXAMPLES + 1) * k), (EXAMPLES, len(labels)))
    return Features.of(mix @ pool), classes


def length_curve(spec: str, train: tuple, test: tuple) -> np.ndarray:
    """Lengths x runs: the accuracy in percent."""
    features = TextFeatures(representation=spec, dense=False)
    matrices = features.fit_transform(*train), features.transform(test[0])
    labels = [np.unique_inverse(part[1])[1] for part in (train, test)]
    (lengths, runs), random = LENGTHS[spec], np.random.default_rng(0)

    def run(k: int) -> float:
        taught, (asked, right) = (compose(*pool, k, random) for pool in zip(matrices, labels, strict=True))
        svm = Svm()
        svm.fit(*taught)
        return 100 * (svm.scores(asked).argmax(axis=1) == right).mean()

    return np.array([[run(k) for _ in range(runs)] for k in lengths])


def footprint(spec: str, train: tuple) -> list[str]:
    """The columns, the training rows' features, the peak of training, and the model file."""
    matrix = TextFeatures(representation=spec, dense=False).fit_transform(*train)
    stored = min(matrix.data.nbytes + matrix.indices.nbytes + matrix.indptr.nbytes, 4 * np.prod(matrix.shape))
    model = TextClassifier("ninedim", representation=spec).fit(*train)  # Loads what every later fit shares.
    tracemalloc.start()
    model.fit(*train)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    with tempfile.TemporaryDirectory() as folder:
        model.save(path := Path(folder, "model.lexchain"))
        size = path.stat().st_size
    return [f"{matrix.shape[1]:,}", f"{stored / 1e3:,.0f}", f"{peak / 1e6:.1f}", f"{size / 1e3:,.0f}"]


def length(data: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 3.6), layout="constrained")
    rows, sizes, shown = [], [], (1, 5, 20, 80)
    for name, axes in zip(("cr", "mr"), figure.subplots(1, 2, sharey=True), strict=True):
        train, test = read_set(data, name), read_set(data, name, "test")
        for (spec, (lengths, _)), marker in zip(LENGTHS.items(), "s^o", strict=True):
            curve = length_curve(spec, train, test)
            means, spreads = curve.mean(axis=1), curve.std(axis=1, ddof=1)
            axes.errorbar(lengths, means, spreads, marker=marker, markersize=4, capsize=3, label=spec)
            cells = {k: f"{mean:.1f} ± {sd:.1f}" for k, mean, sd in zip(lengths, means, spreads, strict=True)}
            rows.append([name, f"`{spec}`", *(cells.get(k, "") for k in shown)])
            sizes.append([name, f"`{spec}`", *footprint(spec, train)])
        axes.set(title=name, xscale="log", xlabel="Sentences in an example")
        axes.set_xticks(lengths, map(str, lengths))
        axes.minorticks_off()
        axes.grid(alpha=0.3)
    figure.axes[0].set_ylabel("Accuracy (%), mean ± s.d.")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=3, frameon=False)
    (ROOT / "docs" / "images").mkdir(exist_ok=True)
    figure.savefig(ROOT / "docs" / "images" / "ninedim_length.png", dpi=90)
    write_section(PAGE, "length", markdown_table(["Set", "Representation", *(f"k = {k}" for k in shown)], rows))
    headers = ["Set", "Representation", "Columns", "Features (kB)", "Peak of training (MB)", "Model file (kB)"]
    write_section(PAGE, "memory", markdown_table(headers, sizes))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (accuracy, parsers, length, speed)}
    arguments = parser(__doc__)
    arguments.add_argument("parts", nargs="+", choices=parts)
    chosen = arguments.parse_args()
    for name in chosen.parts:
        parts[name](chosen.data)
