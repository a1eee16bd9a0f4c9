"""Parquet files of early writers are read, and files that lie or are damaged never pass."""

import json
import os
import random
from concurrent.futures import ThreadPoolExecutor

import handmade_parquet as hand
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from handmade_parquet import (
    LIST,
    MAP,
    MAP_KEY_VALUE,
    OPTIONAL,
    REPEATED,
    REQUIRED,
    Long,
    Page,
    group,
    leaf,
    numbers_page,
    parquet_file,
    plain,
    runs,
)

MOST = 2**31 - 1


def ids(*pages, **options):
    """A file whose one column, `id`, has these pages of numbers."""
    return parquet_file(
        [leaf("id")], (sum(map(len, pages)), [*map(numbers_page, pages)]), **options
    )


def first_chunk(footer):
    return footer[4][0][1][0]


@pytest.fixture
def check(keyproof, write):
    def check_content(content, *arguments):
        write("t.parquet", content)
        return keyproof.check("t.parquet", *(arguments or ["--unique=id"]))

    return check_content


@pytest.fixture
def cells(check, tmp_path):
    """The values of one column and its leaves' pages, as failed rows have them in both formats."""

    def read(column, rows, *chunks, **options):
        content = parquet_file(
            [leaf("id"), column], (rows, [numbers_page([1] * rows)], *chunks), **options
        )
        found = []
        for name in ["t.parquet", "copy.parquet"]:
            content = content if name == "t.parquet" else (tmp_path / name).read_bytes()
            run = check(content, "--unique=id", "--failed-rows=out.jsonl")
            assert run.status == 1, run.stderr
            lines = (tmp_path / "out.jsonl").read_text().splitlines()
            found.append([json.loads(line)["a"] for line in lines])
            assert check(content, "--unique=id", "--failed-rows=copy.parquet").status == 1
        assert found[0] == found[1]
        return found[0]

    return read


def assert_refused(run, cause):
    assert (run.status, cause in run.stderr) == (2, True), run.stderr


# ---- What early writers made ----


def levels_page(values, definitions, repetitions, **options):
    return Page(
        len(definitions), plain(values), hand.PLAIN, runs(definitions), runs(repetitions), **options
    )


X, Y = leaf("x"), leaf("y")
BARE = [[1, 2], None, [], [3]]
RECORDS = [[{"x": 1}, {"x": 2}], None, [], [{"x": 3}]]
PAIRS = [[{"x": 1, "y": 1}, {"x": 2, "y": 2}], None, [], [{"x": 3, "y": 3}]]
MAPS = [{"1": 1, "2": 2}, None, {}, {"3": 3}]
SHAPES = {
    "standard": (LIST, group("list", REPEATED, [X]), BARE),
    "other names": (LIST, group("bag", REPEATED, [X]), BARE),
    "repeated leaf": (LIST, leaf("x", repetition=REPEATED), BARE),
    "two members": (LIST, group("element", REPEATED, [X, Y]), PAIRS),
    "Avro": (LIST, group("array", REPEATED, [X]), RECORDS),
    "Thrift": (LIST, group("a_tuple", REPEATED, [X]), RECORDS),
    "map": (MAP, group("map", REPEATED, [X, Y], MAP_KEY_VALUE), MAPS),
    "map by its old name": (MAP_KEY_VALUE, group("map", REPEATED, [X, Y]), MAPS),
    "map without values": (MAP, group("key_value", REPEATED, [X]), BARE),
    "no annotation": (
        None,
        leaf("x", repetition=REPEATED),
        [x if x is None else {"x": x} for x in BARE],
    ),
}


@pytest.mark.parametrize("name", SHAPES)
def test_shapes_of_lists_and_maps(cells, name):
    annotation, entries, expected = SHAPES[name]
    pages = [levels_page([1, 2, 3], [2, 2, 0, 1, 2], [0, 1, 0, 0, 0])]
    chunks = [pages for element in entries if 1 in element]
    assert cells(group("a", OPTIONAL, [entries], annotation), 4, *chunks) == expected


def test_two_level_list_of_lists(cells):
    inner = group("array", REPEATED, [leaf("array", repetition=REPEATED)], LIST)
    page = levels_page([1, 2, 3], [2, 2, 1, 2, 0], [0, 2, 1, 1, 0])
    assert cells(group("a", REQUIRED, [inner], LIST), 2, [page]) == [[[1, 2], [], [3]], []]


def test_bit_packed_levels(cells):
    definitions = hand.bits_highest_first([2, 2, 0, 1, 2] * 3, 2)
    repetitions = hand.bits_highest_first([0, 1, 0, 0, 0] * 3, 1)
    page = Page(
        15,
        plain([1, 2, 3] * 3),
        hand.PLAIN,
        definitions,
        repetitions,
        level_encoding=hand.BIT_PACKED,
    )
    assert cells(group("a", OPTIONAL, [SHAPES["standard"][1]], LIST), 12, [page]) == BARE * 3


def test_rows_that_span_pages(cells):
    slots = [
        ([1], [1], [0]),
        ([2, 3], [1, 1], [1, 1]),
        ([], [], []),
        ([4, 5], [1, 0, 1], [1, 0, 0]),
        ([6], [1], [1]),
    ]
    pages = [levels_page(*page) for page in slots]
    assert cells(leaf("a", repetition=REPEATED), 3, pages) == [[1, 2, 3, 4], [], [5, 6]]


def repetitive_texts():
    """With matches of every length, at every distance that a codec tells apart."""
    rng = random.Random(0)
    words = [rng.randbytes(rng.choice([1, 2, 3, 9, 40, 200])).hex() for _ in range(500)]
    return [*rng.choices(words, k=1000), "a" * 999, "abc" * 99]


@pytest.mark.parametrize("codec", hand.CODECS)
def test_codecs_and_their_framings(cells, codec):
    texts = repetitive_texts()
    values = plain([text.encode() for text in texts])
    pages = [Page(len(texts), values, kind=hand.DATA_V2 if "hadoop" in codec else hand.DATA)]
    assert (
        cells(leaf("a", hand.BYTES, REQUIRED, hand.UTF8), len(texts), pages, codec=codec) == texts
    )


def test_packed_page_that_says_it_is_not(cells):
    """Arrow wrote these until 3.0."""
    details = {1: 99, 2: 0, 3: 99, 4: hand.PLAIN, 5: 0, 6: 0, 7: False}
    page = numbers_page([7] * 99, kind=hand.DATA_V2, header={8: details})
    assert cells(leaf("a"), 99, [page], codec="snappy") == [7] * 99


def test_chunk_that_names_its_own_file(check):
    content = ids([1, 1], edit=lambda footer: first_chunk(footer).update({1: b"t.parquet"}))
    assert check(content).only["anomalous_records"] == 2


def test_summary_of_other_files_is_refused(keyproof, write_parquet, tmp_path):
    metadata = pq.read_metadata(write_parquet("part.parquet", {"id": [1, 1]}))
    metadata.set_file_path("part.parquet")
    metadata.write_metadata_file(tmp_path / "t.parquet")
    assert_refused(keyproof.check("t.parquet", "--unique=id"), "is a summary of other files")


def test_decimals_of_100_digits(check):
    big = 10**100 - 1
    sizes = [(big, 42), (big - 1, 42), (-big, 42), (big, 50), (-2, 1), (-2, 45), (2, 1)]
    page = Page(7, plain([number.to_bytes(size, "big", signed=True) for number, size in sizes]))
    column = leaf("id", hand.BYTES, REQUIRED, {6: 5, 7: 2, 8: 100})
    groups = check(parquet_file([column], (7, [page]))).only["groups"]
    assert [(x["key"], x["count"]) for x in groups] == [(["9" * 98 + ".99"], 2), (["-0.02"], 2)]


def test_geoparquet_names_its_geometries(check):
    geo = {1: b"geo", 2: b'{"columns": {"x": {"encoding": "WKB"}, "a": {"encoding": "WKB"}}}'}
    points = [Page(2, plain([b"\1" + plain([1]) + plain([1, 2], "d")] * 2))]
    columns = [leaf(name, hand.BYTES) for name in "ab"]
    content = parquet_file(
        columns, (2, points, points), edit=lambda footer: footer.update({5: [geo]})
    )
    shape, other = check(content, "--unique=a,b").only["groups"][0]["key"]
    assert (shape, other[:8]) == ("POINT (1 2)", r"\x01\x01")


# ---- Hints that lie ----


def test_statistics_and_sort_order_decide_nothing(check):
    def edit(footer):
        for number, entry in enumerate(footer[4]):
            bounds = dict.fromkeys([2, 6], plain([10 * number])) | dict.fromkeys(
                [1, 5], plain([10 * number + 2])
            )
            entry[1][0][3][12] = bounds | {3: Long(0), 4: Long(3), 7: True, 8: True}
            entry[4] = [{1: 0, 2: False, 3: False}]

    groups = [
        (3, [Page(3, plain(pair), hand.PLAIN, runs([1, 0, 1]))]) for pair in ([50, 1], [2, 50])
    ]
    content = parquet_file([leaf("id", repetition=OPTIONAL)], *groups, edit=edit)
    run = check(content, "--unique=id", "--not-null=id")
    assert [result["anomalous_records"] for result in run.checks] == [4, 2]
    assert check(content, "--unique=id", "--filter=id > 40").only["anomalous_records"] == 2


@pytest.mark.parametrize("entries", [[5, 6, 5], [b"a", b"b", b"a"]])
def test_dictionary_that_lists_a_value_twice(check, entries):
    pages = [
        Page(3, plain(entries), kind=hand.DICTIONARY),
        Page(3, b"\2" + runs([0, 1, 2]), hand.CODES),
    ]
    content = parquet_file([leaf("id", hand.INT32 if entries[0] == 5 else hand.BYTES)], (3, pages))
    unique, distinct = check(content, "--unique=id", "--distinct-count=id = 3").checks
    assert (unique["anomalous_records"], distinct["result"]) == (2, "failed")


INDEXES = {
    "true": list,
    "late rows": lambda pages: [page | {3: Long(page[3] + 1)} for page in pages],
    "early rows": lambda pages: [page | {3: Long(page[3] // 2)} for page in pages],
    "one page": lambda pages: [page | {1: pages[1][1]} for page in pages],
    "past the end": lambda pages: [page | {1: Long(2**40)} for page in pages],
    "reversed": lambda pages: pages[::-1],
    "empty": lambda pages: [],
}


@pytest.mark.parametrize("name", INDEXES)
def test_offset_index_decides_nothing(check, name):
    keys = [numbers_page([2 * page, 2 * page + 1 if page < 5 else 6]) for page in range(6)]
    others = [numbers_page([2 * page, 2 * page + 1]) for page in range(6)]
    lists = [levels_page([2 * page, 2 * page + 1], [1, 1], [0, 0]) for page in range(6)]
    flat = parquet_file([leaf("id"), leaf("a")], (12, keys, others), index=INDEXES[name])
    (found,) = check(flat).only["groups"]
    assert [(row["row"], row["values"]["a"]) for row in found["rows"]] == [(7, "6"), (12, "11")]
    nested = parquet_file(
        [leaf("id"), leaf("a", repetition=REPEATED)], (12, keys, lists), index=INDEXES[name]
    )
    run = check(nested, "--unique=id", "--filter=a[0] in (6, 11)", "--examples=0")
    assert (run.only["records"], run.only["anomalous_records"]) == (2, 2)
    assert check(nested).status != 0


# ---- Damage ----


def bit_flips(content, start, end):
    for bit in range(8 * start, 8 * end):
        yield (
            content[: bit // 8]
            + bytes([content[bit // 8] ^ 1 << bit % 8])
            + content[bit // 8 + 1 :]
        )


def results_of(keyproof, write, contents):
    """One run, with a table for each file."""
    tables = [write(f"t{number}.parquet", content) for number, content in enumerate(contents)]
    checks = [{"rule": "unique", "container": table.stem, "fields": ["id"]} for table in tables]
    write("checks.json", json.dumps(checks))
    results = keyproof.check(".", "-c", "checks.json", "--examples=0").checks
    assert len(results) == len(tables)
    return [result["result"] for result in results]


@pytest.mark.parametrize("kind", [hand.DATA, hand.DATA_V2])
def test_no_flipped_bit_in_a_page_with_a_checksum_passes(keyproof, write, kind):
    pages = [
        numbers_page([1, 2], kind=hand.DICTIONARY),
        Page(3, b"\1" + hand.packed_run([0, 1, 0], 1), hand.CODES, runs([1] * 3), kind=kind),
    ]
    content = parquet_file([leaf("id", repetition=OPTIONAL)], (3, pages), checksums=True)
    start, bodies, headers = 4, [], []
    for page in pages:
        end = start + len(page.written(bytes, True))
        body = end - len(page.values + page.definitions) - 4 * (page.kind == hand.DATA)
        headers += bit_flips(content, start, body)
        bodies += bit_flips(content, body, end)
        start = end
    results = results_of(keyproof, write, [content, *bodies, *headers])
    assert results[: len(bodies) + 1] == ["failed"] + ["error"] * len(bodies)
    assert set(results) == {"failed", "error"}


def by_pyarrow(values, **options):
    out = pa.BufferOutputStream()
    pq.write_table(pa.table({"id": pa.array(values, pa.int32())}), out, **options)
    return out.getvalue().to_pybytes()


def bloom_without_length(footer):
    metadata = first_chunk(footer)[3]
    metadata[14] = Long(metadata[9] + metadata[7])


WRITERS = {
    "pyarrow": by_pyarrow,
    "indexes": lambda values: by_pyarrow(values, write_page_index=True),
    "Bloom filter": lambda values: by_pyarrow(values, bloom_filter_options={"id": {"ndv": 99}}),
    "early Bloom filter": lambda values: ids(values, edit=bloom_without_length, tail=bytes(70_000)),
}


@pytest.mark.parametrize("name", WRITERS)
def test_files_joined_end_to_end_are_refused(check, name):
    make = WRITERS[name]
    first = make([1, 2, 3])
    assert check(first).status == 0
    for last in [[1, 2, 3], [3, 4, 5], [1], [*range(99)], []]:
        assert_refused(check(first + make(last)), "joined end to end")
    for size in [len(first) - 1, len(first) // 2, 5]:
        assert_refused(check(first[:size] + first), "joined end to end")
    assert_refused(check(first + first[:-9]), "not a whole Parquet file")


def test_values_like_the_seam_of_two_files_are_none(check):
    page = Page(3, hand.lengths([b"LON1", b"PAR1", b"PAR1"]), hand.LENGTHS)
    content = parquet_file(
        [leaf("id", hand.BYTES)], (3, [page]), edit=bloom_without_length, tail=bytes(999)
    )
    assert check(content).only["anomalous_records"] == 2


def test_encryption_is_refused_by_name(check):
    for content in [
        b"PARE" + ids([1])[4:-4] + b"PARE",
        ids([1], edit=lambda footer: footer.update({8: {1: {}}})),
        ids([1], edit=lambda footer: first_chunk(footer).update({8: {1: {}}})),
    ]:
        assert_refused(check(content), "is encrypted")


def claim(total=None, rows=None, slots=None, size=None, start=None):
    def edit(footer):
        metadata = first_chunk(footer)[3]
        places = [(footer, 3), (footer[4][0], 3), (metadata, 5), (metadata, 7), (metadata, 9)]
        for (struct, field), number in zip(places, [total, rows, slots, size, start], strict=True):
            struct[field] = struct[field] if number is None else Long(number)

    return edit


LIES = {
    "fewer in all": claim(total=2),
    "fewer in the group": claim(total=2, rows=2),
    "fewer in the chunk": claim(slots=2),
    "fewer in all three": claim(total=3, rows=3, slots=3),
    "no rows": claim(total=0, rows=0),
    "more rows": claim(total=5, rows=5),
    "more in all three": claim(total=5, rows=5, slots=5),
    "endless rows": claim(total=2**39, rows=2**39),
    "endless in all three": claim(total=2**39, rows=2**39, slots=2**39),
    "too many rows": claim(total=2**50, rows=2**50, slots=2**50),
    "negative rows": claim(total=-1, rows=-1),
    "long chunk": claim(size=2**40),
    "negative size": claim(size=-1),
    "far chunk": claim(start=2**40),
    "no row groups": lambda footer: footer.update({4: []}),
    "no chunks": lambda footer: footer[4][0].update({1: []}),
    "another type": lambda footer: first_chunk(footer)[3].update({1: hand.FLOAT}),
    "more columns": lambda footer: footer[2][0].update({5: MOST}),
    "the group twice": lambda footer: footer.update({3: Long(8), 4: footer[4] * 2}),
}


@pytest.mark.parametrize("name", LIES)
def test_footers_that_lie(check, name):
    content = ids([1, 2], [3, 1], edit=LIES[name])
    for rule in [["--unique=id"], ["--not-null=id"], ["--unique=id", "--filter=id > 0"]]:
        assert_refused(check(content, *rule), "t.parquet")


def test_offset_indexes_that_overlap_are_refused(check):
    """Each would be read in full, which takes the square of the file's size."""

    def edit(footer):
        for entry in footer[4]:
            entry[1][0] |= {4: Long(4), 5: 1000}

    content = parquet_file(
        [leaf("id")], *[(1, [numbers_page([1])])] * 9, edit=edit, tail=bytes(999)
    )
    assert_refused(check(content), "lists more bytes than it has")


# ---- Small files that ask for much ----


ENDLESS = Page(MOST, b"", hand.PLAIN, hand.run(1, MOST), hand.run(0, 1) + hand.run(1, MOST - 1))
NO_STEPS = hand.varint(2**31) + hand.varint(1) + hand.varint(MOST) + bytes(3)
BOMBS = {
    "page": (leaf("id"), [numbers_page([1], header={2: MOST})], "--memory-limit"),
    "dictionary": (
        leaf("id"),
        [Page(MOST, b"", kind=hand.DICTIONARY), numbers_page([1])],
        "damaged",
    ),
    "text": (leaf("id", hand.BYTES), [Page(1, plain([MOST]))], "damaged"),
    "lengths": (leaf("id", hand.BYTES), [Page(MOST, NO_STEPS, hand.LENGTHS)] * 99, "damaged"),
    "levels": (
        group("id", REPEATED, [leaf("x", repetition=OPTIONAL)]),
        [ENDLESS],
        "--memory-limit",
    ),
}


@pytest.mark.parametrize("name", BOMBS)
def test_bombs_stay_within_the_memory_limit(check, name):
    column, pages, cause = BOMBS[name]
    content = parquet_file([column], (1, pages), codec="snappy")
    assert_refused(check(content, "--unique=id", "--memory-limit=64MB"), cause)


def test_many_footers_are_taken_in_order(keyproof, write):
    for number in range(150):
        write(f"{number:03}.parquet", ids([number % 149]))
    run = keyproof.check("*.parquet", "--unique=id")
    assert (run.status, "000.parquet" in run.stdout, "149.parquet" in run.stdout) == (1, True, True)
    for number in (140, 131):
        write(f"{number}.parquet", ids([number])[:-1])
    assert_refused(keyproof.check("*.parquet", "--unique=id"), "131.parquet is not a whole")


def test_endless_array_is_not_walked(check):
    more = Page(MOST, b"", hand.PLAIN, hand.run(1, MOST), hand.run(1, MOST))
    content = parquet_file([BOMBS["levels"][0]], (1, [ENDLESS] + [more] * 999))
    assert check(content, "--not-null=id").status == 0


def nested_lists(depth):
    column = leaf("a")
    for _ in range(depth):
        column = group("a", REQUIRED, [group("list", REPEATED, [column])], LIST)
    return column, 2, [levels_page([1, 2], [depth] * 2, [0, 0])]


@pytest.mark.parametrize("depth", [30, 120])
def test_deep_lists(cells, depth):
    assert cells(*nested_lists(depth)) == [json.loads("[" * depth + x + "]" * depth) for x in "12"]


def test_lists_200_deep_refuse_only_what_reads_them(check):
    column, rows, pages = nested_lists(200)
    content = parquet_file([column, leaf("id")], (rows, pages, [numbers_page([1, 2])]))
    assert check(content).status == 0
    for options in (["--unique=a"], ["--not-null=a"], ["--unique=id", "--filter=a IS NULL"]):
        assert_refused(check(content, *options), "'a', values are nested more than 125 deep")
    content = parquet_file([column, leaf("id")], (rows, pages, [numbers_page([1, 1])]))
    assert check(content).only["duplicate_groups"] == 1


def test_type_too_deep_to_write_is_refused_though_its_values_are_not(check):
    column = leaf("x")
    for _ in range(100):
        column = group("a", REPEATED, [column])
    content = parquet_file(
        [leaf("id"), column], (2, [numbers_page([1, 1])], [levels_page([], [0, 0], [0, 0])])
    )
    assert_refused(check(content, "--unique=id", "--failed-rows=out.parquet"), "nested too deep")


@pytest.mark.parametrize("size", [0, 10])
def test_file_that_shrinks_during_a_read(keyproof, write, tmp_path, size):
    """The second file is a pipe, which holds the run up after the first one's footer."""
    first = write("a.parquet", ids([*range(9999)]))
    os.mkfifo(tmp_path / "b.parquet")
    with ThreadPoolExecutor() as pool:
        running = pool.submit(keyproof.check, "a.parquet", "b.parquet", "--unique=id")
        with (tmp_path / "b.parquet").open("wb") as pipe:
            os.truncate(first, size)
            pipe.write(ids([-1]))
    assert_refused(running.result(), "changed while it was being checked")


def test_failed_rows_of_many_dictionaries_fit_the_memory_limit(keyproof, write_parquet):
    numbers = pa.array(range(100_000))
    columns = {f"c{n}": numbers for n in range(50)} | {"id": pa.array([1, *range(1, 100_000)])}
    path = write_parquet("wide.parquet", columns)
    run = keyproof.check(path, "--unique=id", "--memory-limit=64MB", "--failed-rows=f.csv")
    assert run.status == 1, run.stdout
