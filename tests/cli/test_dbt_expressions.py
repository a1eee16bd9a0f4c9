"""dbt tests whose column is an expression in the warehouse's SQL."""

import json

import pytest

ROWS = "a,b\nx,1\nX,1\ny,\ny,\n,y\n"
COMBINATION = "dbt_utils.unique_combination_of_columns"


@pytest.fixture
def run_test(keyproof, write):
    """run_test(name, **arguments): one test of the model `t`, on ROWS or on `data`."""

    def run(name, data=ROWS, columns=(), **arguments):
        write("t.csv", data)
        model = {"name": "t", "columns": columns, "data_tests": [{name: {"arguments": arguments}}]}
        write("schema.yml", json.dumps({"models": [model]}))
        return keyproof.check("t.csv", "-c", "schema.yml")

    return run


def figures(run):
    return [(*check["fields"], check["anomalous_records"]) for check in run.checks]


@pytest.mark.parametrize(
    ("key", "records", "anomalous"),
    [
        ("a || '-' || b", 2, 0),
        ("(lower(a) || '-' || b)", 2, 2),
        ("md5(a || coalesce(b, 'it''s'))", 4, 2),
        ("cast(a as varchar) || b::text", 2, 0),
        ("upper(left(a || b, 1)) || substring(b, 1, 1)", 2, 2),
        ("case when b is null then a end", 2, 2),
        ("replace(a, 'X', 'x') -- a remark, with a comma", 4, 4),
    ],
)
def test_an_expression_is_a_computed_key(run_test, key, records, anomalous):
    run = run_test("unique", column_name=key)
    assert (run.only["records"], run.only["anomalous_records"]) == (records, anomalous)
    assert run.report["warnings"] == []


def test_likewise_in_the_other_tests(run_test):
    assert run_test("not_null", column_name="a || b").only["anomalous_records"] == 3
    run = run_test(COMBINATION, combination_of_columns=["lower(a)", "b"])
    assert figures(run) == [("lower(a)", "b", 4)]


def test_double_quotes_name_a_column(run_test):
    run = run_test("unique", column_name='lower("a")')
    assert figures(run) == [("lower(`a`)", 4)]
    assert "double quotes in a key" in run.report["warnings"][0]
    assert run_test("not_null", column_name='coalesce(b, "none")').status == 2


def test_its_columns_are_read_as_their_data_type(run_test):
    typed = {"data": "a,b\n7,x\n007,x\n", "column_name": "A || b"}
    assert run_test("unique", **typed).status == 0
    assert run_test("unique", columns=[{"name": "a", "data_type": "int"}], **typed).status == 1


@pytest.mark.parametrize(
    ("name", "key", "checks"),
    [
        ("unique", "CONCAT(a, b)", [("concat_ws('', a, b)", 3)]),
        ("unique", "md5(concat_ws('-', a, b))", [("md5(concat_ws('-', a, b))", 3)]),
        ("not_null", "concat(a, b)", [("concat(a, b)", 3)]),
        ("not_null", "concat_ws(',', a, nvl(b, a), b)", [("concat(a, ',', nvl(b, a), ',', b)", 3)]),
        (
            "not_null",
            "nullif(coalesce(concat(a, b), '?'), 'y')",
            [
                ("nullif(coalesce(concat(a, b), '?'), 'y')", 0),
                ("nullif(coalesce(concat_ws('', a, b), '?'), 'y')", 3),
            ],
        ),
    ],
)
def test_concat_must_hold_whether_or_not_it_leaves_nulls_out(run_test, name, key, checks):
    run = run_test(name, column_name=key)
    assert figures(run) == checks
    assert "warehouses differ on whether concat" in run.report["warnings"][0]


@pytest.mark.parametrize(("rows", "counts"), [("x,\ny,\n", [2, 0]), ("x,y\nxy,\n", [0, 2])])
def test_in_a_combination_either_way_may_fail(run_test, rows, counts):
    run = run_test(COMBINATION, data="a,b\n" + rows, combination_of_columns=["concat(a, b)"])
    assert (run.status, [check["anomalous_records"] for check in run.checks]) == (1, counts)


@pytest.mark.parametrize(
    ("key", "cause"),
    [
        ("{{ dbt_utils.generate_surrogate_key(['a']) }}", "is Jinja"),
        ("b::int", "'int' in the key b::int"),
        ("cast(a as varchar(1))", "'varchar'"),
        ("b / 2", "'/'"),
        ("(a, b)", "','"),
        ("a, b", "','"),
        ("*", "'*'"),
        ("substr(a, 0, 2)", "'substr'"),
        ("substring(a from 0)", "'from'"),
        ("left(a, -1)", "'left'"),
        ("rtrim(a, 'x')", "'rtrim'"),
        ("hash(a)", "'hash'"),
        (r"a || '\t'", "'\\'"),
        ("concat_ws(a, b)", "'concat_ws'"),
        ("(" * 201 + "a" + ")" * 201, "'('"),
    ],
    ids=lambda text: text[:30],
)
def test_what_may_mean_something_else_is_an_error(run_test, key, cause):
    run = run_test("not_null", column_name=key)
    assert (run.status, "schema.yml:1: can't run" in run.stderr) == (2, True)
    assert cause in run.stderr


@pytest.mark.parametrize("key", [["a-b"], ['"a+b"'], ["2026"], ["lower(a)", '"a-b"']])
def test_a_column_that_the_data_lacks_is_not_computed(run_test, key):
    run = run_test(COMBINATION, data="a,b\n1,2\n", combination_of_columns=key)
    assert (run.status, run.only["result"]) == (2, "error")


def test_a_quoted_column_beside_an_expression(run_test):
    run = run_test(COMBINATION, "a,b c\nx,1\nX,1\n", combination_of_columns=["lower(a)", '"b c"'])
    assert run.only["anomalous_records"] == 2
