"""Fixtures for an S3 server and a web server on loopback.

pytest_plugins = ["object_store"]

def test_orders(keyproof, bucket):
    url = bucket.put("orders.csv", "id\\n1\\n")
    assert keyproof.check(url, "--unique", "id").status == 0

Each sets the environment that the command inherits, so no test needs to pass one.

PYTEST_DONT_REWRITE: tests import this module before pytest takes it as a plugin.
"""

import itertools
import logging
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import pytest
from werkzeug import Request, Response
from werkzeug.serving import make_server, make_ssl_devcert
from werkzeug.utils import send_file

KEY_ID = "AKIDFORTESTS"
SECRET = "hunter2-secret"
numbers = itertools.count()


@contextmanager
def serving(application, **options):
    """Gives the port on which a WSGI application answers."""
    logging.getLogger("werkzeug").setLevel(logging.CRITICAL)
    server = make_server("127.0.0.1", 0, application, threaded=True, **options)
    thread = threading.Thread(target=server.serve_forever, args=(0.01,))
    thread.start()
    yield server.server_port
    server.shutdown()
    thread.join()


@dataclass
class S3:
    """moto, which checks no signature but keeps private objects from unsigned requests."""

    application: object
    endpoint: str = ""
    client: object = None
    watchers: list = field(default_factory=list)

    def __call__(self, environ, start_response):
        for watch in self.watchers:
            if (answer := watch(Request(environ, shallow=True))) is not None:
                return answer(environ, start_response)
        return self.application(environ, start_response)


@pytest.fixture(scope="session")
def s3_server():
    # These take seconds to import, and most tests need neither.
    import boto3
    from moto.server import create_backend_app

    s3 = S3(create_backend_app("s3"))
    with serving(s3) as port:
        s3.endpoint = f"http://127.0.0.1:{port}"
        s3.client = boto3.client(
            "s3",
            endpoint_url=s3.endpoint,
            aws_access_key_id=KEY_ID,
            aws_secret_access_key=SECRET,
            region_name="us-east-1",
            config=boto3.session.Config(proxies={}),
        )
        yield s3


@dataclass
class Bucket:
    server: S3
    name: str

    @property
    def url(self):
        return f"s3://{self.name}"

    def put(self, key, content, **options):
        """Stores text or bytes, and gives their URL."""
        self.server.client.put_object(Bucket=self.name, Key=key, Body=content, **options)
        return f"{self.url}/{key}"

    def upload(self, path, **options):
        """Stores a file, or all that is in a folder, under its name, and gives that URL."""
        for file in path.rglob("*") if path.is_dir() else [path]:
            if file.is_file():
                self.put(str(file.relative_to(path.parent)), file.read_bytes(), **options)
        return f"{self.url}/{path.name}"

    def watch(self, watcher):
        """Calls watcher(request) before each request. A Response from it is the answer."""
        self.server.watchers.append(watcher)


@pytest.fixture
def bucket(s3_server, isolated, monkeypatch):
    """Empty and private, with its endpoint and keys in the AWS variables."""
    monkeypatch.setenv("AWS_ENDPOINT_URL", s3_server.endpoint)
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", KEY_ID)
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", SECRET)
    made = Bucket(s3_server, f"bucket-{next(numbers)}")
    s3_server.client.create_bucket(Bucket=made.name)
    yield made
    s3_server.watchers.clear()


@dataclass
class Site:
    folder: Path
    url: str = ""
    sends_ranges: bool = True
    watcher: object = lambda request: None  # as for a bucket

    def __call__(self, environ, start_response):
        request = Request(environ)
        file = self.folder / request.path.lstrip("/")
        answer = self.watcher(request)
        if answer is None and file.is_file():
            answer = send_file(file, environ, conditional=self.sends_ranges)
        return (answer or Response(status=404))(environ, start_response)


@pytest.fixture(scope="session")
def certificate(tmp_path_factory):
    return make_ssl_devcert(str(tmp_path_factory.mktemp("tls") / "site"), host="localhost")


@pytest.fixture
def site(certificate, isolated, monkeypatch, tmp_path):
    """The test's folder over HTTPS, with a certificate that the command trusts."""
    monkeypatch.setenv("SSL_CERT_FILE", certificate[0])
    made = Site(tmp_path)
    with serving(made, ssl_context=certificate) as port:
        made.url = f"https://localhost:{port}"
        yield made
