"""Time and peak memory of whole commands on generated text."""

from pathlib import Path

from common import markdown_table
from generated import write_generated

from timing import LEXCHAIN, duration, seconds_and_gigabytes


def measure(data: Path, scratch: Path) -> str:
    rows = []

    def add(job: str, *arguments: object, tenth: float | None = None) -> float:
        seconds, gigabytes = seconds_and_gigabytes(LEXCHAIN, *arguments)
        growth = f"{seconds / tenth:.1f}x" if tenth else ""
        rows.append([job, duration(seconds), f"{gigabytes:.2f} GB", growth])
        return seconds

    table, model = scratch / "table.csv", scratch / "model"
    for most, classes in ((200_000, 2_000), (1_000_000, 20)):
        seconds = None
        for size in (most // 10, most):
            write_generated(table, size, classes)
            seconds = add(f"Train on {size:,} rows, {classes:,} classes", "train", table, "-o", model, tenth=seconds)
    write_generated(table, 100_000, 20)
    add("Train on 100,000 rows with a promise", "train", table, "-o", model, "--max-error", "0.05")
    seconds = None
    for size in (1_000_000, 10_000_000):
        write_generated(table, size, 20, seed=1)
        job = f"Predict {size:,} rows with that model and its drift check"
        seconds = add(job, "predict", model, table, "-o", scratch / "out.csv", tenth=seconds)
    return markdown_table(["Command", "Time", "Peak memory", "Time against a tenth of the rows"], rows)
