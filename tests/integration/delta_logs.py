"""Delta logs written action by action, for what the deltalake package can't write."""

import json
import struct
import uuid
import zlib

import pyarrow as pa
import pyarrow.parquet as pq

Z85 = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#"


def z85(data):
    data += b"\0" * (-len(data) % 4)
    words = struct.unpack(f">{len(data) // 4}I", data)
    return "".join(Z85[word // 85**place % 85] for word in words for place in range(4, -1, -1))


def bitmap(rows):
    """The rows as a portable 64-bit Roaring bitmap, of array containers only."""
    blocks = {}
    for row in sorted(rows):
        blocks.setdefault(row >> 16, []).append(row & 0xFFFF)
    assert all(len(block) <= 4096 for block in blocks.values())
    head = struct.pack("<IQIII", 1681511377, 1, 0, 12346, len(blocks))
    keys = offsets = values = b""
    for key, block in blocks.items():
        keys += struct.pack("<HH", key, len(block) - 1)
        offsets += struct.pack("<I", 8 + 8 * len(blocks) + len(values))
        values += struct.pack(f"<{len(block)}H", *block)
    return head + keys + offsets + values


def column(name, kind="long", stored_as=None, number=None):
    mapping = {"delta.columnMapping.physicalName": stored_as, "delta.columnMapping.id": number}
    return {"name": name, "type": kind, "nullable": True, "metadata": mapping if stored_as else {}}


class Log:
    def __init__(self, folder, columns, partitions=(), mapping="none"):
        self.folder = folder
        self.version = 0
        (folder / "_delta_log").mkdir(parents=True)
        features = ["deletionVectors", "columnMapping"]
        protocol = {"minReaderVersion": 3, "minWriterVersion": 7}
        metadata = {
            "id": str(uuid.uuid4()),
            "format": {"provider": "parquet", "options": {}},
            "schemaString": json.dumps({"type": "struct", "fields": columns}),
            "partitionColumns": list(partitions),
            "configuration": {"delta.columnMapping.mode": mapping},
        }
        self.commit(
            {"protocol": protocol | {"readerFeatures": features, "writerFeatures": features}},
            {"metaData": metadata},
        )

    def commit(self, *actions):
        path = self.folder / "_delta_log" / f"{self.version:020}.json"
        path.write_text("".join(json.dumps(action) + "\n" for action in actions))
        self.version += 1

    def vector(self, rows):
        """Writes a deletion vector's file, and gives the log's reference to it."""
        name, data = uuid.uuid4(), bitmap(rows)
        framed = struct.pack(">BI", 1, len(data)) + data + struct.pack(">I", zlib.crc32(data))
        (self.folder / f"deletion_vector_{name}.bin").write_bytes(framed)
        place = {"storageType": "u", "pathOrInlineDv": z85(name.bytes), "offset": 1}
        return place | {"sizeInBytes": len(data), "cardinality": len(rows)}

    def add(self, name, columns, deleted=(), partition=None, **changes):
        """Writes a data file, and commits it with these of its rows deleted."""
        path = self.folder / name
        pq.write_table(pa.table(columns), path, row_group_size=10_000)
        action = {
            "path": name,
            "partitionValues": partition or {},
            "size": path.stat().st_size,
            "modificationTime": 0,
            "dataChange": True,
            "deletionVector": self.vector(deleted) if deleted else None,
        }
        self.commit({"add": action | changes})
