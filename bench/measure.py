"""Measures one workload: every run is a fresh process, and every answer is compared."""

import json
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from bench import peer
from bench.workloads import WORKLOADS, Question, Workload

# A way that is this many times slower than its peer's best is stopped, and one that is so much
# slower than the best of all is not run again.
HOPELESS = 1.5
LARGEST_ESTIMATE_ERROR = 0.01


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_bytes: int


@dataclass(frozen=True)
class PeerRun:
    peer: str
    way: str
    answer: int
    cost: Cost


@dataclass(frozen=True)
class Result:
    workload: Workload
    counting: Cost  # keyproof with --examples 0
    reporting: Cost  # keyproof with its default report
    peers: dict[str, Cost]
    floor_seconds: float

    @property
    def rival(self) -> Cost:
        return fastest(self.peers.values())

    @property
    def speed(self) -> float:
        return self.rival.seconds / self.counting.seconds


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
    flags = [] if workload.condition is None else ["--filter", workload.condition]
    for check in workload.checks:
        threshold = " > 0" if check.question is Question.DISTINCT_VALUES else ""
        flags += [check.question.value, ",".join(check.fields) + threshold]
    return run([binary, "check", path, *flags, *options], statuses=(0, 1))


def count(
    binary: Path, workload: Workload, path: Path, runs: int, *options: str
) -> tuple[list[int], Cost]:
    """keyproof's answers with no examples, and the cost of its fastest run."""
    warm_cache(path)
    options += ("--examples", "0", "--format", "json")
    done = [run_keyproof(binary, workload, path, *options) for _ in range(runs)]
    (report,) = {report for report, _ in done}
    checks = json.loads(report)["checks"]
    answers = [check.get("distinct_count", check["anomalous_records"]) for check in checks]
    return answers, fastest(cost for _, cost in done)


def run_way(
    name: str, way: str, workload_name: str, task: int, path: Path, most_seconds: float = 0
) -> PeerRun | None:
    """None when it takes longer than it may."""
    command = ["-m", "bench.peer", name, way, workload_name, task, path, most_seconds]
    output, process = run([sys.executable, *map(str, command)], (0, 128 + signal.SIGALRM))
    if not output:
        print(f"  {name}, {way}: stopped after {most_seconds:.2f} s", file=sys.stderr)
        return None
    answer, seconds = output.split()
    cost = Cost(float(seconds), process.peak_bytes)
    print(f"  {name}, {way}: {cost.seconds:.2f} s, {cost.peak_bytes / 1e6:.0f} MB", file=sys.stderr)
    return PeerRun(name, way, int(answer), cost)


def run_peers(workload_name: str, task: int, path: Path, runs: int) -> list[PeerRun]:
    """Each peer's best run."""
    question = WORKLOADS[workload_name].tasks[task].question
    done: list[PeerRun] = []

    def limit(rivals: Iterable[PeerRun]) -> float:
        return HOPELESS * min((rival.cost.seconds for rival in rivals), default=0)

    for name in peer.PEERS:
        for way in peer.load(name).WAYS[question]:
            own_limit = limit(attempt for attempt in done if attempt.peer == name)
            done += filter(None, [run_way(name, way, workload_name, task, path, own_limit)])
    hopeful = [attempt for attempt in done if attempt.cost.seconds <= limit(done)]
    for attempt in hopeful * (runs - 1):
        done += filter(None, [run_way(attempt.peer, attempt.way, workload_name, task, path)])
    if question is not Question.FLOOR and len({attempt.answer for attempt in done}) > 1:
        sys.exit(f"The peers' answers differ: {done}")
    done.sort(key=lambda attempt: attempt.cost.seconds)
    return [next(attempt for attempt in done if attempt.peer == name) for name in peer.PEERS]


def fastest(costs: Iterable[Cost]) -> Cost:
    return min(costs, key=lambda cost: cost.seconds)


def warm_cache(path: Path) -> None:
    for part in filter(Path.is_file, path.resolve().rglob("*")) if path.is_dir() else [path]:
        with part.open("rb") as file:
            while file.read(1 << 24):
                pass


def measure(binary: Path, workload_name: str, rows: int, runs: int) -> Result:
    workload = WORKLOADS[workload_name]
    path = workload.dataset.ensure(rows)
    print(workload.title, file=sys.stderr)
    answers, counting = count(binary, workload, path, runs)
    reporting = fastest(run_keyproof(binary, workload, path)[1] for _ in range(runs))
    *by_check, floors = (
        run_peers(workload_name, task, path, runs) for task in range(len(workload.tasks))
    )
    for check, ours, (theirs, *_) in zip(workload.checks, answers, by_check, strict=True):
        slack = LARGEST_ESTIMATE_ERROR if check.question is Question.DISTINCT_VALUES else 0
        if abs(ours - theirs.answer) > slack * theirs.answer:
            sys.exit(f"The answers differ: keyproof gave {ours}, the peers {theirs.answer}.")
    peers = {
        attempts[0].peer: Cost(
            sum(attempt.cost.seconds for attempt in attempts),
            max(attempt.cost.peak_bytes for attempt in attempts),
        )
        for attempts in zip(*by_check, strict=True)
    }
    return Result(workload, counting, reporting, peers, fastest(run.cost for run in floors).seconds)
