"""What the benchmarks share: the public sets, the scikit-learn peer, a timer, and a way into the docs."""

import argparse
import csv
import re
import statistics
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from lexchain.data.dataset import Dataset
from lexchain.tasks.evaluate import evaluate

ROOT = Path(__file__).resolve().parent.parent
SEVEN = ("snippets", "mr", "trec6", "banking77", "clinc150", "isco_nl", "ecosent_nl")


def parser(description: str | None) -> argparse.ArgumentParser:
    arguments = argparse.ArgumentParser(description=description)
    arguments.add_argument("--data", type=Path, default=ROOT.parent / "shared" / "data")
    return arguments


def read_set(data: Path, name: str, part: str = "train") -> tuple[list[str], list[str]]:
    with open(data / name / f"{part}.csv", encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    return [row["text"] for row in rows], [row["label"] for row in rows]


def sklearn_peer() -> Any:
    """Word and character tf-idf with a linear SVM."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline, make_union
    from sklearn.svm import LinearSVC

    words = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True)
    characters = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True)
    return make_pipeline(make_union(words, characters), LinearSVC(C=0.5))


def median_seconds(work: Callable[[], object], repeats: int = 5) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def evaluated(estimator: Any, texts: Sequence[str], labels: Sequence[Any]) -> dict[str, Any]:
    """What `lexchain evaluate --json` says."""
    return evaluate(estimator.model_, Dataset.of(texts, labels, like=estimator.model_.labels)).scores


def markdown_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [headers, ["---"] * len(headers), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def write_section(page: str, name: str, markdown: str) -> None:
    """Print `markdown`, and put it between `<!-- name -->` and `<!-- /name -->` in docs/benchmarks/`page`."""
    print(markdown, end="\n\n")
    path = ROOT / "docs" / "benchmarks" / page
    section = f"<!-- {name} -->\n{markdown}\n<!-- /{name} -->"
    text, found = re.subn(f"<!-- {name} -->.*?<!-- /{name} -->", lambda _: section, path.read_text("utf-8"), flags=re.S)
    if not found:
        raise SystemExit(f"{path} has no section {name}")
    path.write_text(text, "utf-8")
