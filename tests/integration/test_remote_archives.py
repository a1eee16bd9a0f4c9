"""Zip archives and Avro files at s3:// and https://."""

import handmade_avro as avro
import pytest
from archives import zipped
from handmade_workbook import workbook
from test_urls import assert_same

pytestmark = pytest.mark.integration
pytest_plugins = ["object_store"]

ROW = "id\n1\n"
UNIQUE = ("--unique", "id")


def test_an_archive_is_a_folder_anywhere(keyproof, write, bucket, site, tmp_path):
    write("t/a.csv", ROW)
    write("t/b.zip", zipped({"x/c?#.csv": ROW, "x/d.csv": ROW, "e.csv": ROW, "_old.csv": ROW}))
    write("t/f.zip/g.csv", ROW + "1\n")
    write("events.avro", avro.file(avro.record(id="long"), [avro.long(1)] * 2, "snappy"))
    bucket.upload(tmp_path / "t")
    bucket.upload(tmp_path / "events.avro")
    asked = []
    bucket.watch(lambda request: asked.append(request.path))
    for paths in (["t/b.zip"], ["t/a.csv", "t/b.zip/x"], ["t/f.zip/g.csv"], ["events.avro"]):
        assert_same(keyproof, bucket.url, *paths, checks=UNIQUE)
        assert_same(keyproof, site.url, *paths, checks=UNIQUE)
    for pattern in ("t", "t/*.zip", "t/*/x/*", "t/b.zip/**/*.csv"):
        assert_same(keyproof, bucket.url, pattern, checks=UNIQUE)
    assert [path for path in asked if "b.zip/" in path and path.endswith(".csv")] == []

    run = keyproof.check(f"{site.url}/t/b.zip?token=secret", *UNIQUE)
    assert (run.only["records"], "secret" in run.stdout + run.stderr) == (3, False)


def test_a_workbook_is_read_anywhere(keyproof, write, bucket, site):
    bucket.upload(write("t.xlsx", workbook({"Notes": [["hello"]], "Ids": [["id"], [1], [1]]})))
    for url in (bucket.url, site.url):
        assert keyproof.check(f"{url}/t.xlsx", *UNIQUE).only["anomalous_records"] == 2
