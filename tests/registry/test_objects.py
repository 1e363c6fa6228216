"""Plugin objects and scikit-learn estimators in the slots of a TextClassifier."""

import pickle
import threading
from collections.abc import Callable
from typing import Any

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import CountVectorizer, HashingVectorizer, TfidfVectorizer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline

import lexchain
from lexchain import LexchainError, TextClassifier
from lexchain.plugin import Representation, Stemmer
from lexchain.registry.registry import Registry
from lexchain_builtin.representations.wvtf import Wvtf
from lexchain_builtin.stemmers.porter import Porter

PLAIN = {"representation": "wvtf"}


@pytest.fixture(scope="module")
def fit(example):
    return lambda **slots: TextClassifier(**PLAIN | slots).fit(example[0][::3], example[1][::3])


@pytest.fixture
def reloaded(tmp_path, example):
    """Saves and loads an estimator, and holds it to the same answers."""

    def run(estimator, *plugins):
        estimator.save(tmp_path / "model.lexchain")
        loaded = lexchain.load(tmp_path / "model.lexchain", plugins=plugins)
        assert np.array_equal(loaded.predict_proba(example[0]), estimator.predict_proba(example[0]))
        return loaded

    return run


def stem_of(estimator, word="payments"):
    return estimator.model_.preprocessor([word]).stems[0]


def row_of(estimator, text="my card"):
    return estimator.model_.answer([text]).features.tocsr().toarray()[0]


class Cut(Stemmer):
    letters: int = 4
    suffix = ""

    def stem(self, words):
        return [word[: self.letters] + self.suffix for word in words]


class Lengths(Representation):
    weights: np.ndarray = np.ones(2000)

    def transform(self, corpus):
        return np.outer([len(text) for text in corpus.texts], self.weights)


class Twice(Representation):
    inner: Representation

    def fit(self, corpus, labels):
        self.inner.fit(corpus, labels)

    def transform(self, corpus):
        return 2 * self.inner.transform(corpus)


class Apply(Stemmer):
    function: Callable[[str], str]

    def stem(self, words):
        return map(self.function, words)


class OwnInit(Stemmer):
    def __init__(self, half: int = 1, ending="-"):
        self._letters, self.ending, self.lock = 2 * half, ending.upper(), threading.Lock()

    def stem(self, words):
        return [word[: self._letters] + self.ending for word in words]


def test_an_object_becomes_the_spec_that_makes_it():
    registry = Registry()
    assert registry.canonical("representation", Wvtf(ngrams=2)) == "wvtf(ngrams=2)"
    assert registry.canonical("stemmer", Porter) == "porter"
    assert registry.canonical("stemmer", Cut(letters=2)) == "cut(letters=2)"
    assert registry.canonical("representation", Twice(inner=Wvtf(min_df=2))) == "twice(inner=wvtf(min_df=2))"
    assert registry.canonical("representation", "bow + 2*chars" + Wvtf() + Lengths()) == (
        "bow + 2*chars + wvtf + lengths"
    )


def test_a_redefined_class_is_not_the_old_one(fit, reloaded):
    def define(letters):
        class Porter(Stemmer):
            def stem(self, words):
                return [word[:letters] for word in words]

        return Porter

    old, new = define(2), define(3)
    assert [stem_of(fit(stemmer=one())) for one in (old, new)] == ["pa", "pay"]
    assert stem_of(reloaded(fit(stemmer=new()), new)) == "pay"
    registry = Registry()
    specs = [registry.canonical("stemmer", one) for one in (old, new, old)]
    assert [registry.create("stemmer", spec).stem(["abcd"]) for spec in specs] == [["ab"], ["abc"], ["ab"]]


def test_an_array_is_kept_even_if_it_prints_like_the_default(fit, reloaded):
    (weights := np.ones(2000))[1000] = 7
    assert repr(weights) == repr(Lengths.weights)
    estimator = fit(representation=Twice(inner=Lengths(weights=weights)), classifier="nb")
    assert estimator.model_.chain.representation == "twice(inner=lengths_1)"
    assert row_of(reloaded(estimator, Twice, Lengths))[1000] == 2 * 7 * len("my card")


def test_objects_that_differ_get_different_names():
    registry = Registry()
    objects = [Lengths(weights=np.arange(size)) for size in (2, 3, 2)]
    names = [registry.canonical("representation", one) for one in objects]
    assert names == ["lengths_1", "lengths_2", "lengths_1"]
    assert registry.canonical("representation", "lengths_2 + wvtf") == "lengths_2 + wvtf"


def test_a_callable_trains_but_cannot_be_saved(fit, tmp_path):
    estimator = fit(stemmer=Apply(function=lambda word: word[::-1]))
    assert stem_of(estimator) == stem_of(clone(estimator).fit(["a", "b"], [0, 1])) == "stnemyap"
    with pytest.raises(LexchainError, match="function holds a function"):
        estimator.save(tmp_path / "model.lexchain")


def test_the_arguments_of_a_constructor_are_options(fit, reloaded):
    assert stem_of(reloaded(fit(stemmer=OwnInit(2, ending="x")), OwnInit)) == "paymX"
    registry = Registry.with_plugins([OwnInit])
    assert registry.create("stemmer", "own_init(3, ending=z)").stem(["payments"]) == ["paymenZ"]
    with pytest.raises(LexchainError, match="cannot be many"):
        registry.create("stemmer", "own_init(half=many)")


def test_a_subclass_may_fix_the_options_of_its_base(fit, reloaded):
    class Bigrams(Wvtf):
        def __init__(self, rare=1, **options):
            super().__init__(ngrams=2, min_df=rare, **options)

    loaded = reloaded(fit(representation=Bigrams(2, smooth=True)), Bigrams)
    assert np.array_equal(row_of(loaded), row_of(fit(representation="wvtf(ngrams=2, min_df=2, smooth=true)")))


def test_state_from_the_constructor_reaches_fit(fit, reloaded):
    class Counted(Representation):
        vectorizer_: "NotImportedHere"  # noqa: F821

        def __init__(self):
            self.vectorizer_ = CountVectorizer()

        def fit(self, corpus, labels):
            self.vectorizer_.fit(corpus.texts)

        def transform(self, corpus):
            return self.vectorizer_.transform(corpus.texts)

    given = Counted()
    assert row_of(reloaded(fit(representation=given), Counted)).sum() == 2
    assert not hasattr(given.vectorizer_, "vocabulary_")


def test_what_is_set_later_is_used_and_never_silently_lost(fit, reloaded, tmp_path):
    stemmer = Cut()
    stemmer.letters = 2
    assert stem_of(reloaded(fit(stemmer=stemmer), Cut)) == "pa"
    stemmer.suffix = "!"
    assert stem_of(estimator := fit(stemmer=stemmer)) == "pa!"
    with pytest.raises(LexchainError, match="suffix would be lost"):
        estimator.save(tmp_path / "other.lexchain")


def test_an_option_keeps_its_type(fit):
    class Typed(Stemmer):
        value: Any = None

        def stem(self, words):
            return [repr(self.value) for _ in words]

    for value in [(1, 2), [1, 2], 2.0, "2", "none", {"a": 1}, {3}, np.float32(0.1)]:
        registry = Registry()
        made = registry.create("stemmer", registry.canonical("stemmer", Typed(value=value)))
        assert made.stem(["a"]) == [repr(value)]


@pytest.mark.parametrize(
    ("transformer", "spec"),
    [
        (HashingVectorizer(n_features=64), "sklearn(estimator=HashingVectorizer(n_features=64))"),
        (TfidfVectorizer(ngram_range=(1, 2)), "sklearn(estimator=TfidfVectorizer(ngram_range=[1, 2]))"),
        (CountVectorizer(vocabulary={"card": 0, "my": 1}), "count_vectorizer_1"),
        (make_pipeline(TfidfVectorizer(), TruncatedSVD(5, random_state=3)), "pipeline_1"),
    ],
)
def test_a_text_transformer_is_a_representation(fit, reloaded, example, transformer, spec):
    estimator = fit(representation=transformer)
    assert estimator.model_.chain.representation == spec
    expected = clone(transformer).fit(example[0][::3]).transform(["my card"])
    expected = expected.toarray() if hasattr(expected, "toarray") else expected
    assert row_of(reloaded(estimator)) == pytest.approx(expected[0], abs=1e-6)


@pytest.mark.parametrize("weights", [None, {0: 20}])
def test_a_scikit_learn_classifier_is_a_classifier(fit, reloaded, example, weights):
    estimator = reloaded(fit(classifier=(given := LogisticRegression(C=3, class_weight=weights))))
    features = estimator.model_.answer(example[0][::3]).features.tocsr().astype(float)
    oracle = clone(given).fit(features, np.unique_inverse(example[1][::3])[1])
    assert estimator.model_.answer(example[0][::3]).scores == pytest.approx(
        oracle.decision_function(features), abs=1e-3
    )
    assert not hasattr(given, "coef_")


@pytest.mark.parametrize(
    ("slots", "message"),
    [
        ({"classifier": LinearRegression()}, "not a scikit-learn classifier"),
        ({"representation": LogisticRegression()}, "no transform"),
        ({"tokenizer": Cut()}, "must be a spec or a lexchain.plugin.Tokenizer"),
        ({"tokenizer": str.split}, "must be a spec"),
    ],
)
def test_the_wrong_object_is_refused(fit, slots, message):
    with pytest.raises(LexchainError, match=message):
        fit(**slots)


def test_a_fitted_estimator_pickles_and_clones(fit, example):
    representation = Lengths(weights=np.ones(2)) + HashingVectorizer(n_features=64, alternate_sign=False)
    estimator = fit(stemmer=Apply(function=str.upper), representation=representation, classifier="nb")
    expected = estimator.predict_proba(example[0])
    assert np.array_equal(pickle.loads(pickle.dumps(estimator)).predict_proba(example[0]), expected)
    refitted = clone(estimator).fit(example[0][::3], example[1][::3])
    assert np.array_equal(refitted.predict_proba(example[0]), expected)
