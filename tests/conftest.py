import csv
import logging
import os
import shutil
import subprocess
import sys
import warnings
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import settings

from lexchain import TextClassifier, wordnet
from lexchain.api.inputs import as_rows
from lexchain.data.dataset import Dataset
from lexchain.data.labels import Labels
from lexchain.tasks.evaluate import Evaluation, evaluate

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared"
QUIET = "disable-gpu disable-quic no-first-run disable-background-networking disable-component-update disable-sync"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--fuzz", type=int, default=60, help="damaged files to try for each kind of model")


@pytest.fixture(scope="session")
def shared():
    if not (SHARED / "data").is_dir():
        pytest.skip("needs the public data sets in ../shared")
    return SHARED


@pytest.fixture(scope="session")
def dataset(shared):
    """Reads a public set as (texts, labels)."""

    def read(name, part="train"):
        with open(shared / "data" / name / f"{part}.csv", encoding="utf-8", newline="") as file:
            rows = list(csv.DictReader(file))
        return [row["text"] for row in rows], [row["label"] for row in rows]

    return read


@pytest.fixture(scope="session")
def example():
    """The small model-written table of tickets that ships with the project, as (texts, labels)."""
    with open(ROOT / "examples" / "tickets.csv", encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    return [row["text"] for row in rows], [row["label"] for row in rows]


@pytest.fixture
def write_csv(tmp_path):
    """Writes columns to a CSV file in the test's folder, and returns its path."""

    def write(name, **columns):
        with open(tmp_path / name, "w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([list(columns), *zip(*columns.values(), strict=True)])
        return tmp_path / name

    return write


@pytest.fixture
def cli(capfd):
    """Runs a command in this process. The result has `code`, `out` and `err`."""
    from lexchain.cli import run

    def command(*arguments):
        capfd.readouterr()
        code = run([str(argument) for argument in arguments])
        out, err = capfd.readouterr()
        return SimpleNamespace(code=code, out=out, err=err)

    return command


@pytest.fixture(scope="module")
def workers():
    distributed = pytest.importorskip("distributed", reason="needs the extra `dask`")
    import dask

    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "worker_dashboard_address": "127.0.0.1:0"}
    with (
        dask.config.set({"distributed.scheduler.allowed-failures": 0}),
        distributed.LocalCluster(
            n_workers=2, threads_per_worker=1, processes=True, silence_logs=logging.CRITICAL, **loopback
        ) as local,
    ):
        yield local


@pytest.fixture(scope="session")
def hub_encoder():
    """The name of a small pretrained encoder. Only the hub's own client decides that it cannot be had."""
    for name in ("onnx", "onnxruntime", "tokenizers"):
        pytest.importorskip(name, reason="needs the extra `encoder`")
    hub = pytest.importorskip("huggingface_hub", reason="needs the extra `encoder`")
    try:
        hub.hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx")
    except OSError as error:
        pytest.skip(f"needs the Hugging Face hub: {error}")
    return "Xenova/all-MiniLM-L6-v2"


@pytest.fixture(scope="session")
def browser():
    playwright = pytest.importorskip("playwright.sync_api", reason="needs playwright")
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs Chromium on the PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium, args=[f"--{flag}" for flag in QUIET.split()])


@pytest.fixture(scope="session")
def index():
    return wordnet.load()


@pytest.fixture(scope="session")
def oracle(shared):
    """NLTK's reader of the same WordNet."""
    import nltk
    from nltk.corpus.reader.wordnet import WordNetCorpusReader

    class Reader(WordNetCorpusReader):
        def map_wn(self, version="wordnet"):
            return None  # Only other languages need this slow step.

    nltk.data.path.insert(0, str(shared / "nltk_data"))
    with warnings.catch_warnings(action="ignore"):
        return Reader(nltk.data.find("corpora/wordnet.zip/wordnet/"), None)


@pytest.fixture(scope="session")
def synsets(oracle):
    """NLTK's synsets in the order of our sense ids, which is that of WordNet's files."""
    return [synset for pos in "nvar" for synset in oracle.all_synsets(pos)]


@pytest.fixture(scope="session")
def python():
    """Runs Python in a new process, which also sees what is installed in `site`."""

    def run(*arguments, site="", cwd=None):
        path = os.pathsep.join(filter(None, [str(site), os.environ.get("PYTHONPATH")]))
        command = [sys.executable, *map(str, arguments)]
        environment = os.environ | {"PYTHONPATH": path}
        return subprocess.run(command, capture_output=True, text=True, env=environment, cwd=cwd)

    return run


@pytest.fixture(scope="session")
def modules_after(python):
    """The modules that a command imports."""

    def run(*arguments, site=""):
        script = "import sys; from lexchain.cli import run; code = run(sys.argv[1:]); print(code, *sys.modules)"
        done = python("-c", script, *arguments, site=site)
        assert done.stdout, done.stderr
        code, *modules = done.stdout.splitlines()[-1].split()
        assert code == "0", done.stderr
        return set(modules)

    return run


@pytest.fixture(scope="session")
def tickets(pytestconfig):
    return pytestconfig.rootpath / "examples" / "tickets.csv"


CLASSES = ["0110", "billing", "repairs", "travel"]


def make_rows(count, seed=0, on_topic=0.45):
    """Texts of six words, each from its class's own words or from words that all classes use."""
    random = np.random.default_rng(seed)
    labels = random.integers(len(CLASSES), size=count)
    owners = np.where(random.random((count, 6)) < on_topic, labels[:, None], random.integers(12, size=(count, 6)))
    numbers = owners * 40 + random.integers(40, size=(count, 6))
    words = ["".join(letters) for letters in np.random.default_rng(7).choice(list("abdeiklmnorstu"), (480, 6))]
    return [" ".join(words[n] for n in row) for row in numbers], [CLASSES[label] for label in labels]


@pytest.fixture(scope="session")
def rows():
    return make_rows


@pytest.fixture(scope="session")
def promised():
    return TextClassifier(max_error="5%").fit(*make_rows(3000))


@pytest.fixture(scope="session")
def promised_file(promised, tmp_path_factory):
    path = tmp_path_factory.mktemp("gate") / "model.lexchain"
    promised.save(path)
    return path


@pytest.fixture
def save(tmp_path):
    def write(content, name="data.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture(scope="session")
def scores():
    """What `lexchain evaluate --json` says of a fitted estimator."""

    def evaluated(estimator, texts, labels):
        return evaluate(
            estimator.model_, Dataset.of(as_rows(texts, estimator.model_.headers), labels, like=estimator.model_.labels)
        ).scores

    return evaluated


@pytest.fixture(scope="session")
def evaluation_of():
    """An evaluation of given answers, None among them."""

    def made(truth, predicted, confidence, texts=None):
        labels = Labels.learn([*truth, *predicted])
        rows = Dataset.of(texts or truth, truth, like=labels)
        return Evaluation(rows, labels.number(predicted), np.nan_to_num(confidence), {})

    return made
