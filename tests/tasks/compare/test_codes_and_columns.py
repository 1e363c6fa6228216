"""Several codes a row, code books, context and weights."""

import json
import shlex

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import f1_score
from sklearn.preprocessing import MultiLabelBinarizer

from lexchain import LexchainError, TextClassifier, compare

QUICK = ("--representation", "wvtf", "--folds", 2)


@pytest.fixture
def survey(example):
    """Each answer joins one or two tickets, and its `desk` hints at the first code."""
    random, (texts, labels) = np.random.default_rng(0), example
    picks = [[row, *random.integers(0, 270, row % 2)] for row in random.permutation(270)]
    return pl.DataFrame(
        {
            "text": [" ".join(texts[row] for row in rows) for rows in picks],
            "codes": [";".join(sorted({labels[row] for row in rows})) for rows in picks],
            "first": [labels[rows[0]] for rows in picks],
            "second": [labels[rows[-1]] for rows in picks],
            "desk": [labels[rows[0]][0] if random.random() < 0.6 else "x" for rows in picks],
            "weight": random.integers(1, 9, 270),
        }
    )


@pytest.fixture
def files(survey, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    codes = sorted(set(survey["first"]))
    book = {
        "code": codes,
        "name": [f"about {code}" for code in codes],
        "always": ["zzz|(blank)"] + [""] * (len(codes) - 1),
    }
    pl.DataFrame(book).write_csv("book.csv")
    ruled = survey[:3].with_columns(text=pl.Series(["zzz", "ZZZ!", ""]), codes=pl.lit(codes[0]), first=pl.lit(codes[0]))
    pl.concat([survey[:200], ruled[:2]]).write_csv("train.csv")
    pl.concat([survey[200:], ruled]).drop("weight").write_csv("test.csv")


@pytest.mark.parametrize(
    "flags",
    [
        ("--label", "codes", "--split", ";", "--blank", "none", "--context", "desk", "--codebook", "book.csv"),
        ("--label", "first", "--label", "second", "--weight", "weight", "--max-error", "60%"),
        ("--label", "first", "--codebook", "book.csv", "--weight", "weight", "--balance", "--context", "desk"),
    ],
)
def test_the_winners_command_gives_the_model_that_was_scored(cli, compared, files, flags):
    summary = compared("train.csv", *flags, *QUICK, "--classifier=nb,svm", "--test=test.csv", "--report=r.html")
    assert cli(*shlex.split(summary["command"])[1:]).code == 0
    scores, best = json.loads(cli("evaluate", "winner.lexchain", "test.csv", "--json").out), summary["results"][0]
    names = [name.removesuffix("_low") for name in best if name.endswith("_low") and name != "difference_low"]
    assert [best[name] for name in names] == pytest.approx([scores[name] for name in names])
    assert summary["metric"] == ("micro_f1" if "micro_f1" in scores else "accuracy") and set(flags) <= set(
        shlex.split(summary["command"])
    )


def test_the_f1_of_each_fold_is_scikit_learns(survey, tmp_path):
    codes = [cell.split(";") for cell in survey["codes"]]
    paths = {"scores": tmp_path / "s.csv", "predictions": tmp_path / "p.csv"}
    compare(survey["text"], codes, representation="wvtf", folds=2, metric="sample_f1", **paths)
    binary = MultiLabelBinarizer().fit(codes)
    for cell in pl.read_csv(paths["scores"]).iter_rows(named=True):
        rows = pl.read_csv(paths["predictions"]).filter(fold=cell["fold"])
        sides = [binary.transform(rows[name].str.split("|").to_list()) for name in ("label", "predicted")]
        expected = [f1_score(*sides, average=average) for average in ("micro", "macro", "samples")]
        assert [cell["micro_f1"], cell["macro_f1"], cell["sample_f1"]] == pytest.approx(expected)


def test_rows_that_only_teach_train_in_every_fold_and_are_never_scored(survey, tmp_path):
    taught, options = np.arange(270) % 3 == 0, {"representation": "wvtf", "context": "desk", "class_weight": "balanced"}
    X, y = survey.select("text", "desk"), survey["first"].to_numpy()
    compare(X, y, train_only=taught, folds=2, predictions=tmp_path / "p.csv", **options)
    found = pl.read_csv(tmp_path / "p.csv")
    assert sorted(found["row"] - 1) == np.flatnonzero(~taught).tolist()
    test = np.isin(np.arange(270), found.filter(fold=1)["row"] - 1)
    expected = TextClassifier(**options).fit(X.filter(~test), y[~test]).predict(X.filter(test))
    assert found.filter(fold=1)["predicted"].to_list() == list(expected)


def test_lessons_and_rows_under_a_rule_are_not_scored_or_sampled(compared, files):
    summary = compared("train.csv", "--label=first", "--codebook=book.csv", *QUICK, "--sizes=20", "--predictions=p.csv")
    found = pl.read_csv("p.csv")
    assert (summary["test_rows"], len(found), summary["results"][0]["curve"][0]["rows"]) == (200, 200, 20)
    assert (found["predicted_name"] == "about " + found["predicted"]).all()
    assert summary["notes"][0].startswith("2 row(s) teach")


def test_a_code_book_alone_is_compared_on_a_test_file(cli, compared, files):
    summary = compared("--codebook=book.csv", "--test=test.csv", "--label=first", "--representation=wvtf,chars")
    assert len(summary["results"]) == 2 and summary["results"][0]["cv_accuracy"] is None
    assert "--test" in cli("compare", "--codebook=book.csv").err
    with pytest.raises(LexchainError, match="No row can be scored"):
        compare(None, None, codebook="book.csv")
