"""Tables that Spark changed with Delta's and Iceberg's jars have the rows that it reads."""

import subprocess
import sys
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from table_rows import in_order, rows_of

pytestmark = pytest.mark.spark
pytest_plugins = ["object_store"]

VERSIONS = {"delta_by_id": ["1", "current"], "iceberg": ["one", "two", "side", "current"]}


@pytest.fixture(scope="module")
def written(tmp_path_factory, spark_folder):
    folder = tmp_path_factory.mktemp("lake")
    command = [sys.executable, "-m", "tests.spark.lake_writer", folder]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]
    return folder


@pytest.mark.parametrize("place", ["disk", "s3"])
@pytest.mark.parametrize("name", VERSIONS)
def test_every_version_has_the_rows_that_spark_reads(keyproof, request, written, name, place):
    table = written / "tables" / name
    data = table if place == "disk" else request.getfixturevalue("bucket").upload(table)
    for version in VERSIONS[name]:
        expected = pq.read_table(written / "rows" / f"{name}@{version}.parquet")
        snapshot = [] if version == "current" else ["--snapshot", version]
        assert rows_of(keyproof, data, *snapshot) == in_order(expected.to_pylist()), version


def test_the_tables_have_every_kind_of_delete_and_checkpoint(written):
    names = " ".join(str(file.relative_to(written)) for file in written.rglob("*"))
    for sign in [".puffin", "-deletes.parquet", "deletes-3", "deletion_vector_", "_sidecars/"]:
        assert sign in names
