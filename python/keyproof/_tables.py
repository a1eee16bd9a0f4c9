"""The tables of one call, as containers: its data, and the history and targets of its checks."""

from __future__ import annotations

import itertools
import os
from collections.abc import Mapping
from contextlib import ExitStack
from typing import Any

from . import _frames
from ._errors import Error
from ._options import PathName
from ._suite import Suite


def is_paths(data: object) -> bool:
    paths = data if isinstance(data, list | tuple) else [data]
    return all(isinstance(path, str | os.PathLike) for path in paths)


class Tables(ExitStack):
    """Hands frames to the suite, or to Spark as views that last until it is closed."""

    def __init__(self, suite: Suite, session: Any = None) -> None:
        super().__init__()
        if session is not None and not _frames.is_spark_session(session):
            raise Error(f"spark takes a SparkSession, not a {type(session).__name__}")
        self._suite = suite
        self._session = session
        self._has_views = False
        self._names: set[str] = set()
        self._given_names: set[str] = set()
        # By identity, since a stream can be read only once. Holding a frame keeps its id its own.
        self._frames: dict[int, tuple[object, Any]] = {}
        self.is_indexed = False

    def set_data(
        self,
        data: object,
        name: str | None,
        read: Mapping[str, Any] | None,
        index: PathName | None = None,
    ) -> dict[str, Any]:
        """Gives the container of data that is not in memory."""
        container = dict(read or {})
        frame = _frames.spark_frame(data)
        if frame is None and data is not None and not is_paths(data):
            self._suite.set_arrow(name, _frames.arrow_capsule(data), container)
            self._remember(data, "data" if name is None else name)
            return {}
        if name is not None:
            raise Error("name applies only to pandas, Polars and other Arrow data; leave it out")
        if frame is not None:
            container |= self._frame(data, "data")
        elif data is not None:
            container = self._indexed(container | {"path": data}, index)
        elif container and "table" not in container:
            raise Error("read says how to read data, and there is none; give data, or leave it out")
        if container:
            self._suite.set_data(container)
        return container

    def name(self, tables: Mapping[str, object]) -> None:
        for name, table in tables.items():
            is_spark = _frames.spark_frame(table) is not None
            if is_spark or is_paths(table) or isinstance(table, Mapping):
                raise Error(
                    f"tables takes only pandas, Polars and other Arrow data, and {name!r} is not; "
                    f"give it where the check names it, or under a check file's containers"
                )
            self._given_names.add(name)
            _, earlier = self._frames.get(id(table), (None, None))
            if earlier == name:
                continue
            if name in self._names:
                raise Error(f"the data is called {name!r} too; give it or that table another name")
            if earlier is not None and not hasattr(table, "__len__"):
                raise Error(f"the stream of {name!r} was read as {earlier!r}; give it one name")
            self._add_arrow(table, name)

    def of_keyword(self, table: object, role: str, index: PathName | None) -> object:
        """As on the command line, a string is a path, unless `tables` has that name."""
        if isinstance(table, str) and table in self._given_names:
            return table
        if isinstance(table, Mapping):
            return self._indexed(table, index)
        if is_paths(table):
            return self._indexed({"path": table}, index)
        return self._frame(table, role)

    def in_check(self, check: Mapping[str, Any]) -> dict[str, Any]:
        """The check, with a container or a name for each frame and Path in it."""
        placed = dict(check)
        if isinstance(history := placed.get("against"), list | tuple):
            placed["against"] = [self._of_check(table, "history") for table in history]
        elif history is not None:
            placed["against"] = self._of_check(history, "history")
        if isinstance(target := placed.get("references"), Mapping) and "container" in target:
            container = self._of_check(target["container"], "target")
            placed["references"] = {**target, "container": container}
        return placed

    def spark(self) -> dict[str, Any] | None:
        """The run's `spark` options, once every table is given."""
        if self._session is None:
            return None
        if self._has_views and self._names:
            raise Error(
                f"{min(self._names)} is in this process's memory, where Spark can't compare it "
                f"with a Spark DataFrame; give it as spark.createDataFrame(...)"
            )
        from . import _spark

        return self.enter_context(_spark.serve(self._session, self._has_views))

    def _of_check(self, table: object, role: str) -> object:
        """As in a check file, a string is a container's name."""
        if table is None or isinstance(table, str | int):
            return table
        return self.of_keyword(table, role, None)

    def _indexed(self, container: Mapping[str, Any], index: PathName | None) -> dict[str, Any]:
        self.is_indexed |= index is not None
        return dict(container) if index is None else {"index": index, **container}

    def _frame(self, data: object, role: str) -> Any:
        if id(data) in self._frames:
            return self._frames[id(data)][1]
        if (frame := _frames.spark_frame(data)) is None:
            names = itertools.chain([role], (f"{role}_{number}" for number in itertools.count(2)))
            return self._add_arrow(data, next(name for name in names if name not in self._names))
        from . import _spark

        if self._session is None:
            self._session = frame.sparkSession
        self._has_views = True
        view = {"table": self.enter_context(_spark.view_of(frame, self._session))}
        self._frames[id(data)] = (data, view)
        return view

    def _add_arrow(self, data: object, name: str) -> str:
        self._suite.add_arrow(name, _frames.arrow_capsule(data))
        self._remember(data, name)
        return name

    def _remember(self, data: object, name: str) -> None:
        self._names.add(name)
        self._frames[id(data)] = (data, name)
