"""Labelled text of any size, whose vocabulary keeps growing as that of real text does."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

SYLLABLES = [first + vowel + last for first in "bdfghklmnprstvwz" for vowel in "aeiou" for last in ("", "n", "r")]
TOPIC_WORDS = 5_000
TOPIC_SHARE = 0.25
CHUNK = 100_000


def _spell(rank: int) -> str:
    syllables = []
    while rank:
        rank, syllable = divmod(rank, len(SYLLABLES))
        syllables.append(SYLLABLES[syllable])
    return "".join(syllables)


def chunks(rows: int, classes: int, seed: int = 0) -> Iterator[pl.DataFrame]:
    """Texts of about 12 words. Most follow Zipf's law with no last rank, and the rest belong to the class."""
    topics = np.random.default_rng(0).zipf(1.15, (classes, TOPIC_WORDS)) % 10**7 + 30
    random = np.random.default_rng(seed + 1)
    for start in range(0, rows, CHUNK):
        labels = random.integers(classes, size=min(CHUNK, rows - start))
        row = np.repeat(np.arange(len(labels)), 2 + random.poisson(10, len(labels)))
        ranks = random.zipf(1.3, len(row)) % 10**9 + 1
        topical = random.random(len(row)) < TOPIC_SHARE
        ranks[topical] = topics[labels[row[topical]], random.zipf(1.4, topical.sum()) % TOPIC_WORDS]
        distinct, numbers = np.unique(ranks, return_inverse=True)
        words = pl.DataFrame({"row": row, "text": pl.Series(map(_spell, distinct.tolist())).gather(numbers)})
        texts = words.group_by("row", maintain_order=True).agg(pl.col("text").str.join(" "))
        yield texts.select("text", label=pl.Series(labels).cast(pl.String))


def write_generated(path: Path, rows: int, classes: int, seed: int = 0) -> Path:
    with open(path, "wb") as file:
        for number, chunk in enumerate(chunks(rows, classes, seed)):
            chunk.write_csv(file, include_header=not number)
    return path
