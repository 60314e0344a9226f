"""The HTML report and the Markdown summary."""

import os
from datetime import date
from typing import TYPE_CHECKING

from casegrid.dataset.store import Store
from casegrid.project.auditing import Auditing

if TYPE_CHECKING:
    from casegrid.report.output import Format, ReportFile

_MOST_AUDITED = 5000


class Reporting(Auditing):
    def report(
        self,
        suite: str = "default",
        *,
        output: str | os.PathLike[str] | None = None,
        format: "Format | None" = None,
        audit: bool | None = None,
        today: date | None = None,
    ) -> "ReportFile":
        """The suite's state as one HTML page or a Markdown summary, saved to `output` if that is given.

        With no `format`, the ending of `output` decides, and HTML is the default. The audit takes seconds and
        says little of stale cases, so by default it is only in a page of up to 5,000 cases with none stale.
        """
        from casegrid.report.contents import Contents, stale_in
        from casegrid.report.output import format_of, report_of

        format = format_of(output, format)
        taxonomy = self._load(None)[0]
        review, store = self._review(taxonomy, suite, today, {}), Store(self.root, suite)
        if audit is None:
            has_rules = suite in taxonomy.suites and any(scenario.outcomes for scenario in taxonomy.scenarios.values())
            audit = has_rules and format == "html" and len(review.cases) <= _MOST_AUDITED and not stale_in(review)
        found = self.audit(suite) if audit else None
        contents = Contents(taxonomy, review, store.manifest(), self.history(suite), self.runs(suite), found)
        return report_of(contents, store.lines(), format, output)
