"""Which files are a table, and what happens when one of them may be missed."""

import gzip
import json

import pytest


@pytest.mark.parametrize("pattern", ["d/{2024,2025}.csv", "d/{2024,2025}*", "{d,2025}/**/*.csv"])
def test_each_alternative_of_a_pattern_must_match(keyproof, write, pattern):
    write("d/2024.csv", "id\n1\n")
    run = keyproof.check(pattern, "--unique=id")
    assert run.status == 2
    assert "2025" in run.stderr
    assert "2024" not in run.stderr


def test_too_many_alternatives_are_refused(keyproof):
    assert "10,000 alternatives" in keyproof.check("{a,b}" * 40, "--unique=id").stderr


@pytest.fixture(params=["csv", "jsonl", "parquet"])
def table(request, write, write_parquet):
    """table(stem, **columns): a file of one row."""

    def write_table(stem, **row):
        name = f"{stem}.{request.param}"
        if request.param == "parquet":
            return write_parquet(name, {key: [value] for key, value in row.items()})
        as_csv = "\n".join(",".join(map(str, line)) for line in [row, row.values()])
        return write(name, json.dumps(row) if request.param == "jsonl" else as_csv)

    return write_table


@pytest.mark.parametrize("check", [["--unique=id"], ["--unique=v", "--filter=id > 0"]])
def test_a_file_without_a_column_that_is_read_is_an_error(keyproof, table, check):
    table("d/a", id=1, v="a")
    lacking = table("d/b", order_id=1, v="a")
    run = keyproof.check("d", *check)
    assert run.only["result"] == "error"
    assert lacking.name in run.only["message"]
    assert keyproof.check("d", *check, "--allow-missing-columns").status == 0
    assert keyproof.check("d", "--not-null=v").status == 0
    assert keyproof.check("d", "--not-null=id").status == 1


def test_a_file_with_no_rows_or_only_nulls_lacks_nothing(keyproof, write, write_parquet):
    write("j/a.jsonl", '{"k": {"id": 1}}\n{}')
    write("j/b.jsonl", '{"k": {"id": null}}')
    write("j/c.jsonl", '{"k": null}')
    write("j/d.jsonl", "")
    assert keyproof.check("j", "--unique=k.id", "--nulls=skip-any").status == 0
    write("j/e.jsonl", '{"k": {"other": 1}}')
    assert "e.jsonl has no" in keyproof.check("j", "--unique=k.id", "--nulls=skip-any").stderr
    write_parquet("p/a.parquet", {"id": [1]})
    write_parquet("p/b.parquet", {"v": []})
    assert keyproof.check("p", "--unique=id").status == 0


def test_a_file_outside_the_partitions_lacks_their_column(keyproof, table):
    table("d/day=1/a", id=1)
    table("d/b", id=1)
    assert "--allow-missing-columns" in keyproof.check("d", "--unique=id,day").stderr


@pytest.mark.parametrize(
    "name",
    [
        "a.csv.1",
        "a.csv.bak",
        "more.txt",
        "part-00001",
        "_old.csv",
        "_old/a.csv",
        "b.gz",
        "b.csv.done",
        "_old/a.csv.1",
        "_b.csv.1",
        "_tmp_orders/b.csv",
        "changes",
    ],
)
def test_a_file_that_looks_like_data_is_tried_too(keyproof, write, name):
    pack = gzip.compress if name.endswith(".gz") else bytes
    write("d/a.csv", "id,v\n1,a\n")
    write(f"d/{name}", pack(b"id,v\n2,a\n"))
    run = keyproof.check("d", "--unique=id", "--unique=v")
    assert [check["result"] for check in run.checks] == ["passed", "error"]
    assert f"d/{name} was left out" in run.checks[1]["message"]
    run = keyproof.check("d", "--unique=v", "--exclude", name.split("/")[0])
    assert (run.status, run.report["warnings"]) == (0, [])


@pytest.mark.parametrize(
    ("name", "content"),
    [("b.csv.lz4", b"\4\x22M\x18\0"), ("xab", "1,b\n2,c\n"), ("b.orc", "ORC\0")],
)
def test_data_that_cannot_be_read_is_an_error(keyproof, write, name, content):
    write("d/a.csv", "id,v\n1,a\n")
    write(f"d/{name}", content)
    assert f"--exclude 'd/{name}'" in keyproof.check("d", "--unique=id").stderr


def test_the_advised_exclude_leaves_out_just_that_file(keyproof, write):
    for name in ["b[1].csv", "_old/b[1].csv"]:
        write(f"d/{name}", "id\n1\n")
    pattern = keyproof.check("d", "--unique=id").stderr.split("--exclude '")[1].split("'")[0]
    assert keyproof.check("d", "--unique=id", "--exclude", pattern).only["records"] == 1


def test_companions_are_no_data(keyproof, write):
    write("d/a.csv", "id,v\n1,a\n")
    for name in ["README", "a.csv.md5", "x_$folder$", "_metadata", ".old/a.csv", "_tmp.1/a.csv"]:
        write(f"d/{name}", "id,v\n1,a\n")
    others = {
        "notes.txt": "These are the orders of March, as Ann sent them.\nAsk her, not me, why.\n",
        "VERSION": "3\n",
        "b.csv.tmp": "",
        "load.js": "let a=1;\nlet b=2;\n",
        "load.sql": "select\n  id,\n  v\nfrom t\n",
        "schema.avsc": '{"fields": [{"name": "id"}]}',
        "a.csv.xxh": "abc a.csv\n",
        "_meta.json": "{}",
    }
    for name, content in others.items():
        write(f"d/{name}", content)
    run = keyproof.check("d", "--unique=id")
    assert (run.status, run.report["warnings"]) == (0, [])


@pytest.mark.parametrize("form", ["jsonl", "parquet"])
def test_a_member_that_a_filter_names_must_be_in_each_file(keyproof, write, write_parquet, form):
    for name, member in [("a", "status"), ("b", "state")]:
        if form == "jsonl":
            write(f"d/{name}.jsonl", json.dumps({"id": 1, "u": {member: "x", "n": name}}))
        else:
            write_parquet(f"d/{name}.parquet", {"id": [1], "u": [{member: "x", "n": name}]})
    options = ["d", "--unique=id", "--filter=u.status = 'x'"]
    assert "no column 'u.status'" in keyproof.check(*options).stderr
    assert keyproof.check(*options, "--allow-missing-columns").status == 0
    assert keyproof.check("d", "--unique=id", "--filter=u.n = 'a'").status == 0


@pytest.mark.parametrize(
    "data", [["old"], ["old/*"], ["old/**/*.csv"], ["old/a.csv", "old/old/b.csv", "old/x.csv"]]
)
def test_exclude_takes_names_and_folders_below_the_data(keyproof, write, data):
    for name in ["a.csv", "old/b.csv", "x.csv"]:
        write(f"old/{name}", "id\n1\n")
    folder = "old/b.csv" if len(data) > 1 else "old"
    run = keyproof.check(*data, "--unique=id", "--exclude", folder, "--exclude={x,y}.*")
    assert (run.status, run.only["records"]) == (0, 1)
    assert "--exclude" in keyproof.check(*data, "--unique=id", "--exclude=*").stderr


@pytest.mark.parametrize("pattern", ["d/*/*.csv", "d/*", "d/**/*.csv", "*/*/a.csv", "d/*/**"])
def test_a_pattern_keeps_out_of_scratch_folders(keyproof, write, pattern):
    write("d/x/a.csv", "id\n1\n")
    write("d/_temporary/a.csv", "id\n1\n")
    assert keyproof.check(pattern, "--unique=id").only["records"] == 1
    assert keyproof.check("d/_temporary/*.csv", "--unique=id").only["records"] == 1


def log(*names):
    entries = [{"path": f"s3a://lake/elsewhere/{name}", "action": "add"} for name in names]
    return "\n".join(["v1", *map(json.dumps, entries)])


@pytest.mark.parametrize(
    ("data", "rows"), [("out", 3), (".", 3), ("out/*/*.csv", 3), ("out/day=a b", 2)]
)
def test_a_stream_s_log_says_which_files_count(keyproof, write, data, rows):
    for key, name in enumerate(["day=a b/0.csv", "day=a b/1.csv", "day=c/0.csv"]):
        write(f"out/{name}", f"id\n{key}\n")
    write("out/day=c/1.csv", "id\n0\n")
    write("out/_spark_metadata/8", log("day=c/1.csv"))
    write("out/_spark_metadata/9.compact", log("day=a%20b/0.csv", "day=c/0.csv"))
    write("out/_spark_metadata/10", log("day=a%20b/1.csv"))
    write("out/_spark_metadata/.11.tmp", log("day=c/1.csv"))
    run = keyproof.check(data, "--unique=id")
    assert (run.status, run.only["records"]) == (0, rows)


@pytest.mark.parametrize(
    ("batch", "content", "words"),
    [
        ("1", log("b.csv"), "b.csv, which is missing"),
        ("2", log(), "_spark_metadata/1"),
        ("1", "v2\n", "version 1"),
        ("1", log("a.csv")[:-5], "adds no file"),
    ],
)
def test_a_stream_that_is_not_whole_is_an_error(keyproof, write, batch, content, words):
    write("out/a.csv", "id\n1\n")
    write("out/_spark_metadata/0", log("a.csv"))
    write(f"out/_spark_metadata/{batch}", content)
    for data in ["out", "out/*.csv"]:
        run = keyproof.check(data, "--unique=id")
        assert run.status == 2
        assert words in run.stderr
