"""Tokens, roles, limits and the command that serves."""

import base64
import hashlib
import json
import re
import socket
import sqlite3
from contextlib import ExitStack, closing

import pytest
from servers import until

RANKS = ["reporter", "author", "admin"]


def routes(server):
    for path, methods in server.get("openapi.json")["paths"].items():
        for method, operation in methods.items():
            yield method.upper(), re.sub(r"\{\w+\}", "999", path[1:]), operation.get("x-role")


def test_every_route_but_two_needs_a_token_of_its_role(server):
    tokens = {role: server.new_token(role) for role in RANKS}
    for method, path, needed in routes(server):
        if path in ("status", "openapi.json"):
            assert server.request(method, path, token=None).status == 200
            continue
        manages_data = path.startswith(("datastores", "containers")) and "suggest" not in path
        assert needed == ("reporter" if method == "GET" else "admin" if manages_data else "author")
        for token in [None, "a.b.c", server.token[:-1]]:
            answer = server.request(method, path, token=token)
            assert (answer.status, answer.headers["WWW-Authenticate"]) == (401, "Bearer")
        for role, token in tokens.items():
            status = server.request(method, path, token=token).status
            assert (status == 403) == (RANKS.index(role) < RANKS.index(needed)), (method, path)
            assert status not in (401, 503)


def test_token_is_a_jwt_whose_claims_grant_nothing(server):
    header, claims, rest = server.new_token("reporter", "--now=2030-01-01", "--days=1").split(".")
    decoded = base64.urlsafe_b64decode(claims + "==")
    assert json.loads(decoded) == {"iss": "keyproof", "role": "reporter", "exp": 1893542400}
    raised = base64.urlsafe_b64encode(decoded.replace(b"reporter", b"admin")).decode().rstrip("=")
    assert server.request("GET", "me", token=f"{header}.{raised}.{rest}").status == 401


def test_token_is_neither_stored_nor_logged(shop):
    shop.stop()
    secret = shop.token.split(".")[-1].encode()
    assert "POST /api/datastores by admin-1" in shop.log.read_text()
    assert not any(secret in path.read_bytes() for path in [shop.log, *shop.state.parent.iterdir()])


def test_tokens_expire_and_can_be_revoked(server, keyproof):
    lasting = server.new_token("author", "--name", "ci", "--days", "never")
    old = server.new_token("author", "--now", "2020-01-01")
    assert server.request("GET", "me", token=lasting).json["expires"] is None
    assert "expired" in server.request("GET", "me", token=old).json["detail"]
    assert keyproof("token", "revoke", "2").status == 0
    assert "revoked" in server.request("GET", "me", token=lasting).json["detail"]
    listed = keyproof("token", "list", "--format", "json").report
    assert [(token["name"], token["status"]) for token in listed] == [
        ("admin-1", "active"),
        ("ci", "revoked"),
        ("author-3", "expired"),
    ]
    assert re.search(r"^2 +ci +author +revoked +-$", keyproof("token", "list").stdout, re.M)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("token", "create, list or revoke"),
        ("token create", "--role"),
        ("token create --role root", "admin, author or reporter"),
        ("token create --role admin --days 0", "--days takes"),
        ("token list --role admin", "goes with"),
        ("token revoke", "number"),
        ("token revoke 7", "no token 7"),
        ("serve --listen 8080", "host and a port"),
        ("serve --listen 127.0.0.1:99999", "host and a port"),
        ("serve --listen 127.0.0.1:0 --data-root nowhere", "can't use nowhere"),
        ("serve --max-scans 0", "--max-scans takes"),
        ("serve data", "one word too many"),
    ],
)
def test_misuse_is_explained(keyproof, arguments, words):
    run = keyproof(*arguments.split())
    assert (run.status, words in run.stderr) == (2, True), run.stderr


def test_whole_file_system_is_never_the_default_root(keyproof, tmp_path):
    run = keyproof("serve", "--listen=127.0.0.1:0", "--state", tmp_path / "state.db", cwd="/")
    assert (run.status, "--data-root" in run.stderr) == (2, True)


def test_second_server_is_refused_the_state_and_the_port(server, keyproof):
    assert "another server" in keyproof("serve", "--listen=127.0.0.1:0").stderr
    taken = keyproof("serve", "--state=other.db", "--listen", server.url.removeprefix("http://"))
    assert (taken.status, "choose another address" in taken.stderr) == (2, True)


def test_unknown_route_and_method(server):
    for path in ["nothing", "/nothing", "/../CMakeLists.txt", "anomalies/1/nothing"]:
        assert server.request("GET", path).status == 404
    answer = server.request("PATCH", "quality-checks/1")
    assert (answer.status, answer.headers["Allow"]) == (405, "GET, PUT, DELETE")
    assert server.request("GET", "quality-checks/one").fault[0] == ["path", "id"]
    assert server.request("HEAD", "status").status == 200


@pytest.mark.parametrize("chunked", [False, True])
def test_large_body_is_413(server, chunked):
    def send(size):
        body = json.dumps({"name": "x", "path": "."}).encode().ljust(size)
        return server.request("POST", "datastores", iter([body]) if chunked else body)

    answer = send(2**20 + 1)
    assert (answer.status, "--max-body" in answer.json["detail"]) == (413, True)
    assert send(2**20).status == 200


def test_huge_body_is_413_before_it_is_sent(server):
    host, port = server.url.removeprefix("http://").split(":")
    with socket.create_connection((host, int(port))) as peer:
        peer.sendall(
            b"POST /api/datastores HTTP/1.1\r\nHost: a\r\nContent-Length: 9999999999\r\n\r\n"
        )
        assert peer.makefile("rb").readline().startswith(b"HTTP/1.1 413")


def test_connection_past_the_limit_is_503(server):
    server.start("--max-connections", "2")
    with ExitStack() as stack:
        for _ in range(2):
            held = stack.enter_context(closing(server.connect()))
            held.request("GET", "/api/status")
            assert held.getresponse().status == 200
        answer = server.request("GET", "status")
        assert (answer.status, answer.headers["Retry-After"]) == (503, "5")
        assert "limit of 2 connections" in answer.json["detail"]
    until(lambda: server.request("GET", "status").status == 200)


def test_only_its_owner_may_read_the_state(server):
    assert server.state.stat().st_mode & 0o077 == 0


def test_a_token_is_found_by_its_blake2b_whatever_its_length(server):
    for size in (1, 127, 128, 129, 256, 300):
        token = ("abcdefghijk" * 30)[:size]
        with closing(sqlite3.connect(server.state)) as state, state:
            digest = hashlib.blake2b(token.encode(), digest_size=32).hexdigest()
            state.execute("UPDATE tokens SET hash = ?", [digest])
        assert server.request("GET", "datastores", token=token).status == 200
