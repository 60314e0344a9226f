"""The HTML report and the Markdown summary."""

import os
from datetime import date
from typing import TYPE_CHECKING

from casegrid.dataset.store import Store
from casegrid.project.auditing import Auditing
from casegrid.project.reviewing import Reviewing

if TYPE_CHECKING:
    from casegrid.report.output import Format, Report


class Reporting(Reviewing, Auditing):
    def report(
        self,
        suite: str = "default",
        *,
        output: str | os.PathLike[str] | None = None,
        format: "Format | None" = None,
        today: date | None = None,
    ) -> "Report":
        """The suite's state as one HTML page or a Markdown summary, saved to `output` if that is given.

        With no `format`, the ending of `output` decides, and HTML is the default.
        """
        from casegrid.report.contents import Contents
        from casegrid.report.output import format_of, report_of

        format = format_of(output, format)
        contents = Contents(self._load(None)[0], self.review(suite, today=today), self.history(suite), self.runs(suite))
        return report_of(contents, Store(self.root, suite).lines(), format, output)
