"""CSV and TSV, parsed a block at a time."""

from collections.abc import Iterator
from itertools import chain

import polars as pl

from lexchain import limits
from lexchain.errors import LexchainError
from lexchain.tables.backslashes import has_escapes, hide_escapes, restore_escapes
from lexchain.tables.cells import unescape, without_empty_rows
from lexchain.tables.columns import header_names, log
from lexchain.tables.exports import full_header
from lexchain.tables.header import NO_SEPARATOR, Header
from lexchain.tables.layout import Layout
from lexchain.tables.quotes import UnclosedQuote, is_strict, make_strict
from lexchain.tables.source import Source, count_lines
from lexchain.tables.table import Table


def open_delimited(source: Source, layout: Layout, header: Header) -> Table:
    if header.above and header.named:
        log.warning(f"{source.name}: passed over {header.above:,} line(s) above the header.")
    cells = full_header(header.previous, header.cells, header.extra, len(header.extra), source.name)
    names = header_names(unescape(pl.Series(cells, dtype=pl.String)).to_list(), source.name)
    parser = _Parser(source, header)
    # Separators at the lines' ends make nameless columns, which count only if they hold something.
    width = max((position + 1 for position, cell in enumerate(cells) if cell.strip()), default=1)
    if width < len(names) and header.named:
        for frame in parser.frames():
            width = max([width, *(n + 1 for n in range(width, len(names)) if _is_used(frame.to_series(n)))])

    def parse() -> Iterator[pl.DataFrame]:
        named = (
            pl.DataFrame(dict(zip(names[:width], frame, strict=False)), height=frame.height)
            for frame in parser.frames()
        )
        return without_empty_rows(named)

    separator = "," if header.separator == NO_SEPARATOR else header.separator
    return Table(source.name, layout, names[:width], parse, separator, source.needs_bom, is_untyped=True)


def _is_used(column: pl.Series) -> bool:
    return bool((column.str.strip_chars() != "").any())


class _Parser:
    def __init__(self, source: Source, header: Header) -> None:
        self.source = source
        self.header = header
        self.separator = header.separator.encode()
        self.width = len(header.cells)
        # In a TSV of one column, nothing else can tell two stray quotes from a cell with line breaks.
        self.multiline = self.width > 1 or source.suffix != ".tsv" or header.quoted
        # Some programs end each row with a separator, but not the header.
        is_trailed = [len(row) == self.width + 1 and not row[-1].strip() for row in header.rows]
        self.fields = self.width + (self.width > 1 and sum(is_trailed) > len(is_trailed) / 2)
        self.has_escapes = source.holds(b'\\"') and has_escapes(self._blocks(), self.separator)

    def frames(self) -> Iterator[pl.DataFrame]:
        for line, data in self._strict_blocks():
            frame = self._parse(data)
            if frame is None:
                frame = self._parse(self._without_wide_blank_rows(data, line))
            if frame is None:
                raise LexchainError(f"{self.source.name} is not valid CSV after line {line}. Export it again.")
            columns = frame.get_columns()[: self.width]
            if self.header.spaced:
                columns[1:] = [column.str.strip_prefix(" ") for column in columns[1:]]
            if self.has_escapes:
                columns = [restore_escapes(column, self.header.separator) for column in columns]
            yield pl.DataFrame([unescape(column) for column in columns])

    def _parse(self, data: bytes) -> pl.DataFrame | None:
        # Without a header, polars would take the block's width from its first row.
        header = self.separator.join(b"c%d" % number for number in range(self.fields)) + b"\n"
        try:
            frame = pl.read_csv(header + data, separator=self.header.separator, infer_schema=False)
        except pl.exceptions.PolarsError:
            return None
        return None if self.fields > self.width and _is_used(frame.to_series(-1)) else frame

    def _blocks(self) -> Iterator[bytes]:
        """What follows the header."""
        skipped = self.header.offset
        for block in self.source.blocks():
            yield block[skipped:]
            skipped = max(0, skipped - len(block))

    def _strict_blocks(self) -> Iterator[tuple[int, bytes]]:
        """Whole rows of strict CSV, with the number of their first line."""
        blocks = (hide_escapes(block, self.separator) if self.has_escapes else block for block in self._blocks())
        line, waiting = self.header.line, b""
        for block in chain(blocks, [None]):
            data = waiting + (block or b"")
            strict, used = data, len(data)
            if not (self.multiline and is_strict(data, self.separator)):
                more = block is not None and len(waiting) <= limits.ROW_BYTES
                try:
                    strict, used = make_strict(data, self.separator, self.fields, more=more, multiline=self.multiline)
                except UnclosedQuote as error:
                    line += count_lines(data[: error.position])
                    raise LexchainError(
                        f"{self.source.name}, line {line}: a quote opens "
                        'a cell and is not closed. Close or remove it; inside quotes, write " as "".'
                    ) from None
            if strict:
                yield line, strict
            line += count_lines(strict)
            waiting = data[used:]

    def _without_wide_blank_rows(self, data: bytes, line: int) -> bytes:
        """Rows of nothing but separators may be of any width. Any other wide row is an error."""
        kept: list[bytes] = []
        is_quoted, fields, start = False, 1, 0
        for text in data.split(b"\n")[:-1]:
            parts = text.split(b'"')
            fields += sum(part.count(self.separator) for part in parts[is_quoted::2])
            is_blank = not is_quoted and not text.strip(self.separator + b" \r")
            kept.append(b"\n" if is_blank else text + b"\n")
            is_quoted ^= len(parts) % 2 == 0
            if is_quoted:
                continue
            is_trailed = fields == self.fields and text.rstrip(b' \r"').endswith(self.separator)
            if fields > self.width and not is_blank and not is_trailed:
                raise LexchainError(
                    f"{self.source.name}, line {line + start}: {fields:,} fields, but the header has "
                    f"{self.width:,}. Put quotes around a cell that contains {self.header.separator!r}."
                )
            fields, start = 1, len(kept)
        return b"".join(kept)
