"""JSON whose records are not at the top."""

import json
import random

import pytest

ROWS = [{"id": 1, "sku": "a"}, {"id": 2, "sku": 'b"]}'}, {"id": 1, "sku": "a"}]


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize(
    ("document", "options"),
    [
        ({"count": 3, "items": ROWS, "next": None}, []),
        ({"links": [{"rel": "self"}], "data": {"é": ROWS}}, []),
        ([{"items": ROWS}], []),
        ({"a": {"n": 3, "id": [1, 2, 1], "sku": list("aba")}}, ["--records=a.*"]),
        ({"id": "export", "items": ROWS}, []),
        ({"a": ROWS[:1], "b": ROWS}, ["--records=b"]),
        ({"a.b": {"C": ROWS}}, ["--records=a.b.c"]),
        ({"pages": [{"rows": ROWS[:1]}, {"rows": []}, {"rows": [ROWS[1:]]}]}, []),
        ({"items": [row | {"parts": ROWS} for row in ROWS]}, []),
        ({key: {str(n): row[key] for n, row in enumerate(ROWS)} for key in ROWS[0]}, []),
        ({key: [row[key] for row in ROWS] for key in ROWS[0]}, ["--records=*"]),
    ],
)
def test_records_are_found(keyproof, write, document, options, indent):
    write("t.json", "\ufeff" + json.dumps(document, indent=indent))
    result = keyproof.check("t.json", "--unique=id,sku", *options).only
    assert (result["records"], result["anomalous_records"]) == (3, 2)
    assert [row["row"] for row in result["groups"][0]["rows"]] == [1, 3]


def test_records_keep_their_lines_across_documents_and_files(keyproof, write):
    write("d/a.json", '{"items":\r\n[{"id":\n1},\n\n{"id": 2}]}\n{"items": [\n{"id": 1}]}')
    write("d/b.json", '{"items": []}')
    write("d/c.json", '{"items": [{"id": 1}]}')
    (group,) = keyproof.check("d", "--unique=id", "--records=items").only["groups"]
    assert [(row["file"], row["line"]) for row in group["rows"]] == [
        ("d/a.json", 2),
        ("d/a.json", 7),
        ("d/c.json", 1),
    ]


def test_the_items_of_many_records_are_not_the_records(keyproof, write):
    write("t.jsonl", '{"id": 1, "items": [{"id": 7}, {"id": 7}]}\n{"id": 2, "items": []}\n')
    run = keyproof.check("t.jsonl", "--unique=id")
    assert (run.status, run.only["records"]) == (0, 2)


@pytest.mark.parametrize(
    ("content", "options", "words"),
    [
        ('{"a": [{"id": 1}], "b": [{"id": 1}]}', [], "both a and b"),
        ('{"a": [{"id": 1}]}\n{"b": [{"id": 1}]}', ["--records=a"], "line 2"),
        ('{"a": [{"id": 1}, 7]}', ["--records=a"], "neither an object nor"),
        ('{"a": [{"id": 1}', ["--records=a"], "never closed"),
        ('{"a": [{"id": 1}]', [], "never closed"),
        ('{"a": [{"id": 1} {"id": 2}]}', ["--records=a"], "not valid JSON"),
        ('{"a": [{"id": 1, oops}]}', ["--records=a"], "not valid JSON"),
        ('{"id": {"0": 1, "1": 2}, "v": {"1": 1, "0": 2}}', [], "same rows in the same order"),
        ('{"id": [1, 2], "v": [1]}', ["--records=*"], "same rows in the same order"),
    ],
)
def test_what_cannot_be_read_is_refused(keyproof, write, content, options, words):
    write("t.json", content)
    run = keyproof.check("t.json", "--unique=id", *options)
    assert run.status == 2
    assert words in run.stderr


@pytest.mark.parametrize("by_column", [False, True])
def test_a_large_document_reads_as_its_lines_do(keyproof, write, by_column):
    chance = random.Random(1)
    notes = ["", "\\", '"', "é\n", {"a": ["}"]}, None, 1.5]
    rows = [{"id": chance.randrange(10**6), "note": chance.choice(notes)} for _ in range(20_000)]
    columns = {key: dict(enumerate(row[key] for row in rows)) for key in rows[0]}
    write("t.json", json.dumps(columns if by_column else {"data": rows}, indent=1))
    write("t.jsonl", "\n".join(map(json.dumps, rows)))
    found = [
        [
            (check["records"], check["anomalous_records"])
            for check in keyproof.check(name, "--unique=id", "--primary-key=id,note").checks
        ]
        for name in ["t.json", "t.jsonl"]
    ]
    assert found[0] == found[1]
    assert found[0][0][1] > 0
