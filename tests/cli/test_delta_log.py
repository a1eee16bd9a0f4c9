"""Delta tables whose logs are written by hand: only the current rows count."""

import csv
import datetime
import json
import random
import uuid
from decimal import Decimal

import pyarrow as pa
import pytest
from delta_logs import Log, column, inline, write_actions
from roaring_bitmaps import bitmap


def counts(result):
    return result["records"], result["anomalous_records"], result.get("duplicate_groups")


def assert_refused(keyproof, words):
    run = keyproof.check("t", "--unique", "id")
    assert run.status == 2
    assert "can't read the Delta table t" in run.stderr
    assert words in run.stderr


def test_deletion_vectors(keyproof, tmp_path):
    log = Log(tmp_path / "t", [column("id", "string"), column("n")])
    ids = [f"id-{n % 29_000}" for n in range(30_000)]
    log.add("a.parquet", {"id": ids, "n": range(30_000)}, deleted=[*range(998), 15_000, 29_999])
    log.add("b.parquet", {"id": ["id-998", "id-999"], "n": [-1, -2]}, deleted=[0, 1])
    run = keyproof.check("t", "--unique", "id", "--failed-rows", "rows.csv")
    assert counts(run.only) == (29_000, 2, 1)
    with open(tmp_path / "rows.csv") as rows:
        assert [row["n"] for row in csv.DictReader(rows)] == ["998", "29998"]


@pytest.mark.parametrize("mode", ["name", "id"])
def test_column_mapping(keyproof, tmp_path, mode):
    """Two columns have swapped names since they were written."""
    log = Log(tmp_path / "t", [column("a", "long", "b", 1), column("b", "long", "a", 2)], (), mode)
    numbered = [pa.field(n, pa.int64(), metadata={"PARQUET:field_id": i}) for n, i in ["a2", "b1"]]
    log.add("a.parquet", pa.table({"a": [1, 2], "b": [7, 7]}, schema=pa.schema(numbered)))
    run = keyproof.check("t", "--unique", "a", "--unique", "b")
    assert [[group["key"] for group in result["groups"]] for result in run.checks] == [[["7"]], []]


def test_an_empty_table_asserts_nothing(keyproof, tmp_path):
    Log(tmp_path / "t", [column("id")])
    assert keyproof.check("t", "--unique", "id").only["result"] == "unasserted"


@pytest.mark.parametrize("with_runs", [False, True])
@pytest.mark.parametrize("size", [70_000, 330_000])
def test_every_kind_of_container_deletes_its_rows(keyproof, tmp_path, size, with_runs):
    rng = random.Random(size)
    shares = [0.9, 0.5, 0.01, 0.001, 1, 0.5]
    deleted = {row for row in range(size) if rng.random() < shares[row >> 16]}
    vector = inline(bitmap(deleted, with_runs), len(deleted))
    ids = [None if row in deleted else row for row in range(size)]
    Log(tmp_path / "t", [column("id")]).add("a.parquet", {"id": ids}, deletionVector=vector)
    assert counts(keyproof.check("t", "--not-null", "id").only)[:2] == (size - len(deleted), 0)


def test_rows_are_deleted_at_the_borders_of_slices(keyproof, tmp_path):
    deleted = [0, 249_999, 250_000, 500_000, 749_999]
    ids = pa.concat_arrays([pa.arange(0, 749_997), pa.array([250_000, 250_001, 499_999])])
    Log(tmp_path / "t", [column("id")]).add("a.parquet", {"id": ids}, deleted=deleted)
    run = keyproof("check", "t", "--unique=id", "--threads=3")
    assert "749,995 records, 2 in 1 duplicate group" in run.stdout


@pytest.mark.parametrize("order", [1, -1])
def test_a_file_is_replaced_by_itself_with_more_rows_deleted(keyproof, tmp_path, order):
    log = Log(tmp_path / "t", [column("id")])
    old = log.add("a.parquet", {"id": [1, 2, 2, 3, 3]}, deleted=[0])
    new = old | {"deletionVector": log.vector([0, 1])}
    log.commit(*[{"remove": old}, {"add": new}][::order])
    result = keyproof.check("t", "--unique", "id").only
    assert counts(result) == (3, 2, 1)
    rows = result["groups"][0]["rows"]
    assert [(row["file"], row["row"]) for row in rows] == [("t/a.parquet", 2), ("t/a.parquet", 3)]
    log.commit({"add": old})
    assert_refused(keyproof, "adds a.parquet twice")


def test_vectors_share_a_file_in_a_folder(keyproof, tmp_path):
    log = Log(tmp_path / "t", [column("id")])
    vectors, content = [], b"\x01"
    for rows in ([0], [1, 2]):
        vectors.append(log.vector(rows) | {"offset": len(content)})
        (path,) = log.folder.glob("*.bin")
        content += path.read_bytes()[1:]
        path.unlink()
    (log.folder / "xy").mkdir()
    (log.folder / "xy" / path.name).write_bytes(content)
    place = {"pathOrInlineDv": "xy" + vectors[1]["pathOrInlineDv"]}
    log.add("a.parquet", {"id": [1, 2, 3]}, deletionVector=vectors[0] | place)
    log.add("b.parquet", {"id": [1, 2, 3]}, deletionVector=vectors[1] | place)
    assert counts(keyproof.check("t", "--unique", "id").only) == (3, 0, 0)


def test_any_damage_to_a_stored_vector_is_an_error(keyproof, tmp_path):
    log = Log(tmp_path / "t", [column("id")])
    log.add("a.parquet", {"id": [1, 1, 2]}, deleted=[2])
    (path,) = log.folder.glob("*.bin")
    whole = path.read_bytes()
    for at in range(len(whole)):
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 2]) + whole[at + 1 :])
        assert_refused(keyproof, "is damaged")
    path.write_bytes(whole[:-1])
    assert_refused(keyproof, "is damaged")


def test_an_inline_vector_is_read_whole_or_refused(keyproof, tmp_path):
    log = Log(tmp_path / "t", [column("id")])
    added = log.add("a.parquet", {"id": range(9)})
    whole = bitmap([1, 2, 3, 7], with_runs=True)
    faults = [inline(whole[:size], 4) for size in range(len(whole))]
    faults += [inline(whole, 3), inline(whole, 5), inline(whole + b"\0", 4)]
    faults += [inline(whole[:-8] + whole[-4:] + whole[-8:-4], 4)]
    for vector in faults:
        write_actions(log.file(1), [{"add": added | {"deletionVector": vector}}])
        assert_refused(keyproof, "is damaged")
    write_actions(log.file(1), [{"add": added | {"deletionVector": inline(whole, 2**40)}}])
    assert_refused(keyproof, "--memory-limit")
    write_actions(log.file(1), [{"add": added | {"deletionVector": inline(bitmap([9]), 1)}}])
    assert keyproof.check("t", "--unique", "id").status == 2


def checkpointed(folder, kind):
    """Of 1, 1, 2, 3, 3 in three files, a vector takes a 1, and a later commit the 2. Gives the
    checkpoint's files."""
    columns = [column("id", "long", "c1", 1), column("day", "long", "c2", 2)]
    log = Log(folder, columns, ["day"], "name", ["v2Checkpoint"])
    adds = [
        {"add": log.add(f"{n}.parquet", {"c1": ids}, deleted, {"c2": day})}
        for n, ids, deleted, day in [
            (1, [1, 1], [0], None),
            (2, [2], [], "5"),
            (3, [3, 3], [], "5"),
        ]
    ]
    tombstone = {"remove": {"path": "0.parquet"}}
    if kind == "classic":
        files = {log.file(3, "checkpoint.parquet"): [*log.head, *adds, tombstone]}
    elif kind == "parts":
        parts = enumerate([adds[:1], log.head, adds[1:]], 1)
        files = {log.file(3, f"checkpoint.{n:010}.{3:010}.parquet"): part for n, part in parts}
    else:
        sidecars = [{"sidecar": {"path": name}} for name in ("a%20a.parquet", "b.parquet")]
        files = {
            folder / "_delta_log/_sidecars/a a.parquet": adds[:2],
            folder / "_delta_log/_sidecars/b.parquet": [adds[2], tombstone],
            log.file(3, f"checkpoint.{uuid.uuid4()}.{kind}"): log.head + sidecars,
        }
    for path, actions in files.items():
        write_actions(path, actions)
    log.commit({"remove": adds[1]["add"]})
    return log, list(files)


@pytest.mark.parametrize("kind", ["classic", "parts", "json", "parquet"])
def test_a_checkpoint_stands_for_the_commits_before_it(keyproof, tmp_path, kind):
    log, files = checkpointed(tmp_path / "t", kind)
    for version in range(3):
        log.file(version).unlink()
    assert counts(keyproof.check("t", "--unique", "id").only) == (3, 2, 1)
    assert counts(keyproof.check("t", "--unique", "id", "--filter", "day = 5").only) == (2, 2, 1)
    for path in files:
        hidden = path.rename(tmp_path / "hidden")
        assert_refused(keyproof, path.name if "_sidecars" in path.parts else "lacks the commit")
        hidden.rename(path)


def test_a_checkpoint_that_was_never_finished_is_passed_over(keyproof, tmp_path):
    _, files = checkpointed(tmp_path / "t", "parts")
    files[0].unlink()
    assert counts(keyproof.check("t", "--unique", "id").only) == (3, 2, 1)


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("b.parquet", None, "t/b.parquet"),
        (f"_delta_log/{0:020}.json", None, f"lacks the commit {0:020}.json"),
        (f"_delta_log/{2:020}.json", None, f"lacks the commit {2:020}.json"),
        (f"_delta_log/{3:020}.json", '{"add": {"path": "c.par', "cut short"),
        (f"_delta_log/{3:020}.json", "", "is empty"),
        (f"_delta_log/{3:020}.json", '{"add": {"size": 1}}', "no path"),
        (f"_delta_log/{3:020}.json", '{"add": {"path": "c.parquet%00"}}', "zero byte"),
        (f"_delta_log/{3:020}.json", '{"add": {"path": "abfss://a/b"}}', "in abfss://, which"),
        (f"_delta_log/{4:020}.crc", "{}", f"lacks the commit {4:020}.json"),
        (f"_delta_log/{2:020}.{4:020}.compacted.json", "{}", f"lacks the commit {4:020}.json"),
        ("_delta_log/_last_checkpoint", '{"version": 10}', f"lacks the commit {4:020}.json"),
        (f"_delta_log/{4:020}.json", '{"protocol": {"minReaderVersion": 4}}', "version 4"),
        (f"_delta_log/{4:020}.json", '{"metaData": {"schemaString": "{"}}', "no schema"),
        (
            f"_delta_log/{4:020}.json",
            json.dumps({"protocol": {"minReaderVersion": 3, "readerFeatures": ["catalogManaged"]}}),
            "the reader feature catalogManaged",
        ),
    ],
)
def test_a_table_that_cannot_be_read_whole_is_an_error(keyproof, tmp_path, name, content, words):
    log = Log(tmp_path / "t", [column("id")])
    for letter in "abc":
        log.add(f"{letter}.parquet", {"id": [ord(letter)]})
    path = log.folder / name
    path.unlink() if content is None else path.write_text(content)
    assert_refused(keyproof, words)


def test_paths_are_decoded_once_and_only_those_in_the_log(keyproof, tmp_path):
    Log(tmp_path / "A", [column("id")]).add("a.parquet", {"id": [1, 2]})
    log = Log(tmp_path / "%41", [column("id")])
    log.add("p=%41 +/é.parquet", {"id": [1]}, path="p=%2541%20+/%C3%A9.parquet")
    log.add("b.parquet", {"id": [1]}, path=(log.folder / "b.parquet").as_uri())
    log.add("c.parquet", {"id": [1]})
    log.commit({"remove": {"path": (log.folder / "c.parquet").as_uri().replace("///", "/")}})
    (group,) = keyproof.check("%41", "--unique", "id").only["groups"]
    assert [row["file"] for row in group["rows"]] == ["%41/b.parquet", "%41/p=%41 +/é.parquet"]


@pytest.mark.parametrize("mode", ["name", "id"])
def test_members_of_structs_are_mapped_too(keyproof, tmp_path, mode):
    """Two members have swapped names, and a third was dropped and added again."""

    def field(name, number, kind=None):
        return pa.field(name, kind or pa.int64(), metadata={"PARQUET:field_id": str(number)})

    members = [
        column("a", "long", "b", 2),
        column("b", "long", "a", 3),
        column("c", "long", "d", 5),
    ]
    columns = [column("s", {"type": "struct", "fields": members}, "col-1", 1)]
    stored = field("col-1", 1, pa.struct([field("a", 3), field("b", 2), field("c", 4)]))
    rows = [{"a": 1, "b": 7, "c": 1}, {"a": 2, "b": 7, "c": 2}]
    Log(tmp_path / "t", columns, (), mode).add("a.parquet", pa.table([rows], pa.schema([stored])))
    run = keyproof.check("t", "--unique", "s.a", "--unique", "s.b", "--not-null", "s.c")
    assert [result["anomalous_records"] for result in run.checks] == [2, 0, 2]


def test_mapping_by_id_refuses_a_file_without_ids(keyproof, tmp_path):
    Log(tmp_path / "t", [column("id", "long", "c", 1)], (), "id").add("a.parquet", {"c": [1, 1]})
    assert keyproof.check("t", "--unique", "id", "--nulls", "skip-any").status == 2


@pytest.mark.parametrize(
    ("kind", "narrow", "wide"),
    [
        ("long", pa.array([-7], pa.int8()), [-7]),
        ("double", pa.array([0.5], pa.float32()), [0.5]),
        ("double", pa.array([3], pa.int32()), [3.0]),
        ("decimal(22,3)", [Decimal("1.5")], pa.array([Decimal("1.5")], pa.decimal128(22, 3))),
        ("decimal(12,2)", pa.array([4], pa.int32()), pa.array([4], pa.decimal128(12, 2))),
        ("timestamp_ntz", [datetime.date(2026, 1, 2)], [datetime.datetime(2026, 1, 2)]),
    ],
)
def test_a_widened_column_is_one_column(keyproof, tmp_path, kind, narrow, wide):
    log = Log(tmp_path / "t", [column("id", kind)], features=["typeWidening", "timestampNtz"])
    log.add("a.parquet", {"id": narrow})
    log.add("b.parquet", {"id": wide})
    assert counts(keyproof.check("t", "--unique", "id").only) == (2, 2, 1)


@pytest.mark.parametrize(
    ("kind", "texts", "condition"),
    [
        ("string", ["", None], "p IS NULL"),
        ("integer", ["-1", "-01"], "p = -1"),
        ("boolean", ["true", "true"], "p"),
        ("float", ["0.1", "1.0E-1"], "p = 0.1f"),
        ("double", ["-Infinity", "-inf"], "p < -1e308"),
        ("double", ["NaN", "NaN"], "isnan(p)"),
        ("decimal(30,8)", ["0E-8", "0.00000000"], "p = 0"),
        ("decimal(4,2)", ["-1.5", "-1.50"], "p = -1.5"),
        ("date", ["0001-01-01", "0001-01-01"], "p = DATE '0001-01-01'"),
        ("timestamp", ["2026-01-02 03:04:05.5", "2026-01-02T03:04:05.500000Z"], "hour(p) = 3"),
        ("timestamp_ntz", ["2026-01-02 03:04:05", "2026-01-02 03:04:05.000000"], "hour(p) = 3"),
        ("binary", ["\0\1", "\0\1"], "p = X'0001'"),
    ],
)
def test_partition_values_have_their_columns_type(keyproof, tmp_path, kind, texts, condition):
    log = Log(tmp_path / "t", [column("p", kind), column("id")], ["p"])
    for number, text in enumerate(texts):
        log.add(f"{number}.parquet", {"id": [1]}, partition={"p": text})
    run = keyproof.check("t", "--unique", "p,id", "--filter", condition)
    assert counts(run.only) == (2, 2, 1)


@pytest.mark.parametrize(
    ("values", "words"), [({"c2": "x"}, "not of its type"), ({"p": "1"}, "for other columns")]
)
def test_a_partition_value_is_not_guessed(keyproof, tmp_path, values, words):
    columns = [column("id", "long", "c1", 1), column("p", "long", "c2", 2)]
    Log(tmp_path / "t", columns, ["p"], "name").add("a.parquet", {"c1": [1]}, partition=values)
    assert_refused(keyproof, words)


def test_a_variant_column_is_no_key_and_keeps_no_other_from_being_one(keyproof, tmp_path):
    log = Log(tmp_path / "t", [column("id"), column("v", "variant")], features=["variantType"])
    variant = {"metadata": b"\1\0\0", "value": b"\4"}
    log.add("a.parquet", {"id": [1, 1], "v": [variant, None]})
    run = keyproof.check("t", "--unique", "id", "--not-null", "v", "--failed-rows", "rows.csv")
    assert [result["anomalous_records"] for result in run.checks] == [2, 1]
    assert "\\x04" in (tmp_path / "rows.csv").read_text()
    assert keyproof.check("t", "--unique", "v").status == 2
    assert keyproof.check("t", "--unique", "id", "--filter", "v = 'x'").status == 2


def test_a_snapshot_is_read_from_the_checkpoint_before_it(keyproof, tmp_path):
    log = Log(tmp_path / "t", [column("id")])
    files = [{"add": log.add(f"{n}.parquet", {"id": [n]})} for n in range(1, 6)]
    for version in (2, 4):
        write_actions(log.file(version, "checkpoint.parquet"), log.head + files[:version])
    (tmp_path / "t/_delta_log/_last_checkpoint").write_text('{"version": 4}')
    for version in range(6):
        assert (
            keyproof.check("t", "--unique=id", f"--snapshot={version}").only["records"] == version
        )
    log.file(0).unlink()
    assert keyproof.check("t", "--unique=id", "--snapshot=3").only["records"] == 3
    for version, words in [(1, "choose a later snapshot"), (6, "up to 5"), ("-1", "no version")]:
        run = keyproof.check("t", "--unique=id", f"--snapshot={version}")
        assert (run.status, words in run.stderr) == (2, True)
