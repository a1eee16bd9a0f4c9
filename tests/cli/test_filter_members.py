"""A filter sees a struct's member as a check on that member does."""

import json

import pyarrow as pa
import pytest

ROWS = [
    {"k": 1, "s": {"id": "NA", "in": {"n": "10"}}},
    {"k": 1, "s": {"id": "NA", "in": {"n": "10.0"}}},
    {"k": 2, "s": {"id": "x", "in": {"n": "9"}}},
    {"k": 3, "s": None},
]
OPTIONS = ["--unique=k", "--null=NA", "--type=s.in.n=int"]


@pytest.fixture(params=["parquet", "jsonl"])
def path(request, write, write_parquet):
    if request.param == "parquet":
        return write_parquet("t.parquet", pa.Table.from_pylist(ROWS))
    return write("t.jsonl", "".join(json.dumps(row) + "\n" for row in ROWS))


@pytest.mark.parametrize(
    ("text", "records"),
    [
        ("s.id IS NULL", 3),
        ("S.ID IS NOT NULL", 1),
        ("s['id'] IS NULL", 3),
        ("s.`in`.n > '9'", 2),
        ("s.`in`.n = (SELECT max(t.s.`in`.n) FROM {{self}} t)", 2),
        ("k IN (SELECT max(k) FROM {{self}} GROUP BY s.id HAVING s.id IS NULL)", 1),
    ],
)
def test_declared_types_and_null_values_reach_members(keyproof, path, text, records):
    check = keyproof.check(path, *OPTIONS, f"--filter={text}").only
    assert check["records"] == records, check["message"]


def test_a_struct_that_a_subquery_passes_on_is_refused(keyproof, path):
    text = "k IN (SELECT k FROM (SELECT k, s FROM {{self}}) WHERE s.id IS NULL)"
    check = keyproof.check(path, *OPTIONS, f"--filter={text}").only
    assert "select the member itself" in check["message"]
    assert keyproof.check(path, "--unique=k", f"--filter={text}").only["records"] == 1


@pytest.mark.parametrize(
    ("wrap", "text"),
    [
        (lambda member: member, "s.id > 0"),
        (lambda member: [member], "s[0].id > 0"),
        (lambda member: [member], "exists(s, e -> e.id > 0)"),
        (lambda member: [member], "array_contains(s.id, 1)"),
    ],
)
def test_a_member_that_a_file_lacks_may_have_been_renamed(keyproof, write_parquet, wrap, text):
    write_parquet("t/a.parquet", {"k": [1], "s": [wrap({"id": 1, "kept": 1})]})
    write_parquet("t/b.parquet", {"k": [1], "s": [wrap({"ident": 1, "kept": 1})]})
    arguments = ["t", "--unique=k", f"--filter={text}"]
    assert "b.parquet has no column 's.id'" in keyproof.check(*arguments).only["message"]
    assert keyproof.check(*arguments, "--allow-missing-columns").status == 0
    other = f"--filter={text.replace('id', 'kept')}"
    assert keyproof.check("t", "--not-null=k", other).status == 0
