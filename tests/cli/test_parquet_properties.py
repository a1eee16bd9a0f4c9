"""On random Parquet files, every answer is the one that pyarrow's and DuckDB's readings give.

KEYPROOF_SEEDS=500 tries that many files of each writer.
"""

import json
import os
import random
from collections import Counter

import naive
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from random_parquet import PER_SECOND, WRITERS, connect
from random_tables import Row

SEEDS = range(int(os.environ.get("KEYPROOF_SEEDS", 20)))


NOT_IN_SPARK = ["time32", "time64", "duration", "uuid", "fixed_size_binary[12]", "decimal256"]


def has_any(field, words):
    return any(word in str(field.type) for word in words)


def values_of(array, as_key):
    """Hashable values, whatever the unit or width. As keys, zeros match and maps have no order."""
    array = getattr(array, "storage", array)
    kind = array.type
    if pa.types.is_struct(kind):
        values = zip(*(values_of(member, as_key) for member in array.flatten()), strict=True)
    elif pa.types.is_nested(kind):
        items, ends = values_of(array.values, as_key), array.offsets.to_pylist()
        collect = frozenset if as_key and pa.types.is_map(kind) else tuple
        values = (collect(items[start:end]) for start, end in zip(ends, ends[1:], strict=False))
    elif pa.types.is_temporal(kind):
        is_scaled = pa.types.is_timestamp(kind) or pa.types.is_time(kind)
        scale = 10**9 // PER_SECOND[kind.unit] if is_scaled else 1
        values = (scale * (x or 0) for x in array.view(f"int{kind.bit_width}").to_pylist())
    elif pa.types.is_floating(kind):
        values = (repr(0.0 if as_key and x == 0 else x) for x in array.to_pylist())
    else:
        values = array.to_pylist()
    return [
        x if is_there else None
        for x, is_there in zip(values, array.is_valid().to_pylist(), strict=True)
    ]


def rows_of(path, as_key):
    table = pq.ParquetFile(path).read()
    columns = [
        [x for part in column.chunks for x in values_of(part, as_key)] for column in table.columns
    ]
    return [
        Row(path.name, number, None, dict(zip(table.column_names, cells, strict=True)))
        for number, cells in enumerate(zip(*columns, strict=True), 1)
    ]


def random_filter(rng, field, rows):
    """Its text, and the rows that it keeps."""
    name, step = field.name, rng.choice([2, 3, 50])
    present = [row for row in rows if row.values[name] is not None]
    filters = {
        "true": rows,
        f"n % {step} = 1": rows[::step],
        f"{name} is not null": present,
    }
    if present and (pa.types.is_integer(field.type) or pa.types.is_decimal128(field.type)):
        least = rng.choice(present).values[name]
        digits = f"{least:f}" if pa.types.is_decimal(field.type) else least
        filters = {f"{name} >= {digits}": [row for row in present if row.values[name] >= least]}
    elif isinstance(field.type, pa.ListType) and not has_any(field, NOT_IN_SPARK):
        filters[f"size({name}) > 1"] = [row for row in present if len(row.values[name]) > 1]
    return rng.choice([*filters.items()])


def assert_shown_rightly(result, schema, rows):
    for shown in (row for group in result["groups"] for row in group["rows"]):
        for name, text in shown["values"].items():
            value, kind = rows[shown["row"] - 1].values[name], schema.field(name).type
            is_plain = value is None or pa.types.is_integer(kind) or kind == pa.string()
            assert text == naive.as_text(value) if is_plain else text is not None


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize("seed", SEEDS)
def test_random_files(keyproof, write, tmp_path, writer, seed):
    rng = random.Random(f"{writer} {seed}")
    source, copy = tmp_path / "t.parquet", tmp_path / "failed.parquet"
    plain = tmp_path / "plain.parquet"
    WRITERS[writer](rng, source, plain)
    schema, rows = pq.read_schema(source), rows_of(plain, as_key=True)
    names = schema.names[1:]
    keys = [[name] for name in names] + [rng.sample(names, 2)]
    filters = [("true", rows)] * 4 + [
        random_filter(rng, schema.field(name), rows) for name in names
    ]
    plans = [*zip(keys[:4] + rng.choices(keys, k=4), filters, strict=True)]
    checks = [{"rule": "unique", "fields": key, "filter": text} for key, (text, _) in plans]
    checks += [{"rule": "notNull", "fields": [name]} for name in names]
    write("checks.json", json.dumps([x | {"name": f"k{n}"} for n, x in enumerate(checks)]))

    run = keyproof.check(source.name, "-c", "checks.json", f"--threads={rng.randint(1, 3)}")
    assert run.report["errors"] == []
    failing = []
    for result, (key, (_, kept)) in zip(run.checks, plans, strict=False):
        count, groups = naive.group_rows(kept, key)
        failing.append([row.number for group in groups for row in group])
        assert (result["records"], result["duplicate_groups"]) == (count, len(groups))
        assert [(x["count"], [row["row"] for row in x["rows"]]) for x in result["groups"]] == [
            (len(group), [row.number for row in group[:10]]) for group in groups[:10]
        ]
        assert_shown_rightly(result, schema, rows)
    failing += [[row.number for row in naive.rows_with_null(rows, [name])] for name in names]
    assert [result["anomalous_records"] for result in run.checks] == [*map(len, failing)]
    assert run.status == any(failing)

    # One check's failed rows may be few and far apart, unlike those of all.
    only = rng.choice([number for number, found in enumerate(failing) if found] or [0])
    run = keyproof.check(
        source.name, "-c", "checks.json", f"--only=k{only}", f"--failed-rows={copy}"
    )
    assert run.status == bool(failing[only]), run.stderr
    exact, written = rows_of(plain, as_key=False), rows_of(copy, as_key=False)
    assert sorted(row.values["_row"] for row in written) == sorted(failing[only])
    for row in written:
        assert {name: row.values[name] for name in schema.names} == exact[
            row.values["_row"] - 1
        ].values
    assert_duckdb_agrees(source, copy, schema, rows, failing[only])


def assert_duckdb_agrees(source, copy, schema, rows, failing):
    """It rounds big decimals, shows JSON unlike strings, and reads split streams only of floats."""
    chunks = map(
        pq.read_metadata(source).row_group(0).column, range(len(pq.read_metadata(source).schema))
    )
    split = {x.path_in_schema.split(".")[0] for x in chunks if "BYTE_STREAM_SPLIT" in x.encodings}
    names = [
        x.name for x in schema if not has_any(x, ["decimal256", "json"]) and x.name not in split
    ]
    with connect() as database:
        cells = ", ".join(["1", *(f"{name}::VARCHAR" for name in names)])
        read = [
            database.sql(f"SELECT {cells} FROM '{x}'{order}").fetchall()
            for x, order in [(source, ""), (copy, " ORDER BY n")]
        ]
        assert read[1] == [read[0][number - 1] for number in sorted(failing)]
        for name in names:
            # It tells maps apart by their order, and cuts the nanoseconds of some types.
            if not has_any(schema.field(name), ["map<", "[ns"]):
                counts = database.sql(f"SELECT count(*) FROM '{source}' GROUP BY {name}").fetchall()
                expected = Counter(row.values[name] for row in rows).values()
                assert sorted(count for (count,) in counts) == sorted(expected)
