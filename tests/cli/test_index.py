"""An index is a cache: whatever happens to it or to the files, a run without it agrees."""

import hashlib
import json
import os
import random
import shutil
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import handmade_avro as avro
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from delta_logs import Log, column
from handmade_iceberg import Table, field

CHECKS = {
    "against": ["batch.csv", "--unique", "KEY", "--against", "lake"],
    "references": ["batch.csv", "--references", "KEY=lake"],
    "unique": ["lake", "--unique", "KEY"],
}


def check_of(name, key="id"):
    return [word.replace("KEY", key) for word in CHECKS[name]]


def write_rows(path, ids):
    rows = [
        {"id": id_, "code": None if id_ is None else f"code-{id_:012}", "odd": (id_ or 0) % 2}
        for id_ in ids
    ]
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".parquet":
        schema = pa.schema({"id": pa.int64(), "code": pa.string(), "odd": pa.int64()})
        pq.write_table(pa.Table.from_pylist(rows, schema), path, compression=None)
    elif path.suffix == ".csv":
        lines = (",".join("" if v is None else str(v) for v in row.values()) for row in rows)
        path.write_text("\n".join(["id,code,odd", *lines, ""]))
    else:
        path.write_text("".join(json.dumps(row) + "\n" for row in rows))


def rewrite_unseen(path, ids):
    """In place, and with the same modification time."""
    before = path.stat()
    write_rows(path, ids)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def segments(folder):
    return sorted((folder / "index").glob("keyproof-*.index"))


def assert_agrees(keyproof, *check):
    indexed = keyproof.check(*check, "--index", "index")
    plain = keyproof.check(*check)
    assert (indexed.status, indexed.report) == (plain.status, plain.report)
    return indexed


def damage(rng, path):
    content = bytearray(path.read_bytes())
    at = rng.randrange(len(content) + 1)
    size = rng.choice([1, 1, 64, 4096])
    match rng.randrange(4):
        case 0:
            del content[at:]
        case 1:
            content[at : at + size] = bytes(len(content[at : at + size]))
        case 2:
            content[at : at + size] = rng.randbytes(len(content[at : at + size]))
        case _:
            content[len(content) // 2 :] = content[: len(content) - len(content) // 2]
    path.write_bytes(content)


@pytest.mark.parametrize("seed", range(12))
def test_random_histories(keyproof, tmp_path, seed):
    rng = random.Random(f"index {seed}")
    ending = ["parquet", "csv", "jsonl"][seed % 3]
    key = rng.choice(["id", "code", "upper(code)", "id,code"])
    flags = rng.choice([[], ["--filter", "odd = 1"], ["--nulls", "skip-any"]])
    checks = [[*check_of(name, key), *flags] for name in rng.sample(list(CHECKS), 2)]

    def ids(count):
        return [
            rng.randrange(100000, 160000) if rng.random() > 0.002 else None for _ in range(count)
        ]

    def add():
        name = f"day={rng.randrange(10, 14)}/{rng.randrange(10**9)}.{ending}"
        write_rows(tmp_path / "lake" / name, ids(rng.choice([1, 50, 50, 2000])))

    def killed():
        with subprocess.Popen(
            [keyproof.binary, "check", *checks[0], "--index=index"], cwd=tmp_path, stdout=-3
        ) as process:
            time.sleep(rng.random() / 50)
            process.kill()

    add()
    for _ in range(14):
        files = sorted(path for path in (tmp_path / "lake").rglob("*.*"))
        file = rng.choice(files)
        match rng.choice(["add", "add", "add", "remove", "rewrite", "damage", "kill", "crowd"]):
            case "remove" if len(files) > 1:
                file.unlink()
            case "rewrite":
                rewrite_unseen(file, ids(50))
            case "damage" if segments(tmp_path):
                damage(rng, rng.choice(segments(tmp_path)))
            case "kill":
                add()
                killed()
            case "crowd":
                add()
                write_rows(tmp_path / "batch.csv", ids(300))
                with ThreadPoolExecutor() as pool:
                    list(pool.map(lambda check: assert_agrees(keyproof, *check), checks * 2))
            case _:
                add()
        write_rows(tmp_path / "batch.csv", ids(rng.choice([2, 300])))
        assert_agrees(keyproof, *rng.choice(checks))
    assert 0 < len(segments(tmp_path)) < 20


@pytest.fixture
def lake(tmp_path):
    for day in range(3):
        write_rows(tmp_path / f"lake/{day}.csv", range(1000 + day * 100, 1100 + day * 100))
    write_rows(tmp_path / "batch.csv", [7, 8])
    return tmp_path / "lake"


@pytest.mark.parametrize("ending", ["csv", "parquet"])
def test_a_rewrite_with_the_same_size_and_time_is_noticed(keyproof, tmp_path, ending):
    path = tmp_path / f"lake/a.{ending}"
    write_rows(path, [10, 20])
    write_rows(tmp_path / "batch.csv", [30])
    assert assert_agrees(keyproof, *check_of("against")).status == 0
    size = path.stat().st_size
    rewrite_unseen(path, [10, 30])
    assert path.stat().st_size == size
    assert assert_agrees(keyproof, *check_of("against")).status == 1


def test_damage_to_any_part_is_noticed(keyproof, tmp_path, lake):
    write_rows(tmp_path / "batch.csv", range(900, 1300))
    expected = assert_agrees(keyproof, *check_of("against")).report
    (path,) = segments(tmp_path)
    whole = path.read_bytes()
    for at in [*range(0, 240, 8), *range(240, len(whole), 397), len(whole) - 1]:
        shutil.rmtree(tmp_path / "index")
        path.parent.mkdir()
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :])
        assert keyproof.check(*check_of("against"), "--index=index").report == expected


def bytes_read(keyproof, *check):
    """A shell's count includes that of the commands that it has waited for."""
    script = '"$@" >/dev/null; grep rchar /proc/$$/io'
    command = ["sh", "-c", script, "-", keyproof.binary, "check", *check]
    return int(subprocess.check_output(command, cwd=keyproof.folder).split()[1])


@pytest.mark.parametrize("ending", ["parquet", "csv"])
@pytest.mark.parametrize("name", CHECKS)
def test_known_files_are_not_read_again(keyproof, tmp_path, name, ending):
    for day in range(4):
        write_rows(tmp_path / f"lake/{day}.{ending}", range(day * 10**5, day * 10**5 + 60000))
    write_rows(tmp_path / "batch.csv", [70000])
    check = check_of(name, "code")
    assert_agrees(keyproof, *check)
    write_rows(tmp_path / f"lake/new.{ending}", [70000, 70000])
    size = sum(path.stat().st_size for path in (tmp_path / "lake").iterdir())
    assert bytes_read(keyproof, *check, "--index=index") < bytes_read(keyproof, *check) - size / 4
    assert sum(path.stat().st_size for path in segments(tmp_path)) < 10 * 240000
    assert not any(b"code-" in path.read_bytes() for path in segments(tmp_path))


def test_other_files_in_its_folder_are_left_alone(keyproof, write, tmp_path, lake):
    others = [write(f"index/{name}", "mine") for name in ["a.index", "keyproof-notes.index"]]
    unused = write(f"index/keyproof-{'0' * 32}-{'0' * 16}.index", "of another key")
    for path in [*others, unused]:
        os.utime(path, (0, 0))
    assert_agrees(keyproof, *check_of("against"))
    assert [path.read_text() for path in others] == ["mine", "mine"]
    assert not unused.exists()


@pytest.mark.parametrize(
    "flags",
    [
        ["--filter", "odd = 0"],
        ["--null", "1001"],
        ["--type", "id=double"],
        ["--filter", "id > {{ least }}", "--var", "least=1500"],
    ],
)
def test_it_is_not_used_for_another_filter_or_reading(keyproof, lake, flags):
    write_rows(lake / "copy.csv", [1001, 1002])
    assert_agrees(keyproof, *check_of("unique"), "--filter=id > {{ least }}", "--var=least=0")
    assert_agrees(keyproof, *check_of("unique"), *flags)


@pytest.mark.parametrize(
    "condition", ["id > year(current_date())", "id > (SELECT min(id) FROM {{self}})"]
)
def test_a_filter_on_the_clock_or_on_other_rows_does_without(keyproof, tmp_path, lake, condition):
    run = keyproof.check(*check_of("against"), "--filter", condition, "--index=index")
    assert (run.status, segments(tmp_path)) == (0, [])
    assert "depends on the clock or on other rows" in " ".join(run.report["warnings"])


@pytest.mark.parametrize("rows", ["NULL,a,1\n,b,1", ",,", "5 ,a,1", "1,2,3,4"])
def test_the_doubts_warnings_and_faults_of_old_files_stay(keyproof, tmp_path, lake, rows):
    (lake / "odd.csv").write_text(f"id,code,odd\n{rows}\n9,z,1\n")
    first, second = (assert_agrees(keyproof, *check_of("unique")) for _ in range(2))
    assert first.report["warnings"] or first.report["errors"]
    assert second.report == first.report


def test_a_folder_that_cannot_be_written_changes_no_answer(keyproof, write, lake):
    write("index", "a file")
    write_rows(lake / "copy.csv", [1001])
    run = keyproof.check(*check_of("unique"), "--index=index")
    assert (run.status, run.only["anomalous_records"]) == (1, 2)
    assert "was not brought up to date" in run.report["warnings"][0]


def test_an_index_within_the_data_is_no_data(keyproof, lake):
    runs = [keyproof.check(*check_of("against"), "--index=lake/index") for _ in range(2)]
    assert [(run.status, run.report["warnings"]) for run in runs] == [(0, [])] * 2


def test_a_file_that_comes_back_meets_those_added_meanwhile(keyproof, lake):
    for day in range(3, 30):
        write_rows(lake / f"{day}.csv", range(1000 + day * 100, 1100 + day * 100))
    assert assert_agrees(keyproof, *check_of("unique")).status == 0
    write_rows(lake / "copy.csv", [1101])
    assert assert_agrees(keyproof, *check_of("unique"), "--exclude=1.csv").status == 0
    assert assert_agrees(keyproof, *check_of("unique")).status == 1


def test_its_folder_is_private_unless_the_user_made_it(keyproof, tmp_path, lake):
    (tmp_path / "ours").mkdir()
    (tmp_path / "ours").chmod(0o775)
    for folder, mode in [("ours/new/", 0o700), ("ours", 0o775)]:
        keyproof.check(*check_of("against"), "--index", folder)
        assert (tmp_path / folder).stat().st_mode & 0o777 == mode


def failing(keyproof, place="lake"):
    """Rows of the batch that are in the lake, those that are not, and the lake's own repeats."""
    checks = ([word.replace("lake", place) for word in check_of(name)] for name in CHECKS)
    runs = [assert_agrees(keyproof, *check) for check in checks]
    assert [run.report["warnings"] for run in runs] == [[]] * 3
    return [run.only["anomalous_records"] for run in runs]


def test_rows_deleted_from_a_delta_file_and_restored(keyproof, write, tmp_path):
    write("batch.csv", "id\n1\n2\n")
    log = Log(tmp_path / "lake", [column("id")])
    first = log.add("a.parquet", {"id": [1, 2, 2]}, deleted=[0])
    log.commit({"add": first})
    assert failing(keyproof) == [1, 1, 2]
    second = first | {"deletionVector": log.vector([1])}
    log.commit({"remove": first}, {"add": second})
    assert failing(keyproof) == [2, 0, 0]
    log.commit({"remove": second}, {"add": log.add("b.parquet", {"id": [3, 3, 3]})})
    assert failing(keyproof) == [0, 2, 3]


def test_rows_deleted_from_an_iceberg_file_and_columns_swapped(keyproof, write, tmp_path):
    write("batch.csv", "id\n1\n2\n")
    table = Table([field(1, "id"), field(2, "other")])
    file = table.data({1: [1, 2, 2, 3], 2: [5, 6, 7, 1]})
    for change, expected in [
        (lambda: table.commit(file), [2, 0, 2]),
        (lambda: table.commit(table.positions(file, [1])), [2, 0, 0]),
        (lambda: table.commit(table.equalities({2: [7]})), [1, 1, 0]),
        (lambda: table.commit(table.equalities({1: [1]})), [0, 2, 0]),
        (lambda: table.evolve([field(2, "id"), field(1, "other")]), [1, 1, 0]),
    ]:
        change()
        table.save(tmp_path / "lake")
        assert failing(keyproof) == expected


def test_avro(keyproof, write):
    write("batch.csv", "id\n1\n2\n")
    for name, ids, expected in [("a", [3, 1], [1, 1, 0]), ("b", [2, 3], [2, 0, 2])]:
        write(f"lake/{name}.avro", avro.file(avro.record(id="long"), list(map(avro.long, ids))))
        assert failing(keyproof) == expected


def test_an_object_is_known_by_its_etag(keyproof, write, s3):
    write("batch.csv", "id\n1\n2\n")
    s3.files = {"lake/t/a.csv": b"id\n1\n", "lake/t/b.csv": b"id\n3\n"}
    assert failing(keyproof, "s3://lake/t/") == [1, 1, 0]
    s3.files["lake/t/b.csv"] = b"id\n1\n"
    assert failing(keyproof, "s3://lake/t/") == [1, 1, 2]


def test_a_file_that_moves_to_another_partition_has_another_key(keyproof, write, tmp_path):
    write("batch.csv", "id\n1\n2\n")
    write("lake/id=3/a.csv", "note\nx\n")
    assert failing(keyproof) == [0, 2, 0]
    (tmp_path / "lake/id=3").rename(tmp_path / "lake/id=2")
    assert failing(keyproof) == [1, 1, 0]


@pytest.mark.parametrize(
    ("key", "digest"),
    [
        ("id", "978255f04c17"),
        ("code", "570353f4a3e3"),
        ("id,code", "7abb3259386e"),
        ("id,odd", "b6e16f23b99d"),
        ("repeat(code, 30)", "ed428d1c0f18"),
    ],
)
def test_stored_fingerprints_are_those_of_its_version(keyproof, tmp_path, key, digest):
    """Others would miss keys in an index that is kept. Raise KP_INDEX_VERSION with them."""
    write_rows(tmp_path / "lake/a.parquet", [1, None, -5, 2**40])
    write_rows(tmp_path / "batch.csv", [7])
    assert_agrees(keyproof, *check_of("against", key))
    (path,) = segments(tmp_path)
    assert hashlib.sha256(path.read_bytes()[-4 * 9 :]).hexdigest()[:12] == digest
