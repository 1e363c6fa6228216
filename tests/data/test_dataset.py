import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexchain import LexchainError, TextClassifier, TextFeatures, load
from lexchain.data.dataset import Dataset
from lexchain.data.labels import NONE, Labels


def test_rows_without_a_group_are_not_related():
    rows = Dataset.of(list("abcdef"), [0, 1] * 3, ["a", "", "", None, float("nan"), "a"])
    assert rows.units.tolist() == [0, 1, 2, 3, 4, 0]


def test_skipped_rows_keep_the_places_of_the_others():
    rows = Dataset.of(["a", " ", "c", "d", "e"], ["x", "z", None, "", "y"])
    assert (rows.texts, rows.places.tolist(), rows.labels.spelled) == (["a", "e"], [0, 4], ["x", "y"])


def test_a_class_that_is_spelled_just_so_wins():
    labels = Labels(np.array(["a", "A", "B", ""], object))
    assert labels.number(["a", "A", " b", "c", ""]).tolist() == [0, 1, 2, NONE, NONE]


@given(st.lists(st.text("aAb ", max_size=3), min_size=1), st.randoms())
def test_the_classes_do_not_depend_on_the_order_of_the_rows(values, random):
    classes = Labels.learn(values).spelled
    random.shuffle(values)
    assert Labels.learn(values).spelled == classes
    assert len(classes) == len({" ".join(value.lower().split()) for value in values} - {""})


def test_python_and_the_command_line_learn_the_same_from_untidy_rows(cli, example, write_csv, tmp_path):
    texts = [f"\xa0{text} " if row % 3 else text for row, text in enumerate(example[0])] + [" "]
    labels = [("", f"{label.upper()} ", label, label)[row % 4] for row, label in enumerate(example[1])] + ["other"]
    cli("train", write_csv("untidy.csv", text=texts, label=labels), "-o", tmp_path / "model")
    fitted = TextClassifier().fit(texts, labels)
    assert list(fitted.classes_) == sorted(set(example[1]))
    assert fitted.decide(example[0]).equals(load(tmp_path / "model").decide(example[0]))


def test_float_labels_are_known_to_certify(rows, caplog):
    (texts, labels), (batch, truth) = rows(500), rows(400, seed=1)
    codes = {name: float(number) for number, name in enumerate(sorted(set(labels)), 110)}
    model = TextClassifier().fit(texts, [codes[label] for label in labels])
    sample = model.sample(batch, n=300)
    sample = sample.with_columns(label=pl.Series([codes[truth[row - 1]] for row in sample["row"]]))
    assert model.certify(sample, 0.2).promise_["expected_share"] > 0.5
    assert not caplog.records


def test_a_transformer_gives_a_row_for_each_text_also_if_it_has_no_label():
    texts, labels = ["a b", "", "b c", "c c"], ["x", "y", None, "y"]
    transformer = TextFeatures(representation="bow")
    assert transformer.fit_transform(texts, labels).tolist() == [[1, 1, 0], [0, 0, 0], [0, 1, 1], [0, 0, 2]]


def test_a_wrong_value_is_named_by_its_row():
    with pytest.raises(LexchainError, match="at index 1 is of type int"):
        Dataset.of(["a", 7], ["x", "y"])
