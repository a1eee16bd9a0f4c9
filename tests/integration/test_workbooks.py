"""Sheets of .xlsx workbooks, which are read as the CSV that they would export."""

import csv
import datetime
import re
import zipfile

import openpyxl
import pytest

pytestmark = pytest.mark.integration
pytest_plugins = ["object_store"]


@pytest.fixture
def write_book(tmp_path):
    """write_book(name, Sheet=rows, ...)"""

    def write_sheets(name, **sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / name)
        return tmp_path / name

    return write_sheets


def rewrite(path, member, pattern, replacement):
    """Makes a workbook as another writer would have."""
    with zipfile.ZipFile(path) as book:
        parts = {name: book.read(name).decode() for name in book.namelist()}
    parts[member], count = re.subn(pattern, replacement, parts[member])
    assert count > 0
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as book:
        for name, text in parts.items():
            book.writestr(name, text)


def test_a_sheet_gives_the_report_of_its_csv(keyproof, write, write_book, bucket):
    rows = [
        ["Orders"],
        [],
        ["id", "note"],
        ["007", 'a,"b"'],
        [7, "c"],
        [],
        ["007", None],
        ["NA", 1],
    ]
    url = bucket.upload(write_book("t.xlsx", Orders=rows))
    write("t.csv", 'Orders,\n,\nid,note\n007,"a,""b"""\n7,c\n,\n007,\nNA,1\n')
    checks = ("--primary-key", "id", "--distinct-count", "id = 3", "--null", "NA")
    expected = keyproof.check("t.csv", *checks)
    assert (expected.checks[0]["records"], expected.checks[0]["anomalous_records"]) == (5, 4)
    for data in ("t.xlsx", url):
        assert keyproof.check(data, *checks).stdout.replace(data, "t.csv") == expected.stdout


def test_cells_are_the_text_that_they_stand_for(keyproof, write_book, tmp_path):
    cells = {
        "1.1": 1.1,
        "1234567890123456": 1234567890123456,
        "90000000000000000001": "90000000000000000001",
        "2026-01-31": datetime.date(2026, 1, 31),
        "2026-01-31 03:04:05": datetime.datetime(2026, 1, 31, 3, 4, 5),
        "03:04:00": datetime.time(3, 4),
        "true": True,
        "#N/A": "#N/A",
        " é<&> ": " é<&> ",
    }
    header = [f"c{index}" for index in range(len(cells))]
    path = write_book("t.xlsx", S=[header, list(cells.values()), list(cells.values())])
    rewrite(path, "xl/worksheets/sheet1.xml", r">1\.1<", ">1.1000000000000001<")
    assert keyproof.check("t.xlsx", "--unique", "c0", "--failed-rows", "rows.csv").status == 1
    with open(tmp_path / "rows.csv", encoding="utf-8") as rows:
        assert list(csv.reader(rows))[1][4:] == list(cells)


def test_a_number_is_the_same_whoever_wrote_it(keyproof, write_book):
    spellings = {
        "12": ["12.0", "1.2E+1"],
        "12345678": ["1.2345678E7", "12345678"],
        "9.3": ["9.300000000000001", "9.3000000000000007"],
        "-0.00001": ["-1e-05", "-1.0000000000000001E-5"],
        "1E300": ["1e+300", "1.0E300"],
        "0": ["0.0", "0"],
    }
    stored = [text for texts in spellings.values() for text in texts]
    stored += ["0.3", "0.30000000000000004", "9007199254740992", "9007199254740993"]
    codes = [["1.10"], ["1.1"], ["1E5"], ["100000"], ["012"]]
    path = write_book("t.xlsx", S=[["n"], *codes, *[[-7]] * len(stored)])
    rewrite(path, "xl/worksheets/sheet1.xml", ">-7<", lambda _: f">{stored.pop(0)}<")
    groups = keyproof.check("t.xlsx", "--unique", "n").only["groups"]
    assert [(group["key"], group["count"]) for group in groups] == [([n], 2) for n in spellings]


def test_a_number_among_texts_equals_its_text(keyproof, write_book):
    path = write_book("t.xlsx", S=[["id"], [12], *([str(n)] for n in range(30))])
    rewrite(path, "xl/worksheets/sheet1.xml", 't="n"><v>12<', 't="n"><v>12.0<')
    assert keyproof.check("t.xlsx", "--unique", "id").only["anomalous_records"] == 2


def test_dates_that_count_from_1904(keyproof, tmp_path):
    book = openpyxl.Workbook()
    book.epoch = openpyxl.utils.datetime.CALENDAR_MAC_1904
    for row in (["day"], [datetime.date(2026, 1, 31)], [datetime.date(2026, 1, 31)]):
        book.active.append(row)
    book.save(tmp_path / "t.xlsx")
    assert keyproof.check("t.xlsx", "--unique", "day").only["groups"][0]["key"] == ["2026-01-31"]


def test_no_row_is_lost_after_a_gap_or_beside_the_table(keyproof, write_book):
    write_book("t.xlsx", S=[["id"], [1], *[[]] * 3000, ["text"], [1], [None, None, "remark"]])
    run = keyproof.check("t.xlsx", "--primary-key", "id", "--skip-empty-rows")
    assert [(c["records"], c["anomalous_records"]) for c in run.checks] == [(4, 2), (4, 1)]


def test_a_wide_sheet(keyproof, write_book):
    write_book("t.xlsx", S=[[f"c{n}" for n in range(70)], list(range(70)), [*[0] * 69, 69]])
    assert keyproof.check("t.xlsx", "--unique", "c69").only["anomalous_records"] == 2


def test_lines_are_the_sheets_rows(keyproof, write_book):
    write_book("t.xlsx", S=[["Two\nlines"], ["id", "note"], [1, "a\nb\nc"], [1, "d"], ["x", "e"]])
    (group,) = keyproof.check("t.xlsx", "--unique", "id", "--skip", "1").only["groups"]
    assert [row["line"] for row in group["rows"]] == [3, 4]
    assert "line 5" in keyproof.check("t.xlsx", "--unique", "id", "--type", "id=int").stderr


def test_one_of_several_sheets_must_be_named(keyproof, write, write_book):
    write_book("t.xlsx", **{"Clean": [["id"], [1]], "Bob's & co": [["id"], [1], [1]]})
    write("t.csv", "id\n1\n")
    assert keyproof.check("t.xlsx", "--unique", "id", "--sheet", "Bob's & co").status == 1
    for arguments, words in [
        (["t.xlsx"], "several sheets"),
        (["t.xlsx", "--sheet", "Klean"], '"Clean"'),
        (["t.csv", "--sheet", "Clean"], "only a workbook"),
    ]:
        run = keyproof.check(*arguments, "--unique", "id")
        assert run.status == 2
        assert words in run.stderr


def test_a_folder_of_workbooks_is_one_table(keyproof, write, write_book):
    write("t/~$a.xlsx", "Excel's lock")
    write_book("t/a.xlsx", S=[["id", "n"], [1, 5]])
    write_book("t/b.xlsx", S=[["n", "id"], [6, "1"]])
    assert keyproof.check("t", "--unique", "id").only["anomalous_records"] == 2


@pytest.mark.parametrize(
    ("pattern", "replacement"),
    [('<row r="3".*', ""), ('r="(A?)3"', r'r="\g<1>2"')],
    ids=["cut short", "a row twice"],
)
def test_a_damaged_sheet_is_an_error(keyproof, write_book, pattern, replacement):
    path = write_book("t.xlsx", S=[["id"], [1], [1]])
    rewrite(path, "xl/worksheets/sheet1.xml", pattern, replacement)
    run = keyproof.check("t.xlsx", "--unique", "id")
    assert run.status == 2
    assert "t.xlsx is not a whole .xlsx workbook" in run.stderr
