"""A data root in S3 or on the web admits what is below it, and nothing else."""

import threading

import pytest
from handmade_workbook import workbook
from servers import PATIENCE, Server, until
from stand_ins import Answer

ROWS = b"id\n1\n1\n"


@pytest.fixture
def server(keyproof, s3, web):
    running = Server(keyproof).start("--data-root=s3a://lake/in/", f"--data-root={web.url}/in é")
    yield running
    running.stop()


def test_a_prefix_is_a_folder(server, s3):
    for name in ("orders.csv", "t/d=1/a.csv", "t/d=2/a.csv", "notes/a.md", "_tmp/a.csv", "a.md"):
        s3.files[f"lake/in/{name}"] = ROWS
    s3.files["lake/inside/other.csv"] = ROWS
    assert server.add_datastore(path="s3://lake/in/")["path"] == "s3://lake/in"
    assert sorted(item["name"] for item in server.items("containers")) == ["orders", "t"]
    server.add_check("t")
    assert server.scan()["result"] == "success"
    assert [item["anomalous_records_count"] for item in server.items("anomalies")] == [4]


def test_each_sheet_is_a_container(server, s3, web):
    book = workbook({"A": [["id"], [1]], "B": [["id"], [1], [1]]})
    s3.files["lake/in/book.xlsx"] = web.files["in é/book.xlsx"] = book
    server.add_datastore(path="s3://lake/in")
    server.add_datastore("web", f"{web.url}/in é/book.xlsx")
    found = [(item["sheet"], item["status"]) for item in server.items("containers")]
    assert sorted(found) == 2 * [("A", "Available")] + 2 * [("B", "Available")]


def test_nothing_beside_a_root_is_asked_for(server, s3, web):
    paths = ["s3://lake", "s3://lake/inside", "s3://lake/in*", "s3://lake2/in", "s3://lake/in/../a"]
    escapes = ["..", "%2e%2E", "%252e.", "..;", "a%2f..%2f..", "a\\..\\..", "..%20", "..%00"]
    paths += [f"{web.url}/in é/{escape}/t.csv" for escape in escapes]
    paths += [f"{web.url}/{path}t.csv" for path in ("", "in és/", "in é%2F", "in é/t.csv?a=")]
    paths += [f"{s3.url}/in é/t.csv", f"{web.url}@{s3.url[7:]}/in é/t.csv", f"{web.url}/in é/"]
    for path in paths:
        assert server.request("POST", "datastores", {"name": "a", "path": path}).status == 422, path
    assert s3.requests + web.requests == []


def test_a_redirect_stays_within_the_roots(server, web):
    web.files["in é/u.csv"] = web.files["out.csv"] = ROWS
    place = "u.csv"
    web.alter = lambda request, answer: (
        Answer(302, headers={"Location": place}) if request.path == "in é/t.csv" else answer
    )
    server.add_datastore(path=f"{web.url}/in%20%c3%a9/t.csv")
    server.add_check("t")
    assert server.scan()["result"] == "success"
    place = "../out.csv"
    assert "outside the data roots" in server.scan()["message"]
    assert "out.csv" not in [sent.path for sent in web.requests]


def test_a_scan_that_waits_for_a_server_can_be_aborted(server, s3):
    s3.files["lake/in/orders.csv"] = ROWS
    server.add_datastore(path="s3://lake/in")
    server.add_check()
    asked, let_go = len(s3.requests), threading.Event()
    s3.alter = lambda request, answer: (let_go.wait(2 * PATIENCE), answer)[1]
    scan = server.begin()
    until(lambda: len(s3.requests) > asked)
    server.put(f"operations/abort/{scan['id']}")
    assert server.finish(scan)["result"] == "aborted"
    server.stop()
    assert len(s3.requests) == asked + 1
    let_go.set()


@pytest.mark.parametrize("root", ["s3://lake/a*", "http://me:hunter2@127.0.0.1/", "gs://lake"])
def test_a_url_that_can_be_no_root(keyproof, isolated, root):
    run = keyproof("serve", "--listen=127.0.0.1:0", f"--data-root={root}")
    assert (run.status, "as a data root" in run.stderr, "hunter2" in run.stderr) == (2, True, False)
