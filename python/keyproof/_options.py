"""What a call into the library takes: its options, its texts, and a thread to run on."""

from __future__ import annotations

import ctypes
import json
import os
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, TypeAlias, TypeVar

from . import _library
from ._errors import Error

PathName: TypeAlias = str | os.PathLike[str]
_Answer = TypeVar("_Answer")

_EXAMPLE_ROWS = 10
_UNLIMITED = ctypes.c_size_t(-1).value
_SECONDS_BETWEEN_LOOKS = 0.1


@dataclass(frozen=True)
class Options:
    threads: int
    memory_limit: int | str
    temp_dir: PathName | None
    examples: int = 10
    lists_all: bool = False
    """Every group is an example, with all of its rows."""
    failed_rows: PathName | None = None
    baseline: PathName | None = None
    write_baseline: PathName | None = None
    only: Sequence[str] | None = None
    variables: Mapping[str, object] = field(default_factory=dict)
    fail_on_empty: bool = False
    skip_missing_tables: bool = False
    spark: Mapping[str, Any] | None = None

    def for_c(self) -> _library.RunOptions:
        variables = [f"{name}={value}" for name, value in self.variables.items()]
        return _library.RunOptions(
            size=ctypes.sizeof(_library.RunOptions),
            example_groups=_UNLIMITED if self.lists_all else _count("examples", self.examples),
            example_rows=_UNLIMITED if self.lists_all else _EXAMPLE_ROWS,
            threads=_count("threads", self.threads),
            memory_limit=_bytes_in(self.memory_limit),
            temp_dir=c_optional(self.temp_dir),
            failed_rows=c_optional(self.failed_rows),
            baseline=c_optional(self.baseline),
            write_baseline=c_optional(self.write_baseline),
            only=None if self.only is None else _c_texts(self.only),
            variables=_c_texts(variables),
            variable_count=len(variables),
            fail_on_empty=self.fail_on_empty,
            skip_missing_tables=self.skip_missing_tables,
            spark=None if self.spark is None else c_json(self.spark),
        )


def _count(keyword: str, count: object) -> int:
    if not isinstance(count, int) or not 0 <= count < 2**63:
        raise Error(f"{keyword} must be a whole number of 0 or more, not {count!r}")
    return count


def _bytes_in(limit: int | str) -> int:
    if not isinstance(limit, str):
        return _count("memory_limit", limit)
    size = ctypes.c_size_t()
    if not _library.parse_size(c_text(limit), size):
        raise Error(
            f"memory_limit takes bytes, or a size of 1MB or more such as '512MB', not {limit!r}"
        )
    return size.value


def c_text(text: PathName) -> bytes:
    encoded = os.fsencode(text)
    if b"\0" in encoded:  # C would take it for the end
        raise Error(f"{text!r} holds a zero byte; remove it")
    return encoded


def c_optional(text: PathName | None) -> bytes | None:
    return None if text is None else c_text(text)


def _c_texts(texts: Sequence[str]) -> ctypes.Array[ctypes.c_char_p]:
    return (ctypes.c_char_p * (len(texts) + 1))(*map(c_text, texts))


def _as_json(value: Any) -> object:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Decimal):
        return str(value)
    if hasattr(value, "tolist"):  # NumPy's numbers and arrays
        return value.tolist()
    raise TypeError(f"{value!r} can't be part of a check; use strings, numbers, lists and dicts")


def c_json(value: object) -> bytes:
    return json.dumps(value, default=_as_json).encode()


def interruptibly(options: Options, call: Callable[[_library.RunOptions], _Answer]) -> _Answer:
    """Calls on another thread, since Python handles a signal only between its own steps."""
    is_cancelled = ctypes.c_bool()
    ended = threading.Event()
    answers: list[_Answer] = []
    raised: list[BaseException] = []
    in_c = options.for_c()
    in_c.progress = _library.GOES_ON
    in_c.progress_context = ctypes.addressof(is_cancelled)

    def work() -> None:
        try:
            answers.append(call(in_c))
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
    return answers.pop()
