"""Seeds of the Avro target: each kind of type, and each codec."""

import struct

import handmade_avro as hand
from handmade_avro import items, logical, long, record, sized

SPARK = {"org.apache.spark.version": "2.4.0", "org.apache.spark.timeZone": "Europe/Oslo"}
POINT = record("a.point", x="int", y=["null", "string"])
LIST = record("list", head="int", tail=["null", "list"], more={"type": "map", "values": "list"})


def fixed(size, name, **more):
    return logical("fixed", name, size=size, **more) | {"name": "f"}


def seeds(random):
    def number():
        return long(random.choice([0, 1, -1, 300, -200_000, 2**31 - 1]))

    def text():
        return sized(random.choice(["", "a", "é", "b c" * 7]))

    def point():
        return number() + random.choice([long(0), long(1) + text()])

    def some(make):
        return items(*(make() for _ in range(random.randrange(3))))

    def chain(depth=3):
        tail = long(1) + chain(depth - 1) if depth else long(0)
        return number() + tail + (items(text() + chain(0)) if depth == 1 else items())

    fields = [
        ("boolean", lambda: bytes([random.randrange(2)])),
        ("float", lambda: struct.pack("<f", random.random())),
        ("double", lambda: struct.pack("<d", random.random())),
        ("bytes", text),
        (["int", "long", "null"], lambda: long(random.randrange(2)) + number()),
        (
            ["null", "string", POINT],
            lambda: random.choice([b"\0", b"\2" + text(), b"\4" + point()]),
        ),
        ({"type": "enum", "name": "e", "symbols": ["A", "B"]}, lambda: long(random.randrange(2))),
        ({"type": "array", "items": "null"}, lambda: some(bytes)),
        ({"type": "array", "items": "int"}, lambda: long(-1) + sized(number()) + some(number)),
        ({"type": "map", "values": POINT}, lambda: some(lambda: text() + point())),
        (record("pair", p=POINT, q="a.point"), lambda: point() + point()),
        (LIST, chain),
        (logical("int", "date"), number),
        (logical("int", "time-millis"), number),
        (logical("long", "timestamp-millis"), lambda: long(random.randrange(-(2**46), 2**46))),
        (logical("long", "local-timestamp-nanos"), number),
        (logical("bytes", "decimal", precision=9, scale=2), lambda: sized(random.randbytes(3))),
        (logical("bytes", "decimal", precision=50, scale=2), lambda: sized(random.randbytes(19))),
        (fixed(12, "decimal", precision=28), lambda: random.randbytes(12)),
        (fixed(12, "duration"), lambda: random.randbytes(12)),
        (fixed(16, "uuid"), lambda: random.randbytes(16)),
    ]
    for kind, make in fields:
        rows = [make() + number() for _ in range(12)]
        yield hand.file(record(a=kind, b="long"), rows, per_block=5, metadata=SPARK)
    for kind, make in fields[4:6]:
        yield hand.file(kind, [make() for _ in range(9)])
    for codec in hand.CODECS:
        yield hand.file(POINT, [point() for _ in range(20)], codec, per_block=12)
