"""Fixtures for Debian's PostgreSQL, on loopback, and a relay that watches and cuts its traffic."""

import itertools
import os
import select
import shutil
import socket
import subprocess
import tempfile
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pytest

PASSWORD = "hunter2-secret"
TYPES = {
    "bool": "bool",
    "int8": "int2",
    "int16": "int2",
    "int32": "int4",
    "int64": "int8",
    "float": "float4",
    "double": "float8",
    "string": "text",
    "binary": "bytea",
    "date32[day]": "date",
    "timestamp[us]": "timestamp",
    "timestamp[us, tz=UTC]": "timestamptz",
}
numbers = itertools.count()


def program(name):
    return max(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))


def type_of(kind):
    if pa.types.is_list(kind):
        return f"{type_of(kind.value_type)}[]"
    if pa.types.is_decimal(kind):
        return f"numeric({kind.precision}, {kind.scale})"
    return TYPES[str(kind)]


def literal(value):
    if value is None:
        return "NULL"
    if isinstance(value, list):
        return f"ARRAY[{', '.join(map(literal, value))}]"
    text = f"\\x{value.hex()}" if isinstance(value, bytes) else str(value)
    return "'" + text.replace("'", "''") + "'"


@dataclass
class Database:
    port: int
    name: str

    @property
    def url(self):
        return self.url_for()

    def url_for(self, user="owner", password=PASSWORD, port=None):
        login = f"{user}:{password}" if password else user
        return f"postgresql://{login}@127.0.0.1:{port or self.port}/{self.name}"

    def psql(self):
        command = [program("psql"), "-XqAt", "-v", "ON_ERROR_STOP=1", self.url]
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        return subprocess.Popen(command, env=os.environ | {"PGCLIENTENCODING": "UTF8"}, **pipes)

    def __call__(self, sql):
        with self.psql() as client:
            output, complaints = client.communicate(sql.encode())
        assert client.returncode == 0, complaints.decode()
        return output.decode().strip()

    def load(self, name, table):
        """Makes a table from an Arrow one."""
        types = [type_of(field.type) for field in table.schema]
        columns = (f'"{name}" {kind}' for name, kind in zip(table.column_names, types, strict=True))
        rows = (
            ", ".join(f"{literal(v)}::{kind}" for v, kind in zip(row.values(), types, strict=True))
            for row in table.to_pylist()
        )
        self(f"CREATE TABLE {name} ({', '.join(columns)})")
        self(f"INSERT INTO {name} VALUES ({'), ('.join(rows)})")

    def another(self, options=""):
        name = f"test{next(numbers)}"
        self(f"CREATE DATABASE {name} TEMPLATE template0 {options}")
        return Database(self.port, name)


@pytest.fixture(scope="session")
def postgres_cluster():
    """Its zone, date style and float digits are ones that would spoil a careless read."""
    user = "postgres" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as folder, socket.socket() as probe:
        Path(folder, "password").write_text(PASSWORD)
        if user:
            shutil.chown(folder, user)
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
        probe.close()

        def run(name, *arguments):
            command = [program(name), "-D", "data", *arguments]
            subprocess.run(command, cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL)

        run("initdb", "-NU", "owner", "-A", "md5", "--pwfile=password", "--locale=C.UTF-8")
        settings = (
            f"-p {port} -h 127.0.0.1 -k '' -F -c TimeZone=Asia/Kathmandu -c DateStyle=German "
            "-c extra_float_digits=-5 -c bytea_output=escape"
        )
        run("pg_ctl", "start", "-l", "log", "-o", settings)
        yield Database(port, "postgres")
        run("pg_ctl", "stop", "-m", "immediate")


@pytest.fixture
def postgres(postgres_cluster):
    """An empty database. Call it with SQL."""
    return postgres_cluster.another()


@dataclass
class Relay:
    port: int
    received: int = 0


@contextmanager
def relay(database, cut_after=None, on_request=lambda data: None, connections=1):
    """Passes connections on, and counts the server's bytes. It hangs up after `cut_after`."""

    def pass_on():
        client = listener.accept()[0]
        with client, socket.create_connection(("127.0.0.1", database.port)) as server:
            while cut_after is None or state.received < cut_after:
                sender = select.select([client, server], [], [])[0][0]
                with suppress(ConnectionError):
                    if data := sender.recv(4096):
                        if sender is client:
                            on_request(data)
                        else:
                            state.received += len(data)
                        (server if sender is client else client).sendall(data)
                        continue
                break

    with socket.create_server(("127.0.0.1", 0)) as listener:
        state = Relay(listener.getsockname()[1])
        threads = [threading.Thread(target=pass_on, daemon=True) for _ in range(connections)]
        for thread in threads:
            thread.start()
        yield state
        for thread in threads:
            thread.join()
