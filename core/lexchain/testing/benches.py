"""One way to fit and apply a plugin of each kind, so that each check is written once."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any
from zlib import crc32

import numpy as np

from lexchain import wordnet
from lexchain.contracts import calls
from lexchain.contracts.predictor import Predictor
from lexchain.contracts.training import Training
from lexchain.data.corpus import Corpus
from lexchain.model.fitting import prepare
from lexchain.model.preprocessing import Preprocessor
from lexchain.registry.chain import Chain
from lexchain.registry.registry import Registry
from lexchain.testing.samples import Sample


class Bench:
    """A plugin in a chain that feeds it. `apply` gives a row for each text, as a list or a matrix."""

    kind: str
    #: The method whose results are compared.
    method: str
    # With stop words and a stemmer, words and stems differ, as they will for some users.
    slots = {"stopwords": "english", "stemmer": "porter", "representation": "wvtf + chars"}

    def __init__(self, registry: Registry, spec: str, training: Sample, other: Sample, unseen: list[str]) -> None:
        self.registry = registry
        self.chain = Chain.resolve(registry, slots=self.slots | {self.kind: spec})
        self.training, self.other, self.unseen = training, other, unseen

    def create(self, kind: str) -> Any:
        return self.chain.create(self.registry, kind)

    def fitted(self, sample: Sample | None = None) -> Any:
        plugin = self.create(self.kind).fresh()
        self.fit(plugin, sample or self.training)
        return plugin

    @cached_property
    def corpus(self) -> Preprocessor:
        return Preprocessor.of(self.chain, self.registry)

    def fit(self, plugin: Any, sample: Sample) -> None:
        """Kinds without `fit` learn nothing."""

    def apply(self, plugin: Any, texts: Sequence[str]) -> Any:
        raise NotImplementedError

    def inspect(self, plugin: Any) -> None:
        """Raise if the fitted plugin breaks a rule that only its kind has."""


class TokenizerBench(Bench):
    kind, method = "tokenizer", "tokenize"

    def apply(self, plugin: Any, texts: Sequence[str]) -> Any:
        return list(calls.tokenize(plugin, texts))


class StemmerBench(Bench):
    kind, method = "stemmer", "stem"

    def apply(self, plugin: Any, texts: Sequence[str]) -> Any:
        corpus = self.corpus.tokenize(texts)
        stems = calls.stem(plugin, corpus.words)
        return [[stems[word] for word in ids] for ids in np.split(corpus.ids, corpus.offsets[1:])[:-1]]


class MeasureBench(Bench):
    kind, method = "measure", "similarity"
    slots = Bench.slots | {"representation": "sawn + wvtf"}
    PAIRS = 12

    def apply(self, plugin: Any, texts: Sequence[str]) -> Any:
        """Each text picks pairs of senses: far apart, of any parts of speech, near each other, and equal."""
        index = wordnet.load()
        draws = [
            np.random.default_rng(crc32(text.encode())).integers(len(index), size=(2, self.PAIRS)) for text in texts
        ]
        a, b = np.array(draws, np.int32).reshape(-1, 2, self.PAIRS).transpose(1, 0, 2)
        b[:, :4] = np.maximum(a[:, :4] - np.arange(4), 0)
        return calls.similarity(plugin, index, a.ravel(), b.ravel()).reshape(-1, self.PAIRS)


class RepresentationBench(Bench):
    kind, method = "representation", "transform"

    def fit(self, plugin: Any, sample: Sample) -> None:
        corpus, labels = self.corpus(sample.texts), sample.labels.copy()
        before = _contents(corpus, labels)
        calls.require_features(plugin, calls.fit_transform(plugin, corpus, labels))
        _require(before == _contents(corpus, labels), "it changed the corpus or the labels that it was given")

    def apply(self, plugin: Any, texts: Sequence[str]) -> Any:
        return calls.transform(plugin, self.corpus(list(texts))).tocsr()

    def inspect(self, plugin: Any) -> None:
        corpus, other = self.corpus(self.training.texts), self.create(self.kind)
        width = calls.fit_transform(other, corpus, self.training.labels).shape[1]
        calls.transform(plugin, corpus, width)
        calls.column_names(plugin, width)
        calls.notes(plugin, self.corpus(self.training.texts[:1]))


class _Downstream(Bench):
    """A kind that comes after the representation. The plugin's latest training decides what feeds it."""

    def training_of(self, sample: Sample) -> Training:
        return prepare(self.chain, self.registry, sample.dataset)[1]

    @cached_property
    def predictors(self) -> dict[Any, Predictor]:
        return {}


class ClassifierBench(_Downstream):
    kind, method = "classifier", "scores"

    def fit(self, plugin: Any, sample: Sample) -> None:
        training = self.training_of(sample)
        representation, features = training.represent()
        before = features.tocsr()
        calls.fit(plugin, features, training.labels)
        unchanged = not (before != features.tocsr()).nnz and (training.labels == sample.labels).all()
        _require(unchanged, "it changed the features or the labels that it was given")
        classes = np.arange(training.class_count)
        self.predictors[id(plugin)] = Predictor(representation, plugin, features.shape[1], classes, len(classes))

    def apply(self, plugin: Any, texts: Sequence[str]) -> Any:
        return self.predictors[id(plugin)].answer(self.corpus(texts)).scores

    def inspect(self, plugin: Any) -> None:
        scores, labels = self.apply(plugin, self.training.texts), self.training.labels
        highest, lowest = np.mean(scores.argmax(axis=1) == labels), np.mean(scores.argmin(axis=1) == labels)
        _require(lowest <= highest + 0.3, "the right class gets the lowest score, and must get the highest")
        self.apply(self.fitted(self.other), self.unseen)  # Two classes need two columns.


class ReliabilityBench(_Downstream):
    kind, method = "reliability", "confidence"

    def fit(self, plugin: Any, sample: Sample) -> None:
        training = self.training_of(sample)
        with calls.blaming(plugin):
            plugin.fit(training)
        self.predictors[id(plugin)] = training.fit()

    def apply(self, plugin: Any, texts: Sequence[str]) -> Any:
        return calls.confidence(plugin, self.predictors[id(plugin)].answer(self.corpus(texts)))[:, None]

    def inspect(self, plugin: Any) -> None:
        # With a row of each class, no fold can be tried.
        self.apply(self.fitted(self.other.take(np.unique(self.other.labels, return_index=True)[1])), self.unseen)


BENCHES: dict[str, type[Bench]] = {
    bench.kind: bench
    for bench in (TokenizerBench, StemmerBench, RepresentationBench, MeasureBench, ClassifierBench, ReliabilityBench)
}


def _contents(corpus: Corpus, labels: np.ndarray) -> list[Any]:
    return [list(corpus.texts), *(part.tolist() for part in (corpus.ids, corpus.offsets, corpus.is_stop, labels))]


def _require(holds: Any, otherwise: str) -> None:
    if not holds:
        raise AssertionError(otherwise)
