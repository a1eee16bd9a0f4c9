"""Contracts of the Open Data Contract Standard as check files."""

import json

import pytest

# Ten ids, of which two are the same, and two NULLs.
ORDERS = "id,line\n1,1\n" + "".join(f"{number},2\n" for number in range(1, 10)) + ",3\n,3\n"


@pytest.fixture
def run_object(keyproof, write):
    """run_object(*properties, **more): a contract for `orders`, on ORDERS or on `data`."""

    def run(*properties, data="orders.csv", **more):
        write("orders.csv", ORDERS)
        schema = [{"name": "orders", "properties": properties, **more}]
        contract = {"apiVersion": "v3.1.0", "kind": "DataContract", "schema": schema}
        write("contract.yaml", json.dumps(contract))
        return keyproof.check(data, "-c", "contract.yaml")

    return run


def figures(run):
    return [(check["name"], check["records"], check["anomalous_records"]) for check in run.checks]


def test_unique_required_and_primary_key(run_object):
    run = run_object(
        {"name": "id", "unique": True, "required": True, "primaryKey": True},
        {"name": "line", "unique": False, "required": False, "primaryKey": True},
    )
    assert figures(run) == [
        ("unique:id", 10, 2),
        ("notNull:id", 12, 2),
        ("unique:id,line", 10, 0),
        ("notNull:id,line", 12, 2),
    ]


def test_physical_names_and_integers(run_object, write):
    write("data/tbl_1.csv", "order_no,line\n7,1\n007,1\n")
    write("data/orders.csv", "order_no,line\n7,1\n")
    rule = {"metric": "duplicateValues", "mustBe": 0, "arguments": {"properties": ["id", "line"]}}
    run = run_object(
        {"name": "id", "physicalName": "order_no", "logicalType": "integer"},
        data="data",
        physicalName="tbl_1",
        quality=[rule],
    )
    assert figures(run) == [("unique:order_no,line", 2, 2)]


@pytest.mark.parametrize(
    ("rule", "status"),
    [
        ({}, 1),
        ({"mustBe": 0, "method": "reconciliation"}, 1),
        ({"mustBe": 0, "severity": "warning"}, 0),
        ({"mustBeLessThan": 2}, 1),
        ({"mustBeLessThan": 2.5}, 0),
        ({"mustBeLessThan": 3, "unit": "rows", "mustBeGreaterOrEqualTo": 0}, 0),
        ({"mustBeLessThan": 3, "mustBeLessOrEqualTo": 1}, 1),
        ({"mustBeLessOrEqualTo": 2}, 0),
        ({"mustBeLessOrEqualTo": 20, "unit": "percent"}, 0),
        ({"mustBeLessOrEqualTo": 19.99, "unit": "percent"}, 1),
        ({"mustBeLessThan": 20, "unit": "percent"}, 1),
        ({"mustBeLessThan": 20.01, "unit": "percent"}, 0),
        ({"metric": None, "rule": "duplicateCount", "mustBeLessThan": 2}, 1),
        ({"metric": "nullValues", "mustBeLessThan": 2}, 1),
        ({"metric": "nullValues", "mustBeLessThan": 3}, 0),
    ],
)
def test_thresholds(run_object, rule, status):
    run = run_object({"name": "id", "quality": [{"metric": "duplicateValues", **rule}]})
    assert (run.status, run.checks[0]["anomalous_records"]) == (status, 2)


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ({"metric": "duplicateValues", "mustBe": 2}, "'mustBe' is no plain upper limit"),
        ({"metric": "duplicateValues", "mustBeLessThan": 0}, "no plain upper limit"),
        ({"metric": "duplicateValues", "mustBeBetween": [0, 5]}, "'mustBeBetween'"),
        ({"metric": "duplicateValues", "mustBe": 0, "unit": "groups"}, "its unit is 'groups'"),
        ({"metric": "duplicateValues", "arguments": {"properties": ["line"]}}, "key is unclear"),
        ({"metric": "uniqueValues"}, "about uniqueness"),
        ({"type": "text", "dimension": "uniqueness"}, "about uniqueness"),
        ({"type": "sql", "query": "SELECT COUNT(DISTINCT id) FROM t"}, "about uniqueness"),
        ({"type": "custom", "implementation": {"type": "duplicate_count"}}, "about uniqueness"),
    ],
)
def test_uniqueness_that_cannot_be_honoured_is_an_error(run_object, rule, cause):
    run = run_object({"name": "id", "quality": [rule]}, {"name": "line", "required": True})
    assert (run.status, run.only["result"]) == (2, "passed")
    assert cause in run.stderr


def test_other_rules_are_counted(run_object):
    run = run_object(
        {"name": "line", "required": True, "logicalTypeOptions": {"minimum": 1}},
        quality=[{"metric": "rowCount", "mustBe": 1}, {"type": "sql", "query": "SELECT 1"}],
    )
    assert (run.status, run.report["warnings"]) == (
        0,
        ["contract.yaml: 3 tests are not run: minimum (1), rowCount (1), sql (1)"],
    )


def test_nested_properties(run_object, write_parquet):
    buyers = [{"mail": "a"}, {"mail": "a"}, {"mail": None}, None]
    write_parquet("orders.parquet", {"buyer": buyers, "tags": [[1, 1], [2], [2], None]})
    mail = {"name": "mail", "unique": True, "required": True}
    tags = {"name": "tags", "logicalTypeOptions": {"uniqueItems": True}}
    run = run_object({"name": "buyer", "properties": [mail]}, tags, data="orders.parquet")
    assert figures(run) == [
        ("unique:buyer.mail", 2, 2),
        ("notNull:buyer.mail", 3, 1),
        ("unique:tags", 3, 1),
    ]
    in_array = run_object({"name": "tags", "items": {"properties": [mail]}}, data="orders.parquet")
    assert (in_array.status, "inside an array" in in_array.stderr) == (2, True)


def test_unique_items_never_passes_on_text(run_object, write):
    write("text.csv", 'tags\n"[1, 1]"\n')
    run = run_object({"name": "tags", "logicalTypeOptions": {"uniqueItems": True}}, data="text.csv")
    assert run.only["result"] == "error"


@pytest.mark.parametrize("key", ["isUnique", "primary_key", "uniqe"])
def test_a_slip_is_refused(run_object, key):
    run = run_object({"name": "id", key: True})
    assert (run.status, f"unknown key '{key}'; did you mean" in run.stderr) == (2, True)


@pytest.mark.parametrize(
    "text", ["{kind: DataContract, apiVersion: v2.2.2}", "{dataContractSpecification: 1.1.0}"]
)
def test_other_kinds_of_contract_are_refused(keyproof, write, text):
    write("contract.yaml", text)
    run = keyproof.check("-", "-c", "contract.yaml")
    assert (run.status, "'apiVersion' of v3" in run.stderr) == (2, True)


@pytest.mark.parametrize(
    ("typing", "cells", "status"),
    [
        ({"logicalType": "number"}, "1.5\n1.50", 1),
        ({"logicalType": "number", "physicalType": "NUMBER(38,0)"}, f"{2**63}\n{2**63 + 1}", 0),
        ({"logicalType": "boolean"}, "true\nTRUE", 1),
        ({"logicalType": "date", "physicalType": "DATE"}, "2026-01-02\n2026-1-2", 1),
        ({"logicalType": "date"}, "2026-01-02 06:00:00\n2026-01-02 07:00:00", 0),
        ({"logicalType": "timestamp"}, "2026-01-02T01:00:00+01:00\n2026-01-02T00:00:00Z", 1),
        ({"logicalType": "date", "logicalTypeOptions": {"format": "d/M/y"}}, "1/2/26\n2/1/26", 0),
        ({"logicalType": "string"}, "1.5\n1.50", 0),
    ],
)
def test_keys_compare_as_their_logical_type(run_object, write, typing, cells, status):
    write("data/orders.csv", f"id\n{cells}\n")
    assert run_object({"name": "id", "unique": True, **typing}, data="data").status == status
