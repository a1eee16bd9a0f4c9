"""On seeded random tables, in every format, the command agrees with a naive grouping."""

import csv
import json
import operator
import random
from decimal import ROUND_FLOOR, Decimal

import naive
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from random_tables import FORMATS, SCHEMA, write_table

# From one row to several batches.
SIZES = (1, 2, 9, 60, 400, 2048, 2049, 7000)
NULL_MODES = ("value", "skip-any", "skip-all")
NORMALIZATIONS = ("trim", "casefold", "nfc")
COMPARISONS = {
    "=": operator.eq,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}

pytestmark = pytest.mark.parametrize("file_format", FORMATS)


def seeds(count):
    return pytest.mark.parametrize("seed", range(count))


@pytest.fixture
def rng(request):
    """Seeded by the test's name, so a failure repeats under `pytest -k`."""
    return random.Random(request.node.name)


@pytest.fixture
def table(rng, tmp_path, file_format):
    return lambda count: write_table(rng, tmp_path, file_format, count)


def random_key(rng):
    return rng.sample(SCHEMA.names, rng.choice([1, 1, 2, 2, 3, 5]))


def repeated(flag, keys):
    return [argument for key in keys for argument in (flag, ",".join(key))]


def findings(result):
    """A Unique result in the shape that naive.unique gives."""
    counts = ("result", "records", "anomalous_records", "duplicate_groups")
    groups = [
        {name: group[name] for name in ("key", "count", "differing_fields")}
        | {"rows": [(row["file"], row["row"], row.get("line")) for row in group["rows"]]}
        for group in result["groups"]
    ]
    return {name: result[name] for name in counts} | {"groups": groups}


def assert_agrees(run, expected):
    assert run.status == any(check["result"] == "failed" for check in expected), run.stderr
    assert [findings(result) for result in run.checks] == expected


def read_failed_rows(path):
    """Gives the rows with every value as text."""
    if path.suffix == ".parquet":
        rows = pq.read_table(path).to_pylist()
    elif path.suffix == ".jsonl":
        rows = map(json.loads, path.read_bytes().splitlines())
    else:
        with path.open(newline="", encoding="utf-8") as file:
            rows = [{name: row[name] or None for name in row} for row in csv.DictReader(file)]
    return [{name: naive.as_text(value) for name, value in row.items()} for row in rows]


@seeds(len(SIZES))
@pytest.mark.parametrize("nulls", NULL_MODES)
def test_unique_checks_that_share_a_scan(keyproof, rng, table, nulls, seed):
    files, rows = table(SIZES[seed])
    keys = [[name] for name in SCHEMA.names] + [rng.sample(SCHEMA.names, n) for n in (2, 3, 5)]
    run = keyproof.check(*files, *repeated("--unique", keys), "--nulls", nulls)
    assert_agrees(run, [naive.unique(rows, key, nulls=nulls) for key in keys])


@seeds(4)
def test_any_number_of_examples(keyproof, rng, table, seed):
    files, rows = table(3000)
    key, limit = random_key(rng), (0, 1, 37, 5000)[seed]
    run = keyproof.check(*files, "--unique", ",".join(key), "--examples", limit)
    assert_agrees(run, [naive.unique(rows, key, group_limit=limit)])


@seeds(7)
def test_normalized_keys(keyproof, table, seed):
    files, rows = table(600)
    steps = [step for bit, step in enumerate(NORMALIZATIONS) if (seed + 1) >> bit & 1]
    keys = [["label"], ["small", "label"]]
    run = keyproof.check(*files, *repeated("--unique", keys), "--normalize", ",".join(steps))
    assert_agrees(run, [naive.unique(rows, key, normalize=steps) for key in keys])


def test_thread_count_changes_nothing_in_a_large_table(keyproof, table):
    files, rows = table(90_000)
    keys = [["wide"], ["text"], ["small", "code"], ["small"]]
    expected = [naive.unique(rows, key) for key in keys]
    for threads in (1, 2, 7):
        run = keyproof.check(*files, *repeated("--unique", keys), "--threads", threads)
        assert_agrees(run, expected)


@seeds(2)
def test_coverage_passes_up_to_the_share_of_unique_rows(keyproof, rng, table, seed):
    files, rows = table(rng.choice([200, 1000, 1777]))
    anomalous = naive.unique(rows, ["wide", "small"])["anomalous_records"]
    step = Decimal("0.000001")
    share = (Decimal(len(rows) - anomalous) / len(rows)).quantize(step, ROUND_FLOOR)
    for coverage, result in ((share, "passed"), (share + step, "failed")):
        found = keyproof.check(*files, "--unique", "wide,small", "--coverage", coverage).only
        assert (found["result"], found["anomalous_records"]) == (result, anomalous)


@seeds(4)
def test_duplicates_lists_every_group_with_every_row(keyproof, rng, table, seed):
    files, rows = table(rng.choice(SIZES[3:]))
    key = random_key(rng)
    run = keyproof("duplicates", *files, "--key", ",".join(key), "--format", "json")
    assert findings(run.only) == naive.unique(rows, key, group_limit=None, row_limit=None)


@seeds(3)
@pytest.mark.parametrize("output_format", FORMATS)
def test_failed_rows_are_those_counted(keyproof, rng, table, tmp_path, output_format, seed):
    files, rows = table(rng.choice(SIZES[3:]))
    key, nulls = random_key(rng), NULL_MODES[seed]
    output = tmp_path / f"failed.{output_format}"
    run = keyproof.check(
        *files, "--primary-key", ",".join(key), "--nulls", nulls, "--failed-rows", output
    )
    unique_name, not_null_name = (result["name"] for result in run.checks)

    source = {(row.file, str(row.number)): row for row in rows}
    groups, null_rows = {}, []
    for failed in read_failed_rows(output):
        assert list(failed) == ["_check", "_group", "_file", "_row", *SCHEMA.names]
        row = source[failed["_file"], failed["_row"]]
        assert list(failed.values())[4:] == list(map(naive.as_text, row.values.values()))
        if failed["_check"] == unique_name:
            groups.setdefault(failed["_group"], []).append(row)
        else:
            assert failed["_check"] == not_null_name
            null_rows.append(row)

    def places(some_rows):
        return sorted((row.file, row.number) for row in some_rows)

    _, expected_groups = naive.group_rows(rows, key, nulls=nulls)
    assert sorted(map(places, groups.values())) == sorted(map(places, expected_groups))
    assert places(null_rows) == places(naive.rows_with_null(rows, key))


@seeds(4)
def test_not_null(keyproof, rng, table, seed):
    files, rows = table(rng.choice(SIZES))
    keys = [rng.sample(SCHEMA.names, n) for n in (1, 2, 5)]
    run = keyproof.check(*files, *repeated("--not-null", keys))
    counts = [len(naive.rows_with_null(rows, key)) for key in keys]
    assert [(found["records"], found["anomalous_records"]) for found in run.checks] == [
        (len(rows), count) for count in counts
    ]
    assert run.status == any(counts)


@pytest.mark.parametrize("size", [1, 400, 7000, 40_000])
def test_distinct_count_is_exact_near_the_threshold(keyproof, rng, table, size):
    files, rows = table(size)
    arguments, expected = [], []
    for field in SCHEMA.names:
        count = naive.distinct_count(rows, field)
        for symbol, holds in COMPARISONS.items():
            value = max(0, count + rng.randint(-1, 1))
            arguments += ["--distinct-count", f"{field} {symbol} {value}"]
            expected.append((count, True, "passed" if holds(count, value) else "failed"))
    run = keyproof.check(*files, *arguments)
    assert [(c["distinct_count"], c["exact"], c["result"]) for c in run.checks] == expected


def test_distinct_estimate_is_close_and_the_same_on_every_run(keyproof, write, rng, file_format):
    values = [f"v{rng.randrange(150_000)}" for _ in range(200_000)]
    path = write(f"values.{file_format}", b"")
    if file_format == "parquet":
        pq.write_table(pa.table({"v": values}), path, row_group_size=30_000)
    elif file_format == "csv":
        path.write_text("\n".join(["v", *values]))
    else:
        path.write_text("".join(f'{{"v": "{value}"}}\n' for value in values))

    first, second = (
        keyproof.check(path, "--distinct-count", "v > 5", "--threads", threads).only
        for threads in (1, 3)
    )
    assert first == second
    assert not first["exact"]
    assert first["distinct_count"] == pytest.approx(len(set(values)), rel=4 * 0.005)
