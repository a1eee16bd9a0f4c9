"""The command line itself: parsing, help, and how flags become checks."""

import re
import subprocess
from pathlib import Path

import pytest

DOCS = Path(__file__).resolve().parents[2] / "docs"
PEOPLE = "id,name,city\n1,Ann,Oslo\n2,Bo,\n3,Ann,Rome\n"


@pytest.fixture(autouse=True)
def people(write):
    return write("t.csv", PEOPLE)


def test_version(keyproof):
    run = keyproof("--version")
    assert run.status == 0
    assert re.fullmatch(r"keyproof \d+\.\d+\.\d+\n", run.stdout)


@pytest.mark.parametrize(
    "words",
    [
        "--help",
        "help check",
        "check -h",
        "duplicates t.csv --help",
        "help deploy",
        "run -h",
        "records -h",
        "workflows -h",
    ],
)
def test_help_has_examples_and_fits_a_terminal(keyproof, words):
    run = keyproof(*words.split())
    assert (run.status, run.stderr) == (0, "")
    assert "Examples:" in run.stdout
    assert max(map(len, run.stdout.splitlines())) <= 80


def test_every_flag_is_in_the_manual(keyproof):
    commands = ["check", "duplicates", "discover", "deploy", "workflows", "run", "records"]
    commands += ["serve", "token"]
    shown = "".join(keyproof(command, "--help").stdout for command in commands)
    names = ["command-line", "discover", "spark", "workflows", "server"]
    pages = "".join((DOCS / f"{name}.md").read_text() for name in names)
    manual = set(re.findall(r"--[a-z-]+", pages))
    assert set(re.findall(r"--[a-z-]+", shown)) <= manual


def test_no_arguments_is_an_error_with_usage(keyproof):
    run = keyproof()
    assert (run.status, run.stdout) == (2, "")
    assert "Usage:" in run.stderr


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("chek t.csv", "did you mean 'check'?"),
        ("t.csv --unique id", "such as 'check'"),
        ("check t.csv", "no check to run"),
        ("check --unique id", "no data"),
        ("check t.csv --uniqe=id", "unknown option --uniqe; did you mean --unique?"),
        ("check t.csv --primary id", "did you mean --primary-key?"),
        ("check t.csv --unique", "--unique needs a value"),
        ("check t.csv --unique --not-null id", "--unique needs a value"),
        ("check t.csv --unique id --no-header=false", "takes no value"),
        ("check t.csv --unique id,", "a name is empty"),
        ("check t.csv --unique `id", "backtick is not closed"),
        ("check t.csv --key id", "option of 'keyproof duplicates'"),
        ("check t.csv --unique id --coverage 99.5", "write 0.995"),
        ("check t.csv --unique id --coverage 1 --coverage 0", "given twice"),
        ("check t.csv --unique id --nulls skip_any", "did you mean 'skip-any'?"),
        ("check t.csv --unique id --normalize lower", "trim, casefold, nfc"),
        ("check t.csv --not-null id --nulls skip-any", "--nulls applies only to"),
        ("check t.csv --not-null id --elements", "--elements applies only to"),
        ("check t.csv --distinct-count id=3 --coverage 1", "--coverage applies only to"),
        ("check t.csv --distinct-count id", "one of = < <= > >="),
        ("check t.csv --distinct-count id!=3", "one of = < <= > >="),
        ("check t.csv --distinct-count id>-1", "whole number"),
        ("check t.csv --distinct-count id,name=3", "exactly one field"),
        ("check t.csv --unique id --type id", "id=bigint"),
        ("check t.csv --unique id --type id=int --type id=date", "twice"),
        ("check t.csv --unique id --threads 0", "--threads takes"),
        ("check t.csv --unique id --examples -1", "--examples takes"),
        ("check t.csv --unique id --format csv", "--input-format"),
        ("check t.csv --unique id --only uniqe:id", "did you mean 'unique:id'?"),
        ("check --unique id --null NA", "--null says how to read DATA"),
        ("duplicates t.csv", "--key"),
    ],
)
def test_a_slip_is_refused_with_its_cause(keyproof, words, cause):
    run = keyproof(*words.split())
    assert (run.status, run.stdout) == (2, "")
    assert cause in run.stderr


def test_a_value_that_is_not_utf8_is_refused(keyproof):
    run = keyproof("check", "t.csv", "--unique", "caf\udce9")
    assert run.status == 2
    assert "--unique 'caf\\xe9' is not UTF-8" in run.stderr


def test_results_keep_the_order_of_flags_and_files(keyproof, write):
    write("c.yaml", "{rule: unique, fields: [city], name: from-file}")
    run = keyproof.check("--not-null=name", "t.csv", "-c", "c.yaml", "--primary-key", "id")
    names = [check["name"] for check in run.checks]
    assert names == ["notNull:name", "from-file", "unique:id", "notNull:id"]


def test_tuning_flags_reach_only_the_rules_that_take_them(keyproof, write):
    write("c.yaml", "{rule: notNull, fields: [city]}")
    flags = ["--not-null", "city", "--distinct-count", "name=2", "--coverage", "0.6"]
    run = keyproof.check("t.csv", *flags, "-c", "c.yaml")
    found = [(check["coverage"], check["result"]) for check in run.checks]
    assert found == [(0.6, "passed"), (None, "passed"), (1, "failed")]


def test_backticks_protect_commas_and_signs(keyproof, write):
    write("odd.csv", '"a,b",c`d,x<y\n1,2,3\n')
    run = keyproof.check("odd.csv", "--unique", " `a,b` , `c``d`", "--distinct-count", "x<y >= 1")
    assert run.status == 0
    assert [check["fields"] for check in run.checks] == [["a,b", "c`d"], ["x<y"]]


def test_repeated_default_names_are_numbered(keyproof):
    flags = ["--distinct-count", "id > 1", "--distinct-count", "id < 2"]
    run = keyproof.check("t.csv", *flags, "--only", "distinctCount:id#2")
    assert (run.only["comparison"], run.only["result"]) == ("lt", "failed")


@pytest.mark.parametrize("again", ["d/u.csv", "./d/u.csv", "d/../d", "d//*.csv", "link/u.csv"])
def test_a_file_is_not_read_twice(keyproof, write, again):
    folder = write("d/u.csv", "id\n1\n").parent
    folder.with_name("link").symlink_to(folder)
    run = keyproof.check("d/u.csv", again, "--unique", "id")
    assert run.status == 2
    assert "u.csv is in the data twice" in run.only["message"]


def test_a_link_to_a_file_is_a_file_of_its_own(keyproof, write):
    first = write("u.csv", "id\n1\n")
    first.with_name("v.csv").symlink_to(first)
    assert keyproof.check("u.csv", "v.csv", "--unique", "id").status == 1


def test_two_dashes_end_the_flags(keyproof, write):
    write("--odd.csv", PEOPLE)
    assert keyproof("check", "--unique", "name", "--", "--odd.csv").status == 1


@pytest.mark.parametrize("flag", ["--output", "--failed-rows"])
def test_the_data_is_never_overwritten(keyproof, people, flag):
    run = keyproof("check", "t.csv", "--unique", "name", flag, "./t.csv")
    assert run.status == 2
    assert "would overwrite" in run.stderr
    assert people.read_text() == PEOPLE


@pytest.mark.parametrize("words", ["--version", "check t.csv --unique id"])
def test_a_full_disk_is_an_error(keyproof, words):
    with open("/dev/full", "w") as full:
        command = [keyproof.binary, *words.split()]
        done = subprocess.run(command, cwd=keyproof.folder, stdout=full, stderr=subprocess.PIPE)
    assert done.returncode == 2
    assert b"can't write" in done.stderr


def test_duplicates_lists_every_group_and_row(keyproof, write):
    keys = [*range(30), *range(30), *[29] * 20]
    write("many.csv", "k\n" + "".join(f"{key}\n" for key in keys))
    run = keyproof("duplicates", "many.csv", "--key", "k", "--format", "json")
    assert run.status == 1
    assert [len(group["rows"]) for group in run.only["groups"]] == [22] + [2] * 29
    assert keyproof("duplicates", "t.csv", "--key", "id").status == 0
