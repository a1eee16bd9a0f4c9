"""Parquet in S3, beside DuckDB with httpfs. The server is on loopback, and each answer waits 30 ms.

Usage, for the peer in a process of its own: python -m bench.remote ENDPOINT PATTERN KEY THREADS
"""

import asyncio
import json
import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.metadata import files, version
from pathlib import Path
from urllib.parse import parse_qsl, unquote

from bench import datasets as data
from bench import measure

DELAY = 0.03
PAGE_SIZE = 1000
MODIFIED = "2026-01-01T00:00:00.000Z"
PEER_PYTHON = Path(sys.prefix).with_name("venv-httpfs") / "bin/python"
# A thread of DuckDB's has one request under way, so its guide advises more threads than cores.
PEER_THREADS = (len(os.sched_getaffinity(0)), 16, 64)
WORKLOADS = (
    ("S3, int64", data.PAIRS_PARQUET, "id"),
    ("S3, text", data.PAIRS_PARQUET, "token"),
    ("S3, 1,000 small files, int64", data.SMALL_FILES, "id"),
)


class Bucket:
    """As little of S3 as the two need, on one thread that copies no file's bytes."""

    def __init__(self, path: Path) -> None:
        found = sorted(path.iterdir()) if path.is_dir() else [path]
        self.files = {str(file.relative_to(path.parent)): file for file in found}
        self.sizes = {key: file.stat().st_size for key, file in self.files.items()}
        self.requests = 0

    def listing(self, query: dict[str, str]) -> bytes:
        keys = [key for key in self.files if key.startswith(query.get("prefix", ""))]
        start = int(query.get("continuation-token", 0))
        end = start + PAGE_SIZE
        parts = [
            f'<Contents><Key>{key}</Key><LastModified>{MODIFIED}</LastModified><ETag>"1"</ETag>'
            f"<Size>{self.sizes[key]}</Size></Contents>"
            for key in keys[start:end]
        ]
        parts.append(f"<IsTruncated>{str(end < len(keys)).lower()}</IsTruncated>")
        if end < len(keys):
            parts.append(f"<NextContinuationToken>{end}</NextContinuationToken>")
        return f"<ListBucketResult>{''.join(parts)}</ListBucketResult>".encode()

    async def answer(self, head: str, writer: asyncio.StreamWriter) -> None:
        method, target, _ = head.split(" ", 2)
        path, _, query = target.partition("?")
        key = unquote(path).removeprefix("/bench/")
        if key not in self.files:
            body = self.listing(dict(parse_qsl(query))) if query else b""
            status = b"200 OK" if query else b"404 Not Found"
            writer.write(b"HTTP/1.1 %s\r\nContent-Length: %d\r\n\r\n%s" % (status, len(body), body))
            return
        start, end = 0, self.sizes[key]
        lines = ["HTTP/1.1 200 OK"]
        if wanted := head.lower().partition("\nrange: bytes=")[2].partition("\r")[0]:
            first, last = wanted.split("-")
            start = int(first) if first else max(end - int(last), 0)
            end = min(int(last) + 1, end) if first else end
            lines = ["HTTP/1.1 206 Partial Content"]
            lines.append(f"Content-Range: bytes {start}-{end - 1}/{self.sizes[key]}")
        lines += ['ETag: "1"', "Last-Modified: Thu, 01 Jan 2026 00:00:00 GMT"]
        writer.write("\r\n".join([*lines, f"Content-Length: {end - start}", "", ""]).encode())
        if method == "GET":
            with self.files[key].open("rb") as file:
                loop = asyncio.get_running_loop()
                await loop.sendfile(writer.transport, file, start, end - start)

    async def converse(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(asyncio.IncompleteReadError, ConnectionError, RuntimeError):
            while head := await reader.readuntil(b"\r\n\r\n"):
                self.requests += 1
                await asyncio.sleep(DELAY)
                await self.answer(head.decode(), writer)
        writer.close()

    @contextmanager
    def serving(self) -> Iterator[str]:
        """Gives its host and port."""
        loop = asyncio.new_event_loop()
        server = loop.run_until_complete(
            asyncio.start_server(self.converse, "127.0.0.1", 0, backlog=1024)
        )
        threading.Thread(target=loop.run_forever, daemon=True).start()
        yield f"127.0.0.1:{server.sockets[0].getsockname()[1]}"
        loop.call_soon_threadsafe(server.close)


def run_peer(endpoint: str, pattern: str, key: str, threads: str) -> None:
    import duckdb

    parts = files("duckdb-extension-httpfs") or []
    (extension,) = (part.locate() for part in parts if part.suffix == ".duckdb_extension")
    connection = duckdb.connect(config={"threads": threads, "autoinstall_known_extensions": False})
    connection.execute(
        f"LOAD '{extension}'; SET enable_progress_bar = false;"
        "CREATE SECRET (TYPE s3, KEY_ID 'id', SECRET 'secret', REGION 'us-east-1', "
        f"ENDPOINT '{endpoint}', URL_STYLE 'path', USE_SSL false)"
    )
    groups = f"SELECT count(*) AS n FROM '{pattern}' GROUP BY {key} HAVING n > 1"
    start = time.perf_counter()
    ((answer,),) = connection.execute(f"SELECT coalesce(sum(n), 0) FROM ({groups})").fetchall()
    print(answer, time.perf_counter() - start, version("duckdb"))


def compare_on(title: str, binary: Path, path: Path, key: str, runs: int) -> measure.Result:
    measure.tell(title)
    measure.warm_cache(path)
    bucket = Bucket(path)
    url = f"s3://bench/{path.name}"
    with bucket.serving() as endpoint:
        settings = ["env", "no_proxy=*", f"AWS_ENDPOINT_URL_S3=http://{endpoint}"]
        settings += ["AWS_ACCESS_KEY_ID=id", "AWS_SECRET_ACCESS_KEY=secret"]
        check = [*settings, str(binary), "check", url, "--unique", key, "--format=json"]
        counted = [measure.run([*check, "--examples=0"], (0, 1)) for _ in range(runs)]
        measure.tell(f"  keyproof: {bucket.requests // runs:,} requests")
        shown = measure.fastest(measure.run(check, (0, 1))[1] for _ in range(runs))
        ours = json.loads(counted[0][0])["checks"][0]["anomalous_records"]

        def try_peer(threads: int) -> tuple[float, int, int | None, str]:
            bucket.requests = 0
            pattern = f"{url}/*.parquet" if path.is_dir() else url
            command = [str(PEER_PYTHON), "-m", "bench.remote", endpoint, pattern, key, str(threads)]
            output, process = measure.run([*settings, *command])
            answer, seconds, release = output.split()
            measure.tell(
                f"  DuckDB, {threads} threads: {float(seconds):.2f} s, {bucket.requests:,} requests"
            )
            if int(answer) != ours:
                sys.exit(f"The answers differ: keyproof gave {ours}, DuckDB {answer}.")
            return float(seconds), threads, process.peak_bytes, release

        best = min(map(try_peer, PEER_THREADS))
        best = min([best, *(try_peer(best[1]) for _ in range(runs - 1))])
    seconds, _, peak_bytes, release = best
    cost = measure.fastest(cost for _, cost in counted)
    theirs = measure.Cost(seconds, peak_bytes)
    return measure.Result(title, cost, f"DuckDB {release}", theirs, shown)


def compare(binary: Path, rows: int, runs: int) -> Iterator[measure.Result]:
    for title, dataset, key in WORKLOADS:
        yield compare_on(title, binary, dataset.ensure(rows), key, runs)


if __name__ == "__main__":
    run_peer(*sys.argv[1:])
