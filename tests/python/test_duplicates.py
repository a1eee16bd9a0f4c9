"""`keyproof.duplicates`, against the command and plain Python."""

import random
from collections import defaultdict

import pyarrow as pa
import pytest
from cli.random_tables import SCHEMA, random_values
from frames import KINDS, as_kind, assert_is_report_of
from keyproof import ChecksFailed, Error, duplicates
from projects import WORKFLOW

TABLE = pa.table({"id": [1, 2, 2]})


pytestmark = pytest.mark.usefixtures("in_own_folder")


@pytest.mark.parametrize("kind", KINDS)
def test_every_group_has_all_of_its_rows(keyproof, write_parquet, kind):
    values = random_values(random.Random(kind), 600)
    values += [values[0] | {"small": 1}] * 25
    write_parquet("data.parquet", pa.Table.from_pylist(values, SCHEMA))
    rows = defaultdict(list)
    for number, row in enumerate(values, 1):
        if row["small"] is not None:
            rows[row["code"]].append(number)

    found = duplicates(as_kind(kind, "data.parquet"), "code", filter="small is not null")
    listed = {group.key[0]: [row.row for row in group.rows] for group in found}
    assert listed == {key: numbers for key, numbers in rows.items() if len(numbers) > 1}
    assert len(found) > 10
    assert found[0].count > 10
    flags = ("--key", "code", "--filter", "small is not null", "--format", "json")
    assert_is_report_of(found.report, keyproof("duplicates", "data.parquet", *flags))


def test_it_is_true_when_there_are_some_and_prints_as_the_command(keyproof, write):
    write("a.csv", "id,name\n1,Ann\n2,ann \n")
    assert not duplicates("a.csv", "id")
    found = duplicates("a.csv", key=["name"], normalize="trim,casefold")
    assert found
    run = keyproof("duplicates", "a.csv", "--key", "name", "--normalize", "trim,casefold")
    assert f"{found}\n" == run.stdout
    assert found.report.failed_rows()["id"].to_pylist() == ["1", "2"]


@pytest.mark.parametrize(
    ("data", "keywords", "words"),
    [
        (TABLE, {"key": "idd"}, "did you mean 'id'"),
        ("missing.csv", {"key": "id"}, "missing.csv"),
        (TABLE, {}, "no key to look for"),
        (None, {"key": "id"}, "no data"),
        (TABLE, {"key": "id", "state": "state.db"}, "state goes with workflow"),
        (TABLE, {"workflow": WORKFLOW}, "data can't go with workflow"),
    ],
)
def test_what_cannot_be_checked_is_never_an_empty_list(data, keywords, words):
    with pytest.raises(Error, match=words):
        duplicates(data, **keywords)


def test_no_rows_fail_when_asked_to():
    assert not duplicates(TABLE[:0], "id")
    with pytest.raises(ChecksFailed):
        duplicates(TABLE[:0], "id", fail_on_empty=True)


def test_workflow_gives_the_data_and_the_keys(keyproof, project):
    assert keyproof("deploy", ".").status == 0
    found = duplicates(workflow=WORKFLOW, state=project.state)
    assert [(group.key, group.count) for group in found] == [(["a"], 2)]
    run = keyproof("duplicates", "--workflow", WORKFLOW, "--format", "json")
    assert_is_report_of(found.report, run)
