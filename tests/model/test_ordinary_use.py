"""The ways in which people really work, none of which may fool a promise or a confidence."""

import json

import numpy as np
import polars as pl
import pytest

from lexchain import LexchainError, TextClassifier, load

QUICK = {"representation": "wvtf", "reliability": "margin"}
FLAGS = ["--representation", "wvtf", "--reliability", "margin"]


def errors(estimator, texts, labels):
    """The share accepted, and the error among those."""
    decisions = estimator.model_.decide(texts)
    wrong = estimator.classes_[decisions.best] != np.array(labels, object)
    return decisions.accepted.mean(), wrong[decisions.accepted].sum() / max(1, decisions.accepted.sum())


@pytest.mark.parametrize("copied", [1500, 600])
def test_copied_and_recased_rows_flatter_nothing(rows, scores, copied):
    texts, labels = rows(1500)
    doubled = texts + [f"{text.upper()}." for text in texts[:copied]], labels + labels[:copied]
    estimator, new = TextClassifier(**QUICK, max_error=0.05).fit(*doubled), rows(4000, seed=1)
    share, error = errors(estimator, *new)
    assert estimator.promise_["calibration_rows"] == 1500 and share > 0.3 and error <= 0.05
    assert scores(TextClassifier(**QUICK).fit(*doubled), *new)["calibration_error"] < 0.04


def test_stock_answers_are_accepted_and_pad_nothing(rows):
    texts, labels = rows(1500)
    estimator = TextClassifier(**QUICK, max_error=0.05).fit(texts + ["Did not answer"] * 3000, labels + ["none"] * 3000)
    assert estimator.decide(["did not answer."])["decision"].to_list() == ["accept"]
    assert errors(estimator, *rows(4000, seed=1))[1] <= 0.05


def test_a_stock_answer_that_people_code_both_ways_goes_to_review(rows):
    texts, labels = rows(1500)
    texts, labels = (
        texts + ["other"] * 300 + ["no"] * 900,
        labels + ["travel", "travel", "billing"] * 100 + ["none"] * 900,
    )
    coded = TextClassifier(**QUICK, max_error=0.05).fit(texts, labels).decide(["other", "no"])
    assert coded["decision"].to_list() == ["review", "accept"]
    assert coded["confidence"].to_list() == pytest.approx([2 / 3, 1], abs=0.03)


def test_texts_that_people_could_not_code_are_no_class_and_count_as_errors(rows):
    texts, labels = rows(1500, on_topic=0.8)
    assert TextClassifier(**QUICK, max_error=0.05).fit(texts, labels).promise_["expected_share"] > 0.9
    marked = TextClassifier(**QUICK, max_error=0.05).fit(
        texts, [label if row % 8 else "?" for row, label in enumerate(labels)]
    )
    assert "?" not in marked.classes_ and marked.promise_["threshold"] is None


def test_a_text_of_no_class_is_unfamiliar_and_gets_a_low_confidence(rows):
    texts, labels = rows(1500, on_topic=0.9)
    stray = f"{texts[0].split()[0]} {texts[1].split()[0]} quokka zebra marmalade juggle"
    assert TextClassifier(max_error=0.05).fit(texts, labels).decide([stray])["reason"].to_list() == ["unfamiliar"]
    assert TextClassifier().fit(texts, labels).decide([stray, "asdf qwer zxcv"])["confidence"].max() <= 0.3


@pytest.mark.parametrize("size", [6, 20])
def test_a_tiny_training_set_is_not_sure_of_itself(example, size):
    texts, labels = (np.array(column, object) for column in example)
    gaps = []
    for seed in range(8):
        known, new = np.split(np.random.default_rng(seed).permutation(len(texts)), [size])
        coded = TextClassifier().fit(texts[known], labels[known]).decide(texts[new])
        gaps.append(coded["confidence"].mean() - (coded["predicted"].to_numpy() == labels[new]).mean())
    assert np.mean(gaps) < 0.15


@pytest.fixture
def coded(cli, rows, write_csv, tmp_path):
    """A file that lexchain coded, with the right label of each row, and the file that the model learned from."""
    (texts, labels), (batch, truth) = rows(700), rows(2500, seed=1)
    gold = write_csv("gold.csv", text=texts, label=labels)
    cli("train", gold, *FLAGS, "--max-error", "8%", "-o", tmp_path / "first")
    cli("predict", tmp_path / "first", write_csv("batch.csv", text=batch), "-o", tmp_path / "coded.csv")
    return pl.read_csv(tmp_path / "coded.csv", infer_schema=False).with_columns(truth=pl.Series(truth)), gold


def trained(cli, tmp_path, *arguments):
    result = cli("train", *arguments, *FLAGS, "--max-error", "8%", "-o", tmp_path / "next", "--json")
    assert result.code == 0, result.err
    return json.loads(result.out)


def test_a_models_own_answers_back_no_promise(cli, coded, tmp_path):
    model = trained(cli, tmp_path, tmp_path / "coded.csv", "--label", "predicted")
    assert model["guesses"] and model["promise"]["threshold"] is None
    assert "own answers" in cli("evaluate", tmp_path / "next", tmp_path / "coded.csv").err


def test_corrections_teach_but_back_nothing(cli, coded, rows, tmp_path):
    table, gold = coded
    table.with_columns(label=pl.when(decision="accept").then("predicted").otherwise("truth")).write_csv(
        fixed := tmp_path / "fixed.csv"
    )
    assert trained(cli, tmp_path, fixed)["promise"]["threshold"] is None
    model = trained(cli, tmp_path, gold, fixed)
    assert (model["rows"], model["promise"]["calibration_rows"]) == (700 + len(table.filter(decision="review")), 700)
    share, error = errors(load(tmp_path / "next"), *rows(4000, seed=2))
    assert share > 0.7 and error <= 0.08
    assert (
        "cannot back a promise"
        in cli("train", gold, "--calibration", fixed, "--max-error", "5%", "-o", tmp_path / "m").err
    )


def test_evaluate_says_when_it_is_given_the_training_file(cli, coded, tmp_path):
    result = cli("evaluate", tmp_path / "first", coded[1], "--json")
    assert "trained on 100% of these texts" in result.err and json.loads(result.out)["seen_rows"] == 700


def labelled(sample, truth):
    return sample.with_columns(label=pl.col("label").fill_null(pl.Series(truth).gather(sample["row"] - 1)))


@pytest.mark.parametrize("order", [1, -1])
def test_after_certify_peoples_answers_win(promised, rows, tmp_path, order):
    texts, truth = rows(1500, seed=2)
    audit = labelled(promised.sample(texts, 400), truth)
    audit[0, "label"], audit[1, "label"] = "?", "a new code"
    promised.certify(audit, 0.1).save(tmp_path / "model")
    coded = load(tmp_path / "model").decide(texts[::order])[::order][audit["row"] - 1]
    assert coded["predicted"][1:].to_list() == audit["label"][1:].to_list()
    assert coded["decision"].to_list() == ["review"] + ["accept"] * 399 and coded["reason"][0] == "uncodable"


def test_a_sample_that_is_too_small_is_doubled_and_keeps_its_labels(promised, rows):
    texts, truth = rows(2000, seed=2, on_topic=0.8)
    audit = labelled(promised.sample(texts, 50), truth)
    assert promised.certify(audit, 0.05).promise_["threshold"] is None
    for size in (100, 200, 400):
        more = promised.sample(texts, extend=audit.reverse())
        assert (more["row"].n_unique(), more["label"].null_count()) == (size, size // 2)
        assert {*audit.select("row", "label").rows()} < {*more.select("row", "label").rows()}
        audit = labelled(more, truth)
    assert promised.certify(audit, 0.05).promise_["expected_share"] > 0.9
    with pytest.raises(LexchainError, match="used up"):
        promised.sample(texts, extend=audit)
    for batch, message in [(texts[1:], "another batch"), (texts[::-1], "another order")]:
        with pytest.raises(LexchainError, match=message):
            promised.sample(batch, extend=labelled(promised.sample(texts, 50), truth))


def test_a_sample_shows_the_other_columns_but_no_answer_and_train_takes_it(cli, rows, write_csv, tmp_path):
    (texts, labels), (batch, truth) = rows(300), rows(300, seed=1)
    columns = ["--text", "answer", "--label", "code"]
    cli("train", gold := write_csv("gold.csv", answer=texts, code=labels), *columns, "-o", model := tmp_path / "m")
    cli("predict", model, write_csv("new.csv", id=range(300), answer=batch, code=truth), "-o", tmp_path / "coded.csv")
    assert cli("sample", model, tmp_path / "coded.csv", "-n", 100, "-o", path := tmp_path / "audit.csv").code == 0
    sample = pl.read_csv(path)
    assert sample.columns == ["row", "text", "label", "id", "batch", "seal"] and (sample["id"] + 1).equals(
        sample["row"]
    )
    labelled(sample, truth).write_csv(path)
    assert trained(cli, tmp_path, gold, path, *columns)["promise"]["calibration_rows"] == 400


def test_corrections_raise_the_accepted_share_on_real_requests(dataset):
    texts, labels = (np.array(column, object) for column in dataset("banking77"))
    known, batch, new = np.split(np.random.default_rng(0).permutation(len(texts))[:5000], [1000, 3000])
    first = TextClassifier(max_error=0.05).fit(texts[known], labels[known])
    both = np.append(known, batch[~first.model_.decide(list(texts[batch])).accepted])
    second = TextClassifier(max_error=0.05).fit(texts[both], labels[both], train_only=~np.isin(both, known))
    before, after = (errors(model, list(texts[new]), labels[new]) for model in (first, second))
    assert after[0] > before[0] + 0.1 and after[1] <= 0.05


def test_a_text_that_people_often_cannot_code_goes_to_review(rows):
    texts, labels = rows(1000)
    texts, labels = texts + ["other"] * 200 + ["no"] * 800, labels + ["travel", "?"] * 100 + ["none"] * 800
    coded = TextClassifier(**QUICK, max_error=0.05).fit(texts, labels).decide(["other", "no"])
    assert coded["decision"].to_list() == ["review", "accept"]


def test_a_model_that_learned_from_unlabelled_texts_makes_no_promise_and_remembers_none(rows):
    unlabelled = rows(500, seed=1)[0]
    estimator = TextClassifier(**QUICK, max_error=0.2).fit(*rows(300), unlabelled=unlabelled)
    assert estimator.promise_["threshold"] is None and estimator.decide(unlabelled)["confidence"].n_unique() > 100
