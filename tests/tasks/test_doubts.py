import json

import polars as pl
import pytest
from sklearn.metrics import average_precision_score

import lexchain
from lexchain import LexchainError, TextClassifier
from lexchain.data.dataset import Dataset
from lexchain.tasks.doubts.advice import advice

SWAP = {"billing": "repairs", "repairs": "billing"}


@pytest.fixture(scope="module")
def noisy(rows):
    """Of three coders, c swaps billing and repairs half of the time."""
    texts, truth = rows(900, on_topic=0.7)
    labels = [SWAP.get(label, label) if row % 6 == 2 else label for row, label in enumerate(truth)]
    return pl.DataFrame({"text": texts, "label": labels, "truth": truth, "who": list("abc") * 300})


def test_wrong_labels_come_first_and_are_counted_and_named(noisy):
    table, summary = lexchain.doubts(noisy["text"], noisy["label"], summary=True)
    assert sorted(table["row"]) == list(range(1, 901)) and table["doubt"].is_sorted(descending=True)
    truth = noisy["truth"].gather(table["row"] - 1)
    assert average_precision_score(table["label"] != truth, table["doubt"]) > 0.9
    assert (table["suggested"] == truth)[:40].all()
    assert summary["likely_wrong"] == pytest.approx((noisy["label"] != noisy["truth"]).sum(), rel=0.4)
    assert summary["mixed_up"][0]["labels"] == ["billing", "repairs"]


def test_copies_are_held_out_together_and_tell_on_each_other(rows):
    texts, labels = rows(400, on_topic=0.9)
    wrong = [next(name for name in SWAP if name != label) for label in labels[:2]]
    texts, labels = (
        [*texts, *[texts[0].upper()] * 4, texts[1], texts[1]],
        [*labels, *wrong[:1] * 4, labels[1], wrong[1]],
    )
    right, labels[0] = labels[0], wrong[0]
    table = lexchain.doubts(texts, labels)
    assert set(table["row"][:6]) == {1, 401, 402, 403, 404, 406}
    assert table.filter(row=1).select("suggested", "other_labels").row(0) == (right, None)
    assert table.filter(row=406).select("suggested", "other_labels").row(0) == (labels[1], labels[1])
    assert table.filter(row=2)["other_labels"][0] == wrong[1]


def test_the_careless_coder_shows_and_train_takes_the_worksheet_back(noisy, cli, tmp_path):
    again = noisy[:90].with_columns(who=pl.lit("d"), label="truth")
    odd = pl.DataFrame({"text": ["no label", "what", ""], "label": ["", "?", "travel"]})
    pl.concat([odd, noisy, again], how="diagonal").write_csv(tmp_path / "in.csv")
    command = ["doubts", tmp_path / "in.csv", "--coder", "who", "-o", tmp_path / "out.xlsx"]
    summary = json.loads(cli(*command, "--json").out)
    worst, *others = summary["coders"]
    assert worst["coder"] == "c" and all(worst["low"] > coder["high"] for coder in others)
    assert summary["agreement"]["texts"] == 90
    assert [pair["alpha"] < 1 for pair in summary["pairs_of_coders"]] == [True, False, False]
    sheet = pl.read_excel(tmp_path / "out.xlsx")
    assert sorted(sheet["row"]) == list(range(2, 994)) and sheet["row"][-2:].to_list() == [2, 3]
    assert sheet["text"][0] == noisy["text"][sheet["row"][0] - 4]
    assert "may hold corrections" in cli(*command).err
    trained = cli("train", tmp_path / "out.xlsx", "--max-error", "20%", "-o", tmp_path / "model").out
    assert "Trained on 990 rows" in trained and "No promise" in trained
    shown = cli("doubts", tmp_path / "out.xlsx", "--coder", "who", "-o", tmp_path / "again.csv").out
    assert "of 990 labels" in shown and "c and d" in shown


def test_several_codes(rows):
    (first, one), (second, other) = rows(500, on_topic=0.9), rows(500, seed=1, on_topic=0.9)
    codes = [{a, b} for a, b in zip(one, other, strict=True)]
    given = [own ^ {"travel"} if row % 20 == 0 else own for row, own in enumerate(codes)]
    table = lexchain.doubts([f"{a} {b}" for a, b in zip(first, second, strict=True)], given)
    assert average_precision_score(table["row"] % 20 == 1, table["doubt"]) > 0.8
    assert set(table["suggested"][0].split("|")) == codes[table["row"][0] - 1]


def test_a_rule_settles_a_label_and_numbers_stay_numbers(rows):
    texts, labels = rows(100)
    book = {"code": [4, 6, 7, 99], "always": ["", "", "", "no comment"]}
    table = lexchain.doubts([*texts, "No comment", "no comment"], [*map(len, labels), 4, 99], codebook=book)
    assert table.select("row", "label", "suggested", "doubt").row(0) == (101, 4, 99, 1)
    assert table.filter(row=102)["doubt"][0] == 0


def test_tiny_tables_are_ranked_or_refused():
    assert len(lexchain.doubts(["red car", "red bus", "old cat", "dog"], ["a", "a", "b", "c"])) == 4
    with pytest.raises(LexchainError, match="too few"):
        lexchain.doubts(["red", "blue"], ["a", "b"])
    with pytest.raises(LexchainError, match="2 texts but 1 coders"):
        lexchain.doubts(["red", "blue"], ["a", "b"], ["me"])


@pytest.mark.parametrize(
    ("count", "on_topic", "noise", "said"),
    [
        (60, 0.9, 0, "More rows"),
        (300, 0.5, 0, "More rows"),
        (2000, 0.9, 0.2, "Cleaner labels"),
        (2000, 0.9, 0, ""),
        (400, 0.1, 0, "More rows or a better chain"),
    ],
)
def test_a_failed_promise_says_what_would_help(rows, count, on_topic, noise, said):
    texts, labels = rows(count, on_topic=on_topic)
    labels = [labels[row - 1] if row < noise * count else label for row, label in enumerate(labels)]
    sentence = advice(TextClassifier(max_error=0.02).fit(texts, labels).model_, Dataset.of(texts, labels))
    assert sentence.partition(" would help")[0] == said
