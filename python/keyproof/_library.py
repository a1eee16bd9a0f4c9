"""The C library's public API, as include/keyproof/ declares it. A call releases the GIL."""

from __future__ import annotations

import ctypes
from collections.abc import Callable
from ctypes import POINTER, c_bool, c_char_p, c_int, c_size_t, c_uint, c_uint64, c_void_p
from pathlib import Path
from typing import Any

from ._errors import Error

_ERROR_MEMORY = 4
STREAM_CAPSULE = b"arrow_array_stream"
FORMATS = ("text", "json", "junit", "html")  # in the order of kp_format


class _Error(ctypes.Structure):
    _fields_ = (("status", c_int), ("message", ctypes.c_char * 2048))


class RunOptions(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        ("example_groups", c_size_t),
        ("example_rows", c_size_t),
        ("threads", c_size_t),
        ("temp_dir", c_char_p),
        ("failed_rows", c_char_p),
        ("only", POINTER(c_char_p)),
        ("fail_on_empty", c_bool),
        ("progress", c_void_p),
        ("progress_context", c_void_p),
        ("variables", POINTER(c_char_p)),
        ("variable_count", c_size_t),
        ("memory_limit", c_size_t),
        ("roots", POINTER(c_char_p)),
        ("spark", c_char_p),
        ("baseline", c_char_p),
        ("write_baseline", c_char_p),
        ("skip_missing_tables", c_bool),
    )


class WorkflowOptions(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        ("state", c_char_p),
        ("now", ctypes.c_int64),
        ("run", POINTER(RunOptions)),
        ("listeners", c_void_p * 4),
    )


class Cell(ctypes.Structure):
    _fields_ = (("name", c_char_p), ("text", c_void_p), ("size", c_size_t))


class Skipped(ctypes.Structure):
    _fields_ = (("container", c_char_p), ("name", c_char_p), ("reason", c_char_p))


class WrittenBaseline(ctypes.Structure):
    _fields_ = (
        ("path", c_char_p),
        ("checks", c_size_t),
        ("groups", c_uint64),
        ("kept_checks", c_size_t),
    )


EventTaker = ctypes.CFUNCTYPE(c_bool, c_void_p, c_int, POINTER(Cell))


class ArrowStream(ctypes.Structure):
    _fields_ = (
        ("getters", c_void_p * 3),
        ("release", ctypes.CFUNCTYPE(None, c_void_p)),
        ("owner", c_void_p),
    )

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """The capsule only points here, so its taker must be done before this is dropped."""
        return _new_capsule(ctypes.addressof(self), STREAM_CAPSULE, None)

    def __del__(self) -> None:
        if self.release:
            self.release(ctypes.addressof(self))


_PATH = str(Path(__file__).parent / "native" / "libengine.so")
_native = ctypes.CDLL(_PATH)
_locked = ctypes.PyDLL(_PATH)  # keeps the GIL, which each call back would else have to wait for


def _declare(library: ctypes.CDLL, name: str, result: Any, *arguments: Any) -> Any:
    function = library[name]
    function.restype = result
    function.argtypes = arguments
    return function


class _Fallible:
    """A function whose last argument is a kp_error, which becomes an exception."""

    def __init__(self, name: str, *arguments: Any, library: ctypes.CDLL = _native) -> None:
        self._function = _declare(library, name, c_int, *arguments, POINTER(_Error))

    def __call__(self, *arguments: Any) -> None:
        error = _Error()
        if self._function(*arguments, error) != 0:
            kind = MemoryError if error.status == _ERROR_MEMORY else Error
            raise kind(error.message.decode(errors="replace"))


VERSION: str = _declare(_native, "kp_version", c_char_p)().decode()
GOES_ON = ctypes.cast(_native.kp_python_goes_on, c_void_p)

suite_new = _Fallible("kp_suite_new", POINTER(c_void_p))
suite_set_data = _Fallible("kp_suite_set_data", c_void_p, c_char_p)
suite_set_arrow = _Fallible("kp_suite_set_arrow", c_void_p, c_char_p, c_void_p, c_char_p)
suite_add_arrow = _Fallible("kp_suite_add_arrow", c_void_p, c_char_p, c_void_p, c_char_p)
suite_add_check = _Fallible("kp_suite_add_check", c_void_p, c_char_p)
suite_add_file = _Fallible("kp_suite_add_file", c_void_p, c_char_p)
suite_run = _Fallible("kp_suite_run", c_void_p, POINTER(RunOptions), POINTER(c_void_p))
suite_failed_rows = _Fallible(
    "kp_suite_failed_rows", c_void_p, POINTER(RunOptions), c_char_p, POINTER(ArrowStream)
)
suite_free = _declare(_native, "kp_suite_free", None, c_void_p)
report_free = _declare(_native, "kp_report_free", None, c_void_p)
report_write = _Fallible("kp_report_write", c_void_p, c_int, c_uint, c_void_p)
workflows_check = _Fallible(
    "kp_workflows_check", POINTER(WorkflowOptions), c_char_p, POINTER(c_void_p)
)
discovery_run = _Fallible(
    "kp_discovery_run", c_char_p, c_char_p, POINTER(RunOptions), POINTER(c_void_p)
)
discovery_run_arrow = _Fallible(
    "kp_discovery_run_arrow", c_void_p, c_char_p, POINTER(RunOptions), POINTER(c_void_p)
)
discovery_write = _Fallible("kp_discovery_write", c_void_p, c_int, c_void_p)
discovery_free = _declare(_native, "kp_discovery_free", None, c_void_p)
split_key = _Fallible("kp_python_split_key", c_char_p, c_void_p, library=_locked)
parse_size = _declare(_native, "kp_python_parse_size", c_bool, c_char_p, POINTER(c_size_t))


def _accessor(name: str, result: Any, *arguments: Any) -> Any:
    """Its first argument is a handle."""
    return _declare(_native, name, result, c_void_p, *arguments)


report_outcome = _accessor("kp_report_outcome", c_int)
report_result = _accessor("kp_report_result", c_void_p, c_size_t)
report_error = _accessor("kp_report_error", c_char_p, c_size_t)
report_warning = _accessor("kp_report_warning", c_char_p, c_size_t)
report_skipped = _accessor("kp_report_skipped", POINTER(Skipped), c_size_t)
report_written_baseline = _accessor("kp_report_written_baseline", POINTER(WrittenBaseline))
result_walk = _Fallible("kp_result_walk", c_void_p, c_uint, EventTaker, c_void_p, library=_locked)
discovery_walk = _Fallible("kp_discovery_walk", c_void_p, EventTaker, c_void_p, library=_locked)

_libc = ctypes.CDLL(None)
_open_memstream = _declare(_libc, "open_memstream", c_void_p, POINTER(c_void_p), POINTER(c_size_t))
_fclose = _declare(_libc, "fclose", c_int, c_void_p)
_free = _declare(_libc, "free", None, c_void_p)

_new_capsule = _declare(
    ctypes.pythonapi, "PyCapsule_New", ctypes.py_object, c_void_p, c_char_p, c_void_p
)
capsule_pointer = _declare(
    ctypes.pythonapi, "PyCapsule_GetPointer", c_void_p, ctypes.py_object, c_char_p
)


def written_by(write: Callable[[int], None]) -> str:
    """The text that `write` puts in a FILE."""
    data, size = c_void_p(), c_size_t()
    stream = _open_memstream(data, size)
    if not stream:
        raise MemoryError
    try:
        try:
            write(stream)
        finally:
            _fclose(stream)
        return ctypes.string_at(data, size.value).decode(errors="replace")
    finally:
        _free(data)
