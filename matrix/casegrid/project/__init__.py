"""The Python API. Each command of the CLI is one call here."""

from casegrid.project.deciding import Deciding
from casegrid.project.drafting import Drafting
from casegrid.project.exporting import Exporting
from casegrid.project.matrices import Matrices
from casegrid.project.reporting import Reporting
from casegrid.project.running import Running


class Project(Matrices, Reporting, Deciding, Running, Exporting, Drafting):
    """A folder with a `taxonomy/` in it. Every call reads the files afresh.

    Bad input raises `CasegridError`, or `TaxonomyError` for mistakes in the project, and changes nothing.
    """
