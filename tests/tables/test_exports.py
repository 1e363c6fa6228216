import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lexchain.tables import Layout, open_table

IDS = ["ResponseId", "Q2", "topic"]
QUESTIONS = ["Response ID", "What went wrong,\nif anything?", ""]
IMPORTS = ['{"ImportId":"_recordId"}', '{"ImportId":"QID2_TEXT"}', ""]
ANSWERS = [["R_1", "late", "delivery"], ["R_2", "Response", "other"]]


def as_csv(rows, **dialect):
    csv.writer(buffer := io.StringIO(), **dialect).writerows(rows)
    return buffer.getvalue()


@pytest.fixture(params=["csv", "tsv", "xlsx"])
def export(request, save, workbook):
    def read(rows, text):
        if request.param == "xlsx":
            path = workbook(data=rows)
        else:
            path = save(as_csv(rows) if request.param == "csv" else as_csv(rows, delimiter="\t").encode("utf-16"))
        table = open_table(path, Layout(text=(text,)))
        return [table.columns, *map(list, table.read().cast(str).fill_null("").rows())]

    return read


@pytest.mark.parametrize("extra", [[QUESTIONS, IMPORTS], [QUESTIONS], [IMPORTS], [["", "Why?", ""], IMPORTS], []])
def test_qualtrics(export, caplog, extra):
    assert export([IDS, *extra, *ANSWERS], "q2") == [IDS, *ANSWERS]
    assert (f"passed over {len(extra)} more header row(s)" in caplog.text) == bool(extra)


def test_qualtrics_by_its_question(export):
    rows = export([IDS, QUESTIONS, IMPORTS, *ANSWERS], "What went wrong, if anything?")
    assert rows == [[*QUESTIONS[:2], "topic"], *ANSWERS]


@pytest.mark.parametrize("text", ["Why?", "Which? - Other (please specify)"])
def test_surveymonkey(export, text):
    header = [
        ["Respondent ID", "Why?", "Which?", "", ""],
        ["", "Open-Ended Response", "Mail", "Phone", "Other (please specify)"],
    ]
    answers = [["11", "late", "Mail", "", "fax"], ["12", "lost", "", "Phone", ""]]
    names = ["Respondent ID", "Why?", "Which?", "Which? - Phone", "Which? - Other (please specify)"]
    assert export(header + answers, text) == [names, *answers]


def test_surveymonkey_without_its_own_columns(export):
    assert export([["Why?"], ["Open-Ended Response"], ["late"]], "Why?") == [["Why?"], ["late"]]


@pytest.mark.parametrize(
    "rows",
    [
        [["Respondent ID", "text"], ["", "no id"], ["2", "b"]],
        [["Respondent ID", "text"], ["1", "Open-Ended Response"]],
        [["id", "text"], ["", "Response"]],
        [["Finished", "text"], ["finished", "What went wrong?"]],
    ],
)
def test_answers_that_resemble_header_rows_stay(export, rows):
    assert export(rows, "text") == rows


@pytest.mark.parametrize("gap", [" ", "\n"])
def test_a_thousand_long_questions(save, gap):
    names = [f'Q{n}. How would you rate, "overall",{gap}' + "our service; and why? " * 10 + "Say." for n in range(1000)]
    rows = [[*names, "text"], ['{"ImportId":"QID"}'] * 1001, [" a"] * 1001]
    table = open_table(save(as_csv(rows)), Layout())
    assert [table.columns, list(table.read().row(0))] == [rows[0], rows[2]]


def test_header_rows_across_blocks(save, small_blocks):
    table = open_table(save(as_csv([IDS, QUESTIONS, IMPORTS, *ANSWERS])), Layout(text=("Q2",)))
    assert table.texts(table.read()) == ["late", "Response"]


@pytest.mark.parametrize("blocks", ["large", "small"])
@pytest.mark.parametrize("quoting", [csv.QUOTE_ALL, csv.QUOTE_MINIMAL])
@pytest.mark.parametrize(
    "text", ['a 27" screen, cracked', 'said "fragile" but', '27"', '"a", b', '27", bent', 'C:\\ "x"\\']
)
def test_backslash_escapes(save, request, blocks, quoting, text):
    if blocks == "small":
        request.getfixturevalue("small_blocks")
    rows = [("id", "text"), ("1", "two\nlines \\ long" * 5), ("2", text), ("3", "plain")]
    assert (
        open_table(save(as_csv(rows, doublequote=False, escapechar="\\", quoting=quoting)), Layout()).read().rows()
        == rows[1:]
    )


@settings(max_examples=60)
@given(cells=st.lists(st.text(st.sampled_from('a\\",\n'), min_size=1, max_size=6), min_size=1, max_size=4))
def test_backslashes_in_ordinary_csv_stay(tmp_path_factory, cells):
    path = tmp_path_factory.getbasetemp() / "backslashes.csv"
    rows = [(cell, "x") for cell in cells]
    path.write_bytes(as_csv([("text", "other"), *rows]).encode())
    assert open_table(path, Layout()).read().rows() == rows
