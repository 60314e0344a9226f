"""The HTML report and the Markdown summary."""

from casegrid.project.auditing import Auditing
from casegrid.project.reviewing import Reviewing


class Reporting(Reviewing, Auditing):
    pass
