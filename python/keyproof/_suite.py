"""A suite of the library, with the options that it runs under."""

from __future__ import annotations

import ctypes
import json
import os
import threading
import weakref
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, TypeAlias

from . import _library
from ._accessors import Contents, contents_of
from ._errors import Error

PathName: TypeAlias = str | os.PathLike[str]

_EXAMPLE_ROWS = 10
_SECONDS_BETWEEN_LOOKS = 0.1


@dataclass(frozen=True)
class Options:
    examples: int
    threads: int
    memory_limit: int
    temp_dir: PathName | None
    failed_rows: PathName | None
    only: Sequence[str] | None
    variables: Mapping[str, object]
    fail_on_empty: bool
    skip_missing_tables: bool
    spark: Mapping[str, Any] | None = None

    def __post_init__(self) -> None:
        for name in ("examples", "threads", "memory_limit"):
            count = getattr(self, name)
            if not isinstance(count, int) or not 0 <= count < 2**63:
                raise Error(f"{name} must be a whole number of 0 or more, not {count!r}")

    def for_c(self) -> _library.RunOptions:
        variables = [f"{name}={value}" for name, value in self.variables.items()]
        return _library.RunOptions(
            size=ctypes.sizeof(_library.RunOptions),
            example_groups=self.examples,
            example_rows=_EXAMPLE_ROWS,
            threads=self.threads,
            memory_limit=self.memory_limit,
            temp_dir=None if self.temp_dir is None else _c_text(self.temp_dir),
            failed_rows=None if self.failed_rows is None else _c_text(self.failed_rows),
            only=None if self.only is None else _c_texts(self.only),
            variables=_c_texts(variables),
            variable_count=len(variables),
            fail_on_empty=self.fail_on_empty,
            skip_missing_tables=self.skip_missing_tables,
            spark=None if self.spark is None else _c_json(self.spark),
        )


def _c_text(text: PathName) -> bytes:
    encoded = os.fsencode(text)
    if b"\0" in encoded:  # C would take it for the end
        raise Error(f"{text!r} holds a zero byte; remove it")
    return encoded


def _c_texts(texts: Sequence[str]) -> ctypes.Array[ctypes.c_char_p]:
    return (ctypes.c_char_p * (len(texts) + 1))(*map(_c_text, texts))


def _as_json(value: Any) -> object:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Decimal):
        return str(value)
    if hasattr(value, "tolist"):  # NumPy's numbers and arrays
        return value.tolist()
    raise TypeError(f"{value!r} can't be part of a check; use strings, numbers, lists and dicts")


def _c_json(value: object) -> bytes:
    return json.dumps(value, default=_as_json).encode()


def _interruptibly(options: Options, call: Callable[[_library.RunOptions], None]) -> None:
    """Calls on another thread, since Python handles a signal only between its own steps."""
    is_cancelled = ctypes.c_bool()
    ended = threading.Event()
    raised: list[BaseException] = []

    def work() -> None:
        try:
            in_c = options.for_c()
            in_c.progress = _library.GOES_ON
            in_c.progress_context = ctypes.addressof(is_cancelled)
            call(in_c)
        except BaseException as error:
            raised.append(error)
        finally:
            ended.set()

    worker = threading.Thread(target=work, name="keyproof")
    try:
        worker.start()
        while not ended.wait(_SECONDS_BETWEEN_LOOKS):
            pass
    finally:
        is_cancelled.value = True
        if worker.is_alive():
            worker.join()
    if raised:
        raise raised.pop()


class Suite:
    def __init__(self) -> None:
        self._handle = ctypes.c_void_p()
        _library.suite_new(self._handle)
        # Not at exit, when another thread may still be running it.
        weakref.finalize(self, _library.suite_free, self._handle).atexit = False

    def set_data(self, container: Mapping[str, Any]) -> None:
        _library.suite_set_data(self._handle, _c_json(container))

    def set_arrow(self, name: str, capsule: object, options: Mapping[str, Any]) -> None:
        stream = _library.capsule_pointer(capsule, _library.STREAM_CAPSULE)
        _library.suite_set_arrow(self._handle, _c_text(name), stream, _c_json(options))

    def add_check(self, check: Mapping[str, Any]) -> None:
        _library.suite_add_check(self._handle, _c_json(dict(check)))

    def add_file(self, path: PathName) -> None:
        _library.suite_add_file(self._handle, _c_text(path))

    def run(self, options: Options) -> Contents:
        found: list[Contents] = []

        def call(in_c: _library.RunOptions) -> None:
            report = ctypes.c_void_p()
            try:
                _library.suite_run(self._handle, in_c, report)
                found.append(contents_of(report))
            finally:
                _library.report_free(report)

        _interruptibly(options, call)
        return found[0]

    def failed_rows(self, options: Options, container: str) -> _library.ArrowStream:
        stream = _library.ArrowStream()
        name = _c_text(container)
        _interruptibly(
            options, lambda in_c: _library.suite_failed_rows(self._handle, in_c, name, stream)
        )
        return stream
