"""Keys that are expressions, whole rows, or hold over periods: what is read, shown and refused."""

import sqlite3
from contextlib import closing

import pytest


@pytest.fixture
def people(write):
    write("a.csv", "id,email,loaded\n1,Ann@x.org,mon\n2,ann@x.org,mon\n2,ann@x.org,tue\n")


@pytest.mark.parametrize(
    ("key", "failing"),
    [
        ("lower(email)", 3),
        ("id, concat_ws(',', email, loaded)", 0),
        ("id || ',' || email", 2),
        ("*", 0),
        ("* except (loaded)", 2),
        ("* EXCEPT (`loaded`, email)", 2),
    ],
)
def test_parts(keyproof, people, key, failing):
    assert keyproof.check("a.csv", "--unique", key).only["anomalous_records"] == failing


@pytest.mark.parametrize("name", ["lower(email)", "id--old", "a + b", "*"])
def test_a_field_of_that_name_wins(keyproof, write, name):
    write("a.csv", f"id,email,a,b,{name}\n1,x,1,1,same\n2,y,2,2,same\n")
    assert keyproof.check("a.csv", "--unique", name).only["groups"][0]["key"] == ["same"]


@pytest.mark.parametrize(
    ("key", "words"),
    [
        ("emial", "did you mean 'email'"),
        ("lower(emial)", "email"),
        ("id--old", "id--old"),
        ("rand()", "rand"),
        ("id, current_timestamp()", "current_timestamp"),
        ("2024", "2024"),
        ("* except (lodaed)", "lodaed"),
        ("* except (id, email, loaded)", "except"),
        ("1 / (id - 1)", "zero"),
    ],
)
def test_refusals(keyproof, people, key, words):
    run = keyproof("check", "a.csv", "--unique", key)
    assert run.status == 2
    assert words.lower() in (run.stdout + run.stderr).lower()


@pytest.mark.parametrize(
    ("label", "name"), [("", "_c0"), ("Unnamed: 0",) * 2, ("__index_level_0__",) * 2]
)
def test_a_frames_row_labels_do_not_make_whole_rows_unique(keyproof, write, label, name):
    write("a.csv", f"{label},email\n0,x\n1,x\n")
    write("b.csv", f"{label},email\n5,x\n")
    keys = ["*", f"*, {name}", f"* except ({name})"]
    assert [keyproof.check("a.csv", "--unique", key).status for key in keys] == [2, 0, 1]
    assert keyproof.check("b.csv", "--unique=*").status == 0
    assert keyproof.check("b.csv", "--unique=*", "--against=a.csv").status == 2


def test_a_tables_wrong_period_is_named_by_its_primary_key(keyproof, tmp_path):
    with closing(sqlite3.connect(tmp_path / "s.sqlite")) as database:
        database.executescript("""CREATE TABLE t (n TEXT PRIMARY KEY, id, low, high);
            INSERT INTO t VALUES ('a', 1, 1, 2), ('b', 1, 5, 3)""")
    run = keyproof.check("s.sqlite", "--table=t", "--unique=id", "--period=low,high")
    assert "t n=b: the period ends before it starts" in run.stderr


def test_the_filter_guards_the_expression(keyproof, people):
    assert keyproof.check("a.csv", "--unique=1 / (id - 1)", "--filter=id > 1").status == 1


def test_other_rules_take_expressions(keyproof, write, people):
    write("known.csv", "email\nANN@X.ORG\n")
    flags = ["--not-null=nullif(loaded, 'tue')", "--distinct-count=lower(email) = 1"]
    run = keyproof.check("a.csv", *flags, "--references=upper(email)=known.csv:email")
    assert [check["result"] for check in run.checks] == ["failed", "passed", "passed"]


def test_a_header_under_a_title_is_not_missed(keyproof, write):
    write("a.csv", "Members, March\nid,email\n1,A\n2,a\n")
    assert keyproof.check("a.csv", "--unique=lower(email)").status != 0


def test_a_baseline_knows_a_computed_key(keyproof, write, people):
    check = ["a.csv", "--unique=lower(email)"]
    keyproof.check(*check, "--write-baseline=known.jsonl")
    assert keyproof.check(*check, "--baseline=known.jsonl").status == 0
    write("a.csv", "id,email,loaded\n1,Bo@x.org,mon\n2,bo@x.org,mon\n")
    assert keyproof.check(*check, "--baseline=known.jsonl").status == 1


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ("1,2026-02-01,2026-01-01", "ends before it starts"),
        ("1,soon,later", "'soon'"),
        ("1,01/02/2026,", "'01/02/2026'"),
        ("1,5,6\n1,2026-01-01,", "row 2"),
    ],
)
def test_periods_that_cannot_be_read(keyproof, write, rows, words):
    write("a.csv", f"id,since,until\n{rows}\n")
    run = keyproof("check", "a.csv", "--unique=id", "--period=since,until")
    assert run.status == 2
    assert words in run.stdout + run.stderr


def test_a_period_needs_two_fields(keyproof, people):
    run = keyproof("check", "a.csv", "--unique=email", "--period=id,ID")
    assert (run.status, "both the start and the end" in run.stderr) == (2, True)


@pytest.mark.parametrize(
    ("rows", "status"),
    [
        ("1,9,10\n1,10,100", 0),
        ("1,9,10.5\n1,10,100", 1),
        ("1,,2026-01-01\n1,2026-01-01 00:00:00,9999-12-31", 0),
        ("1,,2026-01-01T00:00:00Z\n1,2026-01-01T00:30:00+01:00,", 1),
        ("1,,\n1,5,5", 0),
    ],
)
def test_text_bounds_are_ordered_by_what_they_mean(keyproof, write, rows, status):
    write("a.csv", f"id,since,until\n{rows}\n")
    assert keyproof.check("a.csv", "--unique=id", "--period=since,until").status == status
