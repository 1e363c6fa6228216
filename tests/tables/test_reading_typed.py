import datetime as dt
import gzip
import io
import json
from contextlib import suppress

import openpyxl
import polars as pl
import pyreadstat
import pytest

from lexchain import limits
from lexchain.errors import LexchainError
from lexchain.tables import Layout, json_records, open_table, parquet, read_labelled

LABELS = [
    ([110, 120], ["110", "120"]),
    ([110, 1.1], ["110", "1.1"]),
    ([110, "NA", "null"], ["110", "NA", "null"]),
    ([110, "0110", "1.10", 1.1, "None"], ["110", "0110", "1.10", "1.1", "None"]),
    ([0.1234567890123, "0110", 0, "1.100000000"], ["0.1234567890123", "0110", "0", "1.100000000"]),
    ([True, 2], ["true", "2"]),
]


@pytest.mark.parametrize(("cells", "labels"), LABELS)
def test_number_labels_in_xlsx(workbook, cells, labels):
    path = workbook(data=[["text", "label"], *(["words", cell] for cell in cells)])
    rows = read_labelled([path], Layout())
    assert list(rows.labels.classes[rows.targets]) == labels


@pytest.mark.parametrize(("cells", "labels"), [*LABELS, ([110.0, "x"], ["110", "x"])])
@pytest.mark.parametrize("blocks", ["large", "small"])
def test_number_labels_in_json(save, request, blocks, cells, labels):
    if blocks == "small":
        request.getfixturevalue("small_blocks")
    path = save("\n".join(json.dumps({"text": "words", "label": cell}) for cell in cells), "a.jsonl")
    rows = read_labelled([path], Layout())
    assert list(rows.labels.classes[rows.targets]) == labels


def test_json_keeps_types_and_late_keys(save, small_blocks):
    first = {"id": 2**60 + 1, "text": "a", "tags": [], "user": {"a": 1}}
    last = {"id": 2, "text": None, "tags": ["x"], "user": {"b": "c"}, "late": True}
    content = f"\ufeff{json.dumps(first)}\r\n\r\n{json.dumps(last)}"
    assert open_table(save(gzip.compress(content.encode()), "a.gz"), Layout()).read().rows() == [
        (2**60 + 1, "a", [], {"a": 1, "b": None}, None),
        (2, None, ["x"], {"a": None, "b": "c"}, True),
    ]


@pytest.mark.parametrize("top", [[], [[], []], [["Survey"], [], [None, "Exported", 2026]]])
def test_xlsx_keeps_types_under_a_title(workbook, top):
    rows = [(1, "a", 0.1234567890123, dt.date(2026, 1, 2), True), (2, None, 2.0, None, False)]
    sheet = [["id", " Text", "share", "day", "done"], rows[0], [], rows[1]]
    opened = open_table(workbook(data=top + [[None, *row] for row in sheet]), Layout())
    assert opened.columns == ["id", "Text", "share", "day", "done"]
    assert opened.read().rows() == rows
    assert opened.read().dtypes == [pl.Int64, pl.String, pl.Float64, pl.Date, pl.Boolean]


def test_xlsx_times_of_day(workbook):
    assert open_table(workbook(data=[["text", "at"], ["a", dt.time(9, 30)]]), Layout()).read()[0, 1] == dt.time(9, 30)


def test_sheets(workbook, caplog):
    path = workbook(blank=[], notes=[["Read me"]], one=[["text"], ["a"], [], ["b"]], two=[["text"], ["c"]])
    assert open_table(path, Layout()).read().rows() == [("a",), (None,), ("b",)]
    assert "reading the sheet 'one'" in caplog.text
    for sheet in ("TWO", "4"):
        assert open_table(path, Layout(sheet=sheet)).read().rows() == [("c",)]
    for sheet, message in [("x", "sheets are: 'blank', 'notes'"), ("blank", "empty"), ("notes", "'Read me'")]:
        with pytest.raises(LexchainError, match=message):
            open_table(path, Layout(sheet=sheet))
    with pytest.raises(LexchainError, match="no rows"):
        open_table(workbook(data=[["text", "label"]]), Layout()).read()


def test_a_value_is_not_taken_for_the_header(workbook):
    with pytest.raises(LexchainError, match="columns are: 'id', 'channel'"):
        open_table(workbook(data=[["id", "channel"], [1, "mail"], [2, "text"], [3, "mail"]]), Layout())


def test_xlsx_limits(workbook, monkeypatch):
    path = workbook(data=[["text"], ["a" * 30_000]])
    book = openpyxl.load_workbook(path)
    book.active["XFD1048576"] = 1
    book.save(path)
    with pytest.raises(LexchainError, match="1,048,576 rows by 16,384 columns"):
        open_table(path, Layout())
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 20_000)
    with pytest.raises(LexchainError, match="unpacks to over"):
        open_table(path, Layout())


def test_parquet_keeps_types(tmp_path, save, monkeypatch):
    monkeypatch.setattr(parquet, "_ROWS_AT_ONCE", 2)
    frame = pl.DataFrame({"text": ["a", None, "c"], "label": [110.0, float("nan"), 1.5], "tags": [[1], [], None]})
    path = tmp_path / "a [1].parquet"
    frame.write_parquet(path)
    for opened in (open_table(path, Layout()), open_table(save(gzip.compress(path.read_bytes()), "z"), Layout())):
        assert opened.read().equals(frame)
        assert opened.cells(frame, "LABEL") == ["110", "", "1.5"]


@pytest.mark.parametrize("blocks", ["large", "small"])
@pytest.mark.parametrize(
    "labels", [[["a", "b"], [], None], [["a", "b"], "c", [], None], ["c", [1, 2], 3], [["é"], [1], [1.5], [2]]]
)
def test_list_cells_are_json_arrays(save, request, blocks, labels):
    if blocks == "small":
        request.getfixturevalue("small_blocks")
    opened = open_table(save("\n".join(json.dumps({"text": "a", "label": v}) for v in labels), "a.jsonl"), Layout())
    for cell, label in zip(opened.cells(opened.read(), "label"), labels, strict=True):
        if isinstance(label, list):
            assert list(map(str, json.loads(cell))) == list(map(str, label))
        else:
            assert cell == str(label or "")


def test_a_json_array_keeps_types_across_blocks(save, monkeypatch):
    monkeypatch.setattr(json_records, "_RECORDS_AT_ONCE", 2)
    records = [{"text": "a ], {\n", "n": 1}, {"text": "b", "n": 2}, {"text": None, "n": 2.5, "late": ["x"]}]
    frame = open_table(save(json.dumps(records, indent=1).replace("\n", "\r\n"), "export"), Layout()).read()
    assert frame.to_dicts() == [{"late": None} | record for record in records]


def test_damaged_parquet_prints_nothing(save, capfd):
    pl.DataFrame({"text": ["a", None, "bc"] * 9, "n": range(27)}).write_parquet(
        whole := io.BytesIO(), compression="uncompressed"
    )
    for position in range(30, 64):  # In the first page, where some damage makes polars panic.
        data = bytearray(whole.getvalue())
        data[position] = 0
        with suppress(LexchainError):
            open_table(save(bytes(data), "a.parquet"), Layout()).read()
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("suffix", ["sav", "dta"])
def test_spss_and_stata(tmp_path, save, monkeypatch, suffix):
    frame = pl.DataFrame(
        {
            "id": [1.0, 2.0, 3.0, 4.0],
            "text": ["très tard", "b", "", "d"],
            "label": [1.0, 19.0, None, 29.0],
            "score": [1.0, 5.0, 10.0, 5.0],
            "day": [dt.date(2026, 1, 2)] * 4,
        }
    )
    names = {"label": {1: "Privé", 19: "Other", 29: "other"}, "score": {1: "Bad", 10: "Good"}}
    path = tmp_path / f"a.{suffix}"
    getattr(pyreadstat, f"write_{suffix}")(frame, path, variable_value_labels=names)
    for opened in (open_table(path, Layout()), open_table(save(gzip.compress(path.read_bytes()), "z"), Layout())):
        assert opened.read().row(0) == (1, "très tard", "Privé", 1, dt.date(2026, 1, 2))
        assert opened.read()["id"].dtype == pl.Int64
        assert opened.cells(opened.read(), "label") == ["Privé", "Other (19)", "", "other (29)"]
        assert opened.cells(opened.read(), "score") == ["Bad", "5", "Good", "5"]
    monkeypatch.setattr(limits, "SHEET_CELLS", 19)
    with pytest.raises(LexchainError, match="over 19 cells"):
        open_table(path, Layout())


def test_what_spss_declares_missing_is_no_label(tmp_path):
    frame = pl.DataFrame({"text": ["a", "b"], "label": [110.0, 99.0]})
    pyreadstat.write_sav(frame, tmp_path / "a.zsav", missing_ranges={"label": [99]}, compress=True)
    opened = open_table(tmp_path / "a.zsav", Layout())
    assert opened.cells(opened.read(), "label") == ["110", ""]
