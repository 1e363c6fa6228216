"""The rows under a sheet's header: as a frame of values, as Excel shows them, and as cells to write again."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from lexchain.errors import LexchainError, listed
from lexchain.tables.cells import as_text, narrowed
from lexchain.tables.workbooks.formats import GENERAL, LAST_DAY, epoch, meaning
from lexchain.tables.workbooks.sheet import Sheet

_DAY = 86_400_000
_SORT = pl.Enum(["text", "bool", "number", "code", "date", "time", "duration"])


class Body:
    def __init__(self, sheet: Sheet, start: int, places: Mapping[str, int], file: str) -> None:
        self.sheet, self.places, self.file = sheet, places, file
        cells = sheet.cells.filter(pl.col("row") >= start)
        rows = cells.filter((pl.col("text").str.strip_chars() != "").fill_null(True))["row"].to_numpy()
        # In a table of one column, a blank row is an empty answer.
        self.rows = np.flatnonzero(np.bincount(rows)) if len(places) > 1 else np.arange(start, rows.max(initial=0) + 1)
        columns = cells.partition_by("column", as_dict=True)
        self.cells = {name: self._aligned(columns.get((at,), cells.clear()), at) for name, at in places.items()}
        self.frame = pl.DataFrame({name: self._values(cells) for name, cells in self.cells.items()})
        self.unsaved = [name for name, cells in self.cells.items() if (cells["kind"] == "unsaved").any()]
        self.hidden = frozenset(name for name, at in places.items() if any(at in span for span in sheet.hidden_columns))
        self._shown: dict[str, dict[str, str]] = {}

    def lacks_values(self, names: Sequence[str]) -> str:
        return (
            f"{self.file}: the formulas in the column {listed(names)} have no saved values. "
            "Open the workbook in Excel and save it."
        )

    def show(self, column: pl.Series) -> pl.Series:
        """Any part of a column of the frame, as Excel shows it."""
        name = column.name
        if name in self.unsaved:
            raise LexchainError(self.lacks_values([name]))
        if name not in self._shown:
            is_dressed = (pl.col("kind") == "number") & ((pl.col("format") != GENERAL) | pl.col("text").is_not_null())
            cells = self.cells[name].with_columns(key=as_text(self.frame[name])).filter(is_dressed).unique("key")
            self._shown[name] = dict(zip(cells["key"], self.sheet.shown(cells), strict=True))
        return as_text(column).replace(self._shown[name]) if self._shown[name] else column

    def with_decimals(self, column: pl.Series) -> pl.Series:
        """For text files: a column of numbers with the closing zeros that Excel shows, since 1.10 may be a code."""
        if column.name not in self.cells or not column.dtype.is_numeric():
            return column
        cells = (
            self.cells[column.name]
            .filter(pl.col("format").str.contains(r"^0\.0+$"))
            .drop_nulls("number")
            .unique("number")
        )
        plain = pl.lit(as_text(cells["number"]))
        whole, decimals = (plain.str.splitn(".", 2).struct[n].fill_null("") for n in (0, 1))
        padded = whole + "." + decimals.str.pad_end(pl.col("format").str.len_bytes() - 2, "0")
        pairs = cells.select(plain=plain, padded=padded).remove(pl.col("plain").str.contains("e"))
        return as_text(column).replace(pairs["plain"], pairs["padded"]) if len(pairs) else column

    def find_rows(self, frame: pl.DataFrame) -> pl.Series:
        """Where each row of `frame`, which may be sorted or filtered, is in the body; null where it is changed."""
        own = pl.DataFrame([frame[name] for name in self.cells])
        if own.equals(self.frame):
            return pl.int_range(len(own), dtype=pl.UInt32, eager=True)
        keys = [
            rows.hash_rows().to_frame("key").with_columns(copy=pl.int_range(pl.len()).over("key"))
            for rows in (own, self.frame)
        ]
        return keys[0].join(keys[1].with_row_index(), ["key", "copy"], "left", maintain_order="left")["index"]

    def find_values(self, column: pl.Series) -> pl.Series:
        """The first row of the body that has each of a column's values."""
        own = as_text(self.frame[column.name])
        first = own.arg_unique()
        return (
            as_text(column)
            .replace_strict(own.gather(first), first, default=None)
            .scatter(column.is_null().arg_true(), None)
        )

    def hidden_rows(self) -> pl.Series:
        is_hidden = np.zeros(self.rows.max(initial=0) + 1, bool)
        for span in self.sheet.hidden_rows:
            is_hidden[span.start : span.stop] = True
        return pl.Series(is_hidden[self.rows])

    def _aligned(self, cells: pl.DataFrame, column: int) -> pl.DataFrame:
        """A cell for each row. A merged one is in all of its rows, in its first column."""
        index = np.full(max(self.rows.max(initial=0), cells["row"].to_numpy().max(initial=0)) + 1, -1)
        index[cells["row"].to_numpy()] = np.arange(len(cells))
        for area in self.sheet.merged:
            if area.left == column and area.top < len(index):
                index[area.top : area.bottom + 1] = index[area.top]
        places = pl.Series(index[self.rows])
        return cells.drop("row", "column").select(pl.all().gather(places.replace(-1, None)))

    def _values(self, cells: pl.DataFrame) -> pl.Series:
        """The column in the one type that holds all its cells, or else as text."""
        if (cells["kind"] == "text").all():
            return cells["text"]
        number, kind = pl.col("number"), pl.col("kind")
        meanings = {code: meaning(code) for code in cells["format"].unique().drop_nulls()}
        means = pl.col("format").replace_strict(meanings, default=None, return_dtype=_SORT)
        sort = (
            pl.when(kind != "number")
            .then(pl.when(kind.is_in(["text", "bool"])).then(kind.cast(pl.String).cast(_SORT, strict=False)))
            .when(
                means.is_in(["date", "time"]) & ~number.is_between(0, LAST_DAY)
                | (means == "duration") & (number.abs() > LAST_DAY)
            )
            .then(pl.lit("number", _SORT))
            .when((means == "time") & (number >= 1))
            .then(pl.lit("date", _SORT))
            .otherwise(means)
        )
        cells = cells.with_columns(sort=sort).with_row_index()
        cells = cells.with_columns(pl.when(pl.col("sort").is_not_null()).then(pl.col("text", "number")))
        sorts = cells["sort"].unique().drop_nulls().to_list()
        if len(sorts) == 1 and sorts != ["code"] and not (sorts == ["number"] and self._shows_two_ways(cells)):
            return self._typed(cells, sorts[0])
        texts = cells["text"].clone()
        for (name,), part in cells.drop_nulls("sort").partition_by("sort", as_dict=True).items():
            texts.scatter(
                part["index"], self._exact(part) if name in ("code", "number") else as_text(self._typed(part, name))
            )
        return texts

    def _shows_two_ways(self, cells: pl.DataFrame) -> bool:
        """Whether one number is two codes, as 1.1 and 1.10 are."""
        if cells["format"].drop_nulls().n_unique() == 1:
            return False
        pairs = cells.select("number", "format", "text").drop_nulls("number").unique()
        twins = pairs.filter(pl.col("number").is_duplicated()).with_columns(kind=pl.lit("number"))
        return twins.select("number", shown=self._exact(twins)).unique()["number"].is_duplicated().any()

    def _exact(self, cells: pl.DataFrame) -> pl.Series:
        """Numbers as they are shown, unless that rounds digits away."""
        shown, plain = self.sheet.shown(cells), as_text(cells["number"])
        digits = [text.str.replace_all(r"\D", "").str.strip_chars("0") for text in (shown, plain)]
        return shown.zip_with(
            pl.select(pl.lit(digits[0]).str.contains(pl.lit(digits[1]), literal=True)).to_series() & (shown != ""),
            plain,
        )

    def _typed(self, cells: pl.DataFrame, sort: str) -> pl.Series:
        numbers = cells["number"]
        if sort in ("text", "bool"):
            return cells["text"] == "true" if sort == "bool" else cells["text"]
        if sort == "number":
            return narrowed(numbers)
        if sort == "date" and not self.sheet.is_1904:
            numbers += numbers < 60  # Excel counts a 29 February 1900.
        spans = (numbers * _DAY).round().cast(pl.Int64).cast(pl.Duration("ms"))
        if sort == "duration":
            return spans
        moments = pl.select(pl.lit(epoch(self.sheet.is_1904), pl.Datetime("ms")) + spans).to_series()
        if sort == "time":
            return moments.dt.time()
        return moments.dt.date() if (moments == moments.dt.truncate("1d")).all() else moments
