"""Telling data frames apart, and getting their Arrow streams, without importing their libraries."""

from __future__ import annotations

from typing import Any

from ._errors import Error
from ._objects import converts_exactly


def _is_from(package: str, data: object, name: str = "DataFrame") -> bool:
    return any(
        kind.__name__ == name and kind.__module__.startswith(package) for kind in type(data).__mro__
    )


def is_spark_session(session: object) -> bool:
    return _is_from("pyspark.sql", session, "SparkSession")


def spark_frame(data: Any) -> Any | None:
    """Ask this first: Spark's frames give an Arrow stream too, by collecting every row."""
    if _is_from("pyspark.pandas", data):
        return data.to_spark()
    return data if _is_from("pyspark.sql", data) else None


def _exact_array(column: Any) -> Any | None:
    """None unless Arrow has a type in which the values compare as they do in pandas."""
    import pandas
    import pyarrow

    if getattr(column.dtype, "byteorder", "=") == ">":
        column = column.astype(column.dtype.newbyteorder("="))
    values = getattr(column.dtype, "categories", column)
    is_plain = values.dtype != object or pandas.api.types.infer_dtype(values) == "string"
    # Among objects, PyArrow takes only Python's own NaN for a missing value.
    missing = None if is_plain or values is not column else pandas.isna(column.to_numpy())
    try:
        array = pyarrow.array(column, mask=missing)
    except (TypeError, ValueError, OverflowError, NotImplementedError):
        return None
    return array if is_plain or converts_exactly(values.to_numpy()) else None


def _pandas_table(frame: Any) -> Any:
    """Like PyArrow's own conversion, but a column that has no Arrow type stops only its checks."""
    import pyarrow

    levels = [
        (name, frame.index.get_level_values(level))
        for level, name in enumerate(frame.index.names)
        if name is not None and name not in frame.columns
    ]
    fields, arrays = [], []
    for name, column in [*levels, *frame.items()]:
        metadata = None
        if (array := _exact_array(column)) is None:
            # 1 and "1" print alike. The library shows an unknown extension, but never compares it.
            shown = [
                None if na else repr(cell) for cell, na in zip(column, column.isna(), strict=True)
            ]
            array = pyarrow.array(shown, pyarrow.large_string())
            metadata = {"ARROW:extension:name": "python.object"}
        fields.append(pyarrow.field(str(name), array.type, metadata=metadata))
        arrays.append(array)
    return pyarrow.Table.from_arrays(arrays, schema=pyarrow.schema(fields))


def _refuse_polars_objects(frame: Any) -> None:
    """Polars hands them over as plain bytes, their addresses, in which equal objects differ."""
    for name, kind in frame.schema.items():
        if kind.is_object():
            raise Error(
                f"the column {name!r} holds Python objects, which can't be compared exactly; "
                f"convert it, or leave it out with drop({name!r})"
            )


def arrow_capsule(data: Any) -> object:
    if _is_from("polars", data):
        _refuse_polars_objects(data)
    if _is_from("pandas", data):
        try:
            data = _pandas_table(data)
        except ImportError:
            raise Error(
                "pandas needs PyArrow to hand data over; run: pip install pyarrow"
            ) from None
    if not hasattr(data, "__arrow_c_stream__"):
        remedy = (
            "call its collect() first"
            if hasattr(type(data), "collect")
            else "give a path, a pandas, Polars or Spark DataFrame, or a PyArrow table"
        )
        raise TypeError(f"can't check a {type(data).__name__}; {remedy}")
    return data.__arrow_c_stream__()
