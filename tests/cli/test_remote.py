"""S3 and the web, from servers that are slow, plain or faulty. None may change an answer."""

import functools
import gzip
import io
import random
import re
import threading
from collections import Counter

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from archives import zipped
from servers import PATIENCE
from stand_ins import Answer

SECRET = "hunter2"
KEYS = {"AWS_ACCESS_KEY_ID": "ID", "AWS_SECRET_ACCESS_KEY": SECRET, "AWS_SESSION_TOKEN": SECRET}
ROWS = 60_000
OLD = {"Date": "Sat, 01 Feb 2025 00:00:09 GMT", "Last-Modified": "Fri, 31 Jan 2025 23:59:59 GMT"}
FRESH = OLD | {"Last-Modified": OLD["Date"]}


def parquet(columns, **options):
    file = io.BytesIO()
    pq.write_table(pa.table(columns), file, use_dictionary=False, compression="none", **options)
    return file.getvalue()


@functools.cache
def data(name, repeats=True):
    """Several requests' worth, whose last row may repeat the first. The size is the same."""
    ids = [*range(100_000, 99_999 + ROWS), 100_000 if repeats else 999_999]
    notes = [f"{n:080}" for n in range(ROWS)]
    if name.endswith(".csv"):
        return "".join(map("{},{}\n".format, ["id", *ids], ["note", *notes])).encode()
    return parquet({"id": ids, "note": notes}, row_group_size=ROWS // 3, write_statistics=False)


def check(keyproof, *arguments, **options):
    return keyproof.check(*arguments, "--unique", "id", **options)


def counts(run):
    assert run.status == 1, run.stderr
    return run.only["records"], run.only["anomalous_records"]


def assert_refused(run, words):
    assert (run.status, words in run.stderr) == (2, True), run.stderr
    assert SECRET not in run.stdout + run.stderr


def with_headers(answer, headers):
    answer.headers |= headers
    return answer


def framed(answer, framing, lost=0):
    answer.framing, answer.lost = framing, lost
    return answer


def shortened(answer, most):
    start, size = re.match(r"bytes (\d+)-\d+/(\d+)", answer.headers["Content-Range"]).groups()
    answer.body = answer.body[:most]
    end = int(start) + len(answer.body) - 1
    return with_headers(answer, {"Content-Range": f"bytes {start}-{end}/{size}"})


def whole(site, request):
    del request.headers["Range"]
    return site.answer(request)


def size_hidden(answer):
    if "Content-Range" in answer.headers:
        answer.headers["Content-Range"] = answer.headers["Content-Range"].split("/")[0] + "/*"
    return answer


HABITS = {
    "usual": lambda site, request, answer: answer,
    "no ranges": lambda site, request, answer: whole(site, request),
    "a range only at first": lambda site, request, answer: (
        whole(site, request) if len(site.requests) > 1 else answer
    ),
    "short ranges": lambda site, request, answer: shortened(answer, 100_000),
    "a part as 200": lambda site, request, answer: Answer(200, answer.body, answer.headers),
    "an unmarked part": lambda site, request, answer: Answer(200, answer.body, {"ETag": '"1"'}),
    "no size": lambda site, request, answer: size_hidden(answer),
    "chunked": lambda site, request, answer: framed(whole(site, request), "chunked"),
    "no length": lambda site, request, answer: framed(whole(site, request), "close"),
    "no ETag": lambda site, request, answer: answer.without("ETag"),
    "only a time": lambda site, request, answer: with_headers(answer.without("ETag"), OLD),
    "weak ETag": lambda site, request, answer: with_headers(answer, OLD | {"ETag": 'W/"1"'}),
}


@pytest.mark.parametrize("name", ["t.csv", "t.parquet"])
@pytest.mark.parametrize("habit", HABITS)
def test_any_kind_of_server_will_do(keyproof, web, name, habit):
    web.files[name] = data(name)
    web.alter = functools.partial(HABITS[habit], web)
    assert counts(check(keyproof, f"{web.url}/{name}?signed=GET")) == (ROWS, 2)
    assert {(sent.method, *sent.query) for sent in web.requests} == {("GET", "signed")}


@pytest.mark.parametrize(("name", "layers"), [("t.csv", 1), ("t.parquet", 1), ("t.csv.gz", 2)])
def test_content_encoding(keyproof, web, name, layers):
    web.files[name] = data(name.removesuffix(".gz"))
    for _ in range(layers):
        web.files[name] = gzip.compress(web.files[name], 1)
    web.alter = lambda request, answer: with_headers(answer, {"Content-Encoding": "gzip"})
    assert counts(check(keyproof, f"{web.url}/{name}")) == (ROWS, 2)
    web.alter = lambda request, answer: with_headers(answer, {"Content-Encoding": "br"})
    assert_refused(check(keyproof, f"{web.url}/{name}"), "Content-Encoding br")


FAULTS = {
    "busy": lambda answer: Answer(503, "<Error><Code>SlowDown</Code></Error>"),
    "too many": lambda answer: Answer(429),
    "no answer": lambda answer: Answer(lost=len(bytes(Answer()))),
    "cut headers": lambda answer: Answer(framing="close", lost=2),
    "cut body": lambda answer: framed(answer, "length", 9),
    "cut chunks": lambda answer: framed(answer, "chunked", 5),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_outlasted_or_is_an_error(keyproof, s3, fault):
    def fail_once(request, answer):
        seen[key := (request.target, request.headers["Range"])] += 1
        return FAULTS[fault](answer) if seen[key] == 1 and len(answer.body) > 200 else answer

    seen = Counter()
    s3.files["lake/t/a.csv"] = data("a.csv")
    s3.alter = fail_once
    assert counts(check(keyproof, "s3://lake/t/")) == (ROWS, 2)
    s3.alter = lambda request, answer: FAULTS[fault](answer) if "csv" in request.path else answer
    run = check(keyproof, "s3://lake/t/", env={"AWS_MAX_ATTEMPTS": "2"})
    assert_refused(run, "can't read s3://lake/t/a.csv: ")


@pytest.mark.parametrize("sends_ranges", [True, False])
def test_a_cut_that_no_length_shows_is_an_error(keyproof, web, sends_ranges):
    """The first answer loses just the row that repeats. A range tells, and is asked for again."""
    web.files["t.csv"], web.sends_ranges = b"id\n1\n2\n1\n", sends_ranges
    web.alter = lambda request, answer: framed(answer, "close", 2 * (len(web.requests) == 1))
    assert check(keyproof, f"{web.url}/t.csv").status == (1 if sends_ranges else 2)


@pytest.mark.parametrize("name", ["t.csv", "t.parquet"])
@pytest.mark.parametrize("sign", ["If-Match", "ETag", "time", "fresh time", "none"])
def test_two_versions_are_never_mixed(keyproof, web, name, sign):
    def replace(request, answer):
        is_first = len(web.requests) == 1
        web.files[name] = data(name, repeats=True)
        if sign == "ETag":
            del request.headers["If-Match"]
        if sign in ("If-Match", "ETag"):
            return answer if is_first else web.answer(request)
        times = {"time": OLD if is_first else FRESH, "fresh time": FRESH, "none": {}}[sign]
        return with_headers(answer.without("ETag"), times)

    web.files[name], web.alter = data(name, repeats=False), replace
    run = check(keyproof, f"{web.url}/{name}")
    if sign in ("fresh time", "none"):
        assert (counts(run), web.sent[-1]) == ((ROWS, 2), len(data(name)))
    else:
        assert_refused(run, "changed while it was being checked")


@pytest.mark.parametrize("content", [None, b"id\n2\n"])
def test_an_object_is_pinned_by_its_listing(keyproof, s3, content):
    def replace(request, answer):
        if request.query.get("prefix") == "t/":
            s3.files["lake/t/b.csv"] = content
        return answer

    s3.files, s3.alter = {"lake/t/a.csv": b"id\n1\n", "lake/t/b.csv": b"id\n1\n"}, replace
    assert_refused(check(keyproof, "s3://lake/t/*.csv"), "b.csv changed")


def test_another_part_is_not_taken_for_the_wanted_one(keyproof, web):
    def send_start(request, answer):
        request.headers.replace_header("Range", "bytes=0-999")
        return web.answer(request)

    web.files["t.csv"], web.alter = data("t.csv"), send_start
    assert_refused(check(keyproof, f"{web.url}/t.csv"), "another part")


@pytest.mark.parametrize("flag", ["--checks", "--baseline", "--output", "--failed-rows"])
def test_a_url_for_a_local_file_is_refused_unseen(keyproof, web, flag):
    run = keyproof("check", "a.csv", "--unique", "id", flag, f"{web.url}/a.csv?signature=s3cret")
    assert (run.status, "not a URL" in run.stderr, "s3cret" in run.stderr) == (2, True, False)


def test_one_archive_is_not_read_for_another(keyproof, web):
    web.files["t.zip"] = zipped({"a.csv": "id\n1\n", "b.csv": "id\n1\n"})
    first, second = (f"{web.url}/t.zip/{name}.csv?day={SECRET}" for name in "ab")
    assert counts(check(keyproof, first, second)) == (2, 2)
    assert_refused(check(keyproof, first, second + "2"), "two logins or queries")


PAGES = {
    "cut short": lambda page: page[: page.index("</Contents>") + len("</Contents>")],
    "empty": lambda page: "",
    "an error": lambda page: f"<Error><Code>InternalError</Code><A>{SECRET}</A></Error>",
    "an error within": lambda page: page.replace("<IsT", "<Error><Code>Oh</Code></Error><IsT"),
    "a login page": lambda page: "<html><body>Sign in</body></html>",
    "no token": lambda page: re.sub("<Next.*Token>", "", page),
    "an old token": lambda page: page.replace("= 2<", "= 1<"),
    "no end": lambda page: re.sub("<IsT.*cated>", "", page),
    "a lost object": lambda page: re.sub("<Contents.*Contents>", "", page),
    "an object again": lambda page: page.replace("b.csv", "a.csv"),
    "a stranger": lambda page: page.replace("t/b.csv", "u/b.csv"),
    "folders": lambda page: page.replace(
        "<IsT", "<CommonPrefixes><Prefix>t/u/</Prefix></CommonPrefixes><IsT"
    ),
    "entities": lambda page: "<!DOCTYPE a [<!ENTITY b 'c'>]>" + page,
}


@pytest.mark.parametrize("fault", PAGES)
def test_a_faulty_listing_is_an_error(keyproof, s3, fault):
    s3.files = {f"lake/t/{name}.csv": b"id\n%d\n" % (n % 2) for n, name in enumerate("abc")}
    s3.page_size = 1
    s3.alter = lambda request, answer: (
        Answer(body=PAGES[fault](answer.body))
        if request.query.get("continuation-token") == "+/= 1"
        else answer
    )
    assert_refused(check(keyproof, "s3://lake/t/"), "can't list s3://lake/t/: the server's listing")


def test_every_page_and_odd_key_is_read(keyproof, s3):
    names = [
        "a b",
        "a+b",
        "a%20b",
        "a&b<",
        "é#?",
        "a\tb",
        "x//y",
        "a\\b",
        "a;b=c",
        "a?v=1",
        "./a",
        "../a",
    ]
    s3.files = {f"lake/t +%/{name}.csv": b"id\n1\n" for name in names} | {"lake/t +%/e.csv": b""}
    s3.page_size = 2
    assert counts(check(keyproof, "s3://lake/t +%")) == (len(names), len(names))


def test_a_skipped_object_is_judged_by_its_start(keyproof, s3):
    s3.files = {"lake/t/a.csv": b"id\n1\n", "lake/t/notes.txt": b"Of the day.\n", "lake/t/ok": b""}
    assert check(keyproof, "s3://lake/t/").status == 0
    s3.files["lake/t/b.export"] = b"id\n1\n"
    assert_refused(check(keyproof, "s3://lake/t/"), "b.export was left out")
    s3.alter = lambda request, answer: Answer(503) if "export" in request.path else answer
    assert_refused(check(keyproof, "s3://lake/t/", env={"AWS_MAX_ATTEMPTS": "1"}), "answered 503")
    s3.alter = lambda request, answer: Answer(403) if "export" in request.path else answer
    assert check(keyproof, "s3://lake/t/").status == 0


@pytest.mark.parametrize("path", ["", "/d=1/", "/d*/*.csv"])
def test_only_what_a_spark_stream_has_committed_counts(keyproof, s3, path):
    s3.files = {f"lake/t/d=1/{name}.csv": b"id\n1\n" for name in "ab"}
    entry = b'v1\n{"path": "s3a://lake/t/d=1/%s.csv", "action": "add"}'
    s3.files["lake/t/_spark_metadata/0"] = entry % b"a"
    assert check(keyproof, f"s3://lake/t{path}").status == 0
    s3.files["lake/t/_spark_metadata/1"] = entry % b"c"
    assert_refused(check(keyproof, f"s3://lake/t{path}"), "c.csv, which is missing")


def test_keys_that_may_list_only_their_folder(keyproof, s3):
    s3.files["lake/t/a.csv"] = b"id\n1\n1\n"
    s3.alter = lambda request, answer: (
        answer if request.query.get("prefix", request.path[5:]).startswith("t/") else Answer(403)
    )
    assert counts(check(keyproof, "s3://lake/t")) == (2, 2)
    assert_refused(check(keyproof, "s3://lake/u"), "KEYPROOF_EC2_ROLE=1")


@pytest.mark.parametrize(
    "refusal",
    [
        Answer(301, headers={"x-amz-bucket-region": "eu-north-1"}),
        Answer(400, "<Error><Region>eu-north-1</Region></Error>"),
    ],
)
def test_a_bucket_in_another_region(keyproof, s3, refusal):
    s3.files["lake/t.csv"] = data("t.csv")
    s3.alter = lambda request, answer: answer if "eu-north-1" in request.credential else refusal
    assert counts(check(keyproof, "s3://lake/t.csv", env=KEYS)) == (ROWS, 2)
    assert [sent.credential[1] for sent in s3.requests].count("us-east-1") == 1


def test_no_credential_follows_a_redirect_abroad(keyproof, s3, web, stand_in):
    def lead(site, hops):
        site.alter = lambda request, answer: (
            Answer(307, headers={"Location": hops[request.path]})
            if request.path in hops
            else answer
        )

    other = stand_in()
    other.files["t.csv"] = web.files["back.csv"] = b"id\n1\n1\n"
    lead(s3, {"lake/t.csv": f"{other.url}/t.csv"})
    lead(web, {"t.csv": "/u", "u": f"{web.url}/v", "v": f"{other.url}/w".removeprefix("http:")})
    lead(other, {"w": "/x", "x": f"{web.url}/back.csv"})
    assert counts(check(keyproof, "s3://lake/t.csv", env=KEYS)) == (2, 2)
    url = web.url.replace("//", f"//me:{SECRET}@") + f"/t.csv?sig={SECRET}"
    assert counts(check(keyproof, url)) == (2, 2)
    assert ["Authorization" in sent.headers for sent in web.requests] == [True, True, True, False]
    for sent in other.requests:
        assert not re.search(f"(?i)authorization|x-amz|{SECRET}", f"{sent.target}{sent.headers}")


@pytest.mark.parametrize(("place", "words"), [("/t.csv", "more than"), ("file://{}", "is not")])
def test_a_redirect_that_leads_nowhere(keyproof, write, web, place, words):
    location = place.format(write("t.csv", "id\n1\n"))
    web.alter = lambda request, answer: Answer(302, headers={"Location": location})
    assert_refused(check(keyproof, f"{web.url}/t.csv?sig={SECRET}"), words)


@pytest.mark.parametrize("named", [False, True])
@pytest.mark.parametrize("ending", ["csv", "parquet"])
def test_small_files_come_at_once_and_in_one_request(keyproof, s3, ending, named):
    """No file is sent until all are asked for."""

    def gather(request, answer):
        if request.path in s3.files:
            everyone.wait()
        return answer

    everyone = threading.Barrier(20, timeout=PATIENCE)
    for n in range(20):
        content = b"id\n%d\n" % (n % 19) if ending == "csv" else parquet({"id": [n % 19]})
        s3.files[f"lake/t/{n}.{ending}"] = content
    s3.alter = gather
    paths = [f"s3://{name}" for name in s3.files] if named else ["s3://lake/t"]
    assert counts(check(keyproof, *paths, "--threads=1")) == (20, 2)
    assert sum(sent.path in s3.files for sent in s3.requests) == 20


def test_only_the_checked_column_travels_and_all_at_once(keyproof, s3):
    def gather(request, answer):
        if "If-Match" in request.headers:
            everyone.wait()
        return answer

    everyone = threading.Barrier(3, timeout=PATIENCE)
    s3.files["lake/t.parquet"], s3.alter = data("t.parquet"), gather
    run = check(keyproof, "s3://lake/t.parquet", "--threads=1", "--examples=0")
    assert (counts(run), len(s3.requests)) == ((ROWS, 2), 4)
    assert sum(s3.sent) < len(data("t.parquet")) / 5


@pytest.mark.parametrize("groups", [1, 7])
def test_more_than_fits_in_memory(keyproof, write, s3, tmp_path, groups):
    draw = random.Random(groups)
    notes = [draw.randbytes(draw.randrange(3000)) for _ in range(9000)]
    notes += draw.sample(notes, 50)
    table = {"id": notes, "other": notes[::-1]}
    content = parquet(table, row_group_size=len(notes) // groups + 1, write_batch_size=100)
    s3.files["lake/t.parquet"] = write("t.parquet", content).read_bytes()
    results = []
    for path in ("t.parquet", "s3://lake/t.parquet"):
        run = check(keyproof, path, "--memory-limit=64MB", "--failed-rows=rows.csv")
        results.append((counts(run), (tmp_path / "rows.csv").read_text().replace(path, "")))
    assert results[0] == results[1]
    assert sum(s3.sent) < 4 * len(content)
