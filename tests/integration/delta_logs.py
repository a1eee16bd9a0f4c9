"""Delta logs written action by action, for what the deltalake package can't write."""

import json
import struct
import uuid
import zlib

import pyarrow as pa
import pyarrow.parquet as pq
from roaring_bitmaps import bitmap, z85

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
