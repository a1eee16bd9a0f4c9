"""Every reader stays within the data roots, even while links are swapped."""

import json
import os
import resource
import sqlite3
from contextlib import closing

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from handmade_workbook import workbook
from swaps import (
    OUTSIDE,
    READS,
    assert_swaps_leak_nothing,
    exchanger,
    read_amid_swaps,
    read_with_one_swap,
)

WRITERS = {
    "csv": lambda path, value: path.write_text(f"id\n{value}\n{value}\n"),
    "jsonl": lambda path, value: path.write_text(f'{{"id": "{value}"}}\n' * 2),
    "parquet": lambda path, value: pq.write_table(pa.table({"id": [value] * 2}), path),
    "ttl": lambda path, value: path.write_text(
        f'<urn:a> <urn:x:id> "{value}" . <urn:b> <urn:x:id> "{value}" .'
    ),
    "xlsx": lambda path, value: path.write_bytes(workbook([["id"], [value], [value]])),
}


@pytest.mark.parametrize("kind", WRITERS)
def test_swapped_file_or_folder_leaks_nothing(server, kind):
    def make(folder, value):
        (folder / "t").mkdir()
        for name in "ab":
            WRITERS[kind](folder / f"t/{name}.{kind}", value)

    reads = 5 if kind in ("jsonl", "parquet") else READS  # DuckDB is slow to start
    assert_swaps_leak_nothing(server, make, ["t", f"t/b.{kind}"], reads, gate=f"t/a.{kind}")


def test_parquet_swapped_just_before_it_is_opened_leaks_nothing(server, write_parquet):
    first, last = (write_parquet(f"data/t/{name}.parquet", {"id": [1]}) for name in "ab")
    outside = write_parquet("outside.parquet", {OUTSIDE: [1]})
    with exchanger(server, last, outside) as exchange:
        read_with_one_swap(server.add_datastore, first, exchange)
    assert server.container("t")["fields"] == []
    assert "outside the data roots" in str(server.container("t"))


def test_swapped_database_or_wal_leaks_nothing(server):
    writers = []

    def make(folder, value):
        writers.append(sqlite3.connect(folder / "a.db"))
        writers[-1].executescript(
            "PRAGMA journal_mode = WAL; CREATE TABLE t (id);"
            f"INSERT INTO t VALUES ('{value}'), ('{value}')"
        )

    url = f"sqlite:///{server.root}/shop/a.db"
    assert_swaps_leak_nothing(server, make, ["", "a.db-wal", "a.db"], url=url)
    for writer in writers:
        writer.close()


def test_pipe_beside_a_database_is_not_waited_on(server):
    with closing(sqlite3.connect(server.root / "a.db")) as database:
        database.execute("CREATE TABLE t (id)")
    os.mkfifo(server.root / "a.db-journal")
    body = {"name": "shop", "url": f"sqlite:///{server.root}/a.db"}
    assert "can't read" in server.request("POST", "datastores", body).fault[1]


def test_swapped_stream_log_leaks_nothing(server):
    def make(folder, value):
        (folder / "t/_spark_metadata").mkdir(parents=True)
        WRITERS["csv"](folder / f"t/{value}.csv", value)
        entry = {"path": f"file:///t/{value}.csv", "action": "add"}
        (folder / "t/_spark_metadata/0").write_text(f"v1\n{json.dumps(entry)}\n")

    assert_swaps_leak_nothing(server, make, ["t", "t/_spark_metadata", "t/_spark_metadata/0"])


def test_swapped_datastore_lists_nothing_outside(server, write):
    write("data/shop/a.csv", "id\n1\n")
    outside = write(f"outside/{OUTSIDE}.csv", "id\n1\n").parent
    server.add_datastore(path="shop")

    def read():
        server.request("PUT", "datastores/1", {"path": "shop"})
        return server.items("datastores"), server.items("containers")

    with exchanger(server, server.root / "shop", outside) as exchange:
        assert OUTSIDE not in str(read_amid_swaps(read, READS, exchange))


def test_links_may_lead_anywhere_in_any_root(server, write, tmp_path):
    (tmp_path / "other").mkdir()
    for kind, write_rows in WRITERS.items():
        write_rows(tmp_path / f"other/a.{kind}", "x")
        (server.root / f"{kind}.{kind}").symlink_to(tmp_path / f"other/a.{kind}")
    (server.root / "folder").symlink_to(write("other/parts/a.csv", "id\nx\nx\n").parent)
    (server.root / "folder/again").symlink_to(".")
    server.start("--data-root=other")
    server.add_datastore()
    for name in [*WRITERS, "folder"]:
        (group,) = server.post("quality-checks/validate", server.check_body(name))["groups"]
        assert [row["file"].startswith(f"{server.root}/{name}") for row in group["rows"]] == [1, 1]


def test_folder_may_hold_more_files_than_there_are_descriptors(server, write, write_parquet):
    for number in range(300):
        write_parquet(f"data/parts/{number:03}.parquet", {"id": [number % 299]})
    resource.prlimit(server.process.pid, resource.RLIMIT_NOFILE, (128, 128))
    server.add_datastore()
    server.add_check("parts")
    assert server.scan()["result"] == "success"
    rows = server.request("GET", "anomalies/1/failed-rows?format=jsonl").content.decode()
    assert [f"parts/{name}.parquet" in rows for name in ("000", "001", "299")] == [1, 0, 1]

    write("data/parts/200.parquet", "PAR1 and then nothing that Parquet has")
    message = server.scan()["message"]
    assert ("parts/200.parquet" in message, "/proc/" in message) == (True, False), message


def test_root_that_is_replaced_by_a_link_holds_nothing(shop, write):
    shop.add_check()
    outside = write("outside/orders.csv", "id\nsecret\nsecret\n").parent
    shop.root.rename(outside.with_name("moved"))
    shop.root.symlink_to(outside)
    assert "outside the data roots" in shop.scan()["message"]
    assert shop.items("anomalies") == []
