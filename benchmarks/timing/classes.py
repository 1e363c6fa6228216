"""Time and peak memory of a promise on very many small classes."""

from pathlib import Path

import polars as pl
from common import markdown_table
from generated import chunks

from timing import LEXCHAIN, duration, seconds_and_gigabytes

ROWS_A_CLASS = 5


def row(classes: int, scratch: Path) -> list[str]:
    generated = pl.concat(chunks(classes * ROWS_A_CLASS * 5, classes))
    generated.group_by("label", maintain_order=True).head(ROWS_A_CLASS).write_csv(table := scratch / "table.csv")
    seconds, gigabytes = seconds_and_gigabytes(LEXCHAIN, "train", table, "--max-error", "5%", "-o", scratch / "model")
    return [f"{classes:,}", duration(seconds), f"{gigabytes:.2f} GB"]


def measure(data: Path, scratch: Path) -> str:
    return markdown_table(["Classes", "Time", "Peak memory"], [row(classes, scratch) for classes in (4_000, 20_000)])
