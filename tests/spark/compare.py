"""`python -m tests.spark.compare FILE...` prints each case in which keyproof differs from Spark.

Cases become the filters of checks, and run through the command: $KEYPROOF, else build/keyproof.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from .case_files import read_cases
from .table import IDS, write_table
from .warm import ask

BINARY = Path(os.environ.get("KEYPROOF", Path(__file__).parents[2] / "build/keyproof")).resolve()
CASES_PER_RUN = 200


class CrashError(Exception):
    pass


def literal(text):
    if text is None:
        return "CAST(NULL AS STRING)"
    return "'" + re.sub(r"[\x00-\x1f\\'{]", lambda found: f"\\u{ord(found[0]):04x}", text) + "'"


def filters_for(expression, answer):
    """Filters that test the expression, each with the rows that it must keep; None for an error."""
    wrapped = f"({expression}\n)"
    text = f"CAST({wrapped} AS STRING)"
    if answer.type in ("error", "refused"):
        return [(f"{text} = ''", None)]
    if answer.type == "boolean" and not answer.is_constant:
        rows = defaultdict(set)
        for row, value in zip(IDS, answer.values, strict=True):
            rows[value].add(row)
        return [(expression, rows["true"]), (f"NOT {wrapped}", rows["false"])]
    wanted = literal(answer.values[0])
    if not answer.is_constant:
        pairs = zip(IDS, answer.values, strict=True)
        wanted = f"CASE id {' '.join(f'WHEN {row} THEN {literal(v)}' for row, v in pairs)} END"
    if answer.type in ("float", "double"):
        # Java 17 may write more digits than the value needs.
        wanted = f"CAST(CAST({wanted} AS {answer.type}) AS STRING)"
    test = (
        f"CASE WHEN typeof({wrapped}) <> {literal(answer.type)} THEN raise_error(typeof({wrapped}))"
        f" WHEN {text} <=> {wanted} THEN true ELSE raise_error(coalesce({text}, 'null')) END"
    )
    return [(test, set(IDS))]


def run_filters(filters, table):
    """For each filter, the ids of the rows that it keeps, or else the error's message."""
    checks = [
        {"name": str(number), "rule": "notNull", "fields": ["nothing"], "filter": text}
        for number, text in enumerate(filters)
    ]
    (table.parent / "checks.json").write_text(json.dumps(checks))
    command = [BINARY, "check", table, "-c", table.parent / "checks.json", "--format", "json"]
    failed = table.parent / "failed.jsonl"
    failed.write_text("")
    done = subprocess.run([*command, "--failed-rows", failed], capture_output=True)
    complaints = done.stderr.decode(errors="replace")
    if done.returncode not in (0, 1, 2) or re.search("Sanitizer|runtime error", complaints):
        raise CrashError(complaints[:3000])
    assert done.stdout, complaints
    kept = defaultdict(set)
    for row in map(json.loads, failed.read_bytes().splitlines()):
        kept[row["_check"]].add(row["id"])
    return [
        check["message"] if check["result"] == "error" else kept[check["name"]]
        for check in json.loads(done.stdout)["checks"]
    ]


def describe(expression, answer, wanted, outcome):
    ours = outcome if isinstance(outcome, str) else f"keeps rows {sorted(outcome)}"
    theirs = f"{answer} {answer.cause}"
    if answer.type == "boolean" and not answer.is_constant:
        theirs = f"keeps rows {sorted(wanted)}"
    return f"{expression}\n    Spark: {theirs}\n    keyproof: {ours.splitlines()[0]}"


def differences_in(pairs, table):
    tests = [
        (expression, answer, text, wanted)
        for expression, answer in pairs
        for text, wanted in filters_for(expression, answer)
    ]
    try:
        outcomes = run_filters([text for _, _, text, _ in tests], table)
    except CrashError as crash:
        if len(pairs) == 1:
            return {pairs[0][0]: f"{pairs[0][0]}\n    keyproof crashed: {crash}"}
        half = len(pairs) // 2
        return differences_in(pairs[:half], table) | differences_in(pairs[half:], table)
    found = {}
    for (expression, answer, _, wanted), outcome in zip(tests, outcomes, strict=True):
        if wanted != (None if isinstance(outcome, str) else outcome):
            found.setdefault(expression, describe(expression, answer, wanted, outcome))
    return found


def differences(pairs):
    """For each (expression, answer) to which keyproof gives another answer, a description."""
    found = {}
    with tempfile.TemporaryDirectory() as folder:
        table = write_table(Path(folder) / "table.parquet")
        for start in range(0, len(pairs), CASES_PER_RUN):
            found |= differences_in(pairs[start : start + CASES_PER_RUN], table)
    return found


def closest_answers(ask_spark, expressions):
    """Where Spark's own plans disagree, agreeing with either is right."""
    answers = dict(zip(expressions, ask_spark(expressions), strict=True))
    on_table = [(text, answer) for text, answer in answers.items() if not answer.is_constant]
    doubted = list(differences(on_table))
    optimised = list(zip(doubted, ask_spark(doubted, from_file=True), strict=True))
    upheld = differences(optimised)
    answers |= {text: answer for text, answer in optimised if text not in upheld}
    return [answers[text] for text in expressions]


def differences_from(ask_spark, cases):
    """Holds both keyproof and what the cases have recorded against Spark's answers."""
    pairs, stale = [], []
    answers = closest_answers(ask_spark, [case.expression for case in cases])
    for case, answer in zip(cases, answers, strict=True):
        pairs.append((case.expression, case.recorded if case.is_refused else answer))
        if case.is_refused:
            is_stale = answer.type == "error"
        else:
            is_stale = case.recorded is not None and str(case.recorded) != str(answer)
        if is_stale:
            stale.append(f"{case.expression}\n    recorded: {case.recorded}\n    Spark: {answer}")
    return stale + list(differences(pairs).values())


if __name__ == "__main__":
    every = [case for argument in sys.argv[1:] for case in read_cases(argument)]
    reported = differences_from(ask, every)
    print(*reported, f"{len(reported)} of {len(every)} cases differ", sep="\n")
    sys.exit(bool(reported))
