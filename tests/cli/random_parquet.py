"""Seeded random columns of any type, in Parquet files of any layout from pyarrow or DuckDB.

Each writer also makes a plain twin, since pyarrow fails on some of its own tiny pages, and on some
of DuckDB's deltas.
"""

import itertools
import math
import struct
from decimal import Decimal

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
FRAGMENTS = [
    "a",
    "b",
    "ab",
    " ",
    "'",
    '"',
    ",",
    "\\",
    "\n",
    "\0",
    "é",
    "語",
    "null",
    "=",
    "x" * 140,
]
REALS = [0.0, -0.0, 1.0, 0.1, 1e-5, 1e15, 1e16, 1e21, math.inf, -math.inf, math.nan]


def integer(rng, low, high):
    """Of any magnitude, and often at an end."""
    inner = rng.randint(low, high) >> rng.randrange(high.bit_length() + 1)
    return rng.choice([low, high, inner, inner, inner, inner])


def scalar_makers(rng):
    """For each type, a function that gives a random value."""

    def integers(low, high):
        return lambda: integer(rng, low, high)

    def reals(code):
        size = struct.calcsize(code)
        return lambda: rng.choice([*struct.unpack(code, rng.randbytes(size)), rng.choice(REALS)])

    def text():
        return "".join(rng.choices(FRAGMENTS, k=rng.randrange(5)))

    unit, width = rng.choice([*PER_SECOND]), rng.randint(1, 20)
    most = min(10**11 * PER_SECOND[unit], 9 * 10**18)
    time = (pa.time32 if unit in ("s", "ms") else pa.time64)(unit)
    makers = {
        pa.null(): lambda: None,
        pa.bool_(): lambda: rng.random() < 0.5,
        pa.float16(): reals("e"),
        pa.float32(): reals("f"),
        pa.float64(): reals("d"),
        pa.string(): text,
        pa.large_string(): text,
        pa.json_(): lambda: f"[{rng.randrange(99)}]",
        pa.binary(): lambda: rng.randbytes(rng.randrange(4)),
        pa.binary(width): lambda: rng.randbytes(width),
        pa.uuid(): lambda: rng.randbytes(16),
        pa.date32(): integers(-(10**6), 10**7),
        time: integers(0, 86_400 * PER_SECOND[unit] - 1),
        pa.timestamp(unit): integers(-most, most),
        pa.timestamp(unit, "UTC"): integers(-most, most),
        pa.duration(unit): integers(0, 10**9),
    }
    for bits in rng.sample([8, 16, 32, 64], 2):
        makers[pa.type_for_alias(f"int{bits}")] = integers(-(2 ** (bits - 1)), 2 ** (bits - 1) - 1)
        makers[pa.type_for_alias(f"uint{bits}")] = integers(0, 2**bits - 1)
    for precision in [rng.randint(1, 18), rng.randint(19, 38), rng.randint(39, 76)]:
        kind = (pa.decimal128 if precision <= 38 else pa.decimal256)(
            precision, rng.randint(0, precision)
        )
        makers[kind] = lambda kind=kind: Decimal(
            f"{integer(rng, 1 - 10**kind.precision, 10**kind.precision - 1)}e-{kind.scale}"
        )
    return makers


def field_for(rng, name, values):
    return pa.field(
        name, values.type, values.null_count > 0 or values.type == pa.null() or rng.random() < 0.5
    )


def random_array(rng, count, depth, is_allowed):
    share = rng.choice([0, 0, 0.1, 0.6])
    nulls = [rng.random() < share for _ in range(count)]
    shape = rng.choice(["scalar", "scalar", "list", "struct", "map"]) if depth > 0 else "scalar"
    if shape == "scalar":
        kind, make = rng.choice([x for x in scalar_makers(rng).items() if is_allowed(x[0])])
        values = [None if is_null else make() for is_null in nulls]
        return pa.array(values, getattr(kind, "storage_type", kind)).cast(kind)
    mask = pa.array(nulls, pa.bool_())
    if shape == "struct":
        members = [
            random_array(rng, count, depth - 1, is_allowed) for _ in range(rng.randint(1, 3))
        ]
        fields = [field_for(rng, f"m{number}", member) for number, member in enumerate(members)]
        return pa.StructArray.from_arrays(members, fields=fields, mask=mask)
    sizes = [0 if is_null else rng.choice([0, 1, 1, 2, 5]) for is_null in nulls]
    offsets = pa.array([0, *itertools.accumulate(sizes)], pa.int32())
    items = random_array(rng, sum(sizes), depth - 1, is_allowed)
    if shape == "list":
        return pa.ListArray.from_arrays(
            offsets, items, pa.list_(field_for(rng, "element", items)), mask=mask
        )
    keys = pa.array([key for size in sizes for key in rng.sample(range(5), size)], pa.int32())
    return pa.MapArray.from_arrays(
        offsets, keys.cast(rng.choice([pa.int32(), pa.string()])), items, mask=mask
    )


def random_table(rng, is_allowed):
    """The column `n` numbers the rows from 1. The others have from few repeats to many."""
    count = rng.choice([1, 9, 100, 100, 700, 2500])
    columns = {"n": pa.array(range(1, count + 1))}
    for number in range(4):
        variety = max(1, int(count * rng.choice([0.02, 0.3, 1])))
        pool = random_array(
            rng, variety, rng.choice([0, 0, 1, 3] if count < 999 else [0, 1]), is_allowed
        )
        places = [*range(variety), *rng.choices(range(variety), k=count - variety)]
        rng.choice([list.sort, rng.shuffle])(places)
        columns[f"c{number}"] = pool.take(places)
    return pa.table(columns, pa.schema(field_for(rng, *column) for column in columns.items()))


CODECS = ["snappy", "gzip", "brotli", "zstd", "lz4"]
ENCODINGS = {
    "BOOLEAN": ["RLE"],
    "INT32": ["DELTA_BINARY_PACKED", "BYTE_STREAM_SPLIT"],
    "INT64": ["DELTA_BINARY_PACKED", "BYTE_STREAM_SPLIT"],
    "INT96": [],
    "FLOAT": ["BYTE_STREAM_SPLIT"],
    "DOUBLE": ["BYTE_STREAM_SPLIT"],
    "BYTE_ARRAY": ["DELTA_LENGTH_BYTE_ARRAY", "DELTA_BYTE_ARRAY"],
    "FIXED_LEN_BYTE_ARRAY": ["DELTA_BYTE_ARRAY", "BYTE_STREAM_SPLIT"],
}


def write_with_pyarrow(rng, path, plain):
    table = random_table(rng, lambda kind: True)
    types = {"store_decimal_as_integer": rng.random() < 0.5}
    pq.write_table(table, plain, **types)
    chosen = {
        leaf.path: rng.choice([None, None, "PLAIN", *ENCODINGS[leaf.physical_type]])
        for leaf in pq.read_metadata(plain).schema
    }
    pq.write_table(
        table,
        path,
        use_dictionary=[leaf for leaf in chosen if chosen[leaf] is None],
        column_encoding={leaf: encoding for leaf, encoding in chosen.items() if encoding},
        dictionary_pagesize_limit=rng.choice([50, 2**20]),
        compression=rng.choice(["none", *CODECS]),
        data_page_version=rng.choice(["1.0", "2.0"]),
        data_page_size=rng.choice([1, 200, 2**20]),
        write_batch_size=rng.choice([1, 7, 1024]),
        row_group_size=len(table) // rng.choice([1, 1, 2, 9]) + 1,
        write_page_index=rng.random() < 0.5,
        write_page_checksum=rng.random() < 0.5,
        **types,
    )


def duckdb_has(kind):
    return kind != pa.float16() and not pa.types.is_decimal256(kind)


def connect():
    """It fetches no extension."""
    return duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False})


def write_with_duckdb(rng, path, plain):
    with connect() as database:
        database.register("made", random_table(rng, duckdb_has))
        database.execute(
            f"""COPY made TO '{path}' (
                PARQUET_VERSION {rng.choice(["V1", "V2"])},
                COMPRESSION {rng.choice(["uncompressed", *CODECS])},
                DICTIONARY_SIZE_LIMIT {rng.choice([0, 20, 9999])},
                ROW_GROUP_SIZE {rng.choice([2048, 9999])})"""
        )
        database.execute(
            f"COPY (FROM '{path}') TO '{plain}' (PARQUET_VERSION V1, DICTIONARY_SIZE_LIMIT 0)"
        )


WRITERS = {"pyarrow": write_with_pyarrow, "duckdb": write_with_duckdb}
