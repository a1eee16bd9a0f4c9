"""Measures one workload: every run is a fresh process, and every answer is compared."""

import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from bench import peer
from bench.workloads import OUT_OF_MEMORY, WORKLOADS, Question, Workload

HOPELESS = 1.5  # a way is stopped when it has taken this many times the best so far
FINALISTS = 2  # the ways that run again
LONG_SECONDS = 30  # a run that takes longer is not repeated
FLAGS = {
    Question.DUPLICATE_ROWS: "--unique",
    Question.DISTINCT_VALUES: "--distinct-count",
    Question.NULL_ROWS: "--not-null",
    Question.FAILED_ROWS: "--unique",
    Question.CLASHING_ROWS: "--unique",
    Question.MISSING_ROWS: "--references",
}
COUNT_ONLY = ("--examples=0", "--format=json")
LARGEST_ESTIMATE_ERROR = 0.01


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_bytes: int | None = None


@dataclass(frozen=True)
class PeerRun:
    peer: str
    way: str
    answer: int
    cost: Cost


@dataclass(frozen=True)
class Result:
    """A row of the table."""

    title: str
    ours: Cost
    rival: str  # the fastest peer
    theirs: Cost | None  # None when it ran out of memory
    reporting: Cost | None = None  # keyproof with its default report, where `ours` only counts
    note: str = ""

    @property
    def speed(self) -> float | None:
        return self.theirs.seconds / self.ours.seconds if self.theirs else None


def tell(progress: str) -> None:
    print(progress, file=sys.stderr)


def run(command: Sequence[str | Path], statuses: tuple[int, ...] = (0,)) -> tuple[str, Cost]:
    # A child's peak memory starts at its parent's size, so a small parent, GNU time, starts it.
    with tempfile.TemporaryDirectory() as folder:
        peak_kib = Path(folder, "peak")
        timed = ["time", "--quiet", "--format=%M", f"--output={peak_kib}", *map(str, command)]
        environment = os.environ | {"TMPDIR": folder}
        start = time.perf_counter()
        done = subprocess.run(timed, capture_output=True, text=True, env=environment)
        seconds = time.perf_counter() - start
        if done.returncode not in statuses:
            sys.exit(f"{' '.join(timed)} ended with status {done.returncode}:\n{done.stderr}")
        return done.stdout, Cost(seconds, int(peak_kib.read_text()) * 1024)


def repeat(runs: int, attempt: Callable[[], tuple[str, Cost]]) -> tuple[str, Cost]:
    """The output, which must not vary, and the cost of the fastest run."""
    done = [attempt()]
    if done[0][1].seconds < LONG_SECONDS:
        done += [attempt() for _ in range(runs - 1)]
    (output,) = {output for output, _ in done}
    return output, fastest(cost for _, cost in done)


def run_keyproof(binary: Path, workload: Workload, path: Path, *options: str) -> tuple[str, Cost]:
    flags = [] if workload.condition is None else ["--filter", workload.condition]
    for check in workload.checks:
        ending = {
            Question.DISTINCT_VALUES: " > 0",
            Question.MISSING_ROWS: f"={workload.other_path(path)}:{check.other_field}",
        }
        flags += [FLAGS[check.question], ",".join(check.fields) + ending.get(check.question, "")]
        if check.question is Question.CLASHING_ROWS:
            flags.append(f"--against={workload.other_path(path)}")
    if workload.limit_mb is not None:
        flags.append(f"--memory-limit={workload.limit_mb}MB")
    return run([binary, "check", path, *flags, *options], statuses=(0, 1))


def answers_in(report: str) -> list[int]:
    return [
        check["against"]["clashing_records"]
        if "against" in check
        else check.get("distinct_count", check["anomalous_records"])
        for check in json.loads(report)["checks"]
    ]


def count(
    binary: Path, workload: Workload, path: Path, runs: int, *options: str
) -> tuple[list[int], Cost]:
    """keyproof's answers with no examples, and the cost of its fastest run."""
    for table in {path, workload.other_path(path)}:
        warm_cache(table)
    report, cost = repeat(runs, lambda: run_keyproof(binary, workload, path, *options, *COUNT_ONLY))
    return answers_in(report), cost


def write_failed_rows(binary: Path, workload: Workload, path: Path) -> tuple[str, Cost]:
    """The number of rows in the file, and the cost."""
    import pyarrow.parquet as pq

    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "failed.parquet")
        _, cost = run_keyproof(binary, workload, path, "--examples=0", f"--failed-rows={out}")
        return str(pq.read_metadata(out).num_rows), cost


def run_way(
    name: str, way: str, workload_name: str, check: int, path: Path, most_seconds: float = 0
) -> list[PeerRun]:
    """Empty when it takes longer than it may, or runs out of memory."""
    command = ["-m", "bench.peer", name, way, workload_name, check, path, most_seconds]
    output, process = run([sys.executable, *map(str, command)], (0, 128 + signal.SIGALRM))
    if not output:
        tell(f"  {name}, {way}: stopped after {most_seconds:.2f} s")
        return []
    answer, seconds = output.split()
    if int(answer) == OUT_OF_MEMORY:
        tell(f"  {name}, {way}: out of memory")
        return []
    tell(f"  {name}, {way}: {float(seconds):.3f} s")
    return [PeerRun(name, way, int(answer), Cost(float(seconds), process.peak_bytes))]


def run_peers(workload_name: str, check: int, path: Path, runs: int) -> PeerRun | None:
    """The best run of all; None when every way ran out of memory."""
    workload = WORKLOADS[workload_name]
    done: list[PeerRun] = []

    def limit() -> float:
        return HOPELESS * min((attempt.cost.seconds for attempt in done), default=0)

    for name in workload.peers:
        for way in peer.load(name).WAYS[workload.checks[check].question]:
            done += run_way(name, way, workload_name, check, path, limit())
    finalists = sorted(done, key=lambda attempt: attempt.cost.seconds)[:FINALISTS]
    for attempt in finalists * (runs - 1):
        if attempt.cost.seconds <= min(limit(), LONG_SECONDS):
            done += run_way(attempt.peer, attempt.way, workload_name, check, path, limit())
    if len({attempt.answer for attempt in done}) > 1:
        sys.exit(f"The peers' answers differ: {done}")
    return min(done, key=lambda attempt: attempt.cost.seconds, default=None)


def fastest(costs: Iterable[Cost]) -> Cost:
    return min(costs, key=lambda cost: cost.seconds)


def files_of(path: Path) -> list[Path]:
    return sorted(filter(Path.is_file, path.resolve().rglob("*"))) if path.is_dir() else [path]


def warm_cache(path: Path) -> None:
    for part in files_of(path):
        with part.open("rb") as file:
            while file.read(1 << 24):
                pass


def describe_growth(binary: Path, workload: Workload, rows: int, runs: int, large: Cost) -> str:
    _, usual = count(binary, workload, workload.dataset.ensure(rows), runs)
    many = rows * workload.growth
    return (
        f"{workload.title}: {large.seconds / many * 1e9:.1f} ns for each of {many:,} rows, "
        f"{large.seconds / usual.seconds / workload.growth:.2f} times the "
        f"{usual.seconds / rows * 1e9:.1f} ns for each of {rows:,}."
    )


def compare(workload_name: str, binary: Path, rows: int, runs: int) -> Iterator[Result]:
    workload = WORKLOADS[workload_name]
    path = workload.dataset.ensure(rows * workload.growth)
    if workload.other:
        workload.other.ensure(rows)
    tell(workload.title)
    reporting = None
    if workload.checks[0].question is Question.FAILED_ROWS:
        warm_cache(path)
        written, ours = repeat(runs, lambda: write_failed_rows(binary, workload, path))
        answers = [int(written)]
    else:
        answers, ours = count(binary, workload, path, runs)
        _, reporting = repeat(runs, lambda: ("", run_keyproof(binary, workload, path)[1]))
    note = describe_growth(binary, workload, rows, runs, ours) if workload.growth > 1 else ""
    rivals = []
    for number, (check, answer) in enumerate(zip(workload.checks, answers, strict=True)):
        if (best := run_peers(workload_name, number, path, runs)) is None:
            yield Result(workload.title, ours, ", ".join(workload.peers), None, reporting, note)
            return
        slack = LARGEST_ESTIMATE_ERROR if check.question is Question.DISTINCT_VALUES else 0
        if abs(answer - best.answer) > slack * best.answer:
            sys.exit(f"The answers differ: keyproof gave {answer}, the peers {best.answer}.")
        rivals.append(best)
    names = ", ".join(dict.fromkeys(best.peer for best in rivals))
    theirs = Cost(
        sum(best.cost.seconds for best in rivals), max(best.cost.peak_bytes or 0 for best in rivals)
    )
    yield Result(workload.title, ours, names, theirs, reporting, note)
