"""Finds the header of delimited text, and with it the separator."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from lexchain import limits
from lexchain.tables.columns import count_named, is_data_row
from lexchain.tables.exports import extra_rows

SEPARATORS = ",;\t|"
# A file of one column is parsed with a separator that no text contains, so that commas stay.
NO_SEPARATOR = "\x1f"
_LINE = re.compile(rb"[^\r\n]*(?:\r{0,2}\n|\r)")
_HEAD_BYTES = 16 * 2**20
_RECORDS = limits.ROWS_ABOVE_HEADER + 20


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
    previous: list[str]  # The row right above it.
    extra: list[list[str]]  # The rows under it that are part of it.

    @property
    def fits_rows(self) -> bool:
        """Whether the first rows are as wide as the header, which lines of prose seldom are."""
        fitting = sum(len(row) == len(self.cells) for row in self.rows)
        return len(self.cells) > 1 and fitting > 0.8 * len(self.rows)


class _Lines:
    """A text's first lines, read as they are asked for: a header with line breaks in its names may take thousands."""

    def __init__(self, blocks: Iterable[bytes]) -> None:
        self.unread = (line[0] for block in blocks for line in _LINE.finditer(block))
        self.texts: list[str] = []
        self.ends = [0]

    def from_line(self, number: int) -> Iterator[str]:
        while number < len(self.texts) or self._read():
            yield self.texts[number]
            number += 1

    def _read(self) -> bool:
        if self.ends[-1] > _HEAD_BYTES or (line := next(self.unread, None)) is None:
            return False
        self.texts.append(line.decode())
        self.ends.append(self.ends[-1] + len(line))
        return True


def find_header(blocks: Iterable[bytes], wanted: Sequence[str]) -> Header:
    """The first line that names most of the wanted columns, or else the likeliest header."""
    head = _Lines(blocks)
    lines = head.texts
    declared = re.fullmatch(r'"?sep=([,;\t|:~^])"?[,;\t]*\s*', next(head.from_line(0)), re.IGNORECASE)
    if declared:
        lines[0] = "\n"
    # With no separator, a whole line may be a name, such as "Why, or why not?".
    separators = declared[1] if declared else SEPARATORS + NO_SEPARATOR
    records = [record for separator in separators for record in islice(_split(head, separator), _RECORDS)]
    named = _named_header(records, wanted)
    header = named or _likeliest_header(records)
    line = lines[header.start]
    below = _below(header, records)
    extra = below[: extra_rows(header.cells, [record.cells for record in below])]
    end = [header, *extra][-1].end
    gaps = (
        re.sub(r'"[^"]*("|$)', '""', "".join(lines[header.start : header.end]))
        .rstrip(header.separator + " \r\n")
        .count(header.separator + " ")
    )
    return Header(
        cells=header.cells,
        separator=header.separator if declared or len(header.cells) > 1 else NO_SEPARATOR,
        offset=head.ends[end],
        line=end + 1,
        above=sum(any(map(str.isalnum, line)) for line in lines[: header.start]),
        named=bool(named),
        spaced=len(header.cells) > 1 and gaps >= _gaps(header.cells),
        quoted=line.startswith('"'),
        rows=[record.cells for record in below[len(extra) :]],
        previous=_above(header, records),
        extra=[record.cells for record in extra],
    )


def _named_header(records: list[_Record], wanted: Sequence[str]) -> _Record | None:
    named = [r for r in records if r.start <= limits.ROWS_ABOVE_HEADER and count_named(r.cells, wanted)]
    if not named:
        return None
    best = max(named, key=lambda r: (count_named(r.cells, wanted), -r.start, len(r.cells)))
    below = (record.cells for record in _below(best, records))
    return None if is_data_row(best.cells, _above(best, records), below, wanted) else best


def _likeliest_header(records: list[_Record]) -> _Record:
    """The first record of the commonest shape, so that a message can list the columns."""
    lines = [r for r in records if r.separator == records[-1].separator]
    shapes = Counter((r.separator, len(r.cells)) for r in records if len(r.cells) > 1)
    for shape, count in shapes.most_common(1):
        if 2 * count >= len(lines):
            return next(r for r in records if (r.separator, len(r.cells)) == shape)
    return lines[0] if lines else _Record([""], NO_SEPARATOR, 0, 1)


def _above(header: _Record, records: list[_Record]) -> list[str]:
    return next((r.cells for r in records if (r.separator, r.end) == (header.separator, header.start)), [])


def _below(header: _Record, records: list[_Record]) -> list[_Record]:
    return [r for r in records if r.separator == header.separator and r.start >= header.end]


def _gaps(cells: list[str]) -> int:
    """The separators between a header's names: at least one, so that a lone name is never "spaced"."""
    return max(1, max((position for position, cell in enumerate(cells) if cell.strip()), default=0))


def _split(lines: _Lines, separator: str) -> Iterator[_Record]:
    """The records that hold a value."""
    start = blank = 0
    while blank <= _RECORDS and (first := next(lines.from_line(start), None)) is not None:
        # Only a quote that closes properly may span lines: a stray one in a title must not hide the header.
        reader = csv.reader(lines.from_line(start), delimiter=separator, skipinitialspace=True, strict=True)
        try:
            cells, length = next(reader), reader.line_num
        except csv.Error:
            cells, length = [cell.strip().strip('"') for cell in first.split(separator, limits.COLUMNS)], 1
        if any(map(str.strip, cells)):
            yield _Record(cells, separator, start, start + length)
        else:
            blank += 1
        start += length
