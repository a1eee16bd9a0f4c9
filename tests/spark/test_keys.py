"""Computed keys, periods, history and Exists In on Spark give the local engine's answers."""

import json

import pyarrow.csv
import pytest
from random_keys import (
    EVERY_GROUP,
    check_file,
    essence,
    exists_in,
    failed_groups,
    keys,
    random_table,
    unique,
)

pytestmark = pytest.mark.spark


@pytest.fixture
def run_both(keyproof, write, connect_url):
    def run(containers, checks, *flags, local_flags=(), spark_flags=()):
        write("checks.json", check_file(containers, checks))
        local = keyproof.check("-c", "checks.json", *flags, *local_flags)
        spark = keyproof.check("-c", "checks.json", *flags, *spark_flags, "--remote", connect_url)
        assert list(map(essence, spark.checks)) == list(map(essence, local.checks)), spark.stderr
        assert len(spark.report["errors"]) == len(local.report["errors"]), spark.stderr
        return local, spark

    return run


def test_groups_and_failed_rows(run_both, write_parquet, tmp_path):
    write_parquet("lake/day=2/a.parquet", random_table(1, 80))
    write_parquet("lake/day=1/a.parquet", random_table(2, 80, 100))
    write_parquet("older.parquet", random_table(3, 80, 200))
    containers = {
        "batch": {"path": "lake/day=2/"},
        "lake": {"path": "lake/", "index": "cache"},
        "older": {"path": "older.parquet"},
    }
    checks = [
        unique("lower(email)", "12 div small > 2", filter="small <> 0"),
        unique("id", against=["lake", "older"]),
        unique("small", period=["opened", "closed"], against="lake"),
        exists_in("older", "name", "small", where="active", nulls="value", normalize=["casefold"]),
    ]
    local, spark = run_both(
        containers,
        checks,
        *EVERY_GROUP,
        local_flags=["--failed-rows=local.jsonl"],
        spark_flags=["--failed-rows=spark.jsonl"],
    )
    assert {check["result"] for check in local.checks} == {"failed"}
    assert list(map(keys, spark.checks)) == list(map(keys, local.checks))
    written = (tmp_path / "spark.jsonl").glob("part-*")
    assert failed_groups(*written) == failed_groups(tmp_path / "local.jsonl")
    assert ["is not used" in warning for warning in spark.report["warnings"]] == [True]


def test_formats_and_types_meet(run_both, write, write_parquet, tmp_path):
    pyarrow.csv.write_csv(random_table(4, 60), tmp_path / "batch.csv")
    write_parquet("typed.parquet", random_table(5, 60))
    lines = (json.dumps(row, default=str) for row in random_table(6, 60).to_pylist())
    write("records.jsonl", "\n".join(lines))
    write_parquet("nested.parquet", {"at": [{"x": 1, "tags": [b"a"]}, {"x": 2}, None]})
    write_parquet("wider.parquet", {"at": [{"tags": [b"a"], "y": None, "x": 1}, {"y": 1, "x": 2}]})
    containers = {
        "nested": {"path": "nested.parquet"},
        "batch": {"path": "batch.csv"},
        "typed": {"path": "typed.parquet"},
        "records": {"path": "records.jsonl"},
    }
    checks = [
        unique("id", against=["typed", "records"], nulls="skip-any"),
        exists_in("typed", "closed", "active", to=["opened", "active"], nulls="skip-all"),
        exists_in("records", "price", to=["ratio"], container="typed"),
        unique("at", container="nested", against={"path": "wider.parquet"}),
        unique("name", period=["low", "high"]),
        unique("* except (n, id, email, price, ratio, opened, closed, low, high)"),
    ]
    local, _ = run_both(containers, checks, "--examples=0")
    assert "passed" not in {check["result"] for check in local.checks}


def test_errors_are_those_of_the_local_engine(run_both, write, write_parquet):
    """A table that can't be opened leaves the others their views."""
    write("batch.csv", "id,code,low,high,at\n7,x,1,0,2024-01-01\n007,8,1,2,2024-01-02\n")
    write_parquet("old.parquet", {"id": [7], "ratio": [7.5]})
    write("long.csv", "ratio\n1234567890123456700\n")
    write("gaps.csv", "id,code,month\n1,,1\n")
    write("month=01/a.csv", "id,code\n1,a\n")
    write("marked.csv", "id,code\n1.0,NULL\n")
    containers = {name: {"path": f"{name}.csv"} for name in ["batch", "gaps", "long"]}
    containers["old"] = {"path": "old.parquet"}
    checks = [
        unique("id", against={"path": "missing.parquet"}),
        exists_in("old", "code", to=["id"]),
        unique("id", period=["low", "high"]),
        unique("id", period=["low", "at"]),
        exists_in("old", "code", to=["id"], filter="id IN (SELECT '007')"),
        unique("id", against={"path": "b*.csv"}),
        exists_in("old", "ratio", to=["id"], container="old"),
        exists_in("old", "ratio", container="long"),
        unique("id", "month", container="gaps", against={"path": "month=01/"}),
        unique("id", container="gaps", against={"path": "marked.csv"}),
        unique("code", container="gaps", against={"path": "marked.csv"}),
    ]
    local, spark = run_both(containers, checks, "--examples=0")
    assert [check["result"] for check in local.checks] == ["error"] * 4 + ["failed"] + ["error"] * 6
    words = local.checks[1]["message"].partition("line 2")[2].replace("old.parquet", "old")
    assert spark.checks[1]["message"].endswith(f"batch.csv, row 1{words}")
    assert "batch.csv, row 1: the period ends before it starts" in spark.checks[2]["message"]
    assert spark.checks[3]["message"] == local.checks[3]["message"]
    assert spark.checks[-2]["message"] == local.checks[-2]["message"]
    assert all("only one of two readings" in check["message"] for check in spark.checks[-3:])


def test_a_second_reading_that_does_not_fit_is_void(run_both, write, write_parquet):
    write("batch.csv", "id\n7.0\n7.5\n")
    write("old.csv", "id\n7\n")
    write_parquet("old.parquet", {"id": [7]})
    checks = [
        unique("id", against={"path": "old.csv"}),
        unique("concat('a', id)", against={"path": "old.parquet"}),
    ]
    local, _ = run_both({"batch": {"path": "batch.csv"}}, checks, "--examples=0")
    assert local.status == 0
