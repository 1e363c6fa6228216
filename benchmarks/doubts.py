"""How well `doubts` finds wrong labels, beside cleanlab, and what it costs: docs/benchmarks/doubts.md."""

import logging
import resource
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
from common import markdown_table, parser, read_set, write_section
from generated import write_generated

import lexchain


def peer(texts: list[str], labels: np.ndarray) -> np.ndarray:
    """Out-of-fold probabilities from tf-idf and logistic regression."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import StratifiedKFold, cross_val_predict

    features = TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True).fit_transform(texts)
    folds, model = StratifiedKFold(5, shuffle=True, random_state=0), LogisticRegression(C=10, tol=1e-3, max_iter=200)
    return cross_val_predict(model, features, labels, cv=folds, method="predict_proba")


def cases(data: Path) -> Iterator[tuple[str, list[str], np.ndarray, np.ndarray]]:
    """A name, texts, their labels and their right labels."""
    jira = pl.read_csv(data / "jira_audit" / "train.csv")
    yield "jira_audit", jira["text"].to_list(), *((jira[c] == "bug").to_numpy() * 1 for c in ("label", "truth_label"))
    texts, names = read_set(data, "banking77")
    truth, random = np.unique_inverse(names)[1], np.random.default_rng(0)
    others, moved = peer(texts, truth), random.permutation(len(truth)) < len(truth) // 10
    others[np.arange(len(truth)), truth] = 0
    rivals = np.array([others[truth == label].sum(axis=0).argmax() for label in range(others.shape[1])])
    for name, wrong in {
        "the text's likeliest other class": others.argmax(axis=1),
        "the class's likeliest other class": rivals[truth],
        "any other class": (truth + random.integers(1, len(rivals), len(truth))) % len(rivals),
    }.items():
        yield f"banking77, a tenth moved to {name}", texts, np.where(moved, wrong, truth), truth


def ranking(data: Path) -> str:
    from cleanlab.rank import get_label_quality_scores
    from sklearn.metrics import average_precision_score

    lines = []
    for name, texts, labels, truth in cases(data):
        ours, theirs = lexchain.doubts(texts, labels).sort("row")["doubt"].to_numpy(), peer(texts, labels)
        rivals = (-get_label_quality_scores(labels, theirs, method=m) for m in ("self_confidence", "normalized_margin"))
        precisions = (f"{average_precision_score(labels != truth, doubt):.3f}" for doubt in (ours, *rivals))
        lines.append([name, *precisions, f"{(labels != truth).mean():.1%}", f"{ours.mean():.1%}"])
    return markdown_table(["Labels", "lexchain", "cleanlab", "cleanlab, by margin", "Wrong", "Our estimate"], lines)


def cost(_: Path) -> str:
    def seconds(*words: object) -> float:
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run([sys.executable, "-m", "lexchain", *map(str, words)], check=True, capture_output=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime

    with TemporaryDirectory() as name:
        for rows in (1000, 200_000):  # The first run compiles.
            table = write_generated(Path(name, f"{rows}.csv"), rows, 20)
            train, doubts = (seconds(verb, table, "-o", Path(name, f"{verb}{rows}")) for verb in ("train", "doubts"))
    line = ["200,000 generated rows, 20 classes", f"{train:.1f} s", f"{doubts:.1f} s", f"{doubts / train:.1f}"]
    return markdown_table(["Processor time", "`train`", "`doubts`", "Ratio"], [line])


def main() -> None:
    sections, arguments = {"ranking": ranking, "cost": cost}, parser(__doc__)
    arguments.add_argument("--only", choices=sections)
    options = arguments.parse_args()
    logging.getLogger("lexchain").setLevel(logging.ERROR)
    for name in [options.only] if options.only else sections:
        write_section("doubts.md", name, sections[name](options.data))


if __name__ == "__main__":
    main()
