"""Tells a file's format, by its content where possible, and opens it."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from lexchain.data.texts import batches
from lexchain.errors import LexchainError
from lexchain.tables.delimited import open_delimited
from lexchain.tables.folder import open_folder
from lexchain.tables.header import Header, find_header
from lexchain.tables.json_records import open_json
from lexchain.tables.layout import Layout
from lexchain.tables.lines import open_fasttext, open_plain
from lexchain.tables.parquet import open_parquet
from lexchain.tables.source import Source
from lexchain.tables.table import Table

READ_CHARACTERS = 2**21


def open_table(path: Path, layout: Layout, *, labelled: bool = False, wanted: Sequence[str] | None = None) -> Table:
    """Open a file, a folder, or standard input for `-`, and check that it has the columns that we need.

    Those are the layout's text columns, and its label if `labelled`; or else the `wanted` ones, under a header.
    """
    if path.is_dir():
        return open_folder(path, layout, lambda file: open_table(file, layout, labelled=labelled, wanted=wanted))
    has_header = labelled or wanted is not None or layout.text != Layout.text
    if wanted is None:
        wanted = [*layout.text, layout.label] if labelled else layout.text
    table = _open(Source(path, layout.encoding), layout, list(wanted), has_header)
    for name in wanted:
        table.column(name)
    return table


def read_texts(path: str | Path) -> Iterator[list[str]]:
    """The column `text` of a file in any format that the commands read, a few megabytes at a time."""
    table = open_table(Path(path), Layout())
    for texts in map(table.texts, table.batches()):
        yield from (texts[rows] for rows in batches(texts, len(texts), READ_CHARACTERS))


def _open(source: Source, layout: Layout, wanted: list[str], has_header: bool) -> Table:
    if source.starts_with(b"PAR1") and not source.suffix.endswith("sv") or source.suffix == ".parquet":
        return open_parquet(source, layout)
    if source.starts_with(b"PK\x03\x04") or source.starts_with(b"\xd0\xcf\x11\xe0"):
        from lexchain.tables.workbooks.reader import open_workbook

        return open_workbook(source, layout, wanted)
    is_spss = source.starts_with(b"$FL2") or source.starts_with(b"$FL3") or source.suffix in (".sav", ".zsav")
    if is_spss or source.starts_with(b"<stata_dta>") or source.suffix == ".dta":
        from lexchain.tables.statistical import open_statistical

        return open_statistical(source, layout, is_spss=is_spss)
    if all(block.isspace() for block in source.blocks()):
        raise LexchainError(f"{source.name} is empty. Check that the export finished.")
    head = next(source.blocks())
    if source.suffix in (".jsonl", ".ndjson", ".json") or re.match(rb'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:', head):
        return open_json(source, layout, is_array=head.lstrip().startswith(b"["))
    if re.match(rb"\s*__label__", head):
        return open_fasttext(source, layout)
    header = find_header(source.blocks(), wanted)
    if not header.named and re.match(rb"\s*+[^\r\n]*[ \t]__label__", head):
        return open_fasttext(source, layout)
    if has_header or source.suffix in (".csv", ".tsv") or _is_table(header):
        return open_delimited(source, layout, header)
    return open_plain(source, layout)


def _is_table(header: Header) -> bool:
    """Whether text of unknown kind has a header. A plain line may be "text, please" by chance."""
    if header.named:
        return header.fits_rows or not header.above and not header.spaced
    return header.fits_rows and not header.spaced and all(len(cell.split()) <= 3 for cell in header.cells)
