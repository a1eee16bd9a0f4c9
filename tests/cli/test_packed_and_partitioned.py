"""Compressed text, and folders as Spark and Hive write them."""

import bz2
import gzip
import json
import lzma
import random
import zlib

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

ROWS = b"id,name\n1,Ana\n2,Bo\n1,Cy\n"
PACKERS = {
    "gz": lambda data: gzip.compress(data, mtime=0),
    "zst": lambda data: pa.compress(data, "zstd", asbytes=True),
    "bz2": bz2.compress,
    "xz": lzma.compress,
}
MAGIC_SIZES = {"gz": 4, "zst": 4, "bz2": 10, "xz": 6}


def counts(run):
    return run.only["records"], run.only["anomalous_records"]


@pytest.mark.parametrize("ending", PACKERS)
def test_packed_text(keyproof, write, ending):
    pack = PACKERS[ending]
    write(f"t.csv.{ending}", pack(ROWS[:11]) + pack(b"") + pack(ROWS[11:]))
    write(f"t.tsv.{ending}", pack(ROWS.replace(b",", b"\t").decode().encode("utf-16")))
    write(f"t.jsonl.{ending}", pack(b'{"id": 1}\n{"id": 2}\n{"id": 1}'))
    write(f"long.csv.{ending}", pack(b"id\n" + b"1\n" * 300_000))
    assert counts(keyproof.check(f"t.csv.{ending}", "--unique=id")) == (3, 2)
    assert counts(keyproof.check(f"t.tsv.{ending}", "--unique=id", "--encoding=utf-16")) == (3, 2)
    assert counts(keyproof.check(f"t.jsonl.{ending}", "--unique=id")) == (3, 2)
    assert counts(keyproof.check("-", "--unique=id", stdin=pack(ROWS))) == (3, 2)
    assert counts(keyproof.check(f"long.csv.{ending}", "--unique=id")) == (300_000, 300_000)


@pytest.mark.parametrize("ending", PACKERS)
def test_packed_text_that_is_cut_or_padded_gets_no_verdict(keyproof, write, ending):
    whole = PACKERS[ending](ROWS)
    for content in [
        *(whole[:size] for size in range(MAGIC_SIZES[ending], len(whole))),
        whole + b"3,Di\n",
    ]:
        write(f"t.csv.{ending}", content)
        run = keyproof.check(f"t.csv.{ending}", "--unique=id")
        assert (run.status, run.only["result"]) == (2, "error")
        assert f"can't unpack t.csv.{ending}" in run.stderr


@pytest.fixture(params=["csv", "jsonl", "parquet"])
def part(request, write, write_parquet):
    """part(folder, **columns) writes one file there."""

    def write_part(folder, **columns):
        rows = pa.table(columns).to_pylist()
        if request.param == "parquet":
            write_parquet(f"{folder}/part-0.parquet", columns)
        elif request.param == "jsonl":
            write(f"{folder}/part-0.jsonl", "\n".join(map(json.dumps, rows)))
        else:
            lines = [columns, *(row.values() for row in rows)]
            write(f"{folder}/part-0.csv", "".join(",".join(map(str, x)) + "\n" for x in lines))

    return write_part


def test_partitions_are_columns(keyproof, part, tmp_path):
    part("t/year=2025/city=S%C3%A3o%2FP 100%", id=[1, 2])
    part("t/year=2026/city=S%C3%A3o%2FP 100%", id=[1])
    part("t/year=2026/city=__HIVE_DEFAULT_PARTITION__", id=[1])
    assert counts(keyproof.check("t", "--unique", "id,year,city")) == (4, 0)
    assert counts(keyproof.check("t", "--not-null", "CITY")) == (4, 1)
    assert counts(keyproof.check("t/*/*/*", "--unique", "id", "--filter", "year > 2025")) == (2, 2)
    run = keyproof.check("t", "--unique", "id,city", "--failed-rows", "out.parquet")
    (group,) = run.only["groups"]
    assert (group["key"], group["differing_fields"]) == (["1", "São/P 100%"], ["year"])
    assert pq.read_table(tmp_path / "out.parquet")["year"].to_pylist() == ["2025", "2026"]


def test_partitions_that_are_one_number_need_a_type(keyproof, part):
    part("t/month=01", id=[1])
    part("t/month=1", id=[1])
    run = keyproof.check("t", "--unique", "id,month")
    assert run.status == 2
    assert "--type month=bigint" in run.only["message"]
    assert counts(keyproof.check("t", "--unique", "id,month", "--type", "month=string")) == (2, 0)
    assert counts(keyproof.check("t", "--unique", "id,month", "--type", "month=int")) == (2, 2)
    assert "t/month=" in keyproof.check("t", "--unique", "month", "--type", "month=date").stderr


def test_a_file_s_own_column_comes_before_its_folder(keyproof, part):
    part("t/day=1", id=[1, 1, 1], day=["10", "11", "011"])
    assert counts(keyproof.check("t", "--unique", "id,day")) == (3, 0)
    assert counts(keyproof.check("t", "--unique", "id,day", "--type", "day=int")) == (3, 2)
    part("t/day=10", id=[1])
    assert "both a column and a partition" in keyproof.check("t", "--unique", "id,day").stderr


def test_partition_without_records(keyproof, write):
    write("t/day=1/a.json", "[]")
    assert keyproof.check("t", "--unique", "day").only["result"] == "unasserted"


def test_gzip_members_may_end_anywhere_in_a_read(keyproof, write):
    """Each has bgzip's extra field and a name, and their sizes move the borders through them."""
    start = b"\x1f\x8b\x08\x0c" + bytes(6) + b"\x06\x00BC\x02\x00\x00\x00"
    members = (
        start + b"n" * (n % 40) + b"\0" + gzip.compress(b"%d\n" % n, mtime=0)[10:]
        for n in range(60_000)
    )
    whole = b"".join(members)
    write("t.csv.gz", whole)
    assert counts(keyproof.check("t.csv.gz", "--no-header", "--unique=_c0")) == (60_000, 0)
    for cut in (1, 5, 9, 20, 40):
        write("t.csv.gz", whole[:-cut])
        assert "cut short" in keyproof.check("t.csv.gz", "--no-header", "--unique=_c0").stderr
    write("t.csv.gz", whole[:-8] + bytes(4) + whole[-4:])
    assert "checksum" in keyproof.check("t.csv.gz", "--no-header", "--unique=_c0").stderr


def test_a_long_gzip_member_may_have_blocks_of_every_kind(keyproof, write):
    chance = random.Random(1)

    def lines(count):
        return b"".join(b"%x,placed\n" % chance.getrandbits(80) for _ in range(count))

    parts = [(lines(12_000), 6, zlib.Z_DEFAULT_STRATEGY), (lines(4000), 0, zlib.Z_DEFAULT_STRATEGY)]
    parts += [(lines(3000), 9, kind) for kind in (zlib.Z_FIXED, zlib.Z_HUFFMAN_ONLY, zlib.Z_RLE)]
    parts += [(b"a,b\n" * 50_000, 9, zlib.Z_DEFAULT_STRATEGY)]
    first = b"\x1f\x8b\x08" + bytes(7)
    for index, (part, level, strategy) in enumerate(parts, 1):
        packer = zlib.compressobj(level, wbits=-15, strategy=strategy)
        first += packer.compress(part)
        first += packer.flush(zlib.Z_FINISH if index == len(parts) else zlib.Z_SYNC_FLUSH)
    text = b"".join(part for part, _, _ in parts)
    first += zlib.crc32(text).to_bytes(4, "little") + len(text).to_bytes(4, "little")

    def check(content):
        return keyproof.check(write("t.csv.gz", content), "--no-header", "--unique=_c0")

    rest = b"".join(gzip.compress(lines(count)) for count in (12_000, 0, 5))
    assert counts(check(first + rest)) == (87_005, 50_000)
    for cut in (1, 8, 9, 300, len(first) // 2):
        assert "cut short" in check(first[:-cut]).stderr
    for at in (-1, -5):
        assert "checksum" in check(first[:at] + bytes([first[at] ^ 1]) + first[at:][1:]).stderr
    assert "damaged" in check(first + b"and some text after it").stderr


@pytest.mark.parametrize("ending", PACKERS)
def test_packed_rdf(keyproof, write, ending):
    triples = b"<urn:a> <urn:id> 1 .\n<urn:b> <urn:id> 2 .\n<urn:c> <urn:id> 1 .\n"
    write(f"t.ttl.{ending}", PACKERS[ending](triples))
    assert counts(keyproof.check(f"t.ttl.{ending}", "--unique=urn:id")) == (3, 2)


def test_the_window_of_xz_is_within_the_memory_limit(keyproof, write):
    filters = [{"id": lzma.FILTER_LZMA2, "dict_size": 48 << 20, "mf": lzma.MF_HC3}]
    write("t.csv.xz", lzma.compress(ROWS, filters=filters) + bytes(8))
    assert counts(keyproof.check("t.csv.xz", "--unique=id", "--memory-limit=64MB")) == (3, 2)
    run = keyproof.check("t.csv.xz", "--unique=id", "--memory-limit=16MB")
    assert "can't unpack t.csv.xz: its window needs more memory" in run.stderr
