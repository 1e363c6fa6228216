"""Quotes in delimited text.

polars takes quotes on trust: after a stray one it merges rows without a word. So each block is checked
first, and a block with stray quotes is rewritten as strict CSV.
"""

import re
from functools import cache

from lexchain.tables.source import unix_lines

_QUOTED = re.compile(rb'"[^"]*+(?:""[^"]*+)*+"')


class UnclosedQuote(Exception):
    def __init__(self, position: int) -> None:
        self.position = position


def is_strict(data: bytes, separator: bytes) -> bool:
    """Whether quotes enclose whole fields only, and every line ends in a line feed."""
    if b'"' not in data and b"\r" not in data:
        return True
    import numpy as np

    codes = np.frombuffer(data, np.uint8)
    if not data.endswith(b"\n") or b"\r" in data and (codes[np.flatnonzero(codes == 13) + 1] != 10).any():
        return False
    quotes = np.flatnonzero(codes == ord('"'))
    opening, closing = quotes[::2], quotes[1::2]
    is_edge = np.zeros(256, bool)
    is_edge[list(b'"\r\n' + separator)] = True
    if len(quotes) % 2 or not (is_edge[codes[opening - 1]].all() and is_edge[codes[closing + 1]].all()):
        return False
    # A tab between quotes may as well lie between two stray ones.
    return separator != b"\t" or not (np.searchsorted(quotes, np.flatnonzero(codes == 9)) % 2).any()


def make_strict(data: bytes, separator: bytes, width: int, *, more: bool, multiline: bool) -> tuple[bytes, int]:
    """The rows in `data` as strict CSV, and the bytes used: with `more` to come, an open row has to wait."""
    ends = b"\r\n" + separator
    pieces: list[bytes] = []
    done = row_start = row_pieces = 0
    while (quote := data.find(b'"', done)) >= 0:
        line_start = max(data.rfind(b"\n", done, quote), data.rfind(b"\r", done, quote)) + 1
        if line_start:
            pieces.append(unix_lines(data[done:line_start]))
            done, row_start, row_pieces = line_start, line_start, len(pieces)
        start = max(done, data.rfind(separator, done, quote) + 1)
        pieces.append(data[done:start])
        lead = data[start:quote]
        opens = not lead.strip(b" ")
        reach = len(data) if multiline else _next_of(b"\r\n", data, quote)
        quoted = _QUOTED.match(data, quote, reach) if opens else None
        if opens and not quoted and more and multiline:
            return b"".join(pieces[:row_pieces]), row_start
        if quoted:
            done = _next_of(ends, data, quoted.end())
            closes = not data[quoted.end() : done].strip(b" ")
            if closes and not (separator == b"\t" and _joins_stray_quotes(data, row_start, quoted, width)):
                pieces.append(b'"' + lead + quoted[0][1:])
                continue
        done = _next_of(ends, data, quote)
        if opens and separator != b"\t" and width > 1 and not (quoted and quoted.end() <= done):
            if not quoted or b"\n" in unix_lines(quoted[0]) or quoted[0].endswith(separator + b'"'):
                raise UnclosedQuote(quote)
            # As in `"Nice, really" she said`, the quotes are part of the text and guard its comma.
            done = _next_of(ends, data, quoted.end())
        pieces.append(b'"' + data[start:done].replace(b'"', b'""') + b'"')
    return b"".join([*pieces, unix_lines(data[done:])]), len(data)


def _joins_stray_quotes(data: bytes, row_start: int, quoted: re.Match[bytes], width: int) -> bool:
    """Whether a seemingly quoted TSV field begins and ends on lines that are whole rows by themselves."""
    start, end = quoted.span()
    among_quoted_fields = data.endswith(b'"\t', 0, start) or data.startswith(b'\t"', end)
    if b"\t" not in quoted[0] or among_quoted_fields:
        return False
    lines = data[row_start : _next_of(b"\r\n", data, end)].splitlines()
    return lines[0].count(b"\t") == lines[-1].count(b"\t") == width - 1


def _next_of(characters: bytes, data: bytes, start: int) -> int:
    found = _any_of(characters).search(data, start)
    return found.start() if found else len(data)


@cache
def _any_of(characters: bytes) -> re.Pattern[bytes]:
    return re.compile(b"[%b]" % re.escape(characters))
