"""Copies a report of the library into Python's objects, through include/keyproof/results.h."""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias

from . import _library as c
from ._results import CheckResult, Group, Row, Skipped

_Cells: TypeAlias = list[tuple[str, str | None]]

_VERDICTS: Any = ("error", "passed", "failed", "unasserted")  # in the order of kp_verdict
_RECORDS, _ANOMALOUS_RECORDS, _, _DUPLICATE_GROUPS, _DISTINCT_COUNT, _THRESHOLD = range(6)


@dataclass(frozen=True)
class Contents:
    passed: bool
    checks: list[CheckResult]
    skipped: list[Skipped]
    warnings: list[str]
    errors: list[str]
    texts: dict[str, str]
    """The report in each format."""


def _text(text: bytes | None) -> Any:
    return None if text is None else text.decode(errors="replace")


def _each(item: Callable[[Any, int], Any], handle: object) -> Iterator[Any]:
    index = 0
    while (found := item(handle, index)) or found == b"":
        yield found
        index += 1


def _texts(item: Callable[[Any, int], Any], handle: object) -> list[str]:
    return [_text(text) for text in _each(item, handle)]


def _named(cell: c.Cell) -> tuple[str, str | None]:
    text = None if cell.text is None else ctypes.string_at(cell.text, cell.size)
    return _text(cell.name), _text(text)


def _cells(item: Callable[..., bool], *handles: int) -> _Cells:
    cell = c.Cell()
    cells: _Cells = []
    while item(*handles, len(cells), cell):
        cells.append(_named(cell))
    return cells


def _row(result: int, row: int, differing: list[int] | None = None) -> Row:
    cell = c.Cell()
    values = [_named(cell) for column in differing or () if c.row_cell(result, row, column, cell)]
    return Row(
        file=_text(c.row_path(row)),
        row=c.row_number(row) or None,
        line=c.row_line(row) or None,
        locator=dict(_cells(c.row_locator, row)) or None,
        focus_node=_text(c.row_focus_node(row)),
        values=None if differing is None else dict(values),
        key=[text for _, text in _cells(c.row_key, result, row)] or None,
        message=_text(c.row_message(row)),
    )


def _group(result: int, group: int) -> Group:
    column = ctypes.c_size_t()
    differing: list[int] = []
    while c.group_differing(group, len(differing), column):
        differing.append(column.value)
    return Group(
        key=[text for _, text in _cells(c.group_key, result, group)],
        count=c.group_size(group),
        differing_fields=[_text(c.result_column(result, column)) for column in differing],
        rows=[_row(result, row, differing) for row in _each(c.group_row, group)],
        uncompared_fields=_texts(c.group_uncompared, group),
    )


def _figure(result: int, figure: int) -> int | None:
    value = ctypes.c_uint64()
    return value.value if c.result_figure(result, figure, value) else None


def _coverage(result: int) -> float | None:
    part, whole = ctypes.c_uint64(), ctypes.c_uint64()
    if not c.result_coverage(result, part, whole):
        return None
    return part.value if whole.value == 1 else part.value / whole.value


def _result(result: int) -> CheckResult:
    comparison = _text(c.result_comparison(result))
    rows = [_row(result, row) for row in _each(c.result_row, result)]
    return CheckResult(
        name=_text(c.result_name(result)),
        rule=_text(c.result_rule(result)),
        container=_text(c.result_container(result)),
        fields=_texts(c.result_field, result),
        filter=_text(c.result_filter(result)),
        coverage=_coverage(result),
        severity="warning" if c.result_only_warns(result) else "error",
        result=_VERDICTS[c.result_verdict(result)],
        message=_text(c.result_message(result)),
        records=_figure(result, _RECORDS),
        anomalous_records=_figure(result, _ANOMALOUS_RECORDS),
        duplicate_groups=_figure(result, _DUPLICATE_GROUPS),
        comparison=comparison,
        value=_figure(result, _THRESHOLD),
        distinct_count=_figure(result, _DISTINCT_COUNT),
        exact=None if comparison is None else c.result_is_exact(result),
        groups=[_group(result, group) for group in _each(c.result_group, result)],
        failing_rows=[row for row in rows if row.message is None],
        record_anomalies=[row for row in rows if row.message is not None],
    )


def _skipped(check: c.Skipped) -> Skipped:
    return Skipped(_text(check.name), _text(check.container), _text(check.reason))


def contents_of(report: ctypes.c_void_p) -> Contents:
    return Contents(
        passed=c.report_outcome(report) == 0,
        checks=[_result(result) for result in _each(c.report_result, report)],
        skipped=[_skipped(check.contents) for check in _each(c.report_skipped, report)],
        warnings=_texts(c.report_warning, report),
        errors=_texts(c.report_error, report),
        texts={form: c.report_text(report, form) for form in c.FORMATS},
    )
