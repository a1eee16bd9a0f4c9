"""What the HTML report shows, read from its elements."""

import base64
import hashlib
import json
import random
from collections import Counter
from html.parser import HTMLParser
from xml.etree import ElementTree

import hostile
import pytest


class Page(HTMLParser):
    """Builds a tree, and insists that every element is closed in order."""

    def __init__(self):
        super().__init__()
        self.tree = ElementTree.TreeBuilder()

    def handle_starttag(self, tag, attrs):
        self.tree.start(tag, dict(attrs))
        if tag == "meta":
            self.tree.end(tag)

    def handle_endtag(self, tag):
        assert self.tree.end(tag).tag == tag

    def handle_data(self, data):
        self.tree.data(data)


@pytest.fixture
def html(keyproof):
    def run_and_parse(*arguments):
        source = keyproof(*arguments, "--format", "html").stdout
        assert all(line.isprintable() for line in source.split("\n"))
        page = Page()
        page.feed(source)
        return page.tree.close()

    return run_and_parse


@pytest.fixture
def group_of(html, write_parquet):
    """group_of(values): the group whose rows have these values in the column v."""

    def show(values):
        write_parquet("t.parquet", {"k": [1] * len(values), "v": values})
        return html("check", "t.parquet", "--unique", "k").find(".//article")

    return show


@pytest.fixture(autouse=True)
def table(write):
    write("t.csv", "id,email,name,city\n1,a@x,Ann,Oslo\n2,a@x,Ann,Oslo\n3,a@x,Anne,Oslo\n4,,Cy,\n")


def text(node):
    return "".join(node.itertext()).replace("\xa0", " ").strip()


def texts(node, path):
    return [text(found) for found in node.findall(f".//{path}")]


def grid(node, kind="rows"):
    """A table's cells, with a star after those that are marked."""
    rows = node.find(f".//table[@class='{kind}']").iter("tr")
    return [[text(cell) + "*" * len(cell.findall("mark")) for cell in row] for row in rows]


def terms(node, kind):
    return {text(name): text(value) for name, value in node.find(f".//dl[@class='{kind}']")}


def test_the_page_loads_nothing_and_allows_only_its_own_style(html):
    page = html("check", "t.csv", "--unique", "email", "--not-null", "city")
    style = page.findtext("head/style")
    digest = base64.b64encode(hashlib.sha256(style.encode()).digest()).decode()
    assert page.find("head/meta[@http-equiv='Content-Security-Policy']").get("content") == (
        f"default-src 'none'; style-src 'sha256-{digest}'; base-uri 'none'; form-action 'none'"
    )
    assert "url(" not in style
    assert not {name for node in page.iter() for name in node.attrib} & {"src", "style"}
    links = [node.get("href") for node in page.findall(".//*[@href]")]
    assert links == [f"#{section.get('id')}" for section in page.iter("section")]


def test_every_verdict_is_in_words(html, write):
    checks = [
        {"fields": ["id"]},
        {"fields": ["email"]},
        {"fields": ["name"], "severity": "warning"},
        {"fields": ["city"], "filter": "id > 9"},
        {"fields": ["emial"]},
    ]
    write("c.json", json.dumps([check | {"rule": "unique"} for check in checks]))
    page = html("check", "t.csv", "-c", "c.json")
    assert texts(page, "h2/b") == ["PASS", "FAIL", "WARN", "EMPTY", "ERROR"]
    assert texts(page, "nav//b") == texts(page, "h2/b")
    assert texts(page, "h1") == ["1 of 5 checks could not run"]
    assert "'unique:city' had no records" in text(page.find("body/main/p"))
    broken = page.findall(".//section")[-1]
    assert "did you mean 'email'" in text(broken)
    assert broken.find("dl[@class='counts']") is None


@pytest.mark.parametrize(
    ("flags", "headline"),
    [
        ("--unique id", "The check passed"),
        ("--primary-key id", "Both checks passed"),
        ("--primary-key id --not-null name", "All 3 checks passed"),
        ("--unique id --unique email", "1 of 2 checks failed"),
        ("--unique id --filter id>9", "The check had no records"),
    ],
)
def test_the_headline(html, flags, headline):
    page = html("check", "t.csv", *flags.split())
    assert texts(page, "h1") == [headline]
    assert texts(page, "title") == [f"{headline} – keyproof report on t"]


def test_an_error_of_the_run_is_no_pass(html):
    page = html("check", "t.csv", "--unique", "id", "--failed-rows", "gone/rows.csv")
    assert texts(page, "h1") == ["The run ended in an error"]
    assert texts(page, "main/p")[0].startswith("Error: can't write gone/rows.csv")


def test_settings_and_counts(html):
    flags = "--coverage 0.5 --nulls skip-any --normalize nfc,trim --filter id>1"
    page = html("check", "t.csv", "--unique", "email", "--distinct-count", "id<2", *flags.split())
    unique, distinct = page.iter("section")
    assert terms(unique, "settings") == {
        "Rule": "Unique",
        "Field": "email",
        "Data": "t.csv",
        "Filter": "id>1",
        "Coverage": "0.5",
        "Skips": "keys with any NULL",
        "Normalize": "trim, nfc",
    }
    assert terms(unique, "counts") == {
        "Records": "2",
        "Sharing a key": "2",
        "Duplicate groups": "1",
    }
    assert terms(distinct, "counts") == {"Records": "3", "Distinct values": "3", "Wanted": "< 2"}


def test_a_group_stands_side_by_side(html):
    group = html("check", "t.csv", "--unique", "email").find(".//article")
    assert texts(group, "header/*") == ["email = a@x", "3 rows that differ in 2 columns"]
    assert grid(group) == [
        ["Column", "line 2", "line 3", "line 4"],
        ["id", "1", "2*", "3*"],
        ["name", "Ann", "Ann", "Anne*"],
    ]
    assert terms(group, "shared") == {"city": "Oslo"}


def test_many_rows_are_listed_and_the_rest_counted(group_of):
    group = group_of([0, 1] * 6)
    assert grid(group) == [["Row", "v"]] + [
        [f"row {n}", "0" if n % 2 else "1*"] for n in range(1, 11)
    ]
    assert texts(group, "p") == ["12 rows; those shown differ in 1 column", "… and 2 more rows"]


def test_identical_rows_name_their_files(html, write):
    write("d/a.csv", "k,v\n1,x\n")
    write("d/b.csv", "k,v\n1,x\n")
    group = html("check", "d", "--unique", "k").find(".//article")
    assert texts(group, "header/p") == ["2 rows, identical"]
    assert texts(group, "li") == ["d/a.csv line 2", "d/b.csv line 2"]


def test_nothing_looks_like_something_else(group_of):
    values = [None, "NULL", "", "empty", " a b ", "  ", "\n", "\\n", "a\u200b", "a\u3164"]
    cells = group_of(values).findall(".//td")
    assert [(text(c), texts(c, "i"), texts(c, "q"), texts(c, "kbd")) for c in cells] == [
        ("NULL", ["NULL"], [], []),
        ("NULL", [], ["NULL"], []),
        ("empty", ["empty"], [], []),
        ("empty", [], ["empty"], []),
        ("·a b·", [], [], ["·", "·"]),
        ("··", [], [], ["·", "·"]),
        ("\\n", [], [], ["\\n"]),
        ("\\n", [], [], []),
        ("a\\u200b", [], [], ["\\u200b"]),
        ("a\\u3164", [], [], ["\\u3164"]),
    ]


@pytest.mark.parametrize("length", [5, 70, 5000])
def test_long_cells_keep_what_differs(group_of, length):
    # These two characters share their first and last bytes.
    group = group_of(["東" * length + middle + "京" * length for middle in "\u4e01\u4e41"])
    assert texts(group, "u") == ["\u4e01", "\u4e41"]
    for shown in texts(group, "td//bdi"):
        assert len(shown) < 90
        assert set(shown) <= set("東京\u4e01\u4e41…")
    assert texts(group, "td//small") == [f"({length * 6 + 3:,} bytes)"] * (2 if length > 5 else 0)


def test_rows_that_fail_on_their_own(html, write):
    write("t.jsonl", '{"tags": [1, 1], "n": 1}\n{"tags": [1, 2], "n": null}\n')
    page = html("check", "t.jsonl", "--unique", "tags", "--elements", "--not-null", "n")
    elements, nulls = page.iter("section")
    assert grid(elements) == [["Row", "tags"], ["line 1", "[1,1]"]]
    assert terms(elements, "counts") == {"Records": "2", "With a repeated element": "1"}
    assert grid(nulls) == [["Row", "n"], ["line 2", "NULL"]]
    assert terms(nulls, "counts") == {"Records": "2", "With a NULL": "1"}


def test_nodes_go_by_their_iri(html, write):
    prefixes = "@prefix sh: <http://www.w3.org/ns/shacl#> . @prefix : <urn:x:> .\n"
    write("s.ttl", prefixes + ":S a sh:NodeShape; sh:targetClass :P; sh:uniqueValuesFor :n .")
    write("d.ttl", prefixes + ":a a :P; :n 1 . :b a :P; :n 1 .")
    assert texts(html("check", "d.ttl", "-c", "s.ttl"), "article//li") == ["urn:x:a", "urn:x:b"]


@pytest.mark.parametrize(("threads", "key"), [(1, "{}"), (3, "a key that needs confirming {}")])
def test_the_chart_counts_every_group(html, write_parquet, threads, key):
    chance = random.Random(threads)
    sizes = [1, 2, 3, 4, 5, 8, 9, 16, 17, 1024, 1025] + chance.choices(range(1, 40), k=3000)
    keys = [key.format(n) for n, size in enumerate(sizes) for _ in range(size)]
    chance.shuffle(keys)
    write_parquet("t.parquet", {"k": keys}, row_group_size=5000)
    page = html("check", "t.parquet", "--unique", "k", "--examples", 0, "--threads", threads)
    counts = Counter(keys).values()
    bounds = [(2**n + 1, 2 ** (n + 1)) for n in range(11)]
    wanted = [sum(low <= count <= high for count in counts) for low, high in bounds]
    labels = ["2"] + [f"{low:,}–{high:,}" for low, high in bounds[1:]]
    assert grid(page, "chart")[1:] == [
        [label, f"{count:,}", ""] for label, count in zip(labels, wanted, strict=True)
    ]
    widths = [bar.get("width") for bar in page.iter("rect")]
    assert widths == [f"{-(-count * 100 // max(wanted))}%" for count in wanted]
    assert page.find(".//article") is None


def test_duplicates_lists_every_group_and_row(html, write):
    write("many.csv", "k,n\n" + "".join(f"{n % 300},{n}\n" for n in range(300 * 12)))
    page = html("duplicates", "many.csv", "--key", "k")
    assert len(page.findall(".//article")) == 300
    assert sorted(map(int, texts(page, "article//td"))) == list(range(300 * 12))


def test_hostile_text_stays_text(html, write):
    hostile.write_checks(write)
    page = html("check", "-c", "checks.json")
    shown = hostile.SHOWN
    assert page.find(".//script") is None
    assert page.findtext("head/title").endswith(f"container{shown}")
    unique, nulls, broken = page.iter("section")
    assert texts(unique, "h2/bdi") == [f"check{shown}"]
    assert texts(unique, "h4") == [f"k = key{shown}\\x00"]
    assert grid(unique) == [
        ["Column", f"{hostile.FILE_SHOWN} line 1", f"{hostile.FILE_SHOWN} line 2"],
        [f"column{shown}", f"1{shown}", f"2{shown}*"],
    ]
    assert terms(unique, "settings")["Filter"].startswith("k <> '</style></title><script>")
    assert grid(nulls)[1][1:] == ["NULL", f"key{shown}"]
    assert f"missing{shown}" in text(broken.find("p"))
