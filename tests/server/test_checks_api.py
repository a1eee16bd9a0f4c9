"""The routes under /api/quality-checks."""

import pytest

COUNT = {"comparison": "eq", "value": 2}


def test_check_reads_back_with_all_its_keys(shop):
    kept = {
        "name": "order key",
        "coverage": 0.995,
        "filter": "status <> 'void'",
        "nulls": "skip-any",
        "normalize": ["trim"],
        "fail_on_empty": True,
        "severity": "warning",
        "anomaly_message_field": "note",
        "tags": ["daily", "é"],
        "additional_metadata": {"jira": "DQ-1", "weights": [0.1 + 0.2, None, 2**62]},
        "template_id": 4,
        "owner_id": 5,
        "default_anomaly_assignee_id": 6,
        "status": "Draft",
    }
    made = shop.add_check(fields=["id", "status"], **kept)
    assert {key: made[key] for key in kept} == kept
    assert made["rule_type"] == "unique"
    assert made["container"] == {"id": 1, "name": "orders"}
    assert made["fields"] == [{"name": "id"}, {"name": "status"}]
    assert made["global_tags"] == [{"name": "daily"}, {"name": "é"}]
    assert shop.get(f"quality-checks/{made['id']}") == made
    assert shop.items("quality-checks") == [made]


def test_null_means_absent(shop):
    keys = ["coverage", "filter", "properties", "anomaly_message_field", "tags", "status", "nulls"]
    made = shop.add_check(**dict.fromkeys(keys))
    assert [made[key] for key in keys] == [1, None, {}, None, [], "Active", "value"]


@pytest.mark.parametrize(
    ("keys", "place", "words"),
    [
        ({"rule": "uniq"}, ["rule"], "must be one of"),
        ({"fields": []}, ["fields"], "at least 1"),
        ({"fields": ["id", 7]}, ["fields", 1], "string"),
        ({"fields": ["stauts"]}, ["fields"], "did you mean 'status'"),
        ({"coverage": 1.5}, ["coverage"], "at most 1"),
        ({"coverage": "all"}, ["coverage"], "number"),
        ({"filter": "status ="}, ["filter"], "^"),
        ({"filter": "colour = 'red'"}, ["filter"], "no field 'colour'"),
        ({"filter": "id IN (SELECT a FROM read_csv('other.csv'))"}, ["filter"], ""),
        ({"filtre": "id > 1"}, ["filtre"], "did you mean 'filter'"),
        ({"container_id": 99}, ["container_id"], "no container 99"),
        ({"properties": COUNT}, ["properties"], "not of unique"),
        ({"status": "Discarded"}, ["status"], "must be one of"),
        ({"rule": "distinctCount"}, ["properties"], "needs a comparison"),
        (
            {"rule": "distinctCount", "properties": COUNT, "coverage": 0.9},
            ["coverage"],
            "set it to 1",
        ),
        (
            {"rule": "distinctCount", "properties": COUNT, "fields": ["id", "note"]},
            ["fields"],
            "one",
        ),
        ({"rule": "notNull", "nulls": "skip-all"}, ["nulls"], "doesn't take"),
        ({"rule": "notNull", "anomaly_message_field": "x"}, ["anomaly_message_field"], "no field"),
    ],
)
def test_invalid_check_is_422_at_its_key(shop, keys, place, words):
    for path in ["quality-checks", "quality-checks/validate"]:
        found, message = shop.request("POST", path, shop.check_body(**keys)).fault
        assert found == ["body", *place]
        assert words in message
    assert shop.items("quality-checks") == []


def test_all_missing_keys_are_named(shop):
    faults = shop.request("POST", "quality-checks", {}).json["detail"]
    assert {(fault["loc"][1], fault["type"]) for fault in faults} == {
        (key, "missing") for key in ["description", "rule", "fields", "container_id"]
    }


@pytest.mark.parametrize(
    "body",
    [
        b"",
        b"{",
        b"[]",
        b'{"rule": 1, "rule": 2}',
        b'{"a": "\xff"}',
        b'{"a": "\\u0000"}',
        b"[" * 5000,
    ],
    ids=range(7),
)
def test_body_that_is_no_object_is_422(shop, body):
    assert shop.request("POST", "quality-checks", body).fault[0] == ["body"]


def test_metadata_that_is_nested_too_deep_is_422(shop):
    nested = {}
    for _ in range(100):
        nested = {"a": nested}
    answer = shop.request("POST", "quality-checks", shop.check_body(additional_metadata=nested))
    assert "nested" in answer.fault[1]


def test_identical_check_is_409_with_the_first_ones_id(shop):
    first = shop.add_check()
    twin = shop.check_body(description="again", coverage=1, filter=" ", properties={})
    answer = shop.request("POST", "quality-checks", twin)
    assert (answer.status, f"id: {first['id']}" in answer.json["detail"]) == (409, True)
    other = shop.add_check(coverage=0.5)
    assert shop.request("PUT", f"quality-checks/{other['id']}", {"coverage": 1}).status == 409


def test_put_keeps_what_it_omits_and_null_clears(shop):
    shop.add_check(filter="id > 1", coverage=0.5, tags=["a"], owner_id=3)
    changed = shop.put("quality-checks/1", {"description": "new", "filter": None, "rule": "unique"})
    keys = ["description", "filter", "coverage", "tags", "owner_id"]
    assert [changed[key] for key in keys] == ["new", None, 0.5, ["a"], 3]


@pytest.mark.parametrize("change", [{"rule": "notNull"}, {"container_id": 2}, {"filter": "nope"}])
def test_refused_put_changes_nothing(shop, change):
    made = shop.add_check()
    answer = shop.request("PUT", "quality-checks/1", change | {"description": "new"})
    assert answer.fault[0] == ["body", *change]
    assert shop.get("quality-checks/1") == made


def test_description_can_change_while_the_data_is_away(shop):
    shop.add_check()
    (shop.root / "orders.csv").unlink()
    assert shop.put("quality-checks/1", {"description": "new"})["description"] == "new"
    assert shop.request("PUT", "quality-checks/1", {"coverage": 0}).fault[0][1] == "container_id"


def test_redefined_check_loses_its_verdict(shop):
    shop.add_check(coverage=0.5)
    shop.scan()
    assert shop.put("quality-checks/1", {"tags": ["a"]})["last_result"]["result"] == "passed"
    assert shop.put("quality-checks/1", {"coverage": 1})["last_result"] is None
    assert len(shop.items("quality-checks/1/history")) == 1


def test_archived_check_comes_back_and_its_finding_too(shop):
    shop.add_check()
    shop.scan()
    shop.call("DELETE", "quality-checks/1?archive=true&status=Invalid")
    assert (shop.items("quality-checks"), shop.items("anomalies")) == ([], [])
    assert [check["status"] for check in shop.items("quality-checks?archived=only")] == ["Invalid"]
    assert shop.put("quality-checks/1", {"description": "kept"})["status"] == "Invalid"
    assert shop.put("quality-checks/1", {"status": "Active"})["status"] == "Active"
    shop.scan()
    assert [anomaly["id"] for anomaly in shop.items("anomalies")] == [2]


def test_archived_check_cant_come_back_beside_its_twin(shop):
    shop.add_check()
    shop.call("DELETE", "quality-checks/1?archive=true")
    shop.add_check()
    assert shop.request("PUT", "quality-checks/1", {"status": "Active"}).status == 409


def test_deleted_check_is_gone_and_its_id_is_not_used_again(shop):
    shop.add_check()
    shop.scan()
    assert shop.request("DELETE", "quality-checks/1?archve=true").status == 422
    assert shop.request("DELETE", "quality-checks/1").status == 204
    for method in ["GET", "PUT", "DELETE"]:
        assert shop.request(method, "quality-checks/1", {}).status == 404
    assert shop.get("anomalies?archived=include")["total"] == 0
    assert shop.add_check()["id"] == 2


def test_bulk_delete_is_all_or_nothing(shop):
    shop.add_check()
    shop.add_check(rule="notNull")
    assert shop.request("DELETE", "quality-checks", [{"id": 1}, {"id": 9}]).status == 404
    assert shop.get("quality-checks")["total"] == 2
    shop.call("DELETE", "quality-checks", [{"id": 1}, {"id": 2, "archive": True}])
    assert [check["id"] for check in shop.items("quality-checks?archived=include")] == [2]


def test_validate_gives_the_rows_and_saves_nothing(shop):
    result = shop.post("quality-checks/validate", shop.check_body())
    assert (result["result"], result["columns"]) == ("failed", ["id", "status", "note"])
    (group,) = result["groups"]
    assert [row["cells"] for row in group["rows"]] == [["2", "open", "b"], ["2", "paid", None]]
    assert (shop.items("quality-checks"), shop.items("anomalies")) == ([], [])


@pytest.mark.parametrize(
    ("coverage", "verdict"), [(0.995, "passed"), (0.9950000000000001, "failed")]
)
def test_coverage_keeps_its_exact_boundary(server, write, coverage, verdict):
    write("data/orders.csv", "id\n" + "".join(f"{max(row, 4)}\n" for row in range(1000)))
    server.add_datastore()
    server.add_check(coverage=coverage, additional_metadata={"share": 0.1 + 0.2})
    server.scan()
    assert server.get("quality-checks/1")["last_result"]["result"] == verdict


def test_listing_pages_and_filters(shop):
    for number in range(5):
        shop.add_check(filter=f"id > {number}", tags=[f"t{number % 2}"], description=f"No {number}")
    shop.add_check(rule="notNull", status="Draft")
    shop.scan()

    def ids(query):
        return [check["id"] for check in shop.items(f"quality-checks?{query}")]

    page = shop.get("quality-checks?size=4&page=2")
    assert page | {"items": 2} == {"items": 2, "total": 6, "page": 2, "size": 4, "pages": 2}
    assert ids("size=4&page=2") == [5, 6]
    assert ids("page=3&size=100") == []
    assert ids("tag=t1") == [2, 4]
    assert ids("tag=t1&tag=t0&datastore=1&container=1") == [1, 2, 3, 4, 5]
    assert ids("status=Draft") == ids("rule_type=notNull") == [6]
    assert ids("result=failed") == [1, 2]
    assert ids("search=no%203") == [4]
    assert ids("datastore=2") == ids("search=%25") == ids("tag=%27%20OR%201--") == []


@pytest.mark.parametrize("query", ["size=0", "page=x", "page=1&page=2", "search=%ff", "search=%00"])
def test_bad_query_is_422(shop, query):
    assert shop.request("GET", f"quality-checks?{query}").fault[0][0] == "query"
