"""The settings of dbt_project.yml, and of models' code."""

import json

import pytest

MODEL = {"name": "orders", "columns": [{"name": "id", "data_tests": ["unique"]}]}


@pytest.fixture
def run_project(keyproof, write):
    """run_project(settings, *flags, **properties): `orders` repeats an id in two void rows."""

    def run(settings, *flags, **properties):
        write("data/orders.csv", "id,status\n1,void\n1,void\n2,open\n")
        write("shop/dbt_project.yml", json.dumps({"name": "shop", **settings}))
        write("shop/models/marts/schema.yml", json.dumps({"models": [MODEL | properties]}))
        return keyproof.check("data", "-c", "shop/dbt_project.yml", *flags)

    return run


@pytest.mark.parametrize("section", ["data_tests", "tests"])
@pytest.mark.parametrize(
    ("settings", "status"),
    [
        ({"+severity": "warn"}, 0),
        ({"severity": "warn"}, 0),
        ({"shop": {"marts": {"+where": "status <> 'void'"}}}, 0),
        ({"shop": {"+error_if": ">1", "+warn_if": ">1"}}, 0),
        ({"shop": {"marts": {"unique_orders_id": {"+severity": "warn"}}}}, 0),
        ({"+severity": "warn", "shop": {"marts": {"+severity": "error"}}}, 1),
        ({"+where": "status <> 'void'", "shop": {"+where": None}}, 1),
        ({"other": {"+severity": "warn"}, "marts": {"+severity": "warn"}}, 1),
        ({"shop": {"staging": {"+severity": "warn"}, "orders": {"+severity": "warn"}}}, 1),
        ({"+severity": "{{ var('level') }}"}, 1),
        ({"+where": "{{ var('recent') }}"}, 2),
    ],
)
def test_settings_for_tests(run_project, section, settings, status):
    assert run_project({section: settings}).status == status


def test_a_tests_own_settings_come_first_and_tags_add_up(run_project):
    test = {"unique": {"config": {"severity": "error", "enabled": True, "tags": "own"}}}
    settings = {"data_tests": {"+severity": "warn", "+enabled": False, "+tags": ["all"]}}
    columns = [{"name": "id", "data_tests": [test, "not_null"]}]
    for tag in ["own", "all"]:
        assert run_project(settings, "--only", tag, columns=columns).status == 1
    skipped = run_project(settings, columns=columns).report["skipped"]
    assert [check["name"] for check in skipped] == ["disabled not_null"]


def test_a_mistake_names_the_projects_line(run_project):
    run = run_project({"data_tests": {"shop": {"+severity": "warm"}}})
    assert "dbt_project.yml:1: unknown severity 'warm'" in run.stderr


@pytest.mark.parametrize(
    ("code", "properties", "is_run"),
    [
        ("select 1", {}, False),
        ("select 1", {"config": {"enabled": True}}, True),
        ("{{ config(tags=[')'], enabled = True) }}", {"config": {"enabled": False}}, True),
        ("{{ config({'enabled': true}) }}", {}, True),
        ("{{ config(enabled=false or var('on')) }}", {}, True),
        ("{% if x %}{{ config(enabled=false) }}{% endif %}", {}, True),
        ("{# {{ config(enabled=true) }} #} select 1 where enabled = true", {}, False),
        ("{{ config(post_hook='set enabled=true, a=1') }}", {}, False),
    ],
)
def test_a_model_is_disabled_by_the_folder_of_its_code(
    run_project, write, code, properties, is_run
):
    write("shop/models/old/orders.sql", code)
    run = run_project({"models": {"shop": {"old": {"+enabled": False}}}}, **properties)
    assert run.status == (1 if is_run else 2)
    assert ("no check to run" in run.stderr) != is_run


def test_an_alias_may_be_in_the_project_or_the_code(run_project, write):
    write("data/sales.csv", "id\n1\n")
    write("data/sold.csv", "id\n1\n")
    settings = {"models": {"shop": {"marts": {"orders": {"+alias": "sales"}}}}}
    assert run_project(settings).only["container"] == "sales"
    write("shop/models/marts/orders.sql", '{{ config(\n  alias="sold",\n) }}')
    assert run_project(settings).only["container"] == "sold"


@pytest.mark.parametrize(
    ("path", "block", "status"),
    [
        ("tests/generic/a.sql", "{% test unique(model, column_name) %}", 2),
        ("macros/a.sql", "{%- macro default__test_unique(model, column_name) -%}", 2),
        ("macros/a.sql", "{% macro latest_unique() %} {% test unique_ish(model) %}", 1),
    ],
)
def test_a_macro_that_replaces_a_test_is_an_error(run_project, write, path, block, status):
    write(f"shop/{path}", block)
    run = run_project({})
    assert (run.status, "another meaning" in run.stderr) == (status, status == 2)


@pytest.mark.parametrize(
    ("arguments", "status"),
    [("'MONTH', d", 1), ("'months', d", 2), ("d, month", 2), ("'month' || 's', d", 2)],
)
def test_date_trunc_takes_only_sparks_units(keyproof, write, arguments, status):
    write("t.csv", "id,d\n1,2026-03-05\n1,2026-03-09\n")
    test = {"unique": {"column_name": "id", "where": f"date_trunc({arguments}) = '2026-03-01'"}}
    write("schema.yml", json.dumps({"models": [{"name": "t", "tests": [test]}]}))
    run = keyproof.check("t.csv", "-c", "schema.yml")
    assert (run.status, "'date_trunc(" in run.stderr) == (status, status == 2)


@pytest.fixture
def run_seed(keyproof, write):
    """run_seed(cells, *data, **settings): how many rows break `unique`, and `not_null`."""

    def run(cells, *data, **settings):
        separator = settings.get("delimiter", ",")
        text = "".join(f'"{cell}"{separator}x\n' for cell in ["id", *cells])
        write("shop/seeds/geo/zips.csv", text)
        project = {"shop": {"geo": {f"+{key}": value for key, value in settings.items()}}}
        write("shop/dbt_project.yml", json.dumps({"name": "shop", "seeds": project}))
        seed = {"name": "zips", "columns": [{"name": "id", "tests": ["unique", "not_null"]}]}
        write("shop/seeds/seeds.yml", json.dumps({"seeds": [seed]}))
        done = keyproof.check(*data, "-c", "shop/dbt_project.yml", stdin=text)
        return [check["anomalous_records"] for check in done.checks]

    return run


@pytest.mark.parametrize(
    ("cells", "settings", "counts"),
    [
        (["1", "01", "1.0", " 1", "2"], {}, [4, 0]),
        (["1", "01", "x"], {}, [0, 0]),
        (["1", "01"], {"column_types": {"id": "varchar(5)"}}, [0, 0]),
        (["1", "01", "null"], {"column_types": {"id": "int"}}, [2, 1]),
        (["1,000", "$1000", "1e3", "5%", "5"], {}, [5, 0]),
        ([2**64, 2**64 + 1], {}, [0, 0]),
        (["0.5", ".50"], {"delimiter": ":"}, [2, 0]),
        (["true", "TRUE", "false"], {}, [2, 0]),
        (["t", "true"], {}, [0, 0]),
        (["2026-01-02", "2026-1-2"], {}, [2, 0]),
        (["2026-01-02T01:00:00+01:00", "2026-01-02T00:00:00Z"], {}, [2, 0]),
        (["a", "null", "NULL", " Null ", "  ", "", "\\N", "NA"], {}, [0, 5]),
        (["a", "\\N"], {}, [0, 0]),
    ],
)
def test_a_seed_is_read_as_dbt_reads_it(run_seed, cells, settings, counts):
    assert run_seed(cells, **settings) == counts


@pytest.mark.parametrize("data", ["shop/seeds/geo", "-"])
def test_so_is_data_that_is_given_for_it(run_seed, data):
    assert run_seed(["1", "01", "null"], data) == [2, 1]


@pytest.mark.parametrize("disabled", ["a_old", "z_old"])
def test_of_two_models_of_one_name_the_enabled_one_counts(keyproof, write, disabled):
    write("p/dbt_project.yml", f"name: shop\nmodels: {{shop: {{{disabled}: {{+enabled: false}}}}}}")
    for folder in [disabled, "new"]:
        write(f"p/models/{folder}/a.sql", "select 1")
    write("p/models/m.yml", "models: [{name: a, columns: [{name: id, data_tests: [unique]}]}]")
    write("ex/a.csv", "id\n1\n1\n")
    assert keyproof.check("ex", "-c", "p/dbt_project.yml").status == 1
