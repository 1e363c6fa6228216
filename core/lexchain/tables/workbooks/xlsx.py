"""xlsx, in. fastexcel reads the texts, and a scan of the sheet's XML finds what it does not tell."""

import io
import posixpath
import re
from contextlib import suppress
from functools import partial
from xml.etree import ElementTree
from zipfile import ZipFile

import fastexcel
import polars as pl

from lexchain.tables.workbooks.formats import GENERAL
from lexchain.tables.workbooks.sheet import CELLS, KIND, LOCAL_FORMATS, Sheet, Tab, from_iso
from lexchain.tables.workbooks.xlsx_scan import TRUE, scan

_BUILT_IN = {
    **dict(enumerate([GENERAL, "0", "0.00", "#,##0", "#,##0.00"])),
    **dict(enumerate(["$#,##0_);($#,##0)", "$#,##0_);[Red]($#,##0)"], 5)),
    **dict(enumerate(["$#,##0.00_);($#,##0.00)", "$#,##0.00_);[Red]($#,##0.00)"], 7)),
    **dict(enumerate(["0%", "0.00%", "0.00E+00", "# ?/?", "# ??/??"], 9)),
    **dict(enumerate(["d-mmm-yy", "d-mmm", "mmm-yy", "h:mm AM/PM", "h:mm:ss AM/PM", "h:mm", "h:mm:ss"], 15)),
    **dict.fromkeys([*range(27, 37), *range(50, 59)], LOCAL_FORMATS[14]),  # East Asian dates.
    **dict.fromkeys([32, 33], "h:mm:ss"),
    **dict(enumerate(["#,##0_);(#,##0)", "#,##0_);[Red](#,##0)"], 37)),
    **dict(enumerate(["#,##0.00_);(#,##0.00)", "#,##0.00_);[Red](#,##0.00)"], 39)),
    **dict(
        enumerate(["#,##0", "$#,##0", "#,##0.00", "$#,##0.00", "mm:ss", "[h]:mm:ss", "mm:ss.0", "##0.0E+0", "@"], 41)
    ),
    **LOCAL_FORMATS,
}
_OLD_ERRORS = ["#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"]


def xlsx_tabs(data: bytes, file: str) -> list[Tab]:
    book = _Book(data, file)
    parts = {link.attrib["Id"]: link.attrib["Target"] for link in book.part("xl/_rels/workbook.xml.rels")}
    tabs = []
    for number, sheet in enumerate(book.root.iterfind("{*}sheets/{*}sheet")):
        target = next((parts.get(value, "") for key, value in sheet.items() if key.endswith("}id")), "")
        member = book.members.get(posixpath.normpath(posixpath.join("/xl", target))[1:].lower(), "")
        is_visible = sheet.get("state", "visible") == "visible"
        tabs.append(Tab(sheet.attrib["name"], is_visible, partial(book.load, number, member)))
    return tabs


class _Book:
    def __init__(self, data: bytes, file: str) -> None:
        self.file = file
        self.archive = ZipFile(io.BytesIO(data))
        self.members = {name.lower().replace("\\", "/"): name for name in self.archive.namelist()}
        self.root = self.part("xl/workbook.xml")
        self.is_1904 = any(tag.get("date1904") in TRUE for tag in self.root.iterfind("{*}workbookPr"))
        self.is_uncomputed = any(tag.get("fullCalcOnLoad") in TRUE for tag in self.root.iterfind("{*}calcPr"))
        self.formats = self._formats() if "xl/styles.xml" in self.members else []
        self.reader = fastexcel.read_excel(data)

    def part(self, name: str) -> ElementTree.Element:
        return ElementTree.fromstring(self.archive.read(self.members[name]))

    def load(self, number: int, member: str) -> Sheet:
        if not member:  # A tab of macros has no cells.
            return Sheet(CELLS.to_frame())
        with self.archive.open(member) as xml:
            sheet = scan(xml, self.file)
        found, sheet.is_1904 = sheet.cells, self.is_1904
        kind, value, formula = pl.col("type"), pl.col("value"), pl.col("formula")
        # A library that cannot compute a formula saves no value for it, or saves 0 and asks Excel to compute all.
        is_blank = value.is_null() & (kind == "n")
        is_zero = (value == "0").fill_null(False).or_(~formula).all().over("column")
        is_unsaved = formula & (is_blank | is_zero if self.is_uncomputed and found["formula"].any() else is_blank)
        cells = found.with_columns(
            kind=pl.when(is_unsaved)
            .then(pl.lit("unsaved"))
            .otherwise(kind.replace_strict({"n": "number", "b": "bool", "e": "error"}, default="text"))
            .cast(KIND),
            number=pl.when(kind == "n").then(value.cast(pl.Float64, strict=False)),
            format=pl.col("style").replace_strict(
                dict(enumerate(self.formats)), default=GENERAL, return_dtype=pl.String
            ),
        )
        is_odd = (pl.col("kind") == "number") & ~pl.col("number").is_finite()  # As NaN, which Excel never writes.
        cells = cells.with_columns(
            kind=pl.when(is_odd).then(pl.lit("text", KIND)).otherwise("kind"),
            text=pl.when(kind == "e").then(value).when((kind != "n") | is_odd).then(self._texts(number, member, found)),
        ).filter((pl.col("kind") == "unsaved") | (pl.col("text") != "") | pl.col("number").is_not_null())
        sheet.cells = self._with_iso_dates(cells).select(CELLS.names())
        return sheet

    def _formats(self) -> list[str]:
        styles = self.part("xl/styles.xml")
        own = {int(tag.attrib["numFmtId"]): tag.attrib["formatCode"] for tag in styles.iterfind("{*}numFmts/*")}
        codes = _BUILT_IN | {
            number: GENERAL if code.lower() in ("general", "") else code for number, code in own.items()
        }
        return [codes.get(int(tag.get("numFmtId", 0)), GENERAL) for tag in styles.iterfind("{*}cellXfs/*")]

    def _texts(self, number: int, member: str, found: pl.DataFrame) -> pl.Series:
        """The text of each cell that the scan found."""
        reader = self.reader
        if not found["value"].filter(found["type"] == "e").is_in(_OLD_ERRORS).all():
            reader = fastexcel.read_excel(self._with_errors_as_texts(member))
        loaded = reader.load_sheet(number, header_row=None, skip_rows=0, dtypes="string") if len(found) else None
        if not loaded or not loaded.height:
            return pl.Series(dtype=pl.String).clear(len(found))
        row, column = pl.col("row"), pl.col("column") - loaded.selected_columns[0].absolute_index
        is_inside = (row < loaded.height) & column.is_between(0, loaded.width - 1)
        places = found.select(pl.when(is_inside).then(column * loaded.height + row)).to_series()
        return pl.concat(loaded.to_polars().get_columns()).gather(places)

    def _with_errors_as_texts(self, member: str) -> bytes:
        """fastexcel refuses a sheet with a newer error value, such as #SPILL!."""
        with ZipFile(packed := io.BytesIO(), "w") as copy:
            for name in self.archive.namelist():
                xml = self.archive.read(name)
                copy.writestr(name, re.sub(rb"""(<[^>]*\st=["'])e\b""", rb"\1str", xml) if name == member else xml)
        return packed.getvalue()

    def _with_iso_dates(self, cells: pl.DataFrame) -> pl.DataFrame:
        """Strict workbooks spell their dates out."""
        parts = cells.with_columns(is_iso=pl.col("type") == "d")
        dates = parts.filter("is_iso").to_dicts()
        for cell in dates:
            with suppress(ValueError):
                days, code = from_iso(cell["text"], self.is_1904)
                cell.update(kind="number", text=None, number=days, format=cell["format"].replace(GENERAL, code))
        return pl.concat([parts.remove("is_iso"), pl.DataFrame(dates, parts.schema)]) if dates else cells
