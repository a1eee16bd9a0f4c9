"""A filter keeps the same rows of a PostgreSQL table as of a Parquet file, wherever it runs."""

import json
from collections import defaultdict

import pyarrow.parquet as pq
import pytest
from spark.case_files import FILES, read_cases
from spark.random_filters import expressions
from spark.table import write_table

pytestmark = pytest.mark.integration

# PostgreSQL has no one-byte integer or map, and its bytes and records are not for filters.
UNMATCHED = ["tiny", "raw", "addr", "attrs"]
MUST_RUN_THERE = [
    "status = 'active' AND NOT flag OR n IN (1, 3, NULL)",
    "price BETWEEN 0.1 AND 1000 AND wide > price AND big <> small",
    "ratio > 1 OR single <=> 0.1 OR ratio = single OR ratio = 0 OR big = 9007199254740992D",
    "day >= DATE '2024-01-01' AND ts < '2024-06-01 12:00:00' OR ntz > day OR ts = ntz",
    "day > current_date() - INTERVAL 1000 YEARS AND date(ts) <> day",
    "name LIKE '%\\\\_%' OR name LIKE 'a_b' OR name LIKE '%\\\\\\\\%' OR name LIKE 'two%s'",
    "name > 'Z' AND name <= '日本語' AND length(name) = 3",
    "contains(name, '') AND startswith(email, 'a') OR endswith(name, 'a') OR instr(name, 'b') = 3",
    "trim(name) = 'padded' OR ltrim(code) = '3 ' OR rtrim(code) = ' 3' OR octet_length(name) = 4",
    "left(name, 2) = 'a😀' OR right(name, 1) = 'ë' OR substring(email, 2, 2) = '13'",
    "substr(name, 5) = 'Silva' OR name || status = 'xactive' OR string(n) = code",
    "year(day) = 2024 AND month(day) < 7 AND day(day) > 1 AND quarter(day) = 1",
    "CASE WHEN n % 2 = -1 THEN true WHEN flag THEN NULL ELSE coalesce(small, 0) > 2 END",
    "if(flag, n, big) > 2 AND nvl(status, 'x') <> 'closed' AND tags IS NOT NULL",
]


def outcomes(keyproof, *data):
    """By check, the ids that it keeps, or None for an error; and the checks that streamed."""
    run = keyproof.check(*data, "-c", "checks.json", "--failed-rows=failed.jsonl", "--examples=0")
    kept = defaultdict(list)
    for row in map(json.loads, (keyproof.folder / "failed.jsonl").read_bytes().splitlines()):
        kept[row["_check"]].append(row["id"])
    found = [None if c["result"] == "error" else sorted(kept[c["name"]]) for c in run.checks]
    return found, {int(note.split(":")[0]) for note in run.report["warnings"] if "streamed" in note}


def test_filters_keep_the_same_rows(keyproof, postgres, write, tmp_path):
    table = pq.read_table(write_table(tmp_path / "all.parquet")).drop_columns(UNMATCHED)
    pq.write_table(table, tmp_path / "t.parquet")
    postgres.load("t", table)
    written = [case.expression for path in FILES for case in read_cases(path) if not case.recorded]
    others = [f"({text}\n)" for text in [*written, *expressions(seed=1, count=300)]]
    filters = [form.format(text) for text in MUST_RUN_THERE for form in ["{}", "NOT ({})"]]
    must_run_there = set(range(len(filters)))
    filters += [form.format(text) for text in others for form in ["{}", "{} IS NULL"]]
    checks = [
        {"name": str(number), "rule": "notNull", "fields": ["nothing"], "filter": text}
        for number, text in enumerate(filters)
    ]
    write("checks.json", json.dumps(checks))
    expected, _ = outcomes(keyproof, "t.parquet")
    found, streamed = outcomes(keyproof, postgres.url, "--table=t")
    assert [filters[number] for number in must_run_there & streamed] == []
    assert None not in expected[: len(must_run_there)]
    assert [row for row in zip(filters, found, expected, strict=True) if row[1] != row[2]] == []
