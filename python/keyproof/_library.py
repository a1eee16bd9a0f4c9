"""The C library's public API, as include/keyproof/ declares it. A call releases the GIL."""

from __future__ import annotations

import ctypes
from ctypes import POINTER, c_bool, c_char_p, c_int, c_size_t, c_uint, c_void_p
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
