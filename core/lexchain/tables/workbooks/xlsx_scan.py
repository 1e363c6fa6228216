"""The places, styles and numbers of an xlsx sheet's cells, and what is merged or hidden."""

import re
from collections.abc import Iterator
from string import ascii_letters, digits
from typing import IO

import polars as pl

from lexchain import limits
from lexchain.tables.source import BLOCK_BYTES
from lexchain.tables.workbooks.sheet import Area, Sheet, check_size

TRUE = ("1", "true")
_UNUSUAL = r'<!\[|<c(?:[/>\t\r\n]| [^r]| r[^=]| r=[^"])'
_PLACE = re.compile(r"([A-Z]+)(\d+)")


def scan(file: IO[bytes], name: str) -> Sheet:
    """A sheet whose cells have a row, column, type, style and value as the XML has them, and maybe a formula."""
    sheet, parts = Sheet(pl.DataFrame()), []
    last_row = height = width = 0
    for xml in _whole_rows(file):
        above, _, inside = xml.partition("<row")
        _add_columns_and_merges(sheet, above + inside[max(0, inside.rfind("<row ")) :])
        pieces = pl.Series([xml]).str.split("<row")[0].slice(1)
        rows = pieces.filter(~pieces.str.starts_with("Breaks")).str.split("<c ").to_frame("pieces")
        tag = pl.col("pieces").list.first()
        rows = rows.with_columns(
            row=_counted(_between(tag, ' r="', '"').cast(pl.Int64, strict=False), pl.int_range(pl.len()), last_row) - 1,
            hidden=tag.str.contains(r' hidden="[1t]| ht="0"'),
        )
        last_row = rows["row"][-1] + 1 if len(rows) else last_row
        sheet.hidden_rows += [range(row, row + 1) for row in rows.filter("hidden")["row"]]
        parts.append(cells := _cells(rows))
        height = max([height, *(cells["row"].top_k(1) + 1)])
        width = max([width, *(cells["column"].top_k(1) + 1)])
        check_size(height, width, name)
    sheet.cells = pl.concat(parts)
    return sheet


def _whole_rows(file: IO[bytes]) -> Iterator[str]:
    """The XML in blocks that end between rows, with its tags spelled as Excel spells them."""
    data = file.read(BLOCK_BYTES)
    root = re.search(rb"<(\w+:)worksheet", data[:2000])
    prefix = root[1] if root else b""
    while data:
        more = file.read(BLOCK_BYTES)
        end = max(0, data.rfind(b"<%brow" % prefix)) if more else len(data)
        if len(data) - end > limits.ROW_BYTES:
            raise ValueError("A row has no end.")
        xml, data = data[:end].decode(), data[end:] + more
        if prefix:
            xml = xml.replace("<" + prefix.decode(), "<")
        if pl.Series([xml]).str.contains(_UNUSUAL)[0]:
            xml = re.sub(r"<(c|row)\b([^>]*)>", _usual_tag, re.sub(r"(?s)<!\[CDATA\[.*?]]>", "", xml))
        yield xml


def _usual_tag(tag: re.Match[str]) -> str:
    found = {"r": ""} | _attributes(tag[2])
    end = "/>" if tag[2].endswith("/") else ">"
    return "<" + tag[1] + "".join(f' {name}="{value}"' for name, value in found.items()) + end


def _attributes(tag: str) -> dict[str, str]:
    return dict(re.findall(r"""([\w:]+)\s*=\s*["']([^"']*)""", tag))


def _cells(rows: pl.DataFrame) -> pl.DataFrame:
    """A cell is `r="A1" s="3" t="n"><v>5</v>`. What follows its place takes few forms, and each is parsed once."""
    pieces = rows.select("row", pl.col("pieces").list.slice(1)).explode("pieces").drop_nulls()
    tag, content = pieces["pieces"].str.splitn(">", 2).struct.unnest()
    _, place, form = tag.str.splitn('"', 3).struct.unnest()
    letters = place.str.strip_chars_end(digits)
    numbers = {name: _column_number(name) or None for name in letters.unique()}
    cells = pieces.select(
        row=(place.str.strip_chars_start(ascii_letters).cast(pl.Int64, strict=False) - 1).fill_null(pieces["row"]),
        column=letters.replace_strict(numbers, default=None, return_dtype=pl.Int64),
        form=form,
        content=content,
    )
    if cells["column"].has_nulls():
        cells = cells.with_columns(_counted(pl.col("column"), pl.int_range(pl.len()), 0).over("row"))
    # A cell that closes itself has a format but no value.
    found = {name: _attributes(name) for name in form.unique() if not name.endswith("/")}
    forms = [(name, known.get("t", "n"), int(known.get("s") or 0)) for name, known in found.items()]
    known = pl.DataFrame(forms, {"form": pl.String, "type": pl.String, "style": pl.Int64}, orient="row")
    held = pl.when(pl.col("type").is_in(["n", "e"])).then("content")  # The others are texts, for fastexcel.
    return (
        cells.join(known, "form")
        .with_columns(content=held)
        .select(
            "row",
            pl.col("column") - 1,
            "type",
            "style",
            value=_between(pl.col("content"), "<v>", "<").str.strip_chars().replace("", None),
            formula=pl.col("content").str.contains(r"<f[\s>/]").fill_null(False),
        )
    )


def _counted(number: pl.Expr, position: pl.Expr, before: int) -> pl.Expr:
    """A row or cell without a number follows the one before it."""
    return (number - position).forward_fill().fill_null(before + 1) + position


def _between(text: pl.Expr, start: str, end: str) -> pl.Expr:
    return text.str.splitn(start, 2).struct[1].str.splitn(end, 2).struct[0]


def _column_number(letters: str) -> int:
    return sum((ord(letter) - ord("A") + 1) * 26**power for power, letter in enumerate(letters.upper()[:8][::-1]))


def _add_columns_and_merges(sheet: Sheet, xml: str) -> None:
    for tag in pl.Series([xml]).str.extract_all(r"<(?:col|mergeCell)\s[^>]*")[0]:
        found = _attributes(tag)
        if len(corners := _PLACE.findall(found.get("ref", ""))) == 2:
            sheet.merged.append(Area(*(n - 1 for letters, row in corners for n in (int(row), _column_number(letters)))))
        elif "min" in found:
            columns = range(int(found["min"]) - 1, int(found.get("max", found["min"])))
            if width := float(found.get("width", 0)):
                sheet.widths[columns] = width
            if found.get("hidden") in TRUE or ("width" in found and not width):
                sheet.hidden_columns.append(columns)
