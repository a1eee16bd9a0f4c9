"""Datastores, their containers, and the data roots that hold them in."""

import datetime
import json
import os

import pytest

SECRET = "password\nhunter2\nhunter2\n"


def statuses(server):
    return {item["name"]: item["status"] for item in server.items("containers")}


def test_creating_finds_containers_with_their_fields(server, write, write_parquet):
    write("data/shop/orders.csv", "id,note\n1,a\n")
    write("data/shop/events.jsonl", '{"a": 1}\n{"b": "x"}\n')
    write_parquet("data/shop/parts/day=1/a.parquet", {"id": [1], "on": [datetime.date.max]})
    write("data/shop/broken.parquet", "not Parquet")
    for other in ["README.md", ".hidden.csv", "_SUCCESS", "docs/notes.md"]:
        write(f"data/shop/{other}", "a\n")
    made = server.add_datastore(path="shop/")
    assert (made["path"], made["container_count"]) == (str(server.root / "shop"), 4)
    fields = {
        item["name"]: {field["name"]: field["type"] for field in item["fields"]}
        for item in server.items("containers?datastore=1")
    }
    assert fields == {
        "broken": {},
        "events": {"a": "json", "b": "json"},
        "orders": {"id": "string", "note": "string"},
        "parts": {"id": "bigint", "on": "date", "day": "string"},
    }
    assert "broken.parquet" in server.container("broken")["error"]
    assert server.get("containers/listing?datastore=1")[1] == {"id": 2, "name": "events"}
    assert server.get("containers/listing?datastore=2") == []


def test_delta_table_with_no_data_files_is_a_container(server, write):
    field = {"name": "id", "type": "long", "nullable": True, "metadata": {}}
    schema = json.dumps({"type": "struct", "fields": [field]})
    metadata = {"format": {"provider": "parquet"}, "schemaString": schema, "partitionColumns": []}
    actions = [{"protocol": {"minReaderVersion": 1, "minWriterVersion": 2}}, {"metaData": metadata}]
    write(f"data/orders/_delta_log/{0:020}.json", "\n".join(map(json.dumps, actions)))
    server.add_datastore()
    assert statuses(server) == {"orders": "Available"}
    assert server.container("orders")["fields"] == [{"name": "id", "type": "bigint"}]


def test_sync_keeps_ids_and_containers_that_have_checks(shop, write):
    write("data/spare.csv", "a\n")
    shop.sync()
    shop.add_check()
    for name in ["orders.csv", "spare.csv"]:
        (shop.root / name).unlink()
    write("data/new.csv", "a\n")
    assert shop.sync()["result"] == "success"
    assert statuses(shop) == {"new": "Available", "orders": "Missing"}
    assert shop.scan()["result"] == "failure"
    write("data/orders.jsonl", '{"id": 1}\n')
    shop.sync()
    assert (shop.container("orders")["id"], shop.scan()["status"]["checks_passed"]) == (1, 1)


def test_new_file_never_takes_anothers_name(server, write):
    write("data/orders.jsonl", '{"id": 1}\n')
    server.add_datastore()
    write("data/orders.csv", "id\n")
    write("data/orders/part.csv", "id\n")
    server.sync()
    paths = {item["name"]: os.path.basename(item["path"]) for item in server.items("containers")}
    assert paths == {"orders": "orders.jsonl", "orders (2)": "orders", "orders.csv": "orders.csv"}


def test_read_options_change_the_verdict(shop, write):
    write("data/orders.csv", "id,café\n7,a\n007,b\n".encode("latin1"))
    shop.sync()
    assert statuses(shop) == {"orders": "Unreadable"}
    shop.put("containers/1", {"read_options": {"encoding": "latin1"}})
    shop.add_check()
    assert shop.scan()["status"]["checks_passed"] == 1
    options = {"encoding": "latin1", "types": {"id": "bigint"}}
    fields = shop.put("containers/1", {"read_options": options})["fields"]
    assert fields == [{"name": "id", "type": "bigint"}, {"name": "café", "type": "string"}]
    assert shop.get("quality-checks/1")["last_result"] is None
    shop.sync()
    assert shop.scan()["status"]["checks_failed"] == 1
    for bad in [{"path": "../secret.csv"}, {"delimiter": "ab"}]:
        answer = shop.request("PUT", "containers/1", {"read_options": bad})
        assert answer.fault[0][:2] == ["body", "read_options"]


def test_datastore_is_renamed_moved_and_deleted(shop, write):
    write("data/next/orders.csv", "id\n1\n")
    shop.add_check()
    shop.scan()
    assert shop.request("POST", "datastores", {"name": "shop", "path": "next"}).status == 409
    assert shop.put("datastores/1", {"name": "moved", "path": "next"})["check_count"] == 1
    assert shop.get("quality-checks/1")["last_result"] is None
    assert [item["id"] for item in shop.items("datastores?name=moved")] == [1]
    shop.call("DELETE", "datastores/1")
    for kind in ["datastores", "containers", "quality-checks", "operations", "anomalies"]:
        assert shop.get(kind)["total"] == 0
    assert (shop.root / "next/orders.csv").exists()


@pytest.mark.parametrize("path", ["..", "../data-2", "link", "link/..", "{}", "{}/nowhere", "/"])
def test_datastore_outside_the_roots_is_422(server, write, tmp_path, path):
    write("data-2/secret.csv", SECRET)
    (server.root / "link").symlink_to(tmp_path / "data-2")
    answer = server.request("POST", "datastores", {"name": "a", "path": path.format(tmp_path)})
    assert answer.fault[0] == ["body", "path"]
    assert "outside the data roots" in answer.fault[1]


def test_links_that_leave_the_roots_are_not_followed(server, write, tmp_path):
    secret = write("private/secret.csv", SECRET)
    write("data/parts/own.csv", "id\n")
    (server.root / "file.csv").symlink_to(secret)
    (server.root / "folder").symlink_to(secret.parent)
    (server.root / "parts/more").symlink_to(secret.parent)
    (server.root / "alias.csv").symlink_to("parts/own.csv")
    os.mkfifo(server.root / "pipe.csv")
    assert len(server.add_datastore()["warnings"]) == 3
    assert statuses(server) == {"alias": "Available", "parts": "Unreadable"}
    said = str(server.items("containers") + server.items("datastores"))
    assert "secret" not in said.replace(str(tmp_path), "")
    assert "password" not in said


def test_file_that_becomes_such_a_link_is_not_read(shop, write):
    shop.add_check()
    shop.scan()
    (shop.root / "orders.csv").unlink()
    (shop.root / "orders.csv").symlink_to(write("secret.csv", SECRET.replace("password", "id")))
    scan = shop.scan()
    assert (scan["result"], "outside the data roots" in scan["message"]) == ("failure", True)
    assert shop.request("POST", "quality-checks/validate", shop.check_body()).status == 422
    assert shop.request("GET", "anomalies/1/failed-rows").status == 409
    assert b"hunter2" not in shop.request("GET", "anomalies/1/rows").content


def test_second_root_is_reached_by_its_whole_path(server, write, tmp_path):
    write("other/a.csv", "id\n")
    server.start("--data-root", "other")
    assert server.get("me")["data_roots"] == [str(server.root), str(tmp_path / "other")]
    assert server.add_datastore(path=str(tmp_path / "other"))["container_count"] == 1


def test_moved_datastore_never_reads_its_last_place(server, write):
    write("data/old/orders.csv", "id\n1\n")
    write("data/new/other.csv", "id\n")
    server.add_datastore(path="old")
    server.add_check()
    assert server.scan()["status"]["checks_passed"] == 1
    server.put("datastores/1", {"path": "new"})
    assert server.container("orders")["path"] == str(server.root / "new/orders.csv")
    assert server.get("quality-checks/1")["last_result"] is None
    assert server.scan()["result"] == "failure"


def test_checks_follow_their_file_when_the_datastore_moves(server, write):
    for folder in ["old", "new"]:
        write(f"data/{folder}/orders.jsonl", '{"id": 1}\n{"id": 1}\n')
    write("data/new/orders.csv", "id\n1\n")
    server.add_datastore(path="old")
    server.add_check()
    server.put("datastores/1", {"path": "new"})
    assert server.scan()["status"]["checks_failed"] == 1


def test_lost_files_name_is_no_pattern(server, write):
    lost = write("data/orders[1].csv", "id\n1\n1\n")
    server.add_datastore()
    server.add_check("orders[1]")
    lost.unlink()
    write("data/orders1.csv", "id\n1\n")
    assert server.scan()["result"] == "failure"


def test_parquet_name_with_a_backslash_is_no_pattern(server, write_parquet):
    write_parquet("data/a\\[b].parquet", {"own": [1]})
    write_parquet("data/a/[b].parquet", {"other": [1]})
    server.add_datastore()
    assert [field["name"] for field in server.container("a\\[b]")["fields"]] == ["own"]
