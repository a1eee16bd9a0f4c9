"""The state file: its versions, and runs that are killed, race or find the disk full."""

import json
import os
import resource
import signal
import sqlite3
import subprocess
import time
from contextlib import closing

import pytest
from conftest import ROOT
from projects import WORKFLOW, kinds, restore

MOST_RECORDS = 10_000


def start(project, *arguments, **options):
    command = [project.keyproof.binary, *arguments]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(command, cwd=project.keyproof.folder, **pipes, **options)


def query(path, sql):
    with closing(sqlite3.connect(path)) as database:
        return database.execute(sql).fetchall()


@pytest.fixture
def stalled(project, tmp_path):
    """A run that waits for its data, which is a pipe. Meanwhile the usual file is put back."""
    project.deploy("--now", "2026-01-01")
    data = tmp_path / "pumps.csv"
    data.unlink()
    os.mkfifo(data)
    with start(project, "run", "--due") as process, data.open("w") as pipe:
        data.unlink()
        project.serials("aab")
        yield process, pipe
        process.kill()


def test_a_workflow_never_runs_twice_at_once(project, stalled):
    process, pipe = stalled
    second = project.run()
    assert (second.status, second.report["error"]["code"]) == (2, "ALREADY_RUNNING")
    due = project.keyproof("run", "--due")
    assert (due.status, due.stdout) == (0, "")
    project.deploy()
    pipe.write("externalId,serial\np0,a\np1,a\n")
    pipe.close()
    assert process.wait() == 1
    assert len(project.records()) == 2


def test_killed_run_leaves_no_lock_and_stays_due(project, stalled):
    process, _ = stalled
    process.kill()
    process.wait()
    (killed,) = project.workflows()
    assert (killed["last_outcome"], project.records()) == ("unfinished", [])
    again = project.keyproof("run", "--due").report
    assert again["recordsPosted"] == 2
    assert again["job_run_id"] != killed["last_job_run_id"]


@pytest.mark.parametrize("written", [50_000, 2_000_000, 8_000_000])
def test_kill_while_writing_leaves_all_or_nothing(project, written):
    project.serials(list(range(100)) * 100)
    project.deploy()
    log = project.state.with_name("state.db-wal")
    with closing(sqlite3.connect(project.state)) as reader:
        reader.execute("SELECT count(*) FROM records").fetchall()  # keeps the log in place
        with start(project, "run", WORKFLOW) as process:
            while process.poll() is None and log.stat().st_size < written:
                time.sleep(0.0002)
            process.kill()
    assert len(project.records()) in (0, MOST_RECORDS)
    assert project.run().status == 1
    assert len(project.records()) == MOST_RECORDS
    assert query(project.state, "PRAGMA integrity_check") == [("ok",)]


@pytest.mark.parametrize("room", [0, 40_000, 1_000_000])
def test_full_disk_fails_the_run_whole(project, room):
    def limit_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    project.deploy()
    project.run()
    project.serials(["", "", *list(range(100)) * 100])
    with start(project, "run", WORKFLOW, preexec_fn=limit_files) as process:
        result = json.loads(process.communicate()[0])
    assert (process.returncode, result["error"]["code"]) == (2, "STATE_ERROR")
    assert "disk has room" in result["error"]["message"]
    assert len(project.records()) == 2
    assert project.counts() == (MOST_RECORDS, 0)


def test_racing_processes_deploy_and_make_a_due_run_once(project):
    for arguments in [("deploy", ".", "--now", "2026-01-01"), ("run", "--due")]:
        processes = [start(project, *arguments) for _ in range(6)]
        outputs = [process.communicate() for process in processes]
        assert all(process.returncode < 2 for process in processes), outputs
    assert sum(bool(result) for result, _ in outputs) == 1
    assert len(project.records()) == 2


@pytest.mark.parametrize(
    ("change", "message"),
    [("user_version = 999", "newer keyproof"), ("application_id = 0", "another program's")],
)
def test_unknown_file_is_refused_untouched(project, change, message):
    project.deploy()
    query(project.state, f"PRAGMA {change}")
    before = project.state.read_bytes()
    for command in ["deploy .", "workflows", "records", "run --due", f"run {WORKFLOW}"]:
        done = project.keyproof(*command.split())
        assert done.status == 2
        assert message in done.stderr
    assert project.state.read_bytes() == before


def test_data_file_is_never_taken_for_state(project, tmp_path):
    before = (tmp_path / "pumps.csv").read_bytes()
    assert project.keyproof("deploy", ".", "--state", "pumps.csv").status == 2
    assert (tmp_path / "pumps.csv").read_bytes() == before


def test_report_never_replaces_the_state(project):
    project.deploy()
    assert project.keyproof("duplicates", "--workflow", WORKFLOW, "-o", project.state).status == 2
    assert len(project.workflows()) == 1


@pytest.mark.parametrize(
    "dump", sorted((ROOT / "tests/states").glob("*.sql")), ids=lambda p: p.stem
)
def test_state_of_each_version_opens_whole(project, tmp_path, dump):
    restore(dump, project.state, tmp_path)
    assert [w["cron"] for w in project.workflows()] == ["0 6 * * *"]
    assert kinds(project.records()) == ["single", "single"]
    assert project.counts() == (0, 2)
    assert [result["action"] for result in project.deploy().report] == ["unchanged"]
    assert query(project.state, "PRAGMA journal_mode") == [("wal",)]
