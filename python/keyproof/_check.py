from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Any, Literal, TypeAlias

from . import _frames, _rules
from ._errors import Error
from ._report import Report
from ._rules import Keys, Thresholds
from ._suite import Options, PathName, Suite

Checks: TypeAlias = PathName | Mapping[str, Any]


def check(
    data: object = None,
    *,
    unique: Keys | None = None,
    not_null: Keys | None = None,
    primary_key: Keys | None = None,
    distinct_count: Thresholds | None = None,
    checks: Checks | Sequence[Checks] = (),
    filter: str | None = None,
    coverage: float | Decimal | str | None = None,
    nulls: Literal["value", "skip-any", "skip-all"] | None = None,
    normalize: str | Sequence[str] | None = None,
    elements: bool = False,
    only: str | Sequence[str] | None = None,
    variables: Mapping[str, object] | None = None,
    fail_on_empty: bool = False,
    skip_missing_tables: bool = False,
    name: str | None = None,
    read: Mapping[str, Any] | None = None,
    examples: int = 10,
    failed_rows: PathName | None = None,
    threads: int = 0,
    memory_limit: int = 0,
    temp_dir: PathName | None = None,
) -> Report:
    """Runs checks on data. A check that fails, or can't be made, is in the report.

    Args:
        data: A path, glob or URL, or a list of them; anything with `__arrow_c_stream__`, such as a
            pandas, Polars or PyArrow table; or a Spark DataFrame. None if `checks` name their own.
        unique: Fields whose values no two rows share: "id", "a,b" or ["a", "b"]. A list of lists
            gives a check for each.
        not_null: Likewise, fields that are never NULL.
        primary_key: Both of those.
        distinct_count: Such as "status <= 5", or a list of such.
        checks: A check file or a folder of them, a check as a dict, or a list of those.
        filter: Spark SQL that picks the rows to check. Like the next four, it applies to the
            checks that the keywords above give, and not to `checks`.
        coverage: The share of rows that must pass, from 0 to 1.
        nulls: Whether rows with NULL in the key are compared.
        normalize: Any of "trim", "casefold" and "nfc".
        elements: Look for repeats within each row's array.
        only: Run only the checks with these names or tags.
        variables: The value of each {{ name }} in filters.
        fail_on_empty: Fail when there are no rows to check.
        skip_missing_tables: Skip the checks of tables that have no data, which are else errors.
        name: What reports and check files call data in memory; "data" by default.
        read: How to read the data, with the keys of a container, such as {"null_values": ["NA"]}.
        examples: How many of the largest groups to show; 0 is fastest.
        failed_rows: A .csv, .jsonl or .parquet file to write every anomalous row to.
        threads: 0 is one for each core.
        memory_limit: Bytes past which the run spills to `temp_dir`; 0 is 75% of the machine's.
        temp_dir: $TMPDIR, else /tmp, by default.

    Raises:
        keyproof.Error: A check, a check file or an option makes no sense.
    """
    given = list(_rules.bare_checks(unique, not_null, primary_key, distinct_count))
    settings = {
        "filter": filter,
        "coverage": coverage,
        "nulls": nulls,
        "normalize": None if normalize is None else _rules.names_in(normalize),
        "elements": elements or None,
    }
    _rules.tune(given, settings)
    if isinstance(checks, str | os.PathLike | Mapping):
        checks = [checks]
    suite = _suite_of([*given, *checks])
    options = Options(
        examples=examples,
        threads=threads,
        memory_limit=memory_limit,
        temp_dir=temp_dir,
        failed_rows=failed_rows,
        only=[only] if isinstance(only, str) else only,
        variables=dict(variables or {}),
        fail_on_empty=fail_on_empty,
        skip_missing_tables=skip_missing_tables,
    )
    return _run(suite, options, data, name, dict(read or {}))


def _suite_of(checks: list[Checks]) -> Suite:
    if not checks:
        raise Error("no check to run; add one, such as unique='id', or checks='checks.yaml'")
    suite = Suite()
    for one in checks:
        if isinstance(one, Mapping):
            suite.add_check(one)
        else:
            suite.add_file(one)
    return suite


def _is_paths(data: object) -> bool:
    paths = data if isinstance(data, list | tuple) else [data]
    return all(isinstance(path, str | os.PathLike) for path in paths)


def _run(
    suite: Suite, options: Options, data: object, name: str | None, read: dict[str, Any]
) -> Report:
    frame = _frames.spark_frame(data)
    if frame is None and data is not None and not _is_paths(data):
        suite.set_arrow("data" if name is None else name, _frames.arrow_capsule(data), read)
        return Report(suite, options)
    if name is not None:
        raise Error("name applies only to pandas, Polars and other Arrow data; leave it out")
    if frame is not None:
        from . import _spark

        with _spark.serve(frame) as (container, spark):
            suite.set_data(read | container)
            return Report(suite, replace(options, spark=spark))
    if data is not None:
        suite.set_data(read | {"path": data})
    elif read:
        raise Error("read says how to read data, and there is none; give data, or leave it out")
    return Report(suite, options)
