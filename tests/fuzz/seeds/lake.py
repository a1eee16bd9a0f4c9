"""Seeds of the target for Delta and Iceberg tables."""

import json

from handmade_iceberg import Table, field, parquet
from roaring_bitmaps import bitmap, z85

PAIR = {"type": "struct", "fields": [field(7, "a", initial_default=1), field(8, "b", "string")]}
DEFAULTS = [
    ("decimal(9,2)", "1.50"),
    ("time", "01:02:03"),
    ("uuid", "f79c3e09-677c-4bbd-a479-3f349cb785e7"),
    ("binary", "00ff"),
    ({"type": "map", "key": "string", "value": "double"}, {"keys": ["k"], "values": [1.5]}),
    (PAIR, {}),
]


def iceberg_tables():
    for kind, value in DEFAULTS:
        table = Table([field(1, "id"), field(2, "x", kind, initial_default=value)])
        table.commit(table.data({"old": [1, 2]}))
        mapping = [{"field-id": 1, "names": ["old"], "fields": []}]
        table.metadata["properties"]["schema.name-mapping.default"] = json.dumps(mapping)
        yield table.contents()
    for kind in ("positions", "vector", "equalities"):
        table = Table([field(1, "id"), field(2, "part"), field(3, "name", "string")], [2])
        file = table.data({1: [1, 2, None], 3: ["a", None, "b"]}, [5])
        keys = ({1: [2], 2: [5], 3: ["a"]}, [5]) if kind == "equalities" else (file, [0, 2])
        table.commit(file)
        table.commit(getattr(table, kind)(*keys))
        yield table.contents() | {"metadata/version-hint.text": b"1"}


def delta_tables():
    for mode, with_runs in [("name", False), ("id", True)]:
        columns = [
            field(0, name, kind)
            | {
                "metadata": {
                    "delta.columnMapping.physicalName": str(n),
                    "delta.columnMapping.id": n,
                }
            }
            for n, (name, kind) in enumerate([("id", "long"), ("day", "date")], 1)
        ]
        metadata = {
            "schemaString": json.dumps({"type": "struct", "fields": columns}),
            "partitionColumns": ["day"],
            "configuration": {"delta.columnMapping.mode": mode},
        }
        data = bitmap([0, 1, 3], with_runs)
        vector = {"storageType": "i", "pathOrInlineDv": z85(data), "sizeInBytes": len(data)}
        file = {"path": "data/a%20b", "partitionValues": {"2": "2024-01-31"}}
        commits = [
            [{"protocol": {"minReaderVersion": 2}}, {"metaData": metadata}, {"add": file}],
            [{"remove": file}, {"add": file | {"deletionVector": vector | {"cardinality": 3}}}],
        ]
        yield {"data/a b": parquet({1: [1, 2, 3, 4, 5]})} | {
            f"_delta_log/{version:020}.json": "\n".join(map(json.dumps, actions)).encode()
            for version, actions in enumerate(commits)
        }


def seeds(rng):
    for files in [*iceberg_tables(), *delta_tables()]:
        yield b"".join(f"\n#file {name}\n".encode() + content for name, content in files.items())
