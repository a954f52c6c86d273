import openpyxl
import pytest


@pytest.fixture
def save(tmp_path):
    """Writes text or bytes to a file and returns its path."""

    def write(content, name="pilot.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def workbook(tmp_path):
    """Writes a workbook from the rows of each sheet and returns its path."""

    def write(merge=None, **sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
        if merge:
            sheet.merge_cells(merge)
        book.save(tmp_path / "pilot.xlsx")
        return tmp_path / "pilot.xlsx"

    return write
