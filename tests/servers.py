"""A running `keyproof serve`, and a client for it."""

import http.client
import json
import os
import re
import subprocess
import time
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

PATIENCE = 120
SANITIZER_REPORT = re.compile(r"\w+Sanitizer|: runtime error: ")
# With it, a scan of a few million rows lasts far longer than any test waits.
SLOW_FILTER = "sha2(repeat(id, 2000), 512) <> ''"


def open_files(process):
    """It may close any of them while they are listed."""
    paths = []
    for link in Path(f"/proc/{process.pid}/fd").iterdir():
        with suppress(FileNotFoundError, ProcessLookupError):
            paths.append(os.readlink(link))
    return paths


def until(ask):
    """The first answer of `ask` that is true."""
    deadline = time.monotonic() + PATIENCE
    while not (answer := ask()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return answer


@dataclass
class Answer:
    status: int
    headers: http.client.HTTPMessage
    content: bytes

    @cached_property
    def json(self):
        return json.loads(self.content)

    @property
    def fault(self):
        """The place and message of a 422's one fault."""
        assert self.status == 422, self.content
        (fault,) = self.json["detail"]
        return fault["loc"], fault["msg"]


class Server:
    """Its data root is data/ in the test's folder. Requests are an admin's unless they say."""

    def __init__(self, keyproof):
        self.keyproof = keyproof
        self.root = keyproof.folder / "data"
        self.root.mkdir(exist_ok=True)
        self.state = keyproof.folder / ".keyproof/state.db"
        self.log = keyproof.folder / "server.log"
        self.token = self.new_token("admin")
        self.process = None

    def new_token(self, role, *options):
        run = self.keyproof("token", "create", "--role", role, *options)
        assert run.status == 0, run.stderr
        return run.stdout.strip()

    def start(self, *options):
        self.stop()
        command = [self.keyproof.binary, "serve", "--listen=127.0.0.1:0", "--data-root=data"]
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                [*command, *options], cwd=self.keyproof.folder, stdout=subprocess.PIPE, stderr=log
            )
        with self.process.stdout as announcement:
            line = announcement.readline().decode()
        assert line.startswith("Serving on "), self.log.read_text()
        self.url = line.split()[-1]
        return self

    def stop(self):
        if self.process:
            process, self.process = self.process, None
            process.terminate()
            status = process.wait(PATIENCE)
            log = self.log.read_text()
            assert (status, SANITIZER_REPORT.search(log)) == (0, None), log

    def kill(self):
        self.process.kill()
        self.process.wait()
        self.process = None

    def connect(self):
        return http.client.HTTPConnection(self.url.removeprefix("http://"), timeout=PATIENCE)

    def request(self, method, path, body=None, token=""):
        """A path is under /api unless it starts with a slash. A token of None sends none."""
        headers = {} if token is None else {"Authorization": f"Bearer {token or self.token}"}
        content = json.dumps(body) if isinstance(body, dict | list) else body
        with closing(self.connect()) as connection:
            connection.request(method, path if path[0] == "/" else f"/api/{path}", content, headers)
            answer = connection.getresponse()
            return Answer(answer.status, answer.headers, answer.read())

    def call(self, method, path, body=None):
        """The JSON of a request that must succeed."""
        answer = self.request(method, path, body)
        assert answer.status in (200, 204), answer.content
        return answer.json if answer.content else None

    def get(self, path):
        return self.call("GET", path)

    def post(self, path, body=None):
        return self.call("POST", path, body)

    def put(self, path, body=None):
        return self.call("PUT", path, body)

    def items(self, path):
        return self.get(path)["items"]

    def add_datastore(self, name="shop", path=".", **keys):
        return self.post("datastores", {"name": name, "path": path, **keys})

    def container(self, name):
        (found,) = [item for item in self.items("containers") if item["name"] == name]
        return found

    def check_body(self, container="orders", rule="unique", fields=("id",), **keys):
        container_id = self.container(container)["id"]
        body = {"description": "a key", "rule": rule, "fields": list(fields)}
        return body | {"container_id": container_id} | keys

    def add_check(self, *arguments, **keys):
        return self.post("quality-checks", self.check_body(*arguments, **keys))

    def begin(self, kind="scan", datastore_id=1, **keys):
        return self.post("operations/run", {"type": kind, "datastore_id": datastore_id, **keys})

    def finish(self, operation):
        path = f"operations/{operation['id']}"
        until(lambda: self.get(path)["end_time"])
        return self.get(path)

    def scan(self, **keys):
        return self.finish(self.begin("scan", **keys))

    def sync(self, **keys):
        return self.finish(self.begin("sync", **keys))
