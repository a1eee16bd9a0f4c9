"""Measures the server on loopback, with wrk as its clients."""

import json
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

from bench.datasets import PAIRS_PARQUET
from bench.table import lay_out

CONNECTIONS = 64
MANY_ANOMALIES = 100_000
CHECKS = 100
RECORDS_A_SCAN = 10 * CHECKS
QUEUED_SCANS = 30
LISTINGS = {
    "First page of 100 anomalies": "",
    "The same, by datastore and status": "&datastore=1&status=Active&status=Acknowledged",
    "The same, by container and type": "&container=1&anomaly_type=record",
    "The same, archived ones too": "&datastore=1&archived=include",
    "The middle page": "&page={middle}",
}


@dataclass(frozen=True)
class Load:
    per_second: float
    median_ms: float
    slow_ms: float  # the 99th percentile


@dataclass(frozen=True)
class Api:
    address: str
    token: str
    seconds: int

    def call(self, method: str, path: str, body: object = None) -> Any:
        with closing(HTTPConnection(self.address)) as connection:
            headers = {"Authorization": f"Bearer {self.token}"}
            connection.request(method, f"/api/{path}", json.dumps(body), headers)
            answer = connection.getresponse()
            if answer.status != 200:
                sys.exit(f"{method} {path} answered {answer.status}: {answer.read()!r}")
            return json.load(answer)

    def add_check(self, container: str, rule: str, field: str, condition: str = "") -> None:
        (found,) = self.call("GET", f"containers?name={container}")["items"]
        check = {"description": "a key", "rule": rule, "fields": [field], "filter": condition}
        self.call("POST", "quality-checks", check | {"container_id": found["id"]})

    def begin_scan(self, datastore: int) -> None:
        self.call("POST", "operations/run", {"type": "scan", "datastore_id": datastore})

    def is_scanning(self) -> bool:
        return bool(self.call("GET", "operations?finished=false")["total"])

    def load(self, path: str, connections: int) -> Load:
        command = ["wrk", "--latency", "-t1", f"-c{connections}", f"-d{self.seconds}"]
        command += [
            "-H",
            f"Authorization: Bearer {self.token}",
            f"http://{self.address}/api/{path}",
        ]
        report = subprocess.check_output(command, text=True)
        if "Non-2xx" in report or "Socket errors" in report:
            sys.exit(f"Some requests failed:\n{report}")
        median, slow = (
            float(number) * {"us": 1e-3, "ms": 1, "s": 1e3}[unit]
            for number, unit in re.findall(r"(?:50|99)% +([\d.]+)(\w+)", report)
        )
        return Load(float(re.findall(r"Requests/sec: +(\S+)", report)[0]), median, slow)


@contextmanager
def serve(binary: Path, roots: list[Path], seconds: int) -> Iterator[Api]:
    state = f"--state={roots[0]}/state.db"
    create = [str(binary), "token", "create", "--role=admin", state]
    token = subprocess.check_output(create, text=True, stderr=subprocess.DEVNULL).strip()
    command = [str(binary), "serve", "--listen=127.0.0.1:0", state]
    command += [f"--data-root={root}" for root in roots]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        try:
            assert process.stdout is not None
            yield Api(process.stdout.readline().decode().split("//")[1].strip(), token, seconds)
        finally:
            process.terminate()


def scan_new_nulls(api: Api, data: Path, batches: range) -> None:
    """Each scan resolves the anomalies of the last, so they are reopened at the end."""
    for batch in batches:
        data.write_text("id,batch\n" + "".join(f",{batch * 100 + row}\n" for row in range(10)))
        api.begin_scan(1)
        while api.is_scanning():
            time.sleep(0.01)
    while resolved := api.call("GET", "anomalies?archived=only&size=1000")["items"]:
        anomalies = [{"id": anomaly["id"]} for anomaly in resolved]
        done = api.call("POST", "anomalies/triage", {"status": "Active", "anomalies": anomalies})
        if done["skipped"]:
            sys.exit(f"Some anomalies were not reopened: {done['skipped'][0]}")


def time_listings(api: Api) -> tuple[int, list[float]]:
    total = api.call("GET", "anomalies")["total"]
    paths = [
        f"anomalies?size=100{query.format(middle=total // 200)}" for query in LISTINGS.values()
    ]
    return total, [api.load(path, 1).median_ms for path in paths]


def measure_listings(api: Api, folder: Path, anomalies: int) -> str:
    data = folder / "nulls.csv"
    data.write_text("id,batch\n")
    api.call("POST", "datastores", {"name": "small", "path": "."})
    for number in range(CHECKS):
        api.add_check("nulls", "notNull", "id", f"batch >= -{number}")
    scan_new_nulls(api, data, range(1))
    few, before = time_listings(api)
    scan_new_nulls(api, data, range(1, anomalies // RECORDS_A_SCAN))
    many, after = time_listings(api)
    rows = [
        [
            title,
            f"{first:.1f} ms",
            f"{second:.1f} ms",
            f"{second / first:.2f}x",
        ]
        for title, first, second in zip(LISTINGS, before, after, strict=True)
    ]
    return lay_out(("Listing", f"Of {few:,}", f"Of {many:,}", "Ratio"), rows)


def measure_reads(api: Api, folder: Path, data: Path, must_overlap: bool) -> str:
    (folder / "large").mkdir()
    (folder / "large" / data.name).symlink_to(data)
    api.call("POST", "datastores", {"name": "large", "path": "large"})
    api.add_check(data.stem, "unique", "token")
    floor = api.load("status", CONNECTIONS)
    idle = api.load("quality-checks/1", CONNECTIONS)
    for _ in range(QUEUED_SCANS):
        api.begin_scan(2)
    busy = api.load("quality-checks/1", CONNECTIONS)
    if must_overlap and not api.is_scanning():
        sys.exit("The scans ended before the reads did.")

    def row(title: str, load: Load) -> list[str]:
        share = load.per_second / floor.per_second
        return [title, f"{load.per_second:,.0f}", f"{share:.0%}", f"{load.slow_ms:.1f} ms"]

    headings = (f"{CONNECTIONS} connections", "Each second", "Of `status`", "99th percentile")
    return lay_out(headings, [row("Read a check", idle), row("The same, during a scan", busy)])


def markdown(binary: Path, rows: int, runs: int) -> str:
    print("Server", file=sys.stderr)
    data = PAIRS_PARQUET.ensure(rows).resolve()
    anomalies = min(MANY_ANOMALIES, rows // 25)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with serve(binary, [folder, data.parent], seconds=runs) as api:
            listings = measure_listings(api, folder, anomalies)
            reads = measure_reads(api, folder, data, must_overlap=rows >= 10_000_000)
    return f"{reads}\n\n{listings}"
