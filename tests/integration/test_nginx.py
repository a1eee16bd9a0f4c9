"""The server under a path, behind nginx as docs/server.md sets it up."""

import json
import os
import re
import shutil
import socket
import subprocess
from pathlib import Path
from urllib.parse import urljoin
from urllib.request import ProxyHandler, Request, build_opener

import pytest
from page_driver import CUSTOMERS
from playwright.sync_api import expect
from servers import until

pytestmark = pytest.mark.integration
pytest_plugins = ["page_driver"]

ROOT = Path(__file__).resolve().parents[2]
PREFIX = "/team/quality"
CONFIGURATION = """
daemon off;
master_process off;
pid nginx.pid;
events {{}}
http {{
    access_log off;
    {temporary_folders}
    server {{
        listen 127.0.0.1:{port};
        {location}
    }}
}}
"""


def documented_location(upstream):
    manual = (ROOT / "docs/server.md").read_text()
    (settings,) = re.findall(r"^    location / (\{.*?^    \})", manual, re.M | re.S)
    return f"location {PREFIX}/ " + settings.replace("http://127.0.0.1:8080", upstream)


def is_listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture
def proxied(server, write):
    """The server, whose `url` is now nginx's. Any path outside the prefix is a 404."""
    folders = f"{ROOT}/.deps/nginx/usr/sbin:{os.environ['PATH']}:/usr/sbin"
    nginx = shutil.which("nginx", path=folders)
    assert nginx, "Run scripts/unpack-nginx .deps/nginx"
    write("data/customers.csv", CUSTOMERS)
    server.add_datastore()
    server.add_check("customers", "unique", ["email"])
    server.scan()
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    kinds = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
    text = CONFIGURATION.format(
        temporary_folders=" ".join(f"{kind}_temp_path {kind};" for kind in kinds),
        port=port,
        location=documented_location(server.url),
    )
    file = write("nginx/nginx.conf", text)
    with subprocess.Popen([nginx, "-p", file.parent, "-c", file]) as process:
        try:
            until(lambda: process.poll() is not None or is_listening(port))
            assert process.poll() is None
            server.url = f"http://127.0.0.1:{port}{PREFIX}"
            yield server
        finally:
            process.terminate()


# In this order, so that the page closes before nginx does.
def test_description_and_page_work_under_a_prefix(proxied, tab):
    def get(url):
        request = Request(url, headers={"Authorization": f"Bearer {proxied.token}"})
        with build_opener(ProxyHandler({})).open(request) as answer:
            return json.load(answer)

    place = f"{proxied.url}/api/openapi.json"
    description = get(place)
    api = urljoin(place, description["servers"][0]["url"]).rstrip("/")
    assert "/datastores" in description["paths"]
    assert get(f"{api}/datastores")["items"][0]["name"] == "shop"

    tab.page.goto(f"{proxied.url}/#/anomalies/1")
    expect(tab.heading).to_have_text("Sign in")
    tab.field("Token").fill(proxied.token)
    tab.press("Sign in")
    assert tab.download("Kept rows as CSV").read_text().count("ada@example.com") == 2
