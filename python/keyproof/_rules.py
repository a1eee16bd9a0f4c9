"""The keyword arguments that stand for checks, as the objects of a check file."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypeAlias

from ._errors import Error

Keys: TypeAlias = str | Sequence[str] | Sequence[Sequence[str]]
Thresholds: TypeAlias = str | Sequence[str]

_COMPARISONS = {"=": "eq", "==": "eq", "<": "lt", "<=": "lte", ">": "gt", ">=": "gte"}
_THRESHOLD = re.compile(r"(.*[^<=>!])(==?|<=?|>=?)([^<=>]+)", re.DOTALL)

# The keywords that tune checks, and the rules that take each.
_TAKERS = {
    "filter": ("unique", "notNull", "distinctCount"),
    "coverage": ("unique", "notNull"),
    "nulls": ("unique",),
    "normalize": ("unique", "distinctCount"),
    "elements": ("unique",),
}


def names_in(names: str | Sequence[str]) -> list[str]:
    """A string has commas between names, as on the command line. A list has whole names."""
    return [name.strip() for name in names.split(",")] if isinstance(names, str) else list(names)


def _keys_in(keyword: str, keys: Any) -> list[list[str]]:
    if keys is None:
        return []
    if isinstance(keys, str):
        return [names_in(keys)]
    items = list(keys) if hasattr(keys, "__iter__") else [keys]
    if not any(isinstance(item, list | tuple) for item in items):
        return [items]
    if not all(isinstance(item, list | tuple) for item in items):
        raise Error(
            f"{keyword} mixes names and lists; write one key as ['a', 'b'], and several as "
            f"[['a'], ['b', 'c']]"
        )
    return [list(item) for item in items]


def _distinct_count(threshold: object) -> dict[str, Any]:
    parts = _THRESHOLD.fullmatch(threshold) if isinstance(threshold, str) else None
    if parts is None:
        raise Error(
            f"distinct_count={threshold!r} needs a field, one of = < <= > >= and a number, such "
            f"as 'status <= 5'"
        )
    properties = {"comparison": _COMPARISONS[parts[2]], "value": parts[3].strip()}
    return {"rule": "distinctCount", "fields": [parts[1].strip()], "properties": properties}


def bare_checks(
    unique: Keys | None,
    not_null: Keys | None,
    primary_key: Keys | None,
    distinct_count: Thresholds | None,
) -> Iterator[dict[str, Any]]:
    for key in _keys_in("unique", unique):
        yield {"rule": "unique", "fields": key}
    for key in _keys_in("not_null", not_null):
        yield {"rule": "notNull", "fields": key}
    for key in _keys_in("primary_key", primary_key):
        yield {"rule": "unique", "fields": key}
        yield {"rule": "notNull", "fields": key}
    if isinstance(distinct_count, list | tuple):
        yield from map(_distinct_count, distinct_count)
    elif distinct_count is not None:
        yield _distinct_count(distinct_count)


def tune(checks: list[dict[str, Any]], settings: Mapping[str, object]) -> None:
    """Gives each setting that is not None to the checks whose rule takes it."""
    for keyword, value in settings.items():
        if value is None:
            continue
        takers = [check for check in checks if check["rule"] in _TAKERS[keyword]]
        if not takers:
            raise Error(
                f"{keyword} applies only to {' or '.join(_TAKERS[keyword])} checks that keywords "
                f"give, and there is none; add one, or put the setting in the check itself"
            )
        for check in takers:
            if keyword == "elements":
                check["properties"] = {"is_element_context": value}
            else:
                check[keyword] = value
