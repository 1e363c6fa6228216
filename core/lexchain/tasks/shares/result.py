"""From counted rows to each code's share: in all, in each group, and at each level of the code book."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, pairwise
from typing import Any, Literal

import numpy as np
import polars as pl

from lexchain.data.labels import CANNOT_CODE, Labels
from lexchain.errors import LexchainError, listed
from lexchain.validation.prevalence import Estimate, Tally

MOST_GROUPS = 200
#: Up to this many groups, each is compared with every earlier one. Beyond, with the one before it.
ALL_PAIRS = 6
#: The group of the rows that have no value in the column.
BLANK_GROUP = "(blank)"

About = Literal["file", "population", "uncorrected"]

_TYPES: dict[str, Any] = dict.fromkeys(["label", "name", "group", "versus"], pl.String) | {"level": pl.Int64}


@dataclass(frozen=True, eq=False)
class Shares:
    """`table` has a row for each code, total, group and difference.

    `level` is that of a total, and None for a code. `group` is None for all rows. A row with `versus` is the group's
    share less that other group's. `counted` is the model's own count.
    """

    table: pl.DataFrame
    about: About
    #: The rows that the shares are of, and the sampled ones among them: in all, and for each group.
    rows: int
    audited: int
    groups: dict[str, tuple[int, int]]
    #: Rows without a text, which were left out.
    blank: int = 0
    weighted: bool = False
    several: bool = False

    def part(self, level: int | None = None, group: str | None = None, versus: str | None = None) -> pl.DataFrame:
        wanted = {"level": level, "group": group, "versus": versus}
        return self.table.filter(pl.col(name).eq_missing(value) for name, value in wanted.items()).drop(*wanted)

    @property
    def levels(self) -> list[int]:
        return self.table["level"].drop_nulls().unique().sort().to_list()

    @property
    def pairs(self) -> list[tuple[str, str]]:
        return self.table.select("group", "versus").drop_nulls().unique(maintain_order=True).rows()

    def differences(self) -> pl.DataFrame:
        """Between groups, the largest first, after those that are `clear`: their interval leaves out 0."""
        clear = ((pl.col("low") > 0) | (pl.col("high") < 0)).fill_null(False)
        rows = self.table.drop_nulls("versus").with_columns(clear=clear)
        return rows.sort("clear", pl.col("share").abs(), descending=True, maintain_order=True)

    def to_frame(self) -> pl.DataFrame:
        """The table without the columns that say nothing here."""
        unused = [name for name in ("name", "level", "group", "versus") if self.table[name].is_null().all()]
        return self.table.drop(unused).with_columns(about=pl.lit(self.about))

    def to_dict(self) -> dict[str, Any]:
        """What `lexchain shares --json` prints."""

        def lists(**which: Any) -> dict[str, Any]:
            levels = [{"level": level, "shares": self.part(level, **which).to_dicts()} for level in self.levels]
            return {"shares": self.part(**which).to_dicts(), "levels": levels}

        facts = {name: getattr(self, name) for name in ("about", "statement", "rows", "blank", "audited", "weighted")}
        groups = [
            {"group": group, "rows": rows, "audited": audited, **lists(group=group)}
            for group, (rows, audited) in self.groups.items()
        ]
        differences = [{"group": a, "versus": b, **lists(group=a, versus=b)} for a, b in self.pairs]
        return facts | lists() | {"groups": groups, "differences": differences}

    @property
    def statement(self) -> str:
        """What the shares are of, and what the intervals are about."""
        base = f"{'Weighted shares' if self.weighted else 'Shares'} of {self.rows:,} answers"
        base += f", without {self.blank:,} blank row(s)" * bool(self.blank)
        several = " An answer may have several codes, or none." * self.several
        if self.about == "uncorrected":
            return f"{base}, uncorrected: these are the model's own counts, which can be far off.{several}"
        scope = {
            "file": "this file, as people would have coded it, and not about a wider population",
            "population": "the population that this file is a random sample of",
        }[self.about]
        basis = f"corrected with {self.audited:,} random rows that people labelled" if self.audited else "as coded"
        return f"{base}, {basis}. The 95% intervals are about {scope}.{several}"


def shares_of(
    labels: Labels, tally: Tally, groups: np.ndarray | None = None, *, population: bool = False, blank: int = 0
) -> Shares:
    """`groups` has a name for each row. With no sample, and rows that are not known, the counts are uncorrected."""
    if not tally.weights.sum() > 0:
        raise LexchainError("There is no answer to count. Check the text column, and any weights.")
    is_corrected = len(tally.sample) > 0 or tally.known.all()
    if population and not is_corrected:
        raise LexchainError("An interval for the population needs a labelled sample too. Draw one with `sample`.")
    parts = {} if groups is None else _grouped(tally, groups)
    pairs = list(combinations(parts, 2) if len(parts) <= ALL_PAIRS else pairwise(parts))
    frames = []
    wholes: list[tuple[str | None, Tally]] = [(None, tally), *parts.items()]
    for level, codes, numbers in _levels(labels):
        entries = (labels.book and labels.book.find(code) for code in codes)
        names = [entry.name if entry and entry.name not in ("", entry.code) else None for entry in entries]
        found: dict[tuple[str | None, str | None], tuple[Estimate, np.ndarray]] = {}
        for group, part in wholes:
            part = part.merged(numbers) if level else part
            counted, unknown = part.counted(), np.full(len(codes), np.nan)
            estimate = part.corrected(population) if is_corrected else Estimate(counted, unknown, unknown)
            found[group, None] = estimate, counted
        for earlier, later in pairs:
            (ours, our_count), (theirs, their_count) = found[later, None], found[earlier, None]
            found[later, earlier] = ours.minus(theirs), our_count - their_count
        whole = found[None, None][0].share
        order = [n for n in np.argsort(-whole, kind="stable").tolist() if codes[n] != CANNOT_CODE or whole[n]]
        for (group, versus), (estimate, counted) in found.items():
            places = {"level": level, "group": group, "versus": versus}
            columns = {"label": codes, "name": names} | {name: [value] * len(codes) for name, value in places.items()}
            frame = pl.DataFrame(columns | estimate._asdict() | {"counted": counted}, schema_overrides=_TYPES)
            frames.append(frame[order].fill_nan(None))
    about: About = "uncorrected" if not is_corrected else "population" if population else "file"
    sizes = {group: (len(part.known), len(part.sample)) for group, part in parts.items()}
    facts = len(tally.known), len(tally.sample), sizes, blank, bool(np.ptp(tally.weights)), labels.several
    return Shares(pl.concat(frames), about, *facts)


def _levels(labels: Labels) -> Iterator[tuple[int | None, list[str], np.ndarray]]:
    """The codes, and then each level above them: its codes, and the number there of each class."""
    yield None, labels.spelled, np.arange(len(labels))
    for level, ancestors in enumerate(labels.levels[:-1], 1):
        codes, numbers = np.unique_inverse(np.array(ancestors, object))
        yield level, codes.tolist(), numbers


def _grouped(tally: Tally, groups: np.ndarray) -> dict[str, Tally]:
    """In the order of their names, where wave 10 follows wave 9."""
    column = pl.Series(groups.tolist(), dtype=pl.String).replace("", BLANK_GROUP)
    if len(names := column.unique(maintain_order=True).to_list()) > MOST_GROUPS:
        raise LexchainError(
            f"The column to count by has {len(names):,} values, such as {listed(names, 3)}, and the limit is "
            f"{MOST_GROUPS}. Put them into fewer groups."
        )
    names.sort(key=lambda name: (name == BLANK_GROUP, re.sub(r"\d+", lambda n: n[0].zfill(20), name.casefold()), name))
    parts = {name: tally.among((column == name).to_numpy()) for name in names}
    return {name: part for name, part in parts.items() if part.weights.any()}
