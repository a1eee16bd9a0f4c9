"""A Delta table's log leads nowhere outside the data roots."""

import json
import resource

import pytest
from delta_logs import Log, column, write_actions
from swaps import assert_swaps_leak_nothing


def test_swapped_delta_table_leaks_nothing(server):
    def make(folder, value):
        Log(folder / "t", [column("id", "string")]).add("A.parquet", {"id": [value] * 2})

    gate = f"t/_delta_log/{1:020}.json"
    assert_swaps_leak_nothing(server, make, ["t", "t/A.parquet"], reads=2, gate=gate)


def test_delta_table_may_hold_more_files_than_there_are_descriptors(server, tmp_path):
    log = Log(server.root / "t", [column("id")])
    for number in range(80):
        log.add(f"{number:02}.parquet", {"id": [number % 79, -1]}, deleted=[1])
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    server.start("--temp-dir=scratch")
    resource.prlimit(server.process.pid, resource.RLIMIT_NOFILE, (128, 128))
    server.add_datastore()
    server.add_check("t")
    assert server.scan()["result"] == "success"
    rows = server.request("GET", "anomalies/1/rows.csv").content.decode()
    assert [f"data/t/{name}.parquet" in rows for name in ("00", "01", "79")] == [1, 0, 1]

    (log.folder / "40.parquet").unlink()
    message = server.scan()["message"]
    assert ("data/t/40.parquet" in message, "scratch" in message) == (True, False), message
    assert list(scratch.iterdir()) == []


@pytest.mark.parametrize("way", ["relative", "escaped", "absolute", "vector", "sidecar"])
def test_a_log_may_name_files_only_within_the_roots(server, tmp_path, way):
    for name, origin in [("near", server.root / "_origin"), ("far", tmp_path / "origin")]:
        added = Log(origin, [column("id")]).add("a.parquet", {"id": [1, 1]}, deleted=[0])
        vector = added.pop("deletionVector")
        log = Log(server.root / name, [column("id")])
        log.add("own.parquet", {"id": [2]})
        relative = f"../{origin.name}" if name == "near" else "../../origin"
        if way == "vector":
            place = {"storageType": "p", "pathOrInlineDv": next(origin.glob("*.bin")).as_uri()}
            log.add("a.parquet", {"id": [1, 1]}, deletionVector=vector | place)
        elif way == "sidecar":
            write_actions(origin / "s.parquet", [{"add": log.add("a.parquet", {"id": [1]})}])
            sidecar = {"sidecar": {"path": f"{origin}/s.parquet"}}
            write_actions(log.file(2, "checkpoint.parquet"), [*log.head, sidecar])
        else:
            ways = {"relative": relative, "escaped": relative.replace(".", "%2e")}
            log.commit({"add": added | {"path": ways.get(way, origin.as_uri()) + "/a.parquet"}})
    server.add_datastore()
    assert server.container("near")["status"] == "Available"
    assert "outside the data roots" in json.dumps(server.container("far"))
