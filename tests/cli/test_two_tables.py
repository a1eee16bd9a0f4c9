"""A batch against history, and Exists In: how sides meet, and what is refused."""

import datetime as dt
import sqlite3
import uuid
from contextlib import closing
from decimal import Decimal

import pyarrow as pa
import pytest

A_UUID = uuid.UUID("0f8fad5b-d9cb-469f-a165-70867728950e")
NOON = dt.datetime(2026, 3, 1, 12, tzinfo=dt.UTC)
NESTED = pa.array([{"a": 1, "b": ["x"]}])


@pytest.fixture
def table(write, write_parquet):
    """table(name, key): one row. Text is a CSV cell, bytes are JSON, and an array is Parquet."""

    def write_table(name, key):
        if isinstance(key, pa.Array):
            return write_parquet(f"{name}.parquet", {"k": key}).name
        if isinstance(key, bytes):
            return write(f"{name}.jsonl", b'{"k": %s}\n' % key).name
        return write(f"{name}.csv", f"k\n{key}\n").name

    return write_table


def errors_of(run):
    assert run.status == 2
    return run.stderr


@pytest.mark.parametrize(
    ("one", "other", "is_same"),
    [
        ("007", pa.array([7]), True),
        ("007", "7", False),
        ("x" * 10 + "a" + "x" * 40, pa.array(["x" * 10 + "a" + "x" * 40]), True),
        ("x" * 10 + "a" + "x" * 40, pa.array(["x" * 10 + "b" + "x" * 40]), False),
        ("007", pa.array(["7"]), False),
        (b'"007"', pa.array([7], pa.int16()), True),
        (b"7", "7", True),
        (b"1.5", "1.50", True),
        (b"9007199254740993", pa.array([9007199254740992]), False),
        ("1.5", pa.array([Decimal("1.50")]), True),
        ("0.1", pa.array([0.1], pa.float32()), True),
        ("-0.0", pa.array([0.0]), True),
        ("TRUE", pa.array([True]), True),
        ("18446744073709551615", pa.array([2**64 - 1], pa.uint64()), True),
        ("2026-03-01", pa.array([NOON.date()]), True),
        ("2026-03-01T13:00:00+01:00", pa.array([NOON]), True),
        ("2026-03-01 12:00:00.000000001Z", pa.array([NOON], pa.timestamp("ns", "UTC")), False),
        (str(A_UUID).upper(), pa.array([A_UUID.bytes], pa.uuid()), True),
        (pa.array([str(A_UUID).upper()]), pa.array([A_UUID.bytes], pa.uuid()), True),
        ("\\x00fF", pa.array([b"\0\xff"]), True),
        (pa.array([A_UUID.bytes]), pa.array([A_UUID.bytes], pa.uuid()), True),
        (pa.array([7], pa.int8()), pa.array([7]), True),
        (pa.array([7]), pa.array([Decimal("7.00")]), True),
        (pa.array([-1]), pa.array([2**64 - 1], pa.uint64()), False),
        (pa.array([NOON], pa.timestamp("ms", "UTC")), pa.array([NOON]), True),
        (b'{"a": 1, "b": ["x"]}', NESTED, True),
        (b'{"a": 1, "b": ["y"]}', NESTED, False),
    ],
)
def test_sides_meet_the_same_way_round(keyproof, table, one, other, is_same):
    names = [table("one", one), table("other", other)]
    for own, second in (names, reversed(names)):
        clash = keyproof.check(own, "--unique=k", "--against", second)
        match = keyproof.check(own, f"--references=k={second}")
        assert (clash.status, match.status) == (is_same, not is_same), clash.stdout


@pytest.mark.parametrize(
    ("one", "other", "words"),
    [
        ("7a", pa.array([7]), "'7a'"),
        ("7.5", pa.array([7]), "'7.5'"),
        ("abc", pa.array([b"abc"]), "declared a string"),
        ("1234567890123456700", pa.array([1234567890123456789.0]), "too long for a float"),
        ("1234567890123456700", b'1234567890123456789}\n{"k": 2.0', "too long for a float"),
        ("1.505", pa.array([Decimal("1.51")]), "'1.505'"),
        ("2026-03-01 10:00", pa.array([NOON.date()]), "'2026-03-01 10:00'"),
        (pa.array(["7"]), pa.array([7]), "no type holds both"),
        (pa.array([NOON.date()]), pa.array([7]), "no type holds both"),
    ],
)
def test_what_does_not_fit_is_an_error(keyproof, table, one, other, words):
    names = [table("one", one), table("other", other)]
    for own, second in (names, reversed(names)):
        assert words in errors_of(keyproof.check(own, "--unique=k", "--against", second))
        assert words in errors_of(keyproof.check(own, f"--references=k={second}"))


def test_a_declared_type_settles_it(keyproof, table):
    batch, history = table("a", pa.array(["07"])), table("b", pa.array([7]))
    assert keyproof.check(batch, "--unique=k", "--against", history, "--type=k=bigint").status == 1


@pytest.mark.parametrize("kind", [pa.binary(), pa.uuid()])
def test_a_blob_meets_bytes(keyproof, table, tmp_path, kind):
    with closing(sqlite3.connect(tmp_path / "s.sqlite")) as database:
        database.executescript(f"CREATE TABLE t (k BLOB); INSERT INTO t VALUES (x'{A_UUID.hex}')")
    batch = table("a", pa.array([A_UUID.bytes, bytes(16)], kind))
    run = keyproof.check(batch, "--unique=k", "--against=s.sqlite", "--against-table=t")
    assert run.only["against"] == {"clashing_records": 1}


@pytest.fixture
def lake(write):
    write("lake/day=30/a.csv", "id,note\n1,x\n2,x\n2,y\n")
    write("lake/day=31/a.csv", "id,note\n3,x\n4,x\n")


@pytest.mark.parametrize("batch", ["lake/day=31", "./lake/../lake/day=31/a.csv", "link"])
def test_the_batch_is_left_out_of_history(keyproof, write, tmp_path, lake, batch):
    (tmp_path / "link").symlink_to("lake/day=31")
    assert keyproof.check(batch, "--unique=id", "--against=lake").status == 0
    write("lake/day=29/a.csv", "id,note\n4,z\n")
    result = keyproof.check(batch, "--unique=id", "--against=lake").only
    assert (result["records"], result["against"]) == (2, {"clashing_records": 1})


def test_a_copy_of_the_batch_is_history(keyproof, write, lake):
    write("a.csv", "id,note\n3,x\n4,x\n")
    assert keyproof.check("a.csv", "--unique=id", "--against=lake").only["anomalous_records"] == 2


def test_history_may_be_several_tables_of_any_format(keyproof, write, write_parquet, tmp_path):
    write("new.csv", "id\n1\n2\n3\n4\n")
    write("a.jsonl", '{"id": 1}\n')
    write_parquet("b.parquet", {"id": [2, 1]})
    with closing(sqlite3.connect(tmp_path / "c.sqlite")) as database:
        database.executescript("CREATE TABLE old (id INTEGER); INSERT INTO old VALUES (3)")
    flags = ["--against=a.jsonl", "--against=b.parquet", "--against=c.sqlite"]
    result = keyproof.check("new.csv", "--unique=id", *flags, "--against-table=old").only
    assert [group["against_count"] for group in result["groups"]] == [2, 1, 1]
    assert result["against"] == {"clashing_records": 3}


@pytest.mark.parametrize(
    ("history", "words"),
    [
        ("nowhere", "nowhere"),
        ("empty", "empty"),
        ("other.csv", "no field 'id'"),
        ("./new.csv", "no files but those of the batch"),
    ],
)
def test_history_that_proves_nothing_is_an_error(keyproof, write, tmp_path, history, words):
    write("new.csv", "id\n1\n")
    write("other.csv", "code\n1\n")
    (tmp_path / "empty").mkdir()
    assert words in errors_of(keyproof.check("new.csv", "--unique=id", "--against", history))


def test_a_table_with_no_rows_is_fine(keyproof, write):
    write("new.csv", "id\n1\n")
    write("old.csv", "id\n")
    assert keyproof.check("new.csv", "--unique=id", "--against=old.csv").status == 0
    assert keyproof.check("new.csv", "--references=id=old.csv").status == 1


def test_a_fault_late_in_history_is_no_pass(keyproof, write):
    write("new.csv", "id,note\n0,x\n")
    write("old.csv", "id,note\n" + "".join(f"{n},x\n" for n in range(1, 99999)) + '0,"x\n')
    assert "old.csv" in errors_of(keyproof.check("new.csv", "--unique=id", "--against=old.csv"))


def test_standard_input_is_one_side_only(keyproof, write):
    write("a.csv", "id\n1\n")
    assert keyproof.check("-", "--unique=id", "--against=a.csv", stdin="id\n1\n").status == 1
    assert keyproof.check("a.csv", "--unique=id", "--against=-", stdin="id\n1\n").status == 1
    run = keyproof.check("-", "--unique=id", "--against=-", stdin="id\n1\n")
    assert "only once" in errors_of(run)


def test_a_check_must_hold_under_both_readings_of_the_other_side(keyproof, write):
    write("new.csv", "id,note\n,x\n")
    write("old.csv", "id,note\nNULL,x\n1,x\n")
    assert keyproof.check("new.csv", "--unique=id", "--against=old.csv").status != 0


@pytest.mark.parametrize("index", [[], ["--index=index"]])
@pytest.mark.parametrize(
    ("new", "old", "status"),
    [("7", "7.0", 2), ("7.00", "7", 2), ("7.0", "7.0", 1), ("8", "7.0", 0), ("7", "7.0\n7.1", 0)],
)
def test_whole_numbers_as_pandas_writes_them(keyproof, write, new, old, status, index):
    write("new.csv", f"id\n{new}\n")
    write("lake/day=1/a.csv", f"id\n{old}\n")
    write("lake/day=2/a.csv", "id\n9\n")
    keyproof.check("lake", "--unique=id", *index)
    check = ["new.csv", "--unique=id", "--against=lake", *index]
    assert [keyproof.check(*check).status for _ in range(2)] == [status] * 2
    if status == 2:
        assert "row 1: 'id' has a number such as 7.0" in keyproof.check(*check).stderr
        assert keyproof.check(*check, "--type=id=bigint").status == 1
        assert keyproof.check(*check, "--type=id=string").status == 0


@pytest.mark.parametrize(
    ("row", "flag", "words"),
    [("1,NA", "--null=NA", "marks for NULL"), ("1,'x'", "--quote='", "quoting")],
)
def test_history_may_be_written_as_the_batch_is(keyproof, write, row, flag, words):
    check = ["new.csv", "--unique=id,region", "--against=old.csv", flag]
    write("new.csv", f"id,region\n{row}\n")
    write("old.csv", f"id,region\n{row}\n")
    assert words in errors_of(keyproof.check(*check))
    write("old.csv", f"id,region\n2{row}\n")
    assert keyproof.check(*check).status == 0


@pytest.mark.parametrize(
    ("one", "other", "key"),
    [
        (pa.array([7.0]), pa.array([7]), "concat('a', k)"),
        (pa.array([7], pa.int32()), pa.array([7]), "hash(k)"),
        ("7", pa.array([7]), "xxhash64(k)"),
        ("007", pa.array([7]), "concat('a', k)"),
        ("2026-03-01T12:00:00Z", pa.array([NOON]), "concat('a', k)"),
        (b'"2026-03-01T12:00:00"', pa.array([NOON.replace(tzinfo=None)]), "concat('a', k)"),
    ],
)
def test_a_key_is_also_computed_from_fields_of_one_type(keyproof, table, one, other, key):
    names = [table("one", one), table("other", other)]
    for own, second in (names, reversed(names)):
        run = keyproof.check(own, "--unique", key, "--against", second)
        assert "the key is computed from 'k'" in errors_of(run)


@pytest.mark.parametrize("cell", ["8", "7a"])
def test_fields_of_two_types_need_not_keep_a_key_from_passing(keyproof, table, cell):
    own, old = table("one", cell), table("other", pa.array([7]))
    assert keyproof.check(own, "--unique=concat('a', k)", "--against", old).status == 0


def test_a_partition_may_be_padded_on_one_side(keyproof, write):
    for folder in ("new/month=1", "old/month=01"):
        write(f"{folder}/a.csv", "id\n1\n")
    for own, other in [("new", "old"), ("old", "new")]:
        run = keyproof.check(own, "--unique=id,month", "--against", other)
        assert "month=01" in errors_of(run)


def test_a_field_of_one_side_is_no_expression_on_the_other(keyproof, write):
    write("a.csv", "a-b,a,b\n5,1,1\n")
    write("b.csv", "a_b,a,b\n5,1,1\n")
    for own, other in [("a.csv", "b.csv"), ("b.csv", "a.csv")]:
        run = keyproof.check(own, "--unique=a-b", "--against", other)
        assert "'a-b' is a field of a.csv, but b.csv has none" in errors_of(run)


def test_flags_for_reading_reach_a_target_only_if_it_is_the_same_file(keyproof, write):
    for name in ("a.csv", "b.csv"):
        write(name, b"id,parent,name\n1,,Jos\xe9\n2,1,Bo\n")
    check = ["a.csv", "--encoding=latin1", "--references"]
    assert keyproof.check(*check, "parent=./a.csv:id").status == 0
    assert "reach only DATA" in errors_of(keyproof.check(*check, "parent=b.csv:id"))


def test_a_database_needs_its_table_named(keyproof, write):
    write("a.csv", "id\n1\n")
    assert "--against-table" in errors_of(
        keyproof.check("a.csv", "--unique=id", "--against=s.sqlite")
    )
    assert "--references-table" in errors_of(keyproof.check("a.csv", "--references=id=s.sqlite"))


CHECK_FILE = """
containers:
  orders: {path: orders.csv}
  customers: {path: customers.csv, delimiter: ";"}
  gone: {path: gone.csv}
checks:
  - {rule: existsIn, container: orders, fields: [customer],
     references: {container: customers, fields: [id], filter: "state = 'on'"}}
  - {rule: existsIn, container: customers, fields: [parent],
     references: {container: customers, fields: [id]}}
  - {rule: unique, container: orders, fields: [id], against: customers}
  - {rule: unique, container: orders, fields: [id], against: gone}
  - {rule: unique, container: orders, fields: [id]}
"""


def test_each_side_has_its_own_options_and_a_missing_one_ends_only_its_checks(keyproof, write):
    write("orders.csv", "id,customer\n1,1\n8,2\n9,\n")
    write("customers.csv", "id;state;parent\n1;on;\n2;off;1\n3;on;4\n")
    write("checks.yaml", CHECK_FILE)
    run = keyproof.check("--checks", "checks.yaml")
    assert "gone.csv" in errors_of(run)
    assert [check["anomalous_records"] for check in run.checks] == [1, 1, 1, None, 0]
    assert [check["groups"][0]["key"] for check in run.checks[:3]] == [["2"], ["4"], ["1"]]


@pytest.mark.parametrize("namesake", ["", "old: {path: other.csv},"])
def test_a_table_in_place_keeps_its_path_when_it_has_a_name(keyproof, write, namesake):
    for name, key in [("new", 1), ("past", 1), ("other", 2)]:
        write(f"{name}.csv", f"id\n{key}\n")
    text = """
containers: {NAMESAKE new: {path: new.csv}}
checks:
  - {rule: unique, container: new, fields: [id], against: {path: past.csv, name: old}}
  - {rule: existsIn, container: new, fields: [id],
     references: {container: {path: past.csv, name: old}}}
"""
    run = keyproof.check("-c", write("checks.yaml", text.replace("NAMESAKE", namesake)))
    assert [check["result"] for check in run.checks] == ["failed", "passed"]
    assert run.checks[0]["history"] == ["old"]


def test_a_password_of_history_is_not_shown(keyproof, write):
    write("new.csv", "id\n1\n")
    flags = ["--against=postgresql://me:hunter2@127.0.0.1:1/shop", "--against-table=orders"]
    for form in ("text", "json", "junit", "html"):
        run = keyproof("check", "new.csv", "--unique=id", *flags, "--format", form)
        assert run.status == 2
        assert "hunter2" not in run.stdout + run.stderr
