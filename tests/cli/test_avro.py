"""Avro data files, made byte by byte. tests/integration/ has those of other writers."""

import gzip
import json
import struct
import uuid

import handmade_avro as hand
import pytest
from handmade_avro import block, header, items, logical, long, record, sized

IDS = record(id="long")


def ids(*numbers, **options):
    return hand.file(IDS, [long(number) for number in numbers], **options)


def counts(run):
    return run.only["records"], run.only["anomalous_records"]


def fixed(size, **more):
    return {"type": "fixed", "name": f"f{size}", "size": size, **more}


def array(item):
    return {"type": "array", "items": item}


@pytest.fixture
def rows_of(keyproof, tmp_path):
    """The rows that repeat a key, without the columns that keyproof adds."""

    def failed_rows(*arguments):
        run = keyproof.check(*arguments, "--failed-rows=failed.jsonl")
        assert run.status == 1, run.stderr
        rows = map(json.loads, (tmp_path / "failed.jsonl").read_text().splitlines())
        return [{name: cell for name, cell in row.items() if name[0] != "_"} for row in rows]

    return failed_rows


@pytest.mark.parametrize("codec", hand.CODECS)
def test_rows_are_found_again_in_their_blocks(keyproof, write, codec):
    numbers = [number * 7919 for number in range(30_000)]
    numbers[29_000] = numbers[17]
    rows = [sized(f"note {number:020}") + long(number) for number in numbers]
    write("t.avro", hand.file(record(note="string", id="long"), rows, codec, per_block=777))
    result = keyproof.check("t.avro", "--unique=id", "--threads=3").only
    assert (result["records"], result["anomalous_records"]) == (30_000, 2)
    assert [row["row"] for row in result["groups"][0]["rows"]] == [18, 29_001]


POINT = record("point", x="int")
CHAIN = record("chain", head="int", tail=["null", "chain"])
ID = uuid.UUID(int=2**127 + 5)
VALUES = [
    ("boolean", b"\1", True),
    ("int", long(-(2**31)), -(2**31)),
    ("long", long(2**63 - 1), 2**63 - 1),
    ("long", long(-(2**55)), -(2**55)),
    ("float", struct.pack("<f", 1.5), 1.5),
    ("double", struct.pack("<d", 0.1), 0.1),
    ("string", sized("é"), "é"),
    ({"type": {"type": "string", "avro.java.string": "String"}}, sized(""), ""),
    (fixed(2), b"ab", "ab"),
    ({"type": "enum", "name": "e", "symbols": ["A", "B"]}, long(1), "B"),
    (array("int"), long(-1) + sized(long(4)) + items(long(5), long(6)), [4, 5, 6]),
    (array("null"), items(b"", b""), [None, None]),
    ({"type": "map", "values": POINT}, items(sized("k") + long(1)), {"k": {"x": 1}}),
    (["string", "null"], long(1), None),
    (["int", "long"], long(0) + long(3), 3),
    (["null", "float", "double"], long(1) + struct.pack("<f", 0.5), 0.5),
    (["int", "null", "string"], long(2) + sized("a"), {"member0": None, "member1": "a"}),
    (
        record("n.pair", a=POINT, b="point", c="n.point"),
        long(1) * 3,
        dict.fromkeys("abc", {"x": 1}),
    ),
    (CHAIN, b"\2\2\4\2\6\0", {"head": 1, "tail": '{"head":2,"tail":{"head":3,"tail":null}}'}),
    (logical("int", "date"), long(-1), "1969-12-31"),
    (logical("int", "time-millis"), long(1001), "00:00:01.001"),
    (logical("long", "time-micros"), long(1), "00:00:00.000001"),
    (logical("long", "timestamp-millis"), long(1), "1970-01-01 00:00:00.001+00"),
    (logical("long", "local-timestamp-nanos"), long(1), "1970-01-01 00:00:00.000000001"),
    (logical("long", "timestamp-micros", **{"adjust-to-utc": False}), b"\0", "1970-01-01 00:00:00"),
    (logical("bytes", "decimal", precision=4, scale=2), sized(b"\xff\xff\x6a"), -1.5),
    (logical("bytes", "decimal", precision=64), sized((10**50).to_bytes(22, "big")), 10**50),
    (fixed(16, logicalType="uuid"), ID.bytes, str(ID)),
    (logical("string", "uuid"), sized("any"), "any"),
    (logical("string", "date"), sized("soon"), "soon"),
]


def test_every_type_is_read_and_passed_over(keyproof, write, rows_of):
    fields = {f"c{at}": record(f"r{at}.r", v=kind) for at, (kind, _, _) in enumerate(VALUES)}
    row = b"".join(encoded for _, encoded, _ in VALUES)
    write("t.avro", hand.file(record(**fields, id="long"), [row + long(n) for n in (1, 2, 1)]))
    expected = {f"c{at}": {"v": value} for at, (_, _, value) in enumerate(VALUES)}
    assert rows_of("t.avro", "--unique=id") == [expected | {"id": 1}] * 2
    keys = [f"--unique={name}.v" for name, kind in fields.items() if "chain" not in str(kind)]
    assert {check["anomalous_records"] for check in keyproof.check("t.avro", *keys).checks} == {3}


@pytest.mark.parametrize(
    ("kind", "one", "other"),
    [
        (["int", "long"], long(0) + long(3), long(1) + long(3)),
        ("long", b"\2", b"\x82\0"),
        ("double", struct.pack("<d", 0.0), struct.pack("<d", -0.0)),
        (logical("bytes", "decimal", precision=50), sized(b"\1"), sized(b"\0\0\1")),
        (array("int"), items(b"\2", b"\4"), b"\2\2" + items(b"\4")),
        ({"type": "map", "values": "int"}, items(b"\2a\2", b"\2b\4"), items(b"\2b\4", b"\2a\2")),
    ],
)
def test_a_value_is_equal_to_itself_however_it_is_encoded(keyproof, write, kind, one, other):
    write("t.avro", hand.file(record(id=kind), [one, other]))
    assert counts(keyproof.check("t.avro", "--unique=id")) == (2, 2)


@pytest.mark.parametrize(
    ("kind", "row"), [(CHAIN, b"\2\0"), (logical("bytes", "big-decimal"), sized(b"\2\1\0"))]
)
def test_a_value_with_many_encodings_is_no_key(keyproof, write, kind, row):
    write("t.avro", hand.file(record(id=kind), [row]))
    assert "has no defined equality" in keyproof.check("t.avro", "--unique=id").stderr
    assert keyproof.check("t.avro", "--not-null=id").status == 0


def test_members_and_filters(keyproof, write):
    after = ["null", record("row", id=["null", "int"], raw="string", state="string")]
    rows = [b"\2\2\2" + sized(b"\xff") + sized(state) for state in ("a", "b", "a")]
    write("t.avro", hand.file(record("event", after=after), [*rows, b"\0", b"\2\0\0\0"]))
    assert counts(keyproof.check("t.avro", "--not-null=after.id")) == (5, 2)
    assert counts(keyproof.check("t.avro", "--not-null=after", "--examples=0")) == (5, 1)
    write("t.avro", ids(1, 2, 1, 3, 3))
    assert counts(keyproof.check("t.avro", "--unique=id", "--filter=id > 1")) == (3, 2)


@pytest.mark.parametrize(
    ("schema", "rows", "field", "expected"),
    [
        ("string", [sized("a")] * 2, "value", (2, 2)),
        ("null", [b""] * 3, "value", (3, 3)),
        (["null", IDS], [b"\0", b"\2\2", b"\2\4", b"\2\2"], "id", (4, 2)),
        ([IDS, POINT], [b"\0\2", b"\2\2", b"\0\4"], "member0.id", (3, 0)),
    ],
)
def test_a_schema_that_is_no_record(keyproof, write, schema, rows, field, expected):
    write("t.avro", hand.file(schema, rows))
    assert counts(keyproof.check("t.avro", "--unique", field)) == expected


def test_defaults_and_docs_are_not_read(keyproof, write):
    schema = b"""{"type": "record", "name": "r", "doc": "caf\xe9", "fields": [
        {"name": "id", "type": "long", "default": 99999999999999999999},
        {"name": "x", "type": ["double", "null"], "default": NaN, "doc": "\\u0000"}]}"""
    write("t.avro", hand.file(schema, [b"\2\2"] * 2, metadata={"padding": "x" * 50_000}))
    assert counts(keyproof.check("t.avro", "--unique=id")) == (2, 2)


def test_files_with_different_schemas(keyproof, write, rows_of):
    write("t/day=1/a.avro", hand.file(record(id="int", old="string"), [long(7) + sized("x")]))
    write("t/day=1/b.avro", hand.file(record(new="boolean", ID=["null", "long"]), [b"\1\2\x0e"]))
    write("t/day=2/c.avro.gz", gzip.compress(ids(7, codec="snappy")))
    write("t/day=3/d.avro", header(record(other="int")) + block(0, b""))
    write("t/schema.avsc", json.dumps({"day": IDS}))
    first, second = rows_of("t", "--unique=id,day")
    assert first == {"id": 7, "old": "x", "new": None, "other": None, "day": "1"}
    assert second == first | {"old": None, "new": True}
    assert "--allow-missing-columns" in keyproof.check("t", "--unique=old,id,day,new").stderr


def test_a_stream(keyproof):
    assert counts(keyproof.check("-", "--input-format=avro", "--unique=id", stdin=ids(1, 1))) == (
        2,
        2,
    )
    assert "give --input-format avro" in keyproof.check("-", "--unique=id", stdin=ids(1)).stderr


def test_the_legacy_calendar_of_spark(write, rows_of):
    """Both files hold 1000-01-01."""
    schema = record(day=logical("int", "date"), at=logical("long", "timestamp-millis"))
    for name, days, version in [("old", -354_280, "2.4.8"), ("new", -354_285, "3.5.0")]:
        row = long(days) + long(days * 86_400_000)
        write(
            f"t/{name}.avro",
            hand.file(schema, [row], metadata={"org.apache.spark.version": version}),
        )
    row = {"day": "1000-01-01", "at": "1000-01-01 00:00:00+00"}
    assert rows_of("t", "--unique=day,at") == [row, row]


def test_a_file_that_is_cut_within_a_block_gets_no_verdict(keyproof, write):
    start, whole = len(header(IDS)), ids(1, 1)
    for size in [0, 3, 30, start - 1, *range(start + 1, len(whole), 3)]:
        write("t.avro", whole[:size])
        run = keyproof.check("t.avro", "--unique=id")
        assert (run.status, "can't read t.avro: it is " in run.stderr) == (2, True)


def flipped(content, at):
    return content[:at] + bytes([content[at] ^ 1]) + content[at + 1 :]


def doubled(levels):
    kind = record("r0", a="null")
    for level in range(1, levels):
        kind = record(f"r{level}", a=kind, b=f"r{level - 1}")
    return kind


def one(kind, row):
    return hand.file(record(other=kind, id="long"), [row + long(1)])


DAMAGED = [
    ("several Avro files joined", ids(1) + ids(1)),
    ("doesn't end in the file's sync marker", flipped(ids(1, 2, per_block=1), -20)),
    ("more bytes than its count", header(IDS) + block(1, b"\2\2")),
    ("more bytes than its count", header(IDS) + block(1, b"\2") + block(0, b"\2")),
    ("at row 2, it is damaged: a block ends before", header(IDS) + block(2, b"\x82\1")),
    ("claims more records", header(IDS) + block(2**60, b"\2")),
    ("claims more records", header(IDS) + block(2**60, b"")),
    ("claims more records", header(record(id="null")) + block(2**24, b"") * 1000),
    ("a block ends before", header(IDS) + block(2**20, b"")),
    ("claims more records", header(IDS, "xz") + block(2**20, hand.CODECS["xz"](b"\2"))),
    ("count or size is negative", header(IDS) + block(-1, b"\2")),
    ("cut short", header(IDS) + long(1) + long(2**63 - 1) + hand.SYNC),
    ("cut short", b"Obj\1" + long(2**62) + sized("a")),
    ("checksum is wrong", flipped(ids(1, 2, codec="snappy"), -21)),
    ("does not unpack", header(IDS, "snappy") + block(1, b"\xff\xff\xff\xff\x0f\0\0\0\0\0")),
    *(
        (
            f"can't unpack a block as {title}",
            header(IDS, codec) + block(1, hand.CODECS[codec](b"\2")[:-1]),
        )
        for codec, title in [("deflate",) * 2, ("bzip2",) * 2, ("xz",) * 2, ("zstandard", "zstd")]
    ),
    ("its codec, 'lz4', is none of Avro's", header(IDS, "lz4")),
    ("claims more items", one(array("int"), long(2**62))),
    ("claims more items", one(array("null"), long(2**62) + long(0))),
    ("a block ends before", one("string", long(2**62))),
    ("a block ends before", one("string", long(-1))),
    ("none of those that its union", one(["null", "int"], long(2))),
    ("more than 1,000 deep", one(CHAIN, b"\0\2" * 5000 + b"\0\0")),
    ("more than 1,000 deep", one(record("loop", a="loop", b="loop"), b"")),
    ("an int has more than 32 bits", hand.file(record(id="int"), [long(2**31)])),
    ("a string that is not UTF-8", hand.file(record(id="string"), [sized(b"\xff")])),
    (
        "more digits than",
        hand.file(record(id=logical("bytes", "decimal", precision=3)), [sized(b"\1" * 9)]),
    ),
    ("its schema is not JSON", header(b"{")),
    ("uses the type 'uuid'", header(record(id="uuid"))),
    ("nested more than 200 deep", header(b"[" * 5000 + b"]" * 5000)),
    ("a schema this large", header(doubled(60))),
]


@pytest.mark.parametrize(("message", "content"), DAMAGED, ids=[message for message, _ in DAMAGED])
def test_damage_is_an_error(keyproof, write, message, content):
    write("t.avro", content)
    run = keyproof.check("t.avro", "--unique=id")
    assert run.status == 2
    assert message in run.stderr


def test_large_blocks_take_turns_at_the_memory(keyproof, write):
    def large(megabytes):
        rows = [long(1) + sized(bytes(2**16))] * (megabytes * 16)
        return block(len(rows), hand.CODECS["deflate"](b"".join(rows)))

    start = header(record(id="long", padding="bytes"), "deflate")
    for name in "abc":
        write(f"t/{name}.avro", start + block(0, b"\3\0") + large(6))
    limits = ["--unique=id", "--memory-limit=16MB", "--threads=3"]
    assert counts(keyproof.check("t", *limits)) == (288, 288)
    write("t/c.avro", start + large(24))
    assert "an Avro block this large needs more memory" in keyproof.check("t", *limits).stderr


@pytest.mark.parametrize(("later", "status"), [((1, 3, 2), 2), ((1, 2, 3), 1)])
def test_a_branch_that_moved_lets_no_key_pass(keyproof, write, later, status):
    for number, sizes in enumerate([(1, 2), later]):
        schema = record(n="long", id=[fixed(size) for size in sizes])
        write(f"t/{number}.avro", hand.file(schema, [long(number) + long(sizes.index(2)) + b"ab"]))
    assert keyproof.check("t", "--unique=id").status == status
    assert keyproof.check("t", "--unique=n").status == 0
