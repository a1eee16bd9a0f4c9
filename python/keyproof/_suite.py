"""A suite of the library: checks, and the data that they run on."""

from __future__ import annotations

import ctypes
import weakref
from collections.abc import Mapping
from functools import partial
from typing import Any

from . import _library
from ._findings import Findings
from ._options import Options, PathName, c_json, c_optional, c_text, interruptibly


class Suite:
    def __init__(self) -> None:
        self.handle = ctypes.c_void_p()
        _library.suite_new(self.handle)
        # Not at exit, when another thread may still be running it.
        weakref.finalize(self, _library.suite_free, self.handle).atexit = False

    def set_data(self, container: Mapping[str, Any]) -> None:
        _library.suite_set_data(self.handle, c_json(container))

    def set_arrow(self, name: str | None, capsule: object, options: Mapping[str, Any]) -> None:
        stream = _library.capsule_pointer(capsule, _library.STREAM_CAPSULE)
        _library.suite_set_arrow(self.handle, c_optional(name), stream, c_json(options))

    def add_arrow(self, name: str, capsule: object) -> None:
        stream = _library.capsule_pointer(capsule, _library.STREAM_CAPSULE)
        _library.suite_add_arrow(self.handle, c_text(name), stream, None)

    def add_check(self, check: Mapping[str, Any]) -> None:
        _library.suite_add_check(self.handle, c_json(dict(check)))

    def add_file(self, path: PathName) -> None:
        _library.suite_add_file(self.handle, c_text(path))

    def run(self, options: Options) -> Findings:
        return interruptibly(
            options, lambda run: Findings(partial(_library.suite_run, self.handle, run), run, self)
        )

    def failed_rows(self, options: Options, container: str) -> _library.ArrowStream:
        stream = _library.ArrowStream()
        name = c_text(container)
        interruptibly(
            options, lambda run: _library.suite_failed_rows(self.handle, run, name, stream)
        )
        return stream
