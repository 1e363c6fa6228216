"""Delimited text that writes a quote as \\" and not as "", as MySQL, Spark and R can."""

import re
from collections.abc import Iterable

import polars as pl

from lexchain import limits

# Unicode keeps these two for a program's own use. They stand in for a quote and a separator during parsing.
_QUOTE, _SEPARATOR = "\ufdd0", "\ufdd1"
# A field in each dialect, with S for the separator. In `"27\", bent"`, the first does not end at the comma.
_DOUBLED = rb'"[^"]*+(?:""[^"]*+)*+"(?!(?<=\\")S[^"\r\n]*+(?<![S ])")|(?!")(?:[^\\\r\nS]++|\\(?!"))*+'
_ESCAPED = rb'"(?:[^"\\]++|\\.|"")*+"|(?!")(?:[^\\\r\nS]++|\\.)*+'


def has_escapes(blocks: Iterable[bytes], separator: bytes) -> bool:
    """Whether the rows make sense for longer with backslash escapes than without."""
    rows = (rb"(?s)(?: *+(?:%b) *+[S\r\n])*+" % field for field in (_DOUBLED, _ESCAPED))
    readings = [re.compile(pattern.replace(b"S", re.escape(separator))) for pattern in rows]
    waiting = b""
    for block in blocks:
        data = waiting + block
        doubled, escaped = (next(reading.finditer(data)).end() for reading in readings)
        if doubled != escaped:
            return escaped > doubled
        # Both stopped at a cell that goes on in the next block, or else at a stray quote.
        if len(waiting := data[doubled:]) > limits.ROW_BYTES // 8:
            break
    return False


def hide_escapes(data: bytes, separator: bytes) -> bytes:
    hidden = {b'\\"': _QUOTE.encode(), b"\\" + separator: _SEPARATOR.encode(), b"\\\\": b"\\"}
    return re.sub(rb"\\.", lambda escape: hidden.get(escape[0], escape[0]), data)


def restore_escapes(column: pl.Series, separator: str) -> pl.Series:
    return column.str.replace_many({_QUOTE: '"', _SEPARATOR: separator})
