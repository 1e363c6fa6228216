import csv
import io

import polars as pl
import pytest


@pytest.fixture
def folder(example, tmp_path):
    (folder := tmp_path / "exports").mkdir()
    texts = example[0]
    pl.DataFrame({"id": range(100), "text": texts[:100]}).write_parquet(folder / "a.parquet")
    pl.DataFrame({"Text": texts[100:200], "ID": "007", "note": "n"}).write_csv(folder / "b.csv", separator=";")
    (folder / "c.txt").write_text("\n".join(texts[200:]))
    (folder / "notes.md").write_text("not a table")
    return folder


@pytest.fixture
def train(cli, example, write_csv, tmp_path):
    def run(*flags):
        cli("train", write_csv("train.csv", text=example[0], label=example[1]), "-o", tmp_path / "model", *flags)
        return tmp_path / "model"

    return run


def test_a_folder_is_one_table(cli, train, folder, example):
    done = cli("predict", train(), folder)
    rows = list(csv.DictReader(io.StringIO(done.out)))
    assert list(rows[0]) == ["id", "text", "note", "file", "predicted", "confidence"]
    assert [row["text"] for row in rows] == example[0]
    assert [(row["id"], row["file"]) for row in rows[1::100]] == [("1", "a.parquet"), ("007", "b.csv"), ("", "c.txt")]
    assert "notes.md" in done.err


def test_an_output_inside_the_folder_is_refused(cli, train, folder):
    assert "its folder is an input" in cli("predict", train(), folder, "-o", folder / "coded.csv").err


@pytest.mark.parametrize("flags", [[], ["--max-error", "0.4"]])
def test_a_cluster_gives_the_rows_and_decisions_of_a_local_run(cli, train, folder, workers, flags):
    model = train(*flags)
    local, remote = (cli("predict", model, folder, *more) for more in ([], ["--scheduler", workers.scheduler_address]))
    assert (remote.code, remote.out) == (local.code, local.out)
    assert len(local.out.splitlines()) == 271 and (",accept," in local.out) == bool(flags)
    assert any("apply" in task.name for task in workers.scheduler.task_prefixes.values())


def test_what_a_plugin_prints_stays_out_of_the_results(cli, train, folder, tmp_path):
    (plugin := tmp_path / "noisy.py").write_text(
        "from lexchain.plugin import Stemmer\n"
        "class Noisy(Stemmer):\n"
        "    def stem(self, words):\n"
        "        print('debugging')\n"
        "        return words\n"
    )
    done = cli("predict", train("--plugin", plugin, "--stemmer", "noisy"), folder, "--plugin", plugin)
    assert done.out.startswith("id,text") and "debugging" not in done.out and "debugging" in done.err


def test_a_file_that_an_option_names_is_never_overwritten(cli, example, write_csv, tmp_path):
    (lexicon := tmp_path / "lexicon.csv").write_text("good,1\nbad,-1\n")
    data = write_csv("train.csv", text=example[0], label=example[1])
    done = cli("train", data, "--representation", f"bow + so_pmi(lexicon='{lexicon}')", "-o", lexicon)
    assert done.code == 2 and lexicon.read_text() == "good,1\nbad,-1\n"


@pytest.mark.parametrize(
    ("output", "flags"),
    [
        ("statistics/m", ["--reliability", "meta"]),
        ("statistics", ["--reliability", "meta(data=statistics)"]),
        ("dutch/m", ["--stopwords", "dutch"]),
        ("kaptein/m", ["--chain", "kaptein"]),
        ("m", ["--tokenizer", "regex(pattern='.')"]),
    ],
)
def test_an_option_that_only_reads_like_a_path_is_no_input(cli, tickets, tmp_path, monkeypatch, output, flags):
    monkeypatch.chdir(tmp_path)
    (tmp_path / output).parent.mkdir(exist_ok=True)
    (tmp_path / output).touch()
    assert cli("train", tickets, *flags, "-o", output).code == 0
