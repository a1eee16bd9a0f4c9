"""The foreign keys of data contracts."""

import json

import pytest

USERS = {
    "id": "u",
    "name": "users",
    "physicalName": "tbl_users",
    "properties": [
        {"id": "u1", "name": "id", "physicalName": "user_no", "logicalType": "integer"},
        {"id": "u2", "name": "shop"},
        {"id": "u3", "name": "home", "properties": [{"id": "u4", "name": "zip"}]},
    ],
}


def contract(*objects):
    return json.dumps({"apiVersion": "v3.1.0", "kind": "DataContract", "schema": objects})


def orders(*of_user, **more):
    user = {"id": "o1", "name": "user", "physicalName": "buyer", "relationships": of_user}
    return {"id": "o", "name": "orders", "properties": [user, {"name": "shop"}], **more}


def figures(run):
    return [(check["name"], check["records"], check["anomalous_records"]) for check in run.checks]


@pytest.fixture
def run_objects(keyproof, write):
    write("d/orders.csv", "buyer,shop\n7,a\n7,b\n9,\n,a\n")
    write("d/tbl_users.csv", "user_no,shop\n007,a\n")

    def run(*objects, flags=()):
        write("c/contract.yaml", contract(*objects))
        return keyproof.check("d", "-c", "c/contract.yaml", *flags)

    return run


@pytest.mark.parametrize(
    "to",
    [
        "users.id",
        "tbl_users.id",
        "schema/u/properties/u1",
        "#/schema/u/properties/u1",
        "contract.yaml#/users.id",
    ],
)
def test_of_a_property(run_objects, to):
    run = run_objects(orders({"to": to}), USERS)
    assert (figures(run), run.report["warnings"]) == ([("existsIn:buyer", 3, 1)], [])
    assert run.only["references"]["fields"] == ["user_no"]


@pytest.mark.parametrize(
    ("start", "to"),
    [
        (["orders.user", "orders.shop"], ["users.id", "users.shop"]),
        (
            ["schema/o/properties/o1", "schema/o/properties/shop"],
            ["schema/u/properties/u1", "schema/u/properties/u2"],
        ),
    ],
)
def test_of_an_object_skips_any_null(run_objects, start, to):
    declared = {"relationships": [{"type": "foreignKey", "from": start, "to": to}]}
    for objects in [(orders(**declared), USERS), (USERS | declared, orders())]:
        run = run_objects(*objects)
        assert (figures(run), run.only["container"]) == ([("existsIn:buyer,shop", 2, 1)], "orders")


@pytest.mark.parametrize("to", ["my.users.home.zip", "schema/u/properties/u3/properties/u4"])
def test_a_nested_property_of_an_object_with_a_dot(run_objects, write, tmp_path, to):
    (tmp_path / "d/tbl_users.csv").unlink()
    write("d/tbl_users.jsonl", '{"home": {"zip": "9"}}\n')
    run = run_objects(orders({"to": to}), USERS | {"name": "my.users"})
    assert figures(run) == [("existsIn:buyer", 3, 2)]


def test_an_object_that_no_contract_describes_is_found_by_name(run_objects):
    assert figures(run_objects(orders({"id": "fk", "to": "tbl_users.user_no"}))) == [("fk", 3, 3)]


@pytest.mark.parametrize(
    "place", ["../other/contract.yaml", "https://a:secret@h/contract.yaml?t=1"]
)
@pytest.mark.parametrize("path", ["users.id", "schema/u/properties/u1"])
def test_another_contract_is_not_this_one(run_objects, write, place, path):
    write("other/contract.yaml", contract(USERS))
    objects = [orders({"to": f"{place}#/{path}"}), USERS | {"physicalName": "orders"}]
    run = run_objects(*objects)
    assert (run.status, "of contract.yaml, which no file given" in run.stderr) == (2, True)
    assert "secret" not in run.stderr
    run = run_objects(*objects, flags=["-c", "other/contract.yaml"])
    assert figures(run) == [("existsIn:buyer", 3, 1)]


@pytest.mark.parametrize(
    ("relationship", "cause"),
    [
        ({"to": "users.id"}, "its 'from' names no object"),
        ({"from": "absent.user", "to": "users.id"}, "its 'from' names no object"),
        ({"from": "orders.user"}, "its 'to' names no object"),
        ({"from": "orders.user", "to": "schema/u"}, "its 'to' names no object"),
        ({"from": "orders.user", "to": "schema/x/properties/u1"}, "no object has the id 'x'"),
        ({"from": "orders.user", "to": "schema/u/properties/x"}, "no property with the id 'x'"),
        ({"from": "schema/o/properties/x", "to": "users.id"}, "no property with the id 'x'"),
        ({"from": "orders.user", "to": ["users.id", "users.shop"]}, "1 column but refers to 2"),
        ({"from": ["user", "shop"], "to": ["users.id", "orders.shop"]}, "names several objects"),
        ({"from": "orders.user", "to": "absent.id"}, "no data is called so"),
    ],
)
def test_what_cannot_run_is_an_error(run_objects, relationship, cause):
    run = run_objects(orders({"to": "users.id"}, relationships=[relationship]), USERS)
    assert (run.status, run.only["result"]) == (2, "failed")
    assert "contract.yaml:1: can't run 'relationships' on 'orders'" in run.stderr
    assert cause in run.stderr


def test_other_types_and_those_in_arrays_are_skipped(run_objects):
    model = orders({"to": "users.id"}, {"type": "lineage", "to": "users.shop"})
    model["properties"].append({"name": "tags", "items": {"relationships": [{"to": "users.id"}]}})
    assert [check["name"] for check in run_objects(model, USERS).report["skipped"]] == [
        "lineage relationship",
        "relationships in an array or a map",
    ]
