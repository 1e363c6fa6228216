import openpyxl
import pytest

from lexchain.tables import source


@pytest.fixture
def small_blocks(monkeypatch):
    """Puts the edges of blocks inside rows, quotes and characters."""
    monkeypatch.setattr(source, "BLOCK_BYTES", 31)


@pytest.fixture
def workbook(tmp_path):
    """Saves sheets of rows as xlsx. A cell may be a value with its number format."""

    def write(change=lambda sheet: None, **sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row, cells in enumerate(rows, 1):
                for column, cell in enumerate(cells, 1):
                    value, code = cell if isinstance(cell, tuple) else (cell, None)
                    written = sheet.cell(row, column, value)
                    written.number_format = code or written.number_format
        change(sheet)
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return write
