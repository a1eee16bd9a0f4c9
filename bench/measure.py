"""Measures one workload: every run is a fresh process, and every answer is compared."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from bench import peer
from bench.workloads import WORKLOADS, Question, Workload

# A way whose first run is this many times slower than the best is not run again.
HOPELESS = 1.5


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_bytes: int


@dataclass(frozen=True)
class PeerRun:
    way: str
    answer: int
    cost: Cost


@dataclass(frozen=True)
class Result:
    workload: Workload
    exact_answer: int
    answer: int  # keyproof's, which is an estimate for Distinct Count
    counting: Cost  # keyproof with --examples 0
    reporting: Cost  # keyproof with its default report
    peers: dict[str, PeerRun]


def run(command: Sequence[str | Path], statuses: tuple[int, ...] = (0,)) -> tuple[str, Cost]:
    # A child's peak memory starts at its parent's size, so a small parent, GNU time, starts it.
    with tempfile.NamedTemporaryFile("r") as peak_kib:
        timed = ["time", "--quiet", "--format=%M", f"--output={peak_kib.name}", *map(str, command)]
        start = time.perf_counter()
        done = subprocess.run(timed, capture_output=True, text=True)
        seconds = time.perf_counter() - start
        if done.returncode not in statuses:
            sys.exit(f"{' '.join(timed)} ended with status {done.returncode}:\n{done.stderr}")
        return done.stdout, Cost(seconds, int(peak_kib.read()) * 1024)


def run_keyproof(binary: Path, workload: Workload, path: Path, *options: str) -> tuple[str, Cost]:
    fields = ",".join(workload.fields)
    check = {
        Question.DUPLICATE_ROWS: ["--unique", fields],
        Question.DISTINCT_VALUES: ["--distinct-count", f"{fields} > 0"],
    }[workload.question]
    if workload.condition is not None:
        check += ["--filter", workload.condition]
    return run([binary, "check", path, *check, *options], statuses=(0, 1))


def run_way(name: str, way: str, workload_name: str, path: Path) -> PeerRun:
    output, process = run([sys.executable, "-m", "bench.peer", name, way, workload_name, path])
    answer, seconds = output.split()
    cost = Cost(float(seconds), process.peak_bytes)
    print(f"  {name}, {way}: {cost.seconds:.2f} s, {cost.peak_bytes / 1e6:.0f} MB", file=sys.stderr)
    return PeerRun(way, int(answer), cost)


def run_peer(name: str, workload_name: str, path: Path, runs: int) -> list[PeerRun]:
    ways = peer.load(name).WAYS[WORKLOADS[workload_name].question]
    firsts = [run_way(name, way, workload_name, path) for way in ways]
    limit = HOPELESS * min(first.cost.seconds for first in firsts)
    hopeful = [first.way for first in firsts if first.cost.seconds <= limit]
    return firsts + [run_way(name, way, workload_name, path) for way in hopeful * (runs - 1)]


def fastest(costs: Iterable[Cost]) -> Cost:
    return min(costs, key=lambda cost: cost.seconds)


def warm_cache(path: Path) -> None:
    with path.open("rb") as file:
        while file.read(1 << 24):
            pass


def measure(binary: Path, workload_name: str, rows: int, runs: int) -> Result:
    workload = WORKLOADS[workload_name]
    path = workload.dataset.ensure(rows)
    print(workload.title, file=sys.stderr)
    warm_cache(path)

    count_only = ("--examples", "0", "--format", "json")
    counting = [run_keyproof(binary, workload, path, *count_only) for _ in range(runs)]
    reporting = [run_keyproof(binary, workload, path) for _ in range(runs)]
    peers = {name: run_peer(name, workload_name, path, runs) for name in peer.PEERS}

    ours = {json.loads(report)["checks"][0][workload.question.value] for report, _ in counting}
    theirs = {attempt.answer for attempts in peers.values() for attempt in attempts}
    is_estimate = workload.question is Question.DISTINCT_VALUES
    if len(ours) > 1 or len(theirs) > 1 or (ours != theirs and not is_estimate):
        sys.exit(f"The answers differ: keyproof gave {ours}, the peers {theirs}.")

    return Result(
        workload,
        exact_answer=theirs.pop(),
        answer=ours.pop(),
        counting=fastest(cost for _, cost in counting),
        reporting=fastest(cost for _, cost in reporting),
        peers={
            name: min(attempts, key=lambda attempt: attempt.cost.seconds)
            for name, attempts in peers.items()
        },
    )
