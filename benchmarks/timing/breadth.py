"""Every built-in, command and file format, on a small and a large input."""

import gzip
import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import starmap
from pathlib import Path
from typing import Any

import nltk
import numpy as np
import polars as pl
from common import markdown_table, median_seconds, read_set
from nltk.corpus import wordnet as nltk_wordnet
from sklearn.base import clone
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import LinearSVC
from wordnet_speed import nltk_measures

from lexchain import wordnet
from lexchain.contracts import calls
from lexchain.model.preprocessing import Preprocessor
from lexchain.registry.chain import Chain
from lexchain.registry.registry import Registry
from timing import LEXCHAIN, duration, ratio, run

SIZES = (300, 10_000)
SKLEARN = {"representation": CountVectorizer(), "classifier": SGDClassifier(random_state=0)}
Work = Callable[[], object]


def _peers() -> dict[str, Any]:
    """The obvious other way, by plugin name: a function of a text or a word, or an estimator."""
    matches, treebank = re.compile(r"\w+").findall, nltk.TreebankWordTokenizer().tokenize
    return {
        "words": CountVectorizer().build_analyzer(),
        "whitespace": lambda text: text.lower().split(),
        "regex": lambda text: matches(text.lower()),
        "treebank": lambda text: treebank(text.lower()),
        "tweet": nltk.TweetTokenizer(preserve_case=False, reduce_len=True).tokenize,
        "porter": nltk.PorterStemmer().stem,
        "snowball": nltk.SnowballStemmer("english").stem,
        "lancaster": nltk.LancasterStemmer().stem,
        "dutch_simple": nltk.SnowballStemmer("dutch").stem,
        "wordnet": nltk.WordNetLemmatizer().lemmatize,
        "bow": CountVectorizer(),
        "wvtf": TfidfVectorizer(),
        "chars": TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5)),
        "nb": MultinomialNB(alpha=0.3),
        "svm": LinearSVC(C=0.5),
        "logreg": LogisticRegression(C=10, max_iter=1000),
        "knn": KNeighborsClassifier(10, metric="cosine"),
        **nltk_measures(list(nltk_wordnet.all_synsets("n")), wordnet.load().counts.tolist()),
    }


def _jobs(kind: str, name: str, peer: Any, texts: list[str], labels: np.ndarray) -> tuple[Work, Work]:
    """The same job done by lexchain and by the peer."""
    registry = Registry()
    chain = Chain.resolve(registry, None, {"representation": "wvtf", kind: clone(peer) if name == "sklearn" else name})
    preprocess, plugin = Preprocessor.of(chain, registry), chain.create(registry, kind)
    if kind == "tokenizer":
        return partial(plugin.tokenize, texts), lambda: list(map(peer, texts))
    if kind == "stemmer":
        split = CountVectorizer().build_analyzer()
        return partial(preprocess, texts), lambda: [list(map(peer, split(text))) for text in texts]
    if kind == "representation":
        return lambda: calls.fit_transform(plugin.fresh(), preprocess(texts), labels), lambda: peer.fit_transform(texts)
    if kind == "measure":
        nouns = list(nltk_wordnet.all_synsets("n"))
        a, b = np.random.default_rng(0).integers(len(nouns), size=(2, len(texts)), dtype=np.int32)
        pairs = [(nouns[i], nouns[j]) for i, j in zip(a, b, strict=True)]
        return partial(plugin.similarity, wordnet.load(), a, b), lambda: list(starmap(peer, pairs))
    features = calls.fit_transform(chain.create(registry, "representation"), preprocess(texts), labels)
    matrix = features.tocsr().astype(float)
    return (
        lambda: (plugin.fit(features, labels), plugin.scores(features).argmax(axis=1)),
        lambda: peer.fit(matrix, labels).predict(matrix),
    )


def _seconds(work: Work) -> float:
    first = median_seconds(work, 1)
    return median_seconds(work, 1 if first > 2 else 3 if first > 0.1 else 9)


def measure_plugins(data: Path, scratch: Path) -> str:
    nltk.data.path.append(str(data.parent / "nltk_data"))
    texts, labels = read_set(data, "banking77")
    order, peers, rows = np.random.default_rng(0).permutation(len(texts)), _peers(), []
    for kind in ("tokenizer", "stemmer", "representation", "measure", "classifier"):
        for name in Registry().names(kind):
            cells, peer = [], SKLEARN[kind] if name == "sklearn" else peers.get(name)
            for size in SIZES:
                numbers = np.unique(np.array(labels)[order[:size]], return_inverse=True)[1]
                ours, theirs = _jobs(kind, name, peer, [texts[row] for row in order[:size]], numbers)
                # The encoder remembers its vectors, so only its first pass is work.
                seconds = median_seconds(ours, 1) if name == "encoder" else _seconds(ours)
                cells += [duration(seconds), ratio(_seconds(theirs) / seconds) if peer else ""]
            rows.append([kind, f"`{name}`", *cells])
    headers = [header for size in SIZES for header in (f"{size:,} items", "Speed-up")]
    return markdown_table(["Kind", "Plugin", *headers], rows)


def _commands(table: pl.DataFrame, folder: Path) -> Iterator[tuple[str, list[object]]]:
    """Each command's name and arguments, in an order in which each finds the files that it needs."""
    csv, model, audit = folder / "in.csv", folder / "model", folder / "audit.csv"
    table.write_csv(csv)
    table.write_csv(folder / "in.tsv", separator="\t")
    table.write_parquet(folder / "in.parquet")
    table.write_ndjson(folder / "in.jsonl")
    (folder / "in.csv.gz").write_bytes(gzip.compress(csv.read_bytes()))
    lines = [(" ".join(text.split()), label) for text, label in table.rows()]
    (folder / "in.txt").write_text("".join(f"{text}\n" for text, _ in lines), "utf-8")
    (folder / "fasttext.txt").write_text("".join(f"__label__{label} {text}\n" for text, label in lines), "utf-8")
    yield "`train`, fastText's format", ["train", folder / "fasttext.txt", "-o", model]
    yield "`train`", ["train", csv, "-o", model]
    yield "`predict`, CSV to xlsx", ["predict", model, csv, "-o", folder / "in.xlsx"]
    for extension in ("csv", "tsv", "xlsx", "parquet", "jsonl", "csv.gz", "txt"):
        out = extension if extension not in ("csv.gz", "txt") else "csv"
        arguments = ["predict", model, folder / f"in.{extension}", "-o", folder / f"out.{out}"]
        yield f"`predict`, {extension} to {out}", arguments
    yield "`evaluate`", ["evaluate", model, csv]
    yield "`evaluate --report`", ["evaluate", model, csv, "--report", folder / "report.html"]
    yield "`compare`, 4 chains", ["compare", csv, "--stemmer", "none,porter", "--classifier", "nb,svm"]
    yield "`features`, ninedim", ["features", csv, "--representation", "ninedim", "-o", folder / "out.csv"]
    yield "`explain`", ["explain", model, table["text"][0]]
    yield "`info`", ["info", model]
    yield "`sample`", ["sample", model, csv, "-n", 200, "-o", audit]
    answers = dict(table.rows())
    drawn = pl.read_csv(audit, infer_schema=False)
    drawn.with_columns(label=pl.col("text").replace_strict(answers, default="?")).write_csv(audit)
    yield "`certify`", ["certify", model, audit, "--max-error", "0.2", "-o", folder / "certified"]


def measure_commands(data: Path, scratch: Path) -> str:
    tweets = pl.read_csv(data / "tweet_sentiment" / "train.csv")
    tables, times = (tweets.head(300), tweets), {}
    for table in tables:
        (folder := scratch / str(len(table))).mkdir()
        for name, arguments in _commands(table, folder):
            times.setdefault(name, []).append(duration(_seconds(partial(run, LEXCHAIN, *arguments))))
    headers = ["Whole command", *(f"{len(table):,} tweets" for table in tables)]
    return markdown_table(headers, ([name, *cells] for name, cells in times.items()))
