"""Arrow data gives the answers that the same data gives in a file, whatever its layout."""

import json
import random
from decimal import Decimal

import keyproof
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest
from cli.random_tables import SCHEMA, random_values
from cli.test_parquet_types import BYTES, DIFFERENT, LISTS, TEXTS, decimals, ticks

CHECK_FILE = """
- {rule: unique, fields: [wide]}
- {rule: unique, fields: [text], coverage: 0.5}
- {rule: unique, fields: [small, code], nulls: skip-any}
- {rule: unique, fields: [label], normalize: [trim, casefold, nfc], filter: "small >= 0"}
- {rule: unique, fields: [small, wide], filter: "code like '0%' or length(text) > 30"}
- {rule: unique, fields: [code], filter: "small in (select max(small) from {{_qualytics_self}})"}
- {rule: notNull, fields: [code, wide], anomaly_message_field: label}
- {rule: distinctCount, fields: [text], properties: {comparison: lte, value: 40}}
"""

# Layouts that a Parquet file does not keep.
ONLY_IN_MEMORY = {
    "string-view": (pa.string_view(), TEXTS),
    "binary-view": (pa.binary_view(), BYTES),
    "large-binary": (pa.large_binary(), BYTES),
    "large-list": (pa.large_list(pa.int64()), LISTS),
    "list-view": (pa.list_view(pa.int64()), LISTS),
    "large-list-view": (pa.large_list_view(pa.int64()), LISTS),
    "runs": (pa.run_end_encoded(pa.int32(), pa.string()), TEXTS),
    "date64": (pa.date64(), [-86_400_000, 0, 86_400_000]),
    "time-ns": (pa.time64("ns"), [0, 1, 2]),
    "zoned-ns": (pa.timestamp("ns", "UTC"), ticks(10**9)),
    "decimal32": (pa.decimal32(9, 2), decimals(9, 2)),
    "decimal64": (pa.decimal64(18, 6), decimals(18, 6)),
    "decimal256": (pa.decimal256(76, 3), decimals(76, 3)),
    "narrow-decimal256": (pa.decimal256(9, 2), decimals(9, 2)),
    "null": (pa.null(), []),
}


def findings(report):
    """All that the checks found, less the name of the place."""
    assert not report.errors
    return json.loads(report.render("json").replace('"data.parquet"', '"data"'))["checks"]


def in_pieces(table, rng):
    """The same rows in slices, which start within a byte of the bitmaps; one is empty."""
    cuts = [0, 0, *sorted(rng.choices(range(len(table)), k=3)), len(table)]
    return pa.concat_tables(table.slice(a, b - a) for a, b in zip(cuts, cuts[1:], strict=False))


pytestmark = pytest.mark.usefixtures("in_own_folder")


@pytest.mark.parametrize("texts", ["string", "large_string", "string_view", "dictionary"])
@pytest.mark.parametrize("count", [9, 2_500, 40_000])
def test_check_file_finds_what_it_finds_in_parquet(write, texts, count):
    rng = random.Random(f"{texts} {count}")
    table = pa.Table.from_pylist(random_values(rng, count), SCHEMA)
    pq.write_table(table, "data.parquet")
    for name in ("code", "text", "label"):
        column = table[name]
        column = column.dictionary_encode() if texts == "dictionary" else column.cast(texts)
        table = table.set_column(SCHEMA.names.index(name), name, column)
    checks = write("checks.yaml", CHECK_FILE)

    in_file = keyproof.check("data.parquet", checks=checks, failed_rows="failed.parquet")
    in_memory = keyproof.check(in_pieces(table, rng), checks=checks)

    assert findings(in_memory) == findings(in_file)
    written = pq.read_table("failed.parquet")
    assert in_file.failed_rows() == written
    assert in_memory.failed_rows().drop_columns("_file") == written.drop_columns("_file")


def with_repeats(kind, values):
    """Each value and NULL once, then every other of them again; and how many rows repeat."""
    once = [*values, None]
    return pa.table({"key": pa.array(once + once[::2], kind)}), 2 * len(once[::2])


def keys_by_row(failed):
    """As text, in which NaN equals NaN."""
    return failed.sort_by("_row")["key"].to_string(window=100)


@pytest.mark.parametrize("name", DIFFERENT)
def test_each_type_reads_as_in_parquet(name):
    table, repeats = with_repeats(*DIFFERENT[name])
    pq.write_table(table, "data.parquet")
    rules = {"unique": "key", "not_null": "key", "distinct_count": "key = 1", "examples": 20}

    in_file = keyproof.check("data.parquet", **rules)
    in_memory = keyproof.check(in_pieces(table, random.Random(name)), **rules)

    assert in_memory.checks[0].anomalous_records == repeats
    assert findings(in_memory) == findings(in_file)
    ours, theirs = (report.failed_rows() for report in (in_memory, in_file))
    assert keys_by_row(ours) == keys_by_row(theirs)


@pytest.mark.parametrize("name", ONLY_IN_MEMORY)
def test_other_layouts_compare_exactly(name):
    kind, values = ONLY_IN_MEMORY[name]
    table, repeats = with_repeats(kind, values)
    report = keyproof.check(
        in_pieces(table, random.Random(name)), unique="key", distinct_count="key > 0"
    )
    assert report.checks[0].anomalous_records == repeats == len(report.failed_rows())
    assert report.checks[1].distinct_count == len(values)


@pytest.mark.parametrize(
    ("name", "condition"),
    [
        ("uint8", "key > 127"),
        ("uint32", "key > 2147483647"),
        ("uint64", "key > 9223372036854775807"),
        ("bool", "key"),
        ("float", "key > 0.5"),
        ("double", "isnan(key) or key < 0"),
        ("decimal(9,2)", "key >= 0.01"),
        ("decimal(38,0)", "key < 0"),
        ("date", "year(key) = 1970"),
        ("timestamp-s", "key > '2000-01-01'"),
        ("timestamp-ns", "year(key) = 2023"),
        ("zoned-ms", "hour(key) = 22"),
        ("dictionary", "lower(key) = 'a'"),
        ("binary", "length(key) = 1"),
        ("list", "array_contains(key, 1)"),
        ("struct", "key.x = 'a'"),
        ("map", "key['a'] = 1"),
        ("nested", "size(key.points) = 1"),
    ],
)
def test_filters_keep_the_rows_that_they_keep_in_parquet(name, condition):
    table, _ = with_repeats(*DIFFERENT[name])
    pq.write_table(table, "data.parquet")
    in_memory = keyproof.check(table, unique="key", filter=condition)
    assert findings(in_memory) == findings(
        keyproof.check("data.parquet", unique="key", filter=condition)
    )
    assert 0 < in_memory.checks[0].records < len(table)


def repeated_rows(column, **options):
    report = keyproof.check(pa.table({"key": column}), **{"unique": "key"} | options)
    assert not report.errors
    return report.checks[0].anomalous_records


def test_equal_values_with_different_bits_are_duplicates():
    nans = pa.array([0x7FF8 << 48, (0xFFF8 << 48) + 1], pa.uint64()).view(pa.float64())
    assert repeated_rows(pa.concat_arrays([nans, pa.array([0.0, -0.0, 1.0])])) == 4
    hidden = pc.if_else([False, False], pa.array([1, 2]), None)
    assert repeated_rows(hidden) == 2
    entries = [[("a", 1), ("b", 2)], [("b", 2), ("a", 1)]]
    assert repeated_rows(pa.array(entries, pa.map_(pa.string(), pa.int8()))) == 2


def test_dictionaries_compare_by_value_not_by_index():
    def coded(indexes, values):
        return pa.DictionaryArray.from_arrays(pa.array(indexes, pa.int8()), values)

    assert repeated_rows(coded([0, 1, 2, None], ["a", "a", None])) == 4
    assert repeated_rows(pa.chunked_array([coded([0], ["a"]), coded([0], ["b"])])) == 0
    assert repeated_rows(pa.chunked_array([coded([0], ["a"]), coded([1], ["b", "a"])])) == 2


def test_member_of_a_null_struct_is_null():
    mask = pa.array([False, True, True, False])
    points = pa.StructArray.from_arrays([pa.array([1, 2, 3, 4])], ["x"], mask=mask)
    assert repeated_rows(points.slice(1), unique="key.x") == 2


def test_elements_and_read_options():
    assert repeated_rows([[1, 1], [1, 2], [None, None], [], None], elements=True) == 2
    assert repeated_rows(["007", "7", "8"], read={"types": {"key": "bigint"}}) == 2
    assert repeated_rows(["NA", None, "a"], read={"null_values": ["NA"]}) == 2


def test_wide_decimals_keep_their_digits():
    wide = Decimal("1" * 50 + ".25")
    report = keyproof.check(pa.table({"key": [wide, wide]}), unique="key")
    assert report.checks[0].groups[0].key == [str(wide)]


@pytest.mark.parametrize(
    ("column", "words"),
    [
        (pa.array([b"a", b"\xff"]).view(pa.string()), "data, row 2, field 'key': it is a string"),
        (pa.array([(1, 0, 0), (0, 30, 0)], pa.month_day_nano_interval()), "an interval has no"),
        (
            pa.DictionaryArray.from_arrays([0, 5], ["a"], safe=False),
            "row 2, field 'key': it points",
        ),
    ],
)
def test_unreadable_key_is_an_error_of_only_its_check(column, words):
    table = pa.table({"key": column, "id": [1, 2]})
    report = keyproof.check(table, unique=[["key"], ["id"]])
    assert [check.result for check in report.checks] == ["error", "passed"]
    assert words in report.checks[0].message
    with pytest.raises(keyproof.Error, match=words):
        report.failed_rows()


def test_stream_that_breaks_off_never_passes():
    first = pa.record_batch({"id": [1, 2]})

    def batches():
        yield first
        raise OSError("the line went dead")

    reader = pa.RecordBatchReader.from_batches(first.schema, batches())
    with pytest.raises(keyproof.Error, match="the line went dead"):
        keyproof.check(reader, unique="id")


def test_table_with_no_batches_is_unasserted():
    empty = pa.Table.from_batches([], SCHEMA)
    report = keyproof.check(empty, unique="wide")
    assert report.checks[0].result == "unasserted"
    assert report.failed_rows().column_names[4:] == SCHEMA.names
    assert not keyproof.check(empty, unique="wide", fail_on_empty=True)


def test_batches_are_released_with_the_report():
    before = pa.total_allocated_bytes()
    report = keyproof.check(pa.table({"id": pa.array(range(100_000))}), unique="id")
    assert pa.total_allocated_bytes() > before
    del report
    assert pa.total_allocated_bytes() <= before
