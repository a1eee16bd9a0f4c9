"""Delta logs written action by action, for what the deltalake package can't write."""

import json
import struct
import uuid
import zlib

import pyarrow as pa
import pyarrow.parquet as pq

Z85 = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#"
TEXT, NUMBER = pa.string(), pa.int32()
TEXTS, MAP = pa.list_(TEXT), pa.map_(TEXT, TEXT)
VECTOR = {"storageType": TEXT, "pathOrInlineDv": TEXT}
VECTOR |= {"offset": NUMBER, "sizeInBytes": NUMBER, "cardinality": pa.int64()}
FILE = pa.struct({"path": TEXT, "partitionValues": MAP, "deletionVector": pa.struct(VECTOR)})
TYPES = {
    "add": FILE,
    "remove": FILE,
    "sidecar": pa.struct({"path": TEXT}),
    "protocol": pa.struct({"minReaderVersion": NUMBER, "readerFeatures": TEXTS}),
    "metaData": pa.struct({"schemaString": TEXT, "partitionColumns": TEXTS, "configuration": MAP}),
}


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


def inline(data, cardinality):
    place = {"storageType": "i", "pathOrInlineDv": z85(data)}
    return place | {"sizeInBytes": len(data), "cardinality": cardinality}


def write_actions(path, actions):
    """As a commit, or with the columns of a checkpoint."""
    path.parent.mkdir(exist_ok=True)
    if path.suffix == ".json":
        path.write_text("".join(json.dumps(action) + "\n" for action in actions))
        return
    kinds = sorted({kind for action in actions for kind in action})
    pq.write_table(pa.Table.from_pylist(actions, pa.schema([(k, TYPES[k]) for k in kinds])), path)


def column(name, kind="long", stored_as=None, number=None):
    mapping = {"delta.columnMapping.physicalName": stored_as, "delta.columnMapping.id": number}
    return {"name": name, "type": kind, "nullable": True, "metadata": mapping if stored_as else {}}


class Log:
    def __init__(self, folder, columns, partitions=(), mapping="none", features=()):
        self.folder = folder
        self.version = 0
        (folder / "_delta_log").mkdir(parents=True)
        features = ["deletionVectors", "columnMapping", *features]
        protocol = {"minReaderVersion": 3, "minWriterVersion": 7}
        metadata = {
            "id": str(uuid.uuid4()),
            "format": {"provider": "parquet", "options": {}},
            "schemaString": json.dumps({"type": "struct", "fields": columns}),
            "partitionColumns": list(partitions),
            "configuration": {"delta.columnMapping.mode": mapping},
        }
        self.head = [
            {"protocol": protocol | {"readerFeatures": features, "writerFeatures": features}},
            {"metaData": metadata},
        ]
        self.commit(*self.head)

    def file(self, version, ending="json"):
        return self.folder / "_delta_log" / f"{version:020}.{ending}"

    def commit(self, *actions):
        write_actions(self.file(self.version), actions)
        self.version += 1

    def vector(self, rows):
        """Writes a deletion vector's file, and gives the log's reference to it."""
        name, data = uuid.uuid4(), bitmap(rows)
        framed = struct.pack(">BI", 1, len(data)) + data + struct.pack(">I", zlib.crc32(data))
        (self.folder / f"deletion_vector_{name}.bin").write_bytes(framed)
        place = {"storageType": "u", "pathOrInlineDv": z85(name.bytes), "offset": 1}
        return place | {"sizeInBytes": len(data), "cardinality": len(rows)}

    def add(self, name, columns, deleted=(), partition=None, **changes):
        """Writes a data file, and commits it with these of its rows deleted. Gives the action."""
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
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
        return action | changes
