"""Stored cases, seen through today's taxonomy."""

from casegrid.generation.assessing import Assessor
from casegrid.generation.restoring import GoneError as GoneError
from casegrid.matrix.situations import RuleBook
from casegrid.taxonomy.model import Suite, Taxonomy


class Restorer(Assessor):
    def __init__(self, taxonomy: Taxonomy, suite: Suite, book: RuleBook) -> None:
        super().__init__(taxonomy, suite)
