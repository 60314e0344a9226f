"""A suite's cells and coverage."""

from collections.abc import Iterator
from typing import Any

from casegrid.matrix.cells import matrix_of
from casegrid.matrix.coverage import Coverage, coverage_of
from casegrid.matrix.situations import RuleBook
from casegrid.project.base import Base


class Matrices(Base):
    def coverage(self, suite: str = "default") -> Coverage:
        """The suite's arithmetic, and how its cells spread over the levels."""
        return coverage_of(matrix_of(self._load(RuleBook())[0], suite))

    def cells(self, suite: str = "default") -> Iterator[dict[str, Any]]:
        """Each cell as `{LEVEL: id, "scenario": id}`, with its crossed givens."""
        matrix = matrix_of(self._load(RuleBook())[0], suite)
        return ({**cell.levels(), "scenario": cell.scenario.id.id, **cell.references()} for cell in matrix)
