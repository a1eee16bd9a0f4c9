"""The objects of the JSON report. A key that a rule does not have is None, or an empty list."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class Row:
    """An example row. `row` counts from 1, and values are strings or None."""

    file: str | None
    row: int | None
    line: int | None = None
    locator: dict[str, str | None] | None = None
    focus_node: str | None = None
    values: dict[str, str | None] | None = None
    key: list[str | None] | None = None
    message: str | None = None
    against: bool = False
    """It is a row of history."""


@dataclass(frozen=True)
class Group:
    """Rows that share a key: `count` of them, of which `rows` are the first."""

    key: list[str | None]
    count: int
    differing_fields: list[str]
    rows: list[Row]
    uncompared_fields: list[str] = field(default_factory=list)
    known_count: int | None = None
    """Its rows in the baseline."""
    against_count: int | None = None
    """Those of `count` that are history's."""


@dataclass(frozen=True)
class Baseline:
    """How a check's duplicates compare with those of its baseline."""

    new_groups: int | None
    known_groups: int | None
    fixed_groups: int | None
    new_records: int | None


@dataclass(frozen=True)
class Against:
    """How many of a batch's rows have a key that is in history."""

    clashing_records: int | None


@dataclass(frozen=True)
class Reference:
    """Where an Exists In check sought its keys."""

    container: str
    fields: list[str]
    filter: str | None


@dataclass(frozen=True)
class CheckResult:
    """What one check found. After an error, every count is None."""

    name: str
    rule: Literal["unique", "notNull", "distinctCount", "existsIn"]
    container: str
    fields: list[str]
    filter: str | None
    coverage: float | None
    severity: Literal["error", "warning"]
    result: Literal["passed", "failed", "unasserted", "error"]
    message: str | None
    records: int | None
    anomalous_records: int | None
    duplicate_groups: int | None = None
    comparison: str | None = None
    value: int | None = None
    distinct_count: int | None = None
    exact: bool | None = None
    groups: list[Group] = field(default_factory=list, repr=False)
    failing_rows: list[Row] = field(default_factory=list, repr=False)
    record_anomalies: list[Row] = field(default_factory=list, repr=False)
    baseline: Baseline | None = None
    period: list[str] | None = None
    history: list[str] | None = None
    against: Against | None = None
    references: Reference | None = None
    missing_keys: int | None = None


@dataclass(frozen=True)
class Skipped:
    """A declared check that the run left out, with no error."""

    name: str
    container: str | None
    reason: str


@dataclass(frozen=True)
class WrittenBaseline:
    """The `checks` and `groups` that a run recorded, and the other checks that the file keeps."""

    file: str
    checks: int
    groups: int
    kept_checks: int
