"""An Iceberg table's folder is a container, whose metadata leads nowhere outside the data roots."""

import pytest
from handmade_iceberg import Table, field


def test_a_container_reads_the_snapshot_of_its_read_options(server):
    table = Table([field(1, "id")])
    file = table.data({1: [1, 1]})
    table.commit(file)
    table.commit(table.vector(file, [0]))
    table.save(server.root / "t")
    server.add_datastore()
    server.add_check("t")
    server.scan()
    assert server.items("anomalies") == []
    server.put("containers/1", {"read_options": {"snapshot": "1"}})
    server.scan()
    assert [item["anomalous_records_count"] for item in server.items("anomalies")] == [2]


@pytest.mark.parametrize("kind", ["data", "positions", "vector", "manifest", "list"])
def test_metadata_may_name_files_only_within_the_roots(server, tmp_path, kind):
    table = Table([field(1, "id")])
    file = table.data({1: [1, 1]})
    added = {
        "data": file,
        "positions": table.positions(file, [0]),
        "vector": table.vector(file, [1]),
    }

    def moved(path):
        return str(tmp_path / "far" / path.removeprefix(table.metadata["location"] + "/"))

    if kind in added:
        added[kind]["path"] = moved(added[kind]["path"])
    table.commit(*added.values())
    if kind == "manifest":
        table.manifests[0]["path"] = moved(table.manifests[0]["path"])
        table.commit()
    if kind == "list":
        snapshot = table.metadata["snapshots"][0]
        snapshot["manifest-list"] = moved(snapshot["manifest-list"])
    table.save(tmp_path / "far")
    table.save(server.root / "t")
    server.add_datastore()
    assert "outside the data roots" in server.container("t")["error"]


def test_a_tables_own_files_are_no_containers(server):
    table = Table([field(1, "id")])
    table.commit(table.data({1: [1]}))
    table.save(server.root / "t")
    for path in ("t", "t/data"):
        answer = server.request(
            "POST", "datastores", {"name": "a", "path": str(server.root / path)}
        )
        assert b"name the folder above" in answer.content
