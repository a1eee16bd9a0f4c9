"""Seeds of the Parquet target. No page has a checksum, which would stop every mutation."""

import itertools
import struct

import handmade_parquet as hand
from handmade_parquet import OPTIONAL, REPEATED, REQUIRED, Page, group, leaf

NUMBERS = [0, 1, -1, 7, 7, 2**31 - 1, -200_000, 12, 12, 300]
TEXTS = [b"", b"a", b"ab", b"abc", b"abc", "é".encode(), b"b", b"b c", b"null", b"b" * 20]
POINT = struct.pack("<BIdd", 1, 1, 1.5, 2.5)
SHAPES = struct.pack("<BII", 1, 7, 2) + POINT + struct.pack("<BIII4d", 1, 3, 1, 2, 0, 0, 1, 1)
# A variant's metadata, with the names a and b.
NAMES = b"\1\2\0\1\2ab"
SPARK = {b"org.apache.spark.version": b"2.4.0", b"org.apache.spark.timeZone": b"Europe/Oslo"}
GEO = {b"geo": b'{"columns": {"a": {"encoding": "WKB"}}}'}
# ARROW:schema for one column of durations.
DURATION = {
    b"ARROW:schema": b"/////3AAAAAQAAAAAAAKAAwABgAFAAgACgAAAAABBAAMAAAACAAIAAAABAAIAAAA"
    b"BAAAAAEAAAAUAAAAEAAUAAgABgAHAAwAAAAQABAAAAAAAAESEAAAABgAAAAEAAAA"
    b"AAAAAAEAAABhAAYACAAGAAYAAAAAAAAA"
}


def logical(kind, *parameters):
    return {10: {kind: dict(enumerate(parameters, 1))}}


def keys(pairs):
    return lambda footer: footer.update({5: [{1: key, 2: value} for key, value in pairs.items()]})


def scalars():
    """Gives a physical type, its annotations, and ten values in each of its encodings."""
    times = [logical(kind, unit == 2, {unit: {}}) for kind in (7, 8) for unit in (1, 2, 3)]
    for physical, code, annotations in [
        (hand.INT32, "i", [{}, {6: 6}, {6: 7}, {6: 11}, {6: 16}, logical(5, 2, 9), logical(11)]),
        (hand.INT64, "q", [{}, {6: 14}, logical(5, 3, 18), logical(5, 50, 40), *times]),
        (hand.FLOAT, "f", [{}]),
        (hand.DOUBLE, "d", [{}]),
    ]:
        data = hand.plain(NUMBERS, code)
        encoded = {hand.PLAIN: data, hand.SPLIT: hand.split(data, len(data) // 10)}
        yield (
            physical,
            annotations,
            encoded | ({hand.DELTAS: hand.deltas(NUMBERS)} if code in "iq" else {}),
        )
    truths = [number % 2 for number in NUMBERS]
    yield (
        hand.BOOLEAN,
        [{}],
        {hand.PLAIN: hand.bits(truths, 1), hand.RLE: hand.sized(hand.runs(truths))},
    )
    instants = b"".join(
        struct.pack("<qi", 1000 * number, 2_000_000 + number // 9) for number in NUMBERS
    )
    yield hand.INT96, [{}], {hand.PLAIN: instants}
    for texts, annotations in [
        (TEXTS, [{}, hand.UTF8, logical(5, 2, 60)]),
        ([POINT] * 9 + [SHAPES], [{}, logical(17)]),
    ]:
        encoded = {hand.LENGTHS: hand.lengths(texts), hand.PREFIXES: hand.prefixes(texts)}
        yield hand.BYTES, annotations, {hand.PLAIN: hand.plain(texts)} | encoded
    for width, annotation in [
        (2, logical(15)),
        (12, {6: 21}),
        (16, logical(14)),
        (9, logical(5, 4, 20)),
    ]:
        texts = [text.ljust(width)[:width] for text in TEXTS]
        encoded = {
            hand.SPLIT: hand.split(b"".join(texts), width),
            hand.PREFIXES: hand.prefixes(texts),
        }
        yield hand.FIXED, [{2: width} | annotation], {hand.PLAIN: b"".join(texts)} | encoded


def flat_files(rng):
    there = [1, 1, 0, 1, 1, 1, 1, 0, 1, 1, 1, 1]
    for physical, annotations, encoded in scalars():
        codes = b"\4" + hand.run(3, 2) + hand.packed_run(range(2, 10), 4)
        for annotation in annotations:
            pages = [Page(10, encoded[hand.PLAIN], kind=hand.DICTIONARY)]
            for encoding, values in [(hand.CODES, codes), *encoded.items()]:
                levels = rng.choice([hand.runs(there), hand.packed_run(there, 1)])
                pages.append(
                    Page(12, values, encoding, levels, kind=rng.choice([hand.DATA, hand.DATA_V2]))
                )
            for pairs in [{}] if annotation not in ({}, {6: 6}) else [{}, SPARK, GEO | DURATION]:
                yield hand.parquet_file(
                    [leaf("a", physical, OPTIONAL, annotation)],
                    (12 * len(pages) - 12, pages),
                    index=rng.choice([None, list]),
                    edit=keys(pairs),
                )


def nested_files():
    """Rows of [(a, 1), (b, NULL)], NULL, [] and [(c, 2)], as each shape that has those levels."""
    members = [leaf("key", hand.BYTES, REQUIRED, hand.UTF8), leaf("value", hand.INT32, OPTIONAL)]
    inner = [members[0], group("value", OPTIONAL, [leaf("x")])]
    starts = [0, 1, 0, 0, 0]
    for annotation, entry in [(hand.MAP, members), (hand.LIST, inner), (None, members)]:
        column = group("a", OPTIONAL, [group("entries", REPEATED, entry)], annotation)
        for options, encode in [
            ({}, lambda levels, width: hand.runs(levels)),
            ({"kind": hand.DATA_V2}, hand.packed_run),
            ({"level_encoding": hand.BIT_PACKED}, hand.bits_highest_first),
        ]:
            chunks = [
                [
                    Page(
                        5,
                        hand.plain(values),
                        hand.PLAIN,
                        encode(levels, 2),
                        encode(starts, 1),
                        rows=4,
                        **options,
                    )
                ]
                * 3
                for values, levels in [
                    ([b"a", b"b", b"c"], [2, 2, 0, 1, 2]),
                    ([1, 2], [3, 2, 0, 1, 3]),
                ]
            ]
            yield hand.parquet_file([column], (12, *chunks), (12, *chunks), index=list)


def variant_of(head, parts, ids=b""):
    offsets = itertools.accumulate(map(len, parts), initial=0)
    return bytes([head, len(parts)]) + ids + bytes(offsets) + b"".join(parts)


def variants():
    """Each primitive, a short string, and an object of two arrays."""
    sizes = [0, 0, 0, 1, 2, 4, 8, 8, 5, 9, 17, 4, 8, 8, 4, 7, 7, 8, 8, 8, 16]
    values = [
        bytes([kind << 2]) + b"\3\0\0\0a,b".ljust(size)[:size] for kind, size in enumerate(sizes)
    ]
    arrays = [variant_of(3, values[:5]), variant_of(3, [b"\5x", values[16]])]
    return [*values, b"\5x", variant_of(2, arrays, b"\1\0")]


def geometries():
    """Each kind, in both orders of bytes, with two to four axes."""
    yield SHAPES
    for order, axes in [("<", 0), (">", 1), ("<", 3)]:
        head = struct.Struct(order + "BII")
        point = struct.pack(order + "d", 1.5) * (2 + (axes + 1) // 2)
        line = struct.pack(order + "I", 2) + point * 2
        for kind, body in enumerate([point, line, struct.pack(order + "I", 1) + line], 1):
            part = struct.pack(order + "BI", order == "<", 1000 * axes + kind) + body
            yield head.pack(order == "<", 1000 * axes + kind + 3, 2) + part * 2


def shredded_variant_file():
    """Rows whose member `a` is a column: typed, then encoded and beside another member."""
    pair = [leaf("value", hand.BYTES, OPTIONAL), leaf("typed_value", hand.INT32, OPTIONAL)]
    members = [
        leaf("metadata", hand.BYTES),
        pair[0],
        group("typed_value", OPTIONAL, [group("a", REQUIRED, pair)]),
    ]
    chunks = [
        [Page(2, hand.plain(values), hand.PLAIN, hand.runs(levels))]
        for values, levels in [
            ([NAMES] * 2, [1, 1]),
            ([variant_of(2, [b"\4"], b"\1")], [1, 2]),
            (variants()[-1:], [2, 3]),
            ([7], [3, 2]),
        ]
    ]
    return hand.parquet_file([group("v", OPTIONAL, members, logical(16))], (2, *chunks))


def seeds(rng):
    yield from (bytes([len(NAMES)]) + NAMES + value for value in variants())
    yield from geometries()
    yield shredded_variant_file()
    yield from flat_files(rng)
    yield from nested_files()
    for codec in hand.CODECS:
        pages = [hand.numbers_page(NUMBERS * 3, kind=kind) for kind in (hand.DATA, hand.DATA_V2)]
        yield hand.parquet_file([leaf("a"), leaf("b")], (60, pages, pages), codec=codec)
