"""`keyproof.check`: its keywords, its report, and how it shares the process."""

import html
import json
import os
import pickle
import re
import signal
import sqlite3
import subprocess
import sys

import pyarrow as pa
import pytest
from conftest import ROOT
from frames import assert_has_attributes
from keyproof import ChecksFailed, Error, check

ORDERS = ROOT / "examples/orders.csv"
TABLE = pa.table({"id": [1, 2, 2], "a,b": ["x", "y", "z"], "note": ["<script>", None, "&"]})


def test_keywords_give_the_report_that_flags_give(keyproof):
    report = check(
        ORDERS,
        unique="order_id, line_number",
        not_null=["sku"],
        primary_key="sku",
        distinct_count=["status <= 2", "sku>1"],
        filter="quantity >= {{ least }}",
        variables={"least": 1},
        coverage=0.995,
        nulls="skip-any",
        normalize="trim,casefold",
        read={"null_values": ["KET-170"]},
        examples=1,
        memory_limit="1.5GB",
    )
    flags = (
        *("--unique", "order_id, line_number", "--not-null", "sku", "--primary-key", "sku"),
        *("--distinct-count", "status <= 2", "--distinct-count", "sku>1", "--var", "least=1"),
        *("--filter", "quantity >= {{ least }}", "--coverage", "0.995", "--nulls", "skip-any"),
        *("--normalize", "trim,casefold", "--null", "KET-170", "--examples", "1"),
    )
    run = keyproof.check(ORDERS, *flags)
    assert json.loads(report.render("json")) == run.report
    assert_has_attributes(report.checks, run.checks)
    assert f"{report}\n" == keyproof("check", ORDERS, *flags).stdout
    assert (report.passed, bool(report), run.status) == (False, False, 1)


def test_passing_report_is_true_and_raises_nothing():
    report = check(TABLE, unique=["a,b"], checks={"rule": "notNull", "fields": ["id"]})
    assert report.passed is True
    assert report
    report.raise_for_failures()
    assert len(report.failed_rows()) == 0


def test_backticks_keep_a_name_whole():
    report = check(TABLE, unique="id, `a,b`", distinct_count=["`a,b` = 3", "a,b = 3"])
    assert [one.fields for one in report.checks] == [["id", "a,b"], ["a,b"], ["a,b"]]
    assert report.passed


def test_failure_is_raised_with_its_report_and_survives_pickling():
    with pytest.raises(ChecksFailed, match=r"66.667% of 3 records \(2\)") as raised:
        check(TABLE, unique="id").raise_for_failures()
    copy = pickle.loads(pickle.dumps(raised.value))
    assert copy.report.checks == raised.value.report.checks
    assert copy.report.render("junit") == raised.value.report.render("junit")
    with pytest.raises(Error, match="on the original"):
        copy.report.failed_rows()


@pytest.mark.parametrize(
    ("data", "words"), [(TABLE, "did you mean 'note'"), ("missing.csv", "missing.csv")]
)
def test_check_that_cannot_be_made_does_not_pass(data, words):
    report = check(data, unique="notes")
    assert (report.passed, report.checks[0].result) == (False, "error")
    with pytest.raises(Error, match=words):
        report.raise_for_failures()


@pytest.mark.parametrize(
    ("keywords", "words"),
    [
        ({}, "no check to run"),
        ({"unique": []}, "fields"),
        ({"unique": ["id", ["note"]]}, "mixes names and lists"),
        ({"distinct_count": "id != 3"}, "such as 'status <= 5'"),
        ({"distinct_count": "id = many"}, "many"),
        ({"not_null": "id", "nulls": "skip-any"}, "nulls applies only to unique"),
        ({"checks": "checks.yaml", "filter": "id > 1"}, "filter applies only to"),
        ({"checks": "missing.yaml"}, "missing.yaml"),
        ({"unique": "id", "coverage": 2}, "coverage"),
        ({"unique": "id", "only": "other"}, "other"),
        ({"unique": "id", "threads": -1}, "threads must be a whole number"),
        ({"unique": "id", "memory_limit": "lots"}, "such as '512MB'"),
        ({"unique": "id", "spark": "local"}, "takes a SparkSession"),
        ({"unique": "id,,note"}, "unique='id,,note': a name is empty"),
        ({"unique": "id", "read": {"delimiter": ";"}}, "delimiter"),
        ({"unique": "id", "name": "a\0b"}, "zero byte"),
    ],
)
def test_mistakes_are_refused(keywords, words):
    with pytest.raises(Error, match=words):
        check(TABLE, **keywords)


def test_name_picks_the_checks_of_a_file_that_names_several_containers(write):
    checks = write(
        "checks.yaml",
        "- {rule: unique, container: orders, fields: [id]}\n"
        "- {rule: unique, container: users, fields: [email]}\n",
    )
    report = check(TABLE, checks=checks, name="orders")
    assert [(one.container, one.result) for one in report.checks] == [("orders", "failed")]
    assert "users" in report.warnings[0]
    with pytest.raises(Error, match="orders"):
        check(TABLE, checks=checks)


def test_failed_rows_of_several_containers(write):
    write("a.csv", "id\n1\n1\n")
    with sqlite3.connect(write("b.db", "")) as database:
        database.executescript("CREATE TABLE t (id INTEGER); INSERT INTO t VALUES (5), (6), (5)")
    checks = write(
        "checks.yaml",
        "containers: {a: {path: a.csv}, b: {path: b.db, table: t}}\n"
        "checks: [{rule: unique, container: a, fields: id}, "
        "{rule: unique, container: b, fields: id}]",
    )
    report = check(checks=checks)
    with pytest.raises(Error, match="name one"):
        report.failed_rows()
    assert report.failed_rows("a")["id"].to_pylist() == ["1", "1"]
    assert report.failed_rows("b")["id"].cast(pa.int64()).to_pylist() == [5, 5]
    write("a.csv", "id\n1\n2\n")
    with pytest.raises(Error, match="has changed"):
        report.failed_rows("a")


def test_notebook_display_is_the_html_report_in_a_sandbox():
    report = check(TABLE, unique="note,id", not_null="note")
    frame = re.fullmatch(
        r'<iframe [^<>]*sandbox=""[^<>]* srcdoc="([^"<>]*)"></iframe>', report._repr_html_()
    )
    page = html.unescape(frame[1])
    assert 'href="about:srcdoc#' in page
    assert page.replace("about:srcdoc", "") == report.render("html")
    assert "notNull:note" in frame[1]


# A second Python thread sends the signal once the check runs, which it can only do if the GIL is
# free. The check has a billion rows to hash, so it is still running then.
INTERRUPTED = """
import os, signal, threading, time, keyproof, pyarrow as pa

def interrupt():
    while len(os.listdir("/proc/self/task")) < tasks + 3:  # this, the run's, and a worker
        time.sleep(0.01)
    os.kill(os.getpid(), signal.SIGINT)

signal.signal(signal.SIGINT, signal.default_int_handler)
table = pa.concat_tables([pa.table({"id": range(100_000)})] * 10_000)
tasks = len(os.listdir("/proc/self/task"))
threading.Thread(target=interrupt).start()
try:
    keyproof.CALL
except KeyboardInterrupt:
    print([thread.name for thread in threading.enumerate() if thread.name == "keyproof"])
    print(keyproof.check(table.slice(0, 5), unique="id").passed)
"""


@pytest.mark.parametrize(
    "call",
    [
        """check(table, not_null="id", filter="md5(md5(md5(string(id)))) > ''", threads=2)""",
        """duplicates(table, "id", filter="md5(md5(md5(string(id)))) = ''", threads=2)""",
        "discover(table, threads=2)",
    ],
    ids=["check", "duplicates", "discover"],
)
def test_ctrl_c_ends_the_run_while_other_threads_go_on(call):
    program = INTERRUPTED.replace("CALL", call)
    done = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, timeout=300
    )
    assert (done.stdout, done.stderr) == ("[]\nTrue\n", "")


def test_command_dies_quietly_of_a_closed_pipe(keyproof):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([keyproof.binary, "--help"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (-signal.SIGPIPE, b"")


def test_manual_shows_what_its_example_prints():
    done = subprocess.run(
        [sys.executable, "-m", "doctest", "-v", "-oNORMALIZE_WHITESPACE", ROOT / "docs/python.md"],
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout
    assert "keyproof.check" in done.stdout
