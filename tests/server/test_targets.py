"""Checks that read other containers: Exists In, and Unique against history."""

import csv
import shutil
import sqlite3
from contextlib import closing

import pytest

ORDERS = "id,customer,region\n7,1,n\n8,2,s\n9,4,n\n10,4,n\n11,,n\n"
CUSTOMERS = "id,region,active\n1,n,yes\n2,n,no\n3,s,yes\n"
CUSTOMER = {"container": "customers", "fields": ["id"]}


@pytest.fixture
def stores(server, write):
    """The datastore shop has the containers 1 and 2. Its history, 3, is in the datastore lake."""
    write("data/shop/customers.csv", CUSTOMERS)
    write("data/shop/orders.csv", ORDERS)
    write("data/lake/past/1.csv", "id,customer,region\n1,1,n\n1,1,n\n")
    write("data/lake/past/2.csv", "id,customer,region\n8,3,s\n")
    server.add_datastore("shop", "shop")
    server.add_datastore("lake", "lake")
    return server


def lookup(server, **keys):
    return server.check_body(rule="existsIn", fields=["customer"]) | keys


def add_lookup(server, **references):
    return server.post("quality-checks", lookup(server, references=CUSTOMER | references))


def table(server, path):
    answer = server.request("GET", path)
    assert answer.status == 200, answer.content
    return list(csv.DictReader(answer.content.decode().splitlines()))


def standing(server, check=1):
    found = server.get(f"quality-checks/{check}")
    return found["problem"], found["last_result"] and found["last_result"]["result"]


@pytest.mark.parametrize(
    "form",
    [
        {"references": {"container": 1, "fields": ["id"], "filter": "active = 'yes'"}},
        {"references": CUSTOMER | {"container": "shop/customers", "filter": "active = 'yes'"}},
        {"properties": {"ref_container_id": 1, "field_name": "id", "ref_filter": "active = 'yes'"}},
        {
            "properties": {
                "ref_container_name": "customers",
                "field_name": ["id"],
                "ref_filter": "active = 'yes'",
            }
        },
    ],
)
def test_each_form_of_exists_in_is_the_same_check(stores, form):
    check = stores.post("quality-checks", lookup(stores, **form))
    assert check["references"] == {
        "container": {"id": 1, "name": "customers", "datastore": {"id": 1, "name": "shop"}},
        "fields": ["id"],
        "filter": "active = 'yes'",
    }
    assert check["properties"] == {
        "ref_container_id": 1,
        "field_name": "id",
        "ref_filter": "active = 'yes'",
    }
    assert check["nulls"] == "skip-any"
    twin = lookup(stores, references=CUSTOMER | {"filter": "active='yes' -- only"})
    assert stores.request("POST", "quality-checks", twin).json["code"] == "identical_check"
    result = stores.post("quality-checks/validate", lookup(stores, **form))
    assert (result["records"], result["anomalous_records"], result["missing_keys"]) == (4, 3, 2)


def test_missing_keys_are_one_anomaly_until_they_are_mended(stores, write):
    add_lookup(stores)
    assert stores.scan()["status"]["records_processed"] == 5
    stores.scan()
    (anomaly,) = stores.items("anomalies?rule_type=existsIn&search=Exists+In+customers:+customer")
    assert (anomaly["times_seen"], anomaly["example"]) == (2, [{"name": "customer", "value": "4"}])
    assert anomaly["failed_checks"][0]["message"].endswith("(2) have no match in customers")
    assert stores.get("quality-checks/1")["last_result"]["missing_keys"] == 1
    for download in ["rows.csv", "failed-rows"]:
        assert [row["id"] for row in table(stores, f"anomalies/1/{download}")] == ["9", "10"]
    write("data/shop/customers.csv", CUSTOMERS + "4,n,yes\n")
    stores.scan()
    assert stores.get("anomalies/1")["status"] == "Resolved"


def test_history_is_evidence_but_only_the_batch_fails(stores):
    check = stores.add_check(against="past")
    assert check["against"] == [{"id": 3, "name": "past", "datastore": {"id": 2, "name": "lake"}}]
    assert check["properties"] == {"against": ["lake/past"]}
    stores.scan()
    assert stores.get("quality-checks/1")["last_result"]["clashing_records"] == 1
    assert stores.get("anomalies/1")["anomalous_records_count"] == 1
    kept = table(stores, "anomalies/1/rows.csv")
    assert sorted((row["_against"], row["customer"]) for row in kept) == [
        ("false", "2"),
        ("true", "3"),
    ]
    assert [row["customer"] for row in table(stores, "anomalies/1/failed-rows")] == ["2"]


@pytest.mark.parametrize(
    ("change", "is_new"),
    [
        (
            {
                "fields": ["region", "customer"],
                "references": {"container": 1, "fields": ["region", "id"]},
            },
            False,
        ),
        (
            {
                "properties": {
                    "ref_container_id": 1,
                    "ref_datastore_id": 1,
                    "field_name": ["id", "region"],
                }
            },
            False,
        ),
        ({"properties": {}, "nulls": None}, False),
        ({"fields": ["region", "customer"]}, True),
        ({"references": {"container": 3, "fields": ["id", "region"]}}, True),
        ({"references": {"container": 1, "fields": ["id", "region"], "filter": "id > 1"}}, True),
    ],
)
def test_a_target_is_part_of_the_meaning(stores, change, is_new):
    references = {"container": 1, "fields": ["id", "region"]}
    stores.add_check(rule="existsIn", fields=["customer", "region"], references=references)
    stores.scan()
    assert (stores.put("quality-checks/1", change)["last_result"] is None) == is_new
    assert stores.get("anomalies/1")["check_changed"] == is_new
    assert {row["id"] for row in table(stores, "anomalies/1/failed-rows")} == {"8", "9", "10"}


def test_history_is_part_of_the_meaning_but_not_its_order(stores):
    stores.add_check(against=[3, 1])
    stores.scan()
    assert stores.put("quality-checks/1", {"against": ["customers", "past", 3]})["last_result"]
    answer = stores.request("PUT", "quality-checks/1?archive_anomalies=false", {"against": [3]})
    assert answer.json["code"] == "would_archive"
    cleared = stores.put("quality-checks/1", {"against": []})
    assert (cleared["against"], cleared["properties"], cleared["last_result"]) == ([], {}, None)


@pytest.mark.parametrize(
    ("keys", "place", "cause"),
    [
        ({}, "references", "needs the container"),
        ({"references": {"container": 9}}, "references", "no container 9"),
        ({"references": {"container": "customers"}}, "references", "'customer'"),
        ({"references": CUSTOMER | {"fields": ["id", "region"]}}, "references", "field"),
        ({"references": CUSTOMER | {"filter": "activ"}}, "references.filter", "activ"),
        ({"references": CUSTOMER, "fields": ["custom"]}, "fields", "custom"),
        ({"references": CUSTOMER, "rule": "unique"}, "references", "references"),
        ({"references": CUSTOMER, "against": 3}, "against", "against"),
        ({"references": CUSTOMER, "properties": {"mode": "exact"}}, "references", "of existsIn"),
        ({"properties": {"field_name": "id"}}, "properties", "ref_container_id"),
        (
            {"properties": {"ref_container_id": 1, "ref_datastore_id": 2}},
            "properties",
            "that datastore",
        ),
        ({"rule": "unique", "against": "customers"}, "against", "'customer'"),
        ({"rule": "unique", "against": "orders"}, "against", "own history"),
    ],
)
def test_a_refusal_names_the_key(stores, keys, place, cause):
    for route in ["quality-checks", "quality-checks/validate"]:
        loc, message = stores.request("POST", route, lookup(stores, **keys)).fault
        assert (".".join(loc[1:]), cause in message) == (place, True), message


def test_a_request_gives_no_place_of_its_own(stores):
    path = str(stores.root / "shop/customers.csv")
    for target in [
        {"path": path},
        {"table": "customers"},
        path,
        "shop/customers.csv",
        f"{stores.url}/?key=hush",
    ]:
        for keys in [
            {"references": CUSTOMER | {"container": target}},
            {"rule": "unique", "fields": ["id"], "against": target},
            {"rule": "unique", "fields": ["id"], "properties": {"against": [target]}},
        ]:
            answer = stores.request("POST", "quality-checks/validate", lookup(stores, **keys))
            assert "hush" not in answer.fault[1]
    answer = stores.request("PUT", "containers/3", {"read_options": {"index": "elsewhere"}})
    assert answer.fault[0] == ["body", "read_options", "index"]


def test_a_name_is_sought_in_the_own_datastore_first(stores):
    stores.add_datastore("copy", "shop")
    stores.add_datastore("old", "lake")
    body = {"rule": "unique", "fields": ["id"], "container_id": 5, "description": "a key"}
    check = stores.post("quality-checks", body | {"against": ["customers", "shop/orders"]})
    assert [target["id"] for target in check["against"]] == [4, 2]
    answer = stores.request("POST", "quality-checks", body | {"against": "past"})
    assert "several datastores" in answer.fault[1]


def test_a_target_is_held_to_the_roots_at_each_scan(stores, write):
    add_lookup(stores)
    outside = write("outside.csv", CUSTOMERS + "4,n,yes\n")
    (stores.root / "shop/customers.csv").unlink()
    (stores.root / "shop/customers.csv").symlink_to(stores.keyproof.folder / outside)
    assert "root" in stores.scan()["message"]
    assert standing(stores) == (None, "error")
    assert stores.get("containers/2")["status"] == "Available"


def test_a_check_follows_its_target_when_its_datastore_moves(stores):
    stores.add_check(against=3)
    stores.scan()
    shutil.move(stores.root / "lake", stores.root / "sea")
    stores.sync(datastore_id=2)
    assert "the container past is unreadable" in standing(stores)[0]
    stores.put("datastores/2", {"name": "sea", "path": "sea"})
    assert standing(stores) == (None, None)
    assert stores.get("quality-checks/1")["properties"] == {"against": ["sea/past"]}
    stores.scan()
    assert stores.get("anomalies/1")["times_seen"] == 2


def test_a_pass_does_not_outlast_its_target(stores, write):
    add_lookup(stores)
    write("data/shop/customers.csv", CUSTOMERS + "4,n,yes\n")
    stores.scan()
    stores.put("containers/1", {"read_options": {"null_values": ["4"]}})
    assert standing(stores) == (None, None)
    stores.put("containers/1", {"read_options": {}})
    stores.scan()
    assert standing(stores) == (None, "passed")
    write("data/shop/customers.csv", "key\n1\n")
    stores.sync()
    problem, verdict = standing(stores)
    assert ("'id'" in problem, verdict) == (True, None)

    (stores.root / "shop/customers.csv").rename(stores.root / "shop/clients.csv")
    stores.sync()
    assert "the container customers is missing" in standing(stores)[0]
    assert stores.scan()["result"] == "failure"
    write("data/shop/customers.csv", CUSTOMERS)
    stores.sync()
    assert standing(stores)[0] is None


def test_a_deleted_target_stops_only_its_checks(stores):
    stores.add_check(against=3)
    stores.add_check()
    stores.scan()
    stores.call("DELETE", "datastores/2")
    check = stores.get("quality-checks/1")
    assert (check["last_result"], "has been deleted" in check["problem"]) == (None, True)
    assert check["against"] == [{"id": 3, "name": None, "datastore": None}]
    stores.put("quality-checks/1", {"tags": ["late"], "properties": check["properties"]})
    assert stores.scan()["result"] == "failure"
    assert [standing(stores, check)[1] for check in (1, 2)] == ["error", "passed"]
    assert stores.get("anomalies/1")["status"] == "Active"
    assert stores.request("GET", "anomalies/1/failed-rows").status == 409
    assert stores.put("quality-checks/1", {"against": 1})["problem"] is None


@pytest.mark.parametrize(
    ("damaged", "status"), [("orders", "Unreadable"), ("customers", "Available")]
)
def test_a_container_is_unreadable_only_by_its_own_fault(stores, damaged, status):
    add_lookup(stores)
    with (stores.root / f"shop/{damaged}.csv").open("a") as file:
        file.write('5,"open\n')
    assert stores.scan()["result"] == "failure"
    assert stores.get("containers/2")["status"] == status


def test_a_target_may_be_a_table_or_the_same_container(stores):
    with closing(sqlite3.connect(stores.root / "crm.db")) as database:
        database.executescript("CREATE TABLE people (id INTEGER); INSERT INTO people VALUES (4)")
    stores.post("datastores", {"name": "crm", "url": "sqlite:///crm.db"})
    stores.put("containers/4", {"read_options": {"index": True}})
    check = add_lookup(stores, container="people")
    assert check["properties"]["ref_datastore_id"] == 3
    add_lookup(stores, container="orders", fields=["id - 6"])
    stores.scan()
    results = [check["last_result"] for check in stores.items("quality-checks")]
    assert [result["anomalous_records"] for result in results] == [2, 0]


def test_the_index_is_kept_beside_the_state_and_changes_no_result(stores, write):
    stores.add_check(against=3)
    stores.scan()
    files = set(stores.root.rglob("*"))
    assert stores.put("containers/3", {"read_options": {"index": True}})["status"] == "Available"
    assert standing(stores) == (None, "failed")
    assert stores.post("containers/3/suggest-checks", {})["records"] == 3
    stores.scan()
    assert any(path.is_file() for path in stores.state.with_name("state.db-indexes").rglob("*"))
    assert set(stores.root.rglob("*")) == files
    write("data/lake/past/3.csv", "id,customer,region\n9,3,s\n")
    stores.scan()
    anomaly = stores.get("anomalies/1")
    assert (anomaly["times_seen"], anomaly["anomalous_records_count"]) == (3, 2)
