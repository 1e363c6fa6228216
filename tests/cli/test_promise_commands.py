import json
import shlex
import subprocess
import sys

import polars as pl
import pytest

from lexchain import LexchainError, TextClassifier
from lexchain.tables import Layout, open_table, write_table


def read(path):
    return open_table(path, Layout()).read()


@pytest.fixture
def shifted(rows):
    return rows(1500, seed=2, on_topic=0.25)


@pytest.fixture
def audit(promised, shifted):
    drawn = promised.sample(shifted[0], 400)
    return drawn.with_columns(label=pl.Series(shifted[1]).gather(drawn["row"] - 1))


def test_train_info_and_evaluate_state_the_promise_with_its_condition(cli, write_csv, rows, promised, tmp_path):
    (texts, labels), model = rows(3000), tmp_path / "model"
    trained = cli("train", write_csv("a.csv", text=texts, label=labels), "--max-error", "5%", "-o", model)
    texts, labels = rows(500, seed=1)
    test = write_csv("b.csv", text=texts, label=labels)
    for result in (trained, cli("info", model), cli("evaluate", model, test)):
        assert promised.promise_["statement"] in result.out and "for rows drawn like the 3,000" in result.out
    assert "not promises" in trained.out
    scores, coded = json.loads(cli("evaluate", model, test, "--json").out), promised.decide(texts)
    accepted = coded.with_columns(label=pl.Series(labels)).filter(decision="accept")
    assert (scores["accepted_share"], scores["drift"]) == (len(accepted) / 500, "not_detected")
    assert scores["accepted_error"] == (accepted["predicted"] != accepted["label"]).mean()


def test_train_refuses_flags_that_cannot_give_a_promise(cli, write_csv, rows, tmp_path):
    texts, labels = rows(300)
    data = write_csv("a.csv", text=texts, label=labels)
    for flags, message in [
        (["--max-error", "5%", "--calibration", data], "are the training rows"),
        (["--calibration", data], "maximum error"),
        (["--confidence", "0.9"], "maximum error"),
        (["--max-error", "5"], "5%"),
        (["--max-error", "5%", "--group", "author"], "no column 'author'"),
    ]:
        result = cli("train", data, "-o", tmp_path / "model", *flags)
        assert result.code == 2 and message in result.err and not (tmp_path / "model").exists()


def test_predict_judges_the_whole_batch_however_it_is_cut(cli, write_csv, rows, promised, promised_file, monkeypatch):
    monkeypatch.setattr("lexchain.tasks.predict.PART_ROWS", 40)
    usual, odd = rows(200, seed=1)[0], rows(200, on_topic=0)[0]
    for texts, code in [([*usual, ""], 0), (usual + odd, 3)]:
        data = write_csv("new.csv", id=range(len(texts)), text=texts)
        assert cli("predict", promised_file, data, "--top", 2, "-o", out := data.with_suffix(".parquet")).code == code
        assert pl.read_parquet(out).drop("id", "text").equals(promised.decide(texts, top=2))


def test_a_small_batch_is_checked_for_drift_too(cli, write_csv, rows, promised_file):
    result = cli("predict", promised_file, write_csv("new.csv", text=rows(10, seed=3, on_topic=1)[0]))
    assert result.code == 0 and "No drift" in result.err and ",accept," in result.out
    assert cli("predict", promised_file, write_csv("odd.csv", text=rows(20, seed=3, on_topic=0)[0])).code == 3


def test_the_commands_in_the_drift_message_lead_to_a_promise(cli, write_csv, shifted, rows, promised_file, monkeypatch):
    texts, labels = shifted
    data = write_csv("new batch.csv", answer=texts)
    monkeypatch.chdir(data.parent)
    result = cli("predict", promised_file, data, "--text", "answer", "-o", "coded.csv")
    coded = pl.read_csv("coded.csv")
    assert result.code == 3 and set(coded["reason"]) == {"drift"} and not coded["predicted"].has_nulls()

    sample, certify = (shlex.split(line)[1:] for line in result.err.splitlines()[-2:])
    assert cli(*sample).code == 0
    drawn = read(path := data.with_name("audit.xlsx"))
    numbers = drawn["row"].cast(int) - 1
    assert drawn.columns == ["row", "text", "label", "batch", "seal"]
    assert drawn["text"].to_list() == [texts[row] for row in numbers] and numbers.n_unique() == 500
    with write_table(path) as writer:
        writer.write(drawn.with_columns(label=pl.Series(labels).gather(numbers).str.to_uppercase()).reverse())
    assert "would be lost" in cli(*sample).err
    certify[certify.index("--max-error") + 1] = "15%"
    assert "in the batch b" in cli(*certify).out

    result = cli("predict", certify[-1], write_csv("sorted.csv", text=sorted(texts)), "-o", "coded.csv")
    assert result.code == 0 and "was certified" in result.err
    scores = json.loads(cli("evaluate", certify[-1], write_csv("gold.csv", text=texts, label=labels), "--json").out)
    assert scores["accepted_share"] > 0.3 and scores["accepted_error"] <= 0.15
    for on_topic, code in [(0.25, 0), (0, 3)]:
        other = write_csv("other.csv", text=rows(500, seed=9, on_topic=on_topic)[0])
        result = cli("predict", certify[-1], other)
        assert result.code == code and "was certified" not in result.err


def first_row(column, value):
    return pl.when(pl.int_range(pl.len()) == 0).then(pl.lit(value)).otherwise(column).alias(column)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda a: a.head(399), "1 of the sample's 400 rows are missing"),
        (lambda a: a.clear(), "0 samples"),
        (lambda a: pl.concat([a, a.head(1)]), "Row 401 of the sample was added"),
        (lambda a: pl.concat([a.head(399), a.head(1)]), "Row 400 of the sample was added"),
        (lambda a: a.with_columns(first_row("seal", None)), "Row 1 of the sample was added"),
        (lambda a: a.with_columns(first_row("text", "easier")), "added or changed"),
        (lambda a: a.with_columns(first_row("label", " ")), "have no label"),
        (lambda a: a.drop("batch"), "A sample has the columns"),
    ],
)
def test_certify_refuses_a_sample_that_is_not_whole(promised, audit, spoil, message):
    with pytest.raises(LexchainError, match=message):
        promised.certify(spoil(audit), 0.2)


def test_certify_refuses_a_model_that_may_have_learned_from_the_sample(rows, audit, shifted):
    texts, labels = rows(300)
    retrained = TextClassifier().fit(texts + audit["text"].to_list(), labels + audit["label"].to_list())
    with pytest.raises(LexchainError, match="another model"):
        retrained.certify(audit, 0.2)
    assert len(set(retrained.sample(shifted[0], 400)["row"]) & set(audit["row"])) < 150


@pytest.mark.parametrize("mark", ["?", "biling"])
def test_labels_that_the_model_cannot_give_count_as_its_errors(promised, audit, caplog, mark):
    assert promised.certify(audit.to_dict(as_series=False), 0.2).promise_["threshold"] is not None
    marked = audit.with_columns(label=pl.when(pl.col("row") % 3 == 0).then(pl.lit(mark)).otherwise("label"))
    assert promised.certify(marked, 0.2).promise_["threshold"] is None
    assert (repr(mark) in caplog.text) == (mark != "?")
    assert promised.promise_["basis"] == "cross_validated"


def test_a_model_without_a_promise_can_be_certified(rows):
    estimator = TextClassifier().fit(*rows(500))
    texts, labels = rows(300, seed=1)
    drawn = estimator.sample(["", *texts], 1000)
    assert drawn["row"].to_list() == list(range(2, 302))
    certified = estimator.certify(drawn.with_columns(label=pl.Series(labels)), 0.2)
    assert "accept" in certified.decide(texts)["decision"] and estimator.promise_ is None


def test_a_one_row_predict_leaves_the_heavy_libraries_alone(write_csv, promised_file):
    program = (
        "import sys; from lexchain.cli import run; assert run(sys.argv[1:]) == 0; "
        "assert not {'sklearn', 'scipy.stats', 'nltk'} & set(sys.modules)"
    )
    subprocess.run(
        [sys.executable, "-c", program, "predict", promised_file, write_csv("a.csv", text=["x"])], check=True
    )
