"""The page that `shares --report` writes."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lexchain.reports.charts import Axis
from lexchain.reports.page import write_page
from lexchain.tasks.shares import Shares

#: As many bars as a slide has room for, alone and in groups.
BARS = 15
GROUPED_BARS = 24
COLOURS = ("#1f62b5", "#d9730d", "#0a8560", "#b0478a", "#6a4fc4", "#96760a")
DIFFERENCES_LISTED = 2_000
GROUP_ROWS_LISTED = 5_000


@dataclass(frozen=True)
class Bars:
    """A chart in the shape of a slide. `series` has, under each legend, a row of `Shares.table` for each code."""

    title: str
    note: str
    series: dict[str, list[dict[str, Any]]]
    axis: Axis
    width, height, right, top, bottom, colours = 960, 540, 880, 84, 478, COLOURS

    @property
    def names(self) -> list[str]:
        rows = next(iter(self.series.values()))
        names = (" ".join(filter(str.isprintable, (row["name"] or row["label"]).split())) for row in rows)
        return [name if len(name) <= 40 else name[:39] + "…" for name in names]

    @property
    def left(self) -> float:
        return 40 + max(sum(10.5 if c.isupper() else 8 if c < "\u2e80" else 15 for c in name) for name in self.names)

    def x(self, share: float) -> float:
        return round(self.left + self.axis.share(100 * share) * (self.right - self.left), 1)


def write_shares_report(path: Path, shares: Shares, subject: str = "", by: str = "") -> None:
    """`subject` names the file, and `by` the column of its groups."""
    levels = [*shares.levels, None]
    charts = [_bars(shares, level, [None], "") for level in levels]
    if 1 < len(shares.groups) <= len(COLOURS):
        charts += [_bars(shares, level, list(shares.groups), by or "group") for level in levels]
    in_groups = shares.table.drop_nulls("group")
    write_page(
        path,
        "shares.html",
        shares=shares,
        subject=subject,
        by=by or "Group",
        charts=charts,
        tables={level: shares.part(level).to_dicts() for level in levels},
        in_groups=in_groups.filter(in_groups["versus"].is_null()).head(GROUP_ROWS_LISTED + 1).to_dicts(),
        differences=shares.differences().head(DIFFERENCES_LISTED + 1).to_dicts(),
        most={"in_groups": GROUP_ROWS_LISTED, "differences": DIFFERENCES_LISTED},
    )


def _bars(shares: Shares, level: int | None, groups: list[Any], by: str) -> Bars:
    most, codes = GROUPED_BARS // len(groups) if by else BARS, len(shares.part(level))
    series = {group or "": shares.part(level, group).head(most).to_dicts() for group in groups}
    what = f"totals at level {level}" if level else "codes"
    title = f"The {most} commonest of {codes:,} {what}" if codes > most else f"Shares of the {what}"
    ends = [100 * (row["high"] or row["share"]) for rows in series.values() for row in rows]
    lines = {
        "file": "Lines are 95% intervals for these answers",
        "population": "Lines are 95% intervals for the population",
        "uncorrected": "Uncorrected: a model's own counts, which can be far off",
    }[shares.about]
    checked = f", from {shares.audited:,} labelled at random" * bool(shares.audited)
    note = f"{'Weighted share' if shares.weighted else 'Share'} of {shares.rows:,} answers. {lines}{checked}."
    return Bars(f"{title}, by {by}" if by else title, note, series, Axis.linear("", [0, *ends]))
