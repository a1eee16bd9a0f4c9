"""Tables that pyiceberg wrote and changed have the rows that it reads."""

import os
import uuid
from datetime import UTC, date, datetime, time
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyiceberg.catalog.sql import SqlCatalog
from pyiceberg.transforms import BucketTransform
from pyiceberg.types import LongType, StringType
from table_rows import in_order, rows_of

pytestmark = [pytest.mark.integration, pytest.mark.filterwarnings("ignore::UserWarning")]
pytest_plugins = ["object_store"]

PARTITIONS = {
    "text": ["a b", "é/%41", None],
    "truth": [True, False],
    "amount": [Decimal("-1.50"), None],
    "day": [date(1969, 12, 31)],
    "clock": [time(1, 2, 3, 4)],
    "local": [datetime(2024, 1, 31, 1, 2, 3, 4)],
    "at": [datetime(2024, 1, 31, 23, 59, 59, 5, UTC)],
    "bytes": [b"\0\xff"],
    "ratio": [0.25],
}


def rows(numbers):
    columns = {name: [own[n % len(own)] for n in numbers] for name, own in PARTITIONS.items()}
    others = {
        "id": pa.array(numbers, pa.int32()),
        "never": pa.nulls(len(numbers), pa.int32()),
        "token": pa.array([uuid.UUID(int=n << 100).bytes for n in numbers], pa.uuid()),
        "pair": [{"x": n, "list": [{"y": n}]} for n in numbers],
    }
    return pa.table(columns | others)


def open_catalog(folder, warehouse, **properties):
    catalog = SqlCatalog("c", uri=f"sqlite:///{folder}/c.db", warehouse=warehouse, **properties)
    catalog.create_namespace("shop")
    return catalog


def expected(table, snapshot=None):
    return in_order(table.scan(snapshot_id=snapshot).to_arrow().to_pylist())


@pytest.mark.parametrize(("place", "version"), [("disk", 1), ("disk", 2), ("s3", 2)])
def test_each_snapshot_has_the_rows_that_pyiceberg_reads(
    keyproof, request, tmp_path, place, version
):
    if place == "s3":
        url = request.getfixturevalue("bucket").url
        store = {"s3.endpoint": os.environ["AWS_ENDPOINT_URL"], "s3.region": "us-east-1"}
        catalog = open_catalog(tmp_path, url, **store)
    else:
        catalog = open_catalog(tmp_path, f"file://{tmp_path}")
    table = catalog.create_table(
        "shop.t", rows(range(6)).schema, properties={"format-version": version}
    )
    table.append(rows(range(30)))
    with table.update_spec() as spec:
        for name in PARTITIONS:
            spec.add_identity(name)
    table.append(rows(range(20, 50)))
    table.delete("id >= 25 AND id < 33")
    with table.update_spec() as spec:
        spec.remove_field("text").add_field("id", BucketTransform(2))
    table.overwrite(rows(range(48, 52)), "id = 49")
    with table.update_schema() as schema:
        schema.update_column("id", LongType()).rename_column("pair.x", "was")
        schema.add_column(("pair", "new"), StringType()).delete_column("token")
    folder = table.location().removeprefix("file://")
    assert rows_of(keyproof, folder) == expected(table)
    for snapshot in table.snapshots()[::2]:
        file = table.metadata_location.removeprefix("file://")
        found = rows_of(keyproof, file, "--snapshot", snapshot.snapshot_id)
        assert found == expected(table, snapshot.snapshot_id)


def test_imported_files_are_read_by_the_name_mapping(keyproof, tmp_path):
    first = rows(range(6)).drop_columns("token")
    table = open_catalog(tmp_path, f"file://{tmp_path}").create_table("shop.t", first.schema)
    pq.write_table(first, tmp_path / "plain.parquet")
    table.add_files([f"file://{tmp_path}/plain.parquet"])
    with table.update_schema() as schema:
        schema.rename_column("text", "label").rename_column("pair.list.element.y", "z")
    assert rows_of(keyproof, "shop/t") == expected(table)
    assert {row["label"] for row in expected(table)} == set(PARTITIONS["text"])


def test_a_partitions_value_hides_no_null_of_an_imported_file(keyproof, tmp_path):
    mixed = pa.table({"id": [1, 2], "part": ["a", None]})
    table = open_catalog(tmp_path, f"file://{tmp_path}").create_table("shop.t", mixed.schema)
    table.update_spec().add_identity("part").commit()
    pq.write_table(mixed, tmp_path / "plain.parquet")
    table.add_files([f"file://{tmp_path}/plain.parquet"])
    run = keyproof.check("shop/t", "--not-null", "id", "--not-null", "part")
    assert [check["result"] for check in run.checks] == ["passed", "error"]
    assert "has NULLs in 'part'" in run.stderr
