import pytest

from lexchain import limits
from lexchain.data.labels import Labels
from lexchain.errors import LexchainError
from lexchain.tables import Layout, read_labelled


def spelled(rows):
    return [rows.labels.spelled[target] for target in rows.targets]


def test_lookalike_labels_stay_distinct(save):
    labels = ["NA", "null", "None", "0110", "110", "1.10", "1.1", "Sales / Other", "Cảm ơn", "Cam on"] * 2
    content = "text,label\n" + "".join(f"text {n},{label}\n" for n, label in enumerate(labels))
    assert spelled(read_labelled([save(content)], Layout())) == labels


@pytest.mark.parametrize("order", [1, -1])
def test_spellings_merge_under_the_commoner_in_any_order(save, caplog, order):
    rows = ["a,Café x", "b, Cafe\u0301\xa0x ", "c,CAFÉ  X", "d,no", "e,No"][::order]
    data = read_labelled([save("\n".join(["text,label", *rows]))], Layout())
    assert spelled(data)[::order] == ["Café x"] * 3 + ["no"] * 2
    assert "2 row(s) have a label that differs" in caplog.text


def test_training_notices_and_several_files(save, caplog):
    first = save("text,label,who\na,x,1\nb,,2\n ,x,3\n,y,4\n")
    second = save("who;label;text\n5;y;a\n6;x;c\n", "more.csv")
    data = read_labelled([first, second], Layout(group="Who"))
    assert (data.texts, spelled(data), list(data.groups)) == (["a", "a", "c"], ["x", "y", "x"], ["1", "5", "6"])
    for notice in ("1 row(s) with no label", "2 row(s) with no text", "1 text(s) occur", "one example: 'y'"):
        assert notice in caplog.text


def test_a_clean_file_gets_no_notice(save, caplog):
    assert read_labelled([save("text,label\na,x\nb,x\nc,y\nd,y\n")], Layout()).groups is None
    assert not caplog.records


def test_gold_labels(save, caplog):
    data = read_labelled([save("text,label\na,POS\n,pos\nb,\nc,new\n")], Layout(), like=Labels.learn(["Pos", "Neg"]))
    assert (data.texts, spelled(data)) == (["a", "", "c"], ["Pos", "Pos", "new"])
    assert "1 row(s) have a label that the model never saw" in caplog.text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("text,label\na,x\nb,X\n", "only one class"),
        ("text,label\na,\n,x\n", "no row has both"),
        ("text,code\na,x\n", "no column 'label'. Its columns are: 'text', 'code'"),
        ("text,label\n" + "".join(f"{n % 2},words {n % 15}\n" for n in range(30)), "swapped"),
        ("text,label\n" + "".join(f"words {n},{n}\n" for n in range(30)), "nearly all distinct"),
        ("text,label\n" + "".join(f"words {n},{n % 4}\n" for n in range(30)), "the limit is 3"),
    ],
)
def test_refusals(save, monkeypatch, content, message):
    monkeypatch.setattr(limits, "CLASSES", 3)
    with pytest.raises(LexchainError, match=message):
        read_labelled([save(content)], Layout())
