"""The one reader and the one writer of users' tables. docs/guides/files.md describes the formats."""

from lexchain.tables.codebooks import read_codebook
from lexchain.tables.columns import add_columns
from lexchain.tables.labelled import read_labelled
from lexchain.tables.layout import Layout
from lexchain.tables.reader import open_table, read_texts
from lexchain.tables.table import Table
from lexchain.tables.unlabelled import all_texts, texts_of
from lexchain.tables.writer import Writer, check_format, write_table

__all__ = [
    "Layout",
    "Table",
    "Writer",
    "add_columns",
    "all_texts",
    "check_format",
    "open_table",
    "read_codebook",
    "read_labelled",
    "read_texts",
    "texts_of",
    "write_table",
]
