"""A zip archive is a folder."""

import gzip
import io
import json
import os
import threading
import zipfile

import handmade_avro as avro
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from archives import zipped
from handmade_workbook import workbook

ONE, TWO, AGAIN = "id\n1\n", "id\n2\n", "id\n3\n1\n"


def parquet(**columns):
    out = io.BytesIO()
    pq.write_table(pa.table(columns), out)
    return out.getvalue()


@pytest.fixture
def files_read(keyproof, tmp_path):
    """The files that hold the rows, in order, given that each has one with the id 1."""

    def run_check(*arguments, **options):
        run = keyproof("check", *arguments, "--distinct-count=id >= 0", "--not-null=gap",
                       "--failed-rows=failed.jsonl", **options)  # fmt: skip
        assert run.status == 1, run.stderr
        lines = (tmp_path / "failed.jsonl").read_text().splitlines()
        return [json.loads(line)["_file"] for line in lines]

    return run_check


ROW = "id,gap\n1,\n"
TREE = {
    "b.csv": ROW,
    "a-b.csv": ROW,
    "a/z.csv.gz": gzip.compress(ROW.encode()),
    "a/old/y.csv": ROW,
    "_day=1/c.csv": ROW,
    "odd [1]/é #?.csv": ROW,
    ".hidden.csv": ROW,
    "__MACOSX/a/._z.csv": b"\0\5\x16\7",
    "a/_temporary/0/part.csv": ROW,
    "_SUCCESS": "",
    "README.md": "# An export\n",
    "logo.png": b"\x89PNG\0",
}


@pytest.mark.parametrize(
    "arguments",
    [
        "t",
        "t/",
        "t/a",
        "t/b.csv t/a/",
        "t/*.csv",
        "t/* --exclude=*.md --exclude=*.png",
        "t/*/*.gz",
        "t/**/*.csv",
        "t/{a,_day=1}/**",
        "t --exclude=old --exclude=b.*",
        "t/a --input-format=csv",
    ],
)
def test_it_is_read_as_its_folder_is(write, files_read, arguments):
    write("t.zip", zipped({"a/": "", **TREE}))
    for name, content in TREE.items():
        write(f"t/{name}", content)
    plain = arguments.split()
    packed = [f"t.zip{word[1:]}" if word[0] == "t" else word for word in plain]
    assert files_read(*packed) == [f"t.zip{name[1:]}" for name in files_read(*plain)]


ALL = ["d/a.csv", "d/b.zip/in.zip/x.csv", "d/b.zip/x.csv", "d/c/x.csv", "d/e[1].ZIP/x.csv"]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["d"], ALL),
        (["d/*"], ALL),
        (["d/**/*.csv"], ALL),
        (["d/**/*.zip"], ALL[1:3]),
        (["d/*.zip"], ALL[1:3]),
        (["d/*/x.csv"], ALL[2:]),
        (["d/*/*/x.csv"], ALL[1:2]),
        (["d/*.zip/**/x.csv"], ALL[1:3]),
        (["d/{b.zip,c}/**/x.csv"], ALL[1:4]),
        (["d/*.csv"], ALL[:1]),
        (["d/b.zip/in.zip/x.csv"], ALL[1:2]),
        (["d/e[1].ZIP/*.csv"], ALL[4:]),
        (["d", "--exclude=*.zip"], [ALL[0], *ALL[3:]]),
        (["d", "--exclude=in.zip"], [ALL[0], *ALL[2:]]),
        (["d/a.csv", "d/b.zip", "--exclude=b.zip"], ALL[:1]),
    ],
)
def test_archives_within_folders_and_patterns(write, files_read, arguments, expected):
    write("d/a.csv", ROW)
    write("d/b.zip", zipped({"x.csv": ROW, "in.zip": zipped({"x.csv": ROW})}))
    write("d/c/x.csv", ROW)
    write("d/e[1].ZIP", zipped({"x.csv": ROW}, zipfile.ZIP_BZIP2))
    assert files_read(*arguments) == expected


def test_a_folder_may_be_named_like_an_archive(write, files_read):
    write("t.zip/a.csv", ROW)
    assert files_read("t.zip") == files_read("*.zip") == files_read("t.zip/*") == ["t.zip/a.csv"]


@pytest.mark.parametrize(
    ("ending", "encode"),
    [
        ("jsonl", lambda key: json.dumps({"id": key})),
        ("parquet", lambda key: parquet(id=[key])),
        ("avro", lambda key: avro.file(avro.record(id="long"), [avro.long(key)], "snappy")),
        ("xlsx", lambda key: workbook([["id"], [key]])),
        ("tsv.gz", lambda key: gzip.compress(f"id\tv\n{key}\ta,b\n".encode())),
    ],
)
def test_formats_and_partitions(keyproof, write, ending, encode):
    write("t/day=1.zip", zipped({f"a.{ending}": encode(7)}))
    days = {f"day={day}/a.{ending}": encode(7) for day in "12"}
    write("t/more.zip", zipped(days, zipfile.ZIP_STORED))
    result = keyproof.check("t", "--unique=id,day").only
    assert (result["records"], result["anomalous_records"]) == (3, 2)


@pytest.mark.parametrize("member", ["-", "orders", "orders.tsv.zip", "other.tsv"])
def test_a_lone_member_takes_its_format_from_the_archive(keyproof, write, member):
    write("orders.tsv.zip", zipped({member: "id\tv\n1\ta\n1\tb\n"}))
    result = keyproof.check("orders.tsv.zip", "--unique=id").only
    assert (result["container"], result["anomalous_records"]) == ("orders", 2)


@pytest.mark.parametrize("name", ["b.csv.1", "part-00001", "_old.csv", "_old/b.csv", "_old.zip"])
def test_a_member_that_is_left_out_is_a_doubt(keyproof, write, name):
    def check(text, *more):
        content = zipped({"b.csv": text}) if name.endswith(".zip") else text
        archive = write("t.zip", zipped({"a.csv": ONE, name: content})).read_bytes()
        statuses = {keyproof.check(data, "--unique=id", *more, stdin=archive).status
                    for data in ("t.zip", "-")}  # fmt: skip
        (status,) = statuses
        return status

    assert (check(TWO), check(AGAIN), check(AGAIN, f"--exclude={name}")) == (0, 2, 0)


def test_streams_and_nameless_files(keyproof, write, files_read, tmp_path):
    archive = write("download", zipped({"a.csv": ROW})).read_bytes()
    assert files_read("-", stdin=archive) == ["standard input/a.csv"]
    assert files_read("download") == ["download/a.csv"]
    os.mkfifo(tmp_path / "pipe")
    for content, name in [(archive, "pipe/a.csv"), (ROW.encode(), "pipe")]:
        writer = threading.Thread(target=(tmp_path / "pipe").write_bytes, args=[content])
        writer.start()
        assert files_read("pipe") == [name]
        writer.join()
    assert keyproof.check("-", "--unique=PK", stdin="PK").only["records"] == 0


def test_names_that_lead_outside_are_members_too(write, files_read):
    names = ["../a.csv", "/b.csv", "./c.csv", "d\\e.csv", "f//../g.csv", "caf?.csv"]
    archive = zipped(dict.fromkeys(names, ROW)).replace(b"caf?", b"caf\x82")
    write("t.zip", archive)
    expected = ["a.csv", "b.csv", "c.csv", "café.csv", "d/e.csv", "f/g.csv"]
    assert files_read("t.zip") == [f"t.zip/{name}" for name in expected]


def test_zip64_a_comment_and_padding(write, files_read, monkeypatch):
    monkeypatch.setattr(zipfile, "ZIP_FILECOUNT_LIMIT", 0)
    path = write("t.zip", zipped({"a.csv": ROW}))
    with zipfile.ZipFile(path, "a") as archive:
        archive.comment = b"of today"
    assert b"PK\6\7" in path.read_bytes()
    write("t.zip", path.read_bytes() + b"\r\n" + bytes(500))
    assert files_read("t.zip") == ["t.zip/a.csv"]


def nested(depth, copies=1):
    content, name = ONE + " " * 100_000, "csv"
    for _ in range(depth):
        content, name = zipped({f"{copy}.{name}": content for copy in range(copies)}), "zip"
    return content


WHOLE = zipped({"a.csv": ONE, "b.csv": AGAIN}, zipfile.ZIP_STORED)
REFUSED = {
    "no zip archive, or is cut short": WHOLE[:-30],
    "joined end to end": zipped({"a.csv": ONE}) + zipped({"b.csv": AGAIN}),
    "several archives joined": zipped({"a.csv": ONE + " " * 70_000}, zipfile.ZIP_STORED) * 2,
    "it is several archives": zipped({"a.csv": ONE}) + WHOLE[:50],
    "its checksum is wrong": WHOLE.replace(b"3\n1", b"3\n4"),
    "two members would be t/x.zip/a.csv": zipped({"a.csv": ONE, "./a.csv": ONE}),
    "one container has one format": zipped({"a.csv": ONE, "b.jsonl": "{}"}),
    "within 3 other archives": nested(4),
    "swell to over a thousand times": nested(3, 20),
    "t/x.zip is a workbook": zipped({"[Content_Types].xml": "", "xl/workbook.xml": ""}),
    "unpack t/x.zip first: t/x.zip/d is a Delta table": zipped(
        {"d/_delta_log/0.json": "{}", "d/a.csv": ONE}
    ),
    "unpack t/x.zip first: t/x.zip is an Iceberg table": zipped(
        {"metadata/v1.metadata.json.tmp": "", "data/a.csv": ONE}
    ),
    "is a Spark stream's output": zipped({"_spark_metadata/0": "v1", "a.csv": ONE}),
}


@pytest.mark.parametrize("message", REFUSED)
def test_refusals(keyproof, write, message):
    write("t/x.zip", REFUSED[message])
    write("t/a.csv", TWO)
    for data in ("t/x.zip", "t", "t/*"):
        run = keyproof.check(data, "--unique=id")
        assert run.status == 2
        assert message in run.stderr
    assert keyproof.check("t", "--unique=id", "--exclude=x.zip").status == 0


def test_a_member_of_a_table_is_read_only_when_named_alone(keyproof, write):
    write("t.zip", zipped({"_delta_log/0.json": "{}", "a.parquet": parquet(id=[1])}))
    assert keyproof.check("t.zip/a.parquet", "--unique=id").status == 0
    assert "is a Delta table" in keyproof.check("t.zip/*.parquet", "--unique=id").stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["t.zip/c.csv"], "t.zip holds no c.csv"),
        (["t.zip/*.json"], "no file matches t.zip/*.json"),
        (["t.zip", "./t.zip/a.csv"], "is in the data twice"),
        (["t.zip/notes"], "the name of t.zip/notes doesn't tell its format"),
        (["empty.zip"], "the archive empty.zip has no CSV"),
        (["t.zip/a.csv", "--output=t.zip"], "t.zip is part of the data"),
    ],
)
def test_mistakes(keyproof, write, arguments, message):
    write("t.zip", zipped({"a.csv": ONE, "notes": "none"}))
    write("empty.zip", zipped({}))
    run = keyproof("check", *arguments, "--unique=id")
    assert run.status == 2
    assert message in run.stderr


def test_an_archive_that_changes_is_an_error(keyproof, write, tmp_path):
    """The pipe is read after the archives are listed, and before their members are."""
    write("a.zip", zipped({"a.csv": ONE}))
    write("b.zip", zipped({"b.csv": TWO}))
    os.mkfifo(tmp_path / "pipe")

    def change():
        with (tmp_path / "pipe").open("w") as pipe:
            write("a.zip", zipped({"a.csv": ONE, "c.csv": AGAIN}))
            pipe.write("id\n9\n")

    writer = threading.Thread(target=change)
    writer.start()
    run = keyproof.check("pipe", "a.zip", "b.zip", "--unique=id")
    writer.join()
    assert "a.zip changed while it was being checked" in run.stderr


def test_tables_are_found_by_name(keyproof, write):
    def models(*names):
        columns = [{"name": "id", "data_tests": ["unique"]}]
        write(
            "schema.yml", json.dumps({"models": [{"name": n, "columns": columns} for n in names]})
        )

    members = {"users.csv": ONE, "orders/a.csv": ONE, "orders/b.csv": AGAIN, "more/a.csv": TWO}
    write("export.zip", zipped(members))
    write("wrapped.zip", zipped({f"export/{name}": text for name, text in members.items()}))
    models("users", "orders")
    for data in ("export.zip", "wrapped.zip/export"):
        run = keyproof.check(data, "-c", "schema.yml")
        results = {check["container"]: check["result"] for check in run.checks}
        assert results == {"users": "passed", "orders": "failed"}
        assert f"no check reads {data}/more" in run.report["warnings"][0]
    models("users")
    assert keyproof.check("export.zip/*.csv", "-c", "schema.yml").status == 0
    models("items")
    assert "no data is called 'items'" in keyproof.check("export.zip", "-c", "schema.yml").stderr
    write("users.csv", ONE)
    write("users_2.zip", zipped({"a.csv": AGAIN}))
    models("users")
    assert "users_2.zip is either more of" in keyproof.check(".", "-c", "schema.yml").stderr


def test_a_workflow(project, write):
    fields = avro.record(externalId="string", lastUpdatedTime="long", serial="string")
    rows = [avro.sized(name) + avro.long(1) + avro.sized("a") for name in ("p0", "p1")]
    write("pumps.zip", zipped({"pumps.avro": avro.file(fields, rows)}))
    project.view(source={"path": "../pumps.zip"})
    project.deploy()
    assert project.counts() == (2, 0)
