"""Requests that Schemathesis makes up from the OpenAPI description, valid and not."""

import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from projects import WORKFLOW

pytestmark = pytest.mark.integration

CHECKS = [
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_schema_conformance",
    "negative_data_rejection",
    "ignored_auth",
    "unsupported_method",
]


@pytest.fixture
def filled(shop, project, monkeypatch):
    """One of each item. A made-up webhook or database gets only to a closed port of our own."""
    with socket.socket() as dead_end:
        dead_end.bind(("127.0.0.1", 0))
        with monkeypatch.context() as settings:
            for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
                settings.delenv(name)
            settings.setenv("all_proxy", f"http://127.0.0.1:{dead_end.getsockname()[1]}")
            settings.setenv("PGHOSTADDR", "127.0.0.1")
            settings.setenv("PGPORT", str(dead_end.getsockname()[1]))
            shop.start()
        shop.add_check()
        shop.add_check(rule="notNull", fields=["note"])
        shop.scan()
        shop.post("operations/schedule", {"datastore_id": 1, "crontab": "0 6 1 1 *"})
        project.deploy()
        shop.post(f"workflows/{WORKFLOW}/run")
        yield shop


@pytest.mark.parametrize("methods", ["GET", "POST", "PUT|PATCH|DELETE"])
def test_answers_are_as_described(filled, tmp_path, methods):
    command = [
        *(Path(sys.executable).with_name("schemathesis"), "run", f"{filled.url}/api/openapi.json"),
        *("--header", f"Authorization: Bearer {filled.token}"),
        *("--include-method-regex", f"(?i){methods}", "--checks", ",".join(CHECKS)),
        *("--phases", "examples,coverage,fuzzing", "--generation-deterministic"),
        *("--max-examples", os.environ.get("SCHEMATHESIS_EXAMPLES", "10"), "--no-color"),
    ]
    settings = os.environ | {"no_proxy": "*"}
    done = subprocess.run(command, cwd=tmp_path, env=settings, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "generated" in done.stdout
