"""The one reader and the one writer of users' tables. docs/files.md describes the formats."""

from lexchain.tables.columns import Layout, add_columns
from lexchain.tables.labelled import Labelled, match_labels, read_labelled
from lexchain.tables.reader import open_table
from lexchain.tables.table import Table
from lexchain.tables.writer import Writer, check_format, write_table

__all__ = [
    "Labelled",
    "Layout",
    "Table",
    "Writer",
    "add_columns",
    "check_format",
    "match_labels",
    "open_table",
    "read_labelled",
    "write_table",
]
