import csv
import logging
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings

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
    for name in ("onnxruntime", "tokenizers"):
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
