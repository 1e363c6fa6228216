import io
import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.sparse import csr_array

from lexchain import LexchainError, TextClassifier, load
from lexchain.data.features import Features
from lexchain.plugin import Classifier
from lexchain.tables import read_codebook
from lexchain.tasks import lessons, sorting

BOOK = {
    "code": ["1", "11", "12", "2", "21", "99"],
    "name": ["Food", "Fruit", "Bread", "Travel", "Trains", "No answer"],
    "description": ["", "apples and pears", "", "", "", ""],
    "examples": ["", "", "a loaf | some rolls", "", "late\nrailway", ""],
    "parent": ["", "1", "1", "", "2", ""],
    "always": ["", "", "", "", "", "(blank); don't know"],
}


@pytest.fixture
def book(tmp_path):
    pd.DataFrame(BOOK).to_csv(tmp_path / "codes.csv", index=False)
    return tmp_path / "codes.csv"


@pytest.fixture
def model(book, cli, tmp_path):
    done = cli("train", "--codebook", book, "-o", tmp_path / "model")
    assert done.code == 0 and "a guess" in done.out, done.err
    return tmp_path / "model"


def test_a_code_book_alone_codes_with_names_and_rules(model, cli, write_csv):
    texts = ["two pears", "fresh rolls", "the railway", "", "Don't  KNOW!"]
    coded = pl.read_csv(io.StringIO(cli("predict", model, write_csv("new.csv", id=range(5), text=texts)).out))
    assert coded["predicted"].to_list() == [11, 12, 21, 99, 99]
    assert coded["predicted_name"].to_list() == ["Fruit", "Bread", "Trains", "No answer", "No answer"]
    assert coded["decision"].to_list() == [None, None, None, "rule", "rule"]
    assert coded["confidence"][:3].n_unique() == 3 and load(model).classes_.tolist() == ["11", "12", "21", "99"]
    assert "a guess" in cli("info", model).out and "11 Fruit" in cli("explain", model, "two pears").out
    assert "by rule" in cli("explain", model, "don't know").out


def test_evaluate_gives_names_and_each_level(model, cli, write_csv, tmp_path):
    test = write_csv("test.csv", text=["pears", "apples", "a loaf", "late"], label=["11", "bread", "Trains", "21.0"])
    found = json.loads(cli("evaluate", model, test, "--json", "--report", tmp_path / "report.html").out)
    assert [(level["codes"], level["accuracy"]) for level in found["levels"]] == [(3, 0.75), (4, 0.5)]
    assert found["per_class"]["12"]["name"] == "Bread" and "12 Bread" in cli("evaluate", model, test).out
    page = (tmp_path / "report.html").read_text("utf-8")
    assert 'id="levels"' in page and "21 Trains" in page


def test_a_heading_is_a_class_only_if_rows_use_it():
    model = TextClassifier(codebook=BOOK).fit(["something to eat", "plums"], [1, 11])
    assert model.classes_.tolist() == [1, 11, 12, 21, 99] and model.predict(["to eat", "rolls"]).tolist() == [1, 12]


def test_a_label_outside_the_book_names_its_row_and_the_nearest_code(book, cli, write_csv, tmp_path):
    data = write_csv("data.csv", text=["plums", "uncoded", "toast"], label=["11", "", "Braed"])
    done = cli("train", data, "--codebook", book, "-o", tmp_path / "model")
    assert done.code == 2 and "row 3" in done.err and "'12' (Bread)" in done.err


@pytest.mark.parametrize(
    ("columns", "said"),
    [
        ({"code": ["a", "b", "A"]}, "2 times"),
        ({"code": ["a", "b"], "parent": ["", "c"]}, "not a code"),
        ({"code": ["a", "b", "c"], "parent": ["b", "a", ""]}, "circle"),
        ({"code": ["a", "b"], "always": ["none", "None"]}, "both a and b"),
        ({"id": ["a", "b"]}, "needs a column `code`"),
        ({"code": [1, 2]}, "nothing to learn"),
        ({"code": ["a", "b"], "name": ["x"]}, "differ in length"),
    ],
)
def test_a_faulty_book_is_refused(columns, said):
    with pytest.raises(LexchainError, match=said):
        TextClassifier(codebook=columns).fit()


def test_a_code_with_nothing_to_teach_it_is_pointed_out(caplog):
    model = TextClassifier(codebook={"code": [1, 2, 3], "name": ["fruit", "", "trains"]}).fit(unlabelled=["a fruit"])
    assert "never be given: '2'" in caplog.text and model.predict(["train"]).tolist() == ["3"]


def test_books_from_pandas_and_r_are_read_as_the_clean_one(book, write_csv, tmp_path):
    pd.read_csv(book).to_csv(tmp_path / "pandas.csv", index=False)
    from_r = write_csv("r.csv", **{name.title(): [cell or "NA" for cell in cells] for name, cells in BOOK.items()})
    clean = read_codebook(book)
    for other in map(read_codebook, (tmp_path / "pandas.csv", from_r)):
        for ours, theirs in zip(clean.codes, other.codes, strict=True):
            assert (clean.lineage(ours.code), clean.lessons(ours)) == (other.lineage(ours.code), other.lessons(theirs))
            assert ours.always == theirs.always


def test_codes_of_one_name_are_told_apart_by_their_headings():
    book = {"code": [1, 19, 2, 29], "name": ["Food", "Other", "Travel", "Other"], "parent": [None, 1, None, 2]}
    assert TextClassifier(codebook=book).fit().predict(["travel", "food"]).tolist() == ["29", "19"]


def test_lessons_and_rules_never_back_a_promise(rows):
    texts, labels = rows(600)
    book = {"code": sorted(set(labels)), "examples": ["|".join(rows(50, n)[0]) for n in range(1, 5)]}
    book["always"] = ["|".join(texts[:100]), "", "", ""]
    assert TextClassifier(codebook=book, max_error=0.1).fit(texts, labels).promise_["calibration_rows"] == 500


def topics(count, seed, rates=None):
    """A book that names one word of each code's twelve, and texts of four of those words and two of no code."""
    random = np.random.default_rng(seed)
    words = np.array(["".join(w) for w in np.random.default_rng(7).choice(list("abdeiklmnorstu"), (400, 7))])
    codes = random.choice(6, count, p=rates)
    numbers = np.hstack(
        [codes[:, None] * 12 + random.integers(12, size=(count, 4)), random.integers(72, 400, (count, 2))]
    )
    return {"code": range(6), "name": words[:72:12]}, list(map(" ".join, words[numbers])), codes


class Centroid(Classifier):
    """Takes no weights."""

    def fit(self, features, labels):
        sums = features.tocsr().T @ np.eye(labels.max() + 1)[labels]
        self.means_ = sums / np.linalg.norm(sums, axis=0)

    def scores(self, features):
        return features @ self.means_


@pytest.mark.parametrize(
    ("classifier", "rates"), [("svm", None), (Centroid, None), ("svm", [0.6, 0.2, 0.08, 0.04, 0.04, 0.04])]
)
def test_unlabelled_texts_teach_what_names_cannot(classifier, rates):
    (book, unlabelled, _), (_, texts, codes) = topics(600, 0, rates), topics(300, 1, rates)
    model = TextClassifier(codebook=book, classifier=classifier)
    before = model.fit().score(texts, codes)
    assert before < 0.6 and model.fit(unlabelled=unlabelled).score(texts, codes) > before + 0.2


def test_order_copies_blanks_and_batches_change_nothing(monkeypatch):
    book, texts, _ = topics(200, 0)
    expected = TextClassifier(codebook=book).fit(unlabelled=texts).decide(texts)
    monkeypatch.setattr(sorting, "SCORES_AT_ONCE", 2**9)
    monkeypatch.setenv("LEXCHAIN_THREADS", "3")
    assert TextClassifier(codebook=book).fit(unlabelled=["", *texts[::-1], *texts]).decide(texts).equals(expected)


def test_a_large_file_is_sampled(monkeypatch):
    book, texts, _ = topics(500, 0)
    monkeypatch.setattr(lessons, "MOST_TEXTS", 150)
    assert 50 < TextClassifier(codebook=book).fit(unlabelled=texts).model_.rows <= 156


def test_the_first_ranking_is_by_the_cosine_about_the_mean(monkeypatch):
    matrix = np.random.default_rng(0).random((43, 9), np.float32)
    monkeypatch.setattr(sorting, "HOLDS", ())
    ranking = sorting.sort_rows(Features.of(matrix), csr_array(np.eye(3, dtype=np.float32)))
    centred = matrix - matrix[3:].mean(axis=0)
    scores = centred[3:] @ centred[:3].T / np.linalg.norm(centred[:3], axis=1)
    assert np.array_equal(ranking.codes, np.argsort(-scores))
    assert np.corrcoef(ranking.scores.ravel(), -np.sort(-scores).ravel())[0, 1] > 0.99999


def test_such_a_model_can_be_certified_also_with_several_codes(cli, write_csv, tmp_path):
    book, texts, codes = topics(1500, 0)
    book, answers = write_csv("codes.csv", code=book["code"], title=book["name"]), write_csv("answers.csv", text=texts)
    for flags in [], ["--split", "|"]:
        assert cli("train", "--codebook", book, "--unlabelled", answers, *flags, "-o", tmp_path / "model").code == 0
        drawn = (model := load(tmp_path / "model")).sample(texts, 300)
        certified = model.certify(drawn.with_columns(label=codes[drawn["row"].to_numpy() - 1]), 0.1)
        assert model.model_.labels.several == bool(flags) and certified.promise_["expected_share"] > 0.5
