"""A SQLite file in WAL mode is read whole, and nothing is left beside it."""

import shutil
import signal
import sqlite3
import subprocess
from contextlib import closing

import pytest
from servers import open_files, until

NAME = "a%41 #1.db"


def connect(path):
    return closing(sqlite3.connect(path, isolation_level=None))


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


@pytest.fixture
def path(tmp_path):
    (tmp_path / "data").mkdir()
    with connect(tmp_path / "data" / NAME) as database:
        database.executescript(
            "PRAGMA journal_mode = WAL; CREATE TABLE t (id); INSERT INTO t VALUES (1), (2)"
        )
    return tmp_path / "data" / NAME


@pytest.fixture
def counts(keyproof):
    def check(path):
        found = keyproof.check(path, "--table=t", "--unique=id").only
        return found["records"], found["anomalous_records"]

    return check


def test_closed_database_is_left_as_it_was(path, counts):
    before = contents(path.parent)
    assert counts(path) == (2, 0)
    assert contents(path.parent) == before


def test_rows_in_the_wal_of_a_live_writer_count(path, counts, tmp_path):
    (tmp_path / "link.db").symlink_to(path)
    with connect(path) as writer:
        writer.executescript("INSERT INTO t VALUES (1); BEGIN; INSERT INTO t VALUES (2)")
        assert counts(path) == counts("link.db") == (3, 2)
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize("endings", [["", "-wal"], ["", "-wal", "-shm"]])
def test_rows_in_a_wal_that_was_left_behind_count(path, counts, tmp_path, endings):
    copy = tmp_path / "copy"
    copy.mkdir()
    with connect(path) as writer:
        writer.execute("INSERT INTO t VALUES (1)")
        for ending in endings:
            shutil.copy(f"{path}{ending}", copy)
    before = contents(copy)
    assert counts(copy / NAME) == (3, 2)
    ignored = {f"{NAME}-shm": b""} if "-shm" in endings else {}
    assert contents(copy) | ignored == before | ignored


@pytest.mark.parametrize("checkpoints", [False, True])
def test_writer_may_come_during_a_check(keyproof, path, checkpoints):
    """The check is stopped in the middle of its read."""
    with connect(path) as database:
        database.execute("""CREATE VIEW slow AS WITH RECURSIVE n (i) AS
            (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 2000000)
            SELECT id FROM t WHERE (SELECT count(*) FROM n)""")
    command = [keyproof.binary, "check", path, "--table=slow", "--unique=id"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as run:
        until(lambda: open_files(run).count(str(path)) == 2)
        run.send_signal(signal.SIGSTOP)
        with connect(path) as writer:
            writer.execute("INSERT INTO t VALUES (1), (zeroblob(10000))")
            if checkpoints:
                writer.execute("PRAGMA wal_checkpoint")
        run.send_signal(signal.SIGCONT)
        output = run.communicate()[0]
    assert (run.returncode, "changed" in output) == ((2, True) if checkpoints else (0, False))
