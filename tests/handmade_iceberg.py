"""Iceberg tables written by hand, with the standard library alone, so that any part can be wrong.

table = Table([field(1, "id")])
table.commit(table.data({1: [7, 7]}))
table.save(folder)
"""

import json
import struct
import zlib

import handmade_avro as avro
import handmade_parquet as hand
from roaring_bitmaps import bitmap

LOCATION = "s3://elsewhere/db/t"
FILE_PATH, POSITION = 2147483546, 2147483545


def field(number, name, kind="long", **more):
    keys = {key.replace("_", "-"): value for key, value in more.items()}
    return {"id": number, "name": name, "type": kind, "required": False} | keys


def parquet(columns):
    """Each key is a field id, or a name for a column without one. Values are longs or text."""
    leaves, chunks = [], []
    for key, values in columns.items():
        there = [value for value in values if value is not None]
        is_text = any(isinstance(value, str) for value in there)
        notes = (hand.UTF8 if is_text else {}) | ({9: key} if isinstance(key, int) else {})
        leaves.append(
            hand.leaf(str(key), hand.BYTES if is_text else hand.INT64, hand.OPTIONAL, notes)
        )
        data = hand.plain([value.encode() if is_text else value for value in there], "q")
        levels = hand.runs([int(value is not None) for value in values])
        chunks.append([hand.Page(len(values), data, hand.PLAIN, levels)])
    return hand.parquet_file(leaves, (len(values), *chunks))


def encode(kind, value):
    if isinstance(kind, list):
        return avro.long(0) if value is None else avro.long(1) + encode(kind[1], value)
    if isinstance(kind, str):
        return avro.sized(value) if kind in ("string", "bytes") else avro.long(value)
    if kind["type"] == "array":
        return avro.items(*(encode(kind["items"], item) for item in value))
    return b"".join(encode(own["type"], value.get(own["name"])) for own in kind["fields"])


def record(name, *fields):
    fields = [{"field-id": i, "name": n, "type": ["null", kind]} for i, n, kind in fields]
    return {"type": "record", "name": name, "fields": fields}


def avro_file(schema, rows):
    return avro.file(schema, [encode(schema, row) for row in rows], per_block=1)


MANIFEST_LIST = record(
    "manifest_file",
    (500, "path", "string"),
    (501, "length", "long"),
    (502, "spec", "int"),
    (504, "added", "int"),
    (505, "existing", "int"),
    (515, "sequence", "long"),
)


def manifest(entries):
    kinds = [(1000 + n, f"p{n}", "long") for n in range(len(entries[0]["file"]["partition"]))]
    file = record(
        "r2",
        (134, "content", "int"),
        (100, "path", "string"),
        (101, "format", "string"),
        (102, "partition", record("r102", *kinds)),
        (103, "rows", "long"),
        (131, "key", "bytes"),
        (135, "equality_ids", {"type": "array", "items": "int"}),
        (143, "referenced", "string"),
        (144, "offset", "long"),
        (145, "size", "long"),
    )
    entry = record("entry", (0, "status", "int"), (3, "sequence", "long"), (2, "file", file))
    return avro_file(entry, entries)


class Table:
    """The spec 0 has no partitions, and the spec 1 has the columns whose ids are `partition`."""

    def __init__(self, fields, partition=()):
        self.files = {}
        self.manifests = []
        identities = [
            {"source-id": source, "field-id": 1000 + n, "name": f"p{n}", "transform": "identity"}
            for n, source in enumerate(partition)
        ]
        self.metadata = {
            "format-version": 3,
            "location": LOCATION,
            "last-updated-ms": 1000,
            "current-schema-id": 0,
            "schemas": [{"type": "struct", "schema-id": 0, "fields": fields}],
            "partition-specs": [{"spec-id": 0, "fields": []}, {"spec-id": 1, "fields": identities}],
            "properties": {},
            "snapshots": [],
        }

    def put(self, name, content):
        name = name.format(len(self.files))
        self.files[name] = content
        return f"{LOCATION}/{name}"

    def data(self, columns, partition=(), **changes):
        """Columns as for `parquet`, or else a file's bytes."""
        is_made = isinstance(columns, bytes)
        return {
            "path": self.put("data/{}.parquet", columns if is_made else parquet(columns)),
            "format": "PARQUET",
            "partition": {f"p{n}": value for n, value in enumerate(partition)},
            "rows": 0 if is_made else len(next(iter(columns.values()))),
        } | changes

    def positions(self, file, rows, **changes):
        columns = {FILE_PATH: [file["path"]] * len(rows), POSITION: rows}
        return self.data(columns, file["partition"].values(), content=1) | changes

    def equalities(self, columns, partition=(), **changes):
        return self.data(columns, partition, content=2, equality_ids=list(columns)) | changes

    def vector(self, file, rows, **changes):
        data = bitmap(rows)
        blob = struct.pack(">I", len(data)) + data + struct.pack(">I", zlib.crc32(data))
        place = {"path": self.put("data/{}.puffin", b"PFA1" + blob), "offset": 4, "size": len(blob)}
        own = {"content": 1, "format": "puffin", "referenced": file["path"], "rows": len(rows)}
        return file | place | own | changes

    def commit(self, *files, **entry):
        """A snapshot whose id is its sequence number, from 1. `entry` goes in each new one."""
        number = len(self.metadata["snapshots"]) + 1
        for spec in (0, 1):
            own = [file for file in files if bool(file["partition"]) == spec]
            if own:
                content = manifest([{"status": 1, "file": file} | entry for file in own])
                place = {"path": self.put("metadata/m{}.avro", content), "length": len(content)}
                counts = {"added": len(own), "existing": 0}
                self.manifests.append(place | counts | {"spec": spec, "sequence": number})
        listing = self.put(f"metadata/snap-{number}.avro", avro_file(MANIFEST_LIST, self.manifests))
        schema = self.metadata["current-schema-id"]
        self.metadata["current-snapshot-id"] = number
        self.metadata["snapshots"].append(
            {"snapshot-id": number, "manifest-list": listing, "schema-id": schema}
        )

    def evolve(self, fields):
        self.metadata["current-schema-id"] = number = len(self.metadata["schemas"])
        self.metadata["schemas"].append({"type": "struct", "schema-id": number, "fields": fields})

    def contents(self, name="v1.metadata.json"):
        return self.files | {f"metadata/{name}": json.dumps(self.metadata).encode()}

    def save(self, folder, name="v1.metadata.json"):
        for path, content in self.contents(name).items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(content)
