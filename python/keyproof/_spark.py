"""Lets the C library check data on the caller's Spark session, classic or Connect."""

from __future__ import annotations

import socket
import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ._spark_driver import Answer, Driver

# A frame's CSV and JSON readers look these up as they run, so they decide what its values are.
_READING = ("spark.sql.session.timeZone", "spark.sql.legacy.timeParserPolicy")


class _GuestDriver(Driver):
    """Plans a query under the library's settings, and runs it under the frame's own."""

    def __init__(self, channel: socket.socket, session: Any) -> None:
        super().__init__(channel, session)
        self.while_planning: dict[str, str] = {}

    def pin(self, settings: dict[str, str]) -> Answer:
        self.while_planning |= {name: settings.pop(name) for name in _READING if name in settings}
        return super().pin(settings)

    def planned(self, sql: str) -> str:
        """A frame's view keeps the time zone that each of its expressions was given."""
        view = f"{self.tag}_{len(self.views)}"
        try:
            super().pin(self.while_planning)
            self.session.sql(sql).createTempView(view)
            self.views.append(view)
        finally:
            self.unpin(_READING)
        return f"TABLE {view}"

    def query(self, sql: str) -> Answer:
        return super().query(self.planned(sql))

    def write(self, sql: str, format: str, path: str, options: dict[str, str]) -> Answer:
        return super().write(self.planned(sql), format, path, options)


@contextmanager
def view_of(dataframe: Any, session: Any) -> Iterator[str]:
    """A name for the frame, as a table of that session."""
    own = dataframe.sparkSession
    view = f"dataframe_{uuid.uuid4().hex[:8]}"
    # Dropping a view of the frame itself would drop the frame's cache.
    rows = dataframe.where("true")
    if own is session:
        rows.createTempView(view)
    else:  # as in foreachBatch, whose frame has a session of its own
        database = own.conf.get("spark.sql.globalTempDatabase", "global_temp")
        rows.createGlobalTempView(view)
        view = f"{database}.{view}"
    try:
        yield view
    finally:
        own.sql(f"DROP VIEW IF EXISTS {view}")


@contextmanager
def serve(session: Any, has_frames: bool) -> Iterator[dict[str, Any]]:
    """Gives the run's `spark` options.

    The caller must release the GIL while the library runs. Afterwards no job of the check is
    running, and the session has the settings and views that it had.
    """
    ours, theirs = socket.socketpair()
    driver = (_GuestDriver if has_frames else Driver)(ours, session)

    def answer() -> None:
        with ours:
            driver.serve()

    server = threading.Thread(target=answer, name="keyproof-spark", daemon=True)
    server.start()
    try:
        yield {"channel": theirs.fileno()}
    finally:
        theirs.close()
        server.join()
        driver.release()
