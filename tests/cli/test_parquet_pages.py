"""Large pages are unpacked only in part for a few rows, which must still get their own cells."""

import json
import random
import struct

import handmade_parquet as hand
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from handmade_parquet import Page, leaf, parquet_file

ROWS = 40_000
FRAGMENT = 1 << 16


def failed_rows(keyproof, tmp_path, key):
    run = keyproof.check("t.parquet", f"--unique={key}", "--failed-rows=out.jsonl")
    assert run.status == 1, run.stderr
    return [json.loads(line) for line in (tmp_path / "out.jsonl").read_text().splitlines()]


@pytest.mark.parametrize(
    ("pairs", "nulls", "options"),
    [
        (3, 0, {"use_dictionary": False}),
        (300, 0.1, {"use_dictionary": False, "data_page_version": "2.0"}),
        (30, 0.1, {"dictionary_pagesize_limit": 20_000, "write_page_checksum": True}),
        (900, 0.9, {}),
        (30, 0.5, {"use_dictionary": False, "compression": "zstd"}),
    ],
)
def test_chosen_rows_have_their_cells(keyproof, tmp_path, pairs, nulls, options):
    chance = random.Random(pairs)
    keys = {
        "even": [f"{chance.getrandbits(96):024x}" for _ in range(ROWS)],
        "uneven": [f"é{row:09}" + "-" * chance.choice([0, 1, 7, 130]) for row in range(ROWS)],
        "sorted": [row * 7 for row in range(ROWS)],
    }
    keys["uneven"][ROWS // 2] *= 20_000
    chosen = [0, ROWS - 1, *chance.sample(range(1, ROWS - 1), 2 * pairs - 2)]
    for cells in keys.values():
        for first, second in zip(chosen[::2], chosen[1::2], strict=True):
            cells[second] = cells[first]
    others = {
        f"{name}_or_null": [cell if chance.random() >= nulls else None for cell in cells]
        for name, cells in (keys | {"word": chance.choices("abc", k=ROWS)}).items()
    }
    table = pa.table({"number": range(ROWS)} | keys | others)
    pq.write_table(table, tmp_path / "t.parquet", data_page_size=1 << 23, **options)
    expected = table.take(sorted(chosen)).to_pylist()
    for key in keys:
        found = sorted(failed_rows(keyproof, tmp_path, key), key=lambda row: row["number"])
        assert [{name: row[name] for name in table.column_names} for row in found] == expected


def literal(data):
    return b"\xfc" + struct.pack("<I", len(data) - 1) + data


def packed_as(monkeypatch, column, slots, values, elements):
    monkeypatch.setitem(hand.CODECS, "snappy", (1, lambda _: hand.varint(len(values)) + elements))
    return parquet_file([column], (slots, [Page(slots, values)]), codec="snappy")


def test_fragment_may_copy_from_an_earlier_one(keyproof, write, tmp_path, monkeypatch):
    texts = b"".join(hand.sized(b"%012d" % row) for row in range(FRAGMENT // 8))
    repeat = struct.pack("<BI", 15 << 2 | 3, 2 * FRAGMENT - 16 * 5000)
    elements = literal(texts[:FRAGMENT]) + literal(texts[FRAGMENT:]) + repeat
    values = texts + texts[16 * 5000 : 16 * 5001]
    column = leaf("id", hand.BYTES, annotation=hand.UTF8)
    write("t.parquet", packed_as(monkeypatch, column, len(values) // 16, values, elements))
    assert [row["id"] for row in failed_rows(keyproof, tmp_path, "id")] == ["000000005000"] * 2


@pytest.mark.parametrize("first", [b"fine", b"\xff\xff\xff\xff"])
def test_damage_after_the_last_value_is_found(keyproof, write, monkeypatch, first):
    values = hand.sized(first) + b"".join(hand.sized(b"%012d" % row) for row in range(9000))
    column = leaf("id", hand.BYTES, annotation=hand.UTF8)
    elements = literal(values) + b"\0a"
    write("t.parquet", packed_as(monkeypatch, column, 9001, values, elements))
    run = keyproof.check("t.parquet", "--unique=id")
    assert (run.status, "a page does not unpack" in run.stderr) == (2, True), run.stderr


@pytest.mark.parametrize("option", ["--examples=10", "--failed-rows=out.jsonl"])
def test_cell_of_a_damaged_page_is_not_given(keyproof, write, tmp_path, monkeypatch, option):
    def pack(values):
        damaged = values.replace(b"sound", b"wrong") + b"!" * (b"sound" in values)
        return hand.varint(len(values)) + literal(damaged)

    monkeypatch.setitem(hand.CODECS, "snappy", (1, pack))
    ids = Page(9000, hand.plain([0, *range(8999)], "q"))
    notes = Page(9000, hand.plain([b"sound %06d" % row for row in range(9000)]))
    columns = [leaf("id", hand.INT64), leaf("note", hand.BYTES, annotation=hand.UTF8)]
    write("t.parquet", parquet_file(columns, (9000, [ids], [notes]), codec="snappy"))
    run = keyproof.check("t.parquet", "--unique=id", option)
    assert "a page does not unpack" in run.stdout + run.stderr
    assert "wrong" not in run.stdout
    assert not (tmp_path / "out.jsonl").exists()


@pytest.mark.parametrize("has_codes", [False, True])
def test_damage_before_a_chosen_value_is_found(keyproof, write, has_codes):
    ids = hand.numbers_page([*range(999), 998])
    notes = [Page(1000, hand.plain([b"\xff"] + [b"a"] * 999))]
    if has_codes:
        codes = b"\x01" + hand.runs([1] + [0] * 999)
        notes = [Page(1, hand.sized(b"a"), kind=hand.DICTIONARY), Page(1000, codes, hand.CODES)]
    columns = [leaf("id"), leaf("note", hand.BYTES, annotation=hand.UTF8)]
    write("t.parquet", parquet_file(columns, (1000, [ids], notes)))
    run = keyproof.check("t.parquet", "--unique=id", "--failed-rows=out.jsonl")
    assert (run.status, "in the column 'note'" in run.stderr) == (2, True), run.stderr


@pytest.mark.parametrize("page_rows", [70_001, 10**6])
@pytest.mark.parametrize("key", ["id", "box.id", "box"])
def test_large_row_group_is_shared_whole(keyproof, tmp_path, page_rows, key):
    rows = 750_002
    ids = pa.concat_arrays([pa.arange(0, rows - 2), pa.array([rows // 3, None])])
    table = pa.table({"id": ids, "box": pa.StructArray.from_arrays([ids], ["id"])})
    options = {"max_rows_per_page": page_rows, "data_page_size": 1 << 23}
    pq.write_table(table, tmp_path / "t.parquet", **options)
    runs = [keyproof("check", "t.parquet", f"--unique={key}", f"--threads={n}") for n in (1, 3)]
    assert runs[0].stdout == runs[1].stdout
    assert "750,002 records, 2 in 1 duplicate group" in runs[1].stdout


@pytest.mark.parametrize("group_rows", [250_000, 750_000])
def test_first_fault_is_reported_with_any_threads(keyproof, tmp_path, group_rows):
    ids = pa.arange(0, 249_999).cast(pa.string())
    ids = pa.concat_arrays([ids, ids[:249_000], pa.array(["first"]), pa.repeat("later", 251_000)])
    pq.write_table(pa.table({"id": ids}), tmp_path / "t.parquet", row_group_size=group_rows)
    run = keyproof("check", "t.parquet", "--unique=id", "--type=id=bigint", "--threads=3")
    assert (run.status, "'first'" in run.stderr) == (2, True), run.stderr
