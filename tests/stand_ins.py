"""Servers on loopback that play a web site, S3 and AWS's issuers of keys, and can misbehave.

def test_busy(keyproof, s3):
    s3.files["lake/t.csv"] = b"id\\n1\\n"
    s3.alter = lambda request, answer: Answer(503) if len(s3.requests) == 1 else answer
    assert keyproof.check("s3://lake/t.csv", "--unique", "id").status == 0
"""

import re
import threading
import zlib
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, quote_plus, unquote

import pytest


@dataclass
class Request:
    method: str
    target: str
    headers: object
    body: bytes

    @property
    def path(self):
        return unquote(self.target.partition("?")[0])[1:]

    @property
    def query(self):
        return dict(parse_qsl(self.target.partition("?")[2], keep_blank_values=True))

    @property
    def credential(self):
        """The key's id and the region that it is signed with, or two Nones."""
        found = re.search(r"Credential=(.*?)/\d+/(.*?)/", self.headers.get("Authorization", ""))
        return found.groups() if found else (None, None)


@dataclass
class Answer:
    status: int = 200
    body: bytes | str = b""
    headers: dict = field(default_factory=dict)
    framing: str = "length"  # or "chunked", or "close"
    lost: int = 0  # bytes that the connection ends before

    def without(self, *names):
        self.headers = {name: text for name, text in self.headers.items() if name not in names}
        return self

    def __bytes__(self):
        body = self.body.encode() if isinstance(self.body, str) else self.body
        lines = [f"HTTP/1.1 {self.status} X", *map(": ".join, self.headers.items())]
        if self.framing == "chunked":
            lines.append("Transfer-Encoding: chunked")
            body = b"%x\r\n%s\r\n0\r\n\r\n" % (len(body), body)
        elif self.framing == "length":
            lines.append(f"Content-Length: {len(body)}")
        whole = "\r\n".join([*lines, "", ""]).encode() + body
        return whole[: len(whole) - self.lost]


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = Request(self.command, self.path, self.headers, body)
        self.server.requests.append(request)
        answer = self.server.alter(request, self.server.answer(request))
        self.server.sent.append(len(answer.body))
        self.close_connection = answer.lost > 0 or answer.framing == "close"
        self.wfile.write(bytes(answer))

    do_POST = do_PUT = do_GET

    def handle(self):
        with suppress(ConnectionError):
            super().handle()


def etag_of(content):
    return f'"{zlib.crc32(content):x}"'


class StandIn(ThreadingHTTPServer):
    """Serves `files`, and lists them as S3 does. `alter` has the last word on each answer."""

    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files, self.requests, self.sent, self.etags = {}, [], [], {}
        self.alter = lambda request, answer: answer
        self.sends_ranges, self.page_size = True, 1000
        threading.Thread(target=self.serve_forever, args=(0.01,)).start()

    def etag(self, content):
        return self.etags.get(content) or self.etags.setdefault(content, etag_of(content))

    def answer(self, request):
        if "list-type" in request.query:
            return self.list(request.path, request.query)
        if (content := self.files.get(request.path)) is None:
            return Answer(404, "<Error><Code>NoSuchKey</Code></Error>")
        headers, size = {"ETag": self.etag(content)}, len(content)
        if request.headers.get("If-Match", headers["ETag"]) != headers["ETag"]:
            return Answer(412)
        if "Range" not in request.headers or not self.sends_ranges:
            return Answer(200, content, headers)
        first, last = request.headers["Range"].removeprefix("bytes=").split("-")
        start, end = (int(first), int(last) + 1) if first else (max(size - int(last), 0), size)
        headers["Content-Range"] = f"bytes {start}-{min(end, size) - 1}/{size}"
        return Answer(206, content[start:end], headers) if start < size else Answer(416)

    def list(self, bucket, query):
        names = sorted(name for name in self.files if name.startswith(bucket + query["prefix"]))
        start = int(query.get("continuation-token", "0").removeprefix("+/= "))
        end = start + self.page_size
        entries = [
            f"<Contents><Key>{quote_plus(name.removeprefix(bucket), '/')}</Key>"
            f"<ETag>{self.etag(self.files[name])}</ETag>"
            f"<Size>{len(self.files[name])}</Size></Contents>"
            for name in names[start:end]
        ]
        return Answer(
            body=f"<ListBucketResult><KeyCount>{len(entries)}</KeyCount>{''.join(entries)}"
            f"<IsTruncated>{str(end < len(names)).lower()}</IsTruncated>"
            f"<NextContinuationToken>+/= {end}</NextContinuationToken>"
            "<EncodingType>url</EncodingType></ListBucketResult>"
        )


@pytest.fixture
def stand_in(isolated):
    """stand_in() starts one."""
    started = []
    yield lambda: started.append(StandIn()) or started[-1]
    for server in started:
        server.shutdown()
        server.server_close()


@pytest.fixture
def web(stand_in):
    return stand_in()


@pytest.fixture
def s3(stand_in, monkeypatch):
    """Its files' names start with their bucket's. The command has its address, and no keys."""
    server = stand_in()
    monkeypatch.setenv("AWS_ENDPOINT_URL", server.url)
    monkeypatch.setenv("AWS_EC2_METADATA_SERVICE_ENDPOINT", server.url)
    return server
