import io
from datetime import date, time

import openpyxl

HEADER = ["Date", "KO", "Match", 1, "X", 2, "BTTS"]
ROW = [date(2025, 8, 16), time(15), "Ash v Birch", 0.5, 0.3, 0.2, None]
READ = [("Ash v Birch, 2025-08-16T14:00:00Z", "1x2", 0.5, 0.3, 0.2)]


def workbook(stray=None, **sheets):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        if stray:
            sheet[stray] = "x"
    book.save(content)
    return content.getvalue()


def test_the_one_sheet_with_cells_is_read_below_its_title(read):
    assert read.rows(workbook(picks=[[], ["Week 1"], HEADER, ROW]), tz="Europe/London") == READ


def test_several_sheets_need_a_choice(read):
    content = workbook(notes=[["About"]], picks=[HEADER, ROW])
    assert "--sheet: 'notes', 'picks'" in read.problems(content)[0]
    assert "no sheet 'pics'" in read.problems(content, sheet="pics")[0]
    assert read.rows(content, sheet="Picks", tz="Europe/London") == READ


def test_a_failed_formula_is_not_an_empty_cell(read):
    content = workbook(picks=[[], HEADER, [*ROW[:-1], "#DIV/0!"]])
    assert "not a number" in read.problems(content, tz="UTC")[3]


def test_a_far_cell_is_refused_before_the_sheet_is_loaded(read):
    assert "2,000 columns" in read.problems(workbook("XFD1048576", picks=[HEADER, ROW]))[0]
    assert "stray cells" in read.problems(workbook("ZZ1048576", picks=[HEADER, ROW]))[0]
