"""`python -m tests.spark.record FILE...` writes Spark's answers to constants into case files."""

import sys
from pathlib import Path

from .case_files import ARROW, parse_case, read_cases, read_lines
from .warm import ask


def record(path):
    cases = read_cases(path)
    answers = dict(zip(cases, ask([case.expression for case in cases]), strict=True))
    lines = []
    for line in read_lines(path):
        case = parse_case(line)
        if case is not None and not case.is_refused:
            answer = answers[case]
            line = f"{case.expression}{ARROW}{answer}" if answer.is_constant else case.expression
        lines.append(line + "\n")
    Path(path).write_text("".join(lines))


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        record(argument)
