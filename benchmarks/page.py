"""How long a key press takes to bring the next answer, with five coders and a large file, while the model retrains.

The real command serves the page, and one coder uses it in Chromium. The others make the page's requests.
Writes docs/benchmarks/page.md.
"""

import csv
import itertools
import os
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import numpy as np
import psutil
from common import markdown_table, parser, read_set, write_section
from playwright.sync_api import sync_playwright

CODERS, PAUSE, WORDS_AFTER = 5, 0.25, 0.12
QUIET = "disable-gpu disable-quic no-first-run disable-background-networking disable-component-update disable-sync"
#: Times each key from its event until the frame with the next answer has been painted.
STOPWATCH = """async () => {
    const {session} = await import("./static/server.js");
    const shown = () => document.querySelector(".desk:not(.waiting) .answer")?.dataset.id;
    window.presses = [];
    addEventListener("keydown", async ({timeStamp}) => {
        const before = shown(), training = session.status.training;
        if (!before) return;
        do await new Promise(requestAnimationFrame); while ([before, undefined].includes(shown()));
        setTimeout(() => presses.push([(performance.now() - timeStamp) / 1000, training]));
    }, true);
}"""


#: Each key press's seconds, and whether a retraining ran.
Presses = list[tuple[float, bool]]


def turns(ready: threading.Barrier, seconds: float) -> Iterator[None]:
    ready.wait(120)
    until = time.perf_counter() + seconds
    while time.perf_counter() < until:
        yield


def make_answers(data: Path, count: int, path: Path) -> dict[str, str]:
    """Distinct answers, each a banking77 question followed by three words of another with its label."""
    texts, labels = read_set(data, "banking77")
    random, alike, truth = np.random.default_rng(0), {}, {}
    for text, label in zip(texts, labels, strict=True):
        alike.setdefault(label, []).append(text.split())
    while len(truth) < count:
        row = random.integers(len(texts))
        other = alike[labels[row]][random.integers(len(alike[labels[row]]))]
        start = random.integers(len(other))
        truth[" ".join([*texts[row].split(), *other[start : start + 3]])] = labels[row]
    with open(path, "w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([["text"], *([text] for text in truth)])
    return truth


class Coder:
    def __init__(self, link: str, name: str) -> None:
        address, secret = link.split("?secret=")
        headers = {"authorization": f"Bearer {secret}"}
        self.client = httpx.Client(base_url=address + "api/", headers=headers, timeout=120, trust_env=False)
        self.project, self.name, self.keys = self.client.get("project").json()["project"], name, itertools.count()

    def get(self, path: str, **query: object) -> dict:
        return self.client.get(path, params={"project": self.project, **query}).raise_for_status().json()

    def act(self, action: str, **more: object) -> dict:
        body = {"action": action, "coder": self.name, "request": f"{self.name} {next(self.keys)}", **more}
        return self.client.post("act", params={"project": self.project}, json=body).raise_for_status().json()

    def work(self, truth: dict[str, str], ready: threading.Barrier, seconds: float) -> Presses:
        presses, reply = [], self.act("next")
        for _ in turns(ready, seconds):
            task = reply["tasks"][0]
            time.sleep(WORDS_AFTER)
            if task["suggestions"]:
                self.get("words", id=task["id"], code=task["suggestions"][0])
            time.sleep(PAUSE - WORDS_AFTER)
            start = time.perf_counter()
            reply = self.act("answer", id=task["id"], codes=[truth.get(task["text"], "?")])
            presses.append((time.perf_counter() - start, reply["status"]["training"]))
        return presses


def work_in_chromium(link: str, ready: threading.Barrier, seconds: float) -> Presses:
    """Takes the first suggestion each time."""
    with sync_playwright() as driver:
        flags = [f"--{flag}" for flag in QUIET.split()]
        page = driver.chromium.launch(executable_path=shutil.which("chromium"), args=flags).new_page()
        page.goto(link)
        page.get_by_label("Your name").fill("in Chromium")
        page.keyboard.press("Enter")
        page.wait_for_selector(".desk .odds")
        page.evaluate(STOPWATCH)
        for _ in turns(ready, seconds):
            page.keyboard.press("1")
            page.wait_for_timeout(1000 * PAUSE)
        page.wait_for_selector("#saved[data-state=Saved]")
        return page.evaluate("presses")


def spread(presses: Presses) -> list[str]:
    times = [1000 * seconds for seconds, training in presses if training]
    return [f"{len(times):,}", *(f"{value:.0f} ms" for value in np.percentile(times, [50, 95, 100]))]


def peak_memory(process: psutil.Process, stop: threading.Event) -> int:
    peak = 0
    while not stop.wait(0.05):
        peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children(recursive=True)]))
    return peak


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--answers", type=int, default=200_000)
    arguments.add_argument("--seconds", type=float, default=30, help="how long the coders work")
    arguments.add_argument("--no-write", action="store_true", help="only print the table")
    given = arguments.parse_args()
    with TemporaryDirectory() as folder, ThreadPoolExecutor(CODERS + 1) as pool:
        truth, stop = make_answers(given.data, given.answers, Path(folder, "answers.csv")), threading.Event()
        command = [sys.executable, "-m", "lexchain", "code", "answers.csv", "--project", "p.coding", "--port", "0"]
        command += ["--no-browser", "--codebook", (given.data / "banking77" / "codebook.csv").resolve()]
        start = time.perf_counter()
        with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
            memory = pool.submit(peak_memory, psutil.Process(server.pid), stop)
            try:
                link = next(line.strip() for line in server.stdout if "?secret=" in line)
                coders = [Coder(link, f"coder {number}") for number in range(CODERS - 1)]
                coders[0].act("next")
                opened = time.perf_counter() - start
                while coders[0].get("status")["status"]["training"]:
                    time.sleep(0.2)
                suggesting, ready = time.perf_counter() - start, threading.Barrier(CODERS)
                browsing = pool.submit(work_in_chromium, link, ready, given.seconds)
                presses = sum(pool.map(lambda coder: coder.work(truth, ready, given.seconds), coders), [])
                painted = browsing.result()
                status = coders[0].get("status")["status"]
            finally:
                stop.set()
                peak = memory.result()
                server.terminate()
    assert status["decisions"] == len(presses) + len(painted) and not status["trouble"], status
    rows = [("the next answer is painted", *spread(painted)), ("the decision is saved", *spread(presses))]
    table = markdown_table(["From a key press until", "Key presses", "Median", "95th percentile", "Slowest"], rows)
    text = (
        f"{table}\n\n{status['rows']:,} answers, {status['answers']:,} of them distinct, on {os.cpu_count()} cores. "
        f"The server and the trainer together took at most {peak / 1e9:.2f} GB.\nThe first answer came {opened:.1f} s "
        f"after the command, and the first suggestions {suggesting:.1f} s after it."
    )
    print(text) if given.no_write else write_section("page.md", "keys", text)


if __name__ == "__main__":
    main()
