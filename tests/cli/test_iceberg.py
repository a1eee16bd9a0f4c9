"""Iceberg tables whose metadata is written by hand: only the snapshot's rows count."""

import gzip
import io
import json
import random
import uuid
from datetime import date, datetime, time, timezone
from decimal import Decimal

import handmade_avro as avro
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from delta_logs import Log, column
from handmade_iceberg import Table, field
from table_rows import in_order, rows_of

NEVER = field(99, "never")
FIRST, SECOND = (f"0000{n}-{uuid.UUID(int=n)}.metadata.json" for n in (1, 2))
UNNUMBERED = f"{uuid.UUID(int=2**100)}.metadata.json"


def numbered(name, kind, number):
    return pa.field(name, kind, metadata={"PARQUET:field_id": str(number)})


def written(*fields, rows):
    out = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(rows, pa.schema(fields)), out)
    return out.getvalue()


@pytest.fixture
def table():
    made = Table([field(1, "id"), field(2, "part"), NEVER], partition=[2])
    made.first = made.data({1: [1, 2, 2]}, [5])
    made.commit(made.first, made.data({1: [3]}, [6]))
    return made


def ids(keyproof, table, *arguments):
    table.save(keyproof.folder / "t")
    return sorted(row["id"] for row in rows_of(keyproof, "t", *arguments))


def refusal(keyproof, *arguments):
    run = keyproof.check(*(arguments or ["t"]), "--not-null", "id")
    assert run.status == 2
    return run.stderr


@pytest.mark.parametrize("seed", range(6))
def test_random_deletes_leave_the_rows_that_the_rules_say(keyproof, tmp_path, seed):
    chance = random.Random(seed)
    table = Table([field(1, "id"), field(2, "part"), field(3, "name", "string"), NEVER], [2])
    files, deletes = [], []

    def cells(numbers, count, part):
        choices = {1: [*range(12), None], 2: part or [0, 1, None], 3: ["a", "", "b", None]}
        made = {n: [chance.choice(choices[n]) for _ in range(count)] for n in numbers}
        return made | ({3: ["c", *made[3][1:]]} if 3 in made else {})

    def live(number):
        for sequence, file, columns in files:
            own = [(kind, what) for at, kind, what in deletes if sequence <= at <= number]
            by_kind = {
                kind: [p for k, what in own if k == kind and what[0] is file for p in what[1]]
                for kind in ("positions", "vector")
            }
            gone = set(by_kind["vector"] or by_kind["positions"])
            for at, kind, (scope, keys) in deletes:
                if kind == "equal" and sequence < at <= number and scope in ({}, file["partition"]):
                    listed = set(zip(*keys.values(), strict=True))
                    found = zip(*(columns[n] for n in keys), strict=True)
                    gone |= {place for place, key in enumerate(found) if key in listed}
            for place, row in enumerate(zip(*columns.values(), strict=True)):
                if sequence <= number and place not in gone:
                    yield dict(zip(["id", "part", "name", "never"], [*row, None], strict=True))

    for number in range(1, 9):
        added = []
        for _ in range(3):
            part = chance.choice([[], [0], [1], [None]])
            kind = chance.choice(["data", "data", "positions", "vector", "equal"])
            if kind == "data" or not files:
                columns = cells([1, 2, 3], chance.choice([5, 40, 2500]), part)
                files.append((number, table.data(columns, part), columns))
                added.append(files[-1][1])
            elif kind == "equal":
                keys = cells(chance.choice([[1], [3, 1], [1, 2, 3]]), 3, part)
                added.append(table.equalities(keys, part))
                deletes.append((number, kind, (added[-1]["partition"], keys)))
            else:
                file = chance.choice(files)[1]
                places = sorted(chance.sample(range(file["rows"]), file["rows"] // 3))
                if not any(k == "vector" == kind and w[0] is file for _, k, w in deletes):
                    added.append(getattr(table, kind)(file, places))
                    deletes.append((number, kind, (file, places)))
        table.commit(*added)
    table.save(tmp_path / "t")
    assert rows_of(keyproof, "t") == in_order(live(8))
    assert rows_of(keyproof, "t", "--snapshot", "4", "--threads", "1") == in_order(live(4))


def test_a_file_that_is_listed_twice_counts_twice(keyproof, table):
    table.commit(table.first)
    table.commit(table.positions(table.first, [1, 1]))
    assert ids(keyproof, table) == [1, 1, 2, 2, 3]


def test_an_entry_keeps_its_own_sequence_number_and_status(keyproof, table):
    table.commit(table.equalities({1: [7, 8]}))
    table.commit(table.data({1: [7, 9]}), status=0, sequence=1)
    table.commit(table.data({1: [8]}))
    table.commit(table.data({1: [10]}), status=2)
    table.commit(table.vector(table.first, [0]), sequence=0)
    assert ids(keyproof, table) == [1, 2, 2, 3, 8, 9]


def test_equality_holds_on_a_dropped_column_a_default_and_a_partition(keyproof, table):
    table.evolve([field(1, "id"), field(2, "part"), field(3, "x", initial_default=4), NEVER])
    table.commit(table.data({1: [1, 4], 3: [5, None]}), table.equalities({1: [1], 3: [4]}))
    table.commit(table.equalities({2: [6]}), table.equalities({3: [None]}))
    table.evolve([field(1, "id"), field(2, "part"), NEVER])
    assert ids(keyproof, table) == [1, 2, 2]


def test_columns_are_found_by_id_and_a_new_one_raises_no_doubt(keyproof, table, tmp_path):
    table.evolve([field(3, "id"), field(1, "old")])
    table.save(tmp_path / "t")
    assert keyproof.check("t", "--unique", "old").only["anomalous_records"] == 2
    run = keyproof.check("t", "--not-null", "old", "--filter", "id IS NULL")
    assert (run.status, run.report["warnings"]) == (0, [])
    assert keyproof.check("t", "--snapshot=1", "--unique", "id").only["anomalous_records"] == 2


def test_every_type_has_its_default(keyproof, tmp_path):
    utc = timezone.utc
    pair = {"type": "struct", "fields": [field(50, "a", initial_default=1), field(51, "b")]}
    defaults = [
        ("boolean", True, True),
        ("int", -3, -3),
        ("long", 2**63 - 1, 2**63 - 1),
        ("float", 0.5, 0.5),
        ("double", "Infinity", float("inf")),
        ("decimal(9, 2)", "14.20", Decimal("14.20")),
        ("decimal(30,2)", "-1E+2", Decimal("-100.00")),
        ("date", "1969-12-31", date(1969, 12, 31)),
        ("time", "22:31:08.123456", time(22, 31, 8, 123456)),
        ("timestamp", "2017-11-16T22:31", datetime(2017, 11, 16, 22, 31)),
        ("timestamptz", "2017-11-16T22:31:08+00:00", datetime(2017, 11, 16, 22, 31, 8, 0, utc)),
        ("string", "é\0", "é\0"),
        ("uuid", str(uuid.UUID(int=2**127 + 5)), uuid.UUID(int=2**127 + 5)),
        ("fixed[2]", "00fF", b"\0\xff"),
        ("unknown", None, None),
        ({"type": "list", "element": "int"}, [1, None, 3], [1, None, 3]),
        (
            {"type": "map", "key": "string", "value": "int"},
            {"keys": ["k"], "values": [1]},
            [("k", 1)],
        ),
        (pair, {}, {"a": 1, "b": None}),
    ]
    fields = [field(n, f"c{n}", k, initial_default=v) for n, (k, v, _) in enumerate(defaults, 1)]
    table = Table([*fields, NEVER])
    table.commit(table.data({99: [None]}))
    table.save(tmp_path / "t")
    assert list(rows_of(keyproof, "t")[0].values()) == [*(own for *_, own in defaults), None]

    table.evolve([field(60, "at", "timestamp_ns", initial_default="1970-01-01T00:00:00.000000007")])
    table.commit(
        table.data(written(numbered("x", pa.timestamp("ns"), 60), rows=[{"x": 7}, {"x": 8}]))
    )
    table.save(tmp_path / "t")
    assert keyproof.check("t", "--unique", "at").only["anomalous_records"] == 2


def test_a_members_default_is_there_only_where_its_struct_is(keyproof, tmp_path):
    members = [field(2, "a"), field(3, "b", initial_default=7)]
    table = Table([field(1, "s", {"type": "struct", "fields": members}), NEVER])
    stored = numbered("s", pa.struct([numbered("a", pa.int32(), 2)]), 1)
    table.commit(
        table.data(written(stored, rows=[{"s": {"a": None}}, {"s": None}, {"s": {"a": 1}}]))
    )
    table.save(tmp_path / "t")
    assert [row["s"] for row in rows_of(keyproof, "t")] == [
        None,
        {"a": 1, "b": 7},
        {"a": None, "b": 7},
    ]
    run = keyproof.check("t", "--not-null", "s.b", "--unique", "s.b")
    assert [check["anomalous_records"] for check in run.checks] == [1, 2]
    assert keyproof.check("t", "--not-null", "s.a", "--filter", "s.b = 7").only["records"] == 2


def test_a_file_with_no_ids_needs_the_name_mapping(keyproof, table, tmp_path):
    table.commit(table.data({"was": [3], "id": [4]}, [6]))
    table.save(tmp_path / "t")
    assert "has no field ids" in refusal(keyproof)
    mapping = [{"field-id": 1, "names": ["now", "was"]}, {"names": ["id"]}]
    table.metadata["properties"]["schema.name-mapping.default"] = json.dumps(mapping)
    assert ids(keyproof, table) == [1, 2, 2, 3, 3]
    assert keyproof.check("t", "--not-null", "part").status == 0


def test_a_column_that_is_not_mapped_is_not_the_field_0(keyproof):
    table = Table([field(0, "id"), NEVER])
    table.commit(table.data({"a": [1, 2], "b": [3, 4], "id": [7, 7], "never": [None, None]}))
    mapping = [
        {"names": ["b"]},
        {"field-id": 0, "names": ["id"]},
        {"field-id": 99, "names": ["never"]},
    ]
    table.metadata["properties"]["schema.name-mapping.default"] = json.dumps(mapping)
    assert ids(keyproof, table) == [7, 7]


def test_a_table_with_no_snapshot_asserts_nothing(keyproof, tmp_path):
    Table([field(1, "id")]).save(tmp_path / "t")
    assert keyproof.check("t", "--unique", "id").only["result"] == "unasserted"


def test_the_first_form_of_metadata_is_read(keyproof, table):
    old = table.metadata
    table.metadata = {key: old[key] for key in ("location", "current-snapshot-id")} | {
        "format-version": 1,
        "schema": old["schemas"][0],
        "partition-spec": [{"source-id": 2, "name": "p", "transform": "identity"}],
        "snapshots": [{"snapshot-id": 1, "manifests": [table.manifests[0]["path"]]}],
    }
    assert ids(keyproof, table) == [1, 2, 2, 3]
    assert keyproof.check("t", "--not-null", "part").status == 0


def cut(table, name):
    """Its last block goes."""
    table.files[name] = table.files[name][: table.files[name].rindex(avro.SYNC, 0, -1) + 16]


def cut_list(table, added, totals):
    table.commit(added)
    table.metadata["snapshots"][-1]["summary"] = totals
    cut(table, "metadata/snap-2.avro")


def replace_data(table):
    table.files["data/0.parquet"] = table.files["data/1.parquet"]


DAMAGE = {
    "data/0.parquet": lambda t: t.files.pop("data/0.parquet"),
    "m2.avro": lambda t: t.files.pop("metadata/m2.avro"),
    "snap-1.avro": lambda t: t.files.pop("metadata/snap-1.avro"),
    "data/4.parquet": lambda t: (t.commit(t.equalities({1: [1]})), t.files.pop("data/4.parquet")),
    "m2.avro is cut short": lambda t: cut(t, "metadata/m2.avro"),
    "fewer files and rows": lambda t: cut_list(
        t, t.data({1: [3]}), {"total-data-files": "3", "total-records": "5"}
    ),
    "than its snapshot counts": lambda t: cut_list(
        t, t.equalities({1: [3]}), {"total-delete-files": "1", "total-equality-deletes": "1"}
    ),
    "the 3 rows that its table lists": replace_data,
    "lacks its current snapshot": lambda t: t.metadata["snapshots"].clear(),
    "not at its current snapshot": lambda t: t.metadata.update(refs={"main": {"snapshot-id": 9}}),
    "lacks the partition spec 1": lambda t: t.metadata["partition-specs"].pop(),
    "no valid sequence_number": lambda t: t.commit(t.data({1: [9]}), status=0),
    "format version 4, which keyproof lacks": lambda t: t.metadata.update({"format-version": 4}),
    "with ORC files": lambda t: t.commit(t.data({1: [9]}, format="ORC")),
    "needs encryption": lambda t: t.commit(t.data({1: [9]}, key=b"k")),
    "it is a view": lambda t: t.metadata.update({"view-uuid": "x"}),
    "has the type tensor": lambda t: t.evolve([field(1, "id", "tensor")]),
    "initial-default of 'x'": lambda t: t.evolve([field(3, "x", "int", initial_default=2**31)]),
    "rows that it doesn't have": lambda t: t.commit(t.positions(t.first, [3])),
    "no file or no position": lambda t: t.commit(t.positions(t.first, [0, None])),
    "in another partition": lambda t: t.commit(t.positions(t.first, [0], partition={"p0": 6})),
    "two deletion vectors": lambda t: t.commit(t.vector(t.first, [0]), t.vector(t.first, [1])),
    "puffin is damaged": lambda t: t.commit(t.vector(t.first, [0]) | {"rows": 2}),
    "lacks the field 2": lambda t: t.commit(t.equalities({1: [1]}, equality_ids=[1, 2])),
    "equality on the field 8": lambda t: t.commit(t.equalities({8: [1]})),
    "in gs://": lambda t: t.commit(t.data({1: [9]}, path="gs://b/x.parquet")),
}


@pytest.mark.parametrize("words", DAMAGE)
def test_a_table_that_cannot_be_read_whole_is_an_error(keyproof, table, tmp_path, words):
    DAMAGE[words](table)
    table.save(tmp_path / "t")
    message = refusal(keyproof)
    assert "can't read the Iceberg table t: " in message
    assert words in message


def test_snapshots_are_chosen_by_id_tag_or_branch(keyproof, table, write):
    table.commit(table.equalities({1: [2]}))
    table.evolve([field(1, "id"), field(3, "later", initial_default=1), NEVER])
    table.metadata["refs"] = {kind: {"snapshot-id": 1, "type": kind} for kind in ("tag", "branch")}
    assert ids(keyproof, table) == ids(keyproof, table, "--snapshot=main") == [1, 3]
    for name, own in [("1", "part"), ("tag", "part"), ("branch", "later")]:
        assert ids(keyproof, table, "--snapshot", name) == [1, 2, 2, 3]
        assert keyproof.check("t", "--snapshot", name, "--not-null", own).status == 0
    assert "no snapshot, branch or tag '7'" in refusal(keyproof, "t", "--snapshot=7")
    write("a.csv", "id\n1\n")
    assert "only a Delta or Iceberg table has" in refusal(keyproof, "a.csv", "--snapshot=1")


@pytest.fixture
def history(table, tmp_path):
    """The first version has a duplicate, and the second has none."""
    table.save(tmp_path / "t", FIRST)
    table.commit(table.vector(table.first, [1]))
    table.metadata |= {"last-updated-ms": 2000, "metadata-log": [{"metadata-file": f"x/{FIRST}"}]}
    table.save(tmp_path / "t", SECOND)
    return table


def test_a_metadata_file_names_its_own_version(keyproof, history, tmp_path):
    folder = tmp_path / "t/metadata"
    (folder / "v9.gz.metadata.json").write_bytes(gzip.compress((folder / FIRST).read_bytes()))
    for name, status in [(FIRST, 1), (SECOND, 0), ("v9.gz.metadata.json", 1)]:
        assert keyproof.check(f"t/metadata/{name}", "--unique", "id").status == status
        assert keyproof.check(name, "--unique", "id", cwd=folder).status == status


@pytest.mark.parametrize(
    ("name", "changes", "words"),
    [
        ("00002-other.metadata.json", {}, "have one number"),
        ("00000-new.metadata.json", {"last-updated-ms": 3000}, "not in its history"),
        ("v1.metadata.json", {"last-updated-ms": 3000}, "not in its history"),
        (SECOND, {"properties": {"write.metadata.path": "/x"}}, "write.metadata.path"),
        ("00001-lost.metadata.json", {"last-updated-ms": 1500}, None),
        (UNNUMBERED, {"last-updated-ms": 3000}, "not in its history"),
        (UNNUMBERED, {"last-updated-ms": 1500}, None),
        ("v2-other.metadata.json", {}, "have one number"),
    ],
)
def test_a_folder_is_read_only_when_its_version_is_beyond_doubt(
    keyproof, history, tmp_path, name, changes, words
):
    history.metadata |= changes
    history.save(tmp_path / "t", name)
    run = keyproof.check("t/", "--unique", "id")
    assert run.status == (2 if words else 0)
    assert (words or "") in run.stderr


def test_a_commit_that_hadoop_never_renamed_is_passed_over(keyproof, table, tmp_path):
    table.save(tmp_path / "t")
    table.commit(table.vector(table.first, [1]))
    table.save(tmp_path / "t", UNNUMBERED)
    assert keyproof.check("t", "--unique", "id").status == 1
    assert keyproof.check(f"t/metadata/{UNNUMBERED}", "--unique", "id").status == 0


def test_plain_json_may_be_named_like_metadata(keyproof, write):
    write("2026-01.metadata.json", '{"id": 1}\n{"id": 1}\n')
    for name in ["a/metadata/v1.metadata.json", "b/metadata/orders.metadata.json"]:
        write(name, '[{"id": 1}, {"id": 1}]')
    for name in ["2026-01.metadata.json", "a/metadata/v1.metadata.json", "b"]:
        assert keyproof.check(name, "--unique", "id").status == 1
    write("v2.metadata.json", "")
    assert "cut short" in refusal(keyproof, "v2.metadata.json")


def test_a_hint_may_be_behind_but_not_ahead(keyproof, history, write):
    write("t/metadata/version-hint.text", "1\n")
    assert keyproof.check("t", "--unique", "id").status == 0
    write("t/metadata/version-hint.text", "3")
    assert "lacks the metadata file of version 3" in refusal(keyproof)


def test_its_files_are_never_read_as_plain_parquet(keyproof, history):
    for arguments in [["t/data"], ["t/**/*.parquet"], ["t", "--input-format=parquet"]]:
        assert "is an Iceberg table" in refusal(keyproof, *arguments)


def test_a_check_must_hold_in_both_formats_of_a_converted_table(keyproof, table, tmp_path):
    table.save(tmp_path / "t")
    log = Log(tmp_path / "t", [column("id")])
    log.add("old.parquet", {"id": [1, 2]})
    run = keyproof.check("t", "--unique", "id", "--not-null", "id")
    assert [check["result"] for check in run.checks] == ["error", "passed"]
    assert "--input-format delta or iceberg" in run.stderr
    for name, status in [("delta", 0), ("iceberg", 1)]:
        assert keyproof.check("t", "--unique", "id", "--input-format", name).status == status
    log.head[1]["metaData"]["configuration"]["delta.universalFormat.enabledFormats"] = "iceberg"
    log.commit(log.head[1])
    assert keyproof.check("t", "--unique", "id").status == 0


def test_no_output_replaces_what_describes_the_table(keyproof, table, tmp_path):
    table.commit(table.positions(table.first, [0]))
    table.save(tmp_path / "t")
    for flag, file in [("-o", "metadata/v1.metadata.json"), ("--failed-rows", "data/4.parquet")]:
        assert "would be replaced" in refusal(keyproof, "t", flag, f"t/{file}")
        assert (tmp_path / "t" / file).read_bytes() == table.contents()[file]


def test_no_check_passes_on_a_version_that_may_lag(keyproof, table, tmp_path, write):
    table.save(tmp_path / "iceberg")
    log = Log(tmp_path / "delta", [column("id")])
    log.add("old.parquet", {"id": [1, 2]})
    for name in ("delta", "iceberg"):
        write(f"{name}/.hoodie/hoodie.properties", "")
        assert "and a Hudi table" in keyproof.check(name, "--not-null", "id").stderr
        assert keyproof.check(name, "--not-null", "id", "--input-format", name).status == 0
    settings = log.head[1]["metaData"]["configuration"]
    settings["delta.coordinatedCommits.commitCoordinator-preview"] = "dynamodb"
    log.commit(log.head[1])
    assert "uses coordinatedCommits" in keyproof.check("delta", "--not-null", "id").stderr
    assert keyproof.check("delta", "--not-null", "id", "--snapshot=0").status == 0
