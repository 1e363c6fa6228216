"""Whole processes: starting up, the first run, and a million rows from CSV to CSV."""

import sys
from pathlib import Path

import polars as pl
from common import markdown_table, median_seconds
from generated import write_generated

import lexchain
from timing import LEXCHAIN, duration, ratio, run


def measure(data: Path, scratch: Path) -> str:
    model, one = scratch / "model", scratch / "one.csv"
    one.write_text("text\nMy card has still not arrived\n")
    train = (LEXCHAIN, "train", data / "banking77" / "train.csv", "-o", model)
    predict = (LEXCHAIN, "predict", model, one)
    run(*train)
    run(*predict)
    unit = median_seconds(lambda: run(sys.executable, "-c", "import sklearn.svm"), 9)
    rows = [['`python -c "import sklearn.svm"`', duration(unit), ""]]
    for label, command in [
        ("`lexchain --help`", (LEXCHAIN, "--help")),
        ("`lexchain plugins`", (LEXCHAIN, "plugins")),
        ("`lexchain predict`, one row", predict),
    ]:
        seconds = median_seconds(lambda command=command: run(*command), 9)
        rows.append([label, duration(seconds), f"{ratio(unit / seconds)} as fast as that import"])
    for command in (train, predict):
        warm = median_seconds(lambda command=command: run(*command), 3)
        empty = iter(scratch / f"cache-{command[1]}-{number}" for number in range(3))
        cold = median_seconds(lambda c=command, e=empty: run(*c, NUMBA_CACHE_DIR=str(next(e))), 3)
        extra = (cold - warm) / unit
        verdict = f"{extra:.1f} imports longer than a warm run's {duration(warm)}"
        rows.append([f"First `lexchain {command[1]}`, compiling", duration(cold), verdict])

    run(LEXCHAIN, "train", write_generated(scratch / "train.csv", 50_000, 20), "-o", model)
    million = write_generated(scratch / "million.csv", 1_000_000, 20, seed=1)
    loaded, texts = lexchain.load(model), pl.read_csv(million)["text"].to_list()
    whole = median_seconds(lambda: run(LEXCHAIN, "predict", model, million, "-o", scratch / "out.csv"), 3)
    rows.append(["`lexchain predict`, a million rows, CSV to CSV", duration(whole), ""])
    for method, gives in (("decide", "the same columns"), ("predict", "labels only")):
        seconds = median_seconds(lambda method=method: getattr(loaded, method)(texts), 3)
        verdict = f"the command runs at {seconds / whole:.0%} of this rate"
        rows.append([f"The same texts in Python, `{method}`: {gives}", duration(seconds), verdict])
    return markdown_table(["Process", "Time", "Result"], rows)
