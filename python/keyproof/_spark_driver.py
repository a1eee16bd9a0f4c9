"""Runs the SQL that the C library sends, on Spark. It decides nothing.

A request is a line of JSON: an object whose `op` names a method of Driver, with its arguments.
The answer is a line for each row, as an array, and then an object, which has `error` on a failure.
The end of the input cancels whatever runs.

The library holds a copy of this file and runs it as a program, so it imports no other part of
keyproof.
"""

from __future__ import annotations

import json
import logging
import os
import re
import select
import shlex
import signal
import socket
import sys
import tempfile
import threading
import time
import uuid
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

Answer = dict[str, Any]
POLL_SECONDS = 0.2
CANCEL_SECONDS = 5.0


class Driver:
    """Serves one channel, on a session that is given or else made by `open`."""

    def __init__(self, channel: socket.socket, session: Any = None) -> None:
        self.channel = channel
        self.output = channel.makefile("wb")
        self.session = session
        self.tag = f"keyproof_{uuid.uuid4().hex}"
        self.views: list[str] = []
        self.unpinned: dict[str, str | None] = {}
        self.is_lost = False
        self.executor_timeout = 0.0  # 0 where executors may rightly be long in coming

    def open(self, master: str | None, remote: str | None, settings: dict[str, str]) -> Answer:
        if self.session is None:
            remote = remote or (None if master else os.environ.get("SPARK_REMOTE"))
            self.session = connect(remote, settings) if remote else start(master, settings)
            if not remote and self.session.sparkContext.master.startswith("spark://"):
                timeout = self.session.conf.get("spark.keyproof.executorTimeout", "120")
                self.executor_timeout = float(timeout)
        return {"version": self.session.version}

    def pin(self, settings: dict[str, str]) -> Answer:
        for name, value in settings.items():
            if name not in self.unpinned and not self.has_setting(name, value):
                self.unpinned[name] = self.session.conf.get(name, None)
                self.session.conf.set(name, value)
        return {}

    def has_setting(self, name: str, value: str) -> bool:
        """Setting a deprecated one warns, even if it is to its default."""
        with suppress(Exception):
            return bool(self.session.conf.get(name) == value)
        return False

    def unpin(self, names: Iterable[str]) -> None:
        for name in self.unpinned.keys() & names:
            if (value := self.unpinned.pop(name)) is None:
                self.session.conf.unset(name)
            else:
                self.session.conf.set(name, value)

    def release(self) -> Answer:
        """Leaves the session as it was found."""
        self.unpin(self.unpinned)
        while self.views:
            self.session.catalog.dropTempView(self.views.pop())
        return {}

    def list_files(self, pattern: str, may_lack: bool) -> Answer:
        """With `may_lack`, a pattern that matches nothing has no `files`, and is no error."""
        reader = self.session.read.format("binaryFile").option("recursiveFileLookup", "true")
        try:
            return {"files": list(reader.load(pattern).inputFiles())}
        except Exception as failure:
            if may_lack and "PATH_NOT_FOUND" in str(failure):
                return {}
            raise

    def find_first(self, patterns: list[str]) -> Answer:
        """The place of the first pattern that matches anything, hidden or not."""
        for index, pattern in enumerate(patterns):
            if self.list_files(pattern, may_lack=True):
                return {"index": index}
        return {}

    def table(self, name: str, snapshot: str | None) -> Answer:
        frame = self.session.table(name)
        # A table that has no versions would ignore the reader's option versionAsOf. Its schema
        # shows that the name is one, and so fit for a query.
        if snapshot is not None and frame.schema is not None:
            frame = self.session.sql(f"SELECT * FROM {name}\nVERSION AS OF '{snapshot}'")
        return self.register(frame, [])

    def read(
        self, format: str, paths: list[str], options: dict[str, str], facts: list[str]
    ) -> Answer:
        frame = self.session.read.format(format).options(**options).load(paths)
        # By its name alone, it would give way to a column of the data.
        extras = [frame.metadataColumn("_metadata")[fact] for fact in facts]
        return self.register(frame, extras) | {"file_count": len(frame.inputFiles())}

    def register(self, frame: Any, extras: list[Any]) -> Answer:
        """Makes a view whose columns are f0, f1 and so on, the `extras` last."""
        schema = frame.schema.jsonValue()
        view = f"{self.tag}_{len(self.views)}"
        names = [f"f{index}" for index in range(len(schema["fields"]) + len(extras))]
        frame.select("*", *extras).toDF(*names).createOrReplaceTempView(view)
        self.views.append(view)
        return {"view": view, "schema": schema}

    def query(self, sql: str) -> Answer:
        for row in self.session.sql(sql).collect():
            self.send([None if cell is None else str(cell) for cell in row])
        return {}

    def write(self, sql: str, format: str, path: str, options: dict[str, str]) -> Answer:
        self.session.sql(sql).write.save(path, format, "error", **options)
        return {}

    def send(self, message: object) -> None:
        self.output.write(json.dumps(message).encode() + b"\n")

    def attempt(self, request: dict[str, Any], answer: Answer) -> None:
        try:
            if self.session is not None:
                self.session.addTag(self.tag)
            step: Callable[..., Answer] = getattr(self, request.pop("op"))
            answer.update(step(**request))
        except Exception as failure:
            self.is_lost = is_lost(failure)
            answer.update(error=describe(failure), is_lost=self.is_lost)

    def has_executors(self) -> bool:
        """Without any, a standalone cluster would keep a job waiting for ever."""
        with suppress(Exception):
            return bool(self.session.sparkContext._jsc.sc().getExecutorMemoryStatus().size() > 1)
        return False

    def cancel(self, worker: threading.Thread) -> None:
        """Asks again and again, since the job may not have started yet."""
        deadline = time.monotonic() + CANCEL_SECONDS
        while self.session is not None and worker.is_alive() and time.monotonic() < deadline:
            threading.Thread(target=self.interrupt, daemon=True).start()
            worker.join(2 * POLL_SECONDS)

    def interrupt(self) -> None:
        with suppress(Exception):
            self.session.interruptTag(self.tag)

    def perform(self, request: dict[str, Any]) -> Answer | None:
        """None when the library has hung up."""
        answer: Answer = {}
        worker = threading.Thread(target=self.attempt, args=(request, answer), daemon=True)
        worker.start()
        staffed_at = time.monotonic()
        while True:
            worker.join(POLL_SECONDS)
            if not worker.is_alive():
                return answer
            if select.select([self.channel], [], [], 0)[0]:
                self.cancel(worker)
                return None
            if not self.executor_timeout or self.has_executors():
                staffed_at = time.monotonic()
            elif time.monotonic() - staffed_at > self.executor_timeout:
                self.cancel(worker)
                cause = f"the cluster has had no executor for {self.executor_timeout:g} seconds"
                return {"error": cause, "is_lost": True}

    def serve(self) -> None:
        with suppress(ConnectionError), self.channel.makefile("rb") as requests, self.output:
            for line in requests:
                if (answer := self.perform(json.loads(line))) is None:
                    return
                self.send(answer)
                self.output.flush()


def describe(failure: Exception) -> str:
    """The failure and its deepest cause, without stack traces, plans and SQL."""
    text = str(failure).strip() or type(failure).__name__
    if details := re.search(r'details = "(.*)"', text):
        return details[1]
    if raised := re.search(r"\[USER_RAISED_EXCEPTION\] (.*?) SQLSTATE: P0001", text, re.DOTALL):
        return raised[1]
    first = re.sub(r"^An error occurred while calling .*\n: ", "", text).partition("\n")[0]
    causes = re.findall(r"^Caused by: (.*)", text, re.MULTILINE)
    lines = [first] + [cause for cause in causes[-1:] if cause not in first]
    return " ".join(re.sub(r"^([\w$]+\.)+[\w$]+: | SQLSTATE: .*", "", line) for line in lines)


def is_lost(failure: Exception) -> bool:
    signs = (
        "StatusCode.UNAVAILABLE|RETRIES_EXCEEDED|INVALID_HANDLE|stopped SparkContext"
        "|SparkContext was shut down|Master removed our application|An error occurred while calling"
        r" \S+$"
    )
    is_cut_off = isinstance(failure, ConnectionError) or "Network" in type(failure).__name__
    return is_cut_off or re.search(signs, str(failure)) is not None


def connect(remote: str, settings: dict[str, str]) -> Any:
    os.environ["SPARK_CONNECT_MODE_ENABLED"] = "1"
    from pyspark.sql.connect.client.retries import DefaultPolicy
    from pyspark.sql.connect.session import SparkSession

    session = SparkSession(remote)
    # By default, a server that is not there is tried for ten minutes.
    session.client.set_retry_policies([DefaultPolicy(max_retries=4)])
    for name, value in settings.items():
        session.conf.set(name, value)
    return session


def as_property(text: str) -> str:
    return "".join(f"\\u{unit:04x}" for unit in memoryview(text.encode("utf-16")).cast("H")[1:])


def start(master: str | None, settings: dict[str, str]) -> Any:
    """Settings go by a private file, since a builder's would show on Java's command line."""
    os.environ.pop("SPARK_REMOTE", None)
    from pyspark.sql import SparkSession

    chosen = {"spark.app.name": "keyproof", "spark.ui.showConsoleProgress": "false"}
    chosen |= settings | ({"spark.master": master} if master else {})
    with tempfile.NamedTemporaryFile("w", prefix="keyproof-", suffix=".conf") as file:
        file.writelines(f"{as_property(name)}={as_property(chosen[name])}\n" for name in chosen)
        file.flush()
        others = os.environ.get("PYSPARK_SUBMIT_ARGS", "pyspark-shell")
        ours = f"--properties-file {shlex.quote(file.name)} --load-spark-defaults"
        os.environ["PYSPARK_SUBMIT_ARGS"] = f"{ours} {others}"
        return SparkSession.builder.getOrCreate()


def end_java() -> None:
    """The library made this process the leader of a group, whose only other members are ours."""
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    os.killpg(os.getpid(), signal.SIGTERM)
    with suppress(ChildProcessError):
        while True:
            os.wait()


def main() -> None:
    if home := os.environ.get("SPARK_HOME"):
        sys.path[:0] = map(str, sorted(Path(home, "python", "lib").glob("*.zip")))
    logging.disable()  # a failure goes to the library, which leaves out its secrets
    driver = Driver(socket.socket(fileno=sys.stdin.fileno()))
    try:
        driver.channel.sendall(b"{}\n")
        driver.serve()
        is_connected = driver.session is not None and not driver.is_lost
        if is_connected and "SPARK_CONNECT_MODE_ENABLED" in os.environ:
            farewell = threading.Thread(target=driver.session.stop, daemon=True)
            farewell.start()
            farewell.join(CANCEL_SECONDS)
    finally:
        end_java()
    os._exit(0)  # a request that was given up may still hold a thread


if __name__ == "__main__":
    main()
