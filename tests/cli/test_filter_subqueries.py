"""Subqueries read the container, in every format, and nothing else."""

import json

import pytest

ROWS = 5000
LATEST = (
    "(id, version) IN (SELECT id, max(version) FROM {{_qualytics_self}} GROUP BY id)",
    "NOT EXISTS (SELECT 1 FROM (SELECT id i, version v FROM {{self}})"
    " WHERE i = id AND v > version)",
    "row IN (SELECT row FROM (SELECT row, rank() OVER (PARTITION BY id ORDER BY version DESC) r"
    " FROM {{ self }}) WHERE r = 1)",
)


@pytest.fixture(params=["csv", "jsonl", "parquet"])
def history(request, write, write_parquet):
    """Ten versions of each id, from 5 to 14 so that text would sort wrongly, and one repeat."""
    rows = [{"row": n, "id": n % 500, "version": 5 + n // 500} for n in range(ROWS)]
    rows.append({"row": ROWS, "id": 7, "version": 14})
    for part, some in enumerate([rows[:3000], rows[3000:]]):
        name = f"d/{part}.{request.param}"
        if request.param == "parquet":
            write_parquet(name, {key: [row[key] for row in some] for key in rows[0]})
        elif request.param == "jsonl":
            write(name, "\n".join(map(json.dumps, some)))
        else:
            lines = [",".join(map(str, row.values())) for row in some]
            write(name, "\n".join(["row,id,version", *lines]))
    return "d"


@pytest.mark.parametrize("text", LATEST)
def test_only_the_latest_versions_count(keyproof, history, text):
    result = keyproof.check(history, "--unique", "id", "--filter", text).only
    assert (result["records"], result["anomalous_records"]) == (501, 2)


def test_a_failure_within_names_its_cause(keyproof, history):
    text = "id IN (SELECT 10 / (version - 9) FROM {{self}})"
    run = keyproof.check(history, "--unique", "id", "--filter", text)
    assert "division by zero" in run.only["message"]


@pytest.mark.parametrize(
    "table",
    [
        "other",
        "'other.csv'",
        "`other.csv`",
        "csv.`other.csv`",
        "read_csv('other.csv')",
        "kp_text()",
    ],
)
def test_no_other_table_can_be_reached(keyproof, write, table):
    write("t.csv", "id\n1\n")
    write("other.csv", "id\n1\n")
    run = keyproof.check("t.csv", "--unique", "id", "--filter", f"id IN (SELECT id FROM {table})")
    assert run.status == 2
    assert "{{_qualytics_self}}" in run.only["message"]


def test_names_and_strings_stay_text(keyproof, write_parquet):
    odd = "x\"'); SELECT 1; --"
    write_parquet("t.parquet", {"id": [1, 2], odd: [odd, "b"]})
    literal = odd.replace("'", "\\'")
    text = f"id IN (SELECT id FROM {{{{self}}}} WHERE `{odd}` = '{literal}')"
    assert keyproof.check("t.parquet", "--unique", "id", "--filter", text).only["records"] == 1
