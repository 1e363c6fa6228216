"""Other columns, row weights and balancing."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import cross_val_score
from sklearn.svm import LinearSVC

from lexchain import LexchainError, TextClassifier, load
from lexchain.plugin import Representation


def survey(count, seed=0):
    """The texts say nothing, and each other column but `noise` and `id` hints at the label."""
    random = np.random.default_rng(seed)
    labels = random.integers(2, size=count)
    hints = np.where(random.random((3, count)) < 0.9, labels, 1 - labels)
    return pd.DataFrame(
        {
            "text": [f"answer {a} {b}" for a, b in random.integers(40, size=(count, 2))],
            "question": np.array(["What was good?", "What was bad?"])[hints[0]],
            "age": (20 + 30 * hints[1] + 30 * random.random(count)).round(1),
            "job": [f"{['chief', 'junior'][hint]} clerk {n % 60}" for n, hint in enumerate(hints[2])],
            "noise": random.choice(list("abcdef"), count),
            "id": [f"R {n:05}" for n in range(count)],
            "copy": labels,
        }
    ), labels


@pytest.mark.parametrize("column", ["question", "age", "job"])
def test_a_category_a_number_or_a_second_text_teaches(column):
    assert TextClassifier(context=column).fit(*survey(400)).score(*survey(400, 1)) > 0.8


def test_noise_is_left_out():
    model = TextClassifier(context=["noise", "question"]).fit(*survey(400)).model_
    assert [column["name"] for column in model.predictor.representation.parts[-1].columns_] == ["question"]


@pytest.mark.parametrize(("column", "said"), [("id", "identifier"), ("copy", "gives the label away")])
def test_an_odd_column_is_pointed_out(column, said, caplog):
    TextClassifier(context=["question", "age", "job", "noise", column]).fit(*survey(150))
    assert [said in text and repr(column) in text for text in caplog.messages if "context" in text] == [True]


def test_a_model_remembers_its_context(cli, write_csv, tmp_path):
    (frame, labels), model = survey(400), tmp_path / "model"
    frame.assign(label=labels).to_csv(tmp_path / "data.csv", index=False)
    cli("train", tmp_path / "data.csv", "--context", "question", "--context", "age", "-o", model)
    assert (
        load(model)
        .decide(frame)["confidence"]
        .equals(TextClassifier(context=["question", "age"]).fit(frame, labels).decide(frame)["confidence"])
    )
    done = cli("predict", model, write_csv("a.csv", text=["answer"], age=[3]))
    assert done.code == 2 and "question" in done.err
    odd = write_csv("b.csv", text=["answer", "answer", ""], question=["", "New?", "What was bad?"], age=["", "old", 70])
    blank, unseen, empty = cli("predict", model, odd).out.splitlines()[1:]
    assert blank.split(",")[3] == unseen.split(",")[3] != "" and empty.endswith(",70,,")
    assert "--context" in cli("explain", model, "answer").err
    done = cli("explain", model, "answer", "--context", "question=What was bad?", "--context", "age=", "--json")
    assert json.loads(done.out)["words_for"][0]["word"] == "question=What was bad?"


def test_drift_and_seals_see_the_context():
    model, frame = TextClassifier(context="question", max_error=0.2).fit(*survey(1000)), survey(500, 1)[0]
    assert "accept" in model.decide(frame)["decision"].to_list()
    other = frame.assign(question="Anything else?")
    assert "accept" not in model.decide(other)["decision"].to_list()
    assert model.sample(frame, 5)["batch"][0] != model.sample(other, 5)["batch"][0]


def test_a_plugin_reads_the_columns_in_every_fold():
    class Ages(Representation):
        uses_columns = True

        def transform(self, corpus):
            return np.array(corpus.columns["age"], float)[:, None] / 25 - 2

    model = TextClassifier(representation=Ages, context="age")
    assert cross_val_score(model, *survey(200), cv=2).min() > 0.75
    assert model.fit(*survey(50)).model_.chain.representation == "ages"


@pytest.mark.parametrize("several", [False, True])
@pytest.mark.parametrize("classifier", ["svm", "logreg", "nb", "knn", "ensemble", "sklearn(RidgeClassifier)"])
def test_the_heavier_rows_win(classifier, several):
    texts, labels = ["red", "red", "blue", "blue"], [[label] if several else label for label in "abba"]
    for weights in ([9, 1, 9, 1], [1, 9, 1, 9]):
        model = TextClassifier(classifier=classifier).fit(texts, labels, weights)
        assert list(model.predict(["red", "blue"])) == labels[weights.index(9) :: 2]


def test_weights_and_balance_reach_the_svm_as_in_scikit_learn(rows):
    texts, labels = rows(200)
    labels = np.where(np.array(labels) == "travel", "billing", labels)
    weights = np.random.default_rng(0).uniform(0.2, 3, 200)
    for ours, given, theirs in [(None, 100 * weights, weights / weights.mean()), ("balanced", None, None)]:
        model = TextClassifier(classifier="svm(tol=0.0001)", class_weight=ours).fit(texts, labels, given)
        found = model.model_.answer(texts)
        if theirs is None:
            classes, counts = np.unique(labels, return_inverse=True, return_counts=True)[1:]
            theirs = 1 / counts[classes]
            theirs /= np.sqrt(np.mean(theirs**2))
        oracle = LinearSVC(C=0.5, tol=1e-6).fit(found.features.tocsr(), labels, theirs)
        assert np.allclose(found.scores, oracle.decision_function(found.features.tocsr()), atol=0.01)


def test_a_promise_counts_each_row_once(rows):
    model = TextClassifier(max_error=0.1).fit(*rows(500), np.arange(500) % 7 + 1)
    assert model.promise_["calibration_rows"] == 500


@pytest.mark.parametrize(
    ("settings", "weights", "said"),
    [
        ({"classifier": "sklearn(KNeighborsClassifier(n_neighbors=1))"}, [1, 2], "cannot take row weights"),
        ({}, [1, -2], "row 2 has the weight '-2'"),
        ({"class_weight": {"c": 2}}, None, "class_weight"),
        ({"class_weight": {"a": "high"}}, None, "class_weight"),
        ({"class_weight": "even"}, None, "class_weight"),
    ],
)
def test_bad_weights_are_refused(settings, weights, said):
    with pytest.raises(LexchainError, match=said):
        TextClassifier(**settings).fit(["red", "blue"], ["a", "b"], weights)
