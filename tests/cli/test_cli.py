import csv
import io
import json
import os
import re
import resource
import signal
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from lexchain.cli import VERBS

EXAMPLES = Path(__file__).parents[2] / "examples"
TICKETS, NEW = EXAMPLES / "tickets.csv", EXAMPLES / "new_tickets.csv"
LEXCHAIN = [sys.executable, "-m", "lexchain"]


@pytest.fixture
def model(cli, tmp_path):
    assert cli("train", TICKETS, "-o", tmp_path / "model").code == 0
    return tmp_path / "model"


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_train_predict_evaluate_and_info(cli, model):
    rows = rows_of(cli("predict", model, NEW, "--top", 2).out)
    assert list(rows[0]) == ["id", "text", "predicted", "confidence", "predicted_2"]
    assert [row["predicted"] for row in rows[:4]] == ["billing", "delivery", "returns", "account"]
    scores = json.loads(cli("evaluate", model, TICKETS, "--json").out)
    assert (scores["rows"], scores["per_class"]["fault"]["support"]) == (270, 45)
    assert "Macro F1" in cli("evaluate", model, TICKETS).out
    assert json.loads(cli("info", model, "--json").out)["chain"]["classifier"] == "svm"


def test_auto_prints_its_winner_as_a_chain_file_that_trains_the_same_model(cli, tmp_path):
    done = cli("train", TICKETS, "--chain", "auto", "--effort", "low", "-o", tmp_path / "auto")
    (tmp_path / "winner.toml").write_text(done.out.partition("Trained on")[0])
    cli("train", TICKETS, "--chain", tmp_path / "winner.toml", "-o", tmp_path / "again")
    assert (tmp_path / "again").read_bytes() == (tmp_path / "auto").read_bytes()


def test_a_narrow_terminal_cuts_no_number(cli, model, monkeypatch):
    def numbers(columns):
        monkeypatch.setenv("COLUMNS", columns)
        return re.findall(r"\d[\d.]*%?", cli("evaluate", model, TICKETS).out)

    assert numbers("20") == numbers("200")


def test_evaluate_writes_a_report(cli, model, tmp_path):
    cli("evaluate", model, TICKETS, "--report", tmp_path / "report.html")
    assert "product_question" in (tmp_path / "report.html").read_text("utf-8")


@pytest.mark.parametrize("verb", VERBS)
def test_help_shows_examples(cli, verb):
    assert f"lexchain {verb}" in cli(verb, "--help").out.partition("Example")[2]


def test_every_cell_is_a_string_and_every_row_comes_out(cli, write_csv, tmp_path):
    labels, texts = ["NA", "0110", "110", "1.10", "1.1"], ["red", "green", "blue", "black", "white"]
    cli("train", write_csv("train.csv", text=texts * 2, label=labels * 2), "-o", tmp_path / "model")
    data = write_csv("new.csv", id=[f"00{n}" for n in range(6)], text=["", *texts], predicted=list("abcdef"))
    rows = rows_of(cli("predict", tmp_path / "model", data).out)
    assert [(row["id"], row["predicted"]) for row in rows] == [(f"00{n}", "abcdef"[n]) for n in range(6)]
    assert [row["lexchain_predicted"] for row in rows] == ["", *labels]


def test_a_label_that_the_model_never_saw_is_an_error(cli, model, write_csv):
    done = cli("evaluate", model, write_csv("gold.csv", text=["my password"] * 2, label=["Account", "new"]), "--json")
    assert json.loads(done.out)["accuracy"] == 0.5
    assert "never saw" in done.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["train", "absent.csv", "-o", "m"], "absent.csv"),
        (["train", "absent.csv", "-o", "m", "--stemmer", "potter"], "'porter'"),
        (["train", TICKETS, "-o", "m", "--text", "answer"], "'text', 'label'"),
        (["train", TICKETS, "-o", "m", "--text", "label", "--label", "text"], "swapped"),
        (["train", TICKETS, "-o", "m", "--representation", "bow(min_df=999)"], "'bow' leaves no features"),
        (["train", TICKETS, "-o", TICKETS], "input"),
        (["train", "absent.csv", "-o", "no/folder/m"], "no/folder"),
        (["predict", TICKETS, NEW], "not a lexchain model"),
        (["predict", "absent", NEW], "no model file"),
    ],
)
def test_bad_input_exits_2_with_one_message(cli, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    done = cli(*arguments)
    assert (done.code, done.out, done.err.count("\n")) == (2, "", 1)
    assert message in done.err
    assert not list(tmp_path.iterdir())


def test_control_codes_and_markup_do_nothing_in_the_terminal(cli, write_csv, tmp_path):
    data = write_csv("odd.csv", text=["a", "b", "c"], label=["\x1b[2Jwipe", "[/red]", "[/red]"])
    done = [
        cli("train", data, "-o", tmp_path / "m"),
        cli("evaluate", tmp_path / "m", data),
        cli("info", tmp_path / "m"),
    ]
    assert not any("\x1b" in result.out + result.err for result in done)
    assert all("[/red]" in result.out and r"\x1b[2Jwipe" in result.out for result in done[1:])


def test_an_ascii_locale_and_standard_input(model):
    environment = os.environ | {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    data = "text\ncliënt password\n".encode()
    done = subprocess.run([*LEXCHAIN, "predict", model, "-"], input=data, capture_output=True, env=environment)
    assert "cliënt password,account" in done.stdout.decode()


@pytest.mark.parametrize("interrupt", [False, True])
def test_a_closed_pipe_and_ctrl_c_end_quietly(model, write_csv, interrupt):
    data = write_csv("many.csv", text=["where is my parcel"] * 200_000)
    with subprocess.Popen([*LEXCHAIN, "predict", model, data], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        assert child.stdout.readline().startswith(b"text,")
        if interrupt:
            child.send_signal(signal.SIGINT)
            child.stdout.read()
        child.stdout.close()
        assert child.stderr.read() == b""
    assert child.returncode == (130 if interrupt else 1)


def test_a_full_disk_leaves_the_old_model_whole(model):
    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    before = model.read_bytes()
    done = subprocess.run([*LEXCHAIN, "train", TICKETS, "-o", model], capture_output=True, preexec_fn=fill_disk)
    assert (done.returncode, done.stderr.count(b"\n")) == (2, 1)
    assert model.read_bytes() == before
    assert list(model.parent.iterdir()) == [model]


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
@pytest.mark.parametrize("verb", ["predict", "evaluate"])
def test_results_sent_to_a_full_disk_give_one_message(model, verb):
    with open("/dev/full", "w") as full:
        done = subprocess.run([*LEXCHAIN, verb, model, TICKETS], stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr.count("Error"), "No space left" in done.stderr) == (2, 1, True)


def test_input_past_a_limit_is_refused_under_a_cap_on_memory_and_processor_time(write_csv, tmp_path):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (2 * 2**30, 2 * 2**30))
        resource.setrlimit(resource.RLIMIT_CPU, (30, 30))

    with zipfile.ZipFile(tmp_path / "huge", "w") as archive:
        archive.writestr("manifest.json", "{}")
        archive.getinfo("manifest.json").file_size = 2**40
    long = write_csv("long.csv", text=["y" * 10_000_001, "n"], label=["a", "b"])
    wide = write_csv("wide.csv", text=range(60_003), label=[row // 3 for row in range(60_003)])
    values = "|".join(map(str, range(1, 200)))
    for arguments, message in [
        (["train", long, "-o", "m"], "10,000,000"),
        (["train", wide, "-o", "m"], "20,000"),
        (["train", TICKETS, "-o", "m", "--classifier", "nb(" * 3000], "nest"),
        (
            ["compare", TICKETS, "--classifier", f"nb(alpha={values})", "--representation", f"bow(min_df={values})"],
            "10,000",
        ),
        (["info", "huge"], "limit"),
    ]:
        done = subprocess.run([*LEXCHAIN, *arguments], capture_output=True, text=True, preexec_fn=cap, cwd=tmp_path)
        assert (done.returncode, message in done.stderr) == (2, True), done.stderr


def test_a_read_only_install_and_home_still_work(model):
    # numba then finds no folder to cache in. This locator never has one for a file on disk.
    nowhere = {"NUMBA_CACHE_LOCATOR_CLASSES": "IPythonCacheLocator", "HOME": os.devnull}
    done = subprocess.run([*LEXCHAIN, "predict", model, NEW], capture_output=True, text=True, env=os.environ | nowhere)
    assert (done.returncode, done.stderr, rows_of(done.stdout)[0]["predicted"]) == (0, "", "billing")


@pytest.mark.parametrize(
    ("words", "flag"),
    [
        ("train a.csv -o m --stemmer porter --stemmer=none", "--stemmer"),
        ("predict m a.csv -o b.csv --output c.csv", "--output"),
        ("plugins check porter --kind stemmer --kind tokenizer", "--kind"),
    ],
)
def test_a_flag_that_takes_one_value_is_refused_twice(cli, words, flag):
    result = cli(*words.split())
    assert result.code == 2 and f"{flag} is given 2 times" in result.err
