"""Every case that a suite calls for, and its givens."""

from collections import defaultdict
from random import Random
from typing import Any, NamedTuple

from casegrid.errors import CasegridError, Problem, TaxonomyError
from casegrid.matrix.cells import Cell, Matrix
from casegrid.matrix.givens import NoValueError
from casegrid.matrix.situations import RuleBook, Situation, Target
from casegrid.matrix.steering import Pool, Steering
from casegrid.taxonomy.expressions.printing import listing
from casegrid.taxonomy.model import Scenario


class Slot(NamedTuple):
    """The place for one case. `name` is the id that a new case there gets."""

    name: str
    cell: Cell
    variant: int


class Plan:
    """A scenario's cases are all steered together, so a case's givens do not depend on which others exist.

    `obstacle` and `givens` raise `TaxonomyError` if the scenario's rules fail or leave givens uncovered.
    """

    def __init__(self, matrix: Matrix, book: RuleBook, seed: int) -> None:
        self._suite, self._book, self._seed = matrix.suite, book, seed
        self.slots: dict[str, Slot] = {}
        self.warnings: list[Problem] = []
        self._unsteered: dict[Scenario, list[Slot]] = defaultdict(list)
        self._aims: dict[str, tuple[Situation, Target]] = {}
        self._obstacles: dict[str, str] = {}
        for cell in matrix:
            stem = cell.name()
            if f"{stem}/1" in self.slots:
                raise CasegridError(
                    f"Two cells would share the id {stem}. Rename ids that differ only by ' ', '/' or '_'."
                )
            for variant in range(1, matrix.suite.variants + 1):
                slot = Slot(f"{stem}/{variant}", cell, variant)
                self.slots[slot.name] = slot
                self._unsteered[cell.scenario].append(slot)

    def _steer(self, scenario: Scenario, slots: list[Slot]) -> None:
        rules, pools = self._book.rules(scenario, slots[0].cell.crossed), dict[str, Pool]()
        for name, cell, _ in slots:
            try:
                situation = rules.situation(cell)
            except NoValueError as error:
                self._obstacles[name] = error.problems[0].message.rstrip(".")
                continue
            if situation.problems:
                raise TaxonomyError(*situation.problems)
            pools[name] = Pool(situation, any(value.edge for value in cell.values.values()))
        steering = Steering(list(pools.values()), scenario.outcomes, Random(f"{self._seed}/{scenario.id}"))
        for (name, pool), target in zip(pools.items(), steering.targets, strict=True):
            self._aims[name] = pool.situation, target
        if unmet := list(dict.fromkeys(steering.unmet)):
            message = f"the suite '{self._suite.name}' has too few cells for {listing(unmet)}. Raise its `variants`."
            self.warnings.append(Problem(scenario.place, message, "warning"))

    def obstacle(self, slot: Slot) -> str | None:
        """Why the slot's givens cannot be drawn, if they cannot."""
        if slots := self._unsteered.pop(slot.cell.scenario, None):
            self._steer(slot.cell.scenario, slots)
        return self._obstacles.get(slot.name)

    def givens(self, slot: Slot) -> dict[str, Any]:
        if obstacle := self.obstacle(slot):
            raise CasegridError(f"{slot.name} has no givens: {obstacle}.")
        situation, target = self._aims[slot.name]
        return situation.draw(target, slot.cell, Random(f"{self._seed}/{slot.name}"))
