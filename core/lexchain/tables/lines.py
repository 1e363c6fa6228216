"""Formats with a record on each line and no header: plain text, fastText and JSON Lines."""

import json
from collections import defaultdict
from collections.abc import Iterator

import polars as pl

from lexchain import limits
from lexchain.errors import LexchainError
from lexchain.tables.cells import as_text
from lexchain.tables.layout import Layout
from lexchain.tables.source import Source, count_lines, unix_lines
from lexchain.tables.table import Table

_LABEL = r"(?:^|\s)__label__(\S+)"


def open_plain(source: Source, layout: Layout) -> Table:
    def parse() -> Iterator[pl.DataFrame]:
        return (lines.to_frame(layout.text[0]) for lines in _lines(source))

    return Table(source.name, layout, [layout.text[0]], parse, needs_bom=not source.is_plain_utf8)


def open_fasttext(source: Source, layout: Layout) -> Table:
    def parse() -> Iterator[pl.DataFrame]:
        for lines in _lines(source):
            marks = lines.str.extract_all(_LABEL)
            found = marks.list.eval(pl.element().str.strip_chars().str.strip_prefix("__label__"))
            several = (found.list.len() > 1).arg_true()
            labels = found.list.join("").scatter(several, as_text(found.gather(several)))
            texts = lines.str.replace_all(_LABEL, "").str.strip_chars()
            frame = pl.DataFrame({layout.text[0]: texts, layout.label: labels})
            yield frame.filter(lines.str.strip_chars() != "")

    columns = [layout.text[0], layout.label]
    return Table(source.name, layout, columns, parse, needs_bom=not source.is_plain_utf8)


def _lines(source: Source) -> Iterator[pl.Series]:
    for block in source.blocks():
        yield pl.Series([unix_lines(block)[:-1].decode()]).str.split("\n")[0]


def open_jsonl(source: Source, layout: Layout) -> Table:
    # A key or a type may first appear on the last line, so the columns take a pass of their own.
    schema: dict[str, pl.DataType] = {}
    for line, block in _numbered_blocks(source):
        try:
            found = dict(pl.read_ndjson(block, infer_schema_length=None).schema)
        except pl.exceptions.PolarsError:
            found = _schema_line_by_line(block, line, source.name)
        schema |= {key: _common_type(schema.get(key, dtype), dtype) for key, dtype in found.items()}
        if len(schema) > limits.COLUMNS:
            raise LexchainError(f"{source.name} has over {limits.COLUMNS:,} keys. Keep those that you need.")

    def parse() -> Iterator[pl.DataFrame]:
        for line, block in _numbered_blocks(source):
            try:
                yield pl.read_ndjson(block, schema=schema)
            except pl.exceptions.PolarsError as error:
                raise LexchainError(
                    f"{source.name}, from line {line}: {str(error).splitlines()[0]}. Give each key one type."
                ) from error

    return Table(source.name, layout, list(schema), parse, needs_bom=not source.is_plain_utf8)


def _numbered_blocks(source: Source) -> Iterator[tuple[int, bytes]]:
    line = 1
    for block in map(unix_lines, source.blocks()):
        if not block.isspace():
            yield line, block
        line += count_lines(block)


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


def _schema_line_by_line(block: bytes, first: int, name: str) -> dict[str, pl.DataType]:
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
                f'{name}, line {number} is not a JSON object. Each line must be like {{"text": "..."}}.'
            ) from None
    return {key: _type_of(lines) for key, lines in values.items()}


def _type_of(lines: list[str]) -> pl.DataType:
    try:
        return pl.read_ndjson("\n".join(lines).encode(), infer_schema_length=None).dtypes[0]
    except pl.exceptions.PolarsError:
        return pl.String()
