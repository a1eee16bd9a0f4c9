"""Times a workflow's run beside the plain Unique check of the same column."""

import json
import shutil
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from bench.datasets import PAIRS_CSV, PAIRS_PARQUET, UNIQUE_PARQUET, Dataset
from bench.measure import Cost, fastest, run, warm_cache
from bench.table import describe_cost, lay_out

STORED_RECORDS = 1_000_000
RECORDS_A_RUN = 10_000
WORKFLOW = "dq-Line-uniqueness"


@dataclass(frozen=True)
class Case:
    title: str
    dataset: Dataset
    key: str
    external_id: str


CASES = [
    Case("Text, Parquet", PAIRS_PARQUET, "token", "created_at"),
    Case("Text, no duplicates, Parquet", UNIQUE_PARQUET, "token", "created_at"),
    Case("Text, CSV", PAIRS_CSV, "token", "created_at"),
    Case("int64, Parquet", PAIRS_PARQUET, "id", "created_at"),
    Case("int64 with text ids, Parquet", PAIRS_PARQUET, "id", "token"),
]


def deploy(binary: Path, folder: Path, data: Path, key: str, external_id: str, state: Path) -> None:
    rules = (
        "[] <http://www.w3.org/ns/shacl#targetClass> <urn:Line> ;"
        f' <http://purl.org/cognite/dqs#unique> "{key}" .'
    )
    files = {
        "rulesets/keys.RuleSetVersion.yaml": {
            "ruleSetExternalId": "keys",
            "version": key,
            "rules": [rules],
        },
        "views/line.yaml": {
            "view": {"space": "shop", "external_id": "Line", "version": "v1"},
            "source": {"path": str(data)},
            "indexes": [key],
            "instance": {"external_id": external_id, "last_updated_time": "created_at"},
            "shacl_rules": {"ruleset_references": [{"externalId": "keys", "version": key}]},
        },
    }
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(json.dumps(content))
    run([binary, "deploy", folder, "--state", state])


def run_workflow(binary: Path, state: Path) -> tuple[int, int, Cost]:
    """Gives the duplicated values and the records posted. At this clock, none is suppressed."""
    output, cost = run([binary, "run", WORKFLOW, "--state", state, "--now", "2000-01-01"], (0, 1))
    result = json.loads(output)
    duplicated = result["globalRuleResults"][0]["result"]["violatingBuckets"]
    return duplicated, result["recordsPosted"], cost


def fill(binary: Path, folder: Path, state: Path, records: int) -> None:
    """Stores records by running the workflow on ever new instances."""
    data = folder / "filler.csv"
    deploy(binary, folder, data, "token", "id", state)
    for batch in range(max(records // RECORDS_A_RUN, 1)):
        ids = (hash((batch, row)) for row in range(RECORDS_A_RUN))
        lines = (f"{name},{row % 100},1\n" for row, name in enumerate(ids))
        data.write_text("id,token,created_at\n" + "".join(lines))
        if run_workflow(binary, state)[1] != RECORDS_A_RUN:
            sys.exit("A run that was to fill the state posted too few records.")


def measure(binary: Path, folder: Path, case: Case, rows: int, runs: int) -> list[str]:
    print(f"Workflow: {case.title}", file=sys.stderr)
    path = case.dataset.ensure(rows).resolve()
    warm_cache(path)
    shutil.rmtree(folder / "empty", ignore_errors=True)
    states = [folder / "empty/state.db", folder / "full/state.db"]
    for state in states:
        deploy(binary, folder, path, case.key, case.external_id, state)
    costs: list[list[Cost]] = [[], [], []]
    for _ in range(runs):
        report, cost = run([binary, "check", path, "--unique", case.key, "--format=json"], (0, 1))
        costs[0].append(cost)
        for state, own in zip(states, costs[1:], strict=True):
            duplicated, posted, cost = run_workflow(binary, state)
            if duplicated != json.loads(report)["checks"][0]["duplicate_groups"]:
                sys.exit("The workflow and the check differ in their answers.")
            own.append(cost)
    check, empty, full = map(fastest, costs)
    return [
        case.title,
        str(posted),
        describe_cost(check),
        describe_cost(empty),
        f"{empty.seconds / check.seconds:.2f}x",
        f"{full.seconds / empty.seconds:.2f}x",
    ]


def markdown(binary: Path, rows: int, runs: int) -> str:
    records = min(STORED_RECORDS, rows)
    headings = ("Key", "Records", "Check", "Run", "Run / check", f"With {records:,} records")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        fill(binary, folder, folder / "full/state.db", records)
        return lay_out(headings, [measure(binary, folder, case, rows, runs) for case in CASES])
