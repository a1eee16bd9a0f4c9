"""`keyproof discover` beside Desbordante's HPIValid, which finds the keys of every size."""

import json
import sys
import time
from pathlib import Path

from bench.datasets import LINEITEM_CSV
from bench.measure import run, warm_cache
from bench.table import describe_cost, judge, lay_out

TARGET = 2


def run_peer(file: str) -> None:
    import desbordante

    search = desbordante.ucc.algorithms.HPIValid()
    start = time.perf_counter()
    search.load_data(table=(file, ",", True))
    search.execute()
    seconds = time.perf_counter() - start
    print(json.dumps({"seconds": seconds, "keys": [key.indices for key in search.get_uccs()]}))


def markdown(binary: Path, rows: int) -> str:
    path = LINEITEM_CSV.ensure(rows)
    warm_cache(path)
    with path.open() as file:
        names = file.readline().strip().split(",")
    output, process = run([sys.executable, "-m", "bench.discovery", path])
    peer = json.loads(output)
    theirs = [frozenset(names[index] for index in key) for key in peer["keys"]]
    table = []
    for most in (len(names), 3):
        output, cost = run([binary, "discover", path, f"--max-fields={most}", "--format=json"])
        ours = {frozenset(key["fields"]) for key in json.loads(output)["keys"]}
        if ours != {key for key in theirs if len(key) <= most}:
            sys.exit(f"The keys differ: keyproof found {len(ours)}, HPIValid {len(theirs)}.")
        table.append([str(most), str(len(ours)), describe_cost(cost), "", ""])
        if most == len(names):
            speed = peer["seconds"] / cost.seconds
            table[-1][3] = f"{peer['seconds']:.1f} s, {process.peak_bytes / 1e6:,.0f} MB"
            table[-1][4] = judge(f"{speed:.1f}x", f"≥ {TARGET}x", speed >= TARGET)
    return lay_out(("Most fields", "Keys", "keyproof", "HPIValid", "Speed"), table)


if __name__ == "__main__":
    run_peer(sys.argv[1])
