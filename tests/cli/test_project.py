import json

import openpyxl
import polars as pl
import pytest

from lexchain import Project


@pytest.fixture
def path(tmp_path, write_csv):
    """Forty answers, one of which looks like a formula and like markup."""
    texts = ["=1+1 <b>red</b>", *(f"{'red' if n % 2 else 'blue'} thing {n}" for n in range(39))]
    book = write_csv("book.csv", code=["01", "02"], title=["Red", "Blue"])
    answers = write_csv("answers.csv", id=[f"{n:03}" for n in range(40)], text=texts, wave=["x"] * 40)
    Project.create(tmp_path / "p.coding", answers, codebook=book, context="wave").close()
    answers.unlink()
    return tmp_path / "p.coding"


def fill(sheet, count, code=None):
    """Reverses the rows, and codes the first few from the drop-down."""
    book = openpyxl.load_workbook(sheet)
    header, *rows = book.active.values
    assert book.active.data_validations.count
    book.active.delete_rows(2, len(rows))
    for place, row in enumerate(reversed(rows)):
        cells = dict(zip(header, row, strict=True))
        cells["code"] = code or ("01 Red" if "red" in cells["text"] else "02 Blue") if place < count else None
        book.active.append([None if name == "text" else cell for name, cell in cells.items()])
    book.save(sheet)
    return {row[0] for row in rows}


def test_a_project_is_coded_in_excel_and_exported(cli, path, tmp_path):
    a, b, c = (tmp_path / f"{name}.xlsx" for name in "abc")
    assert "Wrote 15" in cli("project", "sheet", path, "-o", a, "-n", 15, "--coder", "A").err
    assert "Wrote 25" in cli("project", "sheet", path, "-o", b, "--coder", "B").err
    assert not fill(a, 10) & fill(b, 25)
    assert "would be lost" in cli("project", "sheet", path, "-o", a).err
    assert "10 new decision(s), 0 in already, 5 blank" in cli("project", "collect", path, a, b).out
    assert "0 new decision(s), 10 in already" in cli("project", "collect", path, a).out
    assert "not done" in cli("project", "export", path).err
    assert "Wrote 5" in cli("project", "sheet", path, "-o", c, "--coder", "B").err
    fill(c, 5)
    assert json.loads(cli("project", "collect", path, c, "--json").out)["status"]["coders"] == {"A": 10, "B": 30}
    assert "coded every row" in cli("project", "status", path).out
    table, report, model = tmp_path / "out.parquet", tmp_path / "audit.html", tmp_path / "next.lexchain"
    assert cli("project", "export", path, "-o", table, "--report", report, "--model", model).code == 0
    coded = pl.read_parquet(table)
    assert coded.columns == ["id", "text", "wave", "code", "code_name", "coded_by", "coder", "decision"]
    assert coded["code"].to_list() == ["01" if "red" in text else "02" for text in coded["text"]]
    assert "coded every row" in report.read_text("utf-8")
    assert cli("predict", model, table).code == 0


def test_a_bad_sheet_is_refused_whole_and_an_old_one_undoes_no_change(cli, path, tmp_path, write_csv):
    cli("project", "sheet", path, "-o", sheet := tmp_path / "a.csv", "-n", 2)
    one, two = pl.read_csv(sheet)["task"]
    for columns, message in [
        ({"task": [one, two], "code": ["01", "Bleu"]}, "row 2 below the header: 'Bleu' is not in the code book"),
        ({"task": [one, "t1-abcdef"], "code": ["01", "02"]}, "not a task of this project"),
        ({"task": [one, one], "code": ["01", "02"]}, "twice"),
        ({"task": [one], "code": ["01|02"]}, "not in the code book"),
    ]:
        refused = cli("project", "collect", path, write_csv("bad.csv", **columns))
        assert (refused.code, message in refused.err) == (2, True)
    with Project.open(path) as project:
        assert project.status().decisions == 0
        project.collect(good := write_csv("good.csv", task=[one], code=["01"]))
        project.change(project.history().entries[0].id, "02")
        assert (project.collect(good).known, project.history().entries[0].codes) == (1, ["02"])


def test_no_output_replaces_the_project_or_another(cli, path, tmp_path):
    assert "also an input" in cli("project", "export", path, "--report", path).err
    assert "also an input" in cli("project", "export", path, "-o", tmp_path / "book.csv").err
    assert "of their own" in cli("project", "export", path, "-o", tmp_path / "x", "--model", tmp_path / "x").err
