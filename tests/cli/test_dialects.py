"""A Frictionless resource is read as its dialect says, from its own path or from DATA."""

import json

import pytest

FIELDS = [{"name": "v"}, {"name": "id", "constraints": {"unique": True, "required": True}}]


@pytest.fixture(params=["own", "given"])
def run_resource(request, keyproof, write):
    def run(text, dialect, *flags, path="t.csv", fields=FIELDS, **schema):
        write(path, text)
        schema = {"fields": fields, **schema}
        resource = {"name": "t", "path": path, "dialect": dialect, "schema": schema}
        write("resource.json", json.dumps(resource))
        data = [path, *flags] if request.param == "given" or flags else []
        return keyproof.check(*data, "-c", "resource.json")

    return run


def counts(run):
    return [(check["records"], check["anomalous_records"]) for check in run.checks]


@pytest.mark.parametrize(
    ("text", "dialect"),
    [
        ("v:id\n'a:b':1\nc:'1'\n", {"delimiter": ":", "quoteChar": "'"}),
        ("v,id\nv,id\na,1\nb,1\n", {"headerRows": [2]}),
        ("#x\nv,id\na,1\n#c,1\nb,1\n", {"commentChar": "#"}),
        ("v,id\na,1\nb,  1\n", {"skipInitialSpace": True}),
        ("v||id\na||1\nb||1\n", {"delimiter": "||"}),
        ("v,id\nv,id\na,1\nb,1\n", {"headerRows": [2], "commentRows": [1]}),
        ("the,the\nv,id\na,1\nb,1\n", {"headerRows": [1, 2]}),
        ("v,id\ntext,1\ntext,\na,1\nb,1\n", {"commentRows": [2, 3]}),
        ("made today\na,1\nb,1\n", {"header": False, "commentRows": [1]}),
        ("v,id\na,1\n,\nb,1\n", {"skipBlankRows": True, "csv": {"lineTerminator": "\n"}}),
    ],
)
def test_rows_are_those_of_the_dialect(run_resource, text, dialect):
    assert counts(run_resource(text, dialect)) == [(2, 2), (2, 0)]


def test_records_under_a_property(run_resource):
    text = json.dumps({"a": [{"id": 1}], "b": [{"id": 1}, {"id": 1}]})
    assert counts(run_resource(text, {"property": "b"}, path="t.json")) == [(2, 2), (2, 0)]


def test_skipped_spaces_leave_missing_values(run_resource):
    dialect = {"csv": {"skipInitialSpace": True}}
    run = run_resource("v,id\na, \nb, NA\nc, 2\nd,NULL\n", dialect, missingValues=["", "NA"])
    assert counts(run) == [(2, 0), (4, 2)]
    run = run_resource('v,id\na,1\nb, "1"\n', dialect)
    assert (run.status, "'skipInitialSpace' before a quote" in run.stderr) == (2, True)


def test_only_the_schemas_missing_values_are_null(run_resource):
    assert run_resource("v,id\na,NULL\nb,\\N\n", {}, missingValues=["NA"]).status == 0


@pytest.mark.parametrize(
    ("text", "schema", "status"),
    [
        ("id,v\n1,a\n2,b\n", {}, 0),
        ("id,v\n1,a\n1,b\n", {}, 1),
        ("id,v\n1,a\n2,a\n", {}, 2),
        ("id,v\n1,a\n2,a\n", {"fieldsMatch": "equal"}, 0),
        ("id,other\n1,a\n2,a\n", {}, 0),
    ],
)
def test_columns_in_another_order_must_hold_by_name_and_by_place(
    run_resource, text, schema, status
):
    run = run_resource(text, {}, **schema)
    assert (run.status, "fieldsMatch" in run.stderr) == (status, status == 2)


@pytest.mark.parametrize("path", ["t.csv", "t.jsonl"])
@pytest.mark.parametrize(
    ("kind", "cells", "repeats"),
    [
        ("number", [2**53, 2**53 + 1, f"{2**53}.0"], 2),
        ("number", ["0.10000000000000000001", "0.1", "1e-1"], 2),
        ("number", ["1e300", "1e-300", "10e299"], 2),
        ("integer", [2**70, 2**70 + 1, 2**70], 2),
    ],
)
def test_numbers_are_exact(run_resource, path, kind, cells, repeats):
    lines = ["id", *map(str, cells)] if path == "t.csv" else [f'{{"id": {c}}}' for c in cells]
    fields = [{"name": "id", "type": kind, "constraints": {"unique": True}}]
    assert counts(run_resource("\n".join(lines), {}, path=path, fields=fields)) == [(3, repeats)]


def test_a_flag_comes_first(run_resource):
    assert run_resource("v:id\na:1\n", {"delimiter": "!"}, "--delimiter", ":").status == 0


@pytest.mark.parametrize(
    "dialect",
    [
        {"commentRows": [4]},
        {"commentRows": [1]},
        {"lineTerminator": ";"},
        {"itemType": "array"},
        {"itemKeys": ["id", "v"]},
        {"sheetNumber": 2},
    ],
)
def test_the_rest_is_refused_by_name(run_resource, dialect):
    run = run_resource("v,id\na,1\n", dialect)
    assert (run.status, f"doesn't follow its '{next(iter(dialect))}'" in run.stderr) == (2, True)


@pytest.mark.parametrize(
    "kind",
    [
        {"logicalTypeOptions": {"format": "u64"}},
        {"logicalTypeOptions": {"format": "u64"}, "physicalType": "bigint"},
        {"physicalType": "BIGINT UNSIGNED"},
    ],
)
def test_a_contracts_unsigned_integers_are_exact(keyproof, write, kind):
    write("t.csv", f"id\n{2**64 - 1}\n{2**64 - 2}\n0{2**64 - 2}\n")
    key = {"name": "id", "logicalType": "integer", "unique": True, **kind}
    contract = {"apiVersion": "v3.0.0", "schema": [{"name": "t", "properties": [key]}]}
    write("c.json", json.dumps(contract))
    assert counts(keyproof.check("t.csv", "-c", "c.json")) == [(3, 2)]
