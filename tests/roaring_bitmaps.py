"""The bitmap of a deletion vector, and its spelling in a Delta log."""

import struct

Z85 = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#"


def z85(data):
    data += b"\0" * (-len(data) % 4)
    words = struct.unpack(f">{len(data) // 4}I", data)
    return "".join(Z85[word // 85**place % 85] for word in words for place in range(4, -1, -1))


def container(values, as_runs):
    if as_runs:
        starts = [value for value in sorted(values) if value - 1 not in values]
        ends = [value for value in sorted(values) if value + 1 not in values]
        runs = [struct.pack("<HH", a, b - a) for a, b in zip(starts, ends, strict=True)]
        return struct.pack("<H", len(runs)) + b"".join(runs)
    if len(values) <= 4096:
        return struct.pack(f"<{len(values)}H", *sorted(values))
    return sum(1 << value for value in values).to_bytes(8192, "little")


def bitmap(rows, with_runs=False):
    """The rows as a portable 64-bit Roaring bitmap. Every other container may be of runs."""
    blocks = {}
    for row in sorted(rows):
        blocks.setdefault(row >> 16, set()).add(row & 0xFFFF)
    count = len(blocks)
    head = struct.pack("<II", 12346, count)
    if with_runs:
        head = struct.pack("<HH", 12347, count - 1) + b"\x55" * ((count + 7) // 8)
    head += b"".join(struct.pack("<HH", key, len(block) - 1) for key, block in blocks.items())
    offsets = values = b""
    for place, block in enumerate(blocks.values()):
        if not with_runs or count >= 4:
            offsets += struct.pack("<I", len(head) + 4 * count + len(values))
        values += container(block, with_runs and place % 2 == 0)
    return struct.pack("<IQI", 1681511377, 1, 0) + head + offsets + values
