"""Parquet files byte by byte, for what no library writes. It needs only the standard library.

A Thrift struct is a dict from the ids that parquet.thrift gives to its fields.
"""

import gzip
import itertools
import os.path
import struct
import zlib
from dataclasses import dataclass, field

BOOLEAN, INT32, INT64, INT96, FLOAT, DOUBLE, BYTES, FIXED = range(8)
REQUIRED, OPTIONAL, REPEATED = range(3)
PLAIN, RLE, BIT_PACKED, DELTAS, LENGTHS, PREFIXES, CODES, SPLIT = 0, *range(3, 10)
DATA, DICTIONARY, DATA_V2 = 0, 2, 3
UTF8, MAP, MAP_KEY_VALUE, LIST = ({6: converted} for converted in range(4))


class Long(int):
    """An i64. Any other int is an i32."""


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def zigzag(number):
    return varint(number << 1 ^ number >> 63)


def thrift_type(value):
    kinds = {int: 5, Long: 6, bytes: 8, list: 9, dict: 12}
    return 2 - value if isinstance(value, bool) else kinds[type(value)]


def thrift(value):
    if isinstance(value, int):
        return b"" if isinstance(value, bool) else zigzag(value)
    if isinstance(value, bytes):
        return varint(len(value)) + value
    if isinstance(value, list):
        head = bytes([min(len(value), 15) << 4 | thrift_type(value[0] if value else {})])
        return head + varint(len(value)) * (len(value) >= 15) + b"".join(map(thrift, value))
    out, last = b"", 0
    for number, member in sorted(value.items()):
        step = number - last if number - last < 16 else 0
        out += bytes([step << 4 | thrift_type(member)]) + zigzag(number) * (step == 0)
        out += thrift(member)
        last = number
    return out + b"\0"


# ---- Encodings ----


def sized(data, order="little"):
    return len(data).to_bytes(4, order) + data


def plain(values, code="i"):
    """Bytes get their lengths, and numbers the struct module's `code`."""
    return b"".join(
        sized(v) if isinstance(v, bytes) else struct.pack("<" + code, v) for v in values
    )


def bits(numbers, width):
    whole = sum(number << index * width for index, number in enumerate(numbers))
    return whole.to_bytes((len(numbers) * width + 7) // 8, "little")


def bits_highest_first(numbers, width):
    digits = "".join(format(number, f"0{width}b") for number in numbers)
    return bytes(int(digits[at : at + 8].ljust(8, "0"), 2) for at in range(0, len(digits), 8))


def run(number, count):
    return varint(count << 1) + bytes([number])


def runs(numbers):
    return b"".join(run(number, len(list(same))) for number, same in itertools.groupby(numbers))


def packed_run(numbers, width):
    padded = [*numbers] + [0] * (-len(numbers) % 8)
    return varint(len(padded) // 4 | 1) + bits(padded, width)


def deltas(numbers):
    out = varint(128) + varint(4) + varint(len(numbers)) + zigzag(numbers[0])
    steps = [after - before for before, after in itertools.pairwise(numbers)]
    for start in range(0, len(steps), 128):
        block = steps[start : start + 128]
        above = [step - min(block) for step in block] + [0] * (-len(block) % 32)
        width = max(above).bit_length()
        out += zigzag(min(block)) + bytes([width] * 4) + bits(above, width)
    return out


def lengths(texts):
    return deltas([len(text) for text in texts]) + b"".join(texts)


def prefixes(texts):
    shared = [len(os.path.commonprefix(pair)) for pair in itertools.pairwise([b"", *texts])]
    return deltas(shared) + lengths([text[size:] for text, size in zip(texts, shared, strict=True)])


def split(data, width):
    return b"".join(data[byte::width] for byte in range(width))


# ---- Codecs ----


def matches(data):
    """Gives (literals, distance, length), and last (literals, 0, 0) with LZ4's 12 or more."""
    seen, start, at = {}, 0, 0
    while at < len(data) - 16:
        earlier = seen.get(data[at : at + 4])
        seen[data[at : at + 4]] = at
        length = 0
        while earlier is not None and at + length < len(data) - 12:
            if data[earlier + length] != data[at + length] or at - earlier >= 0xC000:
                break
            length += 1
        if length:
            yield data[start:at], at - earlier, length
            start = at + length
        at += length or 1
    yield data[start:], 0, 0


def snappy(data):
    out = varint(len(data))
    for literals, distance, length in matches(data):
        if size := len(literals):
            out += bytes([size - 1 << 2]) if size <= 60 else b"\xfc" + plain([size - 1])
        out += literals
        for piece in [64] * (length // 64) + [length % 64] * (length % 64 > 0):
            if 4 <= piece < 12 and distance < 2048:
                out += bytes([distance >> 8 << 5 | piece - 4 << 2 | 1, distance & 255])
            else:
                out += struct.pack("<BH", piece - 1 << 2 | 2, distance)
    return out


def lz4(data):
    def rest(length):
        return b"\xff" * ((length - 15) // 255) + bytes([(length - 15) % 255]) * (length >= 15)

    out = b""
    for literals, distance, length in matches(data):
        out += bytes([min(len(literals), 15) << 4 | min(max(length - 4, 0), 15)])
        out += rest(len(literals)) + literals
        out += struct.pack("<H", distance) + rest(length - 4) if length else b""
    return out


def lz4_frame(data):
    return b"\x04\x22\x4d\x18\x60\x70\x73" + sized(lz4(data)) + bytes(4)


def lzo(data):
    def counted(code, length, most):
        zeros, last = divmod(length - most - 1, 255)
        return [code | length] if length <= most else [code, *bytes(zeros), last + 1]

    out = []
    for literals, distance, length in matches(data):
        if len(literals) > 3:
            out += counted(0, len(literals) - 3, 15)
        elif out:
            out[-2] |= len(literals)
        elif literals:
            out.append(17 + len(literals))
        out += literals
        if not length:
            out += [17, 0, 0]
        elif length <= 8 and distance <= 2048:
            out += [length - 1 << 5 | (distance - 1 & 7) << 2, distance - 1 >> 3]
        elif distance <= 0x4000:
            out += [*counted(32, length - 2, 31), *struct.pack("<H", distance - 1 << 2)]
        else:
            out += counted(16 | (distance >= 0x8000) << 3, length - 2, 7)
            out += struct.pack("<H", distance << 2 & 0xFFFF)
    return bytes(out)


def halves(data):
    return [part for part in (data[: len(data) // 2], data[len(data) // 2 :]) if part]


def hadoop(pack):
    """Two blocks, each in two pieces."""
    return lambda data: b"".join(
        struct.pack(">I", len(block)) + b"".join(sized(pack(part), "big") for part in halves(block))
        for block in halves(data)
    )


CODECS = {
    "none": (0, bytes),
    "snappy": (1, snappy),
    "gzip-members": (2, lambda data: b"".join(gzip.compress(x, mtime=0) for x in halves(data))),
    "zlib": (2, zlib.compress),
    "lzo-bare": (3, lzo),
    "lzo-hadoop": (3, hadoop(lzo)),
    "lz4-bare": (5, lz4),
    "lz4-hadoop": (5, hadoop(lz4)),
    "lz4-frame": (5, lz4_frame),
    "lz4-raw": (7, lz4),
}


# ---- Files ----


def leaf(name, physical=INT32, repetition=REQUIRED, annotation=None):
    return [{1: physical, 3: repetition, 4: name.encode()} | (annotation or {})]


def group(name, repetition, members, annotation=None):
    own = {3: repetition, 4: name.encode(), 5: len(members)} | (annotation or {})
    return [own, *itertools.chain(*members)]


@dataclass
class Page:
    slots: int
    values: bytes
    encoding: int = PLAIN
    definitions: bytes = b""
    repetitions: bytes = b""
    kind: int = DATA
    level_encoding: int = RLE
    rows: int | None = None  # for the offset index, if not `slots`
    header: dict = field(default_factory=dict)  # fields to replace

    def written(self, pack, has_checksum):
        levels = [self.repetitions, self.definitions]
        if self.kind == DATA_V2:
            whole, body = b"".join(levels) + self.values, b"".join(levels) + pack(self.values)
            sizes = {5: len(self.definitions), 6: len(self.repetitions)}
            details = {8: {1: self.slots, 2: 0, 3: self.slots, 4: self.encoding} | sizes}
        else:
            frame = sized if self.level_encoding == RLE else bytes
            whole = b"".join(frame(level) for level in levels if level) + self.values
            body = pack(whole)
            own = {1: self.slots, 2: self.encoding, 3: self.level_encoding, 4: self.level_encoding}
            details = {5: own} if self.kind == DATA else {7: {1: self.slots, 2: self.encoding}}
        header = {1: self.kind, 2: len(whole), 3: len(body)} | details
        if has_checksum:
            header[4] = (zlib.crc32(body) ^ 2**31) - 2**31
        return thrift(header | self.header) + body


def numbers_page(numbers, **options):
    return Page(len(numbers), plain(numbers), **options)


def parquet_file(columns, *groups, codec="none", checksums=False, index=None, edit=None, tail=b""):
    """Each group is its rows, then a list of pages for each leaf. `index` may change each chunk's
    page locations before they are written, and `edit` the footer. `tail` comes before that."""
    schema = group("schema", REQUIRED, columns)
    leaves = [element for element in schema if 1 in element]
    number, pack = CODECS[codec]
    out, entries, indexes = b"PAR1", [], []
    for rows, *chunks in groups:
        entries.append({1: [], 2: Long(0), 3: Long(rows)})
        for element, pages in zip(leaves, chunks, strict=True):
            start, row, locations = len(out), 0, []
            for page in pages:
                written = page.written(pack, checksums)
                if page.kind != DICTIONARY:
                    locations.append({1: Long(len(out)), 2: len(written), 3: Long(row)})
                    row += page.slots if page.rows is None else page.rows
                out += written
            slots = sum(page.slots for page in pages if page.kind != DICTIONARY)
            size = Long(len(out) - start)
            metadata = {1: element[1], 2: [PLAIN], 3: [element[4]], 4: number, 5: Long(slots)}
            chunk = {2: Long(0), 3: metadata | {6: size, 7: size, 9: Long(start)}}
            entries[-1][1].append(chunk)
            indexes += [(chunk, locations)] if index else []
    for chunk, locations in indexes:
        written = thrift({1: index(locations)})
        chunk |= {4: Long(len(out)), 5: len(written)}
        out += written
    footer = {1: 1, 2: schema, 3: Long(sum(entry[3] for entry in entries)), 4: entries}
    if edit:
        edit(footer)
    return out + tail + thrift(footer) + plain([len(thrift(footer))]) + b"PAR1"
