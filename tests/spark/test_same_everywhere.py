"""One check file on one table, wherever the table is: every engine gives the same report."""

import json
import random
import sqlite3
from collections import Counter
from contextlib import closing
from datetime import date, timedelta
from functools import partial

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import pytest

pytestmark = pytest.mark.spark
pytest_plugins = ["object_store"]

ROWS = 12_000
EMAILS = ["ann@x.org", "Ann@x.org", " ann@x.org", "é@x.org", "e\u0301@x.org", "ß", "SS", None]
CHECKS = [
    {"rule": "unique", "fields": ["id"]},
    {"rule": "unique", "fields": ["id", "line"], "coverage": 0.99},
    {"rule": "unique", "fields": ["token"]},
    {"rule": "unique", "fields": ["email"]},
    {"rule": "unique", "fields": ["email"], "normalize": ["trim", "casefold", "nfc"]},
    {"rule": "unique", "fields": ["email", "line"], "nulls": "skip-any", "severity": "warning"},
    {"rule": "unique", "fields": ["email", "line"], "nulls": "skip-all"},
    {"rule": "unique", "fields": ["id"], "filter": "line > 1 AND email LIKE 'u1%'"},
    {"rule": "unique", "fields": ["day"], "filter": "upper(email) = 'SS' OR line IS NULL"},
    {"rule": "unique", "fields": ["id"], "filter": "day < DATE '1999-01-01'"},
    {"rule": "notNull", "fields": ["id", "token"]},
    {"rule": "notNull", "fields": ["email", "line"], "filter": "month(day) = 2"},
    {"rule": "distinctCount", "fields": ["line"], "properties": {"comparison": "lt", "value": 4}},
    {
        "rule": "distinctCount",
        "fields": ["token"],
        "properties": {"comparison": "eq", "value": ROWS},
    },
]
SAME = ["name", "result", "message", "records", "anomalous_records", "duplicate_groups"]


@pytest.fixture(scope="module")
def table():
    chance = random.Random(7)
    rows = [
        {
            "id": 10**14 + chance.randrange(ROWS * 10),
            "line": chance.choice([1, 2, 3, 4] * 9 + [None]),
            "token": f"t{number:05}",
            "email": chance.choice(EMAILS) if number % 20 == 0 else f"u{number % 11_900}@x.org",
            "day": date(2024, 1, 1) + timedelta(chance.randrange(400)),
        }
        for number in range(ROWS)
    ]
    return pa.Table.from_pylist(rows)


def essence(checks):
    return [
        [check.get(key) for key in [*SAME, "distinct_count"]]
        + [[group["count"] for group in check.get("groups", [])]]
        for check in checks
    ]


class Places:
    """Each method puts the table somewhere, and gives the results of the checks on it."""

    def __init__(self, request, table):
        self.need = request.getfixturevalue
        self.table = table
        self.folder = self.need("tmp_path")
        self.checks = self.need("write")("checks.json", json.dumps(CHECKS))
        self.parquet_file = self.need("write_parquet")("t.parquet", table, row_group_size=5000)
        self.csv_file = self.folder / "t.csv"
        pyarrow.csv.write_csv(table, self.csv_file)

    def check(self, *arguments):
        run = self.need("keyproof").check(*arguments, "-c", self.checks)
        assert run.status == 1, run.stderr
        return run.checks

    def parquet(self):
        return self.check(self.parquet_file)

    def csv(self):
        return self.check(self.csv_file)

    def json_lines(self):
        lines = map(partial(json.dumps, default=str), self.table.to_pylist())
        return self.check(self.need("write")("t.jsonl", "\n".join(lines)))

    def sqlite(self):
        rows = (row | {"day": str(row["day"])} for row in self.table.to_pylist())
        with closing(sqlite3.connect(self.folder / "t.sqlite")) as database, database:
            database.execute("CREATE TABLE t (id INT, line INT, token TEXT, email TEXT, day DATE)")
            database.executemany("INSERT INTO t VALUES (:id, :line, :token, :email, :day)", rows)
        return self.check("t.sqlite", "--table=t")

    def postgres(self):
        self.need("postgres").load("t", self.table)
        return self.check(self.need("postgres").url, "--table=t")

    def s3(self):
        return self.check(self.need("bucket").upload(self.parquet_file))

    def https(self):
        return self.check(f"{self.need('site').url}/t.csv")

    def delta(self):
        from deltalake import write_deltalake

        write_deltalake(self.folder / "delta", self.table.slice(0, 100))
        write_deltalake(self.folder / "delta", self.table, mode="overwrite")
        return self.check("delta")

    def workbook(self):
        from openpyxl import Workbook

        book = Workbook()
        book.active.append(self.table.column_names)
        for row in self.table.to_pylist():
            book.active.append(list(row.values()))
        book.save(self.folder / "t.xlsx")
        return self.check("t.xlsx")

    def arrow(self):
        import keyproof

        report = keyproof.check(pq.read_table(self.parquet_file), checks=self.checks)
        return json.loads(report.render("json"))["checks"]

    def spark_parquet(self):
        return self.check(self.parquet_file, "--remote", self.need("connect_url"))

    def spark_csv(self):
        return self.check(self.csv_file, "--remote", self.need("connect_url"))


@pytest.mark.parametrize(
    "place",
    [
        *("csv", "json_lines", "sqlite", "postgres", "s3", "https", "delta", "workbook", "arrow"),
        *("spark_parquet", "spark_csv"),
    ],
)
def test_report_is_that_of_parquet(request, table, place):
    places = Places(request, table)
    expected = places.parquet()
    copies = Counter(table["id"].to_pylist()).values()
    assert expected[0]["anomalous_records"] == sum(count for count in copies if count > 1)
    assert {check["result"] for check in expected} == {"passed", "failed", "unasserted"}
    assert essence(getattr(places, place)()) == essence(expected)
