"""Writes results as Markdown, judged against their targets."""

import os
import platform
import re
import subprocess
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from bench.measure import Cost, Result, fastest
from bench.peer import PEERS
from bench.workloads import LARGEST_ESTIMATE_ERROR, Question

HEADINGS = ("Key", "Answer", "keyproof", "With examples", *PEERS, "Speed", "Memory")


def describe_cost(cost: Cost) -> str:
    return f"{cost.seconds:.2f} s, {cost.peak_bytes / 1e6:,.0f} MB"


def judge(figure: str, target: str, is_met: bool) -> str:
    return f"{figure} ({target}: {'met' if is_met else '**missed**'})"


def describe_answer(result: Result) -> str:
    answer = f"{result.exact_answer:,}"
    if result.workload.question is not Question.DISTINCT_VALUES:
        return answer
    error = abs(result.answer / result.exact_answer - 1)
    target = f"< {LARGEST_ESTIMATE_ERROR:.0%}"
    return judge(f"{answer}, error {error:.2%}", target, error < LARGEST_ESTIMATE_ERROR)


def cells(result: Result) -> list[str]:
    workload = result.workload
    rival = fastest(run.cost for run in result.peers.values())
    speed = rival.seconds / result.counting.seconds
    share = result.counting.peak_bytes / rival.peak_bytes
    memory = f"{share:.0%}"
    if workload.memory_target is not None:
        memory = judge(memory, f"≤ {workload.memory_target:.0%}", share <= workload.memory_target)
    return [
        workload.title,
        describe_answer(result),
        describe_cost(result.counting),
        describe_cost(result.reporting),
        *(f"{describe_cost(run.cost)} ({run.way})" for run in result.peers.values()),
        judge(f"{speed:.2f}x", f"≥ {workload.speed_target:g}x", speed >= workload.speed_target),
        memory,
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
    return ", ".join([ours, *(f"{name} {version(name)}" for name in PEERS)])
