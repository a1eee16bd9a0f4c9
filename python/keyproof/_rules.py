"""The keyword arguments that stand for checks, as the objects of a check file."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any, TypeAlias

from . import _library
from ._errors import Error
from ._options import c_text
from ._tables import is_paths

Keys: TypeAlias = str | Sequence[str] | Sequence[Sequence[str]]
Thresholds: TypeAlias = str | Sequence[str]
References: TypeAlias = Mapping[Any, object]

_COMPARISONS = {"=": "eq", "==": "eq", "<": "lt", "<=": "lte", ">": "gt", ">=": "gte"}
_THRESHOLD = re.compile(r"(.*[^<=>!])(==?|<=?|>=?)([^<=>]+)", re.DOTALL)

# The keywords that tune checks, and the rules that take each.
_TAKERS = {
    "filter": ("unique", "notNull", "distinctCount", "existsIn"),
    "coverage": ("unique", "notNull", "existsIn"),
    "nulls": ("unique", "existsIn"),
    "normalize": ("unique", "distinctCount", "existsIn"),
    "elements": ("unique",),
    "period": ("unique",),
    "against": ("unique",),
}


def names_in(keyword: str, names: Any) -> list[str]:
    """A string is split as on the command line. A list has whole names."""
    if not isinstance(names, str):
        return list(names) if hasattr(names, "__iter__") else [names]
    try:
        return _library.written_by(partial(_library.split_key, c_text(names))).split("\0")[:-1]
    except Error as error:
        raise Error(f"{keyword}={names!r}: {error}") from None


def _keys_in(keyword: str, keys: Any) -> list[list[str]]:
    if keys is None:
        return []
    if isinstance(keys, str):
        return [names_in(keyword, keys)]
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
    fields = names_in("distinct_count", parts[1])
    fields = fields if len(fields) == 1 else [parts[1].strip()]  # a name with a comma
    return {"rule": "distinctCount", "fields": fields, "properties": properties}


def _target(written: object) -> dict[str, Any]:
    if isinstance(written, Mapping) and "container" in written:
        target = dict(written)
    elif isinstance(written, list) and not is_paths(written):
        raise Error("a list in references is of paths; write a table and its fields as a tuple")
    elif not isinstance(written, tuple):
        target = {"container": written}
    elif len(written) == 2:
        target = {"container": written[0], "fields": written[1]}
    else:
        raise Error(
            "a tuple in references is a table and its fields, such as (customers, 'id'); for a "
            "filter, write {'container': customers, 'fields': 'id', 'filter': 'active'}"
        )
    if target.get("fields") is not None:
        target["fields"] = names_in("references", target["fields"])
    return target


def _exists_in(references: object) -> Iterator[dict[str, Any]]:
    if not isinstance(references, Mapping) or not references:
        raise Error(
            "references maps fields to their target, as in {'customer_id': ('customers.csv', 'id')}"
        )
    for key, target in references.items():
        fields = names_in("references", key)
        yield {"rule": "existsIn", "fields": fields, "references": _target(target)}


def bare_checks(
    unique: Keys | None,
    not_null: Keys | None,
    primary_key: Keys | None,
    distinct_count: Thresholds | None,
    references: References | None,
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
    if references is not None:
        yield from _exists_in(references)


def tune(checks: list[dict[str, Any]], settings: Mapping[str, Any]) -> None:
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
            elif keyword in ("normalize", "period"):
                check[keyword] = names_in(keyword, value)
            else:
                check[keyword] = value
