"""Times ten times the rows under a memory limit, beside the usual size and beside DuckDB."""

import sys
from collections.abc import Sequence
from pathlib import Path

from bench.measure import count, run_way
from bench.table import describe_cost, judge, lay_out
from bench.workloads import LIMITED, OUT_OF_MEMORY

GROWTH = 10
MOST_SLOWDOWN = 2
SLACK_MB = 64


def measure(binary: Path, name: str, rows: int, runs: int) -> list[str]:
    workload = LIMITED[name]
    limit = workload.limit_mb or 0
    print(f"{workload.title}, under {limit} MB", file=sys.stderr)
    large = workload.dataset.ensure(rows * GROWTH)
    _, usual = count(binary, workload, workload.dataset.ensure(rows), runs)
    (answer,), limited = count(binary, workload, large, runs, f"--memory-limit={limit}MB")
    attempts = [run_way("DuckDB", way, name, 0, large) for way in ("GROUP BY", "window")]
    finished = [attempt for attempt in attempts if attempt and attempt.answer != OUT_OF_MEMORY]
    if any(attempt.answer != answer for attempt in finished):
        sys.exit(f"The answers differ: keyproof gave {answer}, DuckDB {finished}.")
    peer, verdict = "out of memory", "only keyproof finishes"
    if finished:
        best = min(finished, key=lambda attempt: attempt.cost.seconds)
        speed = best.cost.seconds / limited.seconds
        peer = f"{describe_cost(best.cost)} ({best.way})"
        verdict = judge(f"{speed:.2f}x", "> 1x", speed > workload.speed_target)
    slowdown = limited.seconds / usual.seconds / GROWTH
    most_bytes = (limit + SLACK_MB) * 2**20
    return [
        workload.title,
        describe_cost(usual),
        judge(
            describe_cost(limited), f"≤ {most_bytes / 1e6:.0f} MB", limited.peak_bytes <= most_bytes
        ),
        peer,
        judge(f"{slowdown:.2f}x", f"≤ {MOST_SLOWDOWN}x", slowdown <= MOST_SLOWDOWN),
        verdict,
    ]


def markdown(binary: Path, names: Sequence[str], rows: int, runs: int) -> str:
    sizes = (f"{rows:,} rows, no limit", f"{rows * GROWTH:,} rows, limited")
    headings = ("Key", *sizes, "DuckDB, limited", "Time for each row", "Speed")
    return lay_out(headings, [measure(binary, name, rows, runs) for name in names])
