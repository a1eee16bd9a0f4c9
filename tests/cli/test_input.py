"""Folders, patterns, JSON and odd Parquet files, and what happens when one check can't be made."""

import csv
import json
from datetime import datetime, timezone
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest


def counts(run):
    return run.only["records"], run.only["anomalous_records"]


def test_a_folder_leaves_out_markers_and_notes(keyproof, write):
    write("t/a.csv", "id\n1\n")
    write("t/_day=2/b.csv", "id\n1\n")
    for name in ["t/_SUCCESS", "t/.a.csv.crc", "t/_temporary/c.csv", "t/README.md"]:
        write(name, "id\n1\n")
    run = keyproof.check("t", "--unique", "id")
    assert counts(run) == (2, 2)
    assert run.report["warnings"] == []


@pytest.mark.parametrize(
    ("pattern", "rows"),
    [("t/*.csv", 1), ("t/*/*.csv", 1), ("t/**/*.csv", 3), ("t/**", 3), ("**/c.csv", 1)],
)
def test_patterns(keyproof, write, pattern, rows):
    for number, name in enumerate(["t/a.csv", "t/x/b.csv", "t/x/y/c.csv"]):
        write(name, f"id\n{number}\n")
    assert counts(keyproof.check(pattern, "--unique", "id")) == (rows, 0)


@pytest.mark.parametrize(
    ("data", "mention"),
    [
        (["none*.csv"], "no file matches none*.csv"),
        (["a.csv", "a.csv"], "twice"),
        (["a.csv", "b.jsonl"], "one format"),
        (["c.dat"], "--input-format"),
        (["d.parquet"], "d.parquet is not a whole Parquet file"),
    ],
)
def test_unclear_data_is_refused(keyproof, write, data, mention):
    for name in ["a.csv", "b.jsonl", "c.dat", "d.parquet"]:
        write(name, "id\n1\n")
    run = keyproof.check(*data, "--unique", "id")
    assert run.status == 2
    assert mention in run.stderr


@pytest.mark.parametrize("data", ["t", "t/data", "t/data/*.parquet"])
@pytest.mark.parametrize(
    ("marker", "name"),
    [
        ("_delta_log/0.json", "Delta"),
        (".hoodie/hoodie.properties", "Hudi"),
        ("metadata/v1.metadata.json", "Iceberg"),
    ],
)
def test_table_formats_are_refused(keyproof, write, write_parquet, data, marker, name):
    write_parquet("t/data/a.parquet", {"id": [1]})
    write(f"t/{marker}", "{}")
    run = keyproof.check(data, "--unique", "id")
    assert run.status == 2
    assert name in run.stderr


@pytest.mark.parametrize("name", ["a[1].parquet", "a*.parquet", "it's.parquet", "~/a.parquet"])
def test_a_parquet_path_is_only_a_path(keyproof, write_parquet, name):
    write_parquet("a1.parquet", {"id": [5, 6, 7]})
    write_parquet(name, {"id": [1, 1]})
    assert counts(keyproof.check(name, "--unique", "id")) == (2, 2)


def test_parquet_on_standard_input(keyproof, write_parquet):
    data = write_parquet("a.parquet", {"id": ["a", "b", "a"]}).read_bytes()
    run = keyproof.check("-", "--input-format", "parquet", "--unique", "id", stdin=data)
    assert [row["row"] for row in run.only["groups"][0]["rows"]] == [1, 3]


def test_parquet_columns_keep_their_own_names(keyproof, write_parquet):
    members = [{"x": 1, "X": 1}, {"x": 1, "X": 2}]
    write_parquet("a.parquet", {"file_row_number": [9, 9], "A": [1, 2], "a": [3, 3], "s": members})
    flags = [f"--unique={name}" for name in ["file_row_number", "A", "a", "s.x", "s.X"]]
    run = keyproof.check("a.parquet", *flags)
    assert [check["anomalous_records"] for check in run.checks] == [2, 0, 2, 2, 0]
    assert [row["row"] for row in run.checks[0]["groups"][0]["rows"]] == [1, 2]


def test_a_declared_type_settles_a_conflict_between_files(keyproof, write_parquet):
    write_parquet("t/a.parquet", {"id": [7, 8]})
    write_parquet("t/b.parquet", {"id": ["007", "NA"]})
    assert "t/a.parquet" in keyproof.check("t", "--unique", "id").stderr
    run = keyproof.check("t", "--unique", "id", "--type", "id=bigint", "--null", "NA")
    assert counts(run) == (4, 2)


def test_a_cell_that_misfits_stops_only_the_checks_that_read_it(keyproof, write):
    write("a.csv", "id,n\n1,1\n1,x\n")
    run = keyproof.check("a.csv", "--type", "n=int", "--unique", "n", "--unique", "id")
    assert [check["result"] for check in run.checks] == ["error", "failed"]
    assert (run.status, run.checks[1]["records"]) == (2, 2)


@pytest.mark.parametrize(
    ("first", "second", "equal"),
    [
        ("1", "1.0", True),
        ("1", '"1"', True),
        ("0", "-0.0", True),
        ("1e3", "1000", True),
        ('"\\u00e9\\n"', '"é\\u000a"', True),
        ('{"a": 1, "b": [2]}', '{"b": [2.0], "a": 1, "c": null}', True),
        ("90000000000000000001", "90000000000000000002", False),
        ("[90000000000000000001]", "[90000000000000000002]", False),
        ('"1.0"', '"1"', False),
        ('""', "null", False),
        ('"null"', "null", False),
        ("[]", "{}", False),
        ("[1]", '"[1]"', False),
        ("[1, 2]", "[2, 1]", False),
        ('["a", "b"]', '["a\\",\\"b"]', False),
        ('"a\\u0000b"', '"a\\u0000c"', False),
    ],
)
def test_json_keys(keyproof, write, first, second, equal):
    write("a.jsonl", f'{{"k": {first}}}\n{{"k": {second}}}\n')
    assert counts(keyproof.check("a.jsonl", "--unique", "k")) == (2, 2 * equal)


def test_json_names_that_appear_late(keyproof, write):
    records = [{"id": n} for n in range(5000)] + [{"id": 1, "a/b": {"~c": [3, 3]}}]
    write("a.jsonl", "".join(json.dumps(record) + "\n" for record in records))
    run = keyproof.check("a.jsonl", "--unique", "id")
    assert run.only["groups"][0]["differing_fields"] == ["a/b"]
    run = keyproof.check("a.jsonl", "--unique", "A/B.~c", "--elements")
    assert counts(run) == (5001, 1)


@pytest.mark.parametrize("before", [1, 5000])
def test_malformed_json_names_its_line(keyproof, write, before):
    write("a.jsonl", '{"id": 1}\n' * before + '\n{"id": 2, "x": tru}\n{"id": 3}\n')
    run = keyproof.check("a.jsonl", "--unique", "id")
    assert run.status == 2
    assert f"a.jsonl, line {before + 2}" in run.stderr


def test_json_without_records_asserts_nothing(keyproof, write):
    write("a.json", "[]")
    run = keyproof.check("a.json", "--unique", "id", "--failed-rows", "out.csv")
    assert (run.status, run.only["result"]) == (0, "unasserted")


def test_failed_rows_in_csv_are_never_formulas(keyproof, write, tmp_path):
    write("a.csv", "id,=note\n1,=1+1\n1,-5.5\n1,@x\n1,-2+3\n")
    keyproof.check("a.csv", "--unique", "id", "--failed-rows", "out.csv")
    with open(tmp_path / "out.csv", newline="") as file:
        assert [row[-1] for row in csv.reader(file)] == ["'=note", "'=1+1", "-5.5", "'@x", "'-2+3"]


def test_failed_rows_keep_exact_values(keyproof, write_parquet, tmp_path):
    wide = Decimal("12345678901234567890123456.789")
    instant = datetime(2024, 1, 2, 3, tzinfo=timezone.utc)
    table = {"id": [1, 1], "wide": pa.array([wide] * 2, pa.decimal128(38, 3)), "at": [instant] * 2}
    write_parquet("a.parquet", table)
    for name in ["out.jsonl", "out.parquet"]:
        keyproof.check("a.parquet", "--unique=id", "--failed-rows", name, env={"TZ": "Asia/Tokyo"})
    line = (tmp_path / "out.jsonl").read_text().splitlines()[0]
    record = json.loads(line, parse_float=Decimal)
    assert (Decimal(record["wide"]), record["at"]) == (wide, "2024-01-02 03:00:00+00")
    assert pq.read_table(tmp_path / "out.parquet")["wide"].to_pylist() == [wide] * 2


def test_failed_rows_rename_columns_that_clash(keyproof, write, tmp_path):
    write("a.csv", "id,_row,n,N\n1,a,b,c\n1,a,b,c\n")
    keyproof.check("a.csv", "--unique", "id", "--failed-rows", "out.csv")
    assert (
        (tmp_path / "out.csv").read_text().startswith("_check,_group,_file,_row,id,_row_1,n,N_1\n")
    )
