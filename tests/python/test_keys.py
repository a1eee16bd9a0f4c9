"""Computed keys, periods, history and references, against the command and plain Python."""

import random
import sqlite3
from collections import Counter
from contextlib import closing
from datetime import datetime, timedelta

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from frames import KINDS, as_kind, assert_is_report_of
from keyproof import Against, Error, Reference, check, duplicates

BATCH = pa.table({"id": [1, 2, 3, 3]})


pytestmark = pytest.mark.usefixtures("in_own_folder")


def random_rows(rng, count):
    return [
        {
            "id": rng.choice([None, *range(400)]),
            "email": rng.choice(["ann", "Ann", "BO", "bo"]) + str(rng.randrange(150)),
            "at": datetime(2025, 1, 1) + timedelta(hours=rng.randrange(48)),
            "start": (start := rng.randrange(50)),
            "stop": rng.choice([None, *range(start, start + 20)]),
        }
        for _ in range(count)
    ]


@pytest.fixture
def table(write_parquet):
    """table(name, seed, count): random rows, which are also in NAME.parquet."""

    def make(name, seed, count=300):
        rows = random_rows(random.Random(f"{name} {seed}"), count)
        write_parquet(f"{name}.parquet", pa.Table.from_pylist(rows))
        return rows

    return make


def numbers_where(flags):
    numbers = [number for number, flag in enumerate(flags, 1) if flag]
    assert numbers
    return numbers


def failed_numbers(report):
    return sorted(report.failed_rows()["_row"].to_pylist())


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("key", "key_of"),
    [
        ("lower(email)", lambda row: row["email"].lower()),
        ("id, to_date(at)", lambda row: (row["id"], row["at"].date())),
        ("concat(email, ',)'), nvl(id, 0) % 2", lambda row: (row["email"], (row["id"] or 0) % 2)),
        ("* except (email, at, stop)", lambda row: (row["id"], row["start"])),
    ],
    ids=["function", "list", "quotes", "star"],
)
def test_computed_key(keyproof, table, kind, key, key_of):
    keys = [key_of(row) for row in table("data", key, 600)]
    report = check(as_kind(kind, "data.parquet"), unique=key)
    assert_is_report_of(report, keyproof.check("data.parquet", "--unique", key))
    counts = Counter(keys)
    assert failed_numbers(report) == numbers_where(counts[key] > 1 for key in keys)


def test_whole_rows_and_other_rules_take_expressions():
    frame = pa.table({"a": ["x", "x", "X"], "b": [1, 1, None]})
    report = check(frame, unique="*", not_null="nvl(b, 0)", distinct_count="substr(a, 1, 1) = 2")
    assert [one.result for one in report.checks] == ["failed", "passed", "passed"]
    assert [[row.row for row in group.rows] for group in duplicates(frame, "*")] == [[1, 2]]


def overlap(one, other):
    stops = (row["stop"] for row in (one, other) if row["stop"] is not None)
    return one["id"] == other["id"] and max(one["start"], other["start"]) < min(stops, default=99)


@pytest.mark.parametrize("kind", KINDS)
def test_period(keyproof, table, kind):
    rows = table("data", kind)
    report = check(as_kind(kind, "data.parquet"), primary_key="id", period="start, stop")
    run = keyproof.check("data.parquet", "--primary-key", "id", "--period", "start,stop")
    assert_is_report_of(report, run)
    assert report.checks[0].period == ["start", "stop"]
    expected = numbers_where(any(overlap(a, b) for b in rows if b is not a) for a in rows)
    found = duplicates(as_kind(kind, "data.parquet"), "id", period=("start", "stop"))
    assert sorted(row.row for group in found for row in group.rows) == expected
    assert failed_numbers(found.report) == expected


@pytest.mark.parametrize("other", KINDS)
@pytest.mark.parametrize("kind", ["path", "pandas", "reader"])
def test_batch_against_history(keyproof, table, kind, other):
    batch = [row["id"] for row in table("data", kind, 100)]
    history = Counter(row["id"] for row in table("history", other))
    report = check(
        as_kind(kind, "data.parquet"), unique="id", against=as_kind(other, "history.parquet")
    )
    run = keyproof.check("data.parquet", "--unique", "id", "--against", "history.parquet")
    assert_is_report_of(report, run)
    (result,) = report.checks
    assert result.against.clashing_records == sum(key in history for key in batch)
    assert failed_numbers(report) == numbers_where(
        key in history or batch.count(key) > 1 for key in batch
    )
    for group in result.groups:
        key = None if group.key[0] is None else int(group.key[0])
        assert (group.against_count, group.count) == (history[key], history[key] + batch.count(key))
        assert sum(row.against for row in group.rows) == history[key]


def test_history_of_several_kinds(write):
    write("old.csv", "id;note\n001;a\n")
    with closing(sqlite3.connect("shop.db")) as database:
        database.executescript("CREATE TABLE t (id INTEGER); INSERT INTO t VALUES (2)")
    history = [
        {"path": "old.csv", "delimiter": ";"},
        {"path": "shop.db", "table": "t"},
        pa.table({"id": [4]}),
        pa.table({"id": [5, 5]}),
    ]
    found = duplicates(pa.table({"id": range(1, 7)}), "id", against=history)
    assert sorted(group.key[0] for group in found) == ["1", "2", "4", "5"]
    assert found.report.checks[0].history == ["old.csv", "t", "history", "history_2"]
    assert found.report.checks[0].against == Against(clashing_records=4)


def test_stream_serves_every_check_that_names_it():
    stream = pa.table({"id": [1], "n": [7]}).to_reader()
    frame = pa.table({"id": [1, 2], "n": [6, 7]})
    report = check(frame, unique=[["id"], ["n"]], against=stream, references={"n": stream})
    assert [one.anomalous_records for one in report.checks] == [1, 1, 1]


def test_index_is_kept_and_changes_no_answer(table, tmp_path):
    (tmp_path / "lake").mkdir()
    table("data", 0, 50)
    for day in range(3):
        table(f"lake/{day}", 0, 60)
        frame = pq.read_table("data.parquet")
        for number, keywords in enumerate(
            [{"unique": "id", "against": "lake"}, {"references": {"id": "lake"}}]
        ):
            indexed = check(frame, **keywords, index=tmp_path / f"index{number}")
            assert indexed.checks == check(frame, **keywords).checks
        assert (
            check("lake", unique="id", index="index2").checks == check("lake", unique="id").checks
        )
    assert all(any((tmp_path / f"index{number}").iterdir()) for number in range(3))


@pytest.mark.parametrize("other", KINDS)
@pytest.mark.parametrize("kind", ["path", "polars", "reader"])
def test_references(keyproof, table, kind, other):
    keys = [row["id"] for row in table("data", kind)]
    known = {row["start"] for row in table("target", other)}
    target = as_kind(other, "target.parquet")
    report = check(as_kind(kind, "data.parquet"), references={"id": (target, "start")})
    run = keyproof.check("data.parquet", "--references", "id=target.parquet:start")
    assert_is_report_of(report, run)
    (result,) = report.checks
    assert result.references == Reference("target", ["start"], None)
    assert (result.missing_keys, result.duplicate_groups) == (len({*keys} - known - {None}), None)
    assert failed_numbers(report) == numbers_where(key not in {*known, None} for key in keys)


CUSTOMERS = pa.table({"id": [1, 2], "region": ["eu", "us"], "active": [True, False]})
ORDERS = pa.table({"id": [1, 2, 9, None], "region": ["EU", "us", "us", "eu"]})


@pytest.mark.parametrize(
    ("keywords", "failed"),
    [
        ({"references": {"id": CUSTOMERS}}, [3]),
        ({"references": {"id": CUSTOMERS}, "nulls": "value"}, [3, 4]),
        ({"references": {"id": CUSTOMERS}, "filter": "id < 9"}, []),
        ({"references": {("id", "region"): CUSTOMERS}}, [1, 3]),
        ({"references": {"id, region": CUSTOMERS}, "normalize": "casefold"}, [3]),
        ({"references": {"id, lower(region)": (CUSTOMERS, "id, region")}}, [3]),
        ({"references": {"id": {"container": CUSTOMERS, "filter": "active"}}}, [2, 3]),
        ({"references": {"id": "customers"}, "tables": {"customers": CUSTOMERS}}, [3]),
        ({"references": {"id": (ORDERS, "id + 1")}}, [1, 3]),
    ],
)
def test_forms_of_references(keywords, failed):
    assert failed_numbers(check(ORDERS, **keywords)) == failed


@pytest.mark.parametrize("kind", ["path", "pandas"])
def test_integers_that_pandas_made_floats_meet_integers(write_parquet, kind):
    def floats(*ids):
        return as_kind(kind, write_parquet("floats.parquet", {"id": pa.array(ids, pa.float64())}))

    integers = pa.table({"id": [0, 1, 2**53 + 1, 2**53]})
    report = check(floats(1, None, 4, -0.0), references={"id": integers})
    assert failed_numbers(report) == [3]
    assert failed_numbers(check(integers, unique="id", against=floats(1, None, 7))) == [2]
    for unlike in (1.5, float(2**53 + 1), float("inf")):
        with pytest.raises(Error, match="does not fit the type bigint"):
            check(floats(1, unlike), references={"id": integers}).raise_for_failures()


def test_target_in_the_same_database():
    with closing(sqlite3.connect("shop.db")) as database:
        database.executescript(
            "CREATE TABLE a (b_id INTEGER); INSERT INTO a VALUES (1), (2);"
            "CREATE TABLE b (id INTEGER); INSERT INTO b VALUES (1)"
        )
    report = check("shop.db", read={"table": "a"}, references={"b_id": ({"table": "b"}, "id")})
    assert [group.key for group in report.checks[0].groups] == [["2"]]


def test_checks_hold_frames_and_paths_or_name_tables(write, write_parquet):
    in_file = write(
        "checks.yaml", "- {rule: existsIn, fields: [id], references: {container: customers}}"
    )
    path = write_parquet("old.parquet", {"id": [9]})
    checks = [
        in_file,
        {"rule": "existsIn", "fields": ["region"], "references": {"container": CUSTOMERS[1:]}},
        {"rule": "unique", "fields": ["id"], "against": ["customers", path]},
    ]
    report = check(ORDERS, checks=checks, tables={"customers": CUSTOMERS})
    assert [one.anomalous_records for one in report.checks] == [1, 2, 3]
    assert report.checks[0].message.endswith("have no match in customers")
    assert checks[2]["against"] == ["customers", path]


def test_check_file_runs_on_named_frames(write):
    checks = write(
        "checks.yaml",
        "- {rule: unique, container: customers, fields: [id]}\n"
        "- {rule: existsIn, container: orders, fields: [id], references: {container: customers}}",
    )
    report = check(checks=checks, tables={"orders": ORDERS, "customers": CUSTOMERS})
    assert [one.result for one in report.checks] == ["passed", "failed"]
    assert report.failed_rows("orders")["id"].to_pylist() == [9]


@pytest.mark.parametrize(
    ("keywords", "words"),
    [
        ({"unique": "id", "against": []}, "names no history"),
        ({"unique": "id", "against": BATCH}, "both the batch and the history"),
        ({"unique": "id", "against": "missing/"}, "missing"),
        ({"unique": "id", "against": pa.table({"other": [1]})}, "'id'"),
        ({"not_null": "id", "against": "lake"}, "against applies only to unique"),
        ({"unique": "id", "period": "id"}, "period"),
        ({"unique": "id", "index": "index"}, "would serve none"),
        ({"unique": "id", "tables": {"old": "old.csv"}}, "only pandas, Polars"),
        ({"unique": "id", "tables": {"data": ORDERS}}, "another name"),
        ({"references": "id=customers.csv:id"}, "maps fields to their target"),
        ({"references": {"id": (ORDERS, "id", "active")}}, "for a filter"),
        ({"references": {"id": [ORDERS, "id"]}}, "as a tuple"),
        ({"references": {"id": (ORDERS, "id, region")}}, "as many fields"),
        ({"references": {"id": {"container": ORDERS, "where": "id"}}}, "where"),
        ({"checks": {"rule": "unique", "fields": ["id"], "against": "old"}}, "'old'"),
    ],
)
def test_mistakes_never_pass(keywords, words):
    with pytest.raises(Error, match=words):
        check(BATCH, **keywords).raise_for_failures()
