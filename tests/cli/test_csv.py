"""CSV files and their options, from the command line."""

import csv
import io
import random
from collections import Counter

import pytest

PEOPLE = "id,name\n1,Ana\n2,Zoë\n1,Bo\n"


def counts(run):
    return run.only["records"], run.only["anomalous_records"]


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (PEOPLE, []),
        (PEOPLE.rstrip(), []),
        ("\ufeff" + PEOPLE.replace("\n", "\r\n"), []),
        (PEOPLE.replace("\n", "\r"), []),
        (PEOPLE.replace("\n", "\n\n  \n"), []),
        (PEOPLE.replace("\n", ",\n"), []),
        ('"id","name"\n"1","A\n2,na"\n2,5" nail\n1,"B""o"\n', []),
        (PEOPLE.replace(",", ";"), ["--delimiter", ";"]),
        (PEOPLE.replace(",", "\t"), ["--delimiter", "\\t"]),
        *((PEOPLE.replace(",", separator), []) for separator in [";", "\t", "|", ", ", "; "]),
        ("sep=;\n" + PEOPLE.replace(",", ";"), []),
        ("Export\n\n" + PEOPLE, ["--skip", "2"]),
        (PEOPLE + ",\n,\n", ["--skip-empty-rows"]),
        (PEOPLE.replace("Ana", "'A,na'"), ["--quote", "'"]),
        (PEOPLE.replace("Ana", '"Ana'), ["--quote", ""]),
        (PEOPLE.replace("Ana", r'"A\",na"'), ["--escape", "\\"]),
        (PEOPLE.encode("latin-1"), ["--encoding", "latin1"]),
        (PEOPLE.encode("utf-16"), ["--encoding", "utf-16"]),
    ],
)
def test_spelling_does_not_change_the_answer(keyproof, write, content, options):
    write("t.csv", content)
    run = keyproof.check("t.csv", "--unique", "id", *options)
    assert (run.status, counts(run), run.report["warnings"]) == (1, (3, 2), [])


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", ["empty"]),
        (PEOPLE + "3,a,b\n", ["line 5", "too many cells"]),
        (PEOPLE + "3\n", ["line 5", "too few cells"]),
        (PEOPLE + '3,"a\n4,b\n', ["line 5", "never closed"]),
        (PEOPLE + '3,"a\\"b"\n', ["line 5", "--escape"]),
        (PEOPLE.encode("latin-1"), ["line 3", "--encoding"]),
        (PEOPLE.encode("utf-16"), ["--encoding"]),
        ("id,name\n" + "1,a,\n" * 30 + "2,Smith, Jo\n", ["line 32", "last separator"]),
        ("kind,name\na,x\nid,y\n1,z\n", ["no field 'id'"]),
        ("Title\n" * 20 + PEOPLE, ["no field 'id'"]),
        ("id" + ",x" * 100_000 + "\n", ["100,000 cells"]),
    ],
    ids=lambda value: str(value)[:40],
)
def test_bad_input_names_the_file_and_the_cause(keyproof, write, content, words):
    write("t.csv", content)
    run = keyproof.check("t.csv", "--unique", "id")
    assert run.status == 2
    assert [word for word in ["t.csv", *words] if word not in run.stderr] == []


@pytest.mark.parametrize(
    "title",
    ["Export\n", "Export,\n,\n\n", "Q1; final, by Ann\n", '"Open quote\n', "Zo\xeb\n", "T\n" * 19],
)
@pytest.mark.parametrize("separator", ",;")
def test_title_is_skipped_with_a_warning(keyproof, write, title, separator):
    write("t.csv", title.encode("latin-1") + PEOPLE.replace(",", separator).encode())
    run = keyproof.check("t.csv", "--unique", "ID")
    line = title.count("\n") + 1
    assert counts(run) == (3, 2)
    assert run.only["groups"][0]["rows"][0]["line"] == line + 1
    assert f"the header is on line {line}," in run.report["warnings"][0]
    assert keyproof.check("t.csv", "--unique", "id", "--skip", "0").status == 2


def test_each_file_has_its_own_dialect(keyproof, write):
    write("t/a.csv", PEOPLE)
    write("t/b.csv", "Export\nname;id\nCy;2\n")
    write("t/c.csv", "name\nid\nDi\n")
    assert counts(keyproof.check("t", "--unique", "id")) == (6, 6)


def test_keys_are_text_until_a_type_is_declared(keyproof, write):
    write("t.csv", "k\n007\n7\n7.0\n")
    assert counts(keyproof.check("t.csv", "--unique", "k")) == (3, 0)
    assert counts(keyproof.check("t.csv", "--unique", "k", "--type", "k=bigint")) == (3, 3)


def test_timestamps_compare_as_instants(keyproof, write):
    write("t.csv", "k\n2024-01-01T01:00+01:00\n2024-01-01\n2024-01-01 00:00:00.000000001\n")
    assert counts(keyproof.check("t.csv", "--unique", "k", "--type", "k=timestamp")) == (3, 2)


def test_a_value_of_another_type_is_an_error(keyproof, write):
    write("t.csv", "k\n7\n7.5\n")
    run = keyproof.check("t.csv", "--unique", "k", "--type", "k=int")
    assert run.status == 2
    assert "t.csv, line 3: the value '7.5' of the column 'k'" in run.stderr


def test_only_empty_cells_and_named_texts_are_null(keyproof, write):
    write("t.csv", 'k,v\n,1\n"",2\nNA,3\nnull,4\n')
    assert counts(keyproof.check("t.csv", "--not-null", "k")) == (4, 2)
    assert counts(keyproof.check("t.csv", "--not-null", "k", "--null", "NA")) == (4, 3)


@pytest.mark.parametrize("content", ["k,v\n1,1\n,\n2,2\n", "k\n1\n\n2\n"])
def test_an_empty_row_is_null_with_a_warning(keyproof, write, content):
    write("t.csv", content)
    run = keyproof.check("t.csv", "--not-null", "k")
    assert counts(run) == (3, 1)
    (warning,) = run.report["warnings"]
    assert "line 3" in warning
    assert "--skip-empty-rows" in warning


def test_no_header(keyproof, write):
    write("t.csv", "1,a\n2,a\n")
    assert counts(keyproof.check("t.csv", "--no-header", "--unique", "_c1")) == (2, 2)


@pytest.mark.parametrize("separator", ";\t|")
@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("Customer\n\nCustomer;Amount\nA;1\nA;2\n", ["--unique=Customer"]),
        ("Export\n1;a\n1;b\n", ["--unique=_c0", "--no-header"]),
        ("1;a\n1;b\n2;c;d\n", ["--unique=_c0", "--no-header"]),
        ("1;a\n1;b\n2\n", ["--unique=_c0", "--no-header"]),
    ],
)
def test_whole_rows_are_not_taken_for_keys(keyproof, write, content, options, separator):
    write("t.csv", content.replace(";", separator))
    run = keyproof.check("t.csv", *options)
    assert run.status == 2
    assert "could be a file of one column" in run.stderr
    assert keyproof.check("t.csv", *options, "--delimiter=,").status == 0


def test_folder_name_does_not_choose_the_separator(keyproof, write):
    write("t.tsv.d/a.csv", "id\n1,\n1\n")
    assert keyproof.check("t.tsv.d", "--unique=id").status == 2


def test_columns_match_across_files(keyproof, write):
    write("a.csv", "id,name\n1,Ana\n")
    write("b.tsv", "name\tID\nBo\t1\n")
    write("c.csv", "name\nCy\n")
    run = keyproof.check("a.csv", "b.tsv", "c.csv", "--primary-key", "id")
    assert [check["anomalous_records"] for check in run.checks] == [2, 1]
    assert any("'id' is missing from c.csv" in warning for warning in run.report["warnings"])


def test_standard_input_gives_examples_and_leaves_no_file(keyproof, tmp_path):
    run = keyproof.check("-", "--unique", "id", "--temp-dir", ".", stdin=PEOPLE)
    (group,) = run.only["groups"]
    assert [row["line"] for row in group["rows"]] == [2, 4]
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("threads", [1, 4])
def test_a_large_file_reads_as_python_wrote_it(keyproof, write, threads):
    chance = random.Random(threads)
    notes = ["plain", 'a "quote"', "x\n1,y\n2,z", "é,€", "long\n" * 20]
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["id", "note"])
    keys, places, line = [], [], 2
    for row in range(1, 60_001):
        key, note = f'k"{chance.randrange(10**7)}', chance.choice(notes)
        writer.writerow([key, note])
        keys.append(key)
        places.append((row, line))
        line += 1 + note.count("\n")
    write("t.csv", text.getvalue())

    run = keyproof.check("t.csv", "--unique", "id", "--threads", threads)
    assert counts(run) == (len(keys), sum(n for n in Counter(keys).values() if n > 1))
    assert len(run.only["groups"]) == 10
    for group in run.only["groups"]:
        shown = [(row["row"], row["line"]) for row in group["rows"]]
        assert shown == [places[i] for i, key in enumerate(keys) if [key] == group["key"]]
