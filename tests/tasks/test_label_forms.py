"""Labels as exports and libraries hand them over."""

import json

import numpy as np
import pandas as pd
import pytest

from lexchain import LexchainError, TextClassifier, load

TEXTS = ["red apple", "green pear", "red cherry", "green lime", "blue plum", "blue berry"]


@pytest.fixture
def trained(cli, tmp_path):
    def train(file, *flags):
        done = cli("train", file, *flags, "-o", tmp_path / "model")
        assert done.code == 0, done.err
        return load(tmp_path / "model"), done.err

    return train


def test_a_list_of_one_label_is_that_label_and_an_empty_one_is_none(trained, save):
    labels = [["r"], ["g"], "r", ["g"], [], []]
    lines = (json.dumps({"text": text, "label": label}) for text, label in zip(TEXTS, labels, strict=True))
    model, notices = trained(save("\n".join(lines), "data.jsonl"))
    assert model.predict(["red", "green"]).tolist() == ["r", "g"] and "skipped 2 row(s) with no label" in notices


@pytest.mark.parametrize(
    ("labels", "classes"),
    [
        (["110.0", "120", "110", "120.0", "7.0", "7.0"], ["110", "120", "7"]),
        (["1.10", "1.1", "1.10", "1.1", "1.0", "1.0"], ["1.0", "1.1", "1.10"]),
    ],
)
def test_a_point_and_zero_are_dropped_only_among_whole_numbers(labels, classes, trained, write_csv):
    assert trained(write_csv("data.csv", text=TEXTS, label=labels))[0].classes_.tolist() == classes


def test_leading_zeros_make_two_classes_and_a_notice(trained, write_csv):
    model, notices = trained(write_csv("data.csv", text=TEXTS, label=["0110", "110", "7"] * 2))
    assert model.classes_.tolist() == ["0110", "110", "7"] and "spreadsheet" in notices


def test_continuous_labels_are_refused_and_short_codes_are_not():
    with pytest.raises(LexchainError, match="continuous"):
        TextClassifier().fit(TEXTS, np.random.default_rng(0).random(6))
    assert TextClassifier().fit(TEXTS, [1.5, 2.5, 1.5, 2.5, 3.0, 3.0]).predict(["blue"]).tolist() == [3.0]


def test_scores_for_pairs_are_not_read_as_scores_for_classes():
    model = TextClassifier(classifier="sklearn(SVC(decision_function_shape=ovo))").fit(TEXTS, list("rgrgbb"))
    assert model.predict(TEXTS).tolist() == list("rgrgbb")


def test_a_model_remembers_its_text_columns(trained, write_csv, cli, tmp_path):
    trained(write_csv("data.csv", answer=TEXTS, label=list("rgrgbb")), "--text", "answer")
    new = write_csv("new.csv", text=["red"], answer=["blue"])
    done = cli("predict", tmp_path / "model", new)
    assert "red,blue,b," in done.out and "trained on the text" not in done.err
    done = cli("predict", tmp_path / "model", new, "--text", "text")
    assert "red,blue,r," in done.out and "trained on the text in 'answer'" in done.err


def test_decide_gives_a_pandas_frame_with_the_inputs_index():
    model = TextClassifier().set_output(transform="pandas").fit(TEXTS, list("rgrgbb"))
    decided = model.decide(pd.Series(["blue", "red"], index=["x", "y"]))
    assert decided["predicted"].to_dict() == {"x": "b", "y": "r"}


@pytest.mark.parametrize("dtype", [int, float, "Int64"])
def test_codes_from_a_file_are_scored_against_a_numeric_column(dtype, trained, write_csv):
    model = trained(write_csv("data.csv", text=TEXTS, label=[1, 2, 1, 2, 30, 30]))[0]
    assert model.score(TEXTS, pd.Series([1, 2, 1, 2, 30, 1], dtype=dtype)) == 5 / 6
