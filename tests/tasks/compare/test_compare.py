import json
import shlex
import time
from importlib.metadata import version

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import accuracy_score, f1_score

from lexchain import LexchainError, TextClassifier
from lexchain.api.comparison import compare
from lexchain.plugin import Classifier, Stemmer, Tokenizer

GRID = ("--stemmer", "none,porter", "--representation", "bow,wvtf", "--classifier", "nb,svm")
METRICS = ("accuracy", "macro_precision", "macro_recall", "macro_f1")


def test_every_fold_equals_training_on_its_other_rows(example, tmp_path):
    files = {"scores": tmp_path / "scores.csv", "predictions": tmp_path / "predictions.parquet"}
    grid = {"chain": "default,cber", "classifier": "nb,svm", "folds": 3, "seed": 4}
    table = compare(*example, metric="macro_f1", **grid, **files)
    scores, predictions = pl.read_csv(files["scores"]), pl.read_parquet(files["predictions"])
    texts, labels = map(np.array, example)
    for cell in scores.iter_rows(named=True):
        rows = predictions.filter(rank=cell["rank"], fold=cell["fold"])
        test = np.isin(np.arange(len(texts)) + 1, rows["row"])
        slots = {slot: cell[slot] for slot in ("stopwords", "stemmer", "representation", "classifier")}
        expected = TextClassifier(**slots, seed=4).fit(texts[~test], labels[~test]).predict(texts[test])
        assert rows["predicted"].to_list() == list(expected) and rows["text"].to_list() == list(texts[test])
        assert cell["accuracy"] == pytest.approx(accuracy_score(labels[test], expected))
        assert cell["macro_f1"] == pytest.approx(f1_score(labels[test], expected, average="macro"))
    means = scores.group_by("rank").agg(pl.col("macro_f1").mean()).sort("rank")["macro_f1"]
    assert len(table) == 4 and table["macro_f1"].is_sorted(descending=True)
    assert table["macro_f1"].to_list() == pytest.approx(means.to_list())


@pytest.mark.parametrize("promise", [(), ("--max-error", "55%", "--confidence", "0.7", "--group", "who")])
def test_the_winners_command_runs_and_scores_the_same(cli, compared, example, write_csv, monkeypatch, promise):
    rows = list(zip(*example, [f"p{n // 2}" for n in range(270)], strict=True))
    held = [*rows[::4], ("", rows[0][1], "x"), ("a new kind", "unseen", "y")]
    for name, part in [("-it's $a.csv", [row for row in rows if row not in held]), ("test.csv", held)]:
        path = write_csv(name, **dict(zip(["the text", "code", "who"], zip(*part, strict=True), strict=True)))
    monkeypatch.chdir(path.parent)
    layout = ("--text", "the text", "--label", "code")
    grid = ("--representation", "wvtf(ngrams=2) + chars", "--classifier", "nb(alpha=0.1|1)", "--seed", 3)
    summary = compared("./-it's $a.csv", *layout, *grid, "--test", path, "--folds", 2, *promise)
    assert cli(*shlex.split(summary["command"])[1:]).code == 0
    scores = json.loads(cli("evaluate", "winner.lexchain", path, *layout, "--json").out)
    names = (*METRICS, "accepted_share", "accepted_error") if promise else METRICS
    assert [summary["results"][0][name] for name in names] == pytest.approx([scores[name] for name in names])
    assert not promise or 0 < scores["accepted_share"] < 1


def test_shared_work_is_done_once_and_no_test_word_is_seen(compared, tickets, probes):
    grid = ("--tokenizer", "spaces", "--stemmer", "cut(3|5)", "--stopwords", "none,english")
    summary = compared(tickets, "--plugin", probes.path, *grid, "--representation=counts", "--classifier=nb,svm")
    assert len(summary["results"]) == 8 and not summary["failures"]
    assert [len(probes.calls(event)) for event in ("tokenize", "stem", "represent")] == [1, 2, 2 * 2 * 5]


def test_the_number_of_cores_changes_nothing(compared, tickets, monkeypatch):
    summaries = []
    for cores in "12":
        monkeypatch.setenv("LEXCHAIN_THREADS", cores)
        summaries.append(compared(tickets, *GRID, "--sizes", "50", "--repeats", 2))
    assert summaries[0] == summaries[1]


def test_a_failing_cell_is_reported_and_the_rest_go_on(cli, compared, tickets, probes):
    summary = compared(tickets, "--plugin", probes.path, "--classifier", "centroid(at=2),nb")
    assert [record["chain"]["classifier"] for record in summary["results"]] == ["nb"]
    [failure] = summary["failures"]
    assert "no luck" in failure["error"] and len(failure["splits"]) == 1
    table = compare(["a b", "c d"] * 5, [1, 2] * 5, representation="bow(min_df=99),bow", classifier="nb")
    assert table["rank"].to_list() == [1, None] and "leaves no features" in table["error"][1]
    result = cli("compare", tickets, "--plugin", probes.path, "--classifier", "centroid(at=-1)")
    assert result.code == 2 and "Every chain failed" in result.err


def test_duplicates_are_counted_and_left_out(compared, write_csv):
    train = write_csv("train.csv", text=["red fox", "blue sea", "red hen", "blue sky"] * 2, label="abab" * 2)
    test = write_csv("test.csv", text=["Red  FOX", "blue sea", "red cat", "red ink"], label="abab")
    summary = compared(train, "--test", test, "--folds", 2)
    [best] = summary["results"]
    assert (summary["duplicate_rows"], best["accuracy"], best["accuracy_without_duplicates"]) == (2, 0.75, 0.5)


def test_copies_of_a_text_stay_in_one_fold_unless_groups_part_them(compared, example, write_csv):
    copies = [f"{text.upper()} !" for text in example[0]]
    path = write_csv("twice.csv", text=example[0] + copies, label=example[1] * 2, id=range(540))
    kept, parted = compared(path), compared(path, "--group", "id", "--repeats", 2)
    assert kept["duplicate_rows"] == 0 and kept["notes"][0].startswith("270 row(s) repeat")
    assert 400 < parted["duplicate_rows"] < 470
    assert parted["results"][0]["accuracy"] > kept["results"][0]["accuracy"] + 0.1


def test_a_repeated_flag_adds_alternatives(compared, tickets):
    flags = ("--stemmer=none", "--stemmer=porter,none", "--stopwords=none", "--stopwords=english")
    repeated = compared(tickets, *flags, "--representation=bow", "--sizes=20", "--sizes=40")
    assert len(repeated["results"]) == 4
    assert repeated == compared(
        tickets, "--stemmer=none,porter", "--stopwords=none,english", "--representation=bow", "--sizes=20,40"
    )


def test_what_is_loaded_once_is_not_charged_to_a_chain(example):
    loaded = set()

    def load(name):
        time.sleep(0 if name in loaded else 0.6)
        loaded.add(name)

    class Slow(Tokenizer):
        def tokenize(self, texts):
            load("tokenizer")
            return map(str.split, texts)

    class Late(Classifier):
        def fit(self, features, labels):
            load("classifier")
            self.classes_ = int(labels.max()) + 1

        def scores(self, features):
            return np.zeros((len(features), self.classes_))

    table = compare(*example, test=example, folds=2, tokenizer=Slow(), representation="bow", classifier=["nb", Late()])
    assert len(loaded) == 2 and (table["fit_seconds"] + table["predict_seconds"]).max() < 0.3


def test_a_slot_is_said_to_matter_only_on_evidence(compared, tickets):
    close = compared(tickets, "--representation=wvtf", "--stemmer=porter,snowball", "--classifier=svm(C=0.5|1)")
    assert "matters" not in close["verdict"] and all(effect["spread_low"] == 0 for effect in close["effects"])
    grid = ("--representation=wvtf", "--stemmer=porter,snowball", "--tokenizer=words,regex(pattern='[aeiou]')")
    apart = compared(tickets, *grid)
    assert "The tokenizer matters most" in apart["verdict"] and "The stemmer" not in apart["verdict"]
    assert all(effect["spread_low"] <= effect["spread"] <= effect["spread_high"] for effect in apart["effects"])


def test_a_gap_to_the_test_file_is_pointed_out(compared, write_csv):
    train = write_csv("train.csv", text=["red", "blue"] * 20, label="ab" * 20)
    for labels, is_noted in [("ab" * 20, False), ("ab" * 15 + "ba" * 5, True)]:
        notes = compared(train, "--test", write_csv("test.csv", text=["red", "blue"] * 20, label=labels))["notes"]
        assert any("up to 25.0 points: 100.0% against 75.0%" in note for note in notes) == is_noted


def test_classes_with_one_example_and_labels_of_any_type(example, tmp_path):
    labels = np.unique(example[1], return_inverse=True)[1]
    labels[:2] = 77, 88
    table = compare(pl.Series(example[0]), labels, classifier="nb,svm", predictions=tmp_path / "p.parquet")
    assert table["error"].null_count() == 2 and table["accuracy"].min() > 0.5
    assert pl.read_parquet(tmp_path / "p.parquet").filter(label=77)["row"].to_list() == [1, 1]


def test_effects_are_means_with_all_else_equal(compared, tickets):
    summary = compared(tickets, "--representation=wvtf,sawn_wvtf", "--measure=wup,path", "--classifier=nb,svm")
    effects = {effect["slot"]: effect["means"] for effect in summary["effects"]}

    def mean(**slots):
        return np.mean([r["accuracy"] for r in summary["results"] if slots.items() <= r["chain"].items()])

    assert effects["measure"]["wup"] == pytest.approx(mean(measure="wup", representation="sawn_wvtf"))
    halves = [mean(classifier="nb", representation=name) for name in ("wvtf", "sawn_wvtf")]
    assert effects["classifier"]["nb"] == pytest.approx(np.mean(halves))


def test_learning_curves_end_at_the_ranked_score(example):
    [row] = compare(*example, sizes=[20, 0.5, 5000]).to_dicts()
    assert [point["rows"] for point in row["curve"]] == [20, 108, 216]
    assert row["curve"][0]["accuracy"] < row["curve"][1]["accuracy"] < row["accuracy"]
    assert row["curve"][2]["accuracy"] == row["accuracy"]


def test_plugin_objects_are_alternatives_too(example):
    class Initial(Stemmer):
        def stem(self, words):
            return [word[0] for word in words]

    assert compare(*example, stemmer=[Initial(), "porter"])["stemmer"].to_list() == ["porter", "initial"]


def test_every_format_shows_the_same_ranking(cli, tickets, tmp_path):
    paths = {name: tmp_path / f"ranking.{name}" for name in ("json", "csv", "md", "tex")}
    table = cli("compare", tickets, *GRID, "--metric=macro_f1", *(f"--output={p}" for p in paths.values())).out
    summary = json.loads(paths["json"].read_text())
    assert pl.read_csv(paths["csv"])["macro_f1"].to_list() == [r["macro_f1"] for r in summary["results"]]
    score = f"{100 * summary['results'][0]['macro_f1']:.1f}"
    assert f"| {score} ±" in paths["md"].read_text("utf-8") and f"& {score} $\\pm$" in paths["tex"].read_text()
    assert summary["verdict"] in " ".join(table.split()) and table.endswith(summary["command"] + "\n")
    setting = f"with seed 0 and lexchain {version('lexchain')}"
    assert all(setting in text for text in (table, *(paths[name].read_text("utf-8") for name in ("md", "tex"))))


def test_a_narrow_terminal_cuts_no_number(cli, tickets, monkeypatch):
    monkeypatch.setenv("COLUMNS", "60")
    out = cli("compare", tickets, *GRID, "--sizes", "20,30,40,50,60,70,80").out
    assert max(map(len, out.splitlines()[:-1])) <= 60
    assert out.count(" ±") >= 8 * 5 - 1 and "porter / wvtf / svm" in out


def test_specs_stay_text_in_markdown_and_latex(cli, tickets):
    grid = ("compare", tickets, "--tokenizer", r"words,regex(pattern='\w+|[<&%_]')", "--format")
    assert r'"\\w+\|\[\<\&%\_\]"' in cli(*grid, "markdown").out
    assert r"\textbackslash{}w+\textbar{}[\textless{}\&\%\_]" in cli(*grid, "latex").out


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("--folds", 1), "at least 2 folds"),
        (("--folds", 271), "need at least 271 rows"),
        (("--metric", "f1"), "Unknown metric"),
        (("--metric", "micro_f1"), "several codes"),
        (("--metric", "accuracy", "--metric", "macro_f1"), "given 2 times"),
        (("--metric", "accepted_share"), "Add --max-error"),
        (("--sizes", "ten"), "--sizes takes numbers"),
        (("--sizes", "2.5,nan"), "a number of rows"),
        (("--report", "tickets.csv"), "also an input"),
        (("--scores", "a.csv", "-o", "a.csv"), "same name"),
        (("-o", "a.pdf"), ".tex"),
        (("--group", "who"), "who"),
    ],
)
def test_bad_flags_get_one_message(cli, tickets, monkeypatch, flags, message):
    monkeypatch.chdir(tickets.parent)
    result = cli("compare", tickets, *flags)
    assert result.code == 2 and message in result.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"stemer": "porter"}, "Did you mean 'stemmer'"),
        ({"groups": [1, 2]}, "270 texts but 2 groups"),
        ({"test": "test.csv"}, "texts, labels"),
        ({"test": (["a"], ["b"])}, "at least two rows"),
    ],
)
def test_bad_arguments(example, arguments, message):
    with pytest.raises(LexchainError, match=message):
        compare(*example, **arguments)
