"""A report of the library, read into Python's objects through include/keyproof/results.h."""

from __future__ import annotations

import ctypes
import weakref
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from . import _library as c
from ._events import value_of
from ._results import (
    Against,
    Baseline,
    CheckResult,
    Group,
    Reference,
    Row,
    Skipped,
    WrittenBaseline,
)

# The class of a member's object, or of each object in its list.
_MEMBERS: dict[type, dict[str, type]] = {
    CheckResult: {
        "baseline": Baseline,
        "against": Against,
        "references": Reference,
        "groups": Group,
        "failing_rows": Row,
        "record_anomalies": Row,
    },
    Group: {"rows": Row},
}


def _typed(kind: Any, value: Any) -> Any:
    if isinstance(value, list):
        return [_typed(kind, item) for item in value]
    for name, member in _MEMBERS.get(kind, {}).items():
        if value.get(name) is not None:
            value[name] = _typed(member, value[name])
    return kind(**{name: value[name] for name in value.keys() & kind.__dataclass_fields__})


def _text(text: bytes | None) -> Any:
    return None if text is None else text.decode(errors="replace")


def _each(item: Callable[[Any, int], Any], handle: object) -> Iterator[Any]:
    index = 0
    while (found := item(handle, index)) or found == b"":
        yield found
        index += 1


def _walk(result: int, take: Any) -> None:
    c.result_walk(result, 0, take, None)


def _free(report: ctypes.c_void_p, sources: object) -> None:
    """It takes `sources` to keep them alive until the report is gone."""
    c.report_free(report)


class Findings:
    def __init__(
        self, make: Callable[[ctypes.c_void_p], None], run: c.RunOptions, suite: object = None
    ) -> None:
        """`make` runs the checks, and fills the handle that it is given."""
        self._handle = ctypes.c_void_p()
        weakref.finalize(self, _free, self._handle, (run, suite)).atexit = False
        make(self._handle)
        self.passed: bool = c.report_outcome(self._handle) == 0
        self._results = [
            value_of(partial(_walk, result), run) for result in _each(c.report_result, self._handle)
        ]

    def checks(self) -> list[CheckResult]:
        """Hands them over, once."""
        results, self._results = self._results, []
        return [_typed(CheckResult, result) for result in results]

    def skipped(self) -> list[Skipped]:
        checks = (check.contents for check in _each(c.report_skipped, self._handle))
        return [Skipped(_text(one.name), _text(one.container), _text(one.reason)) for one in checks]

    def warnings(self) -> list[str]:
        return [_text(text) for text in _each(c.report_warning, self._handle)]

    def errors(self) -> list[str]:
        return [_text(text) for text in _each(c.report_error, self._handle)]

    def written_baseline(self) -> WrittenBaseline | None:
        if not (pointer := c.report_written_baseline(self._handle)):
            return None
        file = pointer.contents
        return WrittenBaseline(_text(file.path), file.checks, file.groups, file.kept_checks)

    def text(self, form: str) -> str:
        return c.written_by(partial(c.report_write, self._handle, c.FORMATS.index(form), 0))
