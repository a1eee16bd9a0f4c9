from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Any, Literal, TypeAlias

from . import _rules
from ._errors import Error
from ._options import Options, PathName
from ._report import Report
from ._rules import Keys, References, Thresholds
from ._suite import Suite
from ._tables import Tables

Checks: TypeAlias = PathName | Mapping[str, Any]


def check(
    data: object = None,
    *,
    unique: Keys | None = None,
    not_null: Keys | None = None,
    primary_key: Keys | None = None,
    distinct_count: Thresholds | None = None,
    references: References | None = None,
    checks: Checks | Sequence[Checks] = (),
    filter: str | None = None,
    coverage: float | Decimal | str | None = None,
    nulls: Literal["value", "skip-any", "skip-all"] | None = None,
    normalize: str | Sequence[str] | None = None,
    elements: bool = False,
    period: str | Sequence[str] | None = None,
    against: object = None,
    index: PathName | None = None,
    tables: Mapping[str, object] | None = None,
    baseline: PathName | None = None,
    write_baseline: PathName | None = None,
    only: str | Sequence[str] | None = None,
    variables: Mapping[str, object] | None = None,
    fail_on_empty: bool = False,
    skip_missing_tables: bool = False,
    name: str | None = None,
    read: Mapping[str, Any] | None = None,
    examples: int = 10,
    failed_rows: PathName | None = None,
    spark: object = None,
    threads: int = 0,
    memory_limit: int | str = 0,
    temp_dir: PathName | None = None,
) -> Report:
    """Runs checks on data. A check that fails, or can't be made, is in the report.

    Args:
        data: A path, glob or URL, or a list of them; anything with `__arrow_c_stream__`, such as a
            pandas, Polars or PyArrow table; or a Spark DataFrame. None if `checks` name their own.
        unique: Fields whose values no two rows share: "id", "a,b" or ["a", "b"]. A list of lists
            gives a check for each. A part may be Spark SQL, such as "lower(email)", or "*".
        not_null: Likewise, fields that are never NULL.
        primary_key: Both of those.
        distinct_count: Such as "status <= 5", or a list of such.
        references: Fields whose values must be in another table, such as
            {"customer_id": (customers, "id")}. A table is like `data`, or a container as a dict.
        checks: A check file or a folder of them, a check as a dict, or a list of those.
        filter: Spark SQL that picks the rows to check. Like the next six, it applies to the
            checks that the keywords above give, and not to `checks`.
        coverage: The share of rows that must pass, from 0 to 1.
        nulls: Whether rows with NULL in the key are compared.
        normalize: Any of "trim", "casefold" and "nfc".
        elements: Look for repeats within each row's array.
        period: A start and an end. A key may repeat in periods that don't overlap.
        against: History, whose keys the data must not repeat: a table, or a list of them.
        index: A folder for a cache, with which later runs read only the new files of history, of
            a target, or else of the data. It never changes an answer.
        tables: Data in memory, by the names that checks use for it.
        baseline: A file of known duplicates, beyond which a Unique check fails.
        write_baseline: A file to record today's duplicates in.
        only: Run only the checks with these names or tags.
        variables: The value of each {{ name }} in filters.
        fail_on_empty: Fail when there are no rows to check.
        skip_missing_tables: Skip the checks of tables that have no data, which are else errors.
        name: What reports and check files call data in memory; "data" by default.
        read: How to read the data, with the keys of a container, such as {"null_values": ["NA"]}.
        examples: How many of the largest groups to show; 0 is fastest.
        failed_rows: A .csv, .jsonl or .parquet file to write every anomalous row to.
        spark: A SparkSession, on which to check files and its catalog's tables.
        threads: 0 is one for each core.
        memory_limit: Bytes, or such as "512MB", past which the run spills to `temp_dir`; 0 is 75%
            of the machine's.
        temp_dir: $TMPDIR, else /tmp, by default.

    Raises:
        keyproof.Error: A check, a check file or an option makes no sense.
    """
    given = list(_rules.bare_checks(unique, not_null, primary_key, distinct_count, references))
    settings = {
        "filter": filter,
        "coverage": coverage,
        "nulls": nulls,
        "normalize": normalize,
        "elements": elements or None,
        "period": period,
        "against": against,
    }
    _rules.tune(given, settings)
    if isinstance(checks, str | os.PathLike | Mapping):
        checks = [checks]
    options = Options(
        examples=examples,
        threads=threads,
        memory_limit=memory_limit,
        temp_dir=temp_dir,
        failed_rows=failed_rows,
        baseline=baseline,
        write_baseline=write_baseline,
        only=[only] if isinstance(only, str) else only,
        variables=dict(variables or {}),
        fail_on_empty=fail_on_empty,
        skip_missing_tables=skip_missing_tables,
    )
    return run(
        data,
        given,
        options,
        checks=checks,
        name=name,
        read=read,
        index=index,
        named=tables,
        spark=spark,
    )


def _with_containers(
    given: Mapping[str, Any], tables: Tables, index: PathName | None
) -> dict[str, Any]:
    placed = dict(given)
    if "against" in given:
        history = given["against"]
        history = history if isinstance(history, list | tuple) else [history]
        placed["against"] = [tables.of_keyword(table, "history", index) for table in history]
    if target := given.get("references"):
        container = tables.of_keyword(target["container"], "target", index)
        placed["references"] = target | {"container": container}
    return placed


def _indexes_data(given: Sequence[Mapping[str, Any]]) -> bool:
    """As --index does: not for a batch, nor for data that only refers to targets."""
    rules = {one["rule"] for one in given}
    is_batch = any("against" in one for one in given)
    return not is_batch and ("unique" in rules or "existsIn" not in rules)


def run(
    data: object,
    given: Sequence[Mapping[str, Any]],
    options: Options,
    *,
    name: str | None,
    read: Mapping[str, Any] | None,
    index: PathName | None,
    spark: object,
    checks: Sequence[Checks] = (),
    named: Mapping[str, object] | None = None,
) -> Report:
    """`given` are the checks of keywords, in which a string is a path and not a name."""
    checks = list(checks)
    if not given and not checks:
        raise Error("no check to run; add one, such as unique='id', or checks='checks.yaml'")
    suite = Suite()
    with Tables(suite, spark) as tables:
        tables.set_data(data, name, read, index if _indexes_data(given) else None)
        tables.name(named or {})
        for bare in given:
            suite.add_check(_with_containers(bare, tables, index))
        for one in checks:
            if isinstance(one, Mapping):
                suite.add_check(tables.in_check(one))
            else:
                suite.add_file(one)
        if index is not None and not tables.is_indexed:
            raise Error(
                "index is a cache of the files that data, against or references name, and it would "
                "serve none; leave it out, or put it in a check's container"
            )
        options = replace(options, spark=tables.spark())
        return Report(suite.run(options), suite, options)
