"""Seeded random tables as fastavro and Apache's avro write them, against the values given."""

import datetime
import decimal
import json
import random
from collections import Counter

import avro.datafile
import avro.io
import avro.schema
import fastavro
import pyarrow.parquet as pq
import pytest
from handmade_avro import CODECS, logical, record

EPOCH = datetime.datetime(1970, 1, 1, tzinfo=datetime.timezone.utc)


def scalars(rng, name):
    """Types, each with a maker of values."""

    def number(bits):
        return rng.randrange(-(2 ** (size := rng.randrange(bits))), 2**size)

    def amount(digits):
        return decimal.Decimal(f"{rng.randrange(1 - 10**digits, 10**digits)}e-2")

    fixed = {"type": "fixed", "name": name, "size": 13}
    return [
        ("boolean", lambda: rng.random() < 0.5),
        ("int", lambda: number(32)),
        ("long", lambda: number(64)),
        ("float", lambda: number(20) / 8),
        ("double", rng.random),
        ("string", lambda: "".join(rng.choices("ab é\0😀", k=rng.choice([0, 2, 70])))),
        ("bytes", lambda: rng.randbytes(rng.randrange(4))),
        (fixed, lambda: rng.randbytes(13)),
        ({"type": "enum", "name": name, "symbols": list("ABC")}, lambda: rng.choice("ABC")),
        (logical("int", "date"), lambda: EPOCH.date() + datetime.timedelta(number(19))),
        (logical("long", "time-micros"), lambda: datetime.time(1, 2, 3, rng.randrange(10**6))),
        (logical("long", "timestamp-millis"), lambda: EPOCH + datetime.timedelta(0, number(33))),
        (logical("long", "timestamp-micros"), lambda: EPOCH + datetime.timedelta(0, 0, number(52))),
        (logical("bytes", "decimal", precision=12, scale=2), lambda: amount(12)),
        (fixed | {"logicalType": "decimal", "precision": 28, "scale": 2}, lambda: amount(28)),
    ]


def random_type(rng, name, depth=0):
    shape = rng.choice(["scalar"] * (2 + 2 * depth) + ["array", "map", "record"])
    if shape == "scalar":
        kind, make = rng.choice(scalars(rng, name))
    elif shape == "record":
        fields = {f: random_type(rng, name + f, depth + 1) for f in "xyz"[: rng.randrange(1, 4)]}
        kind = record(name, **{field: own for field, (own, _) in fields.items()})

        def make():
            return {field: own() for field, (_, own) in fields.items()}
    else:
        item, make_item = random_type(rng, name + "i", depth + 1)
        kind = {"type": shape, "items" if shape == "array" else "values": item}

        def make():
            pairs = {f"k{key}": make_item() for key in rng.sample(range(3), rng.randrange(3))}
            return pairs if shape == "map" else list(pairs.values())

    if rng.random() < 0.5:
        return kind, make
    return rng.sample([kind, "null"], 2), lambda: make() if rng.random() < 0.8 else None


def by_fastavro(file, schema, rows, codec):
    fastavro.writer(file, schema, rows, codec=codec, sync_interval=3000)


def by_apache(file, schema, rows, codec):
    parsed = avro.schema.parse(json.dumps(schema))
    with avro.datafile.DataFileWriter(file, avro.io.DatumWriter(), parsed, codec) as writer:
        for row in rows:
            writer.append(row)


def frozen(value):
    if isinstance(value, dict):
        return frozenset((key, frozen(item)) for key, item in value.items())
    return tuple(map(frozen, value)) if isinstance(value, list) else value


WRITERS = [(by_fastavro, codec) for codec in CODECS]
WRITERS += [(by_apache, codec) for codec in ("deflate", "bzip2", "zstandard")]


@pytest.mark.parametrize(("write_rows", "codec"), WRITERS)
def test_random_tables(keyproof, tmp_path, request, write_rows, codec):
    rng = random.Random(request.node.name)
    fields = {f"c{at}": random_type(rng, f"t{at}") for at in range(25)}
    schema = record(**{name: kind for name, (kind, _) in fields.items()}, gap=["null", "int"])
    pools = {name: [make() for _ in range(400)] for name, (_, make) in fields.items()}
    rows = [{name: rng.choice(pool) for name, pool in pools.items()} for _ in range(200)]
    with (tmp_path / "t.avro").open("wb") as file:
        write_rows(file, schema, [row | {"gap": None} for row in rows], codec)

    assert keyproof.check("t.avro", "--not-null=gap", "--failed-rows=all.parquet").status == 1
    read = pq.read_table(tmp_path / "all.parquet", columns=list(fields))
    assert read.to_pylist(maps_as_pydicts="strict") == rows

    run = keyproof.check("t.avro", *(f"--unique={name}" for name in fields))
    assert len(run.checks) == len(fields)
    for check in run.checks:
        groups = Counter(frozen(row[check["fields"][0]]) for row in rows)
        assert check["anomalous_records"] == sum(size for size in groups.values() if size > 1)
