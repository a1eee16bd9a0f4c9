"""Checks on Spark give the local engine's answers. Starting Spark is slow, so each run has many."""

import bz2
import gzip
import json
import lzma
from datetime import date, datetime
from decimal import Decimal

import handmade_avro as avro
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from archives import zipped

from .table import write_table

pytestmark = pytest.mark.spark

ANSWER = ["name", "result", "records", "anomalous_records", "duplicate_groups", "distinct_count"]


def unique(container, *fields, **more):
    return {"rule": "unique", "container": container, "fields": fields} | more


def kept_by(container, field, *filters):
    return [
        {"rule": "notNull", "container": container, "fields": [field], "filter": text}
        for text in filters
    ]


def distinct(container, field, value):
    properties = {"comparison": "eq", "value": value}
    return {
        "rule": "distinctCount",
        "container": container,
        "fields": [field],
        "properties": properties,
    }


def answer(check):
    message = None if check["result"] == "error" else check["message"]
    return {key: check.get(key) for key in ANSWER} | {"message": message}


@pytest.fixture
def compare(keyproof, write):
    """Runs the checks on both engines, holds their answers equal, and gives both runs."""

    def run_both(place, containers, checks, *flags, errors=0):
        named = [{"name": f"{n} {json.dumps(check)}"} | check for n, check in enumerate(checks)]
        write("checks.json", json.dumps({"containers": containers, "checks": named}))
        local = keyproof.check("-c", "checks.json")
        spark = keyproof.check("-c", "checks.json", *place, *flags)
        assert list(map(answer, spark.checks)) == list(map(answer, local.checks)), spark.stderr
        assert [check["result"] for check in local.checks].count("error") == errors, local.stderr
        assert spark.status == local.status
        return local, spark

    return run_both


@pytest.fixture
def on_connect(compare, connect_url):
    def run_both(containers, checks, errors=0):
        place = ["--remote", connect_url]
        return compare(place, containers, checks, "--examples", 0, errors=errors)[1]

    return run_both


def test_a_standalone_cluster_counts_shows_and_writes_rows(
    compare, master_url, spark_folder, write, tmp_path
):
    rows = "".join(f'{n % 298},"n, {n}"\n' for n in range(300))
    write("sales/day=1/a b.csv", f"id,note\n{rows}")
    write("sales/day=2%2F3/b.csv", "id,note\n007,\n0,x\n")
    local, spark = compare(
        ["--engine", "spark", "--master", master_url],
        {"sales": {"path": "sales"}},
        [
            unique("sales", "id"),
            *kept_by("sales", "note", "day = '2/3'"),
            distinct("sales", "id", 299),
        ],
        *["--failed-rows", "failed.parquet"],
    )

    def groups(run):
        return [
            (
                group["key"],
                group["differing_fields"],
                [(r["file"], r["row"]) for r in group["rows"]],
            )
            for group in run.checks[0]["groups"]
        ]

    assert groups(spark) == groups(local)
    assert spark.checks[2]["exact"]
    failed = pq.read_table(tmp_path / "failed.parquet", partitioning=None).to_pylist()
    assert list(failed[0]) == ["_check", "_group", "_file", "_row", "id", "note", "day"]
    assert sorted((r["_check"][0], r["_group"], r["_row"], r["id"], r["day"]) for r in failed) == [
        ("0", 1, 1, "0", "1"),
        ("0", 1, 2, "0", "2/3"),
        ("0", 1, 299, "0", "1"),
        ("0", 2, 2, "1", "1"),
        ("0", 2, 300, "1", "1"),
        ("1", None, 1, "007", "2/3"),
    ]
    assert {log.parts[-4] for log in spark_folder.glob("worker-*/*/*/stderr")} == {
        "worker-1",
        "worker-2",
    }


def test_typed_keys_and_filters(on_connect, tmp_path):
    write_table(tmp_path / "t.parquet")
    elements = {"properties": {"is_element_context": True}}
    self = "{{_qualytics_self}}"
    on_connect(
        {"t": {"path": "t.parquet"}},
        [
            unique("t", "ratio", "flag"),
            unique("t", "attrs", "addr"),
            unique("t", "addr.city", "ts", nulls="skip-any"),
            unique("t", "name", normalize=["trim", "casefold", "nfc"]),
            unique("t", "tags", **elements),
            distinct("t", "big", 3),
            *kept_by(
                "t",
                "n",
                "name IN ('O\\'Brien', 'back\\\\slash', '$\\{x}') OR name ILIKE '50!%' ESCAPE '!'",
                "price * 1.5 > wide AND day + INTERVAL 1 MONTH > DATE '2024-01-01' OR ratio = -0.0",
                "exists(tags, t -> t = 'red') AND addr.zip = 7 OR timestampdiff(DAY, ntz, ts) > 9",
                f"id IN (SELECT max(id) FROM {self} GROUP BY status HAVING count(*) > 5)",
                f"id IN (SELECT id FROM (SELECT id, row_number() OVER (PARTITION BY flag ORDER BY "
                f"tiny) r FROM {self}) WHERE r = 2)",
                "10 / n > 1",
            ),
        ],
        errors=1,
    )


def test_parquet_files_widen_or_name_both(on_connect, write_parquet):
    write_parquet(
        "p/a.parquet", {"id": pa.array([1, 2], pa.int32()), "v": [1, 2], "z": [[0.0, -0.0], []]}
    )
    write_parquet("p/b[1].parquet", {"ID": [Decimal("1.0"), Decimal("2.5")], "v": ["1", "x"]})
    write_parquet("q/a.parquet", {"at": [date(2024, 1, 1)]})
    write_parquet("q/b.parquet", {"at": [datetime(2024, 1, 1), datetime(2024, 1, 1, 5)]})
    run = on_connect(
        {"p": {"path": "p"}, "q": {"path": "q/*.parquet"}},
        [
            unique("p", "v"),
            unique("p", "id"),
            unique("p", "z", properties={"is_element_context": True}),
            unique("q", "at"),
        ],
        errors=1,
    )
    assert "bigint in p/a.parquet but string in p/b[1].parquet" in run.checks[0]["message"]


def test_csv_keeps_its_grammar(on_connect, write):
    write("mixed/a.csv", '\ufeffReport\r\n\r\nid;v\r\n007;5" nail\r\n  \r\n"7";""\r\n;\r\n7;NA\r\n')
    write("mixed/b.csv.gz", gzip.compress(b'V, id\n"a,\n""b", 7.0\n"a,\n""b", "007"\n'))
    write("mixed/c.csv", "")
    write("wide.tsv", "id\tv\r\n\u010a\t1\r\n\u010a\t2\r\n".encode("utf-16"))
    write("one.csv", "id\n1\n\n\n2\n\n\n")
    write("latin.csv", b'id,v\n\xe9,"a\\"b",\n\xc9,"a\\"b",\n')
    run = on_connect(
        {
            "mixed": {"path": "mixed", "null_values": ["NA"]},
            "one": {"path": "one.csv"},
            "wide": {"path": "wide.tsv", "encoding": "utf-16"},
            "latin": {"path": "latin.csv", "encoding": "latin1", "escape": "\\"},
        },
        [
            unique("mixed", "id"),
            unique("mixed", "v"),
            unique("one", "id"),
            unique("wide", "id"),
            unique("latin", "id", normalize=["casefold"], filter="v = 'a\"b'"),
        ],
    )
    assert "skipped as a title" in str(run.report["warnings"])


def test_malformed_text_is_an_error_with_its_place(on_connect, write):
    write("short.csv", "id,v\n1,a\n2\n3,c\n")
    write("open.csv", 'id,v\n1,a\n2,"b\n3,c\n')
    write("bytes.csv", b"id,v\n1,a\n\xff,b\n")
    write("cut.jsonl", '{"id": 1}\n{"id": 2} {"id":\n')
    places = {
        "short.csv": "line 3: '2' is not a row of 2 cells",
        "open.csv": "row 2: '2,\"b' is not a row",
        "bytes.csv": "line 3: the text is not valid UTF-8",
        "cut.jsonl": "line 2: ",
    }
    run = on_connect(
        {name: {"path": name} for name in places}, [unique(name, "id") for name in places], errors=4
    )
    for check, (name, place) in zip(run.checks, places.items(), strict=True):
        assert f"{name}, {place}" in check["message"]


@pytest.mark.parametrize(("ending", "codec"), [("zst", "zstd"), ("gz", "gzip")])
def test_a_cut_last_frame_does_not_hide_its_duplicate(on_connect, write, ending, codec):
    first, last = (
        pa.compress(rows, codec, asbytes=True) for rows in (b'{"id": 1}\n', b'{"id": 1}\n' * 9)
    )
    sizes = [1, 5, 12, len(last) - 1, len(last)]
    names = [f"{size}.jsonl.{ending}" for size in sizes]
    for name, size in zip(names, sizes, strict=True):
        write(name, first + last[:size])
    run = on_connect(
        {name: {"path": name} for name in names}, [unique(name, "id") for name in names], errors=4
    )
    assert run.checks[-1]["anomalous_records"] == 10


def test_files_that_spark_would_misread_are_refused(keyproof, connect_url, write):
    rows = b"id\n1\n1\n"
    files = {
        "t.csv.bz2": (bz2.compress(rows), "can't be trusted to unpack"),
        "t.csv.xz": (lzma.compress(rows), "can't be trusted to unpack"),
        "t.zip": (zipped({"a.csv": rows}), "opens no zip archive"),
        "t.avro": (avro.file("long", [avro.long(1)]), "is not Parquet, CSV or JSON"),
        "t.csv": (b"ARROW1\0\0", "is Feather"),
    }
    for name, (content, _) in files.items():
        write(name, content)
    containers = {name: {"path": name} for name in files}
    checks = [unique(name, "id") for name in files]
    write("checks.json", json.dumps({"containers": containers, "checks": checks}))
    run = keyproof.check("-c", "checks.json", "--remote", connect_url)
    for check, (_, message) in zip(run.checks, files.values(), strict=True):
        assert message in check["message"]


def test_zstd_at_an_address_is_refused(keyproof, connect_url, write, tmp_path):
    write("a.csv.zst", pa.compress(b"id\n1\n", "zstd", asbytes=True))
    run = keyproof.check(f"file://{tmp_path}/a.csv.zst", "--unique", "id", "--remote", connect_url)
    assert run.status == 2
    assert "a.csv.zst is cut short; give a path" in run.checks[0]["message"]


def test_cells_take_types_from_their_use_or_a_declaration(on_connect, write):
    write(
        "c.csv",
        "id,price,cost,day,at,bad\n"
        "1,1000.0000000000000000000000000000000000000001,3,2024-06-01,2024-01-01T01:00+01:00,1\n"
        "01.0,1e3, 4.50 ,2024-6-2 10:00:00,2024-01-01,N/A\n"
        "2,-1e50,,2023-12-31,2024-01-01 00:00:00.000000001,1.5\n"
        "+2,999.99,1e1,,2024-01-01 00:00:00.0Z,\n",
    )
    types = {"id": "bigint", "at": "timestamp"}
    run = on_connect(
        {"c": {"path": "c.csv", "types": types}, "d": {"path": "c.csv", "types": {"bad": "int"}}},
        [
            unique("d", "bad"),
            *kept_by("c", "day", "bad > 0", "price > 1000", "price <= 1000 AND id = 2"),
            *kept_by("c", "cost", "day >= '2024-06-01' AND cost * 2 > 8"),
            unique("c", "id"),
            unique("c", "at"),
        ],
        errors=2,
    )
    assert "c.csv, row 2: the value 'N/A' of the column 'bad'" in run.checks[0]["message"]
    assert "the column 'bad' has 'N/A', which is not a number" in run.checks[1]["message"]


def test_json_values_compare_as_they_do_locally(on_connect, write):
    write(
        "j.jsonl",
        '{"id": 1, "big": 90000000000000000001, "who": {"a": 1, "b": [2]}, "n": 1}\n\n'
        '{"id": "1", "big": 90000000000000000002, "who": {"b": [2.0], "a": 1, "c": null}, "n": 2}\n'
        '{"id": 1.0, "big": 0.5, "who": null, "n": 3}\n'
        '{"id": "1.0", "big": 5e-1}\n'
        '{"id": 1e-4}\n{"id": "0.0001"}\n{"id": 1e-7}\n{"id": "1e-7"}\n',
    )
    write("none.json", "[]")
    write("array.json", '[\n {"id": 1e3},\n {"id": 1000},\n {"id": null}\n]\n')
    on_connect(
        {"j": {"path": "j.jsonl"}, "array": {"path": "array.json"}, "none": {"path": "none.json"}},
        [
            unique("j", "id"),
            unique("j", "big"),
            unique("j", "who"),
            *kept_by("j", "who.a", "n >= 2"),
            unique("array", "id"),
            unique("none", "id"),
        ],
    )


def test_names_that_spark_reserves_are_plain_columns(on_connect, write, write_parquet):
    write("a.jsonl", '{"id": 1, "_metadata": {"v": 1}, "_corrupt_record": "x"}\n{"id": 1}\n')
    write_parquet("b.parquet", {"id": [1, 1], "_metadata": ["a", "b"]})
    on_connect(
        {"a": {"path": "a.jsonl"}, "b": {"path": "b.parquet"}},
        kept_by("a", "id", "_corrupt_record = 'x' AND _metadata.v = 1")
        + kept_by("b", "id", "_metadata = 'a'"),
    )
