"""Files that keyproof doesn't read are named, with a way that works."""

import io
import re
import shlex
import subprocess
import tarfile
import warnings

import pyarrow
import pyarrow.feather
import pyarrow.ipc
import pyarrow.orc
import pytest

TABLE = pyarrow.table({"id": [1, 2, 1]})


def write_stream(table, path):
    with pyarrow.ipc.new_stream(path, table.schema) as writer:
        writer.write_table(table)


def write_ipc(table, path):
    with pyarrow.ipc.new_file(path, table.schema) as writer:
        writer.write_table(table)


def write_first_feather(table, path):
    pyarrow.feather.write_feather(table, path, version=1)


WRITERS = {
    "ORC": ("orc", pyarrow.orc.write_table),
    "Feather (Arrow IPC)": ("feather", write_ipc),
    "Feather 1": ("feather", write_first_feather),
    "an Arrow IPC stream": ("arrow", write_stream),
}


@pytest.mark.parametrize("title", WRITERS)
def test_columnar_formats(keyproof, write, tmp_path, monkeypatch, title):
    warnings.simplefilter("ignore")
    ending, write_table = WRITERS[title]
    write_table(TABLE, str(tmp_path / "source"))
    content = (tmp_path / "source").read_bytes()
    monkeypatch.chdir(tmp_path)
    write("mixed/a.csv", "id\n5\n")
    for path in [f"t.{ending}", "t.csv", "t.parquet", "t.avro", "d/000000_0", "mixed/part-1"]:
        write(path, content)
        run = keyproof.check(path.partition("/")[0], "--unique=id")
        assert run.status == 2
        assert f"{path} is {title}, which keyproof doesn't read" in run.stderr
        (way,) = re.findall(r"keyproof\.check\((.*), unique=\.\.\.\)", run.stderr)
        assert pyarrow.table(eval(way)).to_pydict() == TABLE.to_pydict()
    assert f"standard input is {title}," in keyproof.check("-", "--unique=id", stdin=content).stderr
    assert keyproof.check("mixed", "--unique=id", "--exclude=part-1").status == 0


@pytest.mark.parametrize("text", ["ORCID\n1\nORC\n", "ORC\nORCA", "FEA1\nFEA1", "BZh9,a\n1,2\n"])
def test_text_that_starts_as_another_format_does(keyproof, text):
    field = re.match(r"\w+", text)[0]
    assert keyproof.check("-", "--unique", field, stdin=text).status == 0


@pytest.mark.parametrize(
    ("name", "mode", "layout"),
    [
        ("my export.tar", "w", tarfile.GNU_FORMAT),
        ("t.tar.gz", "w:gz", tarfile.PAX_FORMAT),
        ("t.csv.gz", "w:gz", tarfile.GNU_FORMAT),
        ("export", "w", tarfile.PAX_FORMAT),
    ],
)
def test_tar(keyproof, tmp_path, name, mode, layout):
    with tarfile.open(tmp_path / name, mode, format=layout) as archive:
        member = tarfile.TarInfo("d/a.csv")
        member.size = 7
        archive.addfile(member, io.BytesIO(b"id\n1\n1\n"))
    run = keyproof.check(name, "--unique=id")
    assert f"{name} is a tar archive" in run.stderr
    subprocess.run(shlex.split(run.stderr.split("`")[1]), cwd=tmp_path, check=True)
    assert keyproof.check("d", "--unique=id").status == 1


@pytest.mark.parametrize(
    ("ending", "start", "title"),
    [
        ("7z", b"7z\xbc\xaf\x27\x1c", "a 7z archive"),
        ("rar", b"Rar!\x1a\x07\1\0", "a RAR archive"),
        ("csv.lz4", b"\x04\x22\x4d\x18", "packed with LZ4"),
    ],
)
def test_other_archives(keyproof, write, ending, start, title):
    for name, content in [(f"t.{ending}", b"?"), ("t.csv", start)]:
        write(name, content)
        assert f"{name} is {title}, which" in keyproof.check(name, "--unique=id").stderr
