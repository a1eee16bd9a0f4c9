"""Whether Python objects stay equal, and stay apart, when PyArrow converts them to one type."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, time, timedelta
from numbers import Number
from typing import Any


def _family(kind: type) -> type:
    import numpy

    if issubclass(kind, list | tuple | numpy.ndarray):
        return list
    if issubclass(kind, numpy.timedelta64):  # which counts as a Number
        return kind
    families = (Number, str, bytes, dict, set, datetime, time, timedelta)
    return next((family for family in families if issubclass(kind, family)), kind)


def _members_convert_exactly(records: Sequence[dict[Any, Any]]) -> bool:
    members = defaultdict(list)
    for record in records:
        for name, value in record.items():
            members[name].append(value)
    return all(map(converts_exactly, members.values()))


def converts_exactly(objects: Sequence[Any]) -> bool:
    """Without a word, PyArrow lists a set in any order, and cuts values to the first one's type."""
    import pandas

    values = pandas.Series(objects, dtype=object).dropna().tolist()
    families = set(map(_family, set(map(type, values))))
    if len(families) > 1 or set in families:
        return False
    if list in families:
        nested = (value for value in values if getattr(value, "dtype", "O") == "O")
        return converts_exactly([item for value in nested for item in value])
    if dict in families:
        return _members_convert_exactly(values)
    if datetime in families:
        is_alike = len({value.tzinfo is None for value in values}) == 1
        return is_alike and not any(getattr(value, "nanosecond", 0) for value in values)
    if time in families:
        return all(value.tzinfo is None for value in values)
    return timedelta not in families or not any(getattr(v, "nanoseconds", 0) for v in values)
