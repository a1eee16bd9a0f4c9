"""Delta tables, of which only the current rows count."""

import csv
import datetime
import json
from decimal import Decimal

import pyarrow as pa
import pytest
from delta_logs import Log, column
from deltalake import DeltaTable, write_deltalake

pytestmark = [pytest.mark.integration, pytest.mark.usefixtures("extensions")]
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


def test_types_compare_as_in_parquet(keyproof, write_parquet, extensions, tmp_path):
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


def test_deletion_vectors(keyproof, tmp_path):
    log = Log(tmp_path / "t", [column("id", "string"), column("n")])
    ids = [f"id-{n % 29_000}" for n in range(30_000)]
    log.add("a.parquet", {"id": ids, "n": range(30_000)}, deleted=[*range(998), 15_000, 29_999])
    log.add("b.parquet", {"id": ["id-998", "id-999"], "n": [-1, -2]}, deleted=[0, 1])
    run = keyproof.check("t", "--unique", "id", "--failed-rows", "rows.csv")
    assert counts(run.only) == (29_000, 2, 1)
    with open(tmp_path / "rows.csv") as rows:
        assert [row["n"] for row in csv.DictReader(rows)] == ["998", "29998"]


@pytest.mark.parametrize("mode", ["name", "id"])
def test_column_mapping(keyproof, tmp_path, mode):
    """Two columns have swapped names since they were written."""
    log = Log(tmp_path / "t", [column("a", "long", "b", 1), column("b", "long", "a", 2)], (), mode)
    numbered = [pa.field(n, pa.int64(), metadata={"PARQUET:field_id": i}) for n, i in ["a2", "b1"]]
    log.add("a.parquet", pa.table({"a": [1, 2], "b": [7, 7]}, schema=pa.schema(numbered)))
    run = keyproof.check("t", "--unique", "a", "--unique", "b")
    assert [[group["key"] for group in result["groups"]] for result in run.checks] == [[["7"]], []]


@pytest.mark.parametrize("has_checkpoint", [False, True])
def test_mapped_partitions_are_refused(keyproof, tmp_path, has_checkpoint):
    """The extension reads the day as NULL, so the filter would hide the duplicates."""
    columns = [column("id", "long", "col-1", 1), column("day", "long", "col-2", 2)]
    log = Log(tmp_path / "t", columns, ["day"], "name")
    log.add("a.parquet", {"col-1": [1, 1]}, partition={"col-2": "5"})
    if has_checkpoint:
        DeltaTable(log.folder).create_checkpoint()
        (log.folder / f"_delta_log/{0:020}.json").unlink()
    run = keyproof.check("t", "--unique", "id", "--filter", "day = 5")
    assert run.status == 2
    assert "both partitions and column mapping" in run.stderr


def test_an_empty_table_asserts_nothing(keyproof, tmp_path):
    Log(tmp_path / "t", [column("id")])
    assert keyproof.check("t", "--unique", "id").only["result"] == "unasserted"


@pytest.mark.parametrize("fault", ["lost file", "lost commit", "cut commit", "unknown feature"])
def test_a_table_that_cannot_be_read_whole_is_an_error(keyproof, tmp_path, fault):
    log = Log(tmp_path / "t", [column("id")])
    for name in "abc":
        log.add(f"{name}.parquet", {"id": [ord(name)]})
    if fault == "lost file":
        (log.folder / "b.parquet").unlink()
    elif fault == "lost commit":
        (log.folder / f"_delta_log/{2:020}.json").unlink()
    elif fault == "cut commit":
        (log.folder / f"_delta_log/{3:020}.json").write_text('{"add": {"path": "c.par')
    else:
        features = {"readerFeatures": ["future"], "writerFeatures": ["future"]}
        log.commit({"protocol": {"minReaderVersion": 3, "minWriterVersion": 7} | features})
    run = keyproof.check("t", "--unique", "id")
    assert run.status == 2
    assert "can't read the Delta table t" in run.stderr


def test_a_path_is_not_decoded_into_another_tables(keyproof, tmp_path):
    Log(tmp_path / "A", [column("id")]).add("a.parquet", {"id": [1, 2]})
    Log(tmp_path / "%41", [column("id")]).add("a.parquet", {"id": [1, 1]})
    run = keyproof.check("%41", "--unique", "id")
    assert run.status == 2
    assert "rename the folder" in run.stderr


def test_a_public_table_needs_no_keys(keyproof, bucket, tmp_path, monkeypatch):
    log = Log(tmp_path / "t", [column("id")])
    log.add("a.parquet", {"id": [1, 1, 1]}, deleted=[1])
    url = bucket.upload(log.folder, ACL="public-read")
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
    assert counts(keyproof.check(url, "--unique", "id").only) == (2, 2, 1)


def test_under_roots_a_log_may_not_lead_outside(extensions, server, orders, tmp_path):
    orders.rename(tmp_path / "data/orders")
    log = Log(tmp_path / "data/clone", [column("id")])
    log.add("a.parquet", {"id": [1]})
    log.add("../../outside.parquet", {"id": [1, 1]})
    server.add_datastore()
    assert server.container("orders")["status"] == "Available"
    assert "outside its table" in json.dumps(server.container("clone"))
