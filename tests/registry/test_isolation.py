"""Broken packages, all really installed side by side."""

import csv
import io
import json
import sys

import pytest

PROJECT = """
[project]
name = "{name}"
version = "1.2"
[project.entry-points.lexchain]
plugin = "{name}_plugin"
[tool.hatch.build.targets.wheel]
include = ["*.py"]
"""
STEMMER = """
from lexchain.plugin import Stemmer, hookimpl
class Cut(Stemmer):
    "Cuts."
    def stem(self, words):
        return [word[:4] for word in words]
"""


def offering(offer, hook="lexchain_stemmers()", mark="@hookimpl"):
    return f"{STEMMER}\n{mark}\ndef {hook}:\n    return {offer}\n"


BROKEN = {
    "raises": ("raise RuntimeError('no licence key')", "RuntimeError: no licence key"),
    "exits": ("import sys; sys.exit(0)", "sys.exit(0)"),
    "syntax": ("def (", "SyntaxError"),
    "needy": ("import not_installed_anywhere", "No module named 'not_installed_anywhere'"),
    "misspelt": (offering("{'a': Cut}", "lexchain_stemmer()"), "Did you mean 'lexchain_stemmers'"),
    "prefix": (offering("{'a': Cut}", "lexchian_stemmers()"), "Did you mean 'lexchain_stemmers'"),
    "argument": (offering("{'a': Cut}", "lexchain_stemmers(registry)"), "registry"),
    "unmarked": (offering("{'a': Cut}", mark=""), "lacks the decorator @hookimpl"),
    "listing": (offering("[Cut]"), "must return a dict"),
    "hookfails": (offering("1 / 0"), "ZeroDivisionError"),
    "nothing": (STEMMER, "registers nothing"),
    "empty": (offering("{}"), "registers nothing"),
    "spaced": (offering("{'a b': Cut}"), "needs a name of letters"),
    "wrongkind": (offering("{'b': Cut}", "lexchain_tokenizers()"), "not a subclass of lexchain.plugin.Tokenizer"),
    "unfinished": (offering("{'c': Stemmer}"), "must define stem"),
    "lazyexit": (offering("{'d': 'exits_plugin:Cut'}"), "sys.exit(0)"),
    "nopreset": (offering("{'e': 'absent.toml'}", "lexchain_presets()"), "cannot be read"),
    "usurper": (offering("{'porter': Cut}"), "also taken by lexchain"),
    "twin": (offering("{'shared': Cut}"), "also taken by triplet"),
    "triplet": (offering("{'shared': Cut}"), "also taken by twin"),
}
SOUND = {
    "chatty": "import os\nprint('Welcome!')\nos.write(1, b'Welcome!')\n" + offering("{'chatty': Cut}"),
    "lazy": offering("{'lazy': 'lazy_heavy:Cut'}"),
    "facade": "from lazy_inner import Cut as Inner\n" + offering("{'facade': 'facade_plugin:Inner'}"),
}
EXTRA_FILES = {"lazy": {"lazy_heavy.py": "print('Welcome!')" + STEMMER, "lazy_inner.py": STEMMER}}


@pytest.fixture(scope="module")
def site(install, wheel_of, tmp_path_factory):
    wheels = []
    for name, source in ({name: source for name, (source, _) in BROKEN.items()} | SOUND).items():
        project = tmp_path_factory.mktemp(name)
        files = {"pyproject.toml": PROJECT.format(name=name), f"{name}_plugin.py": source}
        for file, text in (files | EXTRA_FILES.get(name, {})).items():
            (project / file).write_text(text)
        wheels.append(wheel_of(project))
    return install(*wheels)


@pytest.fixture(scope="module")
def listing(site, python):
    done = python("-m", "lexchain", "plugins", "--json", site=site)
    assert done.returncode == 0 and "Welcome!" in done.stderr
    return json.loads(done.stdout)


@pytest.fixture
def train(site, monkeypatch, cli, tickets, tmp_path):
    monkeypatch.syspath_prepend(site)
    return lambda *flags: cli("train", tickets, "-o", tmp_path / "model.lexchain", "--json", *flags)


@pytest.mark.parametrize("package", BROKEN)
def test_each_is_reported_by_package_and_cause(listing, package):
    (record,) = (one for one in listing if one["package"] == package)
    assert BROKEN[package][1] in record["error"] and record["version"] == "1.2"


def test_the_others_are_unharmed(listing):
    assert {one["package"] for one in listing if one["error"] is None} >= {"lexchain", *SOUND}
    assert not [one for one in listing if one["package"] in ("lexchain", *SOUND) and one["error"]]


def test_people_see_the_causes_too(train, cli):
    shown = cli("plugins").out
    assert "raises  [raises 1.2]\n      Error: RuntimeError: no licence key" in shown


def test_a_built_in_name_stays_built_in(train):
    assert json.loads(train("--stemmer", "porter").out)["versions"].keys() == {"lexchain"}


@pytest.mark.parametrize(
    ("stemmer", "message"),
    [("shared", "also taken by"), ("d", "(from lazyexit) cannot be loaded"), ("a", "raises: RuntimeError: no lic")],
)
def test_only_a_chain_that_needs_one_fails(train, stemmer, message):
    result = train("--stemmer", stemmer)
    assert result.code == 2 and message in result.err


def test_a_class_is_traced_to_its_package_through_a_reexport(train):
    assert json.loads(train("--stemmer", "facade").out)["versions"]["facade"] == "1.2"


def test_printing_on_import_spoils_no_csv(train, site, python, tickets, tmp_path):
    train("--stemmer", "chatty")
    done = python("-m", "lexchain", "predict", tmp_path / "model.lexchain", tickets, site=site)
    assert "Welcome!" in done.stderr and "Welcome!" not in done.stdout
    assert len(list(csv.DictReader(io.StringIO(done.stdout)))) == 270


def test_a_model_says_that_its_package_is_broken(train, cli, tickets, tmp_path, monkeypatch):
    train("--stemmer", "lazy")
    monkeypatch.setitem(sys.modules, "lazy_plugin", None)
    result = cli("predict", tmp_path / "model.lexchain", tickets)
    assert result.code == 2 and "from the package lazy, which is broken" in result.err


def test_help_imports_no_plugin(site, modules_after):
    assert not {"lazy_plugin", "lazy_heavy"} & modules_after("--help", site=site)


def test_a_chain_imports_only_the_implementations_that_it_uses(site, modules_after, tickets, tmp_path):
    model = tmp_path / "model.lexchain"
    modules = modules_after("train", tickets, "-o", model, "--stemmer", "chatty", site=site)
    assert "lazy_plugin" in modules and "lazy_heavy" not in modules


def test_a_built_in_chain_imports_no_other_package(site, modules_after, tickets, tmp_path):
    modules = modules_after("train", tickets, "-o", tmp_path / "model.lexchain", site=site)
    modules |= modules_after("predict", tmp_path / "model.lexchain", tickets, site=site)
    assert not {f"{name}_plugin" for name in SOUND} & modules


def test_damaged_metadata_is_named(cli, tmp_path, monkeypatch):
    (folder := tmp_path / "odd-1.0.dist-info").mkdir()
    monkeypatch.syspath_prepend(tmp_path)
    (folder / "entry_points.txt").write_text("[lexchain]\nodd = not a module")
    (record,) = (one for one in json.loads(cli("plugins", "--json").out) if one["package"] == "odd")
    assert "not a module" in record["error"]
    (folder / "entry_points.txt").write_text("[lexchain]\nno value")
    (record,) = (one for one in json.loads(cli("plugins", "--json").out) if one["package"] == "odd")
    assert "damaged" in record["error"]
