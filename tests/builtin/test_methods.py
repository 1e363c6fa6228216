"""The built-in representations and classifiers against scikit-learn, or a formula worked by hand."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array, hstack
from scipy.special import log_softmax
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.naive_bayes import ComplementNB, MultinomialNB
from sklearn.svm import LinearSVC

from lexchain import LexchainError
from lexchain.model.preprocessing import Preprocessor
from lexchain.plugin import Features
from lexchain.registry.chain import Chain
from lexchain.registry.registry import Registry

registry = Registry()
preprocess = Preprocessor.of(Chain.resolve(registry, slots={"tokenizer": "whitespace"}), registry)


def represent(spec, train, test):
    plugin = registry.create("representation", spec)
    fitted = plugin.fit_transform(preprocess(train), np.zeros(len(train), int))
    return plugin, Features.of(fitted), Features.of(plugin.transform(preprocess(test)))


def fit(spec, features, labels):
    classifier = registry.create("classifier", spec)
    classifier.fit(features, labels)
    return classifier


@pytest.fixture(scope="module")
def problem(example):
    texts, labels = example
    _, train, test = represent("wvtf + chars", texts[:200], texts[200:])
    return train, np.unique(labels[:200], return_inverse=True)[1], test


@pytest.mark.parametrize(
    ("spec", "oracle"),
    [
        ("bow", CountVectorizer()),
        ("bow(ngrams=3, min_df=2, binary=true)", CountVectorizer(ngram_range=(1, 3), min_df=2, binary=True)),
        ("wvtf(ngrams=2, sublinear=true, smooth=true)", TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True)),
    ],
)
def test_word_features_equal_scikit_learns(example, spec, oracle):
    train, test = example[0][:200], example[0][200:]
    plugin, fitted, transformed = represent(spec, train, test)
    oracle.set_params(token_pattern=r"\S+").fit(train)
    columns = [oracle.vocabulary_[name] for name in plugin.column_names()]
    assert len(columns) == len(oracle.vocabulary_)
    for ours, texts in ((fitted, train), (transformed, test)):
        np.testing.assert_allclose(ours.tocsr().toarray(), oracle.transform(texts).toarray()[:, columns], atol=1e-6)


def test_wvtf_by_hand():
    _, _, features = represent("wvtf", ["a b", "a c", "a b", "a"], ["a b b c new"])
    weights = np.array([0, 2 * np.log(4 / 2), np.log(4 / 1)])
    np.testing.assert_allclose(features.tocsr().toarray(), [weights / np.hypot(*weights[1:])], atol=1e-6)


def test_chars_equals_char_wb_where_words_share_no_ngram():
    train, test = ["abc xyz", "abc", "pqrs xyz abc"], ["abcd xyz xyz", "qr"]
    plugin, _, features = represent("chars", train, test)
    oracle = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True).fit(train)
    columns = [oracle.vocabulary_[name.replace("_", " ")] for name in plugin.column_names()]
    np.testing.assert_allclose(features.tocsr().toarray(), oracle.transform(test).toarray()[:, columns], atol=1e-6)


def test_joined_parts_have_the_length_of_their_weight(example):
    _, features, _ = represent("bow + 3*chars", example[0], [])
    assert [block.squared_norms().mean() for block in features.blocks] == pytest.approx([1, 9], rel=1e-4)


def hinge_objective(scores, weights, intercepts, labels, c):
    signs = np.where(labels[:, None] == np.arange(scores.shape[1]), 1, -1)
    return ((weights**2).sum() + (intercepts**2).sum()) / 2 + c * (np.maximum(0, 1 - signs * scores) ** 2).sum()


@pytest.mark.parametrize(("spec", "slack"), [("svm", 0.01), ("svm(tol=0.001)", 1e-5)])
def test_svm_reaches_linear_svcs_objective_and_predictions(problem, spec, slack):
    train, labels, test = problem
    ours, oracle = fit(spec, train, labels), LinearSVC(C=0.5, tol=1e-8).fit(train.tocsr(), labels)
    found = hinge_objective(ours.scores(train), ours.weights_.matrix, ours.intercepts_, labels, 0.5)
    best = hinge_objective(oracle.decision_function(train.tocsr()), oracle.coef_, oracle.intercept_, labels, 0.5)
    assert found == pytest.approx(best, rel=slack)
    assert (ours.scores(test).argmax(axis=1) == oracle.predict(test.tocsr())).mean() >= 1 - 5 * slack


@settings(max_examples=15)
@given(st.integers(0, 1000), st.integers(3, 30), st.sampled_from([0.05, 1.0]))
def test_svm_on_random_problems_with_more_rows_than_its_working_set(seed, classes, c):
    random = np.random.default_rng(seed)
    labels = np.arange(900) % classes
    matrix = (random.normal(size=(classes, 12))[labels] + random.normal(size=(900, 12))) / 4
    ours = fit(f"svm(C={c}, tol=0.001)", Features.of(matrix), labels)
    oracle = LinearSVC(C=c, tol=1e-8).fit(matrix, labels)
    np.testing.assert_allclose(ours.scores(Features.of(matrix)), oracle.decision_function(matrix), atol=0.01)


def test_binary_svm(problem):
    train, labels, test = problem
    oracle = LinearSVC(C=0.5, tol=1e-8).fit(train.tocsr(), labels % 2).decision_function(test.tocsr())
    ours = fit("svm(tol=0.001)", train, labels % 2).scores(test)
    np.testing.assert_allclose(ours, np.column_stack([-oracle, oracle]), atol=0.01)


@pytest.mark.parametrize(("spec", "slack"), [("logreg", 0.001), ("logreg(tol=0.0001)", 2e-4)])
def test_logreg_reaches_scikit_learns_objective_and_predictions(problem, spec, slack):
    train, labels, test = problem
    with_ones = [hstack([part.tocsr(), csr_array(np.ones((len(part), 1)))]) for part in (train, test)]
    oracle = LogisticRegression(C=10, fit_intercept=False, tol=1e-8, max_iter=2000).fit(with_ones[0], labels)

    def objective(weights):
        return (weights**2).sum() / 2 - 10 * log_softmax(with_ones[0] @ weights, axis=1)[range(200), labels].sum()

    ours = fit(spec, train, labels)
    found = objective(np.vstack([ours.weights_.matrix, ours.intercepts_]))
    assert found == pytest.approx(objective(oracle.coef_.T), rel=slack)
    assert (ours.scores(test).argmax(axis=1) == oracle.predict(with_ones[1])).mean() >= 0.97


@pytest.mark.parametrize(
    ("spec", "oracle"),
    [
        ("nb(alpha=0.5)", MultinomialNB(alpha=0.5)),
        ("nb(alpha=0.01, priors=equal)", MultinomialNB(alpha=0.01, fit_prior=False)),
        ("nb(alpha=1, variant=complement)", ComplementNB()),
    ],
)
def test_nb_gives_scikit_learns_posteriors(problem, spec, oracle):
    train, labels, test = problem
    expected = oracle.fit(train.tocsr(), labels).predict_log_proba(test.tocsr())
    np.testing.assert_allclose(log_softmax(fit(spec, train, labels).scores(test), axis=1), expected, atol=1e-3)


def test_nb_names_the_block_that_it_cannot_take():
    with pytest.raises(LexchainError, match="negative values of 'ninedim'"):
        fit("nb", Features.of(-np.eye(2), "ninedim"), np.arange(2))


def test_knn_equals_a_vote_over_all_cosines(problem, monkeypatch):
    monkeypatch.setattr("lexchain_builtin.classifiers.knn.PAIRS_AT_ONCE", 3000)
    train, labels, test = problem
    expected = [
        np.bincount(labels[np.argsort(-row)[:3]], np.sort(row)[::-1][:3], minlength=6) / 3
        for row in cosine_similarity(test.tocsr(), train.tocsr())
    ]
    np.testing.assert_allclose(fit("knn(k=3)", train, labels).scores(test), expected, atol=1e-5)
