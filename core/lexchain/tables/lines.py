"""Formats with a record on each line and no header: plain text and fastText."""

from collections.abc import Iterator

import polars as pl

from lexchain.tables.cells import as_text
from lexchain.tables.layout import Layout
from lexchain.tables.source import Source, unix_lines
from lexchain.tables.table import Table

_LABEL = r"(?:^|\s)__label__(\S+)"


def open_plain(source: Source, layout: Layout) -> Table:
    def parse() -> Iterator[pl.DataFrame]:
        return (lines.to_frame(layout.text[0]) for lines in _lines(source))

    return Table(source.name, layout, [layout.text[0]], parse, needs_bom=source.needs_bom)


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
    return Table(source.name, layout, columns, parse, needs_bom=source.needs_bom)


def _lines(source: Source) -> Iterator[pl.Series]:
    for block in source.blocks():
        yield pl.Series([unix_lines(block)[:-1].decode()]).str.split("\n")[0]
