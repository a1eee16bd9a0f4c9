"""Zip archives and Avro files as containers."""

import bz2
import resource

import handmade_avro as avro
from archives import zipped

TWICE = "id\n1\n1\n"


def test_sync_and_scan(server, write):
    write("data/export.zip", zipped({"a.csv": "id\n1\n", "b/c.csv": "id\n1\n"}))
    write("data/piped.csv.zip", zipped({"-": TWICE}))
    write("data/packed.csv.bz2", bz2.compress(TWICE.encode()))
    write("data/events.avro", avro.file(avro.record(id="long"), [avro.long(1)] * 2, "deflate"))
    write("data/photos.zip", zipped({"a.png": b"\x89PNG\0"}))
    for day in range(200):
        write(f"data/daily/{day}.zip", zipped({"a.csv": f"id\n{day % 199}\n"}))
    resource.prlimit(server.process.pid, resource.RLIMIT_NOFILE, (128, 128))
    server.add_datastore()
    expected = {
        "daily": ["daily/0.zip/a.csv", "daily/199.zip/a.csv"],
        "events": ["events.avro"] * 2,
        "export": ["export.zip/a.csv", "export.zip/b/c.csv"],
        "packed": ["packed.csv.bz2"] * 2,
        "piped": ["piped.csv.zip/piped.csv"] * 2,
    }
    assert sorted(item["name"] for item in server.items("containers")) == list(expected)
    for name, files in expected.items():
        (group,) = server.post("quality-checks/validate", server.check_body(name))["groups"]
        assert [row["file"] for row in group["rows"]] == [f"{server.root}/{file}" for file in files]


def test_an_archive_outside_the_roots_is_not_opened(server, write):
    write("data/parts/a.csv", "id\n1\n")
    server.add_datastore()
    server.add_check("parts")
    (server.root / "parts/link.zip").symlink_to(write("outside.zip", zipped({"secret.csv": TWICE})))
    message = server.scan()["message"]
    assert ("leads outside the data roots" in message, "secret" in message) == (True, False)
