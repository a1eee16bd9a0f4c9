"""Nothing seems to pass over data that can't be read, and each message is of its own check."""

import shutil
import sqlite3
from contextlib import closing

import pytest

GOOD = "id,note\n1,a\n2,NA\n"


@pytest.fixture
def passing(server, write):
    """The checks 1, on id, and 2, with a filter on note, have passed."""
    write("data/shop/orders.csv", GOOD)
    server.add_datastore(path="shop")
    server.add_check()
    server.add_check(filter="note <> 'b'")
    server.scan()
    return server


def failing(server):
    return [check["id"] for check in server.items("quality-checks?result=error")]


@pytest.mark.parametrize(
    ("damage", "status", "broken"),
    [
        (lambda file: file.write_bytes(b"PK\3\4"), "Unreadable", [1, 2]),
        (lambda file: file.write_text("id,remark\n1,a\n"), "Available", [2]),
        (lambda file: file.unlink(), "Missing", [1, 2]),
        (lambda file: shutil.rmtree(file.parent), "Unreadable", [1, 2]),
    ],
)
@pytest.mark.parametrize("mend", ["sync", "scan"])
def test_sync_takes_back_a_pass(passing, write, damage, status, broken, mend):
    file = passing.root / "shop/orders.csv"
    damage(file)
    synced = passing.sync()
    assert passing.get("datastores/1")["sync_error"] == synced["message"]
    assert (synced["result"] == "failure") == (not file.parent.exists())
    assert (passing.container("orders")["status"], failing(passing)) == (status, broken)
    for number in broken:
        check = passing.get(f"quality-checks/{number}")
        assert (check["last_result"], bool(check["problem"])) == (None, True)

    write("data/shop/orders.csv", GOOD)
    getattr(passing, mend)()
    container = passing.container("orders")
    assert (container["status"], container["error"], failing(passing)) == ("Available", None, [])
    assert [field["name"] for field in container["fields"]] == ["id", "note"]
    unscanned = passing.items("quality-checks?result=unscanned")
    assert [check["id"] for check in unscanned] == (broken if mend == "sync" else [])


def test_container_that_scans_cannot_read_is_unreadable_until_it_is_mended(passing, write):
    rows = "".join(f"{row},a\n" for row in range(200_000))
    write("data/shop/orders.csv", f"id,note\n{rows}1,2,3\n")
    passing.put("quality-checks/2", {"status": "Draft"})
    for operation in [
        passing.scan,
        lambda: passing.put("quality-checks/1", {"coverage": 0.5}),
        passing.sync,
        lambda: passing.put("containers/1", {"read_options": {"null_values": ["NA"]}}),
    ]:
        operation()
        assert passing.get("quality-checks/2")["last_result"] is None
        container = passing.container("orders")
        assert (container["status"], "line 200002" in container["error"]) == ("Unreadable", True)
    write("data/shop/orders.csv", "key\n1\n")
    passing.sync()
    passing.scan()
    assert (passing.container("orders")["status"], failing(passing)) == ("Available", [1, 2])


def test_check_that_leaves_the_archive_brings_no_outdated_pass(passing, write):
    passing.call("DELETE", "quality-checks/1?archive=true")
    write("data/shop/orders.csv", "key,note\n1,a\n")
    passing.sync()
    restored = passing.put("quality-checks/1", {"status": "Active"})
    assert (restored["last_result"], "no field 'id'" in restored["problem"]) == (None, True)


def test_read_options_outlast_their_files_absence(server, write):
    file = write("data/orders.csv", GOOD)
    server.add_datastore()
    server.put("containers/1", {"read_options": {"null_values": ["NA"]}})
    assert server.request("DELETE", "containers/1").status == 409
    file.unlink()
    server.sync()
    write("data/orders.csv", GOOD)
    server.sync()
    server.add_check(rule="notNull", fields=["note"])
    assert server.scan()["status"]["checks_failed"] == 1
    file.unlink()
    server.sync()
    server.call("DELETE", "containers/1")
    assert server.items("containers") == server.items("quality-checks") == []


def test_check_has_only_its_own_warnings(server, write):
    write("data/orders/a.csv", "id,name,extra\n1, a,x\n")
    write("data/orders/b.csv", "id,name\n2,b\n")
    write("data/orders/c.csv", "")
    server.add_datastore()
    for keys in [{}, {"filter": "id > 5"}, {"fields": ["name"]}, {"fields": ["extra"]}]:
        server.add_check(**keys)
    server.scan()
    signs = ["is empty", "no records", "outer spaces", "'extra' is missing"]
    for index, check in enumerate(server.items("quality-checks")):
        warnings = "\n".join(check["last_result"]["warnings"])
        assert {sign for sign in signs if sign in warnings} == {signs[0], signs[index]}
        assert "--" not in warnings.replace(str(server.root), "")


def test_messages_advise_keys_and_not_flags(shop, write):
    answer = shop.request("POST", "quality-checks", shop.check_body(filter="id = {{x}} --skip"))
    cause, *_, quoted, _ = answer.fault[1].splitlines()
    assert (cause.endswith("write the value itself"), "--skip" in quoted) == (True, True)
    answer = shop.request("POST", "quality-checks", shop.check_body(fields=["`use --null here`"]))
    assert "'use --null here'" in answer.fault[1]
    shop.add_check()
    write("data/orders.csv", "id,status,note\n1,a,b\n2,a\n")
    assert (
        "the read option pad_short_rows, or leave the line out with comment"
        in shop.scan()["message"]
    )
    assert "the read option pad_short_rows" in shop.container("orders")["error"]


def test_estimate_is_known_as_one(shop, write):
    write("data/orders.csv", "id\n" + "".join(f"{row}\n" for row in range(100_000)))
    for mode in ["approximate", "exact"]:
        limit = {"comparison": "gt", "value": 1, "mode": mode}
        shop.add_check(rule="distinctCount", properties=limit)
    shop.scan()
    assert [item["last_result"]["exact"] for item in shop.items("quality-checks")] == [False, True]


def test_databases_rows_are_counted_before_the_filter(server, write):
    with closing(sqlite3.connect(write("data/shop.db", b""))) as database:
        database.executescript(
            "CREATE TABLE orders (id INT); INSERT INTO orders VALUES (1),(2),(3)"
        )
    server.add_datastore(path="shop.db")
    server.add_check(filter="id > 2")
    assert server.scan()["status"]["records_processed"] == 3
