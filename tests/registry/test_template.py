import csv
import io
import json
import math
import runpy
import tarfile
import zipfile

import numpy as np
import pytest

from lexchain import TextClassifier
from lexchain.cli import run
from lexchain.contracts.kinds import KINDS


@pytest.fixture(scope="module")
def projects(tmp_path_factory):
    folder = tmp_path_factory.mktemp("projects")
    for kind in KINDS:
        assert run(["plugins", "new", str(folder / f"my-{kind}"), "--kind", kind]) == 0
    return folder


@pytest.fixture(scope="module")
def site(install, wheel_of, projects, pytestconfig):
    return install(pytestconfig.rootpath / "plugin_template", *map(wheel_of, projects.iterdir()))


@pytest.fixture
def installed(site, monkeypatch):
    monkeypatch.syspath_prepend(site)


def test_the_template_trains_and_predicts_in_a_new_process(installed, site, cli, python, tickets, tmp_path):
    model = tmp_path / "model.lexchain"
    assert cli("train", tickets, "-o", model, "--representation", "bm25(k1=2)").code == 0
    elsewhere = python("-m", "lexchain", "predict", model, tickets, site=site)
    rows = list(csv.DictReader(io.StringIO(elsewhere.stdout)))
    assert rows == list(csv.DictReader(io.StringIO(cli("predict", model, tickets).out)))
    assert np.mean([row["predicted"] == row["label"] for row in rows]) > 0.95
    assert json.loads(cli("info", model, "--json").out)["versions"]["lexchain-bm25"] == "0.1.0"


def test_a_model_names_the_package_that_it_lacks(site, cli, tickets, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.syspath_prepend(site)
        cli("train", tickets, "-o", tmp_path / "model.lexchain", "--representation", "bm25")
    result = cli("predict", tmp_path / "model.lexchain", tickets)
    assert result.code == 2 and "Install the package lexchain-bm25" in result.err


def test_the_template_is_bm25(installed):
    model = TextClassifier(representation="bm25").fit(["a a b", "b", "c b"], [0, 1, 1]).model_
    rows = model.answer(["a a b", "b", "c b"]).features.tocsr().toarray()
    assert (rows**2).sum(axis=1).mean() == pytest.approx(1)
    # The first text has three words against a mean of two. One text in three holds "a", and all hold "b".
    damping = 1.2 * (0.25 + 0.75 * 3 / 2)
    a, b = math.log(1 + 2.5 / 1.5) * 2 / (2 + damping), math.log(1 + 0.5 / 3.5) / (1 + damping)
    assert rows[0] / rows[0, 1] == pytest.approx([a / b, 1, 0])


def test_the_template_is_listed(installed, cli):
    (record,) = (one for one in json.loads(cli("plugins", "--json").out) if one["name"] == "bm25")
    assert (record["kind"], record["package"], record["version"]) == ("representation", "lexchain-bm25", "0.1.0")
    assert record["error"] is None and record["summary"].startswith("Okapi BM25")
    assert record["options"][1] == {
        "name": "b",
        "type": "number >= 0 and <= 1",
        "default": "0.75",
        "help": "how much a text's length counts, from 0 to 1.",
    }
    assert "bm25  [lexchain-bm25 0.1.0]" in cli("plugins").out


def test_the_template_works_in_toml_and_compare(installed, cli, tickets, tmp_path):
    (chain := tmp_path / "chain.toml").write_text('representation = "bm25(b=0.5)"')
    trained = cli("train", tickets, "-o", tmp_path / "model.lexchain", "--chain", chain, "--json")
    assert json.loads(trained.out)["chain"]["representation"] == "bm25(b=0.5)"
    compared = cli("compare", tickets, "--representation", "wvtf,bm25(k1=1|2)", "--folds", 2, "--json")
    found = {result["chain"]["representation"] for result in json.loads(compared.out)["results"]}
    assert found == {"wvtf", "bm25(k1=1)", "bm25(k1=2)"}


@pytest.mark.parametrize("kind", KINDS)
def test_a_new_plugin_passes_unedited(installed, cli, projects, kind):
    result = cli("plugins", "check", f"my_{kind}", "--json")
    assert {one["status"] for one in json.loads(result.out)} == {"passed"}, result.out
    runpy.run_path(projects / f"my-{kind}/tests/test_plugin.py")["test_a_chain_learns_with_it"]()
    for file in (projects / f"my-{kind}").rglob("*.*"):
        assert "bm25" not in file.read_text("utf-8") and "Bm25" not in file.read_text("utf-8")


def test_the_templates_own_tests_pass(installed, pytestconfig):
    tests = runpy.run_path(pytestconfig.rootpath / "plugin_template/tests/test_plugin.py")
    tests["test_it_keeps_the_contract"]()
    tests["test_a_chain_learns_with_it"]()


@pytest.mark.parametrize(
    ("folder", "kind", "message"),
    [
        ("wvtf", "representation", "taken by lexchain"),
        ("lexchain-builtin", "stemmer", "taken by lexchain"),
        ("9lives", "stemmer", "with a letter"),
        ("fine", "stemer", "Did you mean 'stemmer'"),
    ],
)
def test_new_refuses_before_it_writes(cli, tmp_path, folder, kind, message):
    result = cli("plugins", "new", tmp_path / folder, "--kind", kind)
    assert result.code == 2 and message in result.err
    assert not list(tmp_path.iterdir())


def test_new_overwrites_nothing(cli, tmp_path):
    (folder := tmp_path / "mine").mkdir()
    (folder / "README.md").write_text("my notes")
    assert cli("plugins", "new", folder).code == 2
    assert [file.read_text() for file in folder.iterdir()] == ["my notes"]


def test_the_template_ships_in_a_wheel_built_from_the_sdist(wheel_of, python, pytestconfig, projects, tmp_path):
    from hatchling.builders.sdist import SdistBuilder

    with tarfile.open(next(SdistBuilder(str(pytestconfig.rootpath)).build(directory=str(tmp_path)))) as sdist:
        sdist.extractall(tmp_path / "source", filter="data")
    with zipfile.ZipFile(wheel_of(next((tmp_path / "source").iterdir()))) as wheel:
        wheel.extractall(site := tmp_path / "a" / "site")
    made = python("-m", "lexchain", "plugins", "new", "my-measure", "--kind", "measure", site=site, cwd=tmp_path)
    assert made.returncode == 0, made.stderr
    assert str(site) in python("-c", "import lexchain; print(lexchain.__file__)", site=site).stdout
    implementation = "my-measure/src/lexchain_my_measure/plugin.py"
    assert (tmp_path / implementation).read_text() == (projects / implementation).read_text()


@pytest.mark.parametrize("folder", ["vocabulary", "True", "Lexchain-My Words.2"])
def test_an_awkward_name_still_makes_a_working_class(cli, tmp_path, folder):
    assert cli("plugins", "new", tmp_path / folder).code == 0
    (file,) = tmp_path.rglob("plugin.py")
    class_name = file.with_name("__init__.py").read_text().split(":")[-1].split('"')[0]
    model = TextClassifier(representation=runpy.run_path(file)[class_name]()).fit(["a", "b"], [0, 1])
    assert model.predict(["b"]).tolist() == [1]


def test_a_file_becomes_a_package_whatever_its_name(cli, install, python, pytestconfig, tmp_path):
    source = pytestconfig.rootpath / "tests" / "released" / "format-1" / "endings.py"
    assert cli("plugins", "new", tmp_path / "my-tools", "--plugin", source).code == 0
    done = python("-m", "lexchain", "plugins", "check", "endings", site=install(tmp_path / "my-tools"))
    assert done.returncode == 0, done.stdout + done.stderr
