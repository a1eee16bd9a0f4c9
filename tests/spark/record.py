"""`python -m tests.spark.record FILE...` writes Spark's answers into case files."""

import sys
from pathlib import Path

from .case_files import ARROW, parse_case, read_cases, read_lines
from .compare import closest_answers
from .warm import ask


def record(path):
    cases = read_cases(path)
    answers = dict(
        zip(cases, closest_answers(ask, [case.expression for case in cases]), strict=True)
    )
    lines = []
    for line in read_lines(path):
        case = parse_case(line)
        if case is not None and not case.is_refused:
            line = f"{case.expression}{ARROW}{answers[case]}"
        lines.append(line + "\n")
    Path(path).write_text("".join(lines))


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        record(argument)
