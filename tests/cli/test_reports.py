"""What the text and JSON reports show."""

import contextlib
import json
import os
import pty
import subprocess

import pytest

PEOPLE = "id,email,name\n1,a@x,Ann\n2,b@x,\n3,a@x,東京\n4,c@x,Cy\n4,c@x,Cy\n5,a@x,Ann \n"


@pytest.fixture(autouse=True)
def people(write):
    write("t.csv", PEOPLE)


def test_the_text_report(keyproof):
    flags = ["--unique", "email", "--not-null", "name", "--distinct-count", "id <= 5"]
    run = keyproof("check", "t.csv", *flags)
    assert (run.status, run.stderr) == (1, "")
    assert run.stdout.splitlines() == [
        "FAIL  t  unique:email      6 records, 5 in 2 duplicate groups",
        "      For the field 'email', 83.333% of 6 records (5) contain duplicate values",
        "",
        "      email = a@x  (3 rows)",
        "                 id  name",
        "        t.csv:2  1   Ann",
        "        t.csv:4  3   東京",
        '        t.csv:7  5   "Ann "',
        "",
        "      email = c@x  (2 rows, identical)",
        "        t.csv:5",
        "        t.csv:6",
        "",
        "FAIL  t  notNull:name      6 records, 1 with a NULL",
        "      For the field 'name', 16.667% of 6 records (1) are null",
        "",
        "      t.csv:3  name = NULL",
        "",
        "PASS  t  distinctCount:id  6 records, 5 distinct values (wanted <= 5)",
        "",
        "3 checks: 1 passed, 2 failed",
    ]


def test_the_json_report(keyproof):
    run = keyproof.check("t.csv", "--unique", "id", "--not-null", "name")
    assert (run.report["passed"], run.report["errors"]) == (False, [])
    unique, not_null = run.checks
    assert unique == {
        "name": "unique:id",
        "rule": "unique",
        "container": "t",
        "fields": ["id"],
        "filter": None,
        "coverage": 1,
        "severity": "error",
        "result": "failed",
        "message": "For the field 'id', 33.333% of 6 records (2) contain duplicate values",
        "records": 6,
        "anomalous_records": 2,
        "duplicate_groups": 1,
        "groups": [
            {
                "key": ["4"],
                "count": 2,
                "differing_fields": [],
                "rows": [
                    {"file": "t.csv", "row": 4, "line": 5, "values": {}},
                    {"file": "t.csv", "row": 5, "line": 6, "values": {}},
                ],
            }
        ],
    }
    message = "The field 'name' is null"
    assert not_null["record_anomalies"] == [
        {"file": "t.csv", "row": 2, "line": 3, "key": [None], "message": message}
    ]


def test_nulls_that_the_coverage_allows_are_no_anomalies(keyproof):
    result = keyproof.check("t.csv", "--not-null", "name", "--coverage", "0.5").only
    assert (result["anomalous_records"], result["record_anomalies"]) == (1, [])


def test_parquet_rows_have_no_line(keyproof, write_parquet):
    write_parquet("p.parquet", {"tags": [[1, 2], [3, 3]]})
    flags = ["p.parquet", "--unique", "tags", "--elements"]
    (row,) = keyproof.check(*flags).only["failing_rows"]
    assert (row["file"], row["row"], "line" in row) == ("p.parquet", 2, False)
    assert "p.parquet row 2  tags = " in keyproof("check", *flags).stdout


def test_what_is_left_out_is_counted(keyproof, write):
    write("many.csv", "k\n" + "x\n" * 1200 + "".join(f"{i}\n{i}\n" for i in range(5)))
    text = keyproof("check", "many.csv", "--unique", "k", "--examples", "2").stdout
    assert "k = x  (1,200 rows; those shown are identical)" in text
    assert "… and 1,190 more rows" in text
    assert "… and 4 more groups" in text


def test_long_and_wide_rows_still_show_what_differs(keyproof, write):
    header = "k," + ",".join(f"c{i}" for i in range(30))
    rows = ["1," + ",".join(["é" * 200 + word + "z" * 200] * 30) for word in ("left", "right")]
    write("wide.csv", "\n".join([header, *rows]))
    text = keyproof("check", "wide.csv", "--unique", "k").stdout
    assert "éleftz" in text
    assert "érightz" in text
    assert "also different in c3, c4" in text
    assert max(map(len, text.splitlines())) <= 108


def test_control_codes_stay_text(keyproof, write):
    key = '\x1b[2J\r\n"\\\x00\u202e'
    cell = '"' + key.replace('"', '""') + '"'
    write("e\x1b.csv", f"k,n\x07\n{cell},1\n{cell},2\n")
    text = keyproof("check", "e\x1b.csv", "--unique", "k").stdout
    assert all(line.isprintable() for line in text.split("\n"))
    assert "\\x1b[2J\\r\\n" in text
    (group,) = keyproof.check("e\x1b.csv", "--unique", "k").only["groups"]
    assert group["key"] == [key]
    assert [row["values"] for row in group["rows"]] == [{"n\x07": "1"}, {"n\x07": "2"}]
    assert "\x1b" not in keyproof("check", "e\x1b.csv", "--unique", "\x1b[1m").stderr


def test_a_file_name_that_is_not_utf8_leaves_the_report_valid(keyproof, write):
    write("d/caf\udce9.csv", "k\n1\n1\n")
    (group,) = keyproof.check("d", "--unique", "k").only["groups"]
    assert group["rows"][0]["file"] == "d/caf\ufffd.csv"
    assert "d/caf\\xe9.csv:2" in keyproof("check", "d", "--unique", "k").stdout


def test_a_check_in_error_has_no_counts_and_the_others_run(keyproof):
    flags = ["t.csv", "--unique", "emial", "--not-null", "id"]
    run = keyproof.check(*flags)
    broken, sound = run.checks
    assert (run.status, broken["result"], sound["result"]) == (2, "error", "passed")
    assert (broken["records"], broken["anomalous_records"]) == (None, None)
    assert run.report["errors"] == [broken["message"]]
    assert "emial" in run.stderr
    assert "2 checks: 1 passed, 1 could not run" in keyproof("check", *flags).stdout


def test_output_goes_to_the_file_alone(keyproof):
    run = keyproof.check("t.csv", "--unique", "id", "--output", "report.json")
    assert (run.status, run.stdout) == (1, "")
    assert json.loads((keyproof.folder / "report.json").read_text())["passed"] is False
    run = keyproof.check("t.csv", "--not-null", "id", "--output", "gone/report.json")
    assert run.status == 2
    assert "gone/report.json" in run.stderr


def on_a_terminal(keyproof, env):
    ours, theirs = pty.openpty()
    command = [keyproof.binary, "check", "t.csv", "--unique", "id"]
    shown = b""
    with subprocess.Popen(command, cwd=keyproof.folder, stdout=theirs, env=os.environ | env):
        os.close(theirs)
        with contextlib.suppress(OSError):  # A closed terminal ends with EIO.
            while chunk := os.read(ours, 4096):
                shown += chunk
    os.close(ours)
    return shown.decode()


@pytest.mark.parametrize(
    ("term", "no_color", "coloured"),
    [("xterm", "", True), ("xterm", "1", False), ("dumb", "", False)],
)
def test_colour_needs_a_willing_terminal(keyproof, term, no_color, coloured):
    shown = on_a_terminal(keyproof, {"TERM": term, "NO_COLOR": no_color})
    assert "FAIL" in shown
    assert ("\x1b[" in shown) == coloured
