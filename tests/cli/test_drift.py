"""Data whose names or types change from file to file, or from record to record."""

import re
import sqlite3
from contextlib import closing
from datetime import datetime

import pyarrow as pa
import pytest

NANOSECONDS = 1_700_000_000_123_456_789


@pytest.mark.parametrize(
    ("records", "cause"),
    [
        ('{"id": 1}\n{"ID": 1}\n', "has 'ID' where others have 'id'"),
        ('{"id": 1}\n{"id": 2, "id": 1}\n', "'id' occurs twice"),
    ],
)
def test_json_member_in_doubt_is_an_error(keyproof, write, records, cause):
    write("a.jsonl", records)
    run = keyproof.check("a.jsonl", "--unique", "id")
    assert run.status == 2
    assert "row 2" in run.only["message"]
    assert cause in run.only["message"]


@pytest.mark.parametrize(
    ("members", "condition"),
    [
        ('"s": "a", "s": "b"', "s = 'b'"),
        ('"s": "b", "s": "a"', "s = 'b'"),
        ('"o": {"s": "b", "s": "a"}', "o.s = 'b'"),
        ('"o": {"s": null, "s": "a"}', "o.s IS NULL"),
        ('"l": [{"s": "b", "s": "a"}]', "l[0].s = 'b'"),
    ],
)
def test_filter_does_not_choose_between_repeated_members(keyproof, write, members, condition):
    sound = '{"id": 1, "s": "b", "o": {"s": "b"}, "l": [{"s": "b"}]}'
    write("a.jsonl", f'{sound}\n{{"id": 1, {members}}}\n')
    run = keyproof.check("a.jsonl", "--unique", "id", "--filter", condition)
    assert run.status == 2
    assert "row 2" in run.only["message"]
    assert "'s' occurs twice" in run.only["message"]


@pytest.mark.parametrize("data", ["t.csv", "t.jsonl", "t.parquet", "parts", "t.db --table t"])
def test_two_types_for_one_column_are_refused(keyproof, write, write_parquet, data):
    write("t.csv", "id\n01\n1\n")
    write("t.jsonl", '{"id": "01"}\n{"id": "1"}\n')
    write_parquet("t.parquet", {"id": ["01", "1"]})
    write("parts/id=01/a.csv", "x\n1\n")
    write("parts/id=1/a.csv", "x\n1\n")
    with closing(sqlite3.connect(write("t.db", b""))) as database:
        database.executescript("CREATE TABLE t (id TEXT); INSERT INTO t VALUES ('01'), ('1')")
    flags = [*data.split(), "--unique", "id", "--type", "id=bigint"]
    assert keyproof.check(*flags).status == 1
    run = keyproof.check(*flags, "--type", "ID=string")
    assert run.status == 2
    assert "declared twice, as bigint and as string" in run.only["message"]


def test_json_member_within_another_is_checked_too(keyproof, write):
    write("a.jsonl", '{"who": {"id": 1}}\n{"who": null}\n{"who": {"Id": 1}}\n')
    assert "row 3" in keyproof.check("a.jsonl", "--unique", "who.id").only["message"]


@pytest.mark.parametrize("declared", ["decimal(30,20)", "string"])
def test_declared_type_sees_every_digit_of_a_json_number(keyproof, write, declared):
    write("a.jsonl", '{"n": 0.10000000000000000001}\n{"n": 0.1}\n{"n": "0.10000000000000000001"}\n')
    run = keyproof.check("a.jsonl", "--unique", "n", "--type", f"n={declared}")
    assert [row["row"] for row in run.only["groups"][0]["rows"]] == [1, 3]


@pytest.mark.parametrize(
    ("first", "second"),
    [(pa.array([1]), pa.array([1.0])), (pa.array(["é"]), pa.array(["é".encode()]))],
)
def test_suggested_type_finds_the_duplicate(keyproof, write_parquet, first, second):
    write_parquet("d/a.parquet", {"id": first})
    write_parquet("d/b.parquet", {"id": second})
    advice = re.search(r"--type '(.+)'", keyproof.check("d", "--unique", "id").only["message"])
    assert keyproof.check("d", "--unique", "id", "--type", advice[1]).status == 1


@pytest.mark.parametrize("nested", [False, True])
def test_nanoseconds_match_with_a_zone_and_without(keyproof, write_parquet, nested):
    for name, zone in [("a", None), ("b", "UTC")]:
        kind = pa.timestamp("ns", zone)
        column = (
            pa.array([[NANOSECONDS]], pa.list_(kind)) if nested else pa.array([NANOSECONDS], kind)
        )
        write_parquet(f"d/{name}.parquet", {"at": column})
    assert keyproof.check("d", "--unique", "at").status == 1
    declared = "at=string" if nested else "at=timestamp"
    assert keyproof.check("d", "--unique", "at", "--type", declared).status == 1


def test_nanoseconds_and_distant_years_share_a_column(keyproof, write_parquet):
    write_parquet("d/a.parquet", {"id": [1], "end": pa.array([NANOSECONDS], pa.timestamp("ns"))})
    write_parquet("d/b.parquet", {"id": [1], "end": [datetime(9999, 12, 31)]})
    run = keyproof.check("d", "--unique", "id", "--unique", "end")
    assert run.checks[0]["groups"][0]["differing_fields"] == ["end"]
    assert (run.checks[1]["result"], run.report["warnings"]) == ("passed", [])


def test_unreadable_other_column_keeps_the_verdict_and_examples(keyproof, write_parquet):
    write_parquet("d/a.parquet", {"id": [1, 1], "end": pa.array([b"\xff", b""]).view(pa.string())})
    run = keyproof.check("d", "--unique", "id")
    assert run.status == 1
    assert len(run.only["groups"][0]["rows"]) == 2
    assert run.only["groups"][0]["uncompared_fields"] == ["end"]
    assert "leave out some fields" in run.report["warnings"][0]


def test_examples_tell_nanoseconds_apart(keyproof, write_parquet):
    times = pa.array([NANOSECONDS, NANOSECONDS + 1], pa.timestamp("ns", "UTC"))
    write_parquet("a.parquet", {"id": [1, 1], "at": times})
    run = keyproof.check("a.parquet", "--unique", "id")
    assert (run.only["groups"][0]["differing_fields"], run.report["warnings"]) == (["at"], [])


def test_not_null_minds_a_declared_type(keyproof, write, write_parquet):
    write("a.csv", "id\n1\nx\n")
    write("a.jsonl", '{"id": 1}\n{"id": "x"}\n')
    write_parquet("a.parquet", {"id": ["1", "x"]})
    for name in ["a.csv", "a.jsonl", "a.parquet"]:
        run = keyproof.check(name, "--not-null", "id", "--type", "id=int")
        assert "is not a valid int" in run.only["message"]


def test_data_file_named_like_a_marker_gets_a_warning(keyproof, write):
    write("d/a.csv", "id\n1\n")
    write("d/_b.csv", "id\n1\n")
    write("d/_SUCCESS", "")
    (warning,) = keyproof.check("d", "--unique", "id").report["warnings"]
    assert "d/_b.csv" in warning


def test_normalising_binary_gets_a_warning(keyproof, write_parquet):
    write_parquet("a.parquet", {"id": [b"a", b"A"]})
    run = keyproof.check("a.parquet", "--unique", "id", "--normalize", "trim")
    assert "is not text" in run.report["warnings"][0]
