"""Times `compare` against GridSearchCV on snippets: 4 stemmers x 2 representations x 2 classifiers x 5 folds.

Each side gets two cores and the same folds, and is timed in a process that has already made its imports.
"""

import logging
import os
import platform
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from common import markdown_table, median_seconds, parser, read_set, write_section
from nltk.stem import LancasterStemmer, PorterStemmer, SnowballStemmer
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import LinearSVC

from lexchain.api.comparison import compare
from lexchain.data.labels import Labels
from lexchain.data.splits import stratified_folds

CORES = 2
STEMMERS: dict[str, Callable[[str], str]] = {
    "none": str,
    "porter": PorterStemmer().stem,
    "snowball": SnowballStemmer("english").stem,
    "lancaster": LancasterStemmer().stem,
}
WORDS = CountVectorizer().build_analyzer()


def stems(stem: Callable[[str], str], text: str) -> list[str]:
    return [stem(word) for word in WORDS(text)]


def grid_search(rows: Any, labels: list[str], stemming: dict[str, list[Any]]) -> float:
    """The best mean accuracy. `stemming` holds the four alternatives, for one step of the pipeline."""
    steps = [("column", "passthrough"), ("counts", CountVectorizer(analyzer=str.split))]
    pipeline = Pipeline([*steps, ("weights", "passthrough"), ("classifier", MultinomialNB())])
    grid = stemming | {
        "weights": ["passthrough", TfidfTransformer()],
        "classifier": [MultinomialNB(alpha=0.3), LinearSVC(C=0.5)],
    }
    folds = [(split.train, split.test) for split in stratified_folds(Labels.learn(labels).number(labels), 5)]
    search = GridSearchCV(pipeline, grid, cv=folds, n_jobs=CORES, refit=False, error_score="raise")
    return search.fit(rows, labels).best_score_


def contenders(texts: list[str], labels: list[str]) -> dict[str, Callable[[], float]]:
    grid = {"stemmer": list(STEMMERS), "representation": "bow,wvtf", "classifier": "nb,svm"}
    analyzers = [partial(stems, stem) for stem in STEMMERS.values()]
    stemmed = np.array([[" ".join(analyze(text)) for analyze in analyzers] for text in texts], object)
    columns = [FunctionTransformer(partial(np.take, indices=n, axis=1)) for n in range(len(analyzers))]
    return {
        "`lexchain.compare`": lambda: compare(texts, labels, **grid)["accuracy"][0],
        "`GridSearchCV` with NLTK's stemmers": lambda: grid_search(texts, labels, {"counts__analyzer": analyzers}),
        "`GridSearchCV` on texts stemmed beforehand": lambda: grid_search(stemmed, labels, {"column": columns}),
    }


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--repeats", type=int, default=3, help="Take the median of this many runs.")
    options = arguments.parse_args()
    logging.getLogger("lexchain").setLevel(logging.ERROR)
    os.environ["LEXCHAIN_THREADS"] = str(CORES)
    texts, labels = read_set(options.data, "snippets")
    warm_ups, measured = contenders(texts[::50], labels[::50]), []
    for name, run in contenders(texts, labels).items():
        warm_ups[name]()
        scores: list[float] = []
        seconds = median_seconds(lambda run=run, scores=scores: scores.append(run()), options.repeats)
        measured.append((name, seconds, scores[0]))
    ours = measured[0][1]
    rows = [(name, f"{time:.2f}", f"{time / ours:.1f}x", f"{score:.1%}") for name, time, score in measured]
    table = markdown_table(["Search", "Seconds", "Time against lexchain", "Best accuracy"], rows)
    machine = f"{CORES} cores, {platform.machine()}, Python {platform.python_version()}"
    write_section("speed.md", "compare-speed", f"{table}\n\nMedians of {options.repeats} run(s) on {machine}.")


if __name__ == "__main__":
    main()
