"""dbt's properties files as check files. tests/integration/test_dbt_agrees.py asks dbt itself."""

import json

import pytest

ORDERS = "id,line,note\n1,1,it's\n1,2,b\n2,,c\n2,,d\n,1,e\n,2,\n"
COMBINATION = "dbt_utils.unique_combination_of_columns"


def outcomes(run):
    return [(check["container"], check["name"], check["result"]) for check in run.checks]


def keyed(name, **more):
    return {"name": name, "columns": [{"name": "id", "data_tests": ["unique"]}], **more}


@pytest.fixture
def run_model(keyproof, write):
    """run_model(**properties): those of the model `orders`, on ORDERS."""

    def run(data=ORDERS, **properties):
        write("orders.csv", data)
        write("schema.yml", json.dumps({"models": [{"name": "orders", **properties}]}))
        return keyproof.check("orders.csv", "-c", "schema.yml")

    return run


@pytest.fixture
def run_tests(run_model):
    """run_tests(*tests): on the column `id`."""
    return lambda *tests: run_model(columns=[{"name": "id", "data_tests": tests}])


@pytest.mark.parametrize("key", ["tests", "data_tests"])
def test_unique_skips_nulls_and_the_combination_does_not(run_model, key):
    run = run_model(
        columns=[{"name": "id", key: ["unique", "not_null"]}],
        **{key: [{COMBINATION: {"combination_of_columns": ["id", "line"]}}]},
    )
    assert [(c["name"], c["records"], c["anomalous_records"]) for c in run.checks] == [
        ("unique:id", 4, 4),
        ("notNull:id", 6, 2),
        ("unique:id,line", 6, 2),
    ]
    assert (run.status, run.report["warnings"]) == (1, [])


@pytest.mark.parametrize(
    "test",
    [
        {"unique": {"where": "line = 1", "severity": "warn"}},
        {"unique": {"config": {"where": "line = 1", "severity": "WARN"}}},
        {"unique": {"arguments": {"where": "line = 1"}, "config": {"severity": "warn"}}},
        {"test_name": "unique", "config": {"where": "line = 1", "severity": "warn"}},
    ],
)
def test_each_place_for_settings(run_tests, test):
    check = run_tests(test).only
    assert (check["records"], check["severity"]) == (1, "warning")


@pytest.mark.parametrize(
    ("ignored", "records"), [(None, 3), ("all_values_are_missing", 3), ("any_value_is_missing", 1)]
)
def test_dbt_expectations(run_model, ignored, records):
    arguments = {"column_list": ["a", "b"], "ignore_row_if": ignored, "row_condition": "c > 1"}
    body = {"arguments": arguments, "config": {"where": "c < 6 or c = 0"}}
    run = run_model(
        "a,b,c\n1,1,0\n1,1,2\n1,,3\n1,,4\n,,5\n1,1,6\n",
        tests=[{"dbt_expectations.expect_compound_columns_to_be_unique": body}],
    )
    assert run.only["records"] == records


@pytest.mark.parametrize(
    ("config", "status", "results"),
    [
        ({"error_if": ">1"}, 1, ["failed", "failed"]),
        ({"error_if": "> 2"}, 0, ["passed", "failed"]),
        ({"error_if": ">=2"}, 1, ["failed", "failed"]),
        ({"error_if": ">2", "warn_if": ">2"}, 0, ["passed"]),
        ({"warn_if": ">9"}, 1, ["failed"]),
        ({"severity": "warn", "warn_if": ">2", "error_if": "<5"}, 0, ["passed"]),
        ({"error_if": ">3", "warn_if": ">4", "fail_calc": "sum(n_records)"}, 1, ["failed"]),
        ({"limit": 1}, 1, ["failed"]),
    ],
)
def test_thresholds_count_repeated_keys(run_tests, config, status, results):
    run = run_tests({"unique": {"config": config}})
    assert (run.status, [check["result"] for check in run.checks]) == (status, results)


def test_a_threshold_shows_in_the_name_and_only_still_finds_it(run_tests, keyproof):
    run_tests({"unique": {"name": "once", "error_if": ">2", "warn_if": ">2"}}, "not_null")
    run = keyproof.check("orders.csv", "-c", "schema.yml", "--only", "once")
    assert run.only["name"] == "once (error_if >2)"


@pytest.mark.parametrize(
    ("where", "records"),
    [
        ('"line" = 1', 1),
        ("\"note\" <> 'note'", 4),
        ("note = 'it''s'", 1),
        ("note <> '\"/(' -- a \"remark\n and line is null", 2),
        ("lower(trim(note)) in ('b', 'c')", 2),
        (" ", 4),
    ],
)
def test_where_keeps_the_warehouses_meaning(run_tests, where, records):
    assert run_tests({"unique": {"where": where}}).only["records"] == records


@pytest.mark.parametrize(
    ("test", "cause"),
    [
        ({"unique": {"where": "line = {{ var('n') }}"}}, "is Jinja"),
        ({"unique": {"where": "line / 2 = 0"}}, "'/' in its 'where'"),
        ({"unique": {"where": "line::int = 1"}}, "'int'"),
        ({"unique": {"where": "cast(line as integer) = 1"}}, "'integer'"),
        ({"unique": {"where": "concat (note, line) = 'b'"}}, "'concat'"),
        ({"unique": {"where": "trim(note, 'x') = 'b'"}}, "'trim'"),
        ({"unique": {"where": r"note = 'a\b'"}}, "'\\'"),
        ({"unique": {"where": "note = 'open"}}, "'''"),
        ({"unique": {"error_if": "=1"}}, "its error_if is '=1'"),
        ({"unique": {"error_if": ">=0"}}, "its error_if is '>=0'"),
        ({"unique": {"fail_calc": "max(n_records)"}}, "its fail_calc"),
        ({"unique": {"limit": 2, "error_if": ">2"}}, "its limit"),
        ({"unique": {"ignore_case": True}}, "no argument 'ignore_case'"),
        ({"unique": {"arguments": {"column_name": "id / line"}}}, "'/' in the key"),
        ({COMBINATION: {}}, "no 'combination_of_columns'"),
        ("dbt_constraints.primary_key", "doesn't know"),
        ("no_duplicates", "doesn't know"),
        ("unqiue", "doesn't know"),
    ],
)
def test_uniqueness_that_cannot_be_honoured_is_an_error(run_tests, test, cause):
    run = run_tests(test, "not_null")
    assert (run.status, run.only["name"]) == (2, "notNull:id")
    assert "schema.yml:1: can't run" in run.stderr
    assert cause in run.stderr
    alone = run_tests(test)
    assert (alone.status, cause in alone.stderr) == (2, True)


def test_other_tests_are_counted(run_tests):
    accepted = {"accepted_values": {"values": [1]}}
    disabled = {"unique": {"config": {"enabled": False}}}
    run = run_tests("not_null", accepted, accepted, disabled)
    assert run.only["name"] == "notNull:id"
    assert run.report["warnings"] == [
        "schema.yml: 3 tests are not run: accepted_values (2), disabled unique (1)"
    ]


def test_a_not_null_that_cannot_run_is_an_error(run_tests):
    run = run_tests("unique", {"not_null": {"where": "{{ x }}"}})
    assert (run.status, "can't run 'not_null' on 'orders'" in run.stderr) == (2, True)


def test_a_disabled_source_is_counted_but_for_a_table_that_is_enabled(keyproof, write):
    write("b.csv", "id\n1\n")
    tables = [keyed("a"), keyed("b", config={"enabled": True})]
    write(
        "schema.yml", json.dumps({"sources": [{"name": "s", "enabled": False, "tables": tables}]})
    )
    run = keyproof.check("b.csv", "-c", "schema.yml")
    assert outcomes(run) == [("b", "unique:id", "passed")]
    assert run.report["warnings"] == ["schema.yml: 1 test is not run: disabled unique (1)"]


def test_nothing_to_run_is_an_error(run_tests):
    run = run_tests("positive")
    assert run.status == 2
    assert "schema.yml has no active uniqueness or not-null rule" in run.stderr


def test_jinja_settings_take_their_strictest_value(run_tests):
    run = run_tests({"unique": {"config": {"enabled": "{{ var('a') }}", "severity": "{{ b }}"}}})
    assert (run.status, len(run.report["warnings"])) == (1, 2)


def test_constraints_run_once_beside_the_same_tests(run_model):
    run = run_model(
        columns=[{"name": "id", "tests": ["unique"], "constraints": [{"type": "primary_key"}]}],
        constraints=[
            {"type": "unique", "columns": ["id", "line"]},
            {"type": "check", "expression": "id > 0"},
        ],
    )
    assert [(check["name"], check["result"]) for check in run.checks] == [
        ("unique:id", "failed"),
        ("notNull:id", "failed"),
        ("unique:id,line", "passed"),
    ]
    assert "check constraint (1)" in run.report["warnings"][0]
    hidden = run_model(constraints=[{"type": "custom", "expression": "UNIQUE (id)"}])
    assert (hidden.status, "its key is in the warehouse's SQL" in hidden.stderr) == (2, True)


@pytest.mark.parametrize(
    "column", [{"name": '"No (1)"'}, {"name": "`No (1)`"}, {"name": "No (1)", "quote": True}]
)
def test_quoted_columns(run_model, column):
    run = run_model("No (1)\na\na\n", columns=[{**column, "tests": ["unique"]}])
    assert run.only["anomalous_records"] == 2


@pytest.mark.parametrize(
    ("properties", "status"),
    [
        (keyed("orders"), 0),
        (keyed("orders", config={"column_types": {"id": "bigint"}}), 1),
        ({"columns": [{"name": "id", "data_type": "INTEGER", "tests": ["unique"]}]}, 1),
    ],
)
def test_declared_integers_compare_as_numbers(run_model, properties, status):
    assert run_model("id\n7\n007\n", **properties).status == status


@pytest.mark.parametrize(
    ("data_type", "cells", "status"),
    [
        ("NUMBER(38, 0)", "7\n007", 1),
        ("numeric(10,2)", "1.5\n1.50", 1),
        ("numeric(76,38)", "1.5\n1.50", 1),
        ("number", "18446744073709551614\n18446744073709551615", 0),
        ("double precision", "1.5\n15e-1", 1),
        ("bool", "t\ntrue", 1),
        ("date", "2026-01-02\n2026-1-2", 1),
        ("timestamp with time zone", "2026-01-02 01:00:00+01\n2026-01-02 00:00:00+00", 1),
        ("date", "01/02/2026", 2),
        ("varchar(3)", "7\n007", 0),
        ("integer[]", "{7}\n{8}", 0),
    ],
)
def test_keys_compare_as_their_data_type(run_model, data_type, cells, status):
    column = {"name": "id", "data_type": data_type, "tests": ["unique"]}
    assert run_model(f"id\n{cells}\n", columns=[column]).status == status


@pytest.mark.parametrize(
    "where",
    [
        "paid = 'true'",
        "QTY > '9'",
        "\"price\" = '0.50'",
        "paid = 'true' and id <> 'absent' and date(day) > date '2026-01-01' and day::date = day",
    ],
)
def test_a_condition_reads_columns_as_their_data_type(run_model, where):
    types = {"paid": "boolean", "qty": "int", "price": "numeric", "absent": "int", "date": "date"}
    columns = [{"name": name, "data_type": data_type} for name, data_type in types.items()]
    columns.append({"name": "id", "tests": [{"unique": {"where": where}}]})
    data = "id,paid,qty,price,day\n1,t,10,0.5,2026-01-02\n1,true,90,0.50,2026-01-02\n"
    assert outcomes(run_model(data, columns=columns)) == [("orders", "unique:id", "failed")]


def test_tables_find_their_data_by_name(keyproof, write):
    for name in ["orders", "dim_users", "raw.orders", "LANDING_PAY", "codes", "items_v1", "items"]:
        write(f"data/{name}.csv", "id\n1\n")
    tables = [keyed("orders"), keyed("pay", identifier="landing_pay")]
    properties = {
        "models": [
            keyed("orders"),
            keyed("users", config={"alias": "dim_users"}),
            keyed("items", versions=[{"v": 1}, {"v": 10}, {"v": 9}]),
            {"name": "absent", "tests": ["no_duplicates"]},
        ],
        "seeds": [keyed("codes")],
        "sources": [{"name": "shop", "schema": "raw", "tables": tables}],
    }
    write("schema.yml", json.dumps(properties))
    run = keyproof.check("data", "-c", "schema.yml", "--skip-missing-tables")
    found = ["orders", "dim_users", "items_v1", "items", "codes", "raw.orders", "landing_pay"]
    assert (run.status, [check["container"] for check in run.checks]) == (0, found)
    assert [warning.split("'")[1] for warning in run.report["warnings"]] == ["items_v9", "absent"]
    assert keyproof.check("data", "-c", "schema.yml", "--only", "shop.pay").only["records"] == 1


def test_a_lone_model_takes_a_file_but_not_a_folder_of_others(keyproof, write):
    write("data/users.csv", "id\n1\n")
    write("schema.yml", json.dumps({"models": [keyed("orders")]}))
    on_file = keyproof.check("data/users.csv", "-c", "schema.yml")
    assert "no data is called 'orders'" in on_file.report["warnings"][0]
    assert keyproof.check("-", "-c", "schema.yml", stdin="id\n1\n1\n").status == 1
    on_folder = keyproof.check("data", "-c", "schema.yml")
    assert (on_folder.status, "no data is called 'orders'" in on_folder.stderr) == (2, True)


def test_a_file_that_no_check_reads_is_pointed_out(keyproof, write):
    write("orders.csv", "id\n1\n")
    write("orders_2.csv", "id\n1\n")
    write("schema.yml", json.dumps({"models": [keyed("orders")]}))
    run = keyproof.check("orders.csv", "orders_2.csv", "-c", "schema.yml")
    assert (run.status, "no check reads orders_2.csv" in run.report["warnings"][0]) == (2, True)


def test_containers_may_come_from_a_check_file(keyproof, write):
    write("export.csv", "id\n1\n1\n")
    write("data.yaml", "containers: {orders: {path: export.csv}}")
    write("schema.yml", json.dumps({"models": [keyed("orders"), keyed("users")]}))
    run = keyproof.check("-c", "schema.yml", "-c", "data.yaml")
    assert outcomes(run) == [("orders", "unique:id", "failed")]


def test_a_project_gives_only_its_own_properties(keyproof, write):
    write("orders.csv", "id\n1\n")
    write("shop/dbt_project.yml", "model-paths: [sql]\nmodels: {shop: {}}\ndata_tests: {+limit: 1}")
    write("shop/sql/marts/schema.yml", json.dumps({"models": [keyed("orders")]}))
    write("shop/sql/exposures.yml", "version: 2\nexposures: [{name: board}]")
    write("shop/sql/notes.yml", "owner: finance")
    write("shop/tests/totals.sql", "select 1")
    write("shop/dbt_packages/other/models/schema.yml", "models: [")
    write("shop/target/manifest.json", "{")
    write("nested/shop/dbt_project.yml", "name: shop")
    run = keyproof.check("orders.csv", "-c", "shop")
    assert outcomes(run) == [("orders", "unique:id", "passed")]
    assert run.report["warnings"] == [
        "shop: only what shop/dbt_project.yml defines is read, and the YAML checks beside it; give "
        "-c that file, and any other check file too",
        "shop/sql/notes.yml: skipped, since it holds no known definitions",
        "shop: 1 test is not run: singular test (1)",
    ]
    assert keyproof.check("orders.csv", "-c", "shop/sql").status == 0
    assert "a dbt project within the folder" in keyproof.check("-", "-c", "nested").stderr
    write("shop/sql/ours.yml", "{rul: unique, fields: [id]}")
    assert "did you mean 'rule'?" in keyproof.check("orders.csv", "-c", "shop/sql").stderr


@pytest.mark.parametrize(
    ("settings", "folder"),
    [
        *(
            ("", name)
            for name in ["seeds", "snapshots", "analyses", "macros", "tests", "functions"]
        ),
        ("test-paths: [checks]", "checks"),
        ("seed-paths: [models/seeds]", "models/seeds"),
    ],
)
def test_properties_count_once_in_any_folder_that_dbt_reads(keyproof, write, settings, folder):
    write("data/orders.csv", ORDERS)
    write("shop/dbt_project.yml", f"name: shop\n{settings}")
    write(f"shop/{folder}/schema.yml", json.dumps({"models": [keyed("orders")]}))
    run = keyproof.check("data", "-c", "shop/dbt_project.yml")
    assert outcomes(run) == [("orders", "unique:id", "failed")]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("  - name: a\n    colums: []", "3: unknown key 'colums'; did you mean 'columns'?"),
        ("  - name: a\n    columns:\n      - {name: id, test: [unique]}", "4: unknown key 'test'"),
        ("  - name: a\n    tests:\n      - unique:\n        where: a", "4: a test must be a name"),
        ("  - name: a\n    tests: [unique]", "3: 'unique' names no column"),
        ("  - name: a\n    config: {tests: [unique]}", "3: tests belong beside 'config'"),
        ("  - columns: []", "2: a model, a seed or a snapshot needs a 'name'"),
        ("  - name: a\ncolumns: []", "3: dbt takes no 'columns' at the top"),
        ("  - name: a\n    constraints: [{type: uniq}]", "3: unknown type 'uniq'"),
    ],
)
def test_mistakes_name_their_line(keyproof, write, lines, message):
    write("schema.yml", f"models:\n{lines}\n")
    run = keyproof.check("-", "-c", "schema.yml", stdin="id\n1\n")
    assert (run.status, run.stdout) == (2, "")
    assert f"schema.yml:{message}" in run.stderr
