"""pandas and Polars frames, against those libraries' own answers."""

import random
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal

import keyproof
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from cli.random_tables import SCHEMA, random_values


@pytest.mark.parametrize("key", [["wide"], ["text"], ["small", "code"]], ids="+".join)
def test_failed_rows_are_those_that_the_libraries_mark(key, tmp_path):
    table = pa.Table.from_pylist(random_values(random.Random(str(key)), 5_000), SCHEMA)
    in_polars = pl.from_arrow(table)
    in_pandas = table.to_pandas(types_mapper={pa.int64(): pd.Int64Dtype()}.get)
    marked = in_polars.select(key).is_duplicated().arg_true().to_list()
    assert marked == list(in_pandas.index[in_pandas.duplicated(key, keep=False)])
    for frame in (in_polars, in_pandas, in_pandas.astype(object)):
        # No temporary file could be made in that folder.
        report = keyproof.check(frame, unique=key, temp_dir=tmp_path / "missing")
        assert sorted(row - 1 for row in report.failed_rows()["_row"].to_pylist()) == marked


def test_every_missing_value_of_pandas_is_null():
    frame = pd.DataFrame(
        {
            "real": [1.0, float("nan"), None],
            "object": pd.Series(["a", None, float("nan")], dtype=object),
            "numpy": pd.Series([np.float32(1), np.float32("nan"), None], dtype=object),
            "half": np.array([1, np.nan, np.nan], np.float16),
            "category": pd.Categorical(["a", None, None]),
            "time": pd.to_datetime(["2025-01-01", None, None]),
            "integer": pd.array([1, pd.NA, None]),
        }
    )
    report = keyproof.check(frame, not_null=[[name] for name in frame])
    assert [check.anomalous_records for check in report.checks] == [2] * 7


@pytest.mark.parametrize("drop", [True, False])
def test_named_index_is_a_field(drop):
    frame = pd.DataFrame({"a": [1, 1, 1], "b": [1, 2, 2], 7: [1, 2, 3]})
    report = keyproof.check(frame.set_index(["a", "b"], drop=drop), unique=[["a", "b"], ["7"]])
    assert [check.anomalous_records for check in report.checks] == [2, 0]


def test_column_of_mixed_objects_stops_only_the_checks_that_compare_it():
    frame = pd.DataFrame({"id": [1, 1, 2], "mixed": [1, "1", None]})
    report = keyproof.check(frame, unique=[["id"], ["mixed"]], not_null="mixed")
    assert [check.anomalous_records for check in report.checks] == [2, None, 1]
    assert "'mixed' of data can't be read exactly" in report.checks[1].message


NOON = datetime(2025, 1, 1, 12)


@pytest.mark.parametrize(
    "nest", [lambda v: v, lambda v: [v], lambda v: {"a": (v,)}], ids=["bare", "list", "record"]
)
@pytest.mark.parametrize(
    "values",
    [
        [{0, 8}, {8, 0}],
        [NOON.date(), NOON],
        [NOON, 5],
        [NOON, NOON.replace(tzinfo=timezone.utc)],
        [time(1), time(1, tzinfo=timezone.utc)],
        [pd.Timestamp(1), pd.Timestamp(2)],
        [pd.Timedelta(1), pd.Timedelta(2)],
        ["a", b"a"],
    ],
    ids=repr,
)
def test_objects_that_conversion_would_change_are_refused(values, nest):
    frame = pd.DataFrame({"key": pd.Series([*map(nest, values), None], dtype=object)})
    unique, not_null = keyproof.check(frame, unique="key", not_null="key").checks
    assert "can't be read exactly" in unique.message
    assert not_null.anomalous_records == 1


def test_categories_that_conversion_would_change_are_refused():
    frame = pd.DataFrame({"key": pd.Categorical(["a", b"a"])})
    assert "can't be read exactly" in keyproof.check(frame, unique="key").checks[0].message


@pytest.mark.parametrize(
    "values",
    [
        [1, 1.0, 2.5],
        [Decimal("1.0"), 1, 2],
        [date(2025, 1, 1), date(2025, 1, 1), pd.NaT],
        [NOON, pd.Timestamp(NOON), None],
        [np.array([1, 2]), np.array([1, 2]), np.array([2, 1])],
        [["a", None], ("a", None), []],
        [{"a": 1, "b": "x"}, {"b": "x", "a": 1}, {"a": None}],
    ],
    ids=repr,
)
def test_objects_of_one_kind_are_compared(values):
    frame = pd.DataFrame({"key": pd.Series(values, dtype=object)})
    assert keyproof.check(frame, unique="key").checks[0].anomalous_records == 2


@pytest.mark.parametrize(
    ("kind", "values"),
    [
        (pl.Categorical, ["a", "b"]),
        (pl.Enum(["b", "a"]), ["a", "b"]),
        (pl.Int128, [2**100, 2**100 + 1]),
        (pl.Duration, [timedelta(1), timedelta(2)]),
        (pl.Array(pl.String, 1), [["a" * 20], ["a" * 21]]),
        (pl.Struct({"x": pl.String}), [{"x": "a"}, {"x": None}]),
    ],
    ids=str,
)
def test_types_of_polars(kind, values):
    frame = pl.DataFrame({"key": pl.Series([None, *values, None, values[0]], dtype=kind)})
    report = keyproof.check(frame[1:], unique="key")
    assert report.failed_rows()["_row"].to_pylist() == [1, 4]


def test_objects_in_polars_are_refused_not_compared_by_address():
    frame = pl.DataFrame({"key": pl.Series([{1}, {1}], dtype=pl.Object)})
    with pytest.raises(keyproof.Error, match="'key' holds Python objects"):
        keyproof.check(frame, unique="key")


def test_what_is_no_table_gets_a_remedy():
    with pytest.raises(TypeError, match="collect"):
        keyproof.check(pl.LazyFrame({"id": [1]}), unique="id")
    with pytest.raises(TypeError, match="can't check a dict; give a path"):
        keyproof.check({"id": [1]}, unique="id")
    with pytest.raises(keyproof.Error, match="single column"):
        keyproof.check(pl.Series("id", [1]), unique="id")


def test_big_endian_column_is_read():
    frame = pd.DataFrame({"id": np.array([1, 256, 1], dtype=">i4")})
    assert keyproof.check(frame, unique="id").checks[0].anomalous_records == 2
