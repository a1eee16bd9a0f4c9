"""Input with two readings passes only when the check holds under both."""

import gzip
import json

import pytest

STRAY = 'id\ttitle\n1\t"Untitled\n2\tLamp\n{}\tDesk\n4\tShelf 30"\n'
WRAPPED = '{"id": "export", "items": [{"id": 1}, {"id": 2}, {"id": %d}]}'

# The file, a check that only the first reading keeps, the option that picks that reading, and a
# like file for which both do.
DOUBTS = {
    "row above": ("t.csv", "1,a\nid,v\n1,c\n", "--unique=id", "--skip=1", "2,a\nid,v\n1,c\n"),
    "null above": ("t.csv", "1,\nid,v\n2,c\n", "--not-null=v", "--skip=1", "1,a\nid,v\n2,c\n"),
    "sparse above": (
        "t.csv",
        "ann,,\nname,v,w\nann,a,b\n",
        "--unique=name",
        "--skip=1",
        "Staff,,\nname,v,w\nann,a,b\n",
    ),
    "value as header": (
        "t.csv",
        "code\nID\nNY\n",
        "--unique=id",
        "--skip=1",
        "All codes\nID\nNY\n",
    ),
    "title as header": (
        "t.csv",
        "Sorted by,id\nid,v\n1,a\n1,b\n",
        "--unique=id",
        "--skip=0",
        "Sorted by,id\nid,v\n1,a\n2,b\n",
    ),
    "one name": ("t.csv", "id\n1;a\n1;b\n", "--unique=id", "--delimiter=,", "id\n1;a\n2;a\n"),
    "row names": ("t.txt", "id\n1\ta\n2\ta\n", "--unique=id", "--delimiter=,", "id\n1\ta\n2\tb\n"),
    "stray quotes": ("t.tsv", STRAY.format(2), "--unique=id", '--quote="', STRAY.format(3)),
    "stray among commas": (
        "t.csv",
        STRAY.format(2).replace("\t", ","),
        "--unique=id",
        '--quote="',
        STRAY.format(3).replace("\t", ","),
    ),
    "ditto": (
        "t.csv",
        'id,city,n\n1,Oslo,a\n2,",b\n1,",c\n',
        "--unique=id",
        '--quote="',
        'id,city,n\n1,Oslo,a\n2,",b\n3,",c\n',
    ),
    "\\N": ("t.csv", "id,v\n\\N,a\n", "--not-null=id", "--null=", "id,v\n1,\\N\n"),
    "NULL": ("t.csv", "id,v\nNULL,a\n", "--not-null=id", "--null=", "id,v\nNull,a\n"),
    "null": ("t.csv", "id,v\nnull,a\n", "--not-null=id", "--null=", "id,v\nNA,a\n"),
    "NULL as a key": ("t.csv", "id,v\nNULL,a\n,b\n", "--unique=id", "--null=", "id,v\nNULL,a\n"),
    "blank tail": ("t.csv", "id\n1\n\n", "--not-null=id", "--skip-empty-rows", "id,v\n1,a\n\n"),
    "spaces": ("t.csv", "id\n \n1\n \n2\n", "--unique=id", "--skip-empty-rows", "id\n \n1\n"),
    "wrapper": ("t.json", WRAPPED % 1, "--unique=id", "--records=.", WRAPPED % 3),
    "lists": ("t.json", '{"id": [1, 1]}', "--unique=id", "--records=.", '{"id": [1, 2]}'),
    "labels": (
        "t.json",
        '{"id": {"a": 1, "b": 1}}',
        "--unique=id",
        "--records=.",
        '{"id": {"a": 1, "b": 2}}',
    ),
}


@pytest.mark.parametrize("doubt", DOUBTS)
def test_a_pass_under_one_reading_is_an_error(keyproof, write, doubt):
    name, content, check, option, sound = DOUBTS[doubt]
    write(name, content)
    run = keyproof.check(name, check)
    assert (run.status, run.only["result"], run.only["records"]) == (2, "error", None)
    assert name in run.only["message"]
    assert option.split("=")[0] in run.only["message"]
    assert keyproof.check(name, check, option).status == 0
    write(name, sound)
    assert keyproof.check(name, check).status == 0


@pytest.mark.parametrize("doubt", ["row above", "stray quotes", "\\N", "wrapper"])
def test_a_stream_is_tried_the_other_way_too(keyproof, doubt):
    name, content, check, _, sound = DOUBTS[doubt]
    form = "--input-format=" + ("json" if name.endswith("json") else "csv")
    assert "two readings" in keyproof.check("-", check, form, stdin=content).stderr
    assert keyproof.check("-", check, form, stdin=gzip.compress(sound.encode())).status == 0


def test_only_the_checks_in_doubt_end_in_error_and_a_failure_stays(keyproof, write):
    write("t.csv", "a,b,c\n\\N,1,\\N\nx,2,\n")
    run = keyproof.check("t.csv", "--not-null=a", "--not-null=b", "--not-null=c", "--unique=a")
    assert [check["result"] for check in run.checks] == ["error", "passed", "failed", "passed"]


@pytest.mark.parametrize("mark", ["\\N", "NULL", "null"])
def test_a_mark_in_a_filter_hides_no_row(keyproof, write, mark):
    write("t.csv", f"id,deleted\n1,{mark}\n1,{mark}\n")
    options = ["t.csv", "--unique=id", "--filter=deleted IS NULL"]
    assert keyproof.check(*options).status == 2
    assert keyproof.check(*options, f"--null={mark}").status == 1


def test_readings_are_tried_together(keyproof, write):
    write("t.tsv", 'id\tv\n1\t"a\n\\N\tb"\n')
    assert keyproof.check("t.tsv", "--not-null=id").status == 2


def test_a_baseline_lets_no_hidden_row_pass(keyproof, write):
    write("t.tsv", "id\ttitle\n1\ta\n1\tb\n")
    keyproof.check("t.tsv", "--unique=id", "--write-baseline=known.jsonl")
    for key, status in [(3, 0), (2, 2)]:
        write("t.tsv", STRAY.format(key) + "1\tb\n")
        assert keyproof.check("t.tsv", "--unique=id", "--baseline=known.jsonl").status == status


@pytest.mark.parametrize(
    "title",
    [
        "Orders\n\n",
        "Orders,,\n,,\n,,\n",
        "Exported,2026-01-31,\nBy,Ann,\n\n",
        "2026 Orders,,\n",
        "Exported,2026-01-31,\n",
        "# note\n" * 300,
        "# id, v, w\n#\n",
    ],
)
def test_a_real_title_is_no_doubt(keyproof, write, title):
    write("t.csv", title + "id,v,w\n1,a,x\n2,b,y\n")
    run = keyproof.check("t.csv", "--primary-key=id", "--primary-key=w", "--distinct-count=v=2")
    assert (run.status, run.checks[0]["records"]) == (0, 2)


@pytest.mark.parametrize(
    "content",
    [
        'All orders\n""\nid\na\nb\n',
        'id,address\n1,"5 Main St\nSalem, OR"\n2,"9 Oak Ave\nSalem, OR"\n',
        'id,note\n1,"x\n1,y"\n2,z\n',
        'id\tnote\n1\t"x\n1"\n2\t"x\n1"\n',
        'id\n"5 Main St\nSalem\nUSA"\n"9 Oak Ave\nSalem\nUSA"\n',
        "Report,Stock\nID,qty\nann,5\nbo,6\n",
        "Subscribers\nID\nann@example.com\nbo@example.com\n",
        "id,column\n1,id\n2,id\n",
    ],
)
def test_an_ordinary_file_is_no_doubt(keyproof, write, content):
    write("t.csv", content)
    run = keyproof.check("t.csv", "--primary-key=id")
    assert (run.status, run.checks[0]["records"]) == (0, 2)


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("header", ["v,id", '\ufeff"V","ID"', "\x1av,id"])
def test_a_joined_file_with_other_columns_is_found(keyproof, write, header, threads):
    rows = "".join(f"{number},a{number}\n" for number in range(50_000))
    write("t.csv", f"id,v\n{rows}{header}\nb,1\n")
    run = keyproof.check("t.csv", "--unique=id", "--threads", threads)
    assert run.status == 2
    assert "line 50002: this is either a row, or the header of another file" in run.stderr


NUMBERED = '{"id": {"0": 1, "1": 1}, "v": {"0": "a", "1": "b"}}'


@pytest.mark.parametrize(
    ("files", "options"),
    [
        ({"t.csv": "1,n/a\nid,v\n1,5\n2,6\n"}, []),
        ({"t.csv": "a3f,x\nid,v\n" + "".join(f"{n}ab,y\n" for n in range(9)) + "a3f,z\n"}, []),
        ({"t.csv": "1,NULL\nid,v\n2,5\n3,6\n"}, ["--not-null=v", "--null=NULL"]),
        ({"t.csv": ",a\nid,v\n1,b\n2,c\n"}, ["--not-null=id"]),
        ({"t.tsv": STRAY.format(2) + '5\t"a\nb"\n'}, []),
        ({"t.csv": STRAY.format(2).replace("\t", ",") + '5,"a, b"\n'}, []),
        ({"t.csv": 'id,v\n1,"Untitled\n2,Lamp\nA2,Desk\n2,Shelf 30"\n'}, []),
        ({"t.tsv": 'id\tv\n1\t"a\n#c\n2\tb\n2\tc"\n'}, ["--comment=#"]),
        ({"t.csv": 'id,name,city\n1,a,Oslo\n2,"Doe, J","\n2,c,"\n'}, []),
        ({"t.csv": 'id,city,v\n1,Oslo,a\n2," ,b\n2," ,c\n'}, []),
        ({"t.csv": "id,name\n1,a\n2,b\nfull_name,id\nc,1\n"}, []),
        ({"t.csv": "id,name,city\n1,a,x\nregion,id,name\nb,1,y\n"}, []),
        ({"t.json": NUMBERED + "\n" + NUMBERED.replace(": 1", ": 2")}, []),
        ({"a.json": '[{"id": 8}, {"id": 9}]', "b.json": NUMBERED}, []),
        ({"a.json": WRAPPED % 1, "b.json": '[{"id": 8}, {"id": 9}]'}, []),
        ({"t.json": '{"data": {"id": [1, 1]}}'}, ["--records=data"]),
        ({"t.json": '{"count": 2, "meta": {"v": 1}, "id": [1, 1]}'}, []),
        ({"t.json": '{"a": [{"id": 1, "v": 1}], "b": [{"id": 2}, {"id": 2}]}'}, ["--not-null=v"]),
        (
            {f"{n}.json": json.dumps({"id": 1, "a": [{"id": n, "v": 1}]}) for n in range(2)},
            ["--not-null=v"],
        ),
    ],
)
def test_no_hidden_row_passes(keyproof, write, files, options):
    for name, content in files.items():
        write(f"d/{name}", content)
    run = keyproof.check("d", "--unique=id", *options)
    assert run.status == 2
    assert "either" in run.stderr or "may be a row" in run.stderr


def test_a_repeated_header_matters_only_to_counts(keyproof, write):
    write("t.csv", 'id,v\n1,a\n\ufeff"id","v"\n2,b\n')
    counts = [f"--distinct-count=id {rule}" for rule in ["= 3", "< 4"]]
    run = keyproof.check("t.csv", "--primary-key=id", *counts)
    assert [check["result"] for check in run.checks] == ["passed", "passed", "error", "passed"]


@pytest.mark.parametrize(
    "content",
    [
        "id,v\n1,a\n\ufeff1,b\n",
        'id,v\n1,a\n\x1a\ufeff"1",b\n',
        "v,id\na,1\nb,1\x1a",
        "v,id\na,1\nb,1\x1a\r\n",
        "v,id\na,1\nb,1" + "\0" * 500,
        "id\n1\n1\n\x1a\x1a",
    ],
)
def test_seams_and_padding_are_no_part_of_a_key(keyproof, write, content):
    write("t.csv", content)
    result = keyproof.check("t.csv", "--unique=id").only
    assert (result["records"], result["groups"][0]["key"]) == (2, ["1"])


def test_a_workflow_does_not_pass_in_doubt(keyproof, project, write):
    (data,) = (keyproof.folder).glob("**/pumps.csv")
    data.write_text('externalId\tserial\na\t"x\nb\ty\nc\ty\nd\tz"\n')
    project.deploy()
    run = keyproof("run", "dq-Pump-uniqueness")
    assert run.status == 2
    assert "stray quotes" in run.stderr


def test_the_report_holds_only_the_first_reading(keyproof, write):
    write("t.json", WRAPPED % 3)
    run = keyproof.check("t.json", "--unique=id", "--failed-rows=bad.jsonl")
    assert (run.only["records"], run.report["warnings"]) == (1, [])
    assert [json.loads(line) for line in (keyproof.folder / "bad.jsonl").open()] == []
