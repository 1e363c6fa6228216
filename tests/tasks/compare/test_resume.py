import subprocess
import sys
import tempfile
from functools import partial

import numpy as np
import pytest

from lexchain.api.inputs import as_book
from lexchain.data.dataset import Dataset
from lexchain.data.splits import Split
from lexchain.data.texts import Texts
from lexchain.plugin import Stemmer
from lexchain.registry.chain import Chain
from lexchain.registry.registry import Registry
from lexchain.tasks.compare.journal import Journal
from lexchain.tasks.compare.provenance import Provenance
from lexchain.tasks.train import weighed
from lexchain.validation.engine import Cell, Engine


@pytest.fixture
def command(tickets, probes, tmp_path, monkeypatch):
    """A run of five cells that is interrupted in its fourth fit, the first time."""
    monkeypatch.setenv("LEXCHAIN_THREADS", "1")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    for name in ("stop.txt", "table.txt", "helper.py"):
        (tmp_path / name).write_text("# the\n")
    probes.path.write_text(probes.path.read_text() + "def later():\n    import helper\n")
    classifier = "centroid(at=4, how=interrupt, table=table.txt)"
    grid = ["--stopwords=stop.txt", "--representation=bow", f"--classifier={classifier}"]
    return [str(tickets), f"--plugin={probes.path}", *grid]


def test_the_same_command_resumes_and_cleans_up(cli, compared, command, probes, journals, example):
    assert cli("compare", *command).code == 130
    [journal] = journals.iterdir()
    assert not any(word in journal.read_text() for word in {*example[1], *example[0]})
    journal.write_text(journal.read_text() + '\n["torn", "li')
    resumed = compared(*command)
    assert len(probes.calls("fit")) == 4 + 2 and not list(journals.iterdir())
    assert resumed == compared(*command)


def test_a_killed_process_resumes(cli, command, probes):
    command[-1] = command[-1].replace("interrupt", "kill")
    assert subprocess.run([sys.executable, "-m", "lexchain", "compare", *command]).returncode < 0
    result = subprocess.run([sys.executable, "-m", "lexchain", "compare", *command], capture_output=True)
    assert b"Resuming: 3 of 5" in result.stderr and len(probes.calls("fit")) == 4 + 2


@pytest.mark.parametrize(
    "change",
    [
        ("tickets.csv", "my", "our"),
        ("tickets.csv", ",billing", ",zilling"),
        ("probes.py", "mean(axis", "sum(axis"),
        ("helper.py", "the", "two"),
        ("stop.txt", "the", "and"),
        ("table.txt", "the", "and"),
        ("--seed=1",),
        ("--stemmer=porter",),
    ],
    ids=lambda change: change[0],
)
def test_nothing_stale_is_reused(cli, command, probes, tmp_path, change):
    cli("compare", *command)
    if len(change) == 3:
        path = tmp_path / change[0]
        path.write_text(path.read_text().replace(*change[1:]))
    result = cli("compare", *command, *(change if len(change) == 1 else ()))
    assert result.code == 0 and len(probes.calls("fit")) == 4 + 5


def test_context_weights_and_rules_are_part_of_the_data(journals):
    def rows(column="xy", always="", **options):
        book = as_book({"code": ["a", "b"], "always": [always, ""]})
        return Dataset.of(Texts(["one", "two"], {"c": list(column)}), ["a", "b"], book=book, **options)

    changed = [rows(), rows("yx"), rows(always="one"), rows(weights=[1, 2]), rows(train_only=[1, 0])]
    engines = [Engine(Registry(), each) for each in changed]
    engines.append(Engine(Registry(), rows(), weigh=partial(weighed, class_weight={"a": 2})))
    split, chain = Split(np.array([0]), np.array([1])), Chain.resolve(Registry())
    Journal(engines[0], [chain], [split]).write(chain, split, Cell(np.array([0])))
    assert [len(Journal(engine, [chain], [split]).read()) for engine in engines] == [1, 0, 0, 0, 0, 0]


def is_recognised(chain=None, **slots):
    registry = Registry()
    resolved = Chain.resolve(registry, chain, slots)
    return Provenance(registry).of(resolved) == Provenance(registry).of(resolved)


@pytest.mark.parametrize("preset", ["default", "cber", "ninedim", "kaptein"])
def test_joined_and_nested_plugins_can_resume(preset):
    assert is_recognised(preset, classifier="ensemble")


class Live(Stemmer):
    def stem(self, words):
        return words


def test_a_class_from_a_live_session_never_resumes():
    assert not is_recognised(stemmer=Live)


def test_with_no_writable_home_the_temporary_folder_serves(cli, command, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "stop.txt"))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    cli("compare", *command)
    assert "Resuming: 3 of 5" in cli("compare", *command).err
    [folder] = tmp_path.glob("lexchain-compare-*")
    folder.chmod(0o777)
    result = cli("compare", *command)
    assert result.code == 0 and "cannot resume" in result.err
