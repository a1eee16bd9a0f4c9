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
        ("v,id\nv,id\na,1\nb,1\n", {"headerRows": [2], "commentRows": [1]}),
        ("the,the\nv,id\na,1\nb,1\n", {"headerRows": [1, 2]}),
        ("v,id\ntext,1\ntext,\na,1\nb,1\n", {"commentRows": [2, 3]}),
        ("made today\na,1\nb,1\n", {"header": False, "commentRows": [1]}),
        ("v,id\na,1\n,\nb,1\n", {"skipBlankRows": True, "csv": {"lineTerminator": "\n"}}),
    ],
)
def test_rows_are_those_of_the_dialect(run_resource, text, dialect):
    assert counts(run_resource(text, dialect)) == [(2, 2), (2, 0)]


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
