"""Prove that a key is unique, or see exactly which rows break it.

>>> report = keyproof.check(orders, unique="order_id")
>>> report.raise_for_failures()
"""

from ._check import check
from ._errors import ChecksFailed, Error
from ._library import VERSION as __version__
from ._report import Report
from ._results import CheckResult, Group, Row, Skipped

__all__ = [
    "CheckResult",
    "ChecksFailed",
    "Error",
    "Group",
    "Report",
    "Row",
    "Skipped",
    "__version__",
    "check",
]
