"""Prove that a key is unique, or see exactly which rows break it.

>>> report = keyproof.check(orders, unique="order_id")
>>> report.raise_for_failures()
"""

from ._check import check
from ._discover import Discovery, Key, discover
from ._duplicates import Duplicates, duplicates
from ._errors import ChecksFailed, Error
from ._library import VERSION as __version__
from ._report import Report
from ._results import (
    Against,
    Baseline,
    CheckResult,
    Group,
    Reference,
    Row,
    Skipped,
    WrittenBaseline,
)

__all__ = [
    "Against",
    "Baseline",
    "CheckResult",
    "ChecksFailed",
    "Discovery",
    "Duplicates",
    "Error",
    "Group",
    "Key",
    "Reference",
    "Report",
    "Row",
    "Skipped",
    "WrittenBaseline",
    "__version__",
    "check",
    "discover",
    "duplicates",
]
