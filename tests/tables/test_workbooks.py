import datetime as dt
import re
import zipfile

import openpyxl
import polars as pl
import pytest
import xlsxwriter
import xlwt
from openpyxl.utils.datetime import CALENDAR_MAC_1904

from lexchain import limits
from lexchain.errors import LexchainError
from lexchain.tables import Layout, open_table, write_table
from lexchain.tables.workbooks import xlsx_scan
from lexchain.tables.workbooks.formats import show

# LibreOffice shows the same.
SHOWN = [
    (110, "0000", "0110"),
    (1.1, "0.00", "1.10"),
    (1.1, "0.0", "1.1"),
    (1.1, "00.0#", "01.1"),
    (1.005, "0.00", "1.01"),
    (2.5, "0", "3"),
    (0.5, "#.00", ".50"),
    (0.25, "0%", "25%"),
    (1234, r"00\.00", "12.34"),
    (12345, "000-000", "012-345"),
    (7, '"A"000', "A007"),
    (7, 'General" pts"', "7 pts"),
    (110, "@", "110"),
    (1234567.891, "#,##0.00", "1,234,567.89"),
    (1234567, '0.0,,"M"', "1.2M"),
    (-5, "000", "-005"),
    (-5, "0_);[Red](0)", "(5)"),
    (0, '0;-0;"none"', "none"),
    (2, '[=1]"yes";[=2]"no";0', "no"),
    (3, '[=1]"yes";[=2]"no";0', "3"),
    (5, "[$€-413] 0.00", "€ 5.00"),
    (12345, "0.00E+00", "1.23E+04"),
    (1.5, "# ?/?", "1 1/2"),
    (46024, "d-mmm-yy", "2-Jan-26"),
    (46024.75, "dddd dd/mm/yyyy h:mm AM/PM", "Friday 02/01/2026 6:00 PM"),
    (1.25, "[h]:mm:ss", "30:00:00"),
]


def cells(path, name="label"):
    table = open_table(path, Layout())
    return table.cells(table.read(), name)


def labelled(labels):
    return [["text", "label"], *(["words", label] for label in labels)]


def copied(path, suffix=".xlsx", change=lambda frame: frame):
    table = open_table(path, Layout())
    with write_table(out := path.with_name("out" + suffix), table) as writer:
        for frame in change(table.read()).iter_slices(2):
            writer.write(frame.with_columns(predicted=pl.lit("x")))
    return out


def rewritten(path, change):
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(new := path.with_name("new.xlsx"), "w") as archive:
        for name in old.namelist():
            archive.writestr(name, change(old.read(name).decode()) if "worksheets/" in name else old.read(name))
    return new


@pytest.mark.parametrize(("number", "code", "shown"), SHOWN)
def test_number_formats(number, code, shown):
    assert show(number, code) == shown


def test_labels_are_what_excel_shows(workbook):
    path = workbook(data=labelled([(number, code) for number, code, _ in SHOWN] + ["NA", None]))
    assert cells(path) == cells(copied(path)) == [shown for *_, shown in SHOWN] + ["NA", ""]


@pytest.mark.parametrize(
    ("column", "shown", "values", "in_csv"),
    [
        ([(110, "0000"), (2110, "0000")], ["0110", "2110"], ["0110", "2110"], ["0110", "2110"]),
        ([(1.1, "0.0"), (1.1, "0.00")], ["1.1", "1.10"], ["1.1", "1.10"], ["1.1", "1.10"]),
        ([(1.1, "0.00"), (1.234, "0.00")], ["1.10", "1.23"], [1.1, 1.234], ["1.10", "1.234"]),
        ([(0.25, "0%"), (0.256, "0%")], ["25%", "26%"], [0.25, 0.256], ["0.25", "0.256"]),
        ([(1.234, "0.00"), "none"], ["1.23", "none"], ["1.234", "none"], ["1.234", "none"]),
    ],
)
def test_other_outputs_keep_codes_and_lose_no_digit(workbook, column, shown, values, in_csv):
    path = workbook(data=labelled(column))
    assert cells(path) == cells(path.parent) == shown
    assert open_table(path, Layout()).read()["label"].to_list() == values
    assert cells(copied(path, ".csv")) == in_csv


def test_merged_cells(workbook):
    def merge(sheet):
        for area in ("A1:C1", "A2:A3", "B2:B3", "B4:C6", "B8:B999", "C7:C8"):
            sheet.merged_cells.add(area)

    rows = [
        ["Title"],
        ["text", "label", "note"],
        [None, None, "(free)"],
        ["a", (1, "00")],
        ["b"],
        ["c"],
        ["d"],
        ["e", "y"],
        ["f"],
    ]
    table = open_table(workbook(merge, data=rows), Layout())
    assert table.read().rows() == list(zip("abcdef", ["01"] * 3 + [None, "y", "y"], [None] * 6, strict=True))


def test_a_note_merged_down_from_the_header_hides_no_rows(workbook):
    path = workbook(lambda sheet: sheet.merged_cells.add("C1:C3"), data=[["text", "label", "Read me"], "ax", "by"])
    assert cells(path) == ["x", "y"]


ODD = [1, 1.5, "a", True, "#N/A", dt.datetime(2026, 1, 2), dt.time(9), dt.timedelta(1.25), (-1, "yyyy"), (1e300, "[h]")]


def test_any_mix_of_types_is_read(workbook):
    pairs = [(one, other) for number, one in enumerate(ODD) for other in ODD[number:]]
    rows = [["text", *map(str, range(len(pairs)))], ["a", *(p[0] for p in pairs)], ["b", *(p[1] for p in pairs)]]
    table = open_table(workbook(data=rows), Layout())
    alone = ["1", "1.5", "a", "true", "", "2026-01-02 0:00:00", "9:00:00", "30:00:00", "-1", "1e+300"]
    expected = [[one, other] for number, one in enumerate(alone) for other in alone[number:]]
    assert [table.cells(table.read(), name) for name in table.columns[1:]] == expected


@pytest.mark.parametrize("error", ["#NAME?", "#SPILL!", "#GETTING_DATA"])
def test_an_error_value_is_an_empty_cell_and_is_written_back(workbook, error):
    path = rewritten(workbook(data=labelled([1, "#N/A", 2])), lambda xml: xml.replace("#N/A", error))
    assert cells(path) == ["1", "", "2"]
    cell = openpyxl.load_workbook(copied(path)).active["B3"]
    assert (cell.value, cell.data_type) == (error, "e")


def test_formulas_without_saved_values(workbook, tmp_path, caplog):
    with pytest.raises(LexchainError, match="column 'text' have no saved values"):
        open_table(workbook(data=[["text"], ["=1&2"]]), Layout())
    assert cells(workbook(data=labelled(["=1+1"])), "text") == ["words"]
    assert "column 'label' have no saved values" in caplog.text
    with xlsxwriter.Workbook(path := tmp_path / "zeros.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["text", "label", "computed"])
        sheet.write_row(1, 0, ["a", "=A2"])
        sheet.write_formula(1, 2, "=A2", None, "a")
    assert cells(path, "computed") == ["a"]
    with pytest.raises(LexchainError, match="no saved values"):
        cells(path)


SPELLINGS = {
    "prefix": lambda xml: re.sub(r"<(/?)(?=\w)", r"<\1x:", xml).replace("xmlns=", "xmlns:x="),
    "no places": lambda xml: re.sub(r' r="\w+"', "", xml),
    "no row numbers": lambda xml: re.sub(r' r="\d+"', "", xml),
    "single quotes": lambda xml: xml.replace('"', "'"),
    "order": lambda xml: re.sub(r'<c (r="\w+") ([^>/]*)>', r"<c \2\n\1>", xml),
    "indented": lambda xml: re.sub(r"(<(?:row|c|v|is)\b)", r"\n  \1", xml),
    "cdata": lambda xml: xml.replace("words", "<![CDATA[<row <c r='A9'>]]>"),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_xml_as_other_programs_spell_it(workbook, monkeypatch, spelling):
    if spelling != "cdata":
        monkeypatch.setattr(xlsx_scan, "BLOCK_BYTES", 300)
    path = rewritten(workbook(data=labelled([(110, "0000"), "a", 1.5] * 2)), SPELLINGS[spelling])
    assert cells(path) == ["0110", "a", "1.5"] * 2


def test_dates_spelled_out(workbook):
    rows = [["text", "day", "at"], ["a", dt.date(2026, 1, 2), dt.time(9, 30)]]
    path = workbook(lambda sheet: setattr(sheet.parent, "iso_dates", True), data=rows)
    assert open_table(path, Layout()).read().rows() == [tuple(rows[1])]


@pytest.mark.parametrize("is_1904", [False, True])
@pytest.mark.parametrize("order", [[0, 1, 2, 3], [3, 1, 0]])
def test_xlsx_to_xlsx_keeps_cells_and_what_is_hidden(workbook, is_1904, order):
    def change(sheet):
        sheet.row_dimensions[3].hidden = True
        sheet.column_dimensions.group("C", "D", hidden=True)
        sheet.column_dimensions["B"].width = 50
        if is_1904:
            sheet.parent.epoch = CALENDAR_MAC_1904

    def looks(sheet, row):
        return [(c.value, c.number_format) for c in sheet[row][:6]], sheet.row_dimensions[row].hidden

    day = dt.datetime(2026, 1, 2)
    rows = [
        ["zip", "text", "mail", "share", "took", "day"],
        [(2134, "00000"), "a", "a@example.org", (0.256, "0%"), (dt.timedelta(1.25), "[h]:mm"), (day, "dd/mm/yyyy")],
        [(501, "00000"), "b", None, 0.5, 0, (day, "mm-dd-yy")],
        ["Total", ("110", "@"), True, (0.256, "0.0%"), (dt.time(9, 30), "h:mm"), (day, "mmm-yy")],
        [501, 110, None, None, None, (day, "yyyy-mm-dd")],
    ]
    path = workbook(change, data=rows)
    assert open_table(path, Layout()).read()[0, "day"] == day.date()
    old, new = (openpyxl.load_workbook(p).active for p in (path, copied(path, change=lambda frame: frame[order])))
    assert [looks(new, row + 2) for row in range(len(order))] == [looks(old, row + 2) for row in order]
    spans = [range(d.min, d.max + 1) for d in new.column_dimensions.values() if d.hidden]
    assert [column for span in spans for column in span] == [3, 4]
    assert (new.parent.epoch, new.column_dimensions["B"].width) == (old.parent.epoch, 50)


def test_a_sample_keeps_formats_and_hidden_columns_but_shows_its_rows(workbook, tmp_path):
    def hide(sheet):
        sheet.row_dimensions[3].hidden = True
        sheet.column_dimensions.group("A", "C", hidden=True)

    rows = [["text", "label", "mail", "zip", "id"], ["a", "x", "m", (1, "000"), 1], ["b", "y", "n", (2, "000"), 2]]
    table = open_table(workbook(hide, data=rows), Layout())
    with write_table(tmp_path / "audit.xlsx", table, choices={"label": ["x", "y"]}) as writer:
        writer.write(table.read()[[1, 0]].select("zip", "mail", "text", label=None, id=pl.lit(9)))
    sheet = openpyxl.load_workbook(tmp_path / "audit.xlsx").active
    assert ([cell.value for cell in sheet[2]], sheet["A2"].number_format) == ([2, "n", "b", None, 9], "000")
    assert [letter for letter, column in sheet.column_dimensions.items() if column.hidden] == ["B"]
    assert not sheet.row_dimensions[2].hidden


def test_xls(tmp_path, monkeypatch):
    book = xlwt.Workbook()
    sheet = book.add_sheet("data")
    for row, values in enumerate([["text", "label", "day"], ["é"], ["b"], ["c", True]]):
        for column, value in enumerate(values):
            sheet.write(row, column, value)
    sheet.write_merge(1, 2, 1, 1, 110, xlwt.easyxf(num_format_str="0000"))
    sheet.write(1, 2, dt.date(2026, 1, 2), xlwt.easyxf(num_format_str="dd/mm/yyyy"))
    sheet.col(2).hidden = sheet.row(2).hidden = True
    book.save(path := tmp_path / "a.xls")
    assert open_table(path, Layout()).read().rows() == [
        ("é", "0110", dt.date(2026, 1, 2)),
        ("b", "0110", None),
        ("c", "true", None),
    ]
    out = openpyxl.load_workbook(copied(path)).active
    assert out.column_dimensions["C"].hidden and out.row_dimensions[3].hidden
    monkeypatch.setattr(limits, "SHEET_CELLS", 11)
    with pytest.raises(LexchainError, match="4 rows by 3 columns"):
        open_table(path, Layout())


def ods(path, rows):
    spaces = " ".join(f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text"))
    table = f'<table:table table:name="data">{rows}</table:table>'
    xml = f"<office:document-content {spaces}>{table}</office:document-content>"
    for short, tag in {"r": "table:table-row", "c": "table:table-cell", "p": "text:p"}.items():
        xml = re.sub(rf"<(/?){short}\b", rf"<\1{tag}", xml)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("content.xml", xml.replace(" #", " table:number-").replace(" @", " office:"))
    return path


def test_ods(tmp_path):
    rows = """
    <r><c><p>text</p></c><c><p>label</p></c><c><p>day</p></c><c #columns-repeated="16000"/></r>
    <r><c><office:annotation><p>a note</p></office:annotation><p>a<text:s text:c="2"/>b</p><p>c</p></c>
       <c #rows-spanned="3" @value-type="float" @value="110"><p>0110</p></c>
       <c @value-type="date" @date-value="2026-01-02"><p>02/01/26</p></c></r>
    <r #rows-repeated="2"><c><p>d</p></c><table:covered-table-cell/></r>
    <r><c><p>e</p></c><c @value-type="float" @value="7"><p>A007</p></c></r>
    <r><c><p>f</p></c><c @value-type="float" @value="1234"><p>12.34</p></c></r>
    <r #rows-repeated="1000000"><c #columns-repeated="16384"/></r>"""
    path = ods(tmp_path / "a.ods", rows)
    assert open_table(path, Layout()).read().row(0) == ("a  b\nc", "0110", dt.date(2026, 1, 2))
    assert cells(path) == ["0110"] * 3 + ["A007", "12.34"]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ('<r #rows-repeated="999998"/><r><c #columns-repeated="999"/><c><p>a</p></c></r>', "1,000,000 rows by 1,000"),
        ('<r #rows-repeated="7000"><c #columns-repeated="7000"><p>a</p></c></r>', "repeats over"),
        ('<r #rows-repeated="40000000"/><r><c><p>a</p></c></r>', "repeats over"),
    ],
)
def test_a_tiny_ods_cannot_take_all_memory(tmp_path, rows, message):
    with pytest.raises(LexchainError, match=message):
        open_table(ods(tmp_path / "a.ods", "<r><c><p>text</p></c></r>" + rows), Layout())
