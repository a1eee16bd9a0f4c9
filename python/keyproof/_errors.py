from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ._report import Report


class Error(Exception):
    """Something could not be checked. The message gives the cause, the place and the remedy."""

    __module__ = "keyproof"


class ChecksFailed(AssertionError):
    """The data breaks a check. The message is the text report."""

    __module__ = "keyproof"
    report: Report
