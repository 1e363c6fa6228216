import csv
import gzip
import io
import json
import os
import subprocess
import sys
import unicodedata
from pathlib import Path

import pytest

from lexchain import limits
from lexchain.errors import LexchainError
from lexchain.tables import Layout, open_table, read_labelled, table

ROWS = [("cliëntbegeleider", "zorg"), ("red, white; blue", "0110"), ('say "hi" now', "zorg"), ("a b", "0110")]


def written(rows=(("text", "label"), *ROWS), **dialect):
    buffer = io.StringIO()
    csv.writer(buffer, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return buffer.getvalue()


CLEAN = written()
SAME_AS_CLEAN = {
    "clean": CLEAN,
    "semicolons": written(delimiter=";"),
    "tabs": written(delimiter="\t"),
    "bars": written(delimiter="|"),
    "sep line": "sep=;\r\n" + written(delimiter=";"),
    "spaces": 'text, label\ncliëntbegeleider, zorg\n"red, white; blue", "0110"\nsay "hi" now, zorg\na b, 0110',
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "trailing separator on rows": "text,label\n" + written(ROWS).replace("\n", ",\n"),
    "all quoted": written(quoting=csv.QUOTE_ALL),
    "bom": CLEAN.encode("utf-8-sig"),
    "bom and quotes": written(quoting=csv.QUOTE_ALL).encode("utf-8-sig"),
    "utf-16": written(delimiter="\t", lineterminator="\r\n").encode("utf-16"),
    "utf-16 without bom": CLEAN.encode("utf-16-be"),
    "windows-1252": CLEAN.encode("cp1252"),
    "decomposed": unicodedata.normalize("NFD", CLEAN),
    "no-break spaces": CLEAN.replace(" ", "\xa0").replace("zorg", "zorg\xa0"),
    "crlf": written(lineterminator="\r\n"),
    "cr": written(lineterminator="\r"),
    "crcrlf": written(lineterminator="\r\r\n"),
    "mixed ends": CLEAN.replace("\n", "\r", 2).replace("\n", "\r\n", 1),
    "no last end": CLEAN.rstrip(),
    "title": 'Survey "2026\nExported: today, by; us\n\n' + CLEAN,
    "padded title": "Survey,\nText,all answers\n,\n" + CLEAN,
    "empty rows": "\n" + CLEAN.replace("\n", "\n\n,\n , \n,,,,\n"),
    "column spelling": CLEAN.replace("text,label", " TEXT ,Label\xa0"),
    "other columns": written([("id", "label", "x", "text"), *((1, label, 2, text) for text, label in ROWS)]),
    "gzip": gzip.compress(CLEAN.encode("cp1252")),
    "json array": json.dumps([{"text": text, "label": label} for text, label in ROWS], indent=2),
    "json array in utf-16": json.dumps([{"text": text, "label": label} for text, label in ROWS]).encode("utf-16"),
    "backslashes": written(doublequote=False, escapechar="\\", quoting=csv.QUOTE_ALL),
    "fasttext": "".join(f"__label__{label} {text}\n" for text, label in ROWS),
    "fasttext, label last": "".join(f"{text} __label__{label}\r\n\r\n" for text, label in ROWS),
}


def pairs(path, **layout):
    data = read_labelled([path], Layout(**layout))
    return list(zip(data.texts, data.labels.classes[data.targets], strict=True))


def rows(path):
    return open_table(path, Layout()).read().rows()


def texts(path, **layout):
    opened = open_table(path, Layout(**layout))
    return opened.texts(opened.read())


@pytest.mark.parametrize("case", SAME_AS_CLEAN)
def test_same_as_a_clean_file(save, case):
    assert pairs(save(SAME_AS_CLEAN[case], "мои данные [1].CSV")) == ROWS


@pytest.mark.parametrize(
    "case", ["clean", "crlf", "cr", "crcrlf", "utf-16", "all quoted", "spaces", "gzip", "backslashes"]
)
def test_block_edges_change_nothing(save, small_blocks, case):
    assert pairs(save(SAME_AS_CLEAN[case])) == ROWS


@pytest.mark.parametrize("case", ["spaces", "trailing separator", "trailing separator on rows", "empty rows"])
def test_cells_come_out_as_from_a_clean_file(save, case):
    assert rows(save(SAME_AS_CLEAN[case])) == ROWS


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("word", ["café", "€ 5", "it’s"])
def test_first_accent_comes_late(save, encoding, word):
    assert texts(save(("text\n" + "plain words\n" * 30_000 + word).encode(encoding)))[-1] == word


def test_encoding_overrides(save):
    assert texts(save("text\nпривет\n".encode("cp1251")), encoding="cp1251") == ["привет"]
    for wrong in ("klingon", "hex"):
        with pytest.raises(LexchainError, match="Unknown encoding"):
            texts(save(CLEAN), encoding=wrong)


@pytest.mark.parametrize(
    ("encoding", "lines"),
    [
        ("cp1250", ["Przesyłka się spóźniła", "Proszę o zwrot pieniędzy"]),
        ("cp1250", ["Zásilka přišla pozdě"]),
        ("cp1250", ["A csomag későn érkezett", "Kitűnő kiszolgálás"]),
        ("cp1251", ["Посылка опоздала"]),
        ("gbk", ["包裹迟到了", "请退款"]),
        ("shift_jis", ["荷物が遅れました"]),
    ],
)
@pytest.mark.parametrize("ascii_rows", [0, 9000])
def test_other_code_pages_are_refused_with_a_flag_that_works(save, encoding, lines, ascii_rows):
    lines = ["my parcel is late"] * ascii_rows + lines
    path = save("\n".join(["text", *lines]).encode(encoding))
    with pytest.raises(LexchainError, match="--encoding") as refusal:
        texts(path)
    assert texts(path, encoding=str(refusal.value).split()[-1].rstrip(".")) == lines


@pytest.mark.parametrize("line", ["Ça coûte très cher", "Größe falsch", "¿Dónde está mi envío?", "Não há atenção", "é"])
def test_western_languages_need_no_flag(save, line):
    assert texts(save(f"text\n{line}\n".encode("cp1252"))) == [line]


def test_two_encodings_in_one_file_are_refused_with_the_line(save):
    with pytest.raises(LexchainError, match="line 40003 .*--encoding"):
        texts(save(("text\né\n" + "plain\n" * 40_000).encode() + b"caf\xe9 x\n"))


def test_one_column_keeps_commas_and_empty_answers(save, small_blocks):
    content = 'text\na, b; c\n\n"d, e"\n"Hi", she said\n' + "\n" * 40 + "text, please\n\n\n"
    assert texts(save(content)) == ["a, b; c", "", "d, e", '"Hi", she said', *[""] * 40, "text, please"]


def test_a_column_name_may_hold_a_comma_or_a_line_break(save):
    assert texts(save("Why, or why not?\na, b\n"), text=("why, or why not?",)) == ["a, b"]
    assert texts(save('id,"Your\nanswer"\n1,a\n'), text=("your answer",)) == ["a"]


@pytest.mark.parametrize("blocks", ["large", "small"])
@pytest.mark.parametrize("order", [1, -1])
def test_stray_quotes_in_tsv_merge_no_rows(save, request, blocks, order):
    if blocks == "small":
        request.getfixturevalue("small_blocks")
    records = [('"starts here', "a"), ("between", "b"), ('ends here"', "a"), ('"never closed', "b"), ("z", "a")]
    content = "".join("\t".join(record[::order]) + "\n" for record in [("text", "label"), *records])
    assert pairs(save(content, "data.tsv")) == records


def test_stray_quotes_in_a_tsv_of_one_column(save):
    assert texts(save('text\n"a\nb\nc"\n', "a.tsv")) == ['"a', "b", 'c"']


def test_export_details_as_wide_as_the_header(save):
    assert rows(save("Survey,Spring\nExported,2026-01-02\nid,text\n1,a\n")) == [("1", "a")]


def test_quotes_inside_unquoted_cells_stay(save):
    content = 'text,label\n5" disk,a\n3" disk,b\n"Great" film,a\n"Nice, really" she said,b\n'
    assert texts(save(content)) == ['5" disk', '3" disk', '"Great" film', '"Nice, really" she said']


@pytest.mark.parametrize("separator", ",;\t")
def test_line_breaks_and_a_huge_cell(save, separator):
    records = [("x" * 200_000, "a"), ("one\ntwo\r\n\nthree", "b"), ("y, " * 70_000, "a")]
    assert rows(save(written([("text", "label"), *records], delimiter=separator))) == records


def test_ids_empty_texts_and_odd_columns_stay(save):
    opened = open_table(save(",id,text,id,^a$,\n0,007,,1.10, NA ,\n1,008,b,,,note\n2,009\n"), Layout())
    assert opened.columns == ["", "id", "text", "id (column 4)", "^a$", "(column 6)"]
    assert opened.read().columns == opened.columns
    assert opened.read().rows()[0] == ("0", "007", None, "1.10", " NA ", None)
    assert opened.texts(opened.read()) == ["", "b", ""]


def test_text_columns_are_joined(save):
    assert texts(save("id,a,b,c\n1,x,,z\n2,,y,\n3,,,\n"), text=("a", "B", "c")) == ["x z", "y", ""]


@pytest.mark.parametrize(
    "lines", [["hello, world", "", "text", '"quoted"', "text, please"], ["one, two", "three, four"], ["a"]]
)
def test_plain_lines(save, lines):
    assert texts(save("\n".join(lines), "lines.txt")) == lines


def test_a_txt_with_a_header_is_a_table(save):
    assert rows(save(SAME_AS_CLEAN["utf-16"], "unicode.txt")) == ROWS


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("Report\nid;answer\n1;a\n2;b\n", "a.csv", "no column 'text'. Its columns are: 'id', 'answer'"),
        ("id,answer\n1,a\n", "a.txt", "no column 'text'. Its columns are: 'id', 'answer'"),
        ("answer\na\nb, c\n", "a.csv", "Its columns are: 'answer'"),
        ("id,answer,channel\n1,a,mail\n2,b,text\n3,c,mail\n", "a.csv", "columns are: 'id', 'answer'"),
        ("answer,channel\na,text\nb,text\n", "a.csv", "columns are: 'answer', 'channel'"),
        ("TEXT,Text\na,b\n", "a.csv", "could mean"),
        ("", "a.csv", "is empty"),
        ("\ufeff\n \n", "a.csv", "is empty"),
        (",,\n,,\n", "a.csv", "no column 'text'"),
        ("text,label", "a.csv", "no rows"),
        ("text,label\n,\n\n", "a.csv", "no rows"),
        ('Title\ntext,label\n"a\nb",x\nc,d,y\n', "a.csv", "line 5: 3 fields, but the header has 2"),
        ("text,label\na,b,c\n", "a.csv", "line 2: 3 fields"),
        ("text,label\na,b,\nc,d,\ne,f,g\n", "a.csv", "line 4: 3 fields"),
        ("text,label\r" + "a,b\r" * 30 + "a,b,c\r", "a.csv", "line 32: 3 fields"),
        ('text,label\na,x\n"b,y\nc,z\n', "a.csv", "line 3: a quote"),
        ('text,label\na,x\n"b,y\n"c, d",z\n', "a.csv", "line 3: a quote"),
        ('text,label\na,x\n"b,"y"\n', "a.csv", "line 3: a quote"),
        ('{"text": "a"}\n\n{"text": \n', "a.jsonl", "line 3 is not a JSON object"),
        ('["a", "b"]', "a.json", "not a JSON array of records: each record must be like"),
        ('[{"text": "a"},\n{"text": }]', "a.json", "not a JSON array of records: .*line 2"),
        ('[{"text": "a"}', "a.json", "not a JSON array of records"),
        ('[{"text": "a"}]\n[{"text": "b"}]', "a.json", "not a JSON array of records"),
        ("[ ]", "a.json", "is empty"),
        (b"$FL2 and no more", "a.sav", "cannot be read as an SPSS file"),
        (b"no more", "a.dta", "cannot be read as a Stata file"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-12], "a.csv.gz", "damaged gzip"),
        (b"PAR1 and no more", "a.parquet", "damaged Parquet"),
        (b"PK\x03\x04 and no more", "a.xlsx", "not an xlsx"),
        (b"\xd0\xcf\x11\xe0", "a.xls", "Save it as plain xlsx"),
        (b"\x89PNG\r\n\0\0\0\x81", "a.png", "not valid"),
    ],
)
def test_bad_input_gets_one_message(save, small_blocks, content, name, message):
    with pytest.raises(LexchainError, match=message):
        rows(save(content, name))


def test_missing_file_and_folder(tmp_path):
    for path, message in ((tmp_path / "absent.csv", "Cannot read"), (tmp_path, "holds no file")):
        with pytest.raises(LexchainError, match=message):
            rows(path)


def test_limits(save, small_blocks, monkeypatch):
    monkeypatch.setattr(limits, "TEXT_CHARACTERS", 10)
    assert texts(save("text\n" + "é" * 10)) == ["é" * 10]
    with pytest.raises(LexchainError, match="11 characters"):
        texts(save("text\n" + "é" * 11))
    monkeypatch.setattr(limits, "ROW_BYTES", 100)
    with pytest.raises(LexchainError, match="a line of over 100 bytes"):
        texts(save(gzip.compress(b"text\n" + b"a" * 1000)))
    monkeypatch.setattr(limits, "COLUMNS", 2)
    with pytest.raises(LexchainError, match="over 2 columns"):
        texts(save("text,a,b\n1,2,3"))


@pytest.mark.parametrize("kept", [0, 2**20])
def test_standard_input_can_be_read_twice(monkeypatch, kept):
    monkeypatch.setattr(table, "KEPT_BYTES", kept)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(CLEAN.encode())))
    opened = open_table(Path("-"), Layout())
    for _ in range(2):
        assert [frame.rows() for frame in opened.batches(3)] == [ROWS[:3], ROWS[3:]]


def test_a_pipe_in_an_ascii_locale_imports_no_excel_library():
    script = """
import sys, pathlib
from lexchain.tables import *
table = open_table(pathlib.Path("/dev/stdin"), Layout())
with write_table(None, table) as writer:
    writer.write(table.read())
assert not {"fastexcel", "xlsxwriter"} & set(sys.modules)
"""
    ascii_locale = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    output = subprocess.check_output([sys.executable, "-c", script], input=CLEAN.encode(), env=ascii_locale)
    assert output == CLEAN.encode()


def test_wanted_columns_replace_the_text(save):
    opened = open_table(save("Code book\nCode\n1\n2\n", "codes.txt"), Layout(), wanted=["code"])
    assert opened.cells(opened.read(), "code") == ["1", "2"]
    with pytest.raises(LexchainError, match="no column 'code'"):
        open_table(save("text\na\n"), Layout(), wanted=["code"])


def test_several_fasttext_labels_are_a_list(save):
    path = save("__label__a one\n__label__a two __label__é\nthree\n")
    assert rows(path) == [("one", "a"), ("two", '["a", "é"]'), ("three", "")]
