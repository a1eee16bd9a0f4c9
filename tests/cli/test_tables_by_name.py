"""Tables that find their data by name: missing ones, unread data, and what is skipped."""

import json
import sqlite3
from contextlib import closing
from xml.etree import ElementTree

import pytest
from projects import PREFIXES, shape

CLEAN = "id\n1\n"
NAMES = ["users", "orders"]


def model(name):
    return {"name": name, "columns": [{"name": "id", "data_tests": ["unique"]}]}


def resource(name):
    return {"name": name, "schema": {"fields": [{"name": "id", "constraints": {"unique": True}}]}}


def own(name, /, **more):
    return {"rule": "unique", "container": name, "fields": ["id"], **more}


DEFINITIONS = {
    "own.json": [own(name) for name in NAMES],
    "schema.yml": {"models": [model(name) for name in NAMES]},
    "contract.yaml": {
        "apiVersion": "v3.0.0",
        "schema": [{"name": n, "properties": [{"name": "id", "unique": True}]} for n in NAMES],
    },
    "datapackage.json": {"resources": [resource(name) for name in NAMES]},
    "shapes.ttl": PREFIXES + "".join(shape("id", target=name) for name in NAMES),
}


@pytest.fixture(params=DEFINITIONS)
def definitions(request, write):
    content = DEFINITIONS[request.param]
    write(request.param, content if isinstance(content, str) else json.dumps(content))
    return request.param


def test_a_table_with_no_data_is_an_error_unless_skipped(keyproof, write, definitions):
    write("d/users.csv", CLEAN)
    run = keyproof.check("d", "-c", definitions)
    assert (run.status, run.only["result"], run.report["skipped"]) == (2, "passed", [])
    assert "no data is called 'orders'" in run.stderr
    assert "--skip-missing-tables" in run.stderr
    assert keyproof("check", "d", "-c", definitions).stdout.endswith("1 passed; 1 error\n")
    run = keyproof.check("d", "-c", definitions, "--skip-missing-tables")
    assert (run.status, [check["container"] for check in run.report["skipped"]]) == (0, ["orders"])
    assert keyproof.check("d", "-c", definitions, "--only", "none").status == 2
    write("empty/other.csv", CLEAN)
    assert keyproof.check("empty", "-c", definitions, "--skip-missing-tables").status == 2


def test_likewise_in_a_database(keyproof, tmp_path, definitions):
    with closing(sqlite3.connect(tmp_path / "shop.db")) as database:
        database.executescript("create table users (id); insert into users values (1)")
    run = keyproof.check("shop.db", "-c", definitions)
    assert sorted(check["result"] for check in run.checks) == ["error", "passed"]
    assert "--skip-missing-tables" in run.stderr
    run = keyproof.check("shop.db", "-c", definitions, "--skip-missing-tables")
    assert (run.status, run.only["container"]) == (0, "users")
    assert [check["container"] for check in run.report["skipped"]] == ["orders"]
    sqlite3.connect(tmp_path / "empty.db").execute("create table other (id)").connection.close()
    assert keyproof.check("empty.db", "-c", definitions, "--skip-missing-tables").status == 2


def test_one_check_may_allow_it(keyproof, write):
    write("users.csv", CLEAN)
    write("data.yaml", "containers: {users: {path: users.csv}}")
    write("c.json", json.dumps([own("users"), own("orders", skip_missing_tables=True)]))
    assert keyproof.check("-c", "data.yaml", "-c", "c.json").status == 0
    write("c.json", json.dumps([own("users"), own("orders")]))
    run = keyproof.check("-c", "data.yaml", "-c", "c.json")
    assert (run.status, run.only["result"]) == (2, "passed")


def test_every_format_shows_what_is_skipped(keyproof, write):
    write("d/users.csv", CLEAN)
    write("c.json", json.dumps([own("users", status="Draft", name="<b>"), own("orders")]))
    write("schema.yml", json.dumps({"models": [model("users") | {"tests": ["accepted_values"]}]}))
    write("s.ttl", PREFIXES + "v:S sh:minCount 1 .")
    flags = ["check", "d", "-c", "c.json", "-c", "schema.yml", "-c", "s.ttl"]
    flags.append("--skip-missing-tables")
    assert keyproof(*flags).stdout.endswith("1 check: 1 passed; 4 more skipped\n")
    assert keyproof(*flags, "--format", "json").report["skipped"] == [
        {"name": "<b>", "container": "users", "reason": "it is a draft"},
        {"name": "unique:id", "container": "orders", "reason": "its table has no data"},
        {"name": "accepted_values", "container": "users", "reason": "keyproof has no such rule"},
        {
            "name": "SHACL constraint",
            "container": None,
            "reason": "keyproof checks only uniqueness",
        },
    ]
    (suite,) = ElementTree.fromstring(keyproof(*flags, "--format", "junit").stdout)
    assert (suite.get("tests"), suite.get("skipped")) == ("5", "4")
    assert len(suite.findall("testcase/skipped")) == 4
    page = keyproof(*flags, "--format", "html").stdout
    assert all(text in page for text in ["4 more skipped", "&lt;b&gt;", ": it is a draft"])
    chosen = keyproof(*flags, "--only", "users", "--format", "json").report["skipped"]
    assert [check["name"] for check in chosen] == ["accepted_values"]


def test_data_that_no_check_reads_gets_a_warning(keyproof, write):
    for name in ["users.csv", "orders/1.csv", "pay.csv", "old/a.parquet", "_x.csv", "docs/a.md"]:
        write(f"d/{name}", CLEAN)
    write("d/c.json", json.dumps([own(name, name=name) for name in NAMES]))
    (warning,) = keyproof.check("d", "-c", "d/c.json").report["warnings"]
    assert warning.startswith("no check reads d/old, d/pay.csv;")
    quiet = ["--exclude", "old", "--exclude", "d/p*.csv", "--only", "users"]
    assert keyproof.check("d", "-c", "d/c.json", *quiet).report["warnings"] == []


@pytest.mark.parametrize(
    "name",
    [
        "orders.csv.1",
        "orders.csv.bak",
        "Orders (2).csv",
        "orders_2026-01.csv",
        "orders_part2/a.csv",
    ],
)
def test_a_table_must_hold_with_what_looks_like_more_of_it(keyproof, write, definitions, name):
    for path in ["users.csv", "orders.csv", name]:
        write(f"d/{path}", CLEAN)
    entry = name.split("/")[0]
    run = keyproof.check("d", "-c", definitions)
    assert {c["container"]: c["result"] for c in run.checks} == {
        "users": "passed",
        "orders": "error",
    }
    assert f"--exclude 'd/{entry}'" in run.stderr
    assert keyproof.check("d", "-c", definitions, "--exclude", entry).status == 0
    write(f"d/{name}", "id\n2\n")
    assert keyproof.check("d", "-c", definitions).status == 0


def test_other_names_are_no_more_of_it(keyproof, write):
    for name in ["orders.csv", "orders_2.csv", "orders.csv.md5", "orders_items.csv"]:
        write(f"orders_2026/{name}", CLEAN)
    write("c.json", json.dumps([own("orders"), own("orders_2")]))
    assert keyproof.check("orders_2026", "-c", "c.json").status == 0


def test_the_only_table_must_hold_with_all_data_that_has_its_key(keyproof, write):
    write("d/orders.csv", CLEAN)
    write("d/notes.csv", "text\n1\n")
    write("s.ttl", PREFIXES + shape("id", target="orders"))
    write("schema.yml", json.dumps({"models": [model("orders")]}))
    runs = [("d", "-c", "s.ttl"), ("d/*.csv", "-c", "schema.yml")]
    assert [keyproof.check(*flags).status for flags in runs] == [0, 0]
    write("d/imported.csv", CLEAN)
    assert all("d/imported.csv is either more" in keyproof.check(*flags).stderr for flags in runs)


@pytest.mark.parametrize(
    ("pattern", "status"),
    [
        ("d/{users,orders}.csv", 0),
        ("d/{users,orders,pay}.csv", 2),
        ("d/{users.csv,{orders,deep/er/orders}.csv}", 1),
        ("d/**/*.csv", 1),
    ],
)
def test_patterns(keyproof, write, pattern, status):
    for name in ["users", "orders", "deep/er/orders", "_temporary/users"]:
        write(f"d/{name}.csv", CLEAN)
    write("c.json", json.dumps(DEFINITIONS["own.json"]))
    run = keyproof.check(pattern, "-c", "c.json")
    assert (run.status, "no file matches d/pay.csv" in run.stderr) == (status, status == 2)
    assert status == 2 or run.checks[0]["records"] == 1


def test_a_source_and_a_model_do_not_share_a_file(keyproof, write):
    write("d/orders.csv", CLEAN)
    write("d/users.csv", CLEAN)
    sources = [{"name": "raw", "tables": [model("orders")]}]
    write("schema.yml", json.dumps(DEFINITIONS["schema.yml"] | {"sources": sources}))
    run = keyproof.check("d", "-c", "schema.yml", "--skip-missing-tables")
    assert (run.status, run.only["container"]) == (2, "users")
    assert "may be that of 'orders' or of 'raw.orders'" in run.stderr
    assert keyproof.check("d", "-c", "schema.yml", "--only", "orders").status == 0
    write("d/raw.orders.csv", "id\n1\n1\n")
    assert keyproof.check("d", "-c", "schema.yml").status == 1


def test_two_tools_may_describe_one_table(keyproof, write):
    for name in NAMES:
        write(f"d/{name}.csv", CLEAN)
    for name in ["schema.yml", "contract.yaml"]:
        write(f"c/{name}", json.dumps(DEFINITIONS[name]))
    run = keyproof.check("d", "-c", "c")
    assert (run.status, len(run.checks)) == (0, 4)


def test_the_only_table_with_checks_does_not_take_the_data_of_another(keyproof, write):
    write("users.csv", CLEAN)
    write("export.csv", CLEAN)
    write("schema.yml", json.dumps({"models": [model("orders"), {"name": "users"}]}))
    assert keyproof.check("export.csv", "-c", "schema.yml").status == 0
    assert "no data is called 'orders'" in keyproof.check("users.csv", "-c", "schema.yml").stderr


def test_a_folder_of_rdf_is_one_graph(keyproof, write):
    write("d/Pump.ttl", PREFIXES + "v:a a v:Pump ; v:id 1 .")
    write("d/more.ttl", PREFIXES + "v:b a v:Pump ; v:id 1 . v:c a v:Valve ; v:id 1 .")
    write("s.ttl", PREFIXES + shape("id") + shape("id", target="Valve"))
    assert [c["result"] for c in keyproof.check("d", "-c", "s.ttl").checks] == ["failed", "passed"]


def test_checks_beside_a_descriptor_run_too(keyproof, write):
    write("p/users.csv", "id,v\n1,\n")
    write("p/datapackage.json", json.dumps({"resources": [resource("users")]}))
    write("p/checks.yaml", json.dumps(own("users", rule="notNull", fields=["v"])))
    write("p/template.yaml", "{{ a }}: [")
    run = keyproof.check("p/users.csv", "-c", "p")
    assert [check["result"] for check in run.checks] == ["failed", "passed"]
