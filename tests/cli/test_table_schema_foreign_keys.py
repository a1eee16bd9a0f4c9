"""The foreign keys of Frictionless Table Schemas."""

import json

import pytest

INTEGER = {"type": "integer"}


def schema(*keys, **first):
    return {"fields": [{"name": "a", **first}, {"name": "b"}], "foreignKeys": keys}


def key(fields="a", to="a", **reference):
    return {"fields": fields, "reference": {"fields": to, **reference}}


def counts(run):
    return [(check["records"], check["anomalous_records"]) for check in run.checks]


@pytest.fixture
def run_package(keyproof, write):
    """run_package(rows, schema, the target's text, *flags, **its resource)"""

    def run(rows, own, target, *flags, **resource):
        write("p/1.csv", "a,b\n" + rows)
        write("p/2.csv", target)
        resources = [
            {"name": "orders", "path": "1.csv", "schema": own},
            {"name": "users", "path": "2.csv", **resource},
        ]
        write("p/datapackage.json", json.dumps({"resources": resources}))
        return keyproof.check("-c", "p/datapackage.json", *flags)

    return run


@pytest.mark.parametrize("flags", [[], ["p"], ["--only", "orders"]])
def test_the_target_has_its_own_dialect_types_and_missing_values(run_package, flags):
    run = run_package(
        "7,x\n8,x\n0,x\n,x\n",
        schema(key(resource="users"), **INTEGER),
        "007~x\n0~y\n",
        *flags,
        schema=schema(**INTEGER) | {"missingValues": ["", "0"]},
        dialect={"delimiter": "~", "header": False},
    )
    assert (counts(run), run.report["warnings"]) == ([(3, 2)], [])


@pytest.mark.parametrize(
    ("own", "target", "status"),
    [("1.50", "15e-1", 0), ("0.1", "0.100000000000000001", 1), ("1e-30", "1.1e-30", 2)],
)
def test_numbers_are_never_rounded_together(run_package, own, target, status):
    keyed = schema(key(resource="users"), type="number") | {"primaryKey": "a"}
    run = run_package(f"{own},x\n", keyed, f"a,b\n{target},x\n", schema=schema(type="number"))
    assert (run.status, run.checks[0]["result"]) == (status, "passed")


def test_a_target_with_no_schema(run_package):
    run = run_package(
        "1,x\n2,x\n", schema(key(resource="users")), "a~b\n1~x\n", dialect={"delimiter": "~"}
    )
    assert (counts(run), run.report["warnings"]) == ([(2, 1)], [])


def test_only_a_key_that_is_all_null_is_left_out(run_package):
    both = key(["a", "b"], ["a", "b"], resource="users")
    run = run_package("1,x\n1,\n2,\n,\n", schema(both), "a,b\n1,x\n2,\n", schema=schema())
    assert counts(run) == [(3, 1)]
    assert [group["key"] for group in run.only["groups"]] == [["1", None]]


@pytest.mark.parametrize("reference", [{}, {"resource": ""}, {"resource": "orders"}])
def test_a_table_may_refer_to_itself(run_package, keyproof, write, reference):
    own = schema(key(["b"], ["a"], **reference), **INTEGER)
    rows = "1,\n2,1\n3,4\n"
    assert counts(run_package(rows, own, "")) == [(2, 1)]
    write("orders.schema.json", json.dumps(own))
    assert counts(keyproof.check("-", "-c", "orders.schema.json", stdin="a,b\n" + rows)) == [(2, 1)]


def test_a_bare_schema_finds_its_target_by_name(keyproof, write):
    write("d/orders.csv", "a,b\n7,x\n")
    write("d/users.csv", "a,b\n007,x\n")
    write("orders.schema.json", json.dumps(schema(key(resource="users"))))
    write("users.schema.json", json.dumps(schema(**INTEGER)))
    assert counts(keyproof.check("d", "-c", "orders.schema.json")) == [(1, 1)]
    assert keyproof.check("d", "-c", "orders.schema.json", "-c", "users.schema.json").status == 0
    for alone in ["orders", "users"]:
        run = keyproof.check(f"d/{alone}.csv", "-c", "orders.schema.json")
        assert (run.status, "no data is called" in run.stderr) == (2, True)


def test_a_target_with_several_spellings_needs_a_type(run_package):
    given = ("10:00,x\n", schema(key(resource="users")), "a,b\n10:00,x\n")
    run = run_package(*given, schema=schema(type="time"))
    assert (run.status, "several spellings" in run.stderr) == (2, True)
    assert run_package(*given, "p", "--type", "a=string", schema=schema(type="time")).status == 0


@pytest.mark.parametrize(
    ("declared", "cause"),
    [
        ({"fields": "a"}, "a foreign key needs 'fields', and a 'reference'"),
        (key("c"), "names 'c', which 'fields' lacks"),
        (key(["a", "b"]), "2 columns but refers to 1"),
        (key(resuorce="users"), "did you mean 'resource'?"),
        (key(resource="absent"), "no data is called so"),
        (key(resource="users", package="other"), "no active"),
    ],
)
def test_mistakes(run_package, declared, cause):
    run = run_package("1,x\n", schema(declared), "a,b\n1,x\n")
    assert (run.status, cause in run.stderr) == (2, True)


def test_a_field_that_the_data_lacks_is_not_computed(run_package):
    run = run_package("1,1\n", schema(key(to="a*b", resource="users")), "a,b\n1,1\n")
    assert (run.status, run.only["result"]) == (2, "error")
