"""The JUnit report, as a CI system reads it."""

import json
from xml.etree import ElementTree

import hostile
import pytest


@pytest.fixture(autouse=True)
def table(write):
    write("t.csv", "id,email\n1,a@x\n2,a@x\n3,\n")


@pytest.fixture
def junit(keyproof):
    """junit(arguments): the status and the suite, whose counts must match its cases."""

    def run_and_parse(*arguments):
        run = keyproof(*arguments, "--format", "junit")
        root = ElementTree.fromstring(run.stdout.encode())
        (suite,) = root
        tags = {"tests": "testcase", "failures": "*/failure", "errors": "*/error"}
        counts = {name: str(len(suite.findall(path))) for name, path in tags.items()}
        assert root.attrib == {"name": "keyproof"} | counts
        assert suite.attrib == root.attrib | {"skipped": str(len(suite.findall("*/skipped")))}
        return run.status, suite

    return run_and_parse


def outcomes(suite):
    return [(case.get("name"), *(child.tag for child in case)) for case in suite.iter("testcase")]


def test_each_verdict_has_its_element(junit, write):
    checks = [
        {"name": "passes", "fields": ["id"]},
        {"name": "fails", "fields": ["email"]},
        {"name": "empty", "fields": ["id"], "filter": "id > 9"},
        {"name": "broken", "fields": ["emial"]},
    ]
    write("c.json", json.dumps([check | {"rule": "unique"} for check in checks]))
    status, suite = junit("check", "t.csv", "-c", "c.json")
    assert status == 2
    assert outcomes(suite) == [
        ("passes", "system-out"),
        ("fails", "failure"),
        ("empty", "skipped"),
        ("broken", "error"),
    ]
    assert {case.get("classname") for case in suite.iter("testcase")} == {"keyproof.t"}
    assert "emial" in suite.findtext("*/error")
    assert "'empty' had no records" in suite.findtext("system-err")


def test_a_failure_holds_its_message_and_rows(junit):
    status, suite = junit("check", "t.csv", "--unique", "email")
    failure = suite.find("*/failure")
    message = "For the field 'email', 66.667% of 3 records (2) contain duplicate values"
    assert (status, failure.attrib) == (1, {"type": "unique", "message": message})
    assert failure.text.splitlines() == [
        message,
        "3 records, 2 in 1 duplicate group",
        "",
        "      email = a@x  (2 rows)",
        "                 id",
        "        t.csv:2  1",
        "        t.csv:3  2",
    ]


def test_a_failure_of_severity_warning_passes(junit, write):
    write("c.yaml", "{rule: notNull, fields: [email], severity: warning}")
    status, suite = junit("check", "t.csv", "-c", "c.yaml")
    assert (status, outcomes(suite)) == (0, [("notNull:email", "system-out")])
    assert suite.findtext("*/system-out").startswith("warning: For the field 'email'")
    assert "t.csv:4  email = NULL" in suite.findtext("*/system-out")


def test_an_error_of_the_run_is_no_pass(junit):
    status, suite = junit("check", "t.csv", "--unique", "id", "--failed-rows", "gone/rows.csv")
    assert (status, outcomes(suite)) == (2, [("unique:id", "system-out"), ("run error 1", "error")])
    assert "gone/rows.csv" in suite.find("*/error").get("message")


def test_checks_of_one_name_stay_apart(junit, write):
    checks = [{"rule": "unique", "name": "key", "fields": [field]} for field in ("id", "email")]
    write("c.json", json.dumps(checks))
    _, suite = junit("check", "t.csv", "-c", "c.json")
    assert outcomes(suite) == [("key", "system-out"), ("key (2)", "failure")]


def test_a_long_listing_is_cut_and_says_so(junit, write):
    write("many.csv", "k\n" + "".join(f"{n % 150}\n" for n in range(150 * 12)))
    _, suite = junit("duplicates", "many.csv", "--key", "k")
    text = suite.findtext("*/failure")
    assert (text.count("many.csv:"), text.count("… and 2 more rows")) == (1000, 100)
    assert text.endswith("… and 50 more groups\n")


def test_hostile_text_stays_text(junit, write):
    hostile.write_checks(write)
    _, suite = junit("check", "-c", "checks.json")
    assert {node.tag for node in suite.iter()} == {"testsuite", "testcase", "failure", "error"}
    case = suite.find("testcase")
    assert case.get("name") == f"check{hostile.SHOWN}"
    assert case.get("classname") == f"keyproof.container{hostile.SHOWN}"
    assert f"k = key{hostile.MARKUP}" in case.findtext("failure")
    assert f"{hostile.FILE_SHOWN}:2" in case.findtext("failure")
    assert f"missing{hostile.SHOWN}" in suite.find("*/error").get("message")


@pytest.mark.parametrize(
    ("cell", "shown"),
    [
        ("a\0\ufffe\uffff", r"a\x00\ufffe\uffff"),
        ("[[ATTACHMENT|t.csv]]", r"[[ATTACHMENT\x7ct.csv]]"),
        ("東京|😀", "東京|😀"),
    ],
)
def test_a_cell_is_escaped_only_where_it_could_do_harm(junit, write_parquet, cell, shown):
    write_parquet("t.parquet", {"k": [cell, cell]})
    _, suite = junit("check", "t.parquet", "--unique", "k")
    assert f"k = {shown}  (2 rows" in suite.findtext("*/failure")
