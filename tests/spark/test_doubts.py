"""Input with two readings, and the options that settle them, get the local engine's verdicts."""

import json

import pyarrow as pa
import pytest

pytestmark = pytest.mark.spark

STRAY = 'id\ttitle\n1\t"Untitled\n2\tLamp\n{}\tDesk\n4\tShelf 30"\n'


def on(field, rule="unique", **more):
    return {"rule": rule, "fields": [field]} | more


UNIQUE, NOT_NULL = on("id"), on("id", "notNull")


@pytest.fixture
def verify(keyproof, write, connect_url):
    """Takes, by path: its text or None, the container's other keys, and (check, verdict)s."""

    def run(cases, address=""):
        for path, (content, _, _) in cases.items():
            if content is not None:
                write(path, content)
        checks = [
            check | {"container": path, "name": f"{path} {number}"}
            for path, (_, _, verdicts) in cases.items()
            for number, (check, _) in enumerate(verdicts)
        ]
        verdicts = [verdict for case in cases.values() for _, verdict in case[2]]
        runs = []
        for start, place in [("", []), (address, ["--remote", connect_url])]:
            containers = {path: {"path": start + path} | case[1] for path, case in cases.items()}
            write("checks.json", json.dumps({"containers": containers, "checks": checks}))
            runs.append(keyproof.check("-c", "checks.json", "--examples=0", *place).checks)
            found = [(check["name"], check["result"]) for check in runs[-1]]
            assert found == [(c["name"], v) for c, v in zip(checks, verdicts, strict=True)], [
                check["message"] for check in runs[-1]
            ]
        assert [check["records"] for check in runs[0]] == [check["records"] for check in runs[1]]
        return [[check["message"] for check in run] for run in runs]

    return run


def test_csv_with_two_readings(verify):
    local, spark = verify(
        {
            "above.csv": ("1,a\nid,v\n1,c\n", {}, [(UNIQUE, "error"), (on("v"), "passed")]),
            "name.csv": ("id\n1;a\n1;b\n", {}, [(UNIQUE, "error"), (NOT_NULL, "passed")]),
            "stray.tsv": (STRAY.format(2), {}, [(UNIQUE, "error"), (on("title"), "passed")]),
            "marks.csv": (
                'id,v\n1,"a\nb"\n\\N,null\n',
                {},
                [(NOT_NULL, "error"), (on("v", "notNull"), "error"), (UNIQUE, "passed")],
            ),
            "renamed.csv": ("id,v\n1,a\nw,id\nb,1\n", {}, [(UNIQUE, "error")]),
            "dittos.csv": ('id,v,w\n2,"a, b","\n2,c,"\n', {}, [(UNIQUE, "error")]),
            "words.csv": ("id,kind\nann,x\nbob,id\n", {}, [(UNIQUE, "passed")]),
            "streets.csv": (
                'id,v\n1,"5 Main St\nSalem, OR"\n2,"9 Oak\nSalem, OR"\n',
                {},
                [(UNIQUE, "passed")],
            ),
            "joined.csv": ('id,v\n1,a\n\ufeff"V","ID"\nb,1\n', {}, [(UNIQUE, "error")]),
            "tail.csv": (
                "id\n" + "".join(f"{n}\n" for n in range(99)) + "\n",
                {},
                [(NOT_NULL, "error")],
            ),
            "padded.csv": (
                "v,id\na,1\n\ufeffa,1\x1a\0\0",
                {},
                [(UNIQUE, "failed"), (on("v"), "failed")],
            ),
        }
    )
    assert spark == local


def test_csv_options(verify):
    options = {"delimiter": "::", "comment": "#", "pad_short_rows": True}
    rows = 'id::v\n#1::"\n1::"a::b"\n2\n3::a:b\n'
    verdicts = [(UNIQUE, "passed"), (on("v", "notNull"), "failed")]
    verify(
        {
            "a.csv": ("# title\n" * 99 + rows, options, verdicts),
            "b.csv": (rows + 'Total "3"::x::y\r\n1\r\n\n', options | {"skip_footer": 2}, verdicts),
        }
    )


def test_files_that_lack_a_column(verify, write, write_parquet):
    write("csv/a.csv", "id,v\n1,a\n")
    write("csv/b.csv", "ident,v\n1,b\n")
    write("json/a.jsonl", '{"id": 1, "v": 1}\n{"id": 2}\n')
    write("json/b.jsonl", '{"ident": 1, "v": null}\n')
    write_parquet("parquet/day=1/a.parquet", {"id": [1], "v": [1]})
    write_parquet("parquet/day=01/b.parquet", {"ident": [1], "v": pa.array([None], pa.int64())})
    local, spark = verify(
        {
            "csv": (None, {}, [(UNIQUE, "error")]),
            "csv/": (None, {"allow_missing_columns": True}, [(UNIQUE, "passed")]),
            "json": (None, {}, [(UNIQUE, "error"), (on("v", nulls="skip-any"), "passed")]),
            "parquet": (None, {}, [(UNIQUE, "error"), (on("v"), "passed"), (on("day"), "error")]),
        }
    )
    assert spark == local


def test_json_whose_records_may_be_elsewhere(verify, keyproof, write, connect_url):
    wrapper = '{"id": "export", "items": [{"id": 1}, {"id": 1}]}'
    verify(
        {
            "wrapper.json": (wrapper, {}, [(UNIQUE, "error")]),
            "lists.json": ('{"id": [1, 1]}', {}, [(UNIQUE, "error")]),
            "record.json": (wrapper, {"records": "."}, [(UNIQUE, "passed")]),
        }
    )
    write("a.jsonl", '{"id": 9007199254740993}\n{"id": 9.007199254740993e15}')
    assert (
        "may have rounded"
        in keyproof.check("a.jsonl", "--unique=id", "--remote", connect_url).stderr
    )
    write("pandas.json", '{"id": {"0": 1, "1": 1}}')
    for arguments in [["pandas.json"], ["wrapper.json", "--records=items"]]:
        run = keyproof.check(*arguments, "--unique=id", "--remote", connect_url)
        assert (run.status, "which Spark can't read" in run.stderr) == (2, True)


def test_addresses_are_listed_as_a_disk_is(verify, write, tmp_path):
    for folder, other in [
        ("unnamed", "a.csv.1"),
        ("file", "_old.csv"),
        ("folder", "_old/a.csv"),
        ("scratch", "_temporary/0/a.csv"),
        ("stream", "failed.csv"),
    ]:
        write(f"{folder}/a.csv", "id\n1\n")
        write(f"{folder}/{other}", "id\n1\n")
    entry = {"path": (tmp_path / "stream/a.csv").as_uri(), "size": 5, "action": "add"}
    entry |= {"isDir": False, "modificationTime": 1, "blockReplication": 1, "blockSize": 4096}
    write("stream/_spark_metadata/0", f"v1\n{json.dumps(entry)}")
    verify(
        {
            "unnamed": (None, {}, [(UNIQUE, "error")]),
            "unnamed/": (None, {"exclude": ["*.1"]}, [(UNIQUE, "passed")]),
            "file": (None, {}, [(UNIQUE, "error")]),
            "folder": (None, {}, [(UNIQUE, "error")]),
            "scratch/*": (None, {}, [(UNIQUE, "passed")]),
            "scratch/{a,b}.csv": (None, {}, [(UNIQUE, "error")]),
            "stream": (None, {}, [(UNIQUE, "passed")]),
        },
        address=f"{tmp_path.as_uri()}/",
    )


def test_examples_follow_the_trial_of_another_reading(keyproof, write, connect_url):
    write("a.csv", "id,v\n\\N,a\n1,a\n")
    run = keyproof.check("a.csv", "--unique=id", "--unique=v", "--remote", connect_url)
    assert (run.status, run.checks[1]["groups"][0]["differing_fields"]) == (1, ["id"])
