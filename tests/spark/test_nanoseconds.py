"""Spark's times end at microseconds. Filters see all the digits that a file has."""

import json
import re
from datetime import datetime, timedelta
from itertools import product

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from .case_files import FILES, read_cases
from .compare import run_filters
from .table import write_table

SECOND = 10**9
T = 1704067200 * SECOND  # 2024-01-01
TIMES = [T, T + 1, T + 500, T + 1001, T - 1, T + SECOND, T + SECOND + 499, -1]
ROWS = list(product(TIMES, repeat=2))
T500 = "'2024-01-01 00:00:00.000000500'"
OF_ALL = "FROM {{self}}"

# Each filter, and whether it keeps the row with these nanoseconds. Spark is slow, so it gets one
# for each piece of SQL.
ON_SPARK = {
    "a > b": lambda a, b: a > b,
    f"a = {T500}": lambda a, b: a == T + 500,
    "array(a) < array(TIMESTAMP '2024-01-01', NULL)": lambda a, b: a <= T,
    "year(a) = 1969 AND second(a) = 59": lambda a, b: a == -1,
    "try_subtract(a, INTERVAL 1 SECOND) < b": lambda a, b: a - SECOND < b,
    "CAST(a - b AS DECIMAL(20, 9)) = -0.000000499": lambda a, b: a - b == -499,
    "timestampdiff(SECOND, a, b) = 0": lambda a, b: abs(a - b) < SECOND,
    "string(array(greatest(a, b))) LIKE '%.000001001]'": lambda a, b: max(a, b) == T + 1001,
}
FILTERS = ON_SPARK | {
    "date_format(a, 'SSSSSSSSS') = '000000500'": lambda a, b: a == T + 500,
    "a > '2024-01-01 00:00:00'": lambda a, b: a > T,
    "a <> TIMESTAMP '2024-01-01 00:00:00'": lambda a, b: a != T,
    "a <= DATE '2024-01-01'": lambda a, b: a <= T,
    "a < '9999-12-31' AND a > '0001-01-01'": lambda a, b: True,
    f"a < TIMESTAMP {T500}": lambda a, b: a < T + 500,
    "a >= TIMESTAMP_NTZ '2024-01-01 00:00:00.0000005+02:00'": lambda a, b: a >= T + 500,
    f"a BETWEEN '2024-01-01 00:00:00.000000001' AND {T500}": lambda a, b: T < a <= T + 500,
    f"a IN ({T500}, '2024-01-01')": lambda a, b: a in (T, T + 500),
    f"(coalesce(a, now()), 1) = (TIMESTAMP {T500}, 1)": lambda a, b: a == T + 500,
    "a <=> b": lambda a, b: a == b,
    "greatest(a, b) = a": lambda a, b: a >= b,
    "coalesce(a, TIMESTAMP '2000-01-01') > '2024-01-01'": lambda a, b: a > T,
    "array_contains(array(a, TIMESTAMP '2024-01-01'), b)": lambda a, b: b in (a, T),
    "date_trunc('second', a) = a": lambda a, b: a % SECOND == 0,
    "a + INTERVAL 1 SECOND > b": lambda a, b: a + SECOND > b,
    "a - INTERVAL 1 MONTH > '2023-12-01'": lambda a, b: a > T,
    "a - b > INTERVAL 1 SECOND": lambda a, b: a - b > SECOND,
    "b + (a - b) = a": lambda a, b: True,
    "abs(a - b) < INTERVAL 1 MICROSECOND": lambda a, b: abs(a - b) < 1000,
    "sign(-(a - b)) = 1": lambda a, b: a < b,
    "(a - b) DIV INTERVAL 1 SECOND = 0": lambda a, b: abs(a - b) < SECOND,
    "timestampadd(SECOND, 1, a) >= b": lambda a, b: a + SECOND >= b,
    "from_utc_timestamp(a, '+01:00') > '2024-01-01 01:00:00'": lambda a, b: a > T,
    "convert_timezone('-01:00', 'UTC', a) = b + INTERVAL 1 HOUR": lambda a, b: a == b,
    "string(greatest(a, b)) = '2024-01-01 00:00:00.0000005'": lambda a, b: max(a, b) == T + 500,
    f"a = (SELECT max(b) {OF_ALL} WHERE b < '2024-01-01 00:00:00.000001')": (
        lambda a, b: a == T + 500
    ),
    f"(SELECT sum(a - b) {OF_ALL} WHERE a = {T500} AND b = '2024-01-01') = a - b": (
        lambda a, b: a - b == 500
    ),
    f"id IN (SELECT id FROM (SELECT id, count(*) OVER (ORDER BY a RANGE INTERVAL 1 SECOND "
    f"PRECEDING) AS near {OF_ALL}) WHERE near = 32)": (
        lambda a, b: sum(a - SECOND <= time <= a for time in TIMES) == 4
    ),
}


def spelt(time):
    return f"{datetime(1970, 1, 1) + timedelta(seconds=time // SECOND)}.{time % SECOND:09}"


def as_csv():
    lines = (f"{row},{spelt(a)},{spelt(b)},\n" for row, (a, b) in enumerate(ROWS))
    return "id,a,b,nothing\n" + "".join(lines)


def as_table(kind):
    a, b = (pa.array(times, kind) for times in zip(*ROWS, strict=True))
    nothing = pa.nulls(len(ROWS), pa.int32())
    return pa.table({"id": range(len(ROWS)), "a": a, "b": b, "nothing": nothing})


@pytest.fixture
def assert_exact(keyproof, write, tmp_path):
    def run(filters, *arguments):
        checks = [
            {"name": text, "rule": "notNull", "fields": ["nothing"], "filter": text}
            for text in filters
        ]
        write("checks.json", json.dumps(checks))
        done = keyproof.check(*arguments, "-c", "checks.json", "--examples", 0)
        assert {
            check["name"]: check["message"] if check["result"] == "error" else check["records"]
            for check in done.checks
        } == {text: sum(keeps(*row) for row in ROWS) for text, keeps in filters.items()}

    return run


@pytest.mark.parametrize(("zone", "int96"), [(None, False), ("UTC", False), (None, True)])
def test_parquet(assert_exact, write_parquet, zone, int96):
    table = as_table(pa.timestamp("ns", zone))
    path = write_parquet("t.parquet", table, use_deprecated_int96_timestamps=int96)
    assert_exact(FILTERS | {"timestamp(a) > to_timestamp(b)": FILTERS["a > b"]}, path)


DECLARED = ["--type", "a=timestamp", "--type", "b=timestamp"]


@pytest.mark.parametrize("flags", [[], DECLARED], ids=["cells", "declared"])
def test_csv(assert_exact, write, flags):
    assert_exact(FILTERS, write("t.csv", as_csv()), *flags)


@pytest.mark.spark
def test_csv_on_spark(assert_exact, write, connect_url):
    assert_exact(ON_SPARK, write("t.csv", as_csv()), *DECLARED[:2], "--remote", connect_url)


# Where Spark defines the answer in microseconds. With every digit, each keeps both of two rows,
# at 500 nanoseconds and at a second into 2024. As Spark reads it, it keeps only the second.
START = "TIMESTAMP '2024-01-01'"
CUT_ON_SPARK = [
    f"timestamp(at) > {START}",
    "extract(second FROM at) > 0",
    "(at - start) * 2.5D > INTERVAL 0 SECONDS",
    "to_timestamp(string(at), 'yyyy-MM-dd HH:mm:ss[.SSSSSSSSS]') > start",
]
CUT = [
    *CUT_ON_SPARK,
    f"at > {START}",
    f"try_cast(at AS TIMESTAMP) > {START}",
    f"CAST(array(at) AS ARRAY<TIMESTAMP>) > array({START})",
    f"at - {START} > INTERVAL 0 SECONDS",
    "at + INTERVAL 1 SECOND > '2024-01-01 00:00:01'",
    "at <= TIMESTAMP '2024-01-01 00:00:01.000000500' - INTERVAL 1 SECOND OR second(at) = 1",
    f"at = greatest(TIMESTAMP {T500}, {START}) AND at <> {START} OR second(at) = 1",
    "extract(second FROM at - start) > 0",
    "(at - start) / 2 > INTERVAL 0 SECONDS",
    "(at - start) * 2 DIV INTERVAL 1 MICROSECOND > 0",
    "CAST(at - start AS INTERVAL SECOND) > INTERVAL 0 SECONDS",
    "string(start - at) LIKE '%-0 00:00:00.0000005\\'%' OR second(at) = 1",
    "width_bucket(at - start, INTERVAL 0 SECONDS, INTERVAL 1 MICROSECOND, 4) > 1",
    "double(timestamp(at)) > double(timestamp(start))",
    "date_format(at, 's.SSSSSSSSS') > '0.000000000'",
    "to_timestamp(timestamp(at), 'y') > start",
    f"(SELECT avg(at - start) {OF_ALL} WHERE second(at) = 0) > INTERVAL 0 SECONDS OR n = 2",
    f"n IN (SELECT n {OF_ALL} WHERE timestamp(at) > {START})",
]


@pytest.fixture
def assert_no_false_pass(keyproof, write):
    def run(filters, *arguments):
        checks = [
            {"name": f"{key}: {text}", "rule": "unique", "fields": [key], "filter": text}
            for text in filters
            for key in ("id", "n")
        ]
        write("checks.json", json.dumps(checks))
        done = keyproof.check(*arguments, "-c", "checks.json", "--examples", 0)
        for check in done.checks:
            if check["name"].startswith("n:"):
                assert check["result"] == "passed", check
            else:
                assert check["result"] == "failed" or "one of two readings" in check["message"], (
                    check
                )

    return run


def two_rows(spell):
    return [
        {"id": 1, "n": n, "at": spell(at), "start": spell(T)}
        for n, at in enumerate([T + 500, T + SECOND], 1)
    ]


def two_rows_as_csv():
    lines = (",".join(map(str, row.values())) + "\n" for row in two_rows(spelt))
    return "id,n,at,start\n" + "".join(lines)


def test_what_spark_cuts_is_also_tried_whole(assert_no_false_pass, write, write_parquet):
    assert_no_false_pass(CUT, write("t.csv", two_rows_as_csv()))
    rows = two_rows(lambda time: pa.scalar(time, pa.timestamp("ns")))
    assert_no_false_pass(CUT, write_parquet("t.parquet", pa.Table.from_pylist(rows)))
    # Spark subtracts two strings as numbers, and compares them as text.
    for_text = [text.replace("start", START) for text in CUT]
    assert_no_false_pass(for_text, write("t.json", json.dumps(two_rows(spelt))))


@pytest.mark.spark
def test_what_spark_cuts_is_also_tried_whole_on_spark(assert_no_false_pass, write, connect_url):
    assert_no_false_pass(CUT_ON_SPARK, write("t.csv", two_rows_as_csv()), "--remote", connect_url)


@pytest.mark.parametrize(
    "bound",
    [
        "start + INTERVAL '0.0000006' SECOND",
        "start + CAST('0.0000006' AS INTERVAL SECOND)",
        "start + CAST(0.0000004 AS INTERVAL SECOND) * 2",
        "start + make_dt_interval(0, 0, 0, 0.0000004) * 2",
        "start + INTERVAL 1 MICROSECOND * 0.4 * 2",
        "start + INTERVAL 1 MICROSECOND / 3E0 * 2",
        f"timestamp({T // SECOND}.0000006)",
        f"timestamp_seconds({T // SECOND}.0000006D)",
        "make_timestamp(year(start), month(start), day(start), 0, 0, 0.0000004)"
        " + INTERVAL 0.2 SECOND / 1000000",
    ],
)
def test_a_constant_that_spark_cuts_proves_nothing(keyproof, write, bound):
    text = f"at < {bound} OR n = 2"
    run = keyproof.check(write("t.csv", two_rows_as_csv()), "--unique=id", "--filter", text)
    assert run.status == 2
    assert "at most six decimals" in run.only["message"]


def test_the_last_time_of_pandas_is_not_infinity(keyproof, write_parquet):
    table = pa.table({"id": [1, 1], "until": pa.array([2**63 - 1] * 2, pa.timestamp("ns"))})
    arguments = ["--unique", "id", "--filter", "until = '2262-04-11 23:47:16.854775807'"]
    assert keyproof.check(write_parquet("t.parquet", table), *arguments).status == 1


def test_the_unit_of_a_column_changes_no_answer(tmp_path):
    """So a function that forgets to cut nanoseconds fails here, by its cases for Spark."""
    path = write_table(tmp_path / "table.parquet")
    table = pq.read_table(path)
    for name in ("ts", "ntz"):
        column = table[name].cast(pa.timestamp("ns", table[name].type.tz))
        table = table.set_column(table.column_names.index(name), name, column)
    expressions = [
        case.expression
        for file in FILES
        for case in read_cases(file)
        if {"ts", "ntz"} & set(re.findall(r"\w+", case.expression))
    ]
    expressions += [
        "width_bucket(ts - ntz, INTERVAL -99 DAYS, INTERVAL 999 DAYS, 50)",
        "extract(second FROM ts - ntz)",
        "CAST(ts - ntz AS INTERVAL HOUR)",
        "(ts, 1) = (TIMESTAMP '2024-02-29', 1)",
        "hash(array(struct(ts)))",
        "(SELECT avg(ts - ntz) FROM {{self}})",
        "map(coalesce(ts, now()), 1)[ntz]",
    ]
    filters = [
        f"crc32(string({text}\n)) >> {bit} & 1 = 0" for text in expressions for bit in (0, 1)
    ]
    assert len(filters) > 100
    wanted = run_filters(filters, path)
    pq.write_table(table, path)
    found = run_filters(filters, path)
    assert dict(zip(filters, found, strict=True)) == dict(zip(filters, wanted, strict=True))
