import threading
import time
from contextlib import ExitStack
from types import SimpleNamespace

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families

from lexchain.gate.window import Window
from lexchain.registry.registry import Registry
from lexchain.web import running
from lexchain.web.serving.app import App
from lexchain.web.serving.loading import ModelFile
from lexchain.web.serving.metrics import Board, Tally
from lexchain.web.serving.settings import Settings
from lexchain.web.serving.workers import server_for

#: A tokenizer that fails on one word, and at another waits for as long as the file `hold` lies beside it.
PLUGIN = """
import time
from pathlib import Path

from lexchain.plugin import Tokenizer


class Moody(Tokenizer):
    name = "moody"

    def tokenize(self, texts):
        for text in texts:
            if "poison" in text:
                raise ValueError(f"cannot read {text}")
            if text.startswith("wait "):
                Path(text[5:], "held").touch()
                while Path(text[5:], "hold").exists():
                    time.sleep(0.01)
        return [text.split() for text in texts]
"""


class Client(httpx.Client):
    def predict(self, texts, **more):
        response = self.post("/predict", json={"texts": texts, **more})
        assert response.status_code == 200, response.text
        return response.json()["results"]

    def metric(self, name, **labels):
        """The sum of the samples with these labels, as Prometheus's own parser reads them."""
        samples = [
            one for family in text_string_to_metric_families(self.get("/metrics").text) for one in family.samples
        ]
        return sum(s.value for s in samples if s.name == f"lexchain_{name}" and labels.items() <= s.labels.items())


@pytest.fixture(scope="session")
def connect():
    return lambda url: Client(base_url=url, timeout=60, trust_env=False, verify=False)


@pytest.fixture
def serve(tmp_path, connect):
    """Serves a model or its file in a thread, and returns a client."""

    def start(model, **options):
        if hasattr(model, "save"):
            model.save(tmp_path / "served.lexchain")
        settings = Settings(tmp_path / "served.lexchain" if hasattr(model, "save") else model, **options)
        file, board = ModelFile(settings.model_file, Registry.with_plugins(settings.plugins)), Board(1)
        server = server_for(App(settings, file, Window(settings.window), board, Tally(board, 0)))
        listener = running.listen()
        thread = threading.Thread(target=server.run, args=([listener.socket],))
        thread.start()
        stack.callback(thread.join)
        stack.callback(setattr, server, "should_exit", True)
        return stack.enter_context(connect(listener.url))

    with ExitStack() as stack:
        yield start


@pytest.fixture(scope="session")
def moody(tmp_path_factory, rows):
    from lexchain import TextClassifier

    plugin = tmp_path_factory.mktemp("moody") / "moody.py"
    plugin.write_text(PLUGIN)
    return TextClassifier(tokenizer="moody", plugins=[plugin]).fit(*rows(200))


@pytest.fixture(scope="session")
def eventually():
    def wait(condition):
        deadline = time.monotonic() + 90
        while not condition():
            assert time.monotonic() < deadline, "It did not happen."
            time.sleep(0.05)

    return wait


@pytest.fixture
def hold(tmp_path, eventually):
    """`text` keeps the model `moody` busy until `release`."""
    (tmp_path / "hold").touch()
    held = SimpleNamespace(
        text=f"wait {tmp_path}",
        reached=lambda: eventually((tmp_path / "held").exists),
        release=lambda: (tmp_path / "hold").unlink(missing_ok=True),
    )
    yield held
    held.release()
