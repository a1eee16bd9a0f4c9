"""Spark filters by a column's collation, so a filter that compared its bytes could drop rows."""

import json

import pyarrow as pa
import pytest
from delta_logs import Log, column


def collated(name, collation="UTF8_LCASE"):
    return column(name, "string") | {"metadata": {"__COLLATIONS": {name: f"spark.{collation}"}}}


MEMBERS = {"type": "struct", "fields": [collated("c"), column("plain", "string")]}
COLUMNS = [column("k"), collated("c"), collated("bytes", "UTF8_BINARY"), column("s", MEMBERS)]
ROWS = [{"k": 1, "c": text, "bytes": text, "s": {"c": text, "plain": text}} for text in "aA"]


@pytest.fixture(params=["parquet", "drifting", "delta"])
def table(request, tmp_path, write_parquet):
    rows = pa.Table.from_pylist(ROWS)
    if request.param == "delta":
        Log(tmp_path / "t", COLUMNS).add("a.parquet", rows)
        return "t"
    if request.param == "drifting":
        write_parquet("t/a.parquet", rows[:0])
    schema = json.dumps({"type": "struct", "fields": COLUMNS})
    marked = rows.replace_schema_metadata({"org.apache.spark.sql.parquet.row.metadata": schema})
    write_parquet("t/b.parquet", marked)
    return "t"


def test_a_filter_does_not_compare_collated_text_by_its_bytes(keyproof, table):
    def check(text, *flags):
        return keyproof.check(table, "--unique=k", "--filter", text, *flags)

    for text in ["c = 'a'", "s.c LIKE 'a'", "k < (SELECT count(DISTINCT c) FROM {{self}})"]:
        assert "collation" in check(text).only["message"]
    assert check("c IS NOT NULL").status == 1
    assert check("bytes = 'a' AND s.plain = 'a'").only["records"] == 1
    assert check("lower(c) = 'a'", "--type=c=string").status == 1
    assert check("s.c = 'a'", "--type=s.c=string").only["records"] == 1
    assert keyproof.check(table, "--unique=c").status == 0


def test_collations_are_sought_once_in_deep_lists(keyproof, tmp_path):
    kind = "long"
    for _ in range(60):
        kind = {"type": "array", "elementType": kind}
    Log(tmp_path / "t", [column("k"), column("deep", kind)]).add("a.parquet", {"k": [1, 1]})
    assert keyproof.check("t", "--unique=k").status == 1
