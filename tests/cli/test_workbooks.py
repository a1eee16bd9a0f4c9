"""Sheets of .xlsx workbooks, which are read as the CSV that they would export."""

import gzip
import json
import random
import re
import struct
import zipfile
from dataclasses import replace
from decimal import Decimal

import handmade_workbook as hand
import pytest
from handmade_workbook import Xml, stored, workbook

SHEET = "xl/sheet0.xml"
TWICE = [["id"], [1], [1]]


@pytest.fixture
def values(keyproof, write, tmp_path):
    """values(cells, **options): what each is read as, with "" for NULL."""

    def read(cells, **options):
        write("t.xlsx", workbook([["k", "v"], *([0, cell] for cell in cells)], **options))
        run = keyproof.check("t.xlsx", "--unique", "k", "--failed-rows", "rows.jsonl")
        assert run.status == 1, run.stderr
        with open(tmp_path / "rows.jsonl", encoding="utf-8", newline="\n") as rows:
            return [json.loads(row)["v"] or "" for row in rows]

    return read


def changed(part, pattern, replacement, sheets=TWICE, **options):
    parts = hand.parts(sheets, **options)
    parts[part], count = re.subn(pattern, replacement, parts[part])
    assert count > 0
    return hand.zipped(parts)


def at(reference, value):
    return hand.cell(value).replace("<c", f'<c r="{reference}"', 1)


def lines(result):
    return [[row["line"] for row in group["rows"]] for group in result["groups"]]


# ---- Cells ----


def test_texts(values):
    guide = '<rPh sb="0" eb="1"><t>トウ</t></rPh><phoneticPr fontId="1"/>'
    texts = {
        '<t xml:space="preserve"> é&lt;&amp;&#8364;&#x1F600; </t>': " é<&€😀 ",
        f"<t>東</t>{guide}": "東",
        f"<r><rPr><b/></rPr><t>a</t></r><r><t/></r><r><t>b</t></r>{guide}": "ab",
        "<t>a_x000D_\nb_x001f__x001E__x001d__x0000_</t>": "a\r\nb\x1f\x1e\x1d\0",
        "<t>_x005F_x000D_ _x00e9_ _x12_ _xZZZZ_ _x0041</t>": "_x000D_ é _x12_ _xZZZZ_ _x0041",
        "<t>_xD83D__xDE00_ _xD83D_ _xDE00_</t>": "😀 _xD83D_ _xDE00_",
        "<t>a<![CDATA[<b>]]><!-- c -->\r\nd</t>": "a<b>\nd",
        "<t>1.10</t>": "1.10",
        "<t/>": "",
        "": "",
    }
    shared = [stored(number, "s") for number in range(len(texts))]
    inline = [Xml(f'<c t="inlineStr"><is>{text}</is></c>') for text in texts]
    assert values(shared + inline, strings=texts) == 2 * list(texts.values())


def test_other_kinds_of_cell(values):
    cells = {
        '<c t="s"/>': "",
        '<c t="s"><v/></c>': "",
        '<c t="b"><v>1</v></c>': "true",
        '<c t="b"><v>false</v></c>': "false",
        '<c t="e"><f>1/0</f><v>#DIV/0!</v></c>': "#DIV/0!",
        '<c t="str"><f>A1&amp;""</f><v>007_x000A_</v></c>': "007\n",
        '<c><f t="shared" si="0"/><v>3</v></c>': "3",
        "<c><f>1+2</f><v/></c>": "",
        "<c s='99'><v> 4 </v><extLst><ext><v>5</v></ext></extLst></c>": "4",
        "<c><v>NaN</v></c>": "NaN",
    }
    assert values(map(Xml, cells), strings=["<t>first</t>"]) == list(cells.values())


def test_a_number_is_the_same_whoever_wrote_it(values):
    spellings = {
        "12": ["12.0", "1.2E+1", "012", "+12", "12."],
        "1.1": ["1.10", "1.1000000000000001", "1.100000000000000088817841970012523"],
        "100000": ["1E5"],
        "12345678": ["1.2345678E7", "12345678"],
        "9.3": ["9.300000000000001", "9.3000000000000007"],
        "-0.00001": ["-1e-05", "-1.0000000000000001E-5", "-.00001"],
        "1E300": ["1e+300", "1.0E300"],
        "5E-324": ["4.9406564584124654E-324"],
        "0": ["0.0", "0", "-0", "0E+00"],
        **{n: [n] for n in ["0.3", "0.30000000000000004", "9007199254740993", "9" * 20, "1e999"]},
    }
    cells = [stored(text) for texts in spellings.values() for text in texts]
    assert values(cells) == [number for number, texts in spellings.items() for _ in texts]


def test_any_double_keeps_its_shortest_digits(values):
    rng = random.Random(1)
    numbers = [struct.unpack("d", rng.randbytes(7) + b"\x40")[0] for _ in range(200)]
    numbers += [round(rng.uniform(-9, 9), rng.randrange(17)) * 10**e for e in range(-40, 40)]
    cells = [stored(form % number) for number in numbers for form in ["%r", "%.17g", "%.25E"]]
    found = values(cells)
    assert found[::3] == found[2::3]
    assert [float(text) for text in found[1::3]] == numbers
    assert [Decimal(text) for text in found[::3]] == [Decimal(repr(number)) for number in numbers]


def test_the_format_tells_a_date_from_a_number(values):
    formats = {
        "2025-03-01 12:00:00": [
            *(14, 22, 27, 31, 36, 45, 47, 50, 58, 71, 81),
            *("yyyy", "d", "MMM", "h:mm AM/PM", "mm:ss.000", r"ss\.00", "[Red]dd;@", "aaa"),
            *('[$-411]ggge"年"m"月"', "[$-F800]dddd", '[=0]"-";d/m', '"0"yy', "วว/ดด"),
        ],
        "1097220:00:00": [46, 79, "[h]:mm", "[MM]:ss.0", "[Blue][s]"],
        "45717.5": [
            *(1, 11, 13, 37, 44, 48, 49, 59, 70, 163),
            *("General", "Standard", "@", '#,##0.00 "CHF"', r"0\d", "0_d", "*d0", "0.0 km"),
            *("[Red]0.00E+00", "[$SFr.-807] #", "[Magenta]General", "[>9]0;d", '"day"', ";;;", '"'),
        ],
    }
    codes = [code for codes in formats.values() for code in codes]
    found = values([stored(45717.5, style=n + 1) for n in range(len(codes))], formats=codes)
    assert dict(zip(codes, found, strict=True)) == {
        code: text for text, codes in formats.items() for code in codes
    }


def test_dates_and_times(values):
    moments = {
        "0": "00:00:00",
        "0.12777777777777777": "03:04:00",
        "0.99999999999999": "1900-01-01",
        "59": "1900-02-28",
        "60": "1900-02-29",
        "61.25": "1900-03-01 06:00:00",
        "45717.3333333333": "2025-03-01 08:00:00",
        "45717.333333333336": "2025-03-01 08:00:00",
        "45717.3333333449": "2025-03-01 08:00:00.001",
        "45717.33333476222": "2025-03-01 08:00:00.123456",
        "2958465.99998843": "9999-12-31 23:59:59",
        "0.1234567890123": "0.1234567890123",
        "2958466": "2958466",
        "-1.50": "-1.5",
    }
    spans = {"0.5": "12:00:00", "1.0416666666666665": "25:00:00", "-0.25": "-06:00:00"}
    iso = {
        "2025-03-01": "2025-03-01",
        "2025-03-01T00:00:00Z": "2025-03-01",
        "2025-03-01T07:59:59.99999999999840": "2025-03-01 08:00:00",
        "1850-01-02T03:04:05.120": "1850-01-02 03:04:05.120",
        "08:00:00.000": "08:00:00",
        "PT36H30M0S": "36:30:00",
        "soon": "soon",
    }
    cells = [stored(n, style=1) for n in moments] + [stored(n, style=2) for n in spans]
    cells += [stored(text, "d") for text in iso]
    assert values(cells, formats=[22, 46]) == [*moments.values(), *spans.values(), *iso.values()]
    cells = [stored(n, style=1) for n in (0.5, 1, 44255)] + [stored(1.5, style=2)]
    found = values(cells, formats=[22, 46], from_1904=True)
    assert found == ["12:00:00", "1904-01-02", "2025-03-01", "36:00:00"]


@pytest.mark.parametrize(
    ("cells", "status"),
    [
        ([stored(45717, style=1), 45717], 2),
        ([stored(0.5, style=1), stored("0.50")], 2),
        ([stored(1.5, style=1), stored(1.5, style=2)], 2),
        ([stored("2025-03-01", "d"), 45717], 2),
        ([stored(45717, style=1), stored("2025-03-01", "d"), 7], 1),
        ([stored(45717, style=1), 45718], 0),
        ([stored(1, "b"), 1], 0),
    ],
)
def test_a_format_lets_no_repeated_number_pass(keyproof, write, cells, status):
    book = workbook([["id"], *([cell] for cell in cells)], formats=[22, 46])
    run = keyproof.check("-", "--input-format", "xlsx", "--unique", "id", stdin=book)
    assert run.status == status
    assert ("give the column one format" in run.stderr) == (status == 2)
    for number, cell in enumerate(cells):
        write(f"t/{number}.xlsx", workbook([["id"], [cell]], formats=[22, 46]))
    assert keyproof.check("t", "--unique", "id").status == status


def test_a_formula_with_no_result_proves_nothing(keyproof, write):
    unsaved = Xml("<c><f>A2</f><v/></c>")
    write("t.xlsx", workbook([[unsaved], ["a", "b"], [1, 1], [2, unsaved], [None, unsaved]]))
    assert keyproof.check("t.xlsx", "--unique", "a").status == 0
    assert "line 5: it has only formulas" in keyproof.check("t.xlsx", "--not-null", "a").stderr
    assert keyproof.check("t.xlsx", "--not-null", "b").only["anomalous_records"] == 1
    run = keyproof.check("t.xlsx", "--unique", "b")
    assert run.status == 2
    assert "line 4: the column 'b' has a formula whose result was not saved" in run.stderr
    write("t.xlsx", workbook([["a"], [1], [2], [unsaved]]))
    run = keyproof.check("t.xlsx", "--primary-key", "a", "--skip-footer", "1")
    assert (run.status, run.checks[0]["records"]) == (0, 2)


@pytest.mark.parametrize(("asks", "last", "status"), [(1, 0, 2), (1, 5, 0), (0, 0, 0)])
def test_a_zero_may_stand_for_no_result(keyproof, write, asks, last, status):
    rows = [["id"], *([Xml(f"<c><f>B1</f><v>{result}</v></c>")] for result in (0, last))]
    setting = f'</sheets><calcPr fullCalcOnLoad="{asks}"/>'
    write("t.xlsx", changed("xl/workbook.xml", "</sheets>", setting, rows))
    run = keyproof.check("t.xlsx", "--not-null", "id")
    assert run.status == status
    assert ("line 2: the column 'id' has a formula" in run.stderr) == (status == 2)


@pytest.mark.parametrize(
    ("ranges", "options", "status"),
    [
        (["A2:A3"], ["--unique", "a,b"], 2),
        (["A4:A5", "A2:A3"], ["--unique", "b", "--filter", "a = 'x'"], 2),
        (["A4:A5"], ["--unique", "a,b"], 0),
        (["A1:A3", "A2:B2", "A2", "A2:?"], ["--unique", "a,b"], 0),
    ],
)
def test_a_merged_cell_may_hold_for_all_its_rows(keyproof, ranges, options, status):
    rows = [["a", "b"], ["x", 1], [None, 1], ["y", 2], [None, 3]]
    merges = "".join(f'<mergeCell ref="{cells}"/>' for cells in ranges)
    book = changed(SHEET, "</sheetData>", f"</sheetData><mergeCells>{merges}</mergeCells>", rows)
    run = keyproof.check("-", "--input-format", "xlsx", *options, stdin=book)
    assert run.status == status
    assert ("line 2: the column 'a' has cells that are merged" in run.stderr) == (status == 2)


# ---- Rows ----


@pytest.mark.parametrize(
    "options",
    [
        ["--primary-key", "id", "--distinct-count", "id = 3", "--null", "NA"],
        ["--primary-key", "id", "--skip", "2", "--skip-empty-rows", "--skip-footer", "1"],
        ["--unique", "_c0", "--no-header", "--not-null", "_c1"],
        ["--unique", "id", "--comment", "00", "--not-null", "id"],
        ["--unique", "id", "--type", "id=int", "--null", "NA", "--filter", "note <> 'z'"],
    ],
)
def test_a_sheet_gives_the_report_of_its_csv(keyproof, write, options):
    rows = [["Orders"], [], ["id", None, "note"], ["007", None, 'a,"b"'], [7, None, "c"], []]
    write("t.xlsx", workbook([*rows, ["007"], ["NA", None, 1], [None], [""]]))
    write("t.csv", 'Orders,,\n,,\nid,,note\n007,,"a,""b"""\n7,,c\n,,\n007,,\nNA,,1\n')
    expected = keyproof.check("t.csv", *options)
    assert expected.status == 1
    assert keyproof.check("t.xlsx", *options).stdout.replace("t.xlsx", "t.csv") == expected.stdout


def test_lines_are_the_sheets_rows(keyproof, write):
    rows = [*[[]] * 40, ["Two\nlines"], ["the\nid", "note"], [1, "a\nb"], [1, "d"], ["x", "e"]]
    write("t.xlsx", workbook(rows))
    assert lines(keyproof.check("t.xlsx", "--unique", "the\nid").only) == [[43, 44]]
    run = keyproof.check("t.xlsx", "--unique", "the\nid", "--type", "the\nid=int")
    assert "line 45" in run.stderr


def test_cells_are_where_their_references_say(keyproof, write):
    rows = (
        f'<row r="2">{at("C2", "id")}{at("B2", "n")}</row>'
        f"<row>{at('B3', 1)}{hand.cell('x')}</row>"
        f'<row r="7" hidden="1">{at("c7", "x")}</row><row r="7">{at("B7", 2)}</row>'
        f'<row r="8"/><row><c/>{hand.cell(3)}{hand.cell("x")}</row>'
    )
    write("t.xlsx", workbook(Xml(rows)))
    result = keyproof.check("t.xlsx", "--unique", "id", "--filter", "n > 0").only
    assert lines(result) == [[3, 7, 9]]


def test_a_sparse_sheet_costs_only_its_cells(keyproof, write, limited):
    rows = f"<row>{at('A1', 'id')}{at('ZZ1', 'far')}</row>"
    rows += "".join(f"<row>{at(f'A{n}', n)}{at(f'XFC{n}', 0)}</row>" for n in range(2, 3000))
    rows += f"<row>{at('A1048576', 2)}{at('XFD1048576', 'end')}</row>"
    write("t.xlsx", workbook(Xml(rows)))
    run = limited("--primary-key", "id", "--skip-empty-rows", "--not-null", "_c16383")
    assert [check["anomalous_records"] for check in run.checks] == [2, 0, 2998]
    assert lines(run.checks[0]) == [[2, 1048576]]
    assert keyproof.check("t.xlsx", "--not-null", "far").only["anomalous_records"] == 1048575


@pytest.fixture
def limited(keyproof):
    """Checks t.xlsx with little memory, and fails if any file grows beyond 16 MB."""

    def check(*options):
        arguments = ["check", "t.xlsx", "--format", "json", "--memory-limit", "16MB", *options]
        shell = replace(keyproof, binary="bash")
        return shell("-c", 'ulimit -f 16384; exec "$@"', "-", keyproof.binary, *arguments)

    return check


def test_a_long_shared_string_is_not_written_out_for_each_row(write, limited):
    strings = [f"<t>{n:0300}</t>" for n in range(100)] + [f"<t>{'é' * 32767}</t>"]
    rows = [["id"], *([stored(min(n, 100), "s")] for n in range(5000))]
    write("t.xlsx", workbook(rows, strings=strings))
    assert limited("--unique", "id").only["anomalous_records"] == 4900


def test_shared_strings_may_be_more_than_memory_holds(write, limited):
    texts = [f"{n:0997}" for n in range(8000)]
    numbers = [*range(7999, 0, -3), 7000]
    rows = [["id"], *([stored(n, "s")] for n in numbers), [texts[7999]]]
    write("t.xlsx", workbook(rows, strings=[f"<t>{text}</t>" for text in texts]))
    groups = limited("--unique", "id").only["groups"]
    assert sorted(group["key"] for group in groups) == [[texts[7000]], [texts[7999]]]


def test_a_folder_of_workbooks_is_one_table(keyproof, write):
    write("t/~$a.xlsx", "Excel's lock")
    write("t/a.xlsx", workbook([["id", "n"], [1, 5]]))
    write("t/b.xlsm", workbook({"Notes": [["hello"]], "Data": [["n", "id"], [6, "1"]]}))
    write("t/c.xlsx.gz", gzip.compress(workbook([["id"], [1]])))
    assert keyproof.check("t", "--unique", "id").only["anomalous_records"] == 3


# ---- Sheets ----


def test_the_only_sheet_with_the_checked_fields_is_read(keyproof, write):
    sheets = {
        "Read me": [["Column", "Meaning"], ["id", "The order"], ["note", "Any remark"]],
        "Empty": [[None], [""]],
        "Bob's & co": [["Orders"], [], [" ID ", "note"], [1, "a"], [1, "b"]],
    }
    write("t.xlsx", workbook(sheets))
    run = keyproof.check("t.xlsx", "--unique", "id")
    assert lines(run.only) == [[4, 5]]
    assert "only 'Bob's & co' has the checked fields" in run.stdout
    assert keyproof("duplicates", "t.xlsx", "--key", "id").status == 1
    assert keyproof.check("t.xlsx", "--unique", "Column", "--sheet", "read ME").status == 0
    assert '"Read me", "Bob\'s & co"; name one' in keyproof("discover", "t.xlsx").stderr
    del sheets["Read me"]
    write("t.xlsx", workbook(sheets))
    assert keyproof("discover", "t.xlsx", "--skip", "2").status == 0


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--unique", "id"], 'may hold the table: "Clean", "Late" (hidden); name one'),
        (["--unique", "key"], 'none has all the checked fields: "Clean", "Late" (hidden), "Chart"'),
        (["--unique", "_c0", "--no-header"], 'several sheets: "Clean", "Late"'),
        (["--unique", "id", "--sheet", "Klean"], "no sheet 'Klean'; name one of \"Clean\""),
        (["--unique", "id", "--sheet", "Chart"], "is a chart"),
    ],
)
def test_no_sheet_is_guessed(keyproof, write, options, words):
    parts = hand.parts({"Clean": [["id"], [1]], "Late": [["note"]] * 50 + TWICE, "Chart": []})
    for part, old, new in [
        ("xl/workbook.xml", '"Late"', '"Late" state="veryHidden"'),
        ("xl/_rels/workbook.xml.rels", 'worksheet" Target="sheet2', 'chartsheet" Target="sheet2'),
    ]:
        parts[part] = parts[part].replace(old, new)
    write("t.xlsx", hand.zipped(parts))
    run = keyproof.check("t.xlsx", *options)
    assert run.status == 2
    assert words in run.stderr


@pytest.mark.parametrize(("first", "status"), [([1, "b"], 2), (["Total", 1], 0), ([1], 0)])
def test_a_sheet_with_no_header_may_be_more_of_the_table(keyproof, write, first, status):
    write("t.xlsx", workbook({"1": [["id", "note"], [1, "a"]], "2": [first]}))
    assert keyproof.check("t.xlsx", "--unique", "id").status == status


@pytest.mark.parametrize(("header", "status"), [(["id", "day"], 2), (["id", "city", "zip"], 0)])
def test_a_sheet_that_lacks_a_field_may_be_more_of_the_table(keyproof, write, header, status):
    write("t.xlsx", workbook({"Jan": [header, [1], [1]], "Feb": [["id", "day", "n"], [1, 2, 3]]}))
    assert keyproof.check("t.xlsx", "--unique", "id", "--not-null", "n").status == status


@pytest.mark.parametrize(
    ("rows", "other"),
    [
        ([["id", "km"], ["Rome", 1], ["Rome", 2]], ["id", "Rome", "Oslo"]),
        ([["From", "May"], ["id", "km"], [1, 1], [1, 2]], ["id", 1, 2]),
        ([["From", "May"], ["id", "note"], ["note"], ["note"]], ["id", "note"]),
    ],
)
def test_a_table_is_not_taken_for_a_list_of_columns(keyproof, write, rows, other):
    write("t.xlsx", workbook({"Data": rows, "Other": [other, ["x", 0]]}))
    assert '"Data", "Other"; name one' in keyproof.check("t.xlsx", "--unique", "id").stderr


def test_only_a_workbook_has_sheets(keyproof, write):
    write("t.csv", "id\n1\n")
    assert "only a workbook" in keyproof.check("t.csv", "--unique", "id", "--sheet", "S").stderr


# ---- Packages ----


def moved(parts):
    parts["_rels/.rels"] = hand.relationships(("officeDocument", "/Book.xml"))
    parts["_rels/book.xml.rels"] = hand.relationships(
        ("worksheet", "a/../XL/./my%20sheet.xml"),
        ("sharedStrings", "/xl/strings.xml"),
        ("styles", r"xl\styles.xml"),
    )
    parts["book.xml"] = parts.pop("xl/workbook.xml")
    parts[r"xl\my sheet.xml"] = parts[SHEET]
    return parts | {SHEET: "a part that nothing names"}


def each(change):
    return lambda parts: {name: change(text) for name, text in parts.items()}


def strict(text):
    text = text.replace(hand.MAIN, "http://purl.oclc.org/ooxml/spreadsheetml/main")
    return text.replace(hand.RELATIONS, "http://purl.oclc.org/ooxml/officeDocument/relationships")


def prefixed(text):
    text = re.sub("<(/?)", r"<\1x:", text).replace("xmlns=", "xmlns:x=")
    return text.replace("xmlns:r", "xmlns:id").replace("r:id", "id:id")


def alternative(text):
    choices = r'<mc:Choice Requires="x"><xf numFmtId="0"/></mc:Choice><mc:Fallback>\1</mc:Fallback>'
    return re.sub("(<xf [^>]*>)", f"<mc:AlternateContent>{choices}</mc:AlternateContent>", text)


def latin(text):
    return f'<?xml version="1.0" encoding="ISO-8859-1"?>{text}'.encode("latin-1")


@pytest.mark.parametrize(
    "change",
    [
        moved,
        *map(each, [strict, prefixed, alternative, latin]),
        each(lambda text: text.encode("utf-16")),
        each(lambda text: "\ufeff" + text.replace("><", ">\r\n\t<").replace('"', "'")),
    ],
)
def test_any_way_to_write_the_parts(keyproof, write, change):
    rows = [["id", "day"], [stored(1, "s"), stored(45717, style=1)], ["Ã©", "2025-03-01"]]
    parts = hand.parts(rows, strings=["<t>a</t>", "<t>Ã©</t>"], formats=[14])
    write("t.xlsx", hand.zipped(change(parts), zipfile.ZIP_STORED))
    (group,) = keyproof.check("t.xlsx", "--unique", "id,day").only["groups"]
    assert group["key"] == ["Ã©", "2025-03-01"]


def with_rows(*cells):
    return workbook(Xml(f"<row>{at('A1', 'id')}</row><row>{'</row><row>'.join(cells)}</row>"))


def with_byte(mark, offset, byte, method=zipfile.ZIP_DEFLATED):
    """The sheet is the archive's last entry."""
    book = bytearray(hand.zipped(hand.parts(TWICE), method))
    book[book.rindex(mark) + offset] = byte
    return bytes(book)


ENTRY = b"PK\1\2"
COMPOUND = bytes.fromhex("d0cf11e0a1b11ae1").ljust(1024, b"\0")
BOMB = '<!DOCTYPE worksheet [<!ENTITY a "aaaaaaaa"><!ENTITY b "&a;&a;&a;&a;">]><worksheet'
FAULTS = {
    "its XML is cut short": changed(SHEET, "</sheetData>.*", ""),
    "its XML is malformed": with_rows(at("A2", 1), "<c><v>1</c></v>"),
    "it has a DOCTYPE": changed(SHEET, "<worksheet", BOMB),
    "nested too deeply": changed(SHEET, "<sheetData>", "<a>" * 999),
    "the element <rows> is out of place": changed(SHEET, "(<row>.*</row>)", r"<rows>\1</rows>"),
    "the cell A2 is there twice": with_rows(at("A2", 1), at("A2", 2)),
    "the cell A2 comes after a later row": with_rows(at("A3", 1), at("A2", 1)),
    "the cell 'XFE2' of row 2 is outside": with_rows(at("XFE2", 1)),
    "the cell 'A4000000000' of row 2 is outside": with_rows(at("A4000000000", 1)),
    "the cell A2 names a shared string that is not there": with_rows(stored(0, "s")),
    "the cell A2 is of no known type": with_rows(stored(0, "x")),
    "the sheet 'S' is missing": changed("xl/_rels/workbook.xml.rels", "sheet0", "gone"),
    "has no sheet with cells": workbook({}),
    "is cut short; get the whole file": workbook(TWICE)[:-30],
    "its checksum is wrong": with_byte(b"<v>1", 3, ord("2"), zipfile.ZIP_STORED),
    "sheet0.xml in t.xlsx: its checksum is wrong": with_byte(ENTRY, 16, 0),
    "its size is not the one": with_byte(ENTRY, 24, 0),
    "sheet0.xml in t.xlsx has a password": with_byte(ENTRY, 8, 1),
    "method 9 (Deflate64)": with_byte(ENTRY, 10, 9),
    "two files named xl/sheet0.xml": hand.zipped(hand.parts(TWICE) | {r"xl\sheet0.xml": ""}),
    "an old .xls workbook": COMPOUND + "Workbook".encode("utf-16-le"),
    "a workbook with a password": COMPOUND + "EncryptedPackage\0".encode("utf-16-le"),
    "such as .ods": hand.zipped({"mimetype": "", "content.xml": ""}),
    "a binary .xlsb workbook": hand.zipped(
        {"_rels/.rels": hand.relationships(("officeDocument", "a.bin")), "a.bin": ""}
    ),
    "no workbook part": hand.zipped({"a.csv": "id"}),
    "it is no zip archive": b"<html><table>",
    "it is empty": b"",
}


@pytest.mark.parametrize("ending", ["xls", "xlsb", "ods"])
def test_another_kind_of_workbook_is_named_with_a_remedy(keyproof, write, ending):
    write(f"t.{ending}", COMPOUND if ending == "xls" else hand.zipped({"content.xml": ""}))
    run = keyproof.check(f"t.{ending}", "--unique", "id")
    assert run.status == 2
    assert f"save it as .xlsx, as with `soffice --convert-to xlsx t.{ending}`" in run.stderr


@pytest.mark.parametrize("words", FAULTS)
def test_a_fault_is_named(keyproof, write, words):
    write("t.xlsx", FAULTS[words])
    run = keyproof.check("t.xlsx", "--unique", "id")
    assert run.status == 2
    assert words in run.stderr
