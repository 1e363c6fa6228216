import io
import json
import pickle

import numpy as np
import polars as pl
import pytest
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_predict
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.svm import LinearSVC

from lexchain import TextClassifier, TextFeatures, load
from lexchain.contracts.chooser import Chooser
from lexchain.data import codesets
from lexchain.model import model as engine
from lexchain.plugin import Classifier, Representation
from lexchain.tasks import predict
from lexchain.validation.metrics import calibration_error


class Centroid(Classifier):
    """Knows nothing of several codes."""

    def fit(self, features, labels):
        members = np.eye(labels.max() + 1)[labels]
        self.means_ = features.tocsr().T @ (members / members.sum(axis=0))

    def scores(self, features):
        return features @ self.means_


def marks(labels, model):
    return MultiLabelBinarizer(classes=model.classes_).fit_transform(labels)


@pytest.mark.parametrize(
    "classifier",
    ["svm", "logreg", "nb", "nb(variant=complement)", "knn", "ensemble", "sklearn(RidgeClassifier)", Centroid],
)
def test_every_classifier_learns_and_is_saved(classifier, answers, tmp_path):
    model = TextClassifier(classifier=classifier, representation="wvtf").fit(*answers(300))
    texts, labels = answers(200, 1)
    assert metrics.f1_score(marks(labels, model), marks(model.predict(texts), model), average="micro") > 0.7
    model.save(tmp_path / "model")
    assert load(tmp_path / "model", [Centroid]).decide(texts, wide=True).equals(model.decide(texts, wide=True))


def test_the_native_svm_is_scikit_learns_one_against_the_rest(answers):
    texts, labels = answers(150)
    model = TextClassifier(classifier="svm(tol=0.0001)").fit(texts, labels)
    found = model.model_.answer(texts)
    oracle = OneVsRestClassifier(LinearSVC(C=0.5, tol=1e-6)).fit(found.features.tocsr(), marks(labels, model))
    assert np.allclose(found.scores, oracle.decision_function(found.features.tocsr()), atol=0.01)


def test_a_representation_is_given_each_rows_rarest_code():
    class Spy(Representation):
        def fit(self, corpus, labels):
            self.labels_ = labels

        def transform(self, corpus):
            return np.ones((len(corpus), 1))

    fitted = TextFeatures(representation=Spy).fit(list("wxyz"), [["a"], ["a", "b"], ["a", "c", "b"], []])
    assert fitted.features_.representation.labels_.tolist() == [0, 1, 2, 0]


def test_neither_batches_nor_threads_change_a_result(coder, answers, monkeypatch):
    texts = [*answers(60, 1)[0], "", "ЖЖЖ"]
    whole = coder.decide(texts, wide=True)
    monkeypatch.setattr(engine, "BATCH_ROWS", 7)
    for threads in ("1", "3"):
        monkeypatch.setenv("LEXCHAIN_THREADS", threads)
        assert TextClassifier().fit(*answers(600)).decide(texts, wide=True).equals(whole)
    assert coder.predict([]) == [] and coder.predict_proba([]).shape == (0, 5)


def test_the_scores_are_scikit_learns(coder, answers, scores):
    texts, labels = answers(300, 1)
    labels = [row[:1] if number % 4 else row for number, row in enumerate(labels)]
    found, both = scores(coder, texts, labels), (marks(labels, coder), marks(coder.predict(texts), coder))
    for key, average in [("micro_f1", "micro"), ("macro_f1", "macro"), ("sample_f1", "samples")]:
        assert found[key] == pytest.approx(metrics.f1_score(*both, average=average))
    assert found["accuracy"] == pytest.approx(metrics.accuracy_score(*both)) == coder.score(texts, labels)
    assert [row["recall"] for row in found["per_class"].values()] == pytest.approx(
        metrics.recall_score(*both, average=None)
    )


def test_chances_and_confidence_are_calibrated(coder, answers, scores):
    texts, labels = answers(3000, 1)
    assert scores(coder, texts, labels)["calibration_error"] < 0.05
    assert max(map(calibration_error, coder.predict_proba(texts).T, marks(labels, coder).T)) < 0.03


@pytest.mark.parametrize("allows_none", [False, True])
def test_the_choosers_loops_agree_with_plain_numpy(allows_none):
    random = np.random.default_rng(0)
    has = random.random((500, 12)) < 0.1
    has[:, 0] |= ~has.any(axis=1) & (not allows_none)
    scores, truth = (has - 0.7 + random.normal(0, 0.4, has.shape)), codesets.from_pairs(*has.nonzero(), len(has))
    chooser = Chooser.learn(truth, scores, truth)
    choice = chooser.choose(scores)
    own = np.arcsinh(np.take_along_axis(scores, choice.candidates, 1) / chooser.unit)
    rank, rate = np.arange(own.shape[1]), chooser.rates[choice.candidates]
    bends = [(own + bend).clip(0) for bend in (0.7, 0.3, -0.2)]
    crowd = (own + 0.5).clip(0).sum(axis=1, keepdims=True)
    terms = [1, own, *bends, own[:, :1], own[:, 1:2], rank == 0, rank == 1, rank**0.5, rate, rate * own, crowd]
    odds = chooser.offsets[choice.candidates] + sum(map(np.multiply, terms, chooser.coefficients))
    assert np.allclose(choice.chances, 1 / (1 + np.exp(-odds)))
    taken = choice.chances >= chooser.thresholds[choice.candidates]
    taken[np.arange(len(taken)), choice.chances.argmax(axis=1)] |= not allows_none
    assert np.array_equal(choice.codes, codesets.from_pairs(taken.nonzero()[0], choice.candidates[taken], len(has)))
    assert np.allclose(choice.whole, np.abs(~taken - choice.chances).prod(axis=1) * np.exp(-chooser.missed))


@pytest.mark.parametrize(
    "labels", [[["a", "b"], ["a", "c"]] * 20, [["a", "b"], ["a"]] * 20, [["a", "b"], []] * 20, [["a"], ["b"]]]
)
def test_a_code_on_every_row_and_other_small_cases(labels, tmp_path):
    texts = [f"{['sunny warm', 'rainy cold'][number % 2]} {number}" for number in range(len(labels))]
    TextClassifier().fit(texts, labels).save(tmp_path / "model")
    assert load(tmp_path / "model").predict(["sunny warm", "rainy cold"]) == labels[:2]


def test_a_file_is_streamed_joined_or_wide(coder, coder_file, answers, cli, write_csv, monkeypatch):
    texts = [*answers(50, 1)[0], ""]
    monkeypatch.setattr(predict, "PART_ROWS", 8)
    done = cli("predict", coder_file, write_csv("new.csv", id=range(51), text=texts), "--wide")
    table = pl.read_csv(io.StringIO(done.out), schema_overrides={"predicted": pl.String})
    given = coder.predict(texts[:-1])
    assert table["predicted"].to_list() == [*("|".join(row) for row in given), None]
    assert np.array_equal(table.select("^has_.*$")[:-1], marks(given, coder))
    assert np.allclose(table.select("^probability_.*$")[:-1], coder.predict_proba(texts[:-1]), atol=1e-4)


def test_a_promise_counts_the_whole_set(answers, scores):
    model = TextClassifier(max_error="10%").fit(*answers(1000))
    found = scores(model, *answers(2000, 1))
    assert found["accepted_share"] > 0.5 and found["accepted_error"] < 0.1 and found["drift"] == "not_detected"
    strange = [f"{text.split()[0]} quokka {number}" for number, text in enumerate(answers(300, 2)[0])]
    assert set(model.decide(strange)["decision"]) == {"review"}


def test_sample_and_certify(coder_file, answers, cli, write_csv, tmp_path):
    texts, labels = answers(1500, 1)
    batch, sample, certified = write_csv("batch.csv", text=texts), tmp_path / "sample.csv", tmp_path / "certified"
    assert cli("sample", coder_file, batch, "-n", 400, "-o", sample).code == 0
    drawn = pl.read_csv(sample, infer_schema=False)
    drawn.with_columns(label=pl.Series(" | ".join(labels[int(row) - 1][::-1]) for row in drawn["row"])).write_csv(
        sample
    )
    done = cli("certify", coder_file, sample, "--max-error", "10%", "-o", certified)
    assert done.code == 0, done.err
    coded = pl.read_csv(io.StringIO(cli("predict", certified, batch).out), infer_schema=False)
    wrong = (coded["predicted"] != pl.Series(map("|".join, labels))).filter(coded["decision"] == "accept")
    assert len(wrong) > 500 and wrong.mean() < 0.1


def test_python_certifies_lists(coder, answers):
    texts, labels = answers(1500, 1)
    drawn = coder.sample(texts, 400)
    certified = coder.certify(drawn.with_columns(label=pl.Series([labels[row - 1] for row in drawn["row"]])), 0.1)
    assert (certified.decide(texts)["decision"] == "accept").mean() > 0.4


def test_each_code_is_explained_by_its_own_words(cli, tmp_path):
    topics = {"price": "expensive", "staff": "rude", "wait": "slow"}
    labels = [[a] if a == b else [a, b] for a in topics for b in topics] * 5
    texts = [f"it was {' and '.join(topics[code] for code in row)} {number}" for number, row in enumerate(labels)]
    TextClassifier().fit(texts, labels).save(tmp_path / "model")
    result = json.loads(cli("explain", tmp_path / "model", "so rude, so expensive", "--json").out)
    assert {one["code"]: one["words_for"][0]["word"] for one in result["codes"]} == {
        "price": "expensive",
        "staff": "rude",
    }
    shown = cli("explain", tmp_path / "model", "so rude, so expensive").out
    assert "For price (" in shown and "For staff (" in shown and "without it: price" in shown


def test_it_works_in_scikit_learns_tools(coder, answers):
    texts, labels = answers(120)
    y, model = marks(labels, coder), TextClassifier(representation="wvtf")
    for scoring in (None, "f1_micro", "roc_auc"):
        search = GridSearchCV(model, {"classifier": ["svm"]}, scoring=scoring, cv=2, error_score="raise")
        assert search.fit(texts, y).best_score_ > 0.3
    assert cross_val_predict(model, texts, y, cv=2).shape == y.shape
    assert pickle.loads(pickle.dumps(coder)).predict(texts) == coder.predict(texts)
    pipeline = make_pipeline(TextFeatures(representation="wvtf"), OneVsRestClassifier(LogisticRegression(C=100)))
    assert pipeline.fit(texts, y).score(texts, y) > 0.9


def test_the_report_pairs_missed_codes_with_wrong_ones(cli, write_csv, tmp_path):
    texts, labels = ["red", "green", "blue", "red green"], ["r", "<g>", "b", "r|<g>"]
    cli("train", write_csv("a.csv", text=texts * 9, label=labels * 9), "--split", "|", "-o", tmp_path / "model")
    test = write_csv("b.csv", text=[*texts, ""], label=["b", "<g>|b", "b", "r", "r"])
    found = json.loads(cli("evaluate", tmp_path / "model", test, "--json", "--report", tmp_path / "report.html").out)
    pairs = {(row["label"], row["predicted"]) for row in found["confusions"]}
    assert pairs == {("b", "r"), ("b", "(none)"), ("(none)", "<g>"), ("r", "(none)")}
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "Micro F1" in page and "<b>&lt;g&gt;</b>" in page and "<g>" not in page
    assert "Given wrongly" in cli("evaluate", tmp_path / "model", test).out
