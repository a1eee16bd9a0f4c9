from __future__ import annotations

import ctypes
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Literal, overload

from . import _library, _rules
from ._check import run
from ._errors import Error
from ._findings import Findings
from ._options import Options, PathName, c_optional, c_text, interruptibly
from ._report import Report
from ._results import Group
from ._suite import Suite
from ._tables import Tables


class Duplicates(Sequence[Group]):
    """Every group of duplicates, largest first. Like a list, it is true when there are some."""

    report: Report

    def __init__(self, report: Report) -> None:
        self.report = report
        self._groups = [group for check in report.checks for group in check.groups]
        if report.errors or not self._groups:  # so that no groups always means a pass
            report.raise_for_failures()

    @overload
    def __getitem__(self, index: int) -> Group: ...
    @overload
    def __getitem__(self, index: slice) -> list[Group]: ...
    def __getitem__(self, index: int | slice) -> Group | list[Group]:
        return self._groups[index]

    def __len__(self) -> int:
        return len(self._groups)

    def __repr__(self) -> str:
        return repr(self.report)

    def _repr_html_(self) -> str:
        return self.report._repr_html_()


def duplicates(
    data: object = None,
    key: str | Sequence[str] | None = None,
    *,
    filter: str | None = None,
    nulls: Literal["value", "skip-any", "skip-all"] | None = None,
    normalize: str | Sequence[str] | None = None,
    period: str | Sequence[str] | None = None,
    against: object = None,
    index: PathName | None = None,
    baseline: PathName | None = None,
    write_baseline: PathName | None = None,
    variables: Mapping[str, object] | None = None,
    fail_on_empty: bool = False,
    name: str | None = None,
    read: Mapping[str, Any] | None = None,
    workflow: str | None = None,
    state: PathName | None = None,
    failed_rows: PathName | None = None,
    spark: object = None,
    threads: int = 0,
    memory_limit: int | str = 0,
    temp_dir: PathName | None = None,
) -> Duplicates:
    """Lists every group of rows that share a key, with all of its rows.

    Args:
        data: Like the keywords that are not below, as for `check`.
        key: "id", "a,b" or ["a", "b"]. A part may be Spark SQL, such as "lower(email)", or "*".
        workflow: A deployed workflow, which gives the data and the keys.
        state: Its state file; .keyproof/state.db by default.

    Raises:
        keyproof.Error: The data can't be checked, or an option makes no sense.
        keyproof.ChecksFailed: With `fail_on_empty`, there are no rows.
    """
    options = Options(
        threads,
        memory_limit,
        temp_dir,
        lists_all=True,
        failed_rows=failed_rows,
        baseline=baseline,
        write_baseline=write_baseline,
        variables=dict(variables or {}),
        fail_on_empty=fail_on_empty,
    )
    settings = {
        "filter": filter,
        "nulls": nulls,
        "normalize": normalize,
        "period": period,
        "against": against,
    }
    if workflow is not None:
        others = {
            "data": data,
            "key": key,
            "name": name,
            "read": read,
            "index": index,
            "variables": variables,
        }
        others |= settings | {"baseline": baseline, "write_baseline": write_baseline}
        if stray := [keyword for keyword, value in others.items() if value is not None]:
            raise Error(
                f"{stray[0]} can't go with workflow, whose view gives the data and the keys; "
                f"remove one of them"
            )
        return Duplicates(_check_workflow(workflow, state, options, spark))
    if state is not None:
        raise Error("state goes with workflow; add that, or remove it")
    if key is None:
        raise Error("no key to look for; name its fields, such as key='order_id,line'")
    given = [{"rule": "unique", "fields": _rules.names_in("key", key)}]
    _rules.tune(given, settings)
    return Duplicates(run(data, given, options, name=name, read=read, index=index, spark=spark))


def _check_workflow(name: str, state: PathName | None, options: Options, spark: object) -> Report:
    def call(in_c: _library.RunOptions) -> Findings:
        where = _library.WorkflowOptions(
            size=ctypes.sizeof(_library.WorkflowOptions),
            state=c_optional(state),
            run=ctypes.pointer(in_c),
        )
        return Findings(partial(_library.workflows_check, where, c_text(name)), in_c)

    with Tables(Suite(), spark) as tables:
        findings = interruptibly(replace(options, spark=tables.spark()), call)
    return Report(findings, None, options)
