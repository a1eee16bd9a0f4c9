"""Frictionless Table Schemas and Data Packages as check files."""

import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

UNIQUE = {"constraints": {"unique": True}}
KEYED = {"fields": [{"name": "id", "type": "integer"}], "primaryKey": "id"}


@pytest.fixture
def run_schema(keyproof, write):
    """run_schema(cells, field, *flags, **schema): the column `a`, beside a constant `b`."""

    def run(cells, field, *flags, **more):
        write("export.csv", "a;b\n" + "".join(f"{cell};x\n" for cell in cells))
        schema = {"fields": [{"name": "a", **field}, {"name": "b"}], **more}
        write("schema.json", json.dumps(schema))
        return keyproof.check("export.csv", "-c", "schema.json", *flags)

    return run


@pytest.mark.parametrize(
    ("field", "cells", "status"),
    [
        ({}, ["7", "007"], 0),
        ({"type": "string"}, ["7", "007", "", ""], 0),
        ({"type": "integer"}, ["7", "007"], 1),
        ({"type": "integer"}, ["9007199254740992", "9007199254740993"], 0),
        ({"type": "integer"}, ["7", "seven"], 2),
        ({"type": "number"}, ["1.50", "15E-1"], 1),
        ({"type": "boolean"}, ["1", "True"], 1),
        ({"type": "date", "format": "%Y-%m-%d"}, ["2026-01-02", "2026-1-2"], 1),
        ({"type": "datetime"}, ["2026-01-02T01:00:00+01:00", "2026-01-02T00:00:00Z"], 1),
    ],
)
def test_keys_compare_as_their_type(run_schema, field, cells, status):
    run = run_schema(cells, field | UNIQUE)
    assert (run.status, run.report["warnings"]) == (status, [])


@pytest.mark.parametrize(
    "field",
    [
        {"type": "number", "groupChar": ".", "decimalChar": ","},
        {"type": "integer", "bareNumber": False},
        {"type": "date", "format": "%d/%m/%Y"},
        {"type": "boolean", "trueValues": ["ja", "j"]},
        {"type": "geopoint"},
        {"type": "time"},
    ],
)
def test_other_spellings_are_an_error_until_the_user_gives_a_type(run_schema, field):
    run = run_schema(["1.000", "1000"], field, primaryKey=["a"])
    assert (run.status, run.only["rule"]) == (2, "notNull")
    assert "may have several spellings" in run.stderr
    typed = run_schema(["1.000", "1000"], field, "--type", "a=string", primaryKey=["a"])
    assert (typed.status, len(typed.checks)) == (0, 2)


@pytest.mark.parametrize(
    ("schema", "status"),
    [
        ({"uniqueKeys": [["a", "b"]]}, 0),
        ({"uniqueKeys": [["a", "b"]], "uniqueNulls": False}, 1),
        ({"uniqueKeys": [["a", "b"]], "missingValues": []}, 1),
        ({"uniqueKeys": [["a"]], "missingValues": ["NA"]}, 1),
        ({"uniqueKeys": ["a", "b"]}, 1),
        ({"primaryKey": ["a", "b"]}, 1),
    ],
)
def test_null_rules(run_schema, schema, status):
    assert run_schema(["1", "", ""], {}, **schema).status == status


@pytest.mark.parametrize("missing", [["", "NA"], [{"value": ""}, {"value": "NA", "label": "no"}]])
def test_missing_values_are_null(run_schema, missing):
    field = {"type": "integer", "constraints": {"unique": True, "required": True, "minimum": 0}}
    run = run_schema(["1", "NA", "NA"], field, missingValues=missing)
    assert [(c["rule"], c["anomalous_records"]) for c in run.checks] == [
        ("unique", 0),
        ("notNull", 2),
    ]
    assert run.report["warnings"] == ["schema.json: 1 test is not run: minimum (1)"]


def test_a_key_with_its_own_missing_values_is_an_error(run_schema):
    run = run_schema(["NA", "NA"], {"missingValues": [""]} | UNIQUE, missingValues=["", "NA"])
    assert (run.status, "'missingValues' of its own" in run.stderr) == (2, True)


@pytest.mark.parametrize(
    ("field", "schema", "message"),
    [
        ({}, {"primaryKey": "c"}, "'primaryKey' names 'c', which 'fields' lacks"),
        ({}, {"primaryKeys": "a"}, "did you mean 'primaryKey'?"),
        ({}, {"uniqueKeys": [[]]}, "'uniqueKeys' names no column"),
        ({"constraint": {"unique": True}}, {}, "did you mean 'constraints'?"),
        ({"constraints": ["unique"]}, {}, "'constraints' must be a mapping"),
        ({"primaryKey": True}, {}, "a field takes no 'primaryKey'"),
    ],
)
def test_mistakes(run_schema, field, schema, message):
    run = run_schema(["1"], field, **schema)
    assert (run.status, message in run.stderr) == (2, True)


def test_several_schemas_go_by_their_file_names(keyproof, write):
    write("schemas/orders.schema.json", json.dumps(KEYED))
    write("schemas/users-schema.yaml", json.dumps(KEYED))
    write("data/orders.csv", "id\n1\n2\n")
    write("data/users.csv", "id\n1\n")
    run = keyproof.check("data", "-c", "schemas")
    assert {check["container"]: check["records"] for check in run.checks} == {
        "orders": 2,
        "users": 1,
    }


def test_a_package_brings_its_data(keyproof, write):
    resources = [
        {"name": "orders", "path": ["a.csv", "b.csv"], "schema": "keyed.json"},
        {
            "name": "users",
            "path": "${HOME}.dat",
            "format": "csv",
            "encoding": "latin1",
            "dialect": {"header": False, "delimiter": ":", "nullSequence": "\\N"},
            "schema": {"fields": [{"name": "name"}, {"name": "id"}], "primaryKey": ["id"]},
        },
        {"name": "far", "path": "../far.csv", "schema": KEYED},
        {"$schema": "profile.json", "scheme": "file", "name": "notes", "path": "notes.json"},
    ]
    write("package/datapackage.json", json.dumps({"resources": resources}))
    write("package/keyed.json", json.dumps(KEYED))
    write("package/a.csv", "id\n7\n")
    write("package/b.csv", "id\n07\n")
    write("package/${HOME}.dat", "é:1\né:\\N\n".encode("latin1"))
    write("far.csv", "id\n1\n")
    run = keyproof.check("-c", "package/datapackage.json")
    assert [(c["container"], c["name"], c["anomalous_records"]) for c in run.checks] == [
        ("orders", "unique:id", 2),
        ("orders", "notNull:id", 0),
        ("users", "unique:_c1", 0),
        ("users", "notNull:_c1", 1),
    ]
    assert (run.status, "can't check the keys of 'far'" in run.stderr) == (2, True)
    named = keyproof.check("far.csv", "-c", "package", "--skip-missing-tables")
    assert (named.status, {check["container"] for check in named.checks}) == (0, {"far"})


@pytest.mark.parametrize(
    ("path", "status"), [("{..}/a.csv", 2), (".[.]/a.csv", 2), ("[b].csv", 2), ("b[1].csv", 1)]
)
def test_the_path_of_a_resource_is_no_pattern(keyproof, write, path, status):
    write("a.csv", "id\n1\n")
    write("package/b.csv", "id\n1\n")
    write("package/b[1].csv", "id\n1\n1\n")
    write("package/resource.json", json.dumps({"name": "a", "path": path, "schema": KEYED}))
    assert keyproof.check("-c", "package/resource.json").status == status


def test_a_schema_outside_the_package_is_an_error(keyproof, write):
    write("keyed.json", json.dumps(KEYED))
    write("package/resource.json", '{"name": "a", "path": "a.csv", "schema": "../keyed.json"}')
    run = keyproof.check("-c", "package/resource.json")
    assert (run.status, "is outside the package" in run.stderr) == (2, True)


@pytest.fixture
def run_package(keyproof, write):
    """run_package(text, *flags, **resource): a sound resource, and `b` with the text key `k`."""

    def run(text, *flags, **resource):
        write("a.csv", "id\n1\n")
        write("b.csv", text)
        schema = {"fields": [{"name": "n"}, {"name": "k", **UNIQUE}]}
        resources = [
            {"name": "a", "path": "a.csv", "schema": KEYED},
            {"name": "b", "path": "b.csv", "schema": schema, **resource},
        ]
        write("datapackage.json", json.dumps({"resources": resources}))
        return keyproof.check(*flags, "-c", "datapackage.json")

    return run


@pytest.mark.parametrize(
    "dialect", [{"headerRows": []}, {"header": False}, {"csv": {"header": False}}]
)
def test_without_a_header_the_first_row_counts(run_package, dialect):
    assert run_package("n,k\nx,k\n", dialect=dialect).status == 1


@pytest.mark.parametrize(
    "place",
    [
        {"path": None, "data": [{"k": "a"}, {"k": "a"}]},
        {"path": "http://127.0.0.1:9/b.csv"},
        {"path": ["b.csv", "../c.csv"]},
    ],
)
def test_a_package_does_not_pass_without_one_of_its_keys(run_package, place):
    run = run_package("n,k\nx,a\n", **place)
    assert (run.status, len(run.checks)) == (2, 2)
    assert "datapackage.json:1: can't check the keys of 'b'" in run.stderr
    assert run_package("n,k\nx,a\n", "--skip-missing-tables", **place).status == 0


def test_fields_that_are_not_in_the_schema_are_not_dropped_unseen(run_package):
    run = run_package("k\na\na\n", schema=None, fields=[{"name": "k", **UNIQUE}])
    assert (run.status, "inside its 'schema'" in run.stderr) == (2, True)
    run = run_package("k\na\na\n", schema={"$ref": "keyed.json"})
    assert (run.status, "'$ref' is not followed" in run.stderr) == (2, True)
    run = run_package("k\na\na\n", schema={"title": "b"})
    assert "the schema of 'b' has no 'fields'" in run.report["warnings"][0]


@pytest.mark.parametrize("path", ["orders.parquet", "orders/a.parquet", "orders/day=1/a.parquet"])
def test_parquet_keeps_its_own_types(keyproof, write, tmp_path, path):
    write("orders.json", json.dumps({"fields": [{"name": "id", "type": "number", **UNIQUE}]}))
    (tmp_path / "data" / path).parent.mkdir(parents=True)
    pq.write_table(pa.table({"id": [2**53, 2**53 + 1]}), tmp_path / "data" / path)
    for data in ["data/" + path.split("/")[0], "data/" + path.replace(".parquet", "*")]:
        assert keyproof.check(data, "-c", "orders.json").status == 0
