"""Finding, sharing and ending Spark sessions, and what runs on one besides `check` on paths."""

import csv
import json
import os
import signal
import subprocess
import sys
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

import pytest
from projects import nodes

from .cluster import HOST, free_port, wait_until

CHECK = ["a.csv", "--unique", "id"]


@pytest.fixture(autouse=True)
def table(write):
    write("a.csv", "id\n1\n1\n")


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--engine", "flink"], "--engine is local or spark"),
        (["--engine", "local", "--master", "yarn"], "are for Spark"),
        (["--master", "sc://host"], "give a Spark Connect server as --remote"),
        (["--master", "local", "--remote", "sc://host"], "keep one"),
        (["--master", "local", "--conf", "hunter2"], "--conf takes a name and a value"),
        (["--master", "local", "--conf", "spark.sql.ansi.enabled=false"], "leave that setting out"),
    ],
)
def test_wrong_flags_are_refused_before_spark_starts(keyproof, flags, words):
    run = keyproof("check", *CHECK, *flags)
    assert run.status == 2
    assert words in run.stderr
    assert "hunter2" not in run.stderr


def test_a_catalog_table_needs_spark(keyproof):
    run = keyproof("check", "--table", "sales", "--unique", "id")
    assert run.status == 2
    assert "--engine spark" in run.stderr


@pytest.fixture
def bare_python(write):
    """A Python that sees no installed package."""
    script = write("bare", f'#!/bin/sh\nexec "{sys.executable}" -I -S "$@"\n')
    script.chmod(0o755)
    return str(script)


def test_a_missing_python_or_pyspark_is_named(keyproof, bare_python):
    run = keyproof("check", *CHECK, "--engine", "spark", env={"PYSPARK_PYTHON": "/no/python"})
    assert run.status == 2
    assert "can't start /no/python" in run.stderr

    env = {"PYSPARK_PYTHON": bare_python, "SPARK_HOME": ""}
    run = keyproof("check", *CHECK, "--engine", "spark", env=env)
    assert run.status == 2
    assert "pip install" in run.stderr


@pytest.mark.spark
@pytest.mark.usefixtures("spark_folder")
def test_a_server_that_is_down_is_an_error_without_secrets(keyproof):
    remote = f"sc://{HOST}:{free_port()}/;x-api-key=hunter2"
    run = keyproof.check(*CHECK, "--remote", remote)
    assert (run.status, run.only["result"]) == (2, "error")
    assert "Spark can't be reached" in run.stderr
    assert "hunter2" not in run.stdout + run.stderr


@pytest.mark.spark
def test_a_secret_that_spark_repeats_is_masked(keyproof, connect_url):
    secret = ["--conf", "spark.hadoop.fs.s3a.secret.key=hunter2"]
    run = keyproof.check("--table", "hunter2", "--unique", "id", "--remote", connect_url, *secret)
    assert run.status == 2
    assert "The table or view `***` cannot be found" in run.stderr


@pytest.mark.spark
def test_spark_lists_an_address_and_refuses_a_table_format(keyproof, connect_url, write, tmp_path):
    write("plain/k=1/a b.jsonl", '{"id": 1}\n{"id": 1}\n')
    write("plain/_SUCCESS", "")
    write("delta/a.jsonl", '{"id": 1}\n')
    write("delta/_delta_log/0.json", "{}")
    containers = {name: {"path": f"file://{tmp_path}/{name}"} for name in ("plain", "delta")}
    checks = [{"rule": "unique", "container": name, "fields": ["id", "k"]} for name in containers]
    write("checks.json", json.dumps({"containers": containers, "checks": checks}))
    flags = ["--remote", connect_url, "--failed-rows", "{container}.csv"]
    plain, delta = keyproof.check("-c", "checks.json", *flags).checks
    assert plain["groups"][0]["key"] == ["1", "1"]
    assert "is a Delta, Iceberg or Hudi table" in delta["message"]
    parts = (tmp_path / "plain.csv").glob("part-*")
    rows = [row for part in parts for row in csv.DictReader(part.read_text().splitlines())]
    assert sorted((row["_file"], row["_row"]) for row in rows) == [
        (f"{tmp_path}/plain/k=1/a b.jsonl", number) for number in "12"
    ]


@pytest.mark.spark
def test_a_workflow_posts_the_records_that_it_posts_locally(project, connect_url):
    project.deploy()
    assert project.counts("--remote", connect_url) == (2, 0)
    assert nodes(project.records()) == ["p0", "p1"]
    assert project.counts() == (0, 2)


@pytest.mark.spark
def test_a_baseline_is_refused_and_left_as_it_is(keyproof, connect_url, tmp_path):
    keyproof("check", *CHECK, "--write-baseline", "known.jsonl")
    known = (tmp_path / "known.jsonl").read_text()
    flags = ["--baseline", "known.jsonl", "--write-baseline", "known.jsonl"]
    run = keyproof("check", *CHECK, *flags, "--remote", connect_url)
    assert run.status == 2
    assert "a baseline can't be used on Spark; check a on the local engine" in run.stderr
    assert (tmp_path / "known.jsonl").read_text() == known


@pytest.fixture(scope="module")
def session(connect_url):
    from pyspark.sql.connect.session import SparkSession

    made = SparkSession(connect_url)
    yield made
    made.stop()


@pytest.mark.spark
def test_a_snapshot_is_never_ignored(keyproof, connect_url, write_parquet):
    file = write_parquet("plain.parquet", {"id": [1]})
    for data, snapshot, words in [
        (f"--table=parquet.`{file}` --", "0", "Time travel"),
        (f"--table=parquet.`{file}`", "0' --", "give its id"),
        (file, "0", "leave the snapshot out"),
    ]:
        run = keyproof.check(data, "--snapshot", snapshot, "--unique=id", "--remote", connect_url)
        assert (run.status, words in run.stderr) == (2, True), run.stderr


@pytest.mark.spark
def test_collated_text_is_compared_by_its_bytes(keyproof, connect_url, session, tmp_path):
    session.sql(
        "CREATE GLOBAL TEMP VIEW names AS "
        "SELECT col1 COLLATE UTF8_LCASE AS `a name` FROM VALUES ('a'), ('A'), ('b'), ('b')"
    )
    session.table("global_temp.names").write.parquet(str(tmp_path / "names"))
    for data in ["--table=global_temp.names", "names"]:
        check = [data, "--unique", "a name", "--remote", connect_url]
        found = keyproof.check(*check).only
        assert (found["records"], found["anomalous_records"]) == (4, 2)
        assert found["groups"][0]["key"] == ["b"]
        assert "collation" in keyproof.check(*check, "--filter", "`a name` = 'a'").only["message"]


def descendants(parent):
    children = []
    for path in Path(f"/proc/{parent}/task").glob("*/children"):
        with suppress(FileNotFoundError, ProcessLookupError):  # the thread has ended
            children += map(int, path.read_text().split())
    return children + [grandchild for child in children for grandchild in descendants(child)]


def is_running(pid):
    with suppress(FileNotFoundError, ProcessLookupError):
        return "State:\tZ" not in Path(f"/proc/{pid}/status").read_text()
    return False


@pytest.mark.spark
@pytest.mark.usefixtures("spark_folder")
def test_ctrl_c_ends_a_spark_that_was_found_by_spark_home(keyproof, bare_python, tmp_path):
    home = Path(find_spec("pyspark").origin).parent
    env = os.environ | {"PYSPARK_PYTHON": bare_python, "SPARK_HOME": str(home)}
    (tmp_path / "events").mkdir()
    settings = {"spark.eventLog.enabled": "true", "spark.eventLog.dir": tmp_path / "events"}
    settings |= {"spark.eventLog.compress": "false", "spark.some.password": "hunter2"}
    flags = [word for name in settings for word in ("--conf", f"{name}={settings[name]}")]
    endless = "length(id) > 0 AND repeat(id, 60) RLIKE '^(1|11|111)*(1|11)*\\\\1\\\\2x'"
    command = [keyproof.binary, "check", *CHECK, "--filter", endless, "--master", "local[1]"]

    def has_started_a_job():
        logs = (tmp_path / "events").rglob("events_*")
        return any("SparkListenerJobStart" in log.read_text() for log in logs)

    with subprocess.Popen([*command, *flags], cwd=tmp_path, env=env, stderr=subprocess.PIPE) as run:
        try:
            wait_until(lambda: run.poll() is not None or has_started_a_job())
            started = descendants(run.pid)
            lines = [Path(f"/proc/{pid}/cmdline").read_bytes() for pid in started]
        finally:
            run.send_signal(signal.SIGINT)
        assert run.wait() in (-signal.SIGINT, 130, 2), run.stderr.read()
    assert any(b"java" in line for line in lines)
    assert not any(b"hunter2" in line for line in lines)
    wait_until(lambda: not any(map(is_running, started)))
