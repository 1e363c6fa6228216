"""An opened table, whatever its format."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import polars as pl

from lexchain import limits
from lexchain.errors import LexchainError
from lexchain.tables.cells import as_cells
from lexchain.tables.columns import find_column
from lexchain.tables.layout import Layout

if TYPE_CHECKING:
    from lexchain.tables.workbooks.body import Body

# A table up to this size is parsed once, however many passes are made.
KEPT_BYTES = 128 * 2**20


@dataclass
class Table:
    name: str
    layout: Layout
    columns: list[str]
    parse: Callable[[], Iterable[pl.DataFrame]]
    separator: str = ","
    needs_bom: bool | None = None  # In CSV output. None leaves it to whether that is all ASCII.
    is_untyped: bool = False  # Its numbers are text, since the format knows no other type.
    hidden: frozenset[str] = frozenset()  # The columns that a workbook hides.
    show: Callable[[pl.Series], pl.Series] = field(default=lambda column: column)  # Formats and value labels.
    body: "Body | None" = None  # A workbook's own cells.
    _kept: list[pl.DataFrame] | None = field(default=None, init=False, repr=False)

    def column(self, name: str) -> str:
        """The real name of a column, ignoring case and spaces."""
        return find_column(name, self.columns, self.name)

    def batches(self, rows: int = 100_000) -> Iterator[pl.DataFrame]:
        """Every record, in order, at most `rows` at a time. Each call starts from the top."""
        for frame in self._frames():
            yield from frame.iter_slices(rows)

    def read(self) -> pl.DataFrame:
        return pl.concat(self._frames())

    def texts(self, frame: pl.DataFrame) -> list[str]:
        """The text columns joined by a space; "" for a row without text."""
        first, *others = (self.cells(frame, name) for name in self.layout.text)
        texts = [" ".join(filter(None, parts)) for parts in zip(first, *others, strict=True)] if others else first
        if self._may_be_long(frame) and max(map(len, texts), default=0) > limits.TEXT_CHARACTERS:
            text = max(texts, key=len)
            raise LexchainError(
                f"{self.name}: the text that starts {text[:40]!r} has {len(text):,} characters, "
                f"and the limit is {limits.TEXT_CHARACTERS:,}. Shorten or split it."
            )
        return texts

    def cells(self, frame: pl.DataFrame, name: str) -> list[str]:
        """Any column as trimmed strings, as the file's own program shows it."""
        return as_cells(self.show(frame[self.column(name)]))

    def _may_be_long(self, frame: pl.DataFrame) -> bool:
        first, *others = (frame[self.column(name)] for name in self.layout.text)
        return bool(others) or first.dtype != pl.String or (first.str.len_bytes() > limits.TEXT_CHARACTERS // 3).any()

    def _frames(self) -> Iterator[pl.DataFrame]:
        if self._kept is not None:
            yield from self._kept
            return
        kept: list[pl.DataFrame] = []
        size = 0.0
        for frame in self.parse():
            if frame.height:
                size += frame.estimated_size() + 16 * frame.height * frame.width  # A string's view is 16 bytes.
                kept = [*kept, frame] if size <= KEPT_BYTES else []
                yield frame
        if not size:
            raise LexchainError(f"{self.name} has a header but no rows. Check that the export finished.")
        self._kept = kept or None
