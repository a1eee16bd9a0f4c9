"""Avro files byte by byte, with the standard library alone, so that any part can be made wrong."""

import bz2
import json
import lzma
import struct
import zlib

SYNC = b"0123456789abcdef"


def long(number):
    rest = (number << 1 ^ number >> 63) & (2**64 - 1)
    out = bytearray()
    while rest > 127:
        out.append(rest & 127 | 128)
        rest >>= 7
    return bytes([*out, rest])


def sized(content):
    content = content.encode() if isinstance(content, str) else content
    return long(len(content)) + content


def items(*encoded):
    """An array, or with a key before each item a map."""
    return (long(len(encoded)) + b"".join(encoded) if encoded else b"") + long(0)


def snappy(data):
    """As literals alone."""
    pieces = [data[at : at + 60] for at in range(0, len(data), 60)]
    size = long(len(data) // 2 if len(data) % 2 == 0 else -(len(data) + 1) // 2)
    body = b"".join(bytes([(len(piece) - 1) << 2]) + piece for piece in pieces)
    return size + body + struct.pack(">I", zlib.crc32(data))


def zstandard(data):
    """As one raw block, of at most 128 KB."""
    return b"\x28\xb5\x2f\xfd\x00\x38" + (len(data) << 3 | 1).to_bytes(3, "little") + data


CODECS = {
    "null": lambda data: data,
    "deflate": lambda data: zlib.compress(data)[2:-4],
    "snappy": snappy,
    "zstandard": zstandard,
    "bzip2": lambda data: bz2.compress(data, 1),
    "xz": lambda data: lzma.compress(data, preset=0),
}


def record(name="row", /, **fields):
    fields = [{"name": field, "type": kind} for field, kind in fields.items()]
    return {"type": "record", "name": name, "fields": fields}


def logical(kind, name, **more):
    return {"type": kind, "logicalType": name, **more}


def header(schema, codec="null", metadata=None):
    text = schema if isinstance(schema, bytes) else json.dumps(schema)
    entries = {"avro.schema": text, "avro.codec": codec, **(metadata or {})}
    return b"Obj\1" + items(*(sized(key) + sized(value) for key, value in entries.items())) + SYNC


def block(count, packed):
    return long(count) + sized(packed) + SYNC


def file(schema, rows, codec="null", per_block=1000, metadata=None):
    """`rows` are encoded records."""
    blocks = [rows[at : at + per_block] for at in range(0, len(rows), per_block)]
    return header(schema, codec, metadata) + b"".join(
        block(len(part), CODECS[codec](b"".join(part))) for part in blocks
    )
