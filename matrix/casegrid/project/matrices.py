"""A suite's cells and coverage."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from casegrid.dataset.store import Store
from casegrid.matrix.cells import Cell, Matrix, matrix_of
from casegrid.matrix.coverage import Coverage, coverage_of
from casegrid.matrix.situations import RuleBook
from casegrid.project.base import Base


class Matrices(Base):
    def _shown(self, suite: str) -> Matrix:
        """The matrix that `generate` would fill."""
        book = RuleBook()
        taxonomy = self._load(book)[0]

        def stored() -> Iterator[Cell]:
            from casegrid.generation.existing import GoneError, Restorer

            restorer = Restorer(taxonomy, taxonomy.suite(suite), book)
            for line in Store(self.root, suite).lines():
                with suppress(GoneError):
                    yield restorer.cell(line.case)

        return matrix_of(taxonomy, suite, stored())

    def coverage(self, suite: str = "default") -> Coverage:
        """The suite's arithmetic, and how its cells spread over the levels."""
        return coverage_of(self._shown(suite))

    def cells(self, suite: str = "default") -> Iterator[dict[str, Any]]:
        """Each cell as `{LEVEL: id, "scenario": id}`, with its crossed givens."""
        matrix = self._shown(suite)
        return ({**cell.levels(), "scenario": cell.scenario.id.id, **cell.references()} for cell in matrix)
