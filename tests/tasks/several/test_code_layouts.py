"""The same codes in any layout give the same model, and a layout that is in doubt is refused."""

import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.sparse import csr_array

from lexchain import LexchainError, TextClassifier, load

CODES = ["12", "3", "7", "price", "staff"]


def in_columns(labels, blank=""):
    return {f"code_{n}": [row[n] if n < len(row) else blank for row in labels] for n in range(3)}


def as_marks(labels, yes="1", no="0"):
    return {f"has_{code}": [yes if code in row else no for row in labels] for code in reversed(CODES)}


CSV_LAYOUTS = {
    "bar": (lambda y: {"label": ["|".join(row) for row in y]}, ["--split", "|"]),
    "loose": (lambda y: {"label": ["; ".join([*row[::-1], row[0]]) + ";" for row in y]}, ["--split", ";"]),
    "space": (lambda y: {"label": [" ".join(row) for row in y]}, ["--split", " "]),
    "pandas lists": (lambda y: {"label": list(map(str, y))}, []),
    "columns": (in_columns, ["--label", "code_0", "--label", "code_1", "--label", "code_2"]),
    "columns from R": (lambda y: in_columns(y, "NA"), ["--label", "code_*"]),
    "0 and 1": (as_marks, ["--label", "has_*"]),
    "true and false": (lambda y: as_marks(y, "TRUE", "FALSE"), ["--label", "has_*"]),
    "formatted": (lambda y: as_marks(y, "1.00", "0.00"), ["--label", "has_*"]),
    "crosses": (lambda y: as_marks(y, "x", ""), ["--label", "has_*"]),
}


@pytest.fixture(scope="module")
def small(answers):
    texts, labels = answers(90)
    new = answers(30, 1)[0]
    return texts, labels, new, TextClassifier().fit(texts, labels).predict_proba(new)


@pytest.mark.parametrize("name", [*CSV_LAYOUTS, "jsonl", "parquet", "fastText"])
def test_every_file_layout_gives_the_same_model(name, small, cli, write_csv, save, tmp_path):
    (texts, labels, new, expected), flags = small, []
    pairs = list(zip(texts, labels, strict=True))
    if name == "jsonl":
        file = save("\n".join(json.dumps({"text": text, "label": row}) for text, row in pairs), "data.jsonl")
    elif name == "parquet":
        pl.DataFrame({"text": texts, "label": labels}).write_parquet(file := tmp_path / "data.parquet")
    elif name == "fastText":
        file = save("".join(f"{''.join(f'__label__{c} ' for c in row)}{text}\n" for text, row in pairs), "data.txt")
    else:
        columns, flags = CSV_LAYOUTS[name]
        file = write_csv("data.csv", text=texts, **columns(labels))
    done = cli("train", file, *flags, "-o", tmp_path / "model")
    assert done.code == 0, done.err
    model = load(tmp_path / "model")
    assert model.classes_.tolist() == CODES and np.array_equal(model.predict_proba(new), expected)
    scores = json.loads(cli("evaluate", tmp_path / "model", file, "--json").out)
    assert scores["micro_f1"] > 0.95 and set(scores["per_class"]) == set(CODES)


def matrix(labels):
    return np.array([[code in row for code in CODES] for row in labels], int)


@pytest.mark.parametrize(
    ("form", "kind"),
    [
        (lambda y: list(map(set, y)), set),
        (lambda y: list(map(tuple, y)), list),
        (pd.Series, list),
        (pl.Series, list),
        (matrix, np.ndarray),
        (lambda y: matrix(y).tolist(), np.ndarray),
        (lambda y: list(matrix(y)), np.ndarray),
        (lambda y: csr_array(matrix(y)), np.ndarray),
        (lambda y: pd.DataFrame(matrix(y) > 0, columns=CODES), np.ndarray),
        (lambda y: pl.DataFrame(matrix(y), CODES), np.ndarray),
    ],
)
def test_python_takes_any_form_and_answers_in_kind(form, kind, small):
    texts, labels, new, expected = small
    model = TextClassifier().fit(texts, form(labels))
    assert np.array_equal(model.predict_proba(new), expected)
    assert type(model.predict(new)[0]) is kind and model.score(texts, form(labels)) > 0.9


def test_two_one_hot_lists_are_a_matrix():
    model = TextClassifier().fit(["good day", "bad night", "good one", "bad two"], [[1, 0], [0, 1]] * 2)
    assert model.predict(["good"]).tolist() == [[1, 0]]


@pytest.mark.parametrize(
    "labels", [np.array([[0, 2], [1, 0]]), pd.DataFrame([[1, None], [0, 1]], dtype="Int64"), [[["a"]], ["b"]]]
)
def test_other_tables_of_labels_are_refused(labels):
    with pytest.raises(LexchainError, match="only 0 and 1|text or a number"):
        TextClassifier().fit(["one", "two"], labels)


@pytest.mark.parametrize("joiner", [";", "|", ",", " / ", "+"])
def test_joined_codes_name_both_ways_on(joiner, small, cli, write_csv, tmp_path):
    file = write_csv("data.csv", text=small[0], label=[joiner.join(row) for row in small[1]])
    done = cli("train", file, "-o", tmp_path / "model")
    assert done.code == 2 and f'--split "{joiner.strip()}"' in done.err and "--split none" in done.err
    assert cli("train", file, "--split", "none", "-o", tmp_path / "model").code == 0
    assert len(load(tmp_path / "model").classes_) > len(CODES)


@pytest.mark.parametrize(
    "classes", [["Sales", "Other", "Sales / Other"], ["HEAD,NEC", "ARM,NEC", "BRAIN"], ["R&D", "Q&A", "C++"]]
)
def test_a_class_with_a_separator_in_its_name_is_one_class(classes, small, cli, write_csv, tmp_path):
    assert cli("train", write_csv("data.csv", text=small[0], label=classes * 30), "-o", tmp_path / "model").code == 0
    assert load(tmp_path / "model").classes_.tolist() == sorted(classes)


def test_marks_that_are_not_0_and_1_never_become_codes(small, cli, write_csv, tmp_path):
    stray = as_marks(small[1])
    stray["has_7"][4] = "9"
    for columns, said in [(stray, "row 5 has '9' for the code '7'"), (as_marks(small[1], "1", "2"), "has '2'")]:
        done = cli("train", write_csv("a.csv", text=small[0], **columns), "--label", "has_*", "-o", tmp_path / "model")
        assert done.code == 2 and said in done.err


@pytest.mark.parametrize("flags", [[], ["--blank", "none"]])
def test_a_row_gets_no_code_only_if_training_had_such_rows(flags, answers, cli, write_csv, tmp_path):
    texts, labels = answers(300, least=0)
    file = write_csv("data.csv", text=texts, label=["|".join(row) for row in labels])
    cli("train", file, "--split", "|", *flags, "-o", tmp_path / "model")
    given = load(tmp_path / "model").predict([text for text, row in zip(*answers(200, 1, 0), strict=True) if not row])
    assert np.mean([not row for row in given]) > 0.6 if flags else all(given)
    scores = json.loads(cli("evaluate", tmp_path / "model", file, "--json").out)
    assert scores["rows"] == (300 if flags else sum(map(bool, labels)))
