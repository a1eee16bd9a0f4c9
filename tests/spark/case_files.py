"""Case files: one Spark SQL expression to a line, and `#` before a comment.

substring('abc', 2) ==> string "bc"    a constant, with its type and its value as a string
1 / 0 ==> error
rand() ==> refused                     Spark has an answer, and keyproof declines to give one
n > 1 ==> boolean ["true", null, ...]  an expression on the table, with each row's value
"""

import json
import re
from dataclasses import dataclass
from pathlib import Path

FILES = sorted((Path(__file__).parent / "cases").glob("*.txt"))
ARROW = " ==> "


@dataclass(frozen=True)
class Answer:
    """A constant has one value, and an expression on the table has one for each row."""

    type: str
    values: tuple = ()
    is_constant: bool = True
    cause: str = ""

    def __str__(self):
        if not self.values:
            return self.type
        shown = self.values[0] if self.is_constant else self.values
        return f"{self.type} {json.dumps(shown, ensure_ascii=False)}"


@dataclass(frozen=True)
class Case:
    expression: str
    recorded: Answer | None = None

    @property
    def is_refused(self):
        return self.recorded is not None and self.recorded.type == "refused"


def parse_case(line):
    """The case on a line, or None for a comment or a blank line."""
    if not line.strip() or line.startswith("#"):
        return None
    expression, arrow, answer = line.partition(ARROW)
    if not arrow:
        return Case(line)
    if valued := re.fullmatch(r'(.+?) (null|".*"|\[.*\])', answer):
        shown = json.loads(valued[2])
        is_constant = not isinstance(shown, list)
        values = (shown,) if is_constant else tuple(shown)
        return Case(expression, Answer(valued[1], values, is_constant))
    return Case(expression, Answer(answer.strip()))


def read_lines(path):
    # splitlines() would also split at the Unicode line separators that some cases hold.
    return Path(path).read_text().rstrip("\n").split("\n")


def read_cases(path):
    return [case for line in read_lines(path) if (case := parse_case(line))]


def reference_examples():
    """The examples of docs/functions.md, which are true, but for those that need a subquery."""
    page = (Path(__file__).parents[2] / "docs/functions.md").read_text()
    examples = re.findall(r"`` (.+) `` \|$", page.partition("## Within subqueries")[0], re.M)
    return [Case(text.replace("\\|", "|"), Answer("boolean", ("true",))) for text in examples]
