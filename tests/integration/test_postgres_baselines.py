"""A baseline is the same from PostgreSQL as from a file of the same rows."""

import datetime as dt
from decimal import Decimal

import pyarrow as pa
import pytest

pytestmark = pytest.mark.integration

MOMENT = dt.datetime(2026, 1, 31, 6, 30, 0, 250000)
COLUMNS = {
    "n": pa.array([-7, 7, None], pa.int32()),
    "name": ["Ann ", "", None],
    "flag": [True, False, None],
    "single": pa.array([0.1, 2, None], pa.float32()),
    "double": [1e-5, -0.0, float("nan")],
    "price": pa.array([Decimal("1.50"), Decimal(10), None], pa.decimal128(9, 2)),
    "day": [MOMENT.date(), dt.date(1969, 12, 31), None],
    "local": [MOMENT, dt.datetime(2000, 1, 1), None],
    "zoned": pa.array(
        [MOMENT.replace(tzinfo=dt.timezone.utc), None, None], pa.timestamp("us", "UTC")
    ),
    "bytes": [b"\0\xff", b"", None],
    "tags": [[1, 2], [2, None], None],
}


@pytest.mark.parametrize("way", [(), ("--normalize", "casefold")], ids=["there", "streamed"])
def test_a_table_and_a_file_share_a_baseline(keyproof, postgres, write_parquet, tmp_path, way):
    rows = pa.concat_tables([pa.table(COLUMNS)] * 2)
    postgres.load("orders", rows)
    checks = [*(f"--unique={name}" for name in COLUMNS), *way]
    table = (postgres.url, "--table", "orders", *checks)
    keyproof.check(write_parquet("t.parquet", rows), *checks, "--write-baseline", "file.jsonl")
    keyproof.check(*table, "--write-baseline", "table.jsonl")
    written = (tmp_path / "table.jsonl").read_text().replace('"container": "orders", ', "")
    assert written == (tmp_path / "file.jsonl").read_text()
    assert keyproof.check(*table, "--baseline", "file.jsonl").status == 0

    postgres("UPDATE orders SET name = 'Bo' WHERE n = 7")
    run = keyproof.check(*table, "--baseline", "file.jsonl", "--failed-rows", "rows.csv")
    (failed,) = (result for result in run.checks if result["result"] != "passed")
    counts = {"new_groups": 1, "known_groups": 2, "fixed_groups": 1, "new_records": 2}
    assert (failed["baseline"], [group["key"] for group in failed["groups"]]) == (counts, [["Bo"]])
    assert len((tmp_path / "rows.csv").read_text().splitlines()) == 3
