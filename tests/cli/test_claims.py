"""A report says that rows agree only in the rows and the fields that were compared."""

import sqlite3
from contextlib import closing

import pyarrow as pa
import pytest

NANOSECONDS = 1_700_000_000_000_000_001


@pytest.fixture
def shown(keyproof):
    """The reports for people, by format."""
    return lambda *arguments: {
        form: keyproof("check", *arguments, "--format", form).stdout
        for form in ["text", "junit", "html"]
    }


def test_rows_with_different_primary_keys_are_not_identical(keyproof, shown, tmp_path):
    with closing(sqlite3.connect(tmp_path / "a.db")) as database:
        database.executescript("""CREATE TABLE t (k, a, id INTEGER PRIMARY KEY, z);
            INSERT INTO t VALUES (1, 0, 1, 0), (1, 0, 2, 0), (2, 0, 3, 0), (2, 1, 4, 1),
                                 (3, 0, 5, 0), (3, 0, 6, 1), (4, 0, 7, 0), (4, 1, 8, 0)""")
    arguments = ["a.db", "--table=t", "--unique=k"]
    groups = keyproof.check(*arguments).only["groups"]
    differing = [["id"], ["a", "id", "z"], ["id", "z"], ["a", "id"]]
    assert [group["differing_fields"] for group in groups] == differing
    assert groups[1]["rows"][1]["values"] == {"a": "1", "id": "4", "z": "1"}
    for report in shown(*arguments).values():
        assert "identical" not in report
        assert report.count("2 rows, different only in ") == 1


def test_field_that_is_read_inexactly_is_not_said_to_agree(keyproof, shown, write_parquet):
    write_parquet("d/a.parquet", {"k": [1, 2, 3], "at": [7, 0, None]})
    write_parquet("d/b.parquet", {"k": [1, 2, 3], "at": ["7", "7", None]})
    groups = keyproof.check("d", "--unique=k").only["groups"]
    assert [(group["differing_fields"], group.get("uncompared_fields")) for group in groups] == [
        ([], ["at"]),
        (["at"], None),
        ([], None),
    ]
    for report in shown("d", "--unique=k", "--examples=1").values():
        assert "ot compared in " in report
        assert "identical" not in report
        assert "the same in" not in report


def test_columns_that_cannot_be_read_together_are_read_in_parts(keyproof, write_parquet):
    """Each column is one page of 10 MB."""
    rows = 10_000
    same = pa.array(["x" * 1000] * rows)
    last_differs = pa.array(["x" * 1000] * (rows - 1) + ["y"])
    columns = {"a": same, "b": last_differs, "k": [*range(rows - 1), 0], "c": same}
    columns |= {"d": same, "e": same, "f": last_differs}
    write_parquet("a.parquet", columns, use_dictionary=False, data_page_size=1 << 30)
    run = keyproof.check("a.parquet", "--unique=k", "--memory-limit=16MB")
    (group,) = run.only["groups"]
    assert (group["key"], group["differing_fields"]) == (["0"], ["b", "f"])
    assert ("uncompared_fields" in group, run.report["warnings"]) == (False, [])


def test_column_too_large_to_hold_is_named_and_the_rest_compared(keyproof, write):
    write("a.csv", "big,k,n\n" + "".join(f"{'x' * 50_000},1,{n}\n" for n in range(1000)))
    run = keyproof("duplicates", "a.csv", "--key=k", "--memory-limit=16MB", "--format=json")
    (group,) = run.only["groups"]
    assert (group["differing_fields"], group["uncompared_fields"]) == (["n"], ["big"])
    assert "--memory-limit" in run.report["warnings"][0]


def test_rows_that_are_not_shown_are_not_said_to_agree(shown, write):
    write("a.csv", "k,v\n" + "1,a\n" * 20 + "1,b\n")
    reports = shown("a.csv", "--unique=k")
    assert all("21 rows; those shown are identical" in report for report in reports.values())
    assert "the same in the rows shown" in reports["html"]
