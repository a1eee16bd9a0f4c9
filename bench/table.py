"""Writes results as Markdown, judged against their targets."""

import os
import platform
import re
import subprocess
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from bench.measure import Cost, Result
from bench.peer import PEERS

HEADINGS = ("Work", "keyproof", "With examples", *PEERS, "Floor", "Speed", "MB, ours / theirs")


def describe_cost(cost: Cost) -> str:
    return f"{cost.seconds:.2f} s, {cost.peak_bytes / 1e6:,.0f} MB"


def judge(figure: str, target: str, is_met: bool) -> str:
    return f"{figure} ({target}: {'met' if is_met else '**missed**'})"


def cells(result: Result) -> list[str]:
    workload = result.workload
    floor = f"{result.floor_seconds:.3f}"
    if workload.floor_target is not None:
        ratio = result.counting.seconds / result.floor_seconds
        target = f"≤ {workload.floor_target:g}x"
        floor += "; " + judge(f"{ratio:.2f}x", target, ratio <= workload.floor_target)
    is_met = result.speed >= workload.speed_target
    return [
        workload.title,
        *(f"{cost.seconds:.3f}" for cost in (result.counting, result.reporting)),
        *(f"{cost.seconds:.3f}" for cost in result.peers.values()),
        floor,
        judge(f"{result.speed:.2f}x", f"≥ {workload.speed_target:g}x", is_met),
        f"{result.counting.peak_bytes / 1e6:,.0f} / {result.rival.peak_bytes / 1e6:,.0f}",
    ]


def lay_out(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def markdown(results: Sequence[Result]) -> str:
    return lay_out(HEADINGS, [cells(result) for result in results])


def describe_machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return (
        f"{model[1] if model else platform.machine()}, {len(os.sched_getaffinity(0))} cores, "
        f"{memory / 2**30:.0f} GiB, {platform.freedesktop_os_release()['PRETTY_NAME']}"
    )


def describe_versions(binary: Path) -> str:
    ours = subprocess.check_output([binary, "--version"], text=True).splitlines()[0]
    return ", ".join([ours, *(f"{name} {version(name)}" for name in PEERS.values())])
