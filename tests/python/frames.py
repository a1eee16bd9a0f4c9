"""One table in each form that the package takes, and what tests of it share."""

import json

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

KINDS = ("path", "pandas", "polars", "pyarrow", "reader")


def as_kind(kind, path):
    """The Parquet file's table."""
    table = pq.read_table(path)
    integers = {pa.int32(): pd.Int32Dtype(), pa.int64(): pd.Int64Dtype()}
    return {
        "path": lambda: path,
        "pandas": lambda: table.to_pandas(types_mapper=integers.get),
        "polars": lambda: pl.from_arrow(table),
        "pyarrow": lambda: table,
        "reader": lambda: table.to_reader(max_chunksize=100),
    }[kind]()


def nameless(report):
    """The checks of a JSON report, in which a table's file is called as the table is."""
    return json.loads(json.dumps(report["checks"]).replace(".parquet", ""))


def assert_has_attributes(holder, expected):
    if isinstance(expected, dict) and not isinstance(holder, dict):
        for key, value in expected.items():
            assert_has_attributes(getattr(holder, key), value)
    elif isinstance(expected, list):
        for item, value in zip(holder, expected, strict=True):
            assert_has_attributes(item, value)
    else:
        assert holder == expected


def assert_is_report_of(report, run):
    """`report` has what the command's JSON has, as text and as attributes."""
    own = json.loads(report.render("json"))
    assert not report.errors
    assert nameless(own) == nameless(run.report)
    assert_has_attributes(report, own)
    assert report.passed == (run.status == 0)
