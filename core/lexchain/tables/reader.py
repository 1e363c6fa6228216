"""Tells a file's format, by its content where possible, and opens it."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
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


def open_table(
    path: Path,
    layout: Layout,
    *,
    labelled: bool = False,
    wanted: Sequence[str] | None = None,
    otherwise: Sequence[Layout] = (),
) -> Table:
    """Open a file, a folder, or standard input for `-`, and check that it has the columns that we need.

    Those are the layout's text columns, and its label if `labelled`; or else the `wanted` ones, under a header.
    If it lacks them, the layouts `otherwise` are tried in turn.
    """
    source, errors = None if path.is_dir() else Source(path, layout.encoding), []
    for one in dict.fromkeys([layout, *otherwise]):
        names = [*one.text, one.label] if labelled and not one.is_pattern else list(one.text)
        names = names if wanted is None else list(wanted)
        try:
            if source is None:
                return open_folder(path, one, partial(open_table, layout=one, labelled=labelled, wanted=wanted))
            table = _open(source, one, names, labelled or wanted is not None or one.text != Layout.text)
            for name in names:
                table.column(name)
            return table
        except LexchainError as error:
            errors.append(error)
    raise errors[0]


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
