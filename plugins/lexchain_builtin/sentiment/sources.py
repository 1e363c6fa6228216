"""The files that options name. They are read in training only."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lexchain.plugin import LexchainError

BATCH_ROWS = 20_000
BATCH_BYTES = 2**21
LONGEST_TEXT = 10_000_000


@contextmanager
def reading(name: str, what: str) -> Iterator[Path]:
    """The file's path. A failure to read it becomes one message."""
    path = Path(os.path.expanduser(name)).absolute()
    try:
        if not path.is_file():
            raise LexchainError(f"Cannot read the {what} {name}: there is no such file. Check its path.")
        yield path
    except (OSError, UnicodeError) as error:
        raise LexchainError(f"Cannot read the {what} {name}: {error}. It must be UTF-8 text.") from error


def stream_texts(path: Path) -> Iterator[list[str]]:
    """A CSV or TSV file's `text` column, or any other file's lines, a batch at a time."""
    import polars as pl

    suffix = path.suffix.lower()
    if suffix in (".csv", ".tsv"):
        separator, quote = (",", '"') if suffix == ".csv" else ("\t", None)
        table = pl.scan_csv(path, separator=separator, quote_char=quote, infer_schema=False, glob=False)
    else:
        table = pl.scan_lines(path, name="text", glob=False)
    try:
        for frame in table.select("text").drop_nulls().collect_batches(chunk_size=BATCH_ROWS):
            sizes = frame["text"].str.len_bytes().cast(pl.Int64)
            if (sizes > LONGEST_TEXT).any():
                raise LexchainError(f"The corpus {path} has a text of over {LONGEST_TEXT:,} bytes. Split it.")
            for batch in frame.with_columns(part=sizes.cum_sum() // BATCH_BYTES).partition_by("part"):
                yield batch["text"].to_list()
    except pl.exceptions.PolarsError as error:
        raise LexchainError(
            f"Cannot read the corpus {path}: {str(error).splitlines()[0]}. Give UTF-8 text with a line "
            "for each text, or a .csv or .tsv file with a column named text."
        ) from error
