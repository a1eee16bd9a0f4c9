"""Iceberg tables named by a REST catalog: a stand-in, which pyiceberg's own client can use too."""

import json
import os
from dataclasses import dataclass, field
from urllib.parse import quote

import pyarrow as pa
import pytest
from object_store import SECRET, serving
from pyiceberg.catalog.rest import RestCatalog
from pyiceberg.catalog.sql import SqlCatalog
from servers import Server
from werkzeug import Request, Response
from werkzeug.utils import redirect

pytestmark = [pytest.mark.integration, pytest.mark.filterwarnings("ignore")]
pytest_plugins = ["object_store"]

TOKEN, CREDENTIAL = "t0ken+/=", "client:pa&ss:word"
NAME = ("shop", "é x", "orders")


@dataclass
class Catalog:
    tables: dict = field(default_factory=dict)  # answers, by namespace and name
    requests: list = field(default_factory=list)
    defaults: dict = field(default_factory=dict)
    url: str = ""
    moved_to: str = ""

    def answer(self, request):
        self.requests.append((request.method, request.path, request.args.get("warehouse")))
        if request.path == "/api/v1/oauth/tokens":
            given = f"{request.form['client_id']}:{request.form['client_secret']}"
            is_known = (given, request.form["grant_type"]) == (CREDENTIAL, "client_credentials")
            return (200, {"access_token": TOKEN, "token_type": "bearer"}) if is_known else (401, {})
        if request.headers.get("Authorization") != f"Bearer {TOKEN}":
            return 401, {"error": {"message": f"bad {request.headers.get('Authorization')}"}}
        if request.path == "/api/v1/config":
            defaults = self.defaults | {"prefix": "no"}
            return 200, {"defaults": defaults, "overrides": {"prefix": "ware/house"}}
        if request.path.endswith(("/namespaces", "/tables")):
            return 200, self.page(request)
        space, _, name = request.path.removeprefix("/api/v1/ware/house/namespaces/").partition(
            "/tables/"
        )
        found = self.tables.get((*space.split("\x1f"), name))
        message = f"No such table for {TOKEN}" if name == "echo" else "No such table"
        return (200, found) if found else (404, {"error": {"message": message}})

    def page(self, request):
        """One entry at a time."""
        if request.path.endswith("/tables"):
            space = tuple(request.path.split("/")[-2].split("\x1f"))
            found = [{"namespace": space, "name": n[-1]} for n in self.tables if n[:-1] == space]
        else:
            parent = tuple(filter(None, request.args.get("parent", "").split("\x1f")))
            depth = len(parent) + 1
            found = sorted(
                {n[:depth] for n in self.tables if n[: depth - 1] == parent and n[depth:]}
            )
        start = int(request.args.get("pageToken") or 0)
        return {
            "identifiers" if request.path.endswith("/tables") else "namespaces": found[start:][:1],
            "next-page-token": str(start + 1) if found[start + 1 :] else None,
        }

    def __call__(self, environ, start_response):
        request = Request(environ)
        if self.moved_to:
            return redirect(self.moved_to + request.path, 307)(environ, start_response)
        status, body = self.answer(request)
        return Response(json.dumps(body), status, mimetype="application/json")(
            environ, start_response
        )


@pytest.fixture
def catalog(bucket, tmp_path, monkeypatch):
    """Its table is in S3, and only the catalog knows the way there."""
    store = {"s3.endpoint": os.environ["AWS_ENDPOINT_URL"], "s3.region": "us-east-1"}
    writer = SqlCatalog("c", uri=f"sqlite:///{tmp_path}/c.db", warehouse=bucket.url, **store)
    writer.create_namespace("shop")
    table = writer.create_table("shop.orders", pa.schema({"id": pa.int64()}))
    table.append(pa.table({"id": [1, 2, 2]}))
    committed = {"metadata-location": table.metadata_location}
    committed["metadata"] = json.loads(table.metadata.model_dump_json())
    table.delete("id = 2")  # which the catalog never hears of
    for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
        monkeypatch.delenv(name)
    vended = [
        {"prefix": prefix, "config": {"s3.access-key-id": key, "s3.secret-access-key": SECRET}}
        for prefix, key in [("s3", "WIDE"), (table.location(), "VENDED"), ("s3://other", "OTHER")]
    ]
    made = Catalog({NAME: committed | {"config": store, "storage-credentials": vended}})
    with serving(made) as port:
        made.url = f"http://127.0.0.1:{port}/api"
        yield made


def check(keyproof, url, table="shop.`é x`.orders"):
    run = keyproof.check(url, "--table", table, "--unique", "id")
    assert not any(secret in run.stdout + run.stderr for secret in ("t0ken", "word", SECRET))
    return run


def test_the_requests_are_pyicebergs_and_the_vended_keys_are_used(keyproof, catalog, bucket):
    RestCatalog("c", uri=catalog.url, credential=CREDENTIAL, warehouse="a b").load_table(NAME)
    theirs, catalog.requests = catalog.requests, []
    signatures = []
    bucket.watch(lambda request: signatures.append(request.headers["Authorization"]))
    run = check(keyproof, f"{catalog.url}/?warehouse=a%20b&credential={quote(CREDENTIAL)}")
    assert (run.status, run.only["anomalous_records"]) == (1, 2)
    assert catalog.requests == list(dict.fromkeys(theirs))
    assert {signature.split("=")[1].split("/")[0] for signature in signatures} == {"VENDED"}


def test_a_catalogs_table_is_read_here_in_a_run_on_spark(keyproof, catalog):
    table = [f"{catalog.url}?token={TOKEN}", "--table", "shop.é x.orders"]
    assert keyproof.check(*table, "--unique", "id", "--engine", "spark").status == 1


def test_storage_may_be_described_for_the_whole_catalog(keyproof, catalog, monkeypatch):
    catalog.defaults = catalog.tables[NAME].pop("config")
    monkeypatch.setenv("AWS_ENDPOINT_URL", catalog.url)
    assert check(keyproof, f"{catalog.url}?token={TOKEN}").status == 1


def test_a_check_file_takes_its_token_from_the_environment(keyproof, catalog, write):
    container = {"url": catalog.url + "?token=${TOKEN}", "table": "shop.é x.orders"}
    checks = [{"container": "orders", "rule": "notNull", "fields": ["id"]}]
    write("checks.json", json.dumps({"containers": {"orders": container}, "checks": checks}))
    run = keyproof.check("-c", "checks.json", env={"TOKEN": TOKEN})
    assert (run.status, run.only["records"]) == (0, 3)


def test_a_refusal_names_its_cause_and_no_secret(keyproof, catalog):
    signed = f"{catalog.url}?token={TOKEN}"
    for arguments, words in [
        ([catalog.url], "answered 401; add token="),
        ([f"{signed}x"], "answered 401"),
        ([f"{signed}%0D%0AHost:x"], "not one line"),
        ([f"{catalog.url}?credential=client:password"], "gave no token"),
        ([f"{catalog.url}?credential={CREDENTIAL}"], "write %26 for &"),
        ([signed, "shop.other"], "404, No such table"),
        ([signed, "shop.echo"], "404; check"),
        ([signed, "orders"], "NAMESPACE.TABLE"),
        ([signed, "shop.`orders"], "NAMESPACE.TABLE"),
    ]:
        run = check(keyproof, *arguments)
        assert (run.status, words in run.stderr) == (2, True), run.stderr
    with serving(Catalog(moved_to=catalog.url.removesuffix("/api"))) as port:
        assert (
            "answered 401" in check(keyproof, f"http://127.0.0.1:{port}/api?token={TOKEN}").stderr
        )
    catalog.tables[NAME]["config"]["scan-planning-mode"] = "server"
    assert "scan planning on the server" in check(keyproof, signed).stderr


def test_a_catalog_is_a_datastore(keyproof, catalog, bucket):
    for name in [("shop", "a.b"), ("shop", "c"), ("top", "t")]:
        catalog.tables[name] = catalog.tables[NAME]
    server = Server(keyproof).start(f"--data-root={catalog.url}", f"--data-root={bucket.url}")
    try:
        made = server.post("datastores", {"name": "lake", "url": f"{catalog.url}?token={TOKEN}"})
        containers = server.items("containers")
        names = sorted(item["name"] for item in containers)
        assert names == ["shop.`a.b`", "shop.c", "shop.é x.orders", "top.t"]
        assert "t0ken" not in json.dumps([made, containers])
        server.put("datastores/1", {"url": made["url"]})
        server.add_check("shop.`a.b`")
        assert server.scan()["result"] == "success"
        assert [item["anomalous_records_count"] for item in server.items("anomalies")] == [2]
        beside = {"name": "b", "url": catalog.url.replace("/api", "/other")}
        assert b"outside the data roots" in server.request("POST", "datastores", beside).content
    finally:
        server.stop()
