"""Baselines: what fails beside one, how its file is written, and what is refused."""

import csv
import json
import sqlite3
from pathlib import Path
from xml.etree import ElementTree

import pytest

SAMPLES = Path(__file__).parents[1] / "baselines"
READ = ("--baseline", "known.jsonl")
WRITE = ("--write-baseline", "known.jsonl")
FORMAT = '{"format": "keyproof-baseline", "version": 1}\n'
CHECK = '{"check": "unique:id", "fields": ["id"]}\n'
END = '{"end": true}\n'
TWO_TABLES = """
containers: {users: {path: users.csv}, orders: {path: orders.csv}}
checks:
- {rule: unique, container: users, fields: [id], tags: [people]}
- {rule: unique, container: orders, fields: [id]}
- {rule: notNull, container: orders, fields: [id]}
"""


def line(key, count):
    return f'{{"check": "unique:id", "key": ["{key}"], "count": {count}}}\n'


def table(ids):
    return "id,n\n" + "".join(f"{key},{n}\n" for n, key in enumerate(ids))


def tally(result):
    return tuple(result["baseline"][f"{kind}_groups"] for kind in ("new", "known", "fixed"))


@pytest.fixture
def known(tmp_path):
    return tmp_path / "known.jsonl"


@pytest.fixture
def check(keyproof, write):
    """check(ids, flags): Unique on a table with a row for each letter."""

    def run(ids, *flags):
        write("t.csv", table(ids))
        return keyproof.check("t.csv", "--unique", "id", *flags)

    return run


@pytest.fixture
def two_tables(keyproof, write):
    def run(users, orders, *flags):
        write("users.csv", table(users))
        write("orders.csv", table(orders))
        return keyproof.check("-c", write("checks.yaml", TWO_TABLES), *flags)

    return run


def test_writing_records_the_duplicates_and_changes_no_verdict(check, known):
    run = check("cbacbc", *WRITE)
    assert known.read_text() == FORMAT + CHECK + line("b", 2) + line("c", 3) + END
    assert (run.status, len(run.only["groups"]), "baseline" in run.only) == (1, 2, False)
    written = {"file": "known.jsonl", "checks": 1, "groups": 2, "kept_checks": 0}
    assert run.report["written_baseline"] == written


@pytest.mark.parametrize(
    ("ids", "status", "counts"),
    [
        ("aabbbc", 0, (0, 2, 0)),
        ("aabb", 0, (0, 2, 0)),
        ("abc", 0, (0, 0, 2)),
        ("aaabbb", 1, (1, 1, 0)),
        ("bbcc", 1, (1, 1, 1)),
    ],
)
def test_only_a_new_or_larger_group_fails(check, ids, status, counts):
    check("aabbbc", *WRITE)
    run = check(ids, *READ)
    assert (run.status, tally(run.only)) == (status, counts)


def test_coverage_does_not_hide_a_new_group(check):
    check("aa", *WRITE)
    run = check("aabbcdefgh", *READ, "--coverage", "0.1")
    assert run.status == 1
    assert "takes the place of its coverage" in run.report["warnings"][0]


@pytest.mark.parametrize("form", ["text", "junit", "html"])
def test_reports_show_the_new_groups(keyproof, check, write, form):
    check(["old"] * 9 + ["grown", "gone"] * 2, *WRITE)
    write("t.csv", table(["old"] * 9 + ["grown"] * 3 + ["fresh"] * 2))
    flags = ("t.csv", *READ, "--format", form)
    shown = keyproof("check", "--unique", "id", *flags, "--examples", 1).stdout
    listed = keyproof("duplicates", "--key", "id", *flags).stdout
    if form == "junit":
        shown = ElementTree.fromstring(shown).find(".//failure").text
    assert "35.714% of 14 records (5) contain duplicate values beyond the baseline" in shown
    assert "(baseline: 2 new, 1 known, 1 fixed)" in shown or "<dt>Fixed</dt><dd>1<" in shown
    assert all(words in shown for words in ("grown", "3 rows, up from 2", "1 more new group"))
    assert ("fresh" in shown, "fresh" in listed) == (False, True)
    assert ("= old" in listed, ">old<" in listed) == (False, False)


def test_failed_rows_are_those_of_new_groups_and_of_other_rules(check, tmp_path):
    check("aabbzz", *WRITE)
    check([*"aabbbcczz", ""], "--not-null", "id", *READ, "--failed-rows", "rows.csv")
    rows = csv.DictReader((tmp_path / "rows.csv").read_text().splitlines())
    assert [row["_group"] + row["id"] for row in rows] == ["1b", "1b", "1b", "2c", "2c", ""]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (("--unique", "n"), "'unique:n', but for 'unique:id'"),
        (("--unique", "id"), """'filter' was "n < {{ top }}", and is not set"""),
        (("--unique", "id", "--filter", "n <= {{ top }}", "--var", "top=9"), "'filter' was"),
        (("--unique", "id", "--filter", "n < {{ top }}", "--var", "top=8"), '{"top": "8"}'),
    ],
)
def test_a_baseline_for_other_fields_or_another_filter_is_refused(keyproof, check, flags, cause):
    check("aa", "--filter", "n < {{ top }}", "--var", "top=9", *WRITE)
    run = keyproof.check("t.csv", *flags, *READ)
    assert (run.status, run.only["result"]) == (2, "error")
    assert cause in run.stderr


@pytest.mark.parametrize("setting", [("--nulls", "skip-any"), ("--normalize", "trim")])
def test_a_baseline_for_other_settings_is_refused(check, setting):
    check("aa", *WRITE)
    assert f"'{setting[0][2:]}' was not set" in check("aa", *setting, *READ).stderr


def test_variables_that_the_filter_lacks_do_not_count(check):
    check("aa", "--filter", "n < {{ top }}", "--var", "top=9", "--var", "day=1", *WRITE)
    assert check("aa", "--filter", "n < {{ top }}", "--var", "TOP=9", *READ).status == 0


def test_containers_keep_their_own_keys(keyproof, two_tables):
    two_tables("aa", "bb", *WRITE)
    assert two_tables("aa", "bb", *READ).status == 0
    assert keyproof("duplicates", "users.csv", "--key", "id", *READ).status == 0
    users, orders, not_null = two_tables("aa", "aabb", *READ).checks
    assert (tally(users), tally(orders), "baseline" in not_null) == ((0, 1, 0), (1, 1, 0), False)


def test_checks_on_data_go_by_the_container_that_they_name(keyproof, write):
    def run(container, ids, *flags):
        write("checks.yaml", f"{{rule: unique, fields: [id], container: {container}}}")
        return keyproof.check(write("t.csv", table(ids)), "-c", "checks.yaml", *flags).status

    run("users", "aa", *WRITE)
    run("orders", "bb", *WRITE)
    assert [run(name, "aa", *READ) for name in ("users", "orders", "parts")] == [0, 1, 2]


def test_a_renamed_check_finds_its_entry(keyproof, check, write, known):
    check("aabb", *WRITE)
    write("u.csv", table("aa"))
    write("checks.yaml", "{rule: unique, fields: [id], name: once}")
    assert keyproof.check("u.csv", "-c", "checks.yaml", *READ, *WRITE).status == 0
    assert known.read_text() == FORMAT + CHECK + line("a", 2) + END


def test_checks_that_differ_may_not_share_a_name(keyproof, write, known):
    write("t.csv", table("aa"))
    write("c.yaml", "[{rule: unique, fields: [id], name: x}, {rule: unique, fields: [n], name: x}]")
    run = keyproof.check("t.csv", "-c", "c.yaml", *WRITE)
    assert (run.status, "rename one" in run.stderr, known.exists()) == (2, True, False)


def test_a_check_that_the_baseline_lacks_is_an_error_until_it_is_recorded(two_tables):
    two_tables("aa", "b", "--only", "people", *WRITE)
    run = two_tables("aa", "b", *READ)
    assert [result["result"] for result in run.checks] == ["passed", "error", "passed"]
    assert "--only" in run.stderr


def test_both_flags_on_one_file_only_tighten_it(check, known):
    check("aabbbbccdd", *WRITE)
    for _ in range(2):
        assert check("aaabbbddee", *READ, "--write-baseline", "./known.jsonl").status == 1
        assert (
            known.read_text() == FORMAT + CHECK + line("a", 2) + line("b", 3) + line("d", 2) + END
        )


def test_another_file_gets_all_of_todays_duplicates(check, tmp_path):
    check("aa", *WRITE)
    assert check("bb", *READ, "--write-baseline", "next.jsonl").status == 1
    assert (tmp_path / "next.jsonl").read_text() == FORMAT + CHECK + line("b", 2) + END


@pytest.mark.parametrize("flags", [WRITE, READ + WRITE])
def test_the_file_loses_nothing_that_was_not_checked(two_tables, known, flags):
    two_tables("aa", "bb", *WRITE)
    before = known.read_text()
    broken = two_tables("a", ["b,too,many"], *flags)
    assert (broken.status, "was not written" in broken.stderr) == (2, True)
    assert two_tables("", "bb", *flags).checks[0]["result"] == "unasserted"
    assert known.read_text() == before
    run = two_tables("a", "b", "--only", "people", *flags)
    assert run.report["written_baseline"]["kept_checks"] == 1
    assert known.read_text().splitlines() == [x for x in before.splitlines() if '["a"]' not in x]


def test_nothing_else_is_replaced_by_a_baseline_nor_replaces_one(check, known, tmp_path):
    run = check("aa", "--write-baseline", "t.csv")
    assert (run.status, (tmp_path / "t.csv").read_text()) == (2, table("aa"))
    check("aa", *WRITE)
    for flag in ("--output", "--failed-rows"):
        assert "is the baseline" in check("aa", *READ, flag, "./known.jsonl").stderr
    assert known.read_text() == FORMAT + CHECK + line("a", 2) + END


def test_a_baseline_that_is_read_as_data_is_not_replaced(keyproof, check, known):
    check("aa", *WRITE)
    run = keyproof.check("known.jsonl", "--unique", "check", *WRITE)
    assert "is part of the data" in run.stderr
    assert known.read_text() == FORMAT + CHECK + line("a", 2) + END


def test_repeats_within_an_array_are_judged_without_it(keyproof, write):
    write("t.jsonl", '{"tags": [1, 1]}\n')
    for flags in (WRITE, READ):
        run = keyproof.check("t.jsonl", "--unique", "tags", "--elements", *flags)
        assert (run.status, "within an array" in run.report["warnings"][0]) == (1, True)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("t.ttl", "<urn:a> <urn:id> 1 .", "RDF"),
        ("t.jsonl", '{"id": {"a": 1, "a": 2}}\n' * 2, "a name that repeats"),
    ],
)
def test_keys_that_could_not_be_read_back_are_refused(keyproof, write, name, content, cause):
    field = "urn:id" if name == "t.ttl" else "id"
    run = keyproof.check(write(name, content), "--unique", field, *WRITE)
    assert (run.status, cause in run.stderr) == (2, True)


def test_a_table_of_sqlite_fits_a_files_baseline_but_not_another_tables(keyproof, check, tmp_path):
    with sqlite3.connect(tmp_path / "shop.db") as database:
        database.executescript("""CREATE TABLE t (id); CREATE VIEW other AS SELECT * FROM t;
            INSERT INTO t VALUES (1), (1.0), ('b'), ('b'), (x'00'), (x'00')""")
    database.close()
    check("11bb", *WRITE)
    flags = ("shop.db", "--unique", "id", "--table")
    run = keyproof.check(*flags, "t", *READ)
    assert (tally(run.only), run.only["groups"][0]["key"]) == ((1, 2, 0), ["\\x00"])
    keyproof.check(*flags, "t", "--write-baseline", "t.jsonl")
    assert keyproof.check(*flags, "t", "--baseline", "t.jsonl").status == 0
    assert keyproof.check(*flags, "other", "--baseline", "t.jsonl").status == 2


def test_an_edited_or_merged_file_means_the_same(check, write):
    respelled = ' { "count":2, "key":["\\u0061"], "check":"unique:id" }\n\n'
    text = "\ufeff" + FORMAT + CHECK + line("b", 2) + CHECK + line("b", 2) + END + respelled
    write("known.jsonl", text.replace("\n", "\r\n").rstrip())
    assert tally(check("aabb", *READ).only) == (0, 2, 0)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("id,n\na,1\n", "is not a baseline"),
        ((FORMAT + END).encode("utf-16"), "UTF-8"),
        (FORMAT.replace("1", '2, "more": 1') + END, ":1: this baseline is of version 2"),
        (FORMAT + CHECK + line("a", 2), ":3: the baseline is cut short"),
        (FORMAT + CHECK + line("a", 25)[:-3], ":3: this is not valid JSON"),
        (FORMAT + CHECK + "<<<<<<< HEAD\n" + END, ":3: a merge left a conflict"),
        (FORMAT + CHECK + line("a", 2) + line("a", 9) + END, ":3: line 4 has this key too"),
        (FORMAT + line("a", 2) + END, ":2: no line above gives the fields"),
        (FORMAT + CHECK + CHECK.replace('["id"]', '["n"]') + END, ":3: the check 'unique:id' is"),
        (FORMAT + CHECK.replace("}", ', "where": "n > 1"}') + END, "no member 'where'"),
        (FORMAT + CHECK + line("a", -1) + END, "'count' must be"),
        (FORMAT + CHECK + line("a", '2, "count": 9') + END, "duplicate object key"),
        (FORMAT + CHECK + line('a", "b', 2) + END, "a list of 1"),
        (FORMAT + CHECK + line("a", 2).replace('"a"', "7") + END, "in quotes"),
        (FORMAT + "[]\n" + END, ":2: this line names no 'check'"),
    ],
)
def test_a_damaged_file_is_an_error_and_is_not_replaced(check, write, known, text, cause):
    before = write("known.jsonl", text).read_bytes()
    for flags in (READ, WRITE):
        run = check("aa", *flags)
        assert (run.status, run.stdout) == (2, "")
        assert cause in run.stderr
    assert known.read_bytes() == before


def test_a_missing_or_empty_file_is_an_error(check, known):
    assert "there is no baseline" in check("a", *READ, *WRITE).stderr
    known.touch()
    assert check("a", *READ).status == 2
    assert (check("a", *WRITE).status, known.read_text()) == (0, FORMAT + CHECK + END)


def test_a_file_of_version_1_still_holds_and_is_still_written(keyproof, known):
    flags = ("-c", SAMPLES / "checks.yaml", "--var", "least=1")
    sample = SAMPLES / "version-1.jsonl"
    run = keyproof.check(*flags, "--baseline", sample, *WRITE)
    assert run.status == 0
    groups = sum("key" in json.loads(text) for text in sample.read_text().splitlines())
    assert sum(result["baseline"]["known_groups"] for result in run.checks) == groups
    assert known.read_bytes() == sample.read_bytes()


IMPORTED = {
    "dbt": "models: [{name: orders, columns: [{name: id, data_type: int, tests: [unique]}]}]",
    "contract": "apiVersion: v3\nschema: [{name: orders, properties: [{name: id, unique: true}]}]",
    "schema": "fields: [{name: id, type: integer, constraints: {unique: true}}]",
}


@pytest.mark.parametrize("kind", IMPORTED)
def test_imported_checks_go_by_their_table_not_its_file(keyproof, write, kind):
    write("orders.yaml", IMPORTED[kind])
    write("monday.csv", table([1, 1]))
    write("tuesday.csv", table([1, 1, 2]))
    write("data/orders.csv", table([1, 1, 2, 2]))
    assert keyproof.check("monday.csv", "-c", "orders.yaml", *WRITE).status == 1
    assert tally(keyproof.check("tuesday.csv", "-c", "orders.yaml", *READ).only) == (0, 1, 0)
    if kind != "schema":
        assert tally(keyproof.check("data", "-c", "orders.yaml", *READ).only) == (1, 1, 0)


@pytest.mark.parametrize("kind", IMPORTED)
def test_imported_checks_share_a_baseline_with_others_on_their_data(keyproof, write, kind):
    write("orders.yaml", IMPORTED[kind])
    write("orders.csv", table([1, 1]))
    both = ("orders.csv", "-c", "orders.yaml", "--unique", "n")
    assert keyproof.check(*both, *WRITE).status == 1
    assert keyproof.check(*both, *READ).status == 0


def test_a_baseline_says_that_it_replaces_a_threshold(keyproof, write):
    write("orders.yaml", IMPORTED["dbt"].replace("unique", "{unique: {error_if: '>5'}}"))
    write("orders.csv", table([1, 1]))
    keyproof.check("orders.csv", "-c", "orders.yaml", *WRITE)
    write("orders.csv", table([1, 1, 2, 2]))
    run = keyproof.check("orders.csv", "-c", "orders.yaml", *READ)
    assert (run.status, "the place of its threshold" in run.report["warnings"][0]) == (1, True)
