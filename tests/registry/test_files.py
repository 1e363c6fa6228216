"""Plugins from a file, and the errors that name a plugin."""

import json
import pickle
import re
from pathlib import Path

import pytest

import lexchain
from lexchain.registry.registry import Registry

FAULTS = Path(__file__).parents[1] / "testing" / "faults.py"
CUT = """
from __future__ import annotations
from lexchain.plugin import Stemmer, hookimpl
print("Welcome!")
class Cut(Stemmer):
    letters: int = 4
    def stem(self, words):
        return [word[: self.letters] for word in words]
"""
TEXT = "You took the payment twice this month"
HOOK = "@hookimpl\ndef lexchain_stemmers():\n    return {'short': Cut}\n"


@pytest.fixture
def file(tmp_path):
    (path := tmp_path / "json.py").write_text(CUT)
    return path


@pytest.fixture
def model(tmp_path):
    return tmp_path / "model.lexchain"


@pytest.fixture
def train(cli, tickets, model):
    return lambda *flags: cli("train", tickets, "-o", model, "--json", *flags)


@pytest.mark.parametrize(("hook", "name"), [("", "cut"), (HOOK, "short")])
def test_a_file_is_given_again_at_predict(file, train, cli, model, tickets, hook, name):
    file.write_text(CUT + hook)
    trained = train("--plugin", file, "--stemmer", f"{name}(3)")
    assert json.loads(trained.out)["chain"]["stemmer"] == f"{name}(letters=3)"
    assert file.name.encode() not in model.read_bytes().replace(b"manifest.json", b"")
    refused = cli("predict", model, tickets)
    assert refused.code == 2 and "--plugin FILE" in refused.err
    assert cli("predict", model, tickets, "--plugin", file, "--plugin", file).code == 0
    assert lexchain.load(model, plugins=[file]).predict([TEXT]).tolist() == ["billing"]


def test_an_edited_file_is_read_again(file):
    Registry.with_plugins([file])
    file.write_text(CUT.replace("= 4", "= 2"))
    assert Registry.with_plugins([file]).create("stemmer", "cut").letters == 2


def test_a_pickle_carries_the_file_to_another_process(file, train, model, python, tmp_path):
    train("--plugin", file, "--stemmer", "cut")
    (pickled := tmp_path / "model.pickle").write_bytes(pickle.dumps(lexchain.load(model, plugins=[file])))
    file.unlink()
    script = "import pickle, sys; print(pickle.load(open(sys.argv[1], 'rb')).predict(sys.argv[2:]))"
    assert python("-c", script, pickled, TEXT).stdout == "['billing']\n"


def test_a_file_is_listed(file, cli):
    (record,) = (one for one in json.loads(cli("plugins", "--plugin", file, "--json").out) if one["name"] == "cut")
    assert record["package"] == str(file) and record["options"][0]["type"] == "whole number"


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (None, "Cannot read the plugin file"),
        ("x = 1", "defines no plugin"),
        ("x = 1\n1 / 0", "ZeroDivisionError: division by zero (json.py, line 2)"),
        ("def (", "SyntaxError"),
        ("raise SystemExit", "sys.exit(None)"),
        (CUT.replace("Cut", "Porter"), "has the name of the stemmer 'porter' (from lexchain)"),
        (CUT.replace("def stem", "def stems"), "must define stem"),
        (CUT + "    def __init__(self): {}['key']", "failed: KeyError: 'key' (json.py, line 9)"),
    ],
)
def test_a_bad_file_gets_one_message(file, train, source, message):
    file.unlink() if source is None else file.write_text(source)
    result = train("--plugin", file, "--stemmer", "cut")
    assert result.code == 2 and message in result.err and str(file) in result.err


def test_a_new_state_version_refuses_an_old_model(file, train, cli, model, tickets):
    train("--plugin", file, "--stemmer", "cut")
    file.write_text(CUT + "    state_version = 2")
    result = cli("predict", model, tickets, "--plugin", file)
    assert result.code == 2 and "version 1 of the state of the stemmer 'cut'" in result.err


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(
    ("kind", "name", "others"),
    [
        ("tokenizer", "gives_strings", ""),
        ("stemmer", "merges_stems", ""),
        ("representation", "gives_nan", ""),
        ("representation", "drops_rows", "wvtf + "),
        ("measure", "crashes", ""),
        ("classifier", "exits", ""),
        ("reliability", "needs_labels", ""),
    ],
)
def test_the_plugin_that_fails_is_the_one_named(train, model, kind, name, others):
    chain = ["--chain", "cber"] if kind == "measure" else []
    result = train("--plugin", FAULTS, *chain, f"--{kind}", others + name)
    assert result.code == 2 and f"Error: The {kind} {name!r} (from {FAULTS}) failed" in result.err
    assert not model.exists()


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("name", ["unbounded", "undefined"])
def test_a_measure_with_bad_values_is_named_and_not_sawn(train, name):
    result = train("--plugin", FAULTS, "--chain", "cber", "--measure", name)
    assert result.code == 2 and re.match(f"error: the measure '?{name}", result.err.lower())


def test_a_nested_plugin_is_named_and_not_its_holder(train):
    result = train("--plugin", FAULTS, "--classifier", "holder(exits)")
    assert result.code == 2 and "Error: The classifier 'exits'" in result.err
