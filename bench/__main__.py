"""The benchmark's command line. Progress goes to standard error, the table to standard output."""

import argparse
from pathlib import Path

from bench import (
    chart,
    discovery,
    formats,
    frames,
    growth,
    remote,
    serving,
    spilling,
    table,
    workflows,
)
from bench.measure import measure
from bench.workloads import LIMITED, WORKLOADS

NAMES = [
    *WORKLOADS,
    *formats.WORKLOADS,
    *LIMITED,
    "remote",
    "start",
    "growth",
    "discover",
    "python",
    "workflows",
    "server",
]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench")
    parser.add_argument("workloads", nargs="*", help=f"of {', '.join(NAMES)}; all by default")
    parser.add_argument("--keyproof", type=Path, required=True, help="the command to measure")
    parser.add_argument("--rows", type=int, required=True, help="rows in each file")
    parser.add_argument("--runs", type=int, required=True, help="runs to take the best of")
    parser.add_argument("--chart", type=Path, help="an SVG file to draw the first table in")
    arguments = parser.parse_args()
    for name in arguments.workloads:
        if name not in NAMES:
            parser.error(f"no workload is named '{name}'; choose from {', '.join(NAMES)}")

    binary = arguments.keyproof.resolve()
    names = arguments.workloads or NAMES
    rows, runs = arguments.rows, arguments.runs
    results = [measure(binary, name, rows, runs) for name in names if name in WORKLOADS]
    if results:
        print(table.markdown(results), end="\n\n")
        if arguments.chart:
            arguments.chart.write_text(chart.svg(results))
    if others := [name for name in names if name in formats.WORKLOADS]:
        print(formats.markdown(binary, others, rows, runs), end="\n\n")
    if "remote" in names:
        print(remote.markdown(binary, rows, runs), end="\n\n")
    if "start" in names:
        print(growth.start_markdown(binary, rows, runs), end="\n\n")
    if "growth" in names:
        print(growth.markdown(binary, rows, runs), end="\n\n")
    if "discover" in names:
        print(discovery.markdown(binary, rows), end="\n\n")
    if limited := [name for name in names if name in LIMITED]:
        print(spilling.markdown(binary, limited, rows, runs), end="\n\n")
    if "python" in names:
        print(frames.markdown(rows, runs), end="\n\n")
    if "workflows" in names:
        print(workflows.markdown(binary, rows, runs), end="\n\n")
    if "server" in names:
        print(serving.markdown(binary, rows, runs), end="\n\n")
    print(f"{arguments.rows:,} rows, best of {arguments.runs}, warm cache.")
    print(f"{table.describe_machine()}.\n{table.describe_versions(binary)}.")


if __name__ == "__main__":
    main()
