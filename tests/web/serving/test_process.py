"""The command as a process: swaps, signals and workers."""

import hashlib
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import psutil
import pytest

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")


@contextmanager
def started(*arguments):
    command = [sys.executable, "-m", "lexchain", "serve", "--port", "0", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            ready = process.stdout.readline()
            assert ready.startswith("Ready at http://127.0.0.1:"), process.stderr.read()
            yield process, ready.split()[-1]
        finally:
            process.kill()


def name(content):
    return hashlib.sha256(content).hexdigest()[:12]


def test_swaps_lose_no_request_and_sigterm_finishes_those_in_hand(
    promised, promised_file, moody, rows, connect, eventually, hold, tmp_path
):
    live, texts = tmp_path / "live.lexchain", rows(3, seed=4)[0]
    moody.save(live)
    first, second = promised_file.read_bytes(), live.read_bytes()
    expected = {name(first): promised.decide(texts).to_dicts(), name(second): moody.decide(texts).to_dicts()}
    live.write_bytes(first)
    stop = threading.Event()

    def keep_asking():
        models = set()
        while not stop.wait(0.02):
            response = client.post("/predict", json={"texts": texts})
            assert response.json() == {"results": expected[response.headers["lexchain-model"]]}
            models.add(response.headers["lexchain-model"])
        return models

    with (
        started(live, "--plugin", *moody.plugins) as (process, url),
        connect(url) as client,
        ThreadPoolExecutor() as pool,
    ):
        asking, middle = pool.submit(keep_asking), len(first) // 2
        try:
            live.write_bytes(
                first[:middle] + bytes(255 - byte for byte in first[middle:][:200]) + first[middle + 200 :]
            )
            eventually(lambda: "damaged" in str(client.get("/info").json()["reload_error"]))
            live.unlink()
            eventually(lambda: "no model file" in client.get("/info").json()["reload_error"])
            assert (client.metric("model_stale"), client.metric("model_workers", id=name(first))) == (1, 1)
            moody.save(live)
            eventually(lambda: client.metric("model_swaps_total") == 1)
            eventually(lambda: asking.done() or client.metric("texts_total", decision="none"))
        finally:
            stop.set()
        assert asking.result() == set(expected)
        assert client.metric("model_stale") == 0
        in_hand = pool.submit(client.predict, [hold.text])
        hold.reached()
        process.send_signal(signal.SIGTERM)
        hold.release()
        assert in_hand.result() == moody.decide([hold.text]).to_dicts()
        assert process.wait(30) == 0
        log = process.stderr.read()
    assert (log.count("Loaded model"), log.count("stays"), log.count("\n")) == (2, 2, 4)
    assert texts[0] not in log


def test_workers_share_metrics_and_drift_and_a_dead_one_is_replaced(promised_file, rows, connect, eventually):
    def alone(worker, action):
        """Only this worker can take the connection."""
        others = [other for other in workers() if other != worker]
        list(map(psutil.Process.suspend, others))
        try:
            with connect(url) as client:
                return action(client)
        finally:
            list(map(psutil.Process.resume, others))

    def workers():
        children = psutil.Process(process.pid).children()
        return [one for one in children if one.status() != "zombie" and "spawn_main" in " ".join(one.cmdline())]

    def metric(name):
        with connect(url) as client:
            return client.metric(name)

    with started(promised_file, "--workers", 2) as (process, url):
        (one, two), texts = workers(), rows(20, seed=1)[0]
        assert alone(one, lambda client: client.predict(texts)) == alone(two, lambda client: client.predict(texts))
        alone(one, lambda client: client.predict([f"zz{n}" for n in range(300)]))
        assert alone(two, lambda client: client.predict(texts[:1]))[0]["reason"] == "drift"
        assert [alone(worker, lambda client: client.metric("texts_total")) for worker in (one, two)] == [341] * 2
        os.kill(one.pid, signal.SIGKILL)
        one.wait(30)
        eventually(lambda: (metric("worker_restarts_total"), metric("model_workers")) == (1, 2))
        assert (metric("texts_total"), metric("drift")) == (341, 1)
        left = workers()
        process.send_signal(signal.SIGTERM)
        assert process.wait(30) == 0
        assert not any(worker.is_running() for worker in left)
        assert "Traceback" not in process.stderr.read()
