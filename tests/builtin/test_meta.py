import numpy as np
import pytest
from sklearn.metrics.pairwise import cosine_similarity

import lexchain
from lexchain import TextClassifier
from lexchain.plugin import Block, Features, Representation
from lexchain_builtin.reliabilities import _neighbours


def confidence(estimator, texts):
    model = estimator.model_
    return np.concatenate(model.each_batch(texts, model.reliability.confidence))


def test_confidence_is_calibrated_and_ranks_errors_last(promised, rows, scores):
    found = scores(promised, *rows(4000, seed=1))
    assert promised.model_.chain.reliability == "meta"
    assert found["calibration_error"] < 0.03 and found["risk_coverage_area"] < (1 - found["accuracy"]) / 3


def test_confidence_depends_on_neither_batch_nor_threads(rows, monkeypatch):
    texts, results = rows(300, seed=1)[0], []
    for threads in "13":
        monkeypatch.setenv("LEXCHAIN_THREADS", threads)
        estimator = TextClassifier(reliability="meta").fit(*rows(600))
        results.append(confidence(estimator, texts).tolist())
    assert results[0] == results[1]
    assert [confidence(estimator, [text])[0] for text in texts[:40]] == results[0][:40]
    assert confidence(estimator, texts[::-1]).tolist() == results[0][::-1]
    assert len(confidence(estimator, [])) == 0


@pytest.mark.parametrize(
    "options",
    [
        "data=distribution",
        "data=neighbours",
        "data=[features, statistics]",
        "scope=local",
        "learner=nb",
        "learner=svm, folds=3",
    ],
)
def test_each_option_learns_and_survives_saving(scores, options, rows, tmp_path):
    estimator = TextClassifier(representation="wvtf", reliability=f"meta({options})").fit(*rows(1500))
    texts, labels = rows(1000, seed=1)
    found = scores(estimator, texts, labels)
    assert len(estimator.model_.reliability.judges_) == (5 if "local" in options else 1)
    assert found["risk_coverage_area"] < (1 - found["accuracy"]) * 0.7
    estimator.save(tmp_path / "model")
    assert confidence(lexchain.load(tmp_path / "model"), texts).tolist() == confidence(estimator, texts).tolist()


def test_the_original_features_alone_reveal_a_word_that_marks_unreliable_rows(rows):
    texts, labels = rows(1000, on_topic=0.9)
    texts[:200] = [f"{text} perhaps" for text in rows(200, seed=5)[0]]
    estimator = TextClassifier(representation="wvtf", reliability="meta(data=features)").fit(texts, labels)
    plain = rows(50, seed=1, on_topic=0.9)[0]
    assert (
        confidence(estimator, [f"{text} perhaps" for text in plain]).mean() < confidence(estimator, plain).mean() - 0.1
    )


@pytest.mark.parametrize("count", [1, 2, 30])
def test_it_copes_with_too_few_errors_to_learn_from(count):
    estimator = TextClassifier(reliability="meta").fit(["good day", "bad night"] * count, [1, 0] * count)
    sure, torn = confidence(estimator, ["good day", "good night"])
    assert 0 < torn < sure < 0.9


def test_it_takes_features_that_naive_bayes_cannot(scores, rows):
    class Signed(Representation):
        def transform(self, corpus):
            signs = [np.random.default_rng(list(word.encode())).normal(size=200) for word in corpus.words]
            return corpus.counts() @ np.array(signs)

    estimator = TextClassifier(representation=Signed(), classifier="knn", reliability="meta").fit(*rows(500))
    assert estimator.model_.reliability.memory_["seconds"] == []
    assert scores(estimator, *rows(500, seed=1))["calibration_error"] < 0.1


def test_neighbours_match_brute_force_over_the_rare_features():
    random = np.random.default_rng(0)
    plain, left, right = (
        random.random(shape) * (random.random(shape) < 0.04) for shape in [(120, 90), (120, 50), (50, 70)]
    )
    plain[:, 0] = 1
    features = Features([Block("plain", plain), Block("product", left, right).scaled(2)])
    found, cosines = _neighbours.nearest(_neighbours.build_index(features[:100]), features[100:])
    dense = features.tocsr().toarray()
    lengths = np.linalg.norm(dense, axis=1)
    expected = cosine_similarity(dense[100:], dense[:100]) - 1 / np.outer(lengths[100:], lengths[:100])
    np.testing.assert_allclose(cosines, -np.sort(-expected)[:, :5], atol=1e-5)
    assert found[:, 0].tolist() == expected.argmax(axis=1).tolist()


def test_the_thesis_chain_beats_its_margin_on_dutch_titles(dataset, scores):
    areas = [
        scores(
            TextClassifier("kaptein", reliability=reliability).fit(*dataset("isco_nl")),
            *dataset("isco_nl", "test"),
        )["risk_coverage_area"]
        for reliability in (None, "margin")
    ]
    assert areas[0] < areas[1]
