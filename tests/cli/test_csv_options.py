"""Comments, short rows, footers and long separators."""

import random
from collections import Counter

import pyarrow as pa
import pytest


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ('# a,"b\nid,v\n1,a\n#\n# 1,"x\n2,b\n1,c\n#', ["--comment=#"]),
        ("// x\n" * 40 + "id\n1\n//1\n2\n1\n", ["--comment=//"]),
        ('id,v\n1,"a\n# b"\n2,b\n1,c\n', ["--comment=#"]),
        ("v,id,w\na,1\nb,2,x\nc,1\n", ["--pad-short-rows"]),
        ('id,v\n1,a\n2,b\n1,c\n\n"Total: 3\n\n', ["--skip-footer=2"]),
        ("id,v\r\n1,a\r\n2,b\r\n1,c\r\n1,3", ["--skip-footer=1"]),
        ('v::id\na:b::1\n"::"::2\n::1\n', ["--delimiter=::"]),
        ("v§id\né§1\n¨§2\n§1\n", ["--delimiter=§"]),
        ("v | id\na|b | 1\nb | 2\nc | 1\n", ["--delimiter= | "]),
    ],
)
def test_options_give_the_rows_of_a_clean_file(keyproof, write, content, options):
    write("t.csv", content)
    result = keyproof.check("t.csv", "--unique=id", *options).only
    assert (result["records"], result["anomalous_records"]) == (3, 2)


def test_the_cells_that_a_short_row_lacks_are_null(keyproof, write):
    write("t.csv", "id,v,w\n1\n2,b\n\n3,c,x\n")
    run = keyproof.check("t.csv", "--not-null=v", "--not-null=w", "--pad-short-rows")
    assert [check["anomalous_records"] for check in run.checks] == [1, 2]
    write("t.csv", "id,v\n1\n2,b,x\n")
    assert "too many cells" in keyproof.check("t.csv", "--unique=id", "--pad-short-rows").stderr


def test_the_options_are_keys_of_a_container(keyproof, write):
    write("d/a.csv", "id||v\n# x\n1\nTotal||1\n")
    write("d/b.csv", "v\nb\nend\n")
    write("d/a.csv.1", "id||v\n1\n")
    write("t.json", '{"id": 1, "a": [{"id": 1}, {"id": 2}]}')
    write(
        "k.yaml",
        """
containers:
  d: {path: d, delimiter: "||", comment: "#", pad_short_rows: true, skip_footer: 1,
      exclude: "*.1", allow_missing_columns: true}
  t: {path: t.json, records: a}
checks:
  - {rule: unique, container: d, fields: id}
  - {rule: unique, container: t, fields: id}
""",
    )
    run = keyproof.check("-c", "k.yaml")
    assert (run.status, [check["records"] for check in run.checks]) == (0, [2, 2])


@pytest.mark.parametrize(("seed", "separator"), list(enumerate([",", "::", "~|~", "¦"])))
def test_a_large_file_reads_as_it_was_written(keyproof, write, seed, separator):
    chance = random.Random(seed)
    notes = ["plain", "é", '"a ""b"""', f'"x\n# y{separator}"', '"\r\n"', '5" nail', None]
    lines, keys, places, line = [f"id{separator}note"], [], [], 2
    for _ in range(60_000):
        if chance.random() < 0.0001:
            lines.append(f'# 1{separator}"')
            line += 1
        key, note = str(chance.randrange(10**7)), chance.choice(notes)
        lines.append(key if note is None else key + separator + note)
        keys.append(key)
        places.append(line)
        line += 1 + (note or "").count("\n")
    write("t.csv", "\n".join([*lines, "1"]))

    options = ["--comment=#", "--pad-short-rows", "--skip-footer=1", f"--delimiter={separator}"]
    result = keyproof.check("t.csv", "--unique=id", *options).only
    repeats = sum(count for count in Counter(keys).values() if count > 1)
    assert (result["records"], result["anomalous_records"]) == (len(keys), repeats)
    for group in result["groups"]:
        wanted = [places[at] for at, key in enumerate(keys) if [key] == group["key"]]
        assert [row["line"] for row in group["rows"]] == wanted


@pytest.mark.parametrize(
    ("name", "start", "filler", "words"),
    [
        ("t.csv.zst", "", "a", "line 1: the row is longer"),
        ("t.csv.zst", "id,v\n1,a\n2,", "a", "line 3: the row is longer"),
        ("t.csv.zst", 'id,v\n1,"', "a\n", "line 2: the row is longer"),
        ("t.csv.zst", "id\n", " ", "line 2: the row is longer"),
        ("t.csv.zst", "id\n", "\0", "zeros"),
        ("t.csv.zst", "", " ", "blanks"),
        ("t.jsonl.zst", '{"id": [', "{},", "line 1: the row is longer"),
    ],
)
def test_an_endless_row_is_refused_before_it_is_all_unpacked(
    keyproof, write, name, start, filler, words
):
    """The file ends in damage, which would be the error if it were reached."""
    frames = [pa.compress(text.encode(), "zstd", asbytes=True) for text in [start, filler * 2**20]]
    write(name, frames[0] + frames[1] * 100 + b"damage")
    run = keyproof.check(name, "--unique=id", "--memory-limit=16MB")
    assert run.status == 2
    assert words in run.stderr


def test_a_file_that_packs_well_is_read(keyproof, write):
    write("t.csv.zst", pa.compress(b"id,v\n" + b'1,"%s\n"\n' % (b"a" * 999) * 30_000, "zstd"))
    run = keyproof.check("t.csv.zst", "--not-null=id", "--memory-limit=16MB")
    assert (run.status, run.only["records"]) == (0, 30_000)
