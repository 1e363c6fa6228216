import csv
import datetime as dt
import io
import sys
from decimal import Decimal
from pathlib import Path

import openpyxl
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexchain.errors import LexchainError
from lexchain.tables import Layout, add_columns, check_format, open_table, source, write_table
from lexchain.tables.workbooks import writer as xlsx_writer

FORMATS = ["csv", "tsv", "xlsx", "parquet", "jsonl"]
FORMULAS = ["=1+1", "+SUM(A1)", "-2+cmd|' /C calc'!A0", "@SUM(1)", "\t=1", "'=1", "-\nLOG10(2)"]
FORMULAS += ["- too expensive", "+ great staff", "-geen", "+31-6-1234", "--> ok", "'- quoted"]
HARMLESS = ["-5", "+31 6 1234", "+31(0)6", "-", "--", "-1,5", "-2e-3", "'-5", "@anna thanks", "'tis", "a=b"]
LABELS = ["NA", "null", "None", "0110", "110", "1.10", "1.1", "Sales / Other", "Cảm ơn"]


def write(path, frame, like=None, **options):
    with write_table(path, like, **options) as writer:
        for batch in frame.iter_slices(2):
            writer.write(batch)
    return path


@pytest.mark.parametrize(
    ("content", "name", "expected"),
    [
        (b"id,text\n1,\xc3\xa9\n", "a.csv", "id,text,confidence\n1,é,0.5\n"),
        (b"id;text\n1.5;\xe9\n", "a.csv", "\ufeffid;text;confidence\n1.5;é;0,5\n"),
        (b"\xef\xbb\xbfid,text\n1,a\n", "a.csv", "\ufeffid,text,confidence\n1,a,0.5\n"),
        ("id\ttext\n1\ta\n".encode("utf-16"), "a.csv", "\ufeffid\ttext\tconfidence\n1\ta\t0.5\n"),
        (b"id\ttext\n1\ta\n", "a.tsv", "id,text,confidence\n1,a,0.5\n"),
        (b"sep=;\ntext\na, b\n", "a.csv", "text;confidence\na, b;0,5\n"),
        (b"text\na, b\n", "a.csv", 'text,confidence\n"a, b",0.5\n'),
    ],
)
def test_csv_keeps_the_dialect(save, tmp_path, content, name, expected):
    table = open_table(save(content, name), Layout())
    frame = add_columns(table.read(), pl.DataFrame({"confidence": [0.5]}))
    assert write(tmp_path / "out.CSV", frame, table).read_bytes() == expected.encode()


@pytest.mark.parametrize("suffix", FORMATS)
def test_awkward_cells_read_back(tmp_path, suffix):
    cells = [*FORMULAS, *HARMLESS, *LABELS, "<r>a & b</r>", "\x1b[31m_x0041_", "{=1}", " a\r\nb ", "a\tb\nc"]
    frame = pl.DataFrame({"text": cells, "=name": cells})
    assert open_table(write(tmp_path / f"a.{suffix}", frame), Layout()).read().equals(frame)


def test_only_formulas_get_an_apostrophe(tmp_path):
    frame = pl.DataFrame({"=name": FORMULAS + HARMLESS}).cast(pl.Categorical)
    with open(write(tmp_path / "a.csv", frame), newline="") as file:
        assert [cell for (cell,) in csv.reader(file)] == ["'" + c for c in ["=name", *FORMULAS]] + HARMLESS
    assert pl.read_ndjson(write(tmp_path / "a.jsonl", frame)).rows() == frame.rows()
    assert pl.read_parquet(write(tmp_path / "a.parquet", frame)).rows() == frame.rows()


@pytest.mark.parametrize("suffix", FORMATS)
def test_one_column_reads_back(tmp_path, suffix):
    table = open_table(write(tmp_path / f"a.{suffix}", pl.DataFrame({"text": ["a\nb", None, "c, d"]})), Layout())
    assert table.texts(table.read()) == ["a\nb", "", "c, d"]


CELLS = st.text(st.sampled_from("ab1é😀 ,;\t\r\n\"'=+-@|(\\<&"), max_size=8)
RECORDS = st.lists(st.tuples(CELLS, CELLS).filter(lambda row: "".join(row).strip()), min_size=1, max_size=8)


@pytest.mark.parametrize("suffix", FORMATS)
@given(records=RECORDS, block=st.sampled_from([16, 2**20]))
def test_round_trip(tmp_path_factory, suffix, records, block):
    path = tmp_path_factory.getbasetemp() / f"round.{suffix}"
    write(path, pl.DataFrame(records, schema=["text", "other"], orient="row"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(source, "BLOCK_BYTES", block)
        assert open_table(path, Layout()).read().fill_null("").rows() == records


@given(records=RECORDS, separator=st.sampled_from(",;"), block=st.sampled_from([16, 2**20]))
def test_reads_what_the_csv_module_writes(tmp_path_factory, records, separator, block):
    records = [tuple(cell.replace("'", "x") for cell in record) for record in records]
    path = tmp_path_factory.getbasetemp() / "oracle.csv"
    with open(path, "w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=separator).writerows([("text", "other"), *records])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(source, "BLOCK_BYTES", block)
        assert open_table(path, Layout()).read().fill_null("").rows() == records


@pytest.mark.parametrize("suffix", FORMATS)
def test_every_type_can_be_written(tmp_path, suffix):
    values = [b"\xff", [1], {"a": 1}, dt.timedelta(1), dt.time(1), dt.date(1850, 1, 1), Decimal("1.10"), None]
    values += [dt.datetime(2026, 1, 1, tzinfo=dt.UTC), float("inf"), 2**60 + 1]
    frame = pl.DataFrame({"text": ["a"]} | {f"c{n}": [value] for n, value in enumerate(values)})
    table = open_table(write(tmp_path / f"a.{suffix}", frame), Layout())
    assert table.columns == frame.columns
    assert [table.cells(table.read(), name) for name in ("c5", "c6", "c10")] == [
        ["1850-01-01"],
        ["1.10"],
        [str(2**60 + 1)],
    ]


def test_xlsx_types_and_drop_down(tmp_path):
    classes = [f"{n:04} a long name for an occupation, with a comma" for n in range(426)]
    frame = pl.DataFrame({"id": [1, 2], "text": ["=1+1", "http://a.example"], "label": [None, "0110"]})
    book = openpyxl.load_workbook(write(tmp_path / "a.xlsx", frame, choices={"label": classes}))
    data, hidden = book.worksheets
    assert [(cell.value, cell.data_type) for cell in data[2][:2]] == [(1, "n"), ("=1+1", "s")]
    assert data["B3"].hyperlink is None
    assert data.column_dimensions["C"].number_format == data["C3"].number_format == "@"
    (rule,) = data.data_validations.dataValidation
    assert (str(rule.sqref), rule.formula1) == ("C2:C3", f"{hidden.title}!$A$1:$A$426")
    assert [cell.value for cell in hidden["A"]] == classes


def test_long_drop_downs_in_several_columns(tmp_path):
    codes = [f"{n:04}" for n in range(2000)]
    choices = {"code_1": codes, "code_2": codes, "sure": ["yes", "<r>no</r>"]}
    frame = pl.DataFrame({"text": ["a", "b"]} | {name: [None, None] for name in choices})
    book = openpyxl.load_workbook(write(tmp_path / "a.xlsx", frame, choices=choices))
    for rule, letter, options in zip(book.active.data_validations.dataValidation, "BCD", choices.values(), strict=True):
        sheet, cells = rule.formula1.split("!")
        assert (str(rule.sqref), book[sheet].sheet_state) == (f"{letter}2:{letter}3", "hidden")
        assert [cell.value for (cell,) in book[sheet][cells]] == options


@pytest.mark.parametrize(
    ("cells", "separator", "values"),
    [
        (["1", "", "-20", "0.25"], ",", [1, None, -20, 0.25]),
        (["1,5", "2"], ";", [1.5, 2]),
        (["123456789012345", "2.0"], ",", [123456789012345, 2]),
        (["1.234"], ";", ["1.234"]),
        *(
            (["1", "2", "3", odd], ",", ["1", "2", "3", odd])
            for odd in ["007", "1.10", "1234567890123456", "1e5", "+31", "-0", "NA", "٣", ".5", "inf"]
        ),
    ],
)
def test_plain_numbers_in_csv_become_numbers_in_xlsx(save, tmp_path, cells, separator, values):
    table = open_table(save("".join(f"text{separator}{cell}\n" for cell in ["n", *cells])), Layout())
    frame = table.read().with_columns(predicted=pl.lit("110"))
    sheet = openpyxl.load_workbook(write(tmp_path / "a.xlsx", frame, table)).active
    assert [cell.value for cell in sheet["B"][1:]] == values
    assert sheet["C2"].value == "110"
    if separator == ",":
        again = open_table(tmp_path / "a.xlsx", Layout())
        assert again.cells(again.read(), "n") == cells


@pytest.mark.parametrize(
    ("text", "last", "name", "has_bom"),
    [
        ("a", "Privé", "a.csv", True),
        ("a", "x", "a.csv", False),
        ("é", "Privé", "a.csv", False),
        ("a", "Privé", "a", False),
    ],
)
def test_a_bom_where_the_output_is_the_first_to_need_one(save, tmp_path, text, last, name, has_bom):
    table = open_table(save("text\n" + f"{text}\n" * 5), Layout())
    path = write(tmp_path / name, table.read().with_columns(predicted=pl.Series([*"xxxx", last])), table)
    expected = "text,predicted\n" + f"{text},x\n" * 4 + f"{text},{last}\n"
    assert path.read_bytes() == expected.encode("utf-8-sig" if has_bom else "utf-8")


def test_xlsx_holds_each_type_as_excel_does(tmp_path):
    values = [
        True,
        0.1,
        10**14,
        dt.date(2026, 1, 2),
        dt.datetime(2026, 1, 2, 9, 30),
        dt.time(9, 30),
        dt.timedelta(1.25),
    ]
    frame = pl.DataFrame({f"c{n}": [value, None] for n, value in enumerate(values)})
    sheet = openpyxl.load_workbook(write(tmp_path / "a.xlsx", frame), read_only=True).active
    assert list(list(sheet.values)[1]) == [*values[:3], dt.datetime(2026, 1, 2), *values[4:]]


def test_xlsx_in_several_parts_or_with_no_rows(tmp_path, monkeypatch):
    monkeypatch.setattr(xlsx_writer, "_CELLS_AT_ONCE", 7)
    frame = pl.DataFrame({"text": list("abcde"), "n": range(5), "none": [None, None, 1.5, None, None]})
    for part in (frame, frame.clear()):
        with write_table(tmp_path / "a.xlsx") as writer:
            writer.write(part)
        assert list(openpyxl.load_workbook(tmp_path / "a.xlsx").active.values) == [tuple(frame.columns), *part.rows()]


def test_xlsx_refuses_what_it_cannot_hold(tmp_path, monkeypatch):
    monkeypatch.setattr(xlsx_writer, "ROWS", 4)
    path = write(tmp_path / "a.xlsx", pl.DataFrame({"text": ["a" * 32_767] * 3}))
    before = path.read_bytes()
    for cells, message in [(["a"] * 4, "at most 3 rows"), (["a", "b" * 32_768], "Row 3 has a cell")]:
        with pytest.raises(LexchainError, match=message):
            write(path, pl.DataFrame({"text": cells}))
    assert path.read_bytes() == before
    assert list(tmp_path.iterdir()) == [path]


def test_a_terminal_gets_no_control_codes(monkeypatch):
    class Terminal(io.BytesIO):
        def isatty(self):
            return True

    monkeypatch.setattr(sys, "__stdout__", io.TextIOWrapper(Terminal()))
    write(None, pl.DataFrame({"a\x07": ["\x1b[2J\x9b"]}))
    assert sys.__stdout__.buffer.getvalue().decode() == "a\ufffd\n\ufffd[2J\ufffd\n"


def test_unknown_format():
    with pytest.raises(LexchainError, match=r"\.csv, \.tsv"):
        check_format(Path("out.xls"))


def test_existing_columns_are_never_overwritten(caplog):
    new = pl.DataFrame({"predicted": ["new"], "confidence": [0.5]})
    once = add_columns(pl.DataFrame({"Predicted ": ["old"]}), new)
    assert once.to_dicts() == [{"Predicted ": "old", "lexchain_predicted": "new", "lexchain_confidence": 0.5}]
    assert add_columns(once, new, quiet=True).columns[3:] == ["lexchain2_predicted", "lexchain2_confidence"]
    assert len(caplog.records) == 1


def test_a_drop_down_is_no_formula_of_the_last_cell(tmp_path, caplog):
    with write_table(path := tmp_path / "sheet.xlsx", choices={"label": ["a", "b"]}) as writer:
        writer.write(pl.DataFrame({"text": ["x", "y"], "label": ["a", "b"], "doubt": [1, 0]}))
    assert open_table(path, Layout()).read()["doubt"].to_list() == [1, 0] and not caplog.records
