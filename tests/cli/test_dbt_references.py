"""dbt's relationships and foreign keys, and how their targets find data."""

import json
import sqlite3
from contextlib import closing

import pytest

ORDERS = "id,user,shop\n1,1,a\n2,2,a\n3,,a\n4,9,b\n5,9,\n"
USERS = "id,shop\n1,a\n2,b\n"


def relationship(to="ref('users')", field="id", **more):
    return {"relationships": {"to": to, "field": field, **more}}


def orders(*tests, **column):
    return {"name": "orders", "columns": [{"name": "user", "data_tests": tests, **column}]}


def keyed(name, **more):
    return {"name": name, "columns": [{"name": "id", "data_tests": ["unique"]}], **more}


def figures(run):
    return [(check["name"], check["records"], check["anomalous_records"]) for check in run.checks]


@pytest.fixture
def run_models(keyproof, write):
    """run_models(*models, flags=[...], **sections): on a folder with ORDERS and USERS."""
    write("d/orders.csv", ORDERS)
    write("d/users.csv", USERS)

    def run(*models, flags=("d",), **sections):
        write("schema.yml", json.dumps({"models": models, **sections}))
        return keyproof.check(*flags, "-c", "schema.yml")

    return run


@pytest.mark.parametrize(
    "test",
    [
        relationship(),
        relationship('{{ ref( "users" ) }}', '"id"'),
        relationship("ref('package', 'users')", "trim(id)"),
        relationship("source('raw', 'users')"),
        relationship("analytics.users"),
        {"relationships": {"arguments": {"to": "ref('users')", "field": "id"}}},
    ],
)
def test_relationships(run_models, test):
    run = run_models(orders(test))
    assert figures(run) == [("existsIn:user", 4, 2)]
    assert (run.status, run.report["warnings"]) == (1, [])


@pytest.mark.parametrize(
    ("config", "status", "counts"),
    [
        ({"where": "shop = 'a'"}, 0, [0]),
        ({"severity": "warn"}, 0, [2]),
        ({"error_if": ">1", "warn_if": ">1"}, 1, [2]),
        ({"error_if": ">2"}, 0, [2, 2]),
    ],
)
def test_settings(run_models, config, status, counts):
    run = run_models(orders(relationship(config=config)))
    assert (run.status, [check["anomalous_records"] for check in run.checks]) == (status, counts)


def test_relationships_where(run_models):
    conditions = {"from_condition": "id < 5", "to_condition": "shop = 'a'"}
    body = relationship(**conditions, config={"where": "id > 1"})["relationships"]
    run = run_models(orders({"dbt_utils.relationships_where": body}))
    assert figures(run) == [("existsIn:user", 2, 2)]
    assert run.only["references"] == {
        "container": "users",
        "fields": ["id"],
        "filter": "shop = 'a'",
    }


@pytest.mark.parametrize(
    "constraint",
    [
        {"to": "ref('users')", "to_columns": ["id"]},
        {"to": "ref('users')", "to_columns": ["id"], "expression": "not enforced"},
        {"expression": "{{ ref('users') }} (id)"},
        {"expression": "{{ target.schema }}.users(id) on delete cascade"},
        {"expression": 'analytics."users" ("id")'},
    ],
)
def test_foreign_key_of_a_column(run_models, constraint):
    run = run_models(orders(constraints=[{"type": "foreign_key", **constraint}]), keyed("users"))
    assert figures(run) == [("existsIn:user", 4, 2), ("unique:id", 2, 0)]


@pytest.mark.parametrize(
    "target",
    [{"to": "ref('users')", "to_columns": ["id", "shop"]}, {"expression": "users (id, shop)"}],
)
def test_foreign_key_of_a_model_skips_any_null(run_models, target):
    constraint = {"type": "foreign_key", "columns": ["user", "shop"], **target}
    run = run_models({"name": "orders", "constraints": [constraint]})
    assert figures(run) == [("existsIn:user,shop", 3, 2)]


def test_only_the_same_reference_is_a_repeat(run_models):
    constraint = {"type": "foreign_key", "to": "ref('users')", "to_columns": ["id"]}
    tests = [relationship(), relationship("ref('orders')"), relationship(field="shop")]
    run = run_models(orders(*tests, constraints=[constraint]))
    assert [check["anomalous_records"] for check in run.checks] == [2, 2, 4]


@pytest.mark.parametrize(
    ("column", "cause"),
    [
        ({"data_tests": ["relationships"]}, "it needs 'to' and 'field'"),
        ({"data_tests": [relationship("ref(var('t'))")]}, "its 'to' is ref(var('t'))"),
        ({"data_tests": [relationship("ref('a') if b else c")]}, "its 'to' is"),
        ({"data_tests": [relationship("{{ this }}")]}, "its 'to' is"),
        ({"data_tests": [relationship(field="id::int")]}, "'int' in the key"),
        ({"data_tests": [relationship(to_condition="1 = 1")]}, "no argument 'to_condition'"),
        ({"constraints": [{"to": "ref('users')"}]}, "it needs 'to' and 'to_columns'"),
        ({"constraints": [{"to": "users", "to_columns": ["a", "b"]}]}, "1 column but refers to 2"),
        ({"constraints": [{"expression": "users"}]}, "not just a table and its columns"),
        ({"constraints": [{"expression": "users (id) match full"}]}, "not just a table"),
    ],
)
def test_what_cannot_run_is_an_error(run_models, column, cause):
    constraints = [{"type": "foreign_key", **one} for one in column.get("constraints", [])]
    run = run_models(orders(*column.get("data_tests", []), constraints=constraints), keyed("users"))
    assert (run.status, run.only["container"]) == (2, "users")
    assert "schema.yml:1: can't run" in run.stderr
    assert cause in run.stderr


@pytest.mark.parametrize(
    ("to", "target"),
    [
        ("ref('people')", "people_v2"),
        ("ref('people', v=1)", "users"),
        ("ref('people', version='1')", "users"),
        ("source('raw', 'folk')", "landing.users"),
    ],
)
def test_versions_aliases_and_identifiers(run_models, write, to, target):
    for name in ["people_v2", "landing.users"]:
        write(f"d/{name}.csv", "id\n9\n" if name == "people_v2" else "id\n1\n")
    people = {"name": "people", "versions": [{"v": 1, "config": {"alias": "users"}}, {"v": 2}]}
    folk = {"name": "folk", "identifier": "users"}
    sources = [{"name": "raw", "schema": "landing", "tables": [folk]}]
    run = run_models(orders(relationship(to)), people, sources=sources)
    missing = {"people_v2": 2, "users": 1, "landing.users": 2}[target]
    assert (run.only["missing_keys"], run.only["anomalous_records"]) == (
        missing,
        3 if target == "landing.users" else 2,
    )


def test_the_target_is_read_as_its_own_file_says(keyproof, write):
    write("d/orders.csv", "user\n7\n")
    write("d/users.csv", "id\n007\n")
    write("a.yml", json.dumps({"models": [orders(relationship())]}))
    typed = {"name": "users", "columns": [{"name": "ID", "data_type": "int"}]}
    write("b.yml", json.dumps({"models": [typed]}))
    assert keyproof.check("d", "-c", "a.yml").status == 1
    assert keyproof.check("d", "-c", "a.yml", "-c", "b.yml").status == 0


def test_a_project_tells_of_tables_with_no_properties(keyproof, write):
    write("p/dbt_project.yml", "name: p\nseeds: {p: {users: {+delimiter: '~'}}}")
    write("p/seeds/users.csv", "id~shop\n01~a\n2~b\n")
    write("p/seeds/orders.csv", ORDERS)
    write("p/models/old.sql", "{{ config(enabled=false) }}")
    tests = [relationship("ref('p', 'users')"), relationship("ref('old')")]
    write("p/seeds/s.yml", json.dumps({"seeds": [orders(*tests)]}))
    run = keyproof.check("-c", "p/dbt_project.yml")
    assert figures(run) == [("existsIn:user", 4, 2)]
    assert [check["reason"] for check in run.report["skipped"]] == ["its target is disabled"]
    alone = keyproof.check("-c", "p/dbt_project.yml", "--only", "existsIn:user#2")
    assert (alone.status, "refer to disabled tables" in alone.stderr) == (2, True)


def test_only_finds_the_target(run_models):
    run = run_models(orders(relationship()), keyed("users"), flags=["d", "--only", "orders"])
    assert (figures(run), run.report["warnings"]) == ([("existsIn:user", 4, 2)], [])


@pytest.mark.parametrize("data", ["d/orders.csv", "export.csv"])
def test_a_missing_target_never_takes_other_data(run_models, write, data):
    write("export.csv", ORDERS)
    model = orders("not_null", relationship(field="user"))
    run = run_models(model, flags=[data])
    assert (run.status, run.only["name"]) == (2, "notNull:user")
    assert "it refers to 'users', and no data is called so" in run.stderr
    run = run_models(model, flags=[data, "--skip-missing-tables"])
    assert (run.status, [check["name"] for check in run.report["skipped"]]) == (
        1,
        ["existsIn:user"],
    )


def test_the_target_does_not_pass_for_the_table(run_models, write):
    model = {"name": "orders", "data_tests": [relationship(column_name="id")]}
    run = run_models(model, flags=["d/users.csv"])
    assert (run.status, "no data is called 'orders'" in run.stderr) == (2, True)
    write("users/orders.csv", "id\n1\n")
    write("users/other.csv", "id\n2\n")
    run = run_models(model, flags=["users"])
    assert (run.status, "holds that table too" in run.stderr) == (2, True)


def test_a_table_may_refer_to_itself_under_any_name(run_models, write):
    write("export.csv", ORDERS)
    run = run_models(orders(relationship("ref('orders')")), flags=["export.csv"])
    assert figures(run) == [("existsIn:user", 4, 2)]


@pytest.mark.parametrize("flags", [["d"], ["d", "--only", "orders"]])
@pytest.mark.parametrize("name", ["users", "orders"])
def test_a_source_does_not_take_the_file_of_a_model(run_models, write, name, flags):
    models = [orders("not_null", relationship(f"source('raw', '{name}')")), {"name": "users"}]
    run = run_models(*models, flags=flags)
    assert (run.status, run.only["name"]) == (2, "notNull:user")
    assert f"may be that of '{name}' or of 'raw.{name}'" in run.stderr
    write(f"d/raw.{name}.csv", "id\n1\n2\n9\n")
    assert run_models(*models, flags=flags).checks[1]["result"] == "passed"


def test_nor_does_the_model_of_another_package(run_models):
    run = run_models(orders(relationship("ref('other', 'orders')")))
    assert (run.status, "that package's dbt_project.yml" in run.stderr) == (2, True)


def test_a_check_file_may_give_the_target(run_models, write):
    write("people.txt", USERS)
    write("data.yaml", "containers: {users: {path: people.txt, format: csv}}")
    run = run_models(orders(relationship()), flags=["d/orders.csv", "-c", "data.yaml"])
    assert figures(run) == [("existsIn:user", 4, 2)]


@pytest.mark.parametrize("flags", [[], ["--table", "orders"]])
def test_in_a_database(run_models, tmp_path, flags):
    with closing(sqlite3.connect(tmp_path / "shop.db")) as database:
        database.executescript(
            "create table users (id int); insert into users values (1);"
            "create table orders (user int); insert into orders values (1), (2), (null)"
        )
    model = orders(relationship(), relationship("ref('absent')"))
    run = run_models(model, flags=["shop.db", *flags])
    assert [check["result"] for check in run.checks] == ["failed", "error"]
    run = run_models(model, flags=["shop.db", *flags, "--skip-missing-tables"])
    assert figures(run) == [("existsIn:user", 2, 1)]
