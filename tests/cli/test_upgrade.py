"""Rows of every type are still known after an upgrade, by what the first release stored of them.

To write that state again, with the release's binary:

    KEYPROOF=path/to/it RECORD_STATE=1 pytest tests/cli/test_upgrade.py -k record
"""

import json
import math
import os
import sqlite3
from contextlib import closing
from decimal import Decimal
from uuid import UUID

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from conftest import ROOT
from projects import Project, restore, shape
from servers import Server

STORED = ROOT / "tests/upgrade/every-type.sql"
BASELINE = ROOT / "tests/upgrade/every-type.jsonl"
NANOS = 1_700_000_000_123_456_789
TEXTS = ["", " a", "NULL", "it's, [x]", 'q"\\/\n\x01\x7fé']

# Two values of each. They repeat, so each is also a key in the baseline.
EXACT = {
    **{f"int{n}": (pa.type_for_alias(f"int{n}"), -(2 ** (n - 1)), 1) for n in (8, 16, 32, 64)},
    **{f"uint{n}": (pa.type_for_alias(f"uint{n}"), 2**n - 1, 1) for n in (8, 16, 32, 64)},
    "bool": (pa.bool_(), True, False),
    "half": (pa.float16(), 0.1, -65504.0),
    "float": (pa.float32(), 0.1, 1e16),
    "double": (pa.float64(), 1e21, 1.5e-7),
    "edges": (pa.float64(), 5e-324, 2.0**-44),
    "endless": (pa.float64(), math.nan, -math.inf),
    "fraction": (pa.decimal128(2, 2), Decimal("-0.05"), Decimal("0.50")),
    "decimal9": (pa.decimal128(9, 2), Decimal("256.00"), Decimal("-1.50")),
    "decimal18": (pa.decimal128(18, 0), Decimal(10**17), Decimal(1)),
    "decimal38": (pa.decimal128(38, 3), Decimal("1" + "0" * 30 + ".100"), Decimal("-1")),
    "date": (pa.date32(), -800_000, 2**31 - 1),
    "time_ms": (pa.time32("ms"), 1999, 256),
    "time_us": (pa.time64("us"), 86_399_999_999, 0),
    "stamp_ms": (pa.timestamp("ms"), -1, 256),
    "stamp_us": (pa.timestamp("us"), 2**63 - 1, -(10**17)),
    "stamp_ns": (pa.timestamp("ns"), NANOS, -1),
    "zoned_us": (pa.timestamp("us", "Asia/Tokyo"), 1, -(10**16)),
    "duration": (pa.duration("ms"), 5, -1),
    "text": (pa.string(), TEXTS[3], TEXTS[4]),
    "bytes": (pa.binary(), b"\xff\0'a", b""),
    "uuid": (pa.uuid(), UUID(int=2**127 + 10).bytes, UUID(int=256).bytes),
    "texts": (pa.list_(pa.string()), TEXTS, [None]),
    "struct": (pa.struct({"it's": pa.string(), "n": pa.int8()}), ("a=b", None), (None, 1)),
}
MISREAD = {
    "zoned_ns": (pa.timestamp("ns", "UTC"), NANOS, -1999),
    "ends_ns": (pa.timestamp("ns"), 2**63 - 1, 1 - 2**63),
    "time_ns": (pa.time64("ns"), 1999, 86_399_999_999_999),
    "decimal40": (pa.decimal256(40, 2), Decimal(2), Decimal("-" + "9" * 30 + ".01")),
    "decimal76": (pa.decimal256(76, 0), Decimal(10**70 + 1), Decimal(-3)),
}
WRITTEN_BY_DUCKDB = {
    "interval": ("interval '14 months 1 day 3.5 seconds'", "interval '100 hours'"),
    "time_utc": ("timetz '10:00:00.5+02'", "timetz '00:00:00+00'"),
    "variant": ("{'b': [1.5, null], 'a': 'x, y'}::variant", "7::variant"),
    "geometry": ("'POINT Z (1 2.5 3)'::geometry", "'MULTIPOINT (EMPTY, 1 2)'::geometry"),
}
# Folders of two files, whose column has these types.
MIXED = {
    "decimals": (pa.decimal128(6, 2), pa.decimal128(38, 0)),
    "zones": (pa.timestamp("ns"), pa.timestamp("us", "UTC")),
    "cut": (pa.timestamp("ns"), pa.timestamp("ns", "UTC")),
}
PATHS = {name: f"{name}.parquet" for name in ("exact", "misread", "int96", "legacy", "others")}
PATHS |= {name: name for name in MIXED} | {"fractions": "fractions.jsonl"}
TABLES = list(PATHS)


def in_every_shape(types, step):
    """Each type alone, in a list, and as the keys of a map; `step` -1 exchanges the rows."""
    columns = {}
    for name, (kind, *pair) in types.items():
        values = pa.array(pair[::step] * 2, kind)
        columns[name] = values
        columns[f"{name}_list"] = pa.ListArray.from_arrays(range(5), values)
        if name not in ("half", "endless"):
            twice = pa.concat_arrays([values, values])
            numbers = pa.array([1, None] * 4, pa.int16())
            columns[f"{name}_map"] = pa.MapArray.from_arrays(range(0, 9, 2), twice, numbers)
    return columns


def write_tables(folder, step=1):
    """No column but those under test tells the rows apart, and `gap` is NULL in all."""
    folder.mkdir(exist_ok=True)
    common = {"externalId": list("abcd"), "serial": ["s"] * 4, "gap": pa.nulls(4, pa.string())}
    old = {
        "day": (pa.date32(), -719_164, -141_428),
        "at": (pa.timestamp("us", "UTC"), -(10**17), 0),
    }
    tables = {
        "exact": (EXACT, {}),
        "misread": (MISREAD, {}),
        "int96": ({"at": (pa.timestamp("ns"), NANOS, -1999)}, {}),
        "legacy": (old, {"org.apache.spark.version": "2.4.8"}),
    }
    for name, (types, metadata) in tables.items():
        table = pa.table(common | in_every_shape(types, step), metadata=metadata)
        path = folder / f"{name}.parquet"
        pq.write_table(table, path, use_deprecated_int96_timestamps=name == "int96")
    for name, types in MIXED.items():
        (folder / name).mkdir(exist_ok=True)
        for half, kind in enumerate(types):
            table = pa.table(common | {"x": pa.array([1000, 2000][::step] * 2, kind)})
            pq.write_table(table.slice(2 * half, 2), folder / name / f"{half}.parquet")
    fractions = ["0.10000000000000001", "[1234567890.123456789]"][::step] * 2
    (folder / "fractions.jsonl").write_text(
        "".join(
            f'{{"externalId": "{name}", "serial": "s", "gap": null, "x": {number}}}\n'
            for name, number in zip("abcd", fractions, strict=True)
        )
    )
    cells = ", ".join(
        f'if(range % 2 = 0, {", ".join(pair[::step])}) AS "{name}"'
        for name, pair in WRITTEN_BY_DUCKDB.items()
    )
    duckdb.execute(
        "COPY (SELECT chr(97 + range::INT) AS externalId, 's' AS serial, NULL::VARCHAR AS gap, "
        f"{cells} FROM range(4)) TO '{folder}/others.parquet'"
    )


def run_workflows(project):
    """How many records each posted, of the four that it found."""
    results = [project.run(name=f"dq-{name}-uniqueness").report for name in TABLES]
    assert all(own["recordsPosted"] + own["recordsSuppressed"] == 4 for own in results), results
    return [own["recordsPosted"] for own in results]


def baseline_checks():
    return [f"--unique={name}" for name in in_every_shape(EXACT, 1)]


@pytest.mark.skipif("RECORD_STATE" not in os.environ, reason="it needs the first release")
def test_record(keyproof, write, tmp_path):
    write_tables(tmp_path / "data")
    project = Project(keyproof, write)
    project.rules("".join(shape(f"serial=Once_{name}", target=name) for name in TABLES))
    for name in TABLES:
        project.view(name, source={"path": f"../data/{PATHS[name]}"}, indexes=["serial"])
    project.deploy()
    assert run_workflows(project) == [4] * len(TABLES)
    keyproof.check("data/exact.parquet", *baseline_checks(), "--write-baseline=known.jsonl")
    BASELINE.write_bytes((tmp_path / "known.jsonl").read_bytes())

    server = Server(keyproof).start()
    server.add_datastore()
    for name in TABLES:
        server.add_check(name, "notNull", ["gap"])
    server.add_check("legacy", fields=["day"])
    server.scan()
    for anomaly in server.items("anomalies"):
        server.put(f"anomalies/{anomaly['id']}", {"status": "Invalid"})
    server.stop()
    with closing(sqlite3.connect(project.state)) as database:
        database.executescript("DELETE FROM tokens")
        pragmas = [
            f"PRAGMA {name} = {database.execute(f'PRAGMA {name}').fetchone()[0]};"
            for name in ("application_id", "user_version")
        ]
        dump = "\n".join([*pragmas, *database.iterdump(), ""])
    STORED.write_text(dump.replace(str(tmp_path), "/project"))


@pytest.fixture
def upgraded(keyproof, write, tmp_path):
    write_tables(tmp_path / "data")
    project = Project(keyproof, write)
    restore(STORED, project.state, tmp_path)
    (tmp_path / "views").mkdir()  # the sources' paths lead through it
    return project


def test_unchanged_rows_stay_suppressed(upgraded):
    assert run_workflows(upgraded) == [0] * len(TABLES)


def test_changed_rows_are_reported_once(upgraded, tmp_path):
    write_tables(tmp_path / "data", step=-1)
    assert run_workflows(upgraded) == [4] * len(TABLES)
    assert run_workflows(upgraded) == [0] * len(TABLES)


def test_a_change_in_nanoseconds_alone_counts_from_now_on(project, write_parquet):
    project.view(source={"path": "../pumps.parquet"})
    project.deploy()
    for nanoseconds in (1000, 1001):
        times = pa.array([nanoseconds, 0], pa.timestamp("ns", "UTC"))
        write_parquet("pumps.parquet", {"externalId": ["a", "b"], "serial": ["s", "s"], "t": times})
        counts = project.counts()
    assert counts == (1, 1)


def test_anomalies_keep_their_identity(upgraded, keyproof):
    server = Server(keyproof).start()
    try:
        before = server.items("anomalies?archived=include")
        assert len(before) == 5 * len(TABLES) + 1
        for _ in range(2):
            assert server.scan()["result"] == "success"
            after = server.items("anomalies?archived=include")
            assert sorted((a["id"], a["status"]) for a in after) == sorted(
                (a["id"], "Invalid") for a in before
            )
        rows = {a["id"]: server.get(f"anomalies/{a['id']}/rows") for a in after}
        assert "2023-11-14 22:13:20.123456789+00" in json.dumps(rows)
    finally:
        server.stop()


def test_baseline_still_fits_and_is_written_the_same(keyproof, tmp_path):
    write_tables(tmp_path / "data")
    options = [f"--baseline={BASELINE}", "--write-baseline=again.jsonl"]
    assert keyproof.check("data/exact.parquet", *baseline_checks(), *options).status == 0
    again = (tmp_path / "again.jsonl").read_text()
    assert again.replace(', "durations": "ms"', "") == BASELINE.read_text() != again
