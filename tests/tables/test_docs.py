import re
from pathlib import Path

import polars as pl

from lexchain import limits
from lexchain.tables.cells import escape

PAGE = (Path(__file__).parents[2] / "docs" / "guides" / "files.md").read_text(encoding="utf-8")


def test_every_limit_is_listed():
    for name in filter(str.isupper, vars(limits)):
        value = getattr(limits, name)
        spellings = (f"{value:,}", f"{value / 2**20:g} MiB", f"{value / 2**30:g} GiB")
        assert any(f"| {spelling} |" in PAGE for spelling in spellings), name


def test_the_formula_examples():
    cells, written = zip(*re.findall(r"^\| `(.+)` \| `(.+)` \|$", PAGE, re.MULTILINE), strict=True)
    assert tuple(escape(pl.Series(cells))) == written
