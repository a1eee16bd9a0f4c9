"""Keys of every Parquet type compare whole and exactly, or are refused by name."""

import math
import random
import re
import struct
from decimal import Decimal
from uuid import UUID

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

INSTANT = 1_700_000_000
LONG = "a shared start, longer than any inlined prefix "
POINT = pa.struct({"x": pa.string(), "y": pa.string()})


def integers(bits, signed):
    low = -(2 ** (bits - 1)) if signed else 0
    high, middle = low + 2**bits - 1, low + 2 ** (bits - 1)
    return [low, low + 1, middle - 1, middle, middle + 1, high - 1, high]


def floats(epsilon, smallest, largest):
    return [0.0, smallest, -smallest, 1.0, 1 + epsilon, largest, math.inf, -math.inf, math.nan]


def decimals(precision, scale):
    largest = 10**precision - 1
    units = {0, 1, -1, largest, largest - 1, -largest} | {n for n in [2**64] if n < largest}
    return [Decimal(f"{unit}e-{scale}") for unit in sorted(units)]


def ticks(per_second):
    return [-1, 0, 1, INSTANT * per_second, INSTANT * per_second + 1]


def times(per_second):
    return [0, 1, 2, 86_400 * per_second - 2, 86_400 * per_second - 1]


TEXTS = ["", " ", "a", "A", "a ", "a\0", "a\0b", "\u00e9", "e\u0301", "NULL", LONG, LONG + "."]
BYTES = [b"", b"\0", b"\0\0", b"\xff", b"\xfe", b"\\xFF", b"a", LONG.encode() + b"\x80"]
LISTS = [[], [None], [None, None], [0], [1], [1, None], [None, 1], [1, 2], [2, 1], [12], [1, 2, 0]]

# For each type, values that are all different, however nearly equal.
DIFFERENT = {
    **{f"int{n}": (pa.type_for_alias(f"int{n}"), integers(n, True)) for n in (8, 16, 32, 64)},
    **{f"uint{n}": (pa.type_for_alias(f"uint{n}"), integers(n, False)) for n in (8, 16, 32, 64)},
    "bool": (pa.bool_(), [False, True]),
    "float16": (pa.float16(), floats(2**-10, 2**-24, 65504.0)),
    "float": (pa.float32(), floats(2**-23, 2**-149, 3.4e38)),
    "double": (pa.float64(), floats(2**-52, 5e-324, 1.7e308)),
    **{
        f"decimal({precision},{scale})": (
            pa.decimal128(precision, scale),
            decimals(precision, scale),
        )
        for precision, scale in [(4, 1), (9, 2), (18, 6), (19, 0), (38, 0), (38, 37)]
    },
    "decimal(40,2)": (pa.decimal256(40, 2), decimals(40, 2)),
    "decimal(76,0)": (pa.decimal256(76, 0), decimals(76, 0)),
    "time-ns": (pa.time64("ns"), times(10**9)),
    "zoned-ns": (pa.timestamp("ns", "UTC"), ticks(10**9)),
    "date": (pa.date32(), [-719_162, -1, 0, 1, 2_932_896]),
    "time-ms": (pa.time32("ms"), times(10**3)),
    "time-us": (pa.time64("us"), times(10**6)),
    "timestamp-s": (pa.timestamp("s"), ticks(1)),
    "timestamp-ms": (pa.timestamp("ms"), ticks(10**3)),
    "timestamp-us": (pa.timestamp("us"), ticks(10**6)),
    "timestamp-ns": (pa.timestamp("ns"), ticks(10**9)),
    "zoned-ms": (pa.timestamp("ms", "UTC"), ticks(10**3)),
    "zoned-us": (pa.timestamp("us", "Asia/Tokyo"), ticks(10**6)),
    # The same time on the clock, before and after summer time ends.
    "zoned-repeated-hour": (pa.timestamp("s", "Europe/Paris"), [1_698_539_400, 1_698_543_000]),
    "duration": (pa.duration("ns"), ticks(10**9)),
    "string": (pa.string(), TEXTS),
    "large-string": (pa.large_string(), TEXTS),
    "dictionary": (pa.dictionary(pa.int32(), pa.string()), TEXTS),
    "json": (pa.json_(), ['{"a":1}', '{"a":2}', "null", '"null"']),
    "binary": (pa.binary(), BYTES),
    "fixed-binary": (pa.binary(3), [b"\0\0\0", b"\0\0\1", b"\1\0\0", b"\xff\xff\xff"]),
    "uuid": (pa.uuid(), [UUID(int=n).bytes for n in (0, 1, 2**64, 2**127, 2**128 - 1)]),
    "list": (pa.list_(pa.int64()), LISTS),
    "fixed-list": (pa.list_(pa.int8(), 2), [[1, 2], [2, 1], [1, None], [None, None], [0, 0]]),
    "list-of-texts": (
        pa.list_(pa.string()),
        [[], [""], ["", ""], [None], ["NULL"], ["a", "b"], ["ab"], ["a, b"], ["a", "b", ""]],
    ),
    "list-of-lists": (
        pa.list_(pa.list_(pa.int32())),
        [[], [[]], [None], [[None]], [[], []], [[1, 2]], [[1], [2]], [[1, 2], []], [[], [1, 2]]],
    ),
    "list-of-nanoseconds": (pa.list_(pa.timestamp("ns")), [[n] for n in ticks(10**9)]),
    "struct": (
        POINT,
        [("a", "bc"), ("ab", "c"), ("a", None), (None, "a"), ("a", ""), (None, None), ("", "")],
    ),
    "map": (
        pa.map_(pa.string(), pa.int32()),
        [[], [("a", 1)], [("a", 2)], [("a", None)], [("b", 1)], [("a", 1), ("b", 1)]],
    ),
    "nested": (
        pa.struct({"id": pa.uint64(), "points": pa.list_(POINT)}),
        [
            (2**64 - 1, [("a", "b")]),
            (2**64 - 2, [("a", "b")]),
            (2**64 - 1, [("a", None), (None, "b")]),
            (None, [(None, None)]),
            (None, [None]),
            (None, []),
            (None, None),
        ],
    ),
}


def group_rows(result):
    return [[row["row"] for row in group["rows"]] for group in result["groups"]]


def assert_refused(run, *mentions):
    assert (run.status, run.checks[0]["result"]) == (2, "error")
    for mention in mentions:
        assert mention in run.stderr


@pytest.mark.parametrize("name", DIFFERENT)
def test_near_values_differ_and_equal_values_match(keyproof, write_parquet, name):
    arrow_type, values = DIFFERENT[name]
    values = [*values, None]
    count = len(values)
    columns = {
        "k": pa.array(values * 2, arrow_type),
        "copy": [1] * count + [2] * count,
        "same": [0] * (2 * count),
    }
    write_parquet("t.parquet", columns, row_group_size=count + 1)

    checks = ["--unique", "k", "--unique", "same,k", "--unique", "k,copy", "--not-null", "k"]
    run = keyproof.check("t.parquet", *checks, "--distinct-count", "k > 0", "--examples", count)

    assert run.status == 1, run.stderr
    alone, with_constant, with_copy, not_null, distinct = run.checks
    pairs = [[row, row + count] for row in range(1, count + 1)]
    assert group_rows(alone) == group_rows(with_constant) == pairs
    assert all(group["differing_fields"] == ["copy"] for group in alone["groups"])
    assert len({group["key"][0] for group in alone["groups"]}) == count, "two keys look alike"
    assert (with_copy["result"], with_copy["records"]) == ("passed", 2 * count)
    assert not_null["anomalous_records"] == 2
    assert distinct["distinct_count"] == count - 1


@pytest.mark.parametrize("name", DIFFERENT)
def test_elements_compare_as_keys_do(keyproof, write_parquet, name):
    arrow_type, values = DIFFERENT[name]
    values = [*values, None]
    rows = [values, *([value, value] for value in values)]
    offsets = [sum(map(len, rows[:end])) for end in range(len(rows) + 1)]
    elements = pa.array([value for row in rows for value in row], arrow_type)
    write_parquet("t.parquet", {"k": pa.ListArray.from_arrays(offsets, elements)})
    found = keyproof.check("t.parquet", "--unique", "k", "--elements").only
    assert (found["records"], found["anomalous_records"]) == (len(rows), len(rows) - 1)


@pytest.mark.parametrize(
    ("arrow_type", "value", "shown"),
    [
        (pa.int64(), -(2**63), "-9223372036854775808"),
        (pa.uint64(), 2**64 - 1, "18446744073709551615"),
        (pa.decimal128(38, 2), Decimal("9" * 36 + ".01"), "9" * 36 + ".01"),
        (pa.bool_(), True, "true"),
        (pa.float32(), 0.1, "0.1"),
        (pa.float32(), 343126.125, "343126.125"),
        (pa.float32(), 38272568.0, "38272568.0"),
        (pa.float32(), 38272572.0, "38272572.0"),
        (pa.float32(), 123456792.0, "123456790.0"),
        (pa.float16(), 2**-12, "0.000244140625"),
        (pa.date32(), 19_782, "2024-02-29"),
        (pa.timestamp("ns"), INSTANT * 10**9 + 1, "2023-11-14 22:13:20.000000001"),
        (pa.uuid(), UUID(int=2**127 + 10).bytes, "80000000-0000-0000-0000-00000000000a"),
    ],
    ids=str,
)
def test_keys_are_shown_in_full(keyproof, write_parquet, arrow_type, value, shown):
    write_parquet("t.parquet", {"k": pa.array([value, value], arrow_type)})
    assert keyproof.check("t.parquet", "--unique", "k").only["groups"][0]["key"] == [shown]


@pytest.mark.parametrize("wrap", ["bare", "list", "struct"])
@pytest.mark.parametrize(
    ("arrow_type", "code", "sign", "nan"),
    [
        (pa.float16(), "H", 1 << 15, 0x7E00),
        (pa.float32(), "I", 1 << 31, 0x7FC0_0000),
        (pa.float64(), "Q", 1 << 63, 0x7FF8 << 48),
    ],
    ids=["float16", "float", "double"],
)
def test_zeros_match_and_nans_match(keyproof, write_parquet, arrow_type, code, sign, nan, wrap):
    bits = struct.pack(f"<5{code}", nan, nan | sign, nan | 1, 0, sign)
    values = pa.Array.from_buffers(arrow_type, 5, [None, pa.py_buffer(bits)])
    column = {
        "bare": values,
        "list": pa.ListArray.from_arrays(range(6), values),
        "struct": pa.StructArray.from_arrays([values], ["v"]),
    }[wrap]
    write_parquet("t.parquet", {"k": column}, use_dictionary=False)
    run = keyproof.check("t.parquet", "--unique", "k", "--distinct-count", "k = 2")
    assert group_rows(run.checks[0]) == [[1, 2, 3], [4, 5]]
    assert run.checks[1]["distinct_count"] == 2


@pytest.mark.parametrize(("digits", "shown"), [(15, "[0.5]"), (16, '"[.5000000000000000]"')])
def test_fractions_in_arrays_keep_their_stored_spelling(
    keyproof, write_parquet, tmp_path, digits, shown
):
    """State knows a row by it. JSON wants a zero before the point, so the second is a string."""
    arrays = pa.array([[Decimal("0.5")]] * 2, pa.list_(pa.decimal128(digits, digits)))
    write_parquet("t.parquet", {"k": arrays})
    keyproof.check("t.parquet", "--unique=k", "--failed-rows=out.jsonl")
    assert (tmp_path / "out.jsonl").read_text().endswith(f'"k": {shown}}}\n')


def test_column_of_the_null_type(keyproof, write_parquet):
    write_parquet("t.parquet", {"k": pa.nulls(3)})
    run = keyproof.check("t.parquet", "--primary-key", "k", "--distinct-count", "k = 0")
    unique, not_null, distinct = run.checks
    assert (unique["groups"][0]["key"], group_rows(unique)) == ([None], [[1, 2, 3]])
    assert (not_null["anomalous_records"], distinct["result"]) == (3, "passed")


@pytest.mark.parametrize("precision", [9, 18])
def test_decimals_stored_as_integers(keyproof, write_parquet, precision):
    values = decimals(precision, 2)
    column = pa.array([*values, values[0]], pa.decimal128(precision, 2))
    write_parquet("t.parquet", {"k": column}, store_decimal_as_integer=True)
    assert group_rows(keyproof.check("t.parquet", "--unique", "k").only) == [[1, len(column)]]


def test_int96_timestamps_from_spark_which_has_no_nanoseconds(keyproof, write_parquet):
    column = pa.array([*ticks(10**6), 0], pa.timestamp("us"))
    table = pa.table({"k": column}, metadata={"org.apache.spark.version": "3.5.1"})
    write_parquet("t.parquet", table, use_deprecated_int96_timestamps=True)
    assert group_rows(keyproof.check("t.parquet", "--unique", "k").only) == [[2, 6]]


def test_legacy_calendar_is_taken_from_the_footer(keyproof, write_parquet):
    """Julian 0001-01-01, 1000-02-29 and 1582-10-04, and the first Gregorian day."""
    footers = {
        "2.4.8": ({}, [-719_164, -354_221, -141_428, -141_427]),
        "3.5.1": ({"legacyDateTime": ""}, [-719_164, -354_221, -141_428, -141_427]),
        "3.0.0": ({}, [-719_162, -354_226, -141_438, -141_427]),
    }
    for version, (keys, days) in footers.items():
        marks = {f"org.apache.spark.{key}": v for key, v in (keys | {"version": version}).items()}
        table = pa.table({"day": pa.array(days, pa.date32())}, metadata=marks)
        write_parquet(f"d/{version}.parquet", table)
    groups = keyproof.check("d", "--unique", "day").only["groups"]
    assert [(*group["key"], group["count"]) for group in groups] == [
        (day, 3) for day in ("0001-01-01", "1000-03-01", "1582-10-04", "1582-10-15")
    ]


@pytest.mark.parametrize("kind", [pa.float32(), pa.float64()], ids=str)
def test_failed_rows_keep_the_sign_of_a_nan(keyproof, write_parquet, tmp_path, kind):
    write_parquet("t.parquet", {"k": [1, 1], "v": pa.array([-math.nan, math.nan], kind)})
    keyproof.check("t.parquet", "--unique=k", "--failed-rows=out.parquet")
    written = pq.read_table(tmp_path / "out.parquet")["v"].to_pylist()
    assert [(math.isnan(x), math.copysign(1, x)) for x in written] == [(True, -1), (True, 1)]


def test_variants_are_shown_and_kept_but_are_no_keys(keyproof, tmp_path):
    values = "({'b': [1, 2], 'a': 'x, y'}::variant), (7::variant), (NULL)"
    duckdb.execute(f"COPY (SELECT 1 AS k, v FROM (VALUES {values}) t(v)) TO '{tmp_path}/t.parquet'")
    run = keyproof.check("t.parquet", "--unique=k", "--failed-rows=out.parquet")
    shown = [row["values"]["v"] for row in run.only["groups"][0]["rows"]]
    assert shown == ["{'a': 'x, y', 'b': [1, 2]}", "7", None]
    assert duckdb.sql(f"SELECT v::VARCHAR FROM '{tmp_path}/out.parquet'").fetchall() == [
        (text,) for text in shown
    ]
    assert keyproof.check("t.parquet", "--not-null=v").only["anomalous_records"] == 1
    assert_refused(keyproof.check("t.parquet", "--unique=v"), "a variant has no defined equality")
    assert keyproof.check("t.parquet", "--unique=v", "--type=v=string").status == 0


def test_the_ends_of_nanoseconds_are_times(keyproof, write_parquet):
    last = {"at": pa.array([2**63 - 1], pa.timestamp("ns"))}
    write_parquet("t/a.parquet", last)
    write_parquet("t/b.parquet", last, use_deprecated_int96_timestamps=True)
    (group,) = keyproof.check("t", "--unique=at").only["groups"]
    assert "2262-04-11 23:47:16.854775807" in str(group["key"])


def test_durations_of_another_unit_are_not_taken_for_the_same_numbers(keyproof, write_parquet):
    for unit in ("s", "ms"):
        write_parquet(f"t/{unit}.parquet", {"d": pa.array([30, 30], pa.duration(unit))})
    assert_refused(keyproof.check("t", "--unique=d", "--filter=d < 60"), "NULL")
    assert keyproof.check("t", "--unique=d", "--filter=d IS NOT NULL").only["records"] == 4
    keyproof.check("t/s.parquet", "--unique=d", "--write-baseline=b.jsonl")
    assert keyproof.check("t/s.parquet", "--unique=d", "--baseline=b.jsonl").status == 0
    assert_refused(keyproof.check("t/ms.parquet", "--unique=d", "--baseline=b.jsonl"), "durations")


def test_the_lowest_number_of_128_bits_is_shown(keyproof, write_parquet):
    bits = (2**127).to_bytes(16, "little") * 2
    values = pa.Array.from_buffers(pa.decimal128(38, 0), 2, [None, pa.py_buffer(bits)])
    write_parquet("t.parquet", {"k": values})
    assert keyproof.check("t.parquet", "--unique=k").only["groups"][0]["key"] == [str(-(2**127))]


def test_geometry_compares_by_its_bytes(keyproof, tmp_path):
    values = "('POINT (1 2)'), ('POLYGON ((0 0, 1 1, 0 1.5, 0 0))'), ('POINT (1 2)')"
    duckdb.execute(
        f"COPY (SELECT g::geometry g FROM (VALUES {values}) t(g)) TO '{tmp_path}/t.parquet'"
    )
    (group,) = keyproof.check("t.parquet", "--unique=g").only["groups"]
    assert (group["key"], group["count"]) == (["POINT (1 2)"], 2)


@pytest.mark.parametrize("kind", [pa.string(), pa.binary()], ids=str)
def test_long_dictionary_values_count_as_plain_ones_do(keyproof, write_parquet, kind):
    """Two entries differ in case alone, and over 256 codes share the kernel's slots."""
    entries = [f"{'x' * 300}{number}" for number in range(600)] + ["X" * 300 + "0", "short", None]
    chooser = random.Random(1)
    values = [chooser.choice(entries[:3] + entries[-3:]) for _ in range(3000)] + entries * 2
    chooser.shuffle(values)
    columns = {"k": pa.array(values, kind), "n": [row % 3 for row in range(len(values))]}
    options = ["--unique=k", "--unique=n,k", "--distinct-count=k > 0", "--filter=n > 0"]
    for more in ([], ["--normalize=casefold", "--type=k=string"], ["--normalize=casefold"]):
        reports = []
        for has_dictionary in (True, False):
            write_parquet("t.parquet", columns, use_dictionary=has_dictionary)
            reports.append(keyproof.check("t.parquet", *options[: 2 if more else 4], *more).checks)
        assert reports[0] == reports[1]
        assert reports[0][0]["anomalous_records"] > 2000


def test_dotted_paths_reach_into_structs(keyproof, write_parquet):
    rows = [{"to": {"zip": code}, "n": n} for n, code in enumerate(["1", "2", "1", None])]
    write_parquet("t.parquet", {"ship": [*rows, {"to": None, "n": 4}, None]})
    run = keyproof.check("t.parquet", "--primary-key", "ship.to.zip", "--unique", "ship.n,ship.to")
    unique, not_null, composite = run.checks
    assert group_rows(unique) == [[4, 5, 6], [1, 3]]
    assert (not_null["anomalous_records"], composite["result"]) == (3, "passed")


def test_a_column_with_a_dot_in_its_name_comes_before_a_path(keyproof, write_parquet):
    write_parquet("t.parquet", {"a": [{"b": 1}, {"b": 1}], "a.b": [1, 2]})
    assert keyproof.check("t.parquet", "--unique", "a.b").only["result"] == "passed"


# The nanoseconds that many readers cut, and the options that write them.
NANOSECONDS = {
    "zoned": (pa.timestamp("ns", "UTC"), {}),
    "time": (pa.time64("ns"), {}),
    "int96": (pa.timestamp("ns"), {"use_deprecated_int96_timestamps": True}),
}


@pytest.mark.parametrize("name", NANOSECONDS)
def test_nanoseconds_count_wherever_they_are(keyproof, write_parquet, name):
    arrow_type, options = NANOSECONDS[name]
    values = pa.array([1, 2, 5000, 2], arrow_type)
    columns = {
        "at": values,
        "site": [1, 1, 1, 1],
        "event": pa.StructArray.from_arrays([values], ["at"]),
        "all": pa.ListArray.from_arrays([0, 3, 3, 3, 4], values),
    }
    write_parquet("t.parquet", columns, **options)
    keys = [f"--unique={key}" for key in ("at", "site,at", "event", "event.at")]
    *uniques, distinct = keyproof.check("t.parquet", *keys, "--distinct-count", "at = 3").checks
    assert [group_rows(result) for result in uniques] == [[[2, 4]]] * 4
    assert distinct["distinct_count"] == 3
    assert keyproof.check("t.parquet", "--unique", "all", "--elements").status == 0


def test_a_declared_timestamp_keeps_its_nanoseconds(keyproof, write_parquet):
    write_parquet("t.parquet", {"at": pa.array([1, 2, 5000, 2], pa.timestamp("ns", "UTC"))})
    run = keyproof.check("t.parquet", "--unique", "at", "--type", "at=timestamp")
    assert group_rows(run.only) == [[2, 4]]


# In each pair of columns the first values are equal, and all the others differ.
WIDENED = {
    "int32, int64": (pa.array([7, -1], pa.int32()), pa.array([7, 2**32 - 1], pa.int64())),
    "int8, uint8": (pa.array([7, -1], pa.int8()), pa.array([7, 255], pa.uint8())),
    "int64, uint64": (pa.array([7, -1], pa.int64()), pa.array([7, 2**64 - 1], pa.uint64())),
    "float, double": (pa.array([0.5, 0.1], pa.float32()), pa.array([0.5, 0.1], pa.float64())),
    "int32, double": (pa.array([7, 1], pa.int32()), pa.array([7.0, 1.25])),
    "decimal scales": (
        pa.array([Decimal("1.5"), Decimal("0.1")], pa.decimal128(4, 1)),
        pa.array([Decimal("1.500"), Decimal("0.101")], pa.decimal128(20, 3)),
    ),
    "decimals of 58 digits together": (
        pa.array([Decimal(-7), Decimal(10**37)], pa.decimal128(38, 0)),
        pa.array([Decimal(-7), Decimal("1e-20")], pa.decimal128(38, 20)),
    ),
    "int64, decimal of 50 digits": (
        pa.array([-128, 2**63 - 1]),
        pa.array([Decimal("-128.00"), Decimal(10**45)], pa.decimal256(50, 2)),
    ),
    "duration units": (pa.array([5, 6], pa.duration("s")), pa.array([5000, 6], pa.duration("ms"))),
    "durations in lists": (
        pa.array([[5], [6]], pa.list_(pa.duration("us"))),
        pa.array([[5000], [6]], pa.list_(pa.duration("ns"))),
    ),
    "time units": (pa.array([5, 6], pa.time32("ms")), pa.array([5 * 10**6, 6], pa.time64("ns"))),
    "date, nanoseconds": (
        pa.array([1, 2_932_896], pa.date32()),
        pa.array([86_400 * 10**9, 1], pa.timestamp("ns")),
    ),
    "struct members": (
        pa.array([{"a": 1, "b": None}, {"a": 2, "b": "x"}]),
        pa.array([{"c": None, "A": 1.0}, {"c": "x", "A": 2.0}]).cast(
            pa.struct({"c": pa.string(), "A": pa.int8()})
        ),
    ),
    "int64, decimal": (
        pa.array([7, 2**63 - 1]),
        pa.array([Decimal("7.00"), Decimal("7.01")], pa.decimal128(5, 2)),
    ),
    "timestamp units": (
        pa.array([5, 6], pa.timestamp("ms")),
        pa.array([5_000_000, 6_000_001], pa.timestamp("ns")),
    ),
    "time zones": (
        pa.array([5, 6], pa.timestamp("ms", "Asia/Tokyo")),
        pa.array([5000, 6001], pa.timestamp("us", "UTC")),
    ),
    "null, text": (pa.nulls(1), pa.array([None, "a"])),
    "list elements": (pa.array([[7], [-1]], pa.list_(pa.int8())), pa.array([[7], [255]])),
}


@pytest.mark.parametrize("files", ["ab", "ba"])
@pytest.mark.parametrize("name", WIDENED)
def test_types_widen_across_files(keyproof, write_parquet, name, files):
    for file, column in zip(files, WIDENED[name], strict=True):
        write_parquet(f"{file}.parquet", {"k": column})
    run = keyproof.check("a.parquet", "b.parquet", "--unique", "k")
    assert run.status == 1, run.stderr
    assert group_rows(run.only) == [[1, 1]]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (pa.array([2**53 + 1]), pa.array([float(2**53)])),
        (pa.array([7]), pa.array(["7"])),
        (pa.array([1]), pa.array([True])),
        (pa.array([7]), pa.array([[7]])),
        (pa.array([7], pa.duration("ms")), pa.array([7])),
    ],
    ids=lambda column: str(column.type),
)
def test_types_that_cannot_widen_name_both_files(keyproof, write_parquet, first, second):
    write_parquet("old.parquet", {"account": first})
    write_parquet("new.parquet", {"account": second})
    run = keyproof.check("old.parquet", "new.parquet", "--unique", "account")
    assert_refused(run, "account", "old.parquet", "new.parquet")


@pytest.mark.parametrize(
    ("first", "second", "is_settled"),
    [
        (pa.array([0], pa.timestamp("us", "UTC")), ["1970-01-01 00:00:00"], True),
        ([True], ["TRUE"], True),
        ([1.0], ["1"], True),
        ([b"a"], ["a"], True),
        (pa.array([bytes(16)], pa.uuid()), [bytes(16)], False),
        ([[1]], [[1.0]], False),
    ],
)
def test_a_suggested_type_keeps_equal_values_equal(
    keyproof, write_parquet, first, second, is_settled
):
    write_parquet("t/a.parquet", {"x": first})
    write_parquet("t/b.parquet", {"x": second})
    suggested = re.findall("--type '(.*)'", keyproof.check("t", "--unique=x").only["message"])
    statuses = [keyproof.check("t", "--unique=x", "--type", text).status for text in suggested]
    assert statuses == [1] * is_settled


def test_columns_match_by_name_across_files(keyproof, write_parquet):
    write_parquet("a.parquet", {"k": [1, 2], "other": [3, 4]})
    write_parquet("b.parquet", {"other": [1, 4], "k": [5, 2]})
    found = keyproof.check("a.parquet", "b.parquet", "--unique", "k").only
    assert (group_rows(found), found["groups"][0]["differing_fields"]) == ([[2, 2]], [])


AWKWARD = ["", "NULL", " a ", "it's", 'say "hi"', "[a, b]", "{k=v}", "back\\", "a\nb", "\0", None]
EXPORTED = {
    "texts": pa.array([[text, text] for text in AWKWARD]),
    "struct": pa.array([{"a b": text, "n": {"c": [text]}} for text in AWKWARD]),
    "map": pa.array([[(text or "", text)] for text in AWKWARD], pa.map_(pa.string(), pa.string())),
    "bytes": pa.array([[b"\xff\\x00'", (text or "").encode()] for text in AWKWARD]),
    "blob": pa.array([b"\xff\\x41\0"] * 11),
    "real": pa.array([0.1, -0.0, 5e-324, 1.7976931348623157e308, float("inf"), *[1 / 3] * 6]),
    "single": pa.array([0.1] * 11, pa.float32()),
    "nanos": pa.array([-(10**18) - 1] * 11, pa.timestamp("ns")),
    "zoned": pa.array([-(10**15) * 9 - 1] * 11, pa.timestamp("us", "UTC")),
    "exact": pa.array([Decimal("0." + "9" * 38)] * 11, pa.decimal128(38, 38)),
    "wide": pa.array(
        [Decimal(2), Decimal("-" + "9" * 38 + ".01"), *[None] * 9], pa.decimal256(40, 2)
    ),
    "zoned-nanos": pa.array([-1999] * 11, pa.timestamp("ns", "UTC")),
    "time-nanos": pa.array([1999] * 11, pa.time64("ns")),
    "unsigned": pa.array([2**64 - 1] * 11, pa.uint64()),
}


def test_failed_rows_in_parquet_keep_every_type(keyproof, write_parquet, tmp_path):
    write_parquet("a.parquet", {"id": [1] * 11} | EXPORTED)
    assert keyproof.check("a.parquet", "--unique=id", "--failed-rows=out.parquet").status == 1
    written = pq.read_table(tmp_path / "out.parquet")
    assert [
        name for name, column in EXPORTED.items() if written[name].combine_chunks() != column
    ] == []
