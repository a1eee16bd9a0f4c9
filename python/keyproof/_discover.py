from __future__ import annotations

import ctypes
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from typing import Any, Literal

from . import _frames
from . import _library as c
from ._errors import Error
from ._events import value_of
from ._options import Options, PathName, c_json, interruptibly
from ._suite import Suite
from ._tables import Tables, is_paths

_FORMATS = c.FORMATS[:2]


@dataclass(frozen=True)
class Key:
    """A minimal combination of fields. `doubts` make it an unlikely key, such as "NULLs"."""

    fields: list[str]
    anomalous_records: int
    """More than 0 for a near-key."""
    doubts: list[str]


class Discovery:
    """What `keyproof.discover` found. It is true when there are keys, and prints as the command."""

    container: str
    records: int
    max_fields: int
    complete: bool
    """No limit cut the search short."""
    keys: list[Key]
    """The most plausible come first."""
    checks: list[dict[str, Any]]
    """Those that it suggests, which `keyproof.check` takes as its `checks`."""
    warnings: list[str]

    def __init__(self, handle: ctypes.c_void_p, run: c.RunOptions) -> None:
        vars(self).update(value_of(lambda take: c.discovery_walk(handle, take, None), run))
        self.keys = [Key(**key) for key in vars(self)["keys"]]
        self._texts = {
            form: c.written_by(partial(c.discovery_write, handle, number))
            for number, form in enumerate(_FORMATS)
        }

    def render(self, format: Literal["text", "json"]) -> str:
        """As the command writes it with `--format`."""
        if format not in _FORMATS:
            raise Error(f"no format is named {format!r}; choose from {', '.join(_FORMATS)}")
        return self._texts[format]

    def __bool__(self) -> bool:
        return bool(self.keys)

    def __repr__(self) -> str:
        return self._texts["text"].rstrip()


def discover(
    data: object,
    *,
    max_fields: int | None = None,
    coverage: float | Decimal | str | None = None,
    time_limit: float | None = None,
    write: PathName | None = None,
    name: str | None = None,
    read: Mapping[str, Any] | None = None,
    threads: int = 0,
    memory_limit: int | str = 0,
    temp_dir: PathName | None = None,
) -> Discovery:
    """Finds every minimal combination of fields that no two rows share, with NULL as a value.

    Args:
        data: As for `check`, but not a Spark DataFrame.
        max_fields: The most fields in a key; 3 by default.
        coverage: Adds the near-keys that this share of rows keep.
        time_limit: Seconds after which the search is cut short; 300 by default.
        write: A check file to write, for the most plausible keys.
        name: Like the rest, as for `check`.

    Raises:
        keyproof.Error: The data can't be read, or an option makes no sense.
    """
    if data is None:
        raise Error("there is no data; give a path or a data frame")
    if _frames.spark_frame(data) is not None:
        raise Error(
            "keys are found by the local engine, not on Spark; give files, or the frame's toArrow()"
        )
    asked = {
        "max_fields": max_fields,
        "coverage": coverage,
        "time_limit": time_limit,
        "write": write,
    }
    search = c_json({key: value for key, value in asked.items() if value is not None})
    suite = Suite()
    with Tables(suite) as tables:
        container = tables.set_data(data, name, read)
    if is_paths(data):
        find = partial(c.discovery_run, c_json(container))
    else:
        find = partial(c.discovery_run_arrow, suite.handle)

    def call(run: c.RunOptions) -> Discovery:
        handle = ctypes.c_void_p()
        try:
            find(search, run, handle)
            return Discovery(handle, run)
        finally:
            c.discovery_free(handle)

    return interruptibly(Options(threads, memory_limit, temp_dir), call)
