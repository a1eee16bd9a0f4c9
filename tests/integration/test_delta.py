"""Delta tables that the deltalake package wrote and changed, on a disk and in S3."""

import datetime
import random
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from delta_logs import Log, column
from deltalake import DeltaTable, write_deltalake

pytestmark = pytest.mark.integration
pytest_plugins = ["object_store"]


def counts(result):
    return result["records"], result["anomalous_records"], result.get("duplicate_groups")


@pytest.fixture
def orders(tmp_path):
    """Rewritten, cut and widened. Now: (1, a) (2, a) (2, b/c) (3, NULL), and a note on the last."""
    folder = tmp_path / "orders"
    write_deltalake(folder, pa.table({"id": [1, 1], "day": ["a", "a"]}), partition_by=["day"])
    rows = pa.table({"id": [1, 2, 2, 9, 9], "day": ["a", "a", "b/c", "a", "b/c"]})
    write_deltalake(folder, rows, mode="overwrite")
    DeltaTable(folder).create_checkpoint()
    DeltaTable(folder).delete("id = 9")
    last = pa.table({"id": [3], "day": pa.array([None], pa.string()), "note": ["x"]})
    write_deltalake(folder, last, mode="append", schema_mode="merge")
    return folder


@pytest.mark.parametrize("place", ["disk", "s3"])
def test_only_current_rows_count(keyproof, orders, request, place):
    data = "orders" if place == "disk" else request.getfixturevalue("bucket").upload(orders)
    checks = ("--unique", "id", "--primary-key", "id,day", "--not-null", "note")
    run = keyproof.check(data, *checks)
    assert [counts(result) for result in run.checks] == [
        (4, 2, 1),
        (4, 0, 0),
        (4, 1, None),
        (4, 3, None),
    ]
    (group,) = run.checks[0]["groups"]
    assert group["differing_fields"] == ["day"]
    assert all(row["file"].startswith(f"{data}/day=") for row in group["rows"])
    assert counts(keyproof.check(data, "--unique", "id", "--filter", "day = 'b/c'").only)[0] == 1

    part = keyproof.check(f"{data}/day=a", "--unique", "id")
    assert part.status == 2
    assert "is a Delta table" in part.stderr


def test_types_compare_as_in_parquet(keyproof, write_parquet, tmp_path):
    moment = datetime.datetime(2026, 1, 1, tzinfo=datetime.timezone.utc)
    columns = {
        "filename": ["a", "a", None],
        "file_row_number": [2**62, 2**62 + 1, 2**62],
        "price": [Decimal("1.10"), Decimal("1.10"), None],
        "at": [moment, moment, moment.replace(microsecond=1)],
        "share": [0.0, -0.0, float("nan")],
        "tags": [[1, None], [1, None], []],
        "place": [{"x": 1}, {"x": 2}, {"x": 1}],
    }
    write_deltalake(tmp_path / "it's #1 100%/t", pa.table(columns))
    write_parquet("t.parquet", columns)
    checks = [word for name in [*columns, "place.x"] for word in ("--unique", name)]

    def answers(data):
        results = keyproof.check(data, *checks).checks
        return [(result["message"], result["groups"][0]["key"]) for result in results]

    assert answers("it's #1 100%/t") == answers("t.parquet")


def test_a_public_table_needs_no_keys(keyproof, bucket, tmp_path, monkeypatch):
    log = Log(tmp_path / "t", [column("id")])
    log.add("a.parquet", {"id": [1, 1, 1]}, deleted=[1])
    url = bucket.upload(log.folder, ACL="public-read")
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
    assert counts(keyproof.check(url, "--unique", "id").only) == (2, 2, 1)


@pytest.mark.parametrize("seed", range(3))
def test_random_changes_leave_the_rows_that_deltalake_reads(keyproof, tmp_path, seed):
    rng, folder = random.Random(seed), tmp_path / "t"
    moment = datetime.datetime(2026, 1, 1, 2, 3, 4, 5, tzinfo=datetime.timezone.utc)
    choices = {
        "word": ["a b", "50%", "%41", "é/=:+#?", None],
        "day": [datetime.date(1969, 12, 31), datetime.date(2026, 1, 1), None],
        "at": [moment, moment.replace(microsecond=0)],
        "local": [moment.replace(tzinfo=None), None],
        "price": [Decimal("1.50"), Decimal("20.00")],
        "share": [0.1, -1e20],
        "is_paid": [True, False, None],
    }
    schema = pa.schema({"id": pa.int64()} | {n: pa.array(v).type for n, v in choices.items()})
    parts = list(choices)[seed::3]
    for step in range(8):
        rows = [
            {"id": rng.randrange(12)} | {name: rng.choice(v) for name, v in choices.items()}
            for _ in range(8)
        ]
        write_deltalake(
            folder, pa.Table.from_pylist(rows, schema), mode="append", partition_by=parts
        )
        table = DeltaTable(folder)
        table.delete(f"id = {rng.randrange(12)}")
        table.update({"id": "id + 1"}, predicate=f"id = {rng.randrange(12)}")
        if step == 3:
            table.optimize.compact()
        if step == 5:
            table.create_checkpoint()
    pq.write_table(DeltaTable(folder).to_pyarrow_table(), tmp_path / "t.parquet")
    checks = [word for name in choices for word in ("--unique", f"id,{name}")]

    def answers(data):
        results = keyproof.check(data, *checks, "--examples", 100).checks
        return [(counts(r), sorted(str(group["key"]) for group in r["groups"])) for r in results]

    assert answers("t") == answers("t.parquet")


def test_a_log_in_s3_may_not_name_a_file_on_the_disk(keyproof, bucket, tmp_path):
    log = Log(tmp_path / "t", [column("id")])
    log.add("a.parquet", {"id": [1]}, path=(log.folder / "a.parquet").as_uri())
    run = keyproof.check(bucket.upload(log.folder), "--unique", "id")
    assert run.status == 2
    assert "it is in S3, but names a file in file://" in run.stderr


def test_a_shallow_clone_in_s3_reads_the_files_of_its_origin(keyproof, bucket, tmp_path):
    origin = Log(tmp_path / "origin", [column("id")])
    added = origin.add("a b.parquet", {"id": [1, 1]})
    url = bucket.upload(origin.folder).replace("s3://", "s3a://")
    clone = Log(tmp_path / "clone", [column("id")])
    clone.commit({"add": added | {"path": f"{url}/a%20b.parquet"}})
    assert counts(keyproof.check(bucket.upload(clone.folder), "--unique", "id").only) == (2, 2, 1)
