"""The C library's public API, as include/keyproof/ declares it. A call releases the GIL."""

from __future__ import annotations

import ctypes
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


class Cell(ctypes.Structure):
    _fields_ = (("name", c_char_p), ("text", c_void_p), ("size", c_size_t))


class Skipped(ctypes.Structure):
    _fields_ = (("container", c_char_p), ("name", c_char_p), ("reason", c_char_p))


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


_native = ctypes.CDLL(str(Path(__file__).parent / "native" / "libengine.so"))


def _declare(library: ctypes.CDLL, name: str, result: Any, *arguments: Any) -> Any:
    function = library[name]
    function.restype = result
    function.argtypes = arguments
    return function


class _Fallible:
    """A function whose last argument is a kp_error, which becomes an exception."""

    def __init__(self, name: str, *arguments: Any) -> None:
        self._function = _declare(_native, name, c_int, *arguments, POINTER(_Error))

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
suite_add_check = _Fallible("kp_suite_add_check", c_void_p, c_char_p)
suite_add_file = _Fallible("kp_suite_add_file", c_void_p, c_char_p)
suite_run = _Fallible("kp_suite_run", c_void_p, POINTER(RunOptions), POINTER(c_void_p))
suite_failed_rows = _Fallible(
    "kp_suite_failed_rows", c_void_p, POINTER(RunOptions), c_char_p, POINTER(ArrowStream)
)
suite_free = _declare(_native, "kp_suite_free", None, c_void_p)
report_free = _declare(_native, "kp_report_free", None, c_void_p)
_report_write = _Fallible("kp_report_write", c_void_p, c_int, c_uint, c_void_p)


def _accessor(name: str, result: Any, *arguments: Any) -> Any:
    """Its first argument is a handle."""
    return _declare(_native, name, result, c_void_p, *arguments)


report_outcome = _accessor("kp_report_outcome", c_int)
report_result = _accessor("kp_report_result", c_void_p, c_size_t)
report_error = _accessor("kp_report_error", c_char_p, c_size_t)
report_warning = _accessor("kp_report_warning", c_char_p, c_size_t)
report_skipped = _accessor("kp_report_skipped", POINTER(Skipped), c_size_t)
result_name = _accessor("kp_result_name", c_char_p)
result_rule = _accessor("kp_result_rule", c_char_p)
result_container = _accessor("kp_result_container", c_char_p)
result_field = _accessor("kp_result_field", c_char_p, c_size_t)
result_filter = _accessor("kp_result_filter", c_char_p)
result_comparison = _accessor("kp_result_comparison", c_char_p)
result_only_warns = _accessor("kp_result_only_warns", c_bool)
result_coverage = _accessor("kp_result_coverage", c_bool, POINTER(c_uint64), POINTER(c_uint64))
result_verdict = _accessor("kp_result_verdict", c_int)
result_message = _accessor("kp_result_message", c_char_p)
result_figure = _accessor("kp_result_figure", c_bool, c_int, POINTER(c_uint64))
result_is_exact = _accessor("kp_result_is_exact", c_bool)
result_column = _accessor("kp_result_column", c_char_p, c_size_t)
result_group = _accessor("kp_result_group", c_void_p, c_size_t)
result_row = _accessor("kp_result_row", c_void_p, c_size_t)
group_size = _accessor("kp_group_size", c_uint64)
group_row = _accessor("kp_group_row", c_void_p, c_size_t)
group_key = _accessor("kp_group_key", c_bool, c_void_p, c_size_t, POINTER(Cell))
group_differing = _accessor("kp_group_differing", c_bool, c_size_t, POINTER(c_size_t))
group_uncompared = _accessor("kp_group_uncompared", c_char_p, c_size_t)
row_path = _accessor("kp_row_path", c_char_p)
row_number = _accessor("kp_row_number", c_uint64)
row_line = _accessor("kp_row_line", c_uint64)
row_focus_node = _accessor("kp_row_focus_node", c_char_p)
row_message = _accessor("kp_row_message", c_char_p)
row_cell = _accessor("kp_row_cell", c_bool, c_void_p, c_size_t, POINTER(Cell))
row_key = _accessor("kp_row_key", c_bool, c_void_p, c_size_t, POINTER(Cell))
row_locator = _accessor("kp_row_locator", c_bool, c_size_t, POINTER(Cell))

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


def report_text(report: c_void_p, form: str) -> str:
    data, size = c_void_p(), c_size_t()
    stream = _open_memstream(data, size)
    if not stream:
        raise MemoryError
    try:
        try:
            _report_write(report, FORMATS.index(form), 0, stream)
        finally:
            _fclose(stream)
        return ctypes.string_at(data, size.value).decode(errors="replace")
    finally:
        _free(data)
