import pickle

import numpy as np
import polars as pl
import pytest
from sklearn import metrics
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import lexchain
from lexchain import LexchainError, TextClassifier
from lexchain.validation.metrics import calibration_error

CLASSIFIERS = ["svm", "nb", "logreg", "knn", "sklearn(RandomForestClassifier(n_estimators=5))"]


def test_it_works_in_scikit_learns_tools(example):
    texts, labels = example
    assert cross_val_score(TextClassifier(), texts, labels, cv=3, scoring="accuracy").min() > 0.5
    search = GridSearchCV(TextClassifier(), {"classifier": ["sklearn(DummyClassifier)", "nb"]}, cv=2)
    assert search.fit(texts, labels).best_params_ == {"classifier": "nb"}
    pipeline = make_pipeline(FunctionTransformer(np.char.upper), TextClassifier(stemmer="porter"))
    assert clone(pipeline).fit(texts, labels).predict(["forgot my password"]).tolist() == ["account"]
    assert pickle.loads(pickle.dumps(search)).score(texts, labels) == search.score(texts, labels)


@pytest.mark.parametrize(
    "labels",
    [["0110", "110"], [3, 10], [True, False], np.array([1, 2], np.uint8), np.array(["a", "b"]), pl.Series(["x", "y"])],
)
def test_labels_keep_their_type_also_through_a_file(labels, tmp_path):
    TextClassifier().fit(pl.Series(["red apple", "blue sky"]), labels).save(tmp_path / "model")
    predicted = lexchain.load(tmp_path / "model").predict(np.array(["apple", "sky"]))
    given = labels if isinstance(labels, list) else np.asarray(labels).tolist()
    assert [(type(label), label) for label in predicted.tolist()] == [(type(label), label) for label in given]
    assert not isinstance(labels, np.ndarray) or predicted.dtype == labels.dtype


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_results_do_not_depend_on_threads_batches_or_the_file(example, classifier, monkeypatch, tmp_path):
    texts, labels = example
    asked = [*texts[200:], "", "qqq"]
    monkeypatch.setenv("LEXCHAIN_THREADS", "1")
    expected = TextClassifier(classifier=classifier).fit(texts[:200], labels[:200]).decide(asked)
    monkeypatch.setenv("LEXCHAIN_THREADS", "4")
    monkeypatch.setattr("lexchain.data.weights.THREADED_WORK", 0)
    TextClassifier(classifier=classifier).fit(texts[:200], labels[:200]).save(tmp_path / "model")
    model = lexchain.load(tmp_path / "model")
    assert model.decide(asked[::-1]).reverse().equals(expected)
    monkeypatch.setattr("lexchain.model.model.BATCH_ROWS", 1)
    assert model.decide(asked).equals(expected)


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_probabilities_agree_with_the_label_and_its_confidence(example, classifier):
    texts, labels = example
    model = TextClassifier(classifier=classifier).fit(texts[:200], labels[:200])
    chances, confidence = model.predict_proba(texts[200:]), model.decide(texts[200:])["confidence"].to_numpy()
    np.testing.assert_allclose(chances.sum(axis=1), 1)
    assert (model.classes_[chances.argmax(axis=1)] == model.predict(texts[200:])).all()
    assert np.median(np.abs(chances.max(axis=1) - confidence)) < 1e-4
    assert model.predict_proba([]).shape == (0, 6)


def test_unspaced_chinese_is_learnable():
    texts = [
        "我的包裹还没有到",
        "快递什么时候送到",
        "包裹被送错了地址",
        "我忘记了登录密码",
        "怎么修改账户密码",
        "账户无法登录",
    ]
    model = TextClassifier().fit(texts, ["delivery"] * 3 + ["account"] * 3)
    assert model.predict(["请问包裹到哪里了", "密码错误不能登录"]).tolist() == ["delivery", "account"]


@pytest.mark.parametrize(
    ("options", "texts", "labels", "message"),
    [
        ({}, "one text", ["a"], "not one string"),
        ({}, ["a", "b"], ["x"], "2 texts but 1 labels"),
        ({}, ["a", "b"], ["x", "x"], "at least two classes"),
        ({}, ["a", "b"], ["x", None], "only one class"),
        ({}, ["a", "b", "c"], [1.0, "2", np.nan], "all be text or all be numbers"),
        ({}, ["a", 3], ["x", "y"], "of type int"),
        ({}, ["...", ","], ["x", "y"], "tokenizer 'words' finds no words"),
        ({}, ["a" * 10_000_001, "b"], ["x", "y"], "more than 10,000,000 characters"),
        ({"seed": None}, ["a", "b"], ["x", "y"], "seed must be"),
        ({"stopwords": "english"}, ["the", "a"], ["x", "y"], "stop words leave no features"),
        ({"representation": "wvtf(min_df=5)"}, ["a", "b"], ["x", "y"], "'wvtf' leaves no features"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_input_names_the_cause(options, texts, labels, message):
    with pytest.raises(LexchainError, match=message):
        TextClassifier(**options).fit(texts, labels)


def test_an_unfitted_estimator_says_so():
    with pytest.raises(NotFittedError):
        TextClassifier().predict(["text"])


def test_scores_equal_scikit_learns(evaluation_of):
    random = np.random.default_rng(0)
    truth, predicted = random.choice(list("abcd"), 200).tolist(), random.choice(list("bcde"), 200).tolist()
    scores = evaluation_of(truth, predicted, np.ones(200)).scores
    macro = metrics.precision_recall_fscore_support(truth, predicted, average="macro", zero_division=0)
    assert [scores[f"macro_{name}"] for name in ("precision", "recall", "f1")] == pytest.approx(macro[:3])
    assert scores["accuracy"] == metrics.accuracy_score(truth, predicted)
    expected = metrics.f1_score(truth, predicted, average=None)
    assert [row["f1"] for row in scores["per_class"].values()] == pytest.approx(expected)


def test_calibration_error_by_hand():
    confidence, right = np.array([0.95, 0.95, 0.55, 0.55]), np.array([True, False, True, True])
    assert calibration_error(confidence, right) == pytest.approx((0.45 + 0.45) / 2)
