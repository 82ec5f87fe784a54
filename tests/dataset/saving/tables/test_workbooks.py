import io
import zipfile

import openpyxl
import pytest
from openpyxl.chart import BarChart, Reference
from openpyxl.styles import Font
from openpyxl.worksheet.table import Table

from annotator_gui.errors import UserError

ONE_HOT = [["image", "cat", "dog", "owl"], ["a.jpg", 1, 0, 0], ["b.jpg", 0, 1, 1]]


def workbook(rows, table=""):
    book = openpyxl.Workbook()
    book.active.append(["Notes", 3, "=B1*2"])
    chart = BarChart()
    chart.add_data(Reference(book.active, 2, 1, 3, 1))
    book.active.add_chart(chart)
    sheet = book.create_sheet("R&D <labels>")
    for row in rows:
        sheet.append(row)
    sheet["B3"].font = Font(bold=True)
    if table:
        sheet.add_table(Table(displayName="Labels", ref=table))
    book.save(file := io.BytesIO())
    return file.getvalue()


def sheet_of(data):
    return openpyxl.load_workbook(io.BytesIO(data)).worksheets[1]


def values(data):
    return [list(row) for row in sheet_of(data).values]


def test_one_sheet_is_patched_and_all_else_is_copied(abc):
    rows = [["Survey"], ["image", "tags", "n"], ["a.jpg", "cat; dog", 1.5], ["b.jpg", None, "=C3"]]
    before = workbook(rows)
    after = abc.saved("labels.xlsx", before, "a +<R&D>", "b +=owl", "c +cat")
    assert values(after)[2:] == [
        ["a.jpg", "cat; dog; <R&D>", 1.5],
        ["b.jpg", "=owl", "=C3"],
        ["c.jpg", "cat", None],
    ]
    assert sheet_of(after)["B3"].font.bold
    assert sheet_of(after)["B4"].data_type == "s"
    old, new = (zipfile.ZipFile(io.BytesIO(data)) for data in (before, after))
    assert old.namelist() == new.namelist()
    assert [n for n in old.namelist() if old.read(n) != new.read(n)] == ["xl/worksheets/sheet2.xml"]


def test_a_table_follows_its_headings_and_grows(abc):
    before = workbook(ONE_HOT, table="A1:D3")
    after = abc.saved("labels.xlsx", before, "cat > lion", "owl >", "a +bat", "c +dog")
    headings = ["image", "lion", "dog", "Unnamed 4", "bat"]
    assert values(after) == [
        headings,
        ["a.jpg", 1, 0, None, 1],
        ["b.jpg", 0, 1, None, None],
        ["c.jpg", None, 1, None, None],
    ]
    table = sheet_of(after).tables["Labels"]
    assert (table.ref, table.column_names) == ("A1:E4", headings)
    assert abc.afresh().labels.tags == ["lion", "dog", "bat"]


def test_a_row_for_each_tag(abc):
    before = workbook([["image", "tag"], ["a.jpg", "cat"], ["a.jpg", "dog"], ["b.jpg", "dog"]])
    after = abc.saved("labels.xlsx", before, "a -cat", "b +cat")
    assert values(after)[1:] == [[None, None], ["a.jpg", "dog"], ["b.jpg", "dog"], ["b.jpg", "cat"]]


def test_formulas_and_totals_are_never_overwritten(abc):
    rows = [*ONE_HOT[:2], ["b.jpg", "=1-B2", 1, 1], ["Total", "=SUM(B2:B3)"]]
    after = abc.saved("labels.xlsx", workbook(rows), "a +dog", "b +cat", "c +cat")
    assert values(after)[1:] == [["a.jpg", 1, 1, 0], rows[2], [*rows[3], None, None]]
    assert "(b.jpg) cannot be saved: a cell that would change holds a formula" in abc.said
    assert "(c.jpg) cannot be saved: they need a new row" in abc.said
    with pytest.raises(UserError, match="formula"):
        abc.save("cat >")
