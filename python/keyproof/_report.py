from __future__ import annotations

import html
from typing import TYPE_CHECKING, Any, Literal

from ._errors import ChecksFailed, Error
from ._findings import Findings
from ._library import FORMATS
from ._options import Options
from ._results import CheckResult, Skipped, WrittenBaseline
from ._suite import Suite

if TYPE_CHECKING:
    import pyarrow


class Report:
    """What `keyproof.check` found. It is true when it passed, and prints as the command does."""

    passed: bool
    """Every check could be made, and none failed but those of severity `warning`."""
    checks: list[CheckResult]
    skipped: list[Skipped]
    warnings: list[str]
    errors: list[str]
    written_baseline: WrittenBaseline | None = None

    def __init__(self, findings: Findings, suite: Suite | None, options: Options) -> None:
        self._findings = findings
        self._texts: dict[str, str] = {}
        self._suite = suite
        self._options = options
        self.passed = findings.passed
        self.checks = findings.checks()
        self.skipped = findings.skipped()
        self.warnings = findings.warnings()
        self.errors = findings.errors()
        self.written_baseline = findings.written_baseline()

    def raise_for_failures(self) -> None:
        """Raises `Error` if something could not be checked, else `ChecksFailed` unless passed."""
        if self.errors:
            raise Error("\n".join(self.errors))
        if not self.passed:
            failure = ChecksFailed(f"the data failed its checks\n\n{self}")
            failure.report = self
            raise failure

    def failed_rows(self, container: str | None = None) -> pyarrow.Table:
        """Every anomalous row: `_check`, `_group`, `_file` and `_row`, then the data's columns.

        With a baseline, they are the rows of the new groups. This reads the data again.
        Name the container if the checks ran on several.
        """
        try:
            import pyarrow
        except ImportError:
            raise Error("failed_rows() gives a PyArrow table; run: pip install pyarrow") from None
        if self._suite is None:
            raise Error(
                "a workflow's report, or a copy of a report, has no data; give failed_rows= a "
                "file, or call failed_rows() on the original"
            )
        if container is None:
            container, *others = dict.fromkeys(check.container for check in self.checks)
            if others:
                raise Error(
                    f"the checks ran on several containers; name one, as in "
                    f"failed_rows({container!r})"
                )
        table = pyarrow.table(self._suite.failed_rows(self._options, container))
        counts = [
            check.baseline.new_records if check.baseline else check.anomalous_records
            for check in self.checks
            if check.container == container
        ]
        if table.num_rows != sum(count or 0 for count in counts):
            raise Error(f"{container} has changed since it was checked; check it again")
        return table

    def render(self, format: Literal["text", "json", "junit", "html"]) -> str:
        """The report as the command writes it with `--format`."""
        if format not in FORMATS:
            raise Error(f"no format is named {format!r}; choose from {', '.join(FORMATS)}")
        return self._text(format)

    def _text(self, form: str) -> str:
        if form not in self._texts:
            self._texts[form] = self._findings.text(form)
        return self._texts[form]

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return self._text("text").rstrip()

    def __getstate__(self) -> dict[str, Any]:
        """Schedulers pickle results and exceptions. The data stays behind."""
        texts = {form: self._text(form) for form in FORMATS}
        return self.__dict__ | {"_suite": None, "_findings": None, "_texts": texts}

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles and its policy from reaching the notebook.
        has_examples = any(check.groups or check.record_anomalies for check in self.checks)
        height = 640 if has_examples or len(self.checks) > 1 else 380
        # In such a frame, a bare #link would lead to the notebook's own address.
        page = self._text("html").replace('href="#', 'href="about:srcdoc#')
        return (
            f'<iframe title="keyproof report" sandbox="" style="display: block; width: 100%; '
            f'height: {height}px; border: 0; resize: vertical" '
            f'srcdoc="{html.escape(page)}"></iframe>'
        )
