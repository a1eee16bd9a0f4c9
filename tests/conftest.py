"""Fixtures that run the command as a user would, in a folder of the test's own.

def test_repeated_id_fails(keyproof, write):
    write("a.csv", "id\\n1\\n1\\n")
    run = keyproof.check("a.csv", "--unique", "id")
    assert (run.status, run.only["anomalous_records"]) == (1, 2)
"""

import json
import os
import signal
import subprocess
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from math import ceil
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from projects import Project, shape
from servers import SANITIZER_REPORT, Server

ROOT = Path(__file__).resolve().parents[1]
pytest_plugins = ["postgres_server", "stand_ins"]

# A shell's background job ignores Ctrl-C, and so would every command that the tests start.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_addoption(parser):
    parser.addoption("--most-cases", type=int, default=0, help="of each test, evenly spread")


def pytest_collection_modifyitems(config, items):
    """The Parquet reader's cases are all kept, since many are there for the sanitizers."""
    if not (most := config.getoption("--most-cases")):
        return
    tests = defaultdict(list)
    for item in items:
        tests[item.nodeid.partition("[")[0]].append(item)
    items[:] = [
        case
        for name, cases in tests.items()
        for case in cases[:: ceil(len(cases) / most) if "parquet" not in name else 1]
    ]


@dataclass
class Run:
    status: int
    stdout: str
    stderr: str

    @cached_property
    def report(self):
        assert self.stdout, f"no report; exit {self.status}: {self.stderr}"
        return json.loads(self.stdout)

    @property
    def checks(self):
        return self.report["checks"]

    @property
    def only(self):
        """The result of the run's one check."""
        (result,) = self.checks
        return result


@dataclass
class Command:
    binary: Path
    folder: Path

    def __call__(self, *arguments, stdin=b"", env=None, cwd=None):
        """Runs `keyproof ARGUMENTS`. A crash or a sanitizer's report fails the test."""
        done = subprocess.run(
            [self.binary, *map(str, arguments)],
            input=stdin.encode() if isinstance(stdin, str) else stdin,
            env=os.environ | (env or {}),
            cwd=cwd or self.folder,
            capture_output=True,
            timeout=300,
        )
        run = Run(done.returncode, done.stdout.decode(), done.stderr.decode(errors="replace"))
        # Sanitizers exit with 1, as a failed check does, so the status alone can't tell.
        assert not SANITIZER_REPORT.search(run.stderr), run.stderr
        assert run.status in (0, 1, 2), f"exit {run.status}: {run.stderr}"
        return run

    def check(self, *arguments, **options):
        """Runs `keyproof check ARGUMENTS --format json`."""
        return self("check", *arguments, "--format", "json", **options)


@pytest.fixture
def keyproof(tmp_path):
    """The command under test: $KEYPROOF, else build/keyproof."""
    return Command(Path(os.environ.get("KEYPROOF", ROOT / "build/keyproof")).resolve(), tmp_path)


@pytest.fixture
def in_own_folder(keyproof, monkeypatch):
    """This process works in the command's folder too."""
    monkeypatch.chdir(keyproof.folder)


@pytest.fixture
def isolated(monkeypatch, tmp_path):
    """The command finds none of this machine's keys, proxies or certificates."""
    for name in list(os.environ):
        if name.startswith(("AWS_", "SSL_CERT_", "KEYPROOF_")) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path))


@pytest.fixture
def write(tmp_path):
    """write(name, content): text or bytes exactly as given, with any folders on the way."""

    def write_file(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write_file


@pytest.fixture
def write_parquet(write):
    """write_parquet(name, columns, **options): a dict of columns or a table; pyarrow's options."""

    def write_table(name, columns, **options):
        path = write(name, b"")
        pq.write_table(pa.table(columns), path, **options)
        return path

    return write_table


@pytest.fixture
def project(keyproof, write):
    """Not yet deployed: the rule Serial_Once, and three pumps of which two share a serial."""
    made = Project(keyproof, write)
    made.rules(shape("serial=Serial_Once"))
    made.view()
    made.serials("aab")
    return made


@pytest.fixture
def server(keyproof):
    """Running, with no datastore yet. A crash or a sanitizer's report fails the test."""
    running = Server(keyproof).start()
    yield running
    running.stop()


@pytest.fixture
def shop(server, write):
    """A server with the datastore 1, whose container `orders` has the id 2 twice."""
    write("data/orders.csv", "id,status,note\n1,open,a\n2,open,b\n2,paid,\n3,paid,d\n")
    server.add_datastore()
    return server
