"""Writes results as Markdown."""

import os
import platform
import re
import subprocess
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from bench.measure import Cost, Result

HEADINGS = (
    "Work",
    "keyproof",
    "Fastest peer",
    "Its time",
    "Speed",
    "MB, ours / theirs",
    "Report / count",
)
PACKAGES = ("duckdb", "polars", "chdb", "pandas", "pyarrow", "desbordante")


def megabytes(cost: Cost | None) -> str:
    return f"{cost.peak_bytes / 1e6:,.0f}" if cost and cost.peak_bytes else "-"


def describe_cost(cost: Cost) -> str:
    return f"{cost.seconds:.2f} s, {megabytes(cost)} MB"


def cells(result: Result) -> list[str]:
    ours, theirs = result.ours, result.theirs
    return [
        result.title,
        f"{ours.seconds:.3f}",
        result.rival,
        f"{theirs.seconds:.3f}" if theirs else "out of memory",
        f"{result.speed:.2f}x" if theirs else "",
        f"{megabytes(ours)} / {megabytes(theirs)}" if ours.peak_bytes else "",
        f"{result.reporting.seconds / ours.seconds:.2f}" if result.reporting else "",
    ]


def lay_out(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def markdown(results: Sequence[Result]) -> str:
    notes = (result.note for result in results if result.note)
    return "\n\n".join([lay_out(HEADINGS, [cells(result) for result in results]), *notes])


def describe_machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return (
        f"{model[1] if model else platform.machine()}, {len(os.sched_getaffinity(0))} cores, "
        f"{memory / 2**30:.0f} GiB, {platform.freedesktop_os_release()['PRETTY_NAME']}"
    )


def describe_versions(binary: Path) -> str:
    ours = subprocess.check_output([binary, "--version"], text=True).splitlines()[0]
    return ", ".join([ours, *(f"{name} {version(name)}" for name in PACKAGES)])
