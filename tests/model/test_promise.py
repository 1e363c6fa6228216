import json
import pickle
import zipfile
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from scipy.stats import binomtest
from sklearn.base import clone

import lexchain
from lexchain import LexchainError, TextClassifier
from lexchain.data.dataset import Dataset
from lexchain.gate.drift import Evidence
from lexchain.gate.target import Target
from lexchain.model import fitting
from lexchain.model.storage import save_model
from lexchain.plugin import Reliability
from lexchain.registry.chain import Chain
from lexchain.registry.registry import Registry
from lexchain.validation import metrics
from lexchain_builtin.classifiers.svm import Svm

QUICK = {"representation": "wvtf", "reliability": "margin"}


def test_the_promise_holds_on_fresh_rows_and_the_table_shows_why(promised, rows):
    texts, labels = rows(5000, seed=1)
    coded, terms = promised.decide(texts), promised.promise_
    accepted = (coded["decision"] == "accept").to_numpy()
    assert coded.columns == ["predicted", "confidence", "decision", "reason"]
    assert 0.02 < (coded["predicted"].to_numpy() != labels)[accepted].mean() <= 0.05
    assert accepted.mean() == pytest.approx(terms["expected_share"], abs=0.05)
    sure = (coded["confidence"] >= terms["threshold"]) & coded["reason"].ne_missing("unfamiliar")
    assert accepted.tolist() == sure.to_list()
    kinds = {("accept", None), ("review", "unsure"), ("review", "unfamiliar")}
    assert set(coded.select("decision", "reason").rows()) == kinds


@pytest.mark.parametrize("representation", [None, "wvtf"])
def test_empty_and_unknown_texts_are_refused_even_when_all_else_is_accepted(rows, representation):
    texts, labels = rows(600, on_topic=1)
    estimator = TextClassifier(representation=representation, max_error=0.05).fit(texts, labels)
    assert estimator.promise_["threshold"] == 0
    coded = pl.concat(estimator.decide([text]) for text in [texts[0], "", " ", None, "?!", "zzzz qwerty?", "日本語"])
    assert coded["reason"].to_list() == [None, *["empty"] * 3, *["unknown_words"] * 3]
    assert coded["predicted"].is_null().to_list() == [False, *[True] * 3, *[False] * 3]
    compound = estimator.decide(["".join(texts[0].split()[:2])]).row(0, named=True)
    assert compound["reason"] == ("unknown_words" if representation else "unfamiliar")


def test_plentiful_rows_spare_a_fifth_that_trains_nothing_and_chooses_nothing(rows, monkeypatch):
    monkeypatch.setattr(fitting, "PLENTY", 1000)
    dataset, registry, shown = Dataset.of(*rows(1000)), Registry(), []
    chain = Chain.resolve(registry, slots=QUICK)

    def choose(given):
        shown.append(given)
        return chain

    model = fitting.train(choose, registry, dataset, 4, target=Target(0.15))
    terms, plain = model.promise.terms, fitting.train(chain, registry, shown[0], 4)
    assert (terms.basis, terms.calibration_rows, len(shown[0])) == ("held_out", 200, 800) and terms.expected_share > 0.5
    assert np.array_equal(model.decide(dataset.texts).steps, plain.decide(dataset.texts).steps)


def test_a_costly_classifier_is_fitted_once_and_holds_out_less_where_it_can(rows):
    fits = []

    class Slow(Svm):
        costly = True

        def fit(self, features, labels):
            fits.append(len(labels))
            super().fit(features, labels)

    estimator = TextClassifier(representation="wvtf", classifier=Slow, max_error=0.15).fit(*rows(1500))
    assert (
        fits == [1200] and estimator.promise_["calibration_rows"] == 300 and estimator.promise_["expected_share"] > 0.5
    )
    for count, max_error in ((1500, None), (7000, None), (7000, 0.15)):
        TextClassifier(representation="wvtf", classifier=Slow, max_error=max_error).fit(*rows(count))
    assert fits[1:] == [1200, 6300, 5600]


def test_a_reliability_of_a_third_party_is_never_asked_about_rows_that_it_learned_from(rows):
    class Parrot(Reliability):
        """It remembers which held-out answers were right, and so would flatter itself."""

        def fit(self, training):
            found = training.held_out(lambda trial: list(np.array(trial.answers.corpus.texts)[trial.right]))
            self.right_ = [str(text) for texts in found for text in texts]

        def confidence(self, answers):
            return np.isin(answers.corpus.texts, self.right_) * 0.5 + 0.5

    estimator = TextClassifier(representation="wvtf", reliability=Parrot, max_error=0.05).fit(*rows(600, on_topic=0.3))
    assert estimator.promise_["threshold"] is None


@pytest.mark.parametrize(
    ("count", "on_topic", "max_error", "why"),
    [
        (50, 1, 0.05, "at least 59"),
        (2000, 0.05, 0.05, "wrong too often"),
        (120, 0.6, 0.02, "at least 149"),
        (250, 0.5, 0.02, "rule out luck"),
    ],
)
def test_an_unsupported_target_accepts_nothing_and_says_why(rows, scores, caplog, count, on_topic, max_error, why):
    texts, labels = rows(count, on_topic=on_topic)
    estimator = TextClassifier(**QUICK, max_error=max_error).fit(texts, labels)
    assert why in caplog.text
    assert set(estimator.decide(texts)["reason"]) == {"no_promise"}
    assert scores(estimator, texts, labels)["accepted_error"] is None


def test_given_calibration_rows_back_the_promise(rows):
    estimator = TextClassifier(**QUICK, max_error=0.1)
    texts, labels = rows(500, seed=1)
    estimator.fit(*rows(1000), calibration=(texts, labels))
    assert (estimator.model_.rows, estimator.promise_["calibration_rows"]) == (1000, 500)
    assert estimator.promise_["expected_share"] > 0.5
    foreign = [label if row % 4 else "other" for row, label in enumerate(labels)]
    assert estimator.fit(*rows(1000), calibration=(texts, foreign)).promise_["threshold"] is None


def test_calibration_rows_must_be_apart_from_the_training_rows(rows, caplog):
    estimator, (texts, labels), (new, new_labels) = (TextClassifier(**QUICK, max_error=0.1), rows(500), rows(300, 1))
    for copy in [(texts[::-1], labels[::-1]), (texts[:99], labels[:99]), (texts + new, labels + new_labels)]:
        with pytest.raises(LexchainError, match="are the training rows"):
            estimator.fit(texts, labels, calibration=copy)
    with pytest.raises(LexchainError, match="both the training and"):
        estimator.fit(texts, labels, groups=range(500), calibration=(new, new_labels, range(499, 799)))
    estimator.fit(texts, labels, calibration=(texts[:200] + new, labels[:200] + new_labels))
    assert "40% of the calibration texts" in caplog.text


def test_fresh_rows_that_merely_repeat_common_answers_are_welcome():
    answers = ["nurse", "baker", "pilot"]
    estimator = TextClassifier(max_error=0.05).fit(answers * 90, answers * 90, calibration=(answers * 30,) * 2)
    assert estimator.promise_["expected_share"] == 1


def test_groups_count_once(rows):
    estimator = TextClassifier(max_error=0.2).fit(*rows(1000), groups=np.arange(1000) // 4)
    assert (estimator.model_.rows, estimator.promise_["calibration_rows"]) == (1000, 250)
    assert "one from each group" in estimator.promise_["statement"]


def test_a_loaded_model_decides_alike_and_can_be_cloned_and_refitted(rows, tmp_path):
    texts, labels = rows(800)
    (stop_list := tmp_path / "stop.txt").write_text(texts[0])
    estimator = TextClassifier(stopwords=stop_list, max_error=0.1, confidence="90%", seed=3).fit(texts, labels)
    estimator.save(tmp_path / "model")
    stop_list.unlink()
    loaded, new = lexchain.load(tmp_path / "model"), rows(200, seed=1)[0]
    for twin in (loaded, clone(loaded).fit(texts, labels), pickle.loads(pickle.dumps(loaded))):
        assert twin.promise_ == estimator.promise_ and twin.decide(new).equals(estimator.decide(new))


@pytest.mark.parametrize(
    "change",
    [{"threshold": -1}, {"threshold": float("nan")}, {"max_error": 0}, {"batch": "\x1b[2J"}, {"calibration_rows": 3}],
)
def test_damaged_terms_are_refused(promised_file, tmp_path, change):
    with zipfile.ZipFile(promised_file) as source, zipfile.ZipFile(tmp_path / "bad", "w") as target:
        manifest = json.loads(source.read("manifest.json"))
        manifest["promise"] |= change
        for name in source.namelist():
            target.writestr(name, json.dumps(manifest) if name == "manifest.json" else source.read(name))
    with pytest.raises(LexchainError, match="damaged"):
        lexchain.load(tmp_path / "bad")


@pytest.mark.parametrize("damage", [lambda a: a[:-1], lambda a: -a, lambda a: a / 1, lambda a: a * 0])
def test_a_damaged_reference_is_refused(promised, tmp_path, damage):
    promise = promised.model_.promise
    reference = Evidence(promise.reference.confidence, damage(promise.reference.familiarity))
    save_model(replace(promised.model_, promise=replace(promise, reference=reference)), tmp_path / "bad")
    with pytest.raises(LexchainError, match="damaged"):
        lexchain.load(tmp_path / "bad")


def test_the_risk_coverage_curve_of_a_worked_example():
    confidence, right = np.array([0.9, 0.5, 0.7, 0.7]), np.array([True, False, False, True])
    curve = [[0.9, 0.7, 0.5], [0.25, 0.75, 1], [0, 1 / 3, 0.5]]
    np.testing.assert_allclose(metrics.risk_coverage(confidence, right), curve)
    assert metrics.risk_coverage_area(confidence, right) == pytest.approx(0.5 / 3 + 0.25 * 0.5)


@pytest.mark.parametrize("count", [0, 7, 40])
def test_the_interval_matches_scipy(count):
    assert metrics.exact_interval(count, 40) == pytest.approx(tuple(binomtest(count, 40).proportion_ci()))
