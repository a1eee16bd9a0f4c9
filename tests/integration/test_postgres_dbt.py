"""Which table of PostgreSQL a dbt model is, when several schemas have its name."""

import pytest

pytestmark = pytest.mark.integration

COLUMNS = "columns: [{name: id, tests: [unique]}, {name: line, tests: [unique]}]"


@pytest.fixture
def check(keyproof, postgres, write):
    """The table in `public` is clean, and the one in `schema` repeats its id."""

    def run(schema, files, *arguments, default="public"):
        postgres(f"""CREATE SCHEMA {schema};
            CREATE TABLE orders AS SELECT n AS id, n AS line FROM generate_series(1, 2) AS n;
            CREATE TABLE {schema}.orders AS SELECT 1 AS id, line FROM orders""")
        defaults = {
            "dbt_project.yml": "name: shop",
            "models/a.yml": f"models: {TABLES}",
        }
        for name, text in (defaults | files).items():
            write(name, text)
        url = f"{postgres.url}?options=-csearch_path%3D{default}"
        return keyproof.check(url, "-c", "dbt_project.yml", *arguments)

    return run


def results(run):
    return [check["result"] for check in run.checks]


IN_MARTS = {"dbt_project.yml": "name: shop\nmodels: {shop: {+schema: marts}}"}
TABLES = f"[{{name: orders, {COLUMNS}}}]"
WITH_SOURCE = {"models/b.yml": f"sources: [{{name: raw, schema: public, tables: {TABLES}}}]"}


@pytest.mark.parametrize(
    ("schema", "files"),
    [
        ("prod_marts", IN_MARTS),
        ("marts", {"models/orders.sql": "{{ config(schema='Marts') }} select 1"}),
    ],
)
def test_a_model_must_hold_in_its_custom_schema(check, schema, files):
    run = check(schema, files)
    assert (run.status, results(run)) == (2, ["error", "passed"])
    assert "either public.orders or" in run.checks[0]["message"]
    assert f" {schema}.orders; " in run.checks[0]["message"]


def test_other_schemas_are_not_the_models(check):
    assert results(check("supermarts", IN_MARTS)) == ["passed", "passed"]


def test_the_default_schema_picks_one(check):
    assert results(check("prod_marts", IN_MARTS, default="prod_marts")) == ["failed", "passed"]


def test_a_named_table_picks_one(check):
    assert results(check("prod_marts", IN_MARTS, "--table=public.orders")) == ["passed", "passed"]


def test_a_model_does_not_pass_on_a_sources_table(check):
    run = check("analytics", WITH_SOURCE)
    assert (run.status, results(run)) == (2, ["error", "error", "passed", "passed"])
    assert "may be the model 'orders' or the source's" in run.checks[0]["message"]


def test_a_model_and_a_source_in_their_own_schemas(check):
    run = check("analytics", WITH_SOURCE, default="analytics")
    assert results(run) == ["failed", "passed", "passed", "passed"]


@pytest.mark.parametrize(("default", "result"), [("public", "error"), ("analytics", "passed")])
def test_a_target_is_not_taken_for_the_source_that_refers_to_it(check, default, result):
    test = "{relationships: {column_name: line, to: ref('orders'), field: line}}"
    source = f"{{name: raw, schema: public, tables: [{{name: orders, tests: [{test}]}}]}}"
    run = check("analytics", {"models/a.yml": f"sources: [{source}]"}, default=default)
    assert results(run) == [result]
