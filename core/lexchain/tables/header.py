"""Finds the header of delimited text, and with it the separator."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from lexchain import limits
from lexchain.tables.columns import count_named, is_data_row

SEPARATORS = ",;\t|"
# A file of one column is parsed with a separator that no text contains, so that commas stay.
NO_SEPARATOR = "\x1f"
_LINE = re.compile(rb"[^\r\n]*(?:\r{0,2}\n|\r)")
_LONGEST_HEADER = 100_000


class _Record(NamedTuple):
    cells: list[str]
    separator: str
    start: int  # Its first line, counted from 0.
    end: int  # The line after its last.


@dataclass(frozen=True)
class Header:
    cells: list[str]
    separator: str
    offset: int  # Of the first row, in bytes.
    line: int  # Of the first row, counted from 1.
    above: int  # Lines with words that were passed over.
    named: bool  # It has a wanted column.
    spaced: bool  # A space follows each separator.
    quoted: bool
    rows: list[list[str]]  # The first few.

    @property
    def fits_rows(self) -> bool:
        """Whether the first rows are as wide as the header, which lines of prose seldom are."""
        fitting = sum(len(row) == len(self.cells) for row in self.rows)
        return len(self.cells) > 1 and fitting > 0.8 * len(self.rows)


def find_header(head: bytes, wanted: Sequence[str]) -> Header:
    """The first line that names most of the wanted columns, or else the likeliest header."""
    found = list(islice(_LINE.finditer(head), limits.ROWS_ABOVE_HEADER + 20))
    lines = [line[0][:_LONGEST_HEADER].decode(errors="ignore") for line in found]
    declared = re.fullmatch(r'"?sep=([,;\t|:~^])"?[,;\t]*\s*', lines[0], re.IGNORECASE)
    if declared:
        lines[0] = "\n"
    # With no separator, a whole line may be a name, such as "Why, or why not?".
    separators = declared[1] if declared else SEPARATORS + NO_SEPARATOR
    records = [record for separator in separators for record in _split(lines, separator)]
    named = _named_header(records, wanted)
    header = named or _likeliest_header(records)
    line = lines[header.start]
    gaps = line.rstrip(header.separator + " \r\n").count(header.separator + " ")
    return Header(
        cells=header.cells,
        separator=header.separator if declared or len(header.cells) > 1 else NO_SEPARATOR,
        offset=found[header.end - 1].end(),
        line=header.end + 1,
        above=sum(any(map(str.isalnum, line)) for line in lines[: header.start]),
        named=bool(named),
        spaced=len(header.cells) > 1 and gaps >= _gaps(header.cells),
        quoted=line.startswith('"'),
        rows=_below(header, records),
    )


def _named_header(records: list[_Record], wanted: Sequence[str]) -> _Record | None:
    named = [r for r in records if r.start <= limits.ROWS_ABOVE_HEADER and count_named(r.cells, wanted)]
    if not named:
        return None
    best = max(named, key=lambda r: (count_named(r.cells, wanted), -r.start, len(r.cells)))
    above = next((r.cells for r in records if (r.separator, r.end) == (best.separator, best.start)), [])
    return None if is_data_row(best.cells, above, _below(best, records), wanted) else best


def _likeliest_header(records: list[_Record]) -> _Record:
    """The first record of the commonest shape, so that a message can list the columns."""
    lines = [r for r in records if r.separator == records[-1].separator]
    shapes = Counter((r.separator, len(r.cells)) for r in records if len(r.cells) > 1)
    for shape, count in shapes.most_common(1):
        if 2 * count >= len(lines):
            return next(r for r in records if (r.separator, len(r.cells)) == shape)
    return lines[0] if lines else _Record([""], NO_SEPARATOR, 0, 1)


def _below(header: _Record, records: list[_Record]) -> list[list[str]]:
    return [r.cells for r in records if r.separator == header.separator and r.start >= header.end]


def _gaps(cells: list[str]) -> int:
    """The separators between a header's names: at least one, so that a lone name is never "spaced"."""
    return max(1, max((position for position, cell in enumerate(cells) if cell.strip()), default=0))


def _split(lines: list[str], separator: str) -> list[_Record]:
    """The records that hold a value."""
    records = []
    start = 0
    while start < len(lines):
        # Only a quote that closes properly may span lines: a stray one in a title must not hide the header.
        reader = csv.reader(lines[start:], delimiter=separator, skipinitialspace=True, strict=True)
        try:
            cells, length = next(reader), reader.line_num
        except csv.Error:
            cells, length = [cell.strip().strip('"') for cell in lines[start].split(separator)], 1
        if any(map(str.strip, cells)):
            records.append(_Record(cells, separator, start, start + length))
        start += length
    return records
