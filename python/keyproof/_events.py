"""Builds dicts and lists from a walk of the library, as include/keyproof/results.h describes."""

from __future__ import annotations

import ctypes
from collections.abc import Callable
from typing import Any

from . import _library as c

_OBJECT, _ARRAY, _END, _STRING, _NUMBER, _BOOLEAN = range(6)  # kp_event


def _scalar(event: int, text: bytes) -> object:
    if event == _STRING:
        return text.decode(errors="replace")
    if event == _NUMBER:
        return int(text) if text.isdigit() else float(text)
    return text == b"true" if event == _BOOLEAN else None


def value_of(walk: Callable[[Any], None], run: c.RunOptions) -> Any:
    """Call it on the run's own thread: on the main one, ctypes would swallow a Ctrl-C."""
    is_cancelled = ctypes.c_bool.from_address(run.progress_context)
    open_values: list[Any] = [[]]

    def take(_: object, event: int, pointer: Any) -> bool:
        if event == _END:
            open_values.pop()
            return not is_cancelled.value
        cell, holder = pointer[0], open_values[-1]
        if event > _END:
            value = _scalar(event, ctypes.string_at(cell.text, cell.size))
        else:
            value = {} if event == _OBJECT else []
            open_values.append(value)
        if type(holder) is list:
            holder.append(value)
        else:
            holder[cell.name.decode(errors="replace")] = value
        return True

    walk(c.EventTaker(take))
    return open_values[0][0]
