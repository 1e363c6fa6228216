"""JSON records: one on each line, or all in an array."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

import polars as pl

from lexchain import limits
from lexchain.errors import LexchainError
from lexchain.tables.layout import Layout
from lexchain.tables.source import Source, count_lines, unix_lines
from lexchain.tables.table import Table

_RECORDS_AT_ONCE = 20_000
_GAP = re.compile(r"\s*([,\]]?)\s*")


def open_json(source: Source, layout: Layout, *, is_array: bool) -> Table:
    array = list(_array_blocks(source)) if is_array else None

    def blocks() -> Iterable[tuple[int, bytes]]:
        return _numbered_blocks(source) if array is None else array

    unit = "record" if is_array else "line"
    # A key or a type may first appear on the last line, so the columns take a pass of their own.
    schema: dict[str, pl.DataType] = {}
    for line, block in blocks():
        try:
            found = dict(pl.read_ndjson(block, infer_schema_length=None).schema)
        except pl.exceptions.PolarsError:
            found = _schema_line_by_line(block, line, f"{source.name}, {unit}")
        schema |= {key: _common_type(schema.get(key, dtype), dtype) for key, dtype in found.items()}
        if len(schema) > limits.COLUMNS:
            raise LexchainError(f"{source.name} has over {limits.COLUMNS:,} keys. Keep those that you need.")

    def parse() -> Iterator[pl.DataFrame]:
        for line, block in blocks():
            try:
                yield pl.read_ndjson(block, schema=schema)
            except pl.exceptions.PolarsError as error:
                raise LexchainError(
                    f"{source.name}, from {unit} {line}: {str(error).splitlines()[0]}. Give each key one type."
                ) from error

    return Table(source.name, layout, list(schema), parse, needs_bom=source.needs_bom)


def _numbered_blocks(source: Source) -> Iterator[tuple[int, bytes]]:
    line = 1
    for block in map(unix_lines, source.blocks()):
        if not block.isspace():
            yield line, block
        line += count_lines(block)


def _array_blocks(source: Source) -> Iterator[tuple[int, bytes]]:
    """An array's records as JSON Lines, with the number of each block's first."""
    text, decode = source.whole(as_utf8=True).decode(), json.JSONDecoder().raw_decode
    gap, first, lines = next(_GAP.finditer(text, text.index("[") + 1)), 1, []
    if gap[1] == "]":
        raise LexchainError(f"{source.name} is empty. Check that the export finished.")
    try:
        while gap[1] != "]":
            record, end = decode(text, gap.end())
            if not isinstance(record, dict):
                raise json.JSONDecodeError('each record must be like {"text": "..."}', text, gap.end())
            lines.append(text[gap.end() : end].replace("\n", " ").replace("\r", " "))
            gap = next(_GAP.finditer(text, end))
            if not gap[1] or (gap[1] == "]" and gap.end() < len(text)):
                raise json.JSONDecodeError("expected a comma, or the array's end and no more", text, gap.end())
            if gap[1] == "]" or len(lines) == _RECORDS_AT_ONCE:
                yield first, "\n".join(lines).encode()
                first, lines = first + len(lines), []
    except (ValueError, RecursionError) as error:
        raise LexchainError(f"{source.name} is not a JSON array of records: {error}.") from None


def _common_type(one: pl.DataType, other: pl.DataType) -> pl.DataType:
    """A type that holds both. Text holds anything."""
    if one == other or pl.Null in (one, other):
        return other if one == pl.Null else one
    if (one.is_numeric() and other.is_numeric()) or (one.is_nested() and type(one) is type(other)):
        frames = [pl.DataFrame(schema={"key": dtype}) for dtype in (one, other)]
        try:
            return pl.concat(frames, how="vertical_relaxed").dtypes[0]
        except pl.exceptions.PolarsError:
            pass
    return pl.String()


def _schema_line_by_line(block: bytes, first: int, where: str) -> dict[str, pl.DataType]:
    """Where polars gives up, a line is broken or a key has values of clashing types."""
    values: dict[str, list[str]] = defaultdict(list)
    for number, line in enumerate(block.splitlines(), first):
        if not line.strip():
            continue
        try:
            for key, value in json.loads(line).items():
                values[key].append(json.dumps({"key": value}, allow_nan=False))
        except (ValueError, AttributeError, RecursionError):
            raise LexchainError(
                f'{where} {number} is not a JSON object. Each must be like {{"text": "..."}}.'
            ) from None
    return {key: _type_of(lines) for key, lines in values.items()}


def _type_of(lines: list[str]) -> pl.DataType:
    try:
        return pl.read_ndjson("\n".join(lines).encode(), infer_schema_length=None).dtypes[0]
    except pl.exceptions.PolarsError:
        return pl.String()
