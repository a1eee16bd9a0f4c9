"""A datastore's webhook, on loopback."""

import json
import queue
import sqlite3
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from servers import PATIENCE, until


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.send_response(self.server.status)
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.server.calls.put((self.path, self.headers["Keyproof-Delivery"], body))

    def log_message(self, *arguments):
        pass


@pytest.fixture
def hook(shop, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    shop.start()
    with HTTPServer(("127.0.0.1", 0), Receiver) as receiver:
        receiver.status, receiver.calls = 200, queue.Queue()
        threading.Thread(target=receiver.serve_forever, args=[0.01]).start()
        url = f"http://127.0.0.1:{receiver.server_port}/hook/s3cret"
        shop.put("datastores/1", {"webhook_url": url})
        shop.add_check()
        yield receiver
        receiver.shutdown()


def webhook(server):
    return server.get("datastores/1")["webhook"]


def hurry(server):
    """Makes the next attempt due."""
    with closing(sqlite3.connect(server.state, timeout=60)) as database, database:
        database.execute("UPDATE deliveries SET next_attempt = 0")
    server.call("PATCH", "anomalies", [])


def test_it_is_told_of_new_anomalies_only(shop, hook):
    shop.scan()
    path, _, body = hook.calls.get(timeout=PATIENCE)
    assert path == "/hook/s3cret"
    assert body == {
        "event": "anomalies.opened",
        "operation_id": 1,
        "datastore": {"id": 1, "name": "shop"},
        "anomalies": shop.items("anomalies"),
    }
    shop.scan()
    until(lambda: webhook(shop)["waiting"] == 0)
    assert hook.calls.empty()
    assert webhook(shop)["last_delivery"] is not None


def test_delivery_is_tried_again_after_a_crash(shop, hook):
    hook.status = 500
    shop.scan()
    first = hook.calls.get(timeout=PATIENCE)
    shop.kill()
    hook.status = 204
    shop.start()
    assert hook.calls.get(timeout=PATIENCE) == first
    until(lambda: webhook(shop)["waiting"] == 0)
    assert webhook(shop)["last_error"] is None


def test_attempts_are_bounded_and_the_url_stays_secret(shop, hook):
    hook.status = 307
    shop.scan()
    until(lambda: hurry(shop) or webhook(shop)["waiting"] == 0)
    assert webhook(shop)["last_error"] == (
        "attempt 6 of 6 to deliver to 127.0.0.1 failed: it answered 307"
    )
    assert [hook.calls.get(timeout=PATIENCE)[0] for _ in range(6)] == ["/hook/s3cret"] * 6
    assert hook.calls.empty()
    assert "s3cret" not in str(shop.items("datastores")) + shop.log.read_text()
    assert shop.put("datastores/1", {"webhook_url": None})["webhook"] is None


@pytest.mark.parametrize("url", ["file:///tmp/hook", "127.0.0.1/hook", "http://", ""])
def test_url_must_be_of_the_web(shop, url):
    answer = shop.request("PUT", "datastores/1", {"webhook_url": url})
    assert answer.fault[0] == ["body", "webhook_url"]
