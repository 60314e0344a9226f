"""Every case that a suite calls for, and its givens."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import groupby
from random import Random
from typing import Any, NamedTuple

from casegrid.errors import CasegridError, Problem, TaxonomyError
from casegrid.matrix.cells import Cell, Matrix
from casegrid.matrix.demands import Pool
from casegrid.matrix.givens import NoValueError
from casegrid.matrix.situations import RuleBook, Situation, Target
from casegrid.matrix.steering import Steering
from casegrid.taxonomy.expressions.printing import listing
from casegrid.taxonomy.model import Scenario


class Slot(NamedTuple):
    """The place for one case. `name` is the id that a new case there gets."""

    name: str
    cell: Cell
    variant: int


class Plan:
    """A scenario's cases are all steered together, so a case's givens do not depend on which others are written yet.

    Only where kept cases stand in slots that were to cover something else do other slots take that over.
    `obstacle`, `givens` and `is_needed` raise `TaxonomyError` if the scenario's rules fail or leave givens uncovered.
    """

    def __init__(self, matrix: Matrix, book: RuleBook, seed: int) -> None:
        self._suite, self._book, self._seed = matrix.suite, book, seed
        self.slots: dict[str, Slot] = {}
        self.warnings: list[Problem] = []
        self._unsteered: dict[Scenario, list[Slot]] = defaultdict(list)
        self._aims: dict[str, tuple[Situation, Target]] = {}
        self._obstacles: dict[str, str] = {}
        self._kept: dict[Scenario, dict[str, Mapping[str, Any]]] = defaultdict(dict)
        self._needed: set[str] = set()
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

    def keep(self, slot_name: str, givens: Mapping[str, Any]) -> None:
        """Notes a stored case that stays. Call it for all of them before asking anything about their scenario."""
        if slot := self.slots.get(slot_name):
            self._kept[slot.cell.scenario].setdefault(slot_name, givens)

    def _pools(self, slots: list[Slot]) -> Iterator[tuple[Slot, Pool]]:
        """Each slot whose givens can be drawn, with its pool."""
        rules = self._book.rules(slots[0].cell.scenario, slots[0].cell.crossed)
        for _, variants in groupby(slots, key=lambda slot: id(slot.cell)):
            alike = list(variants)
            cell = alike[0].cell
            try:
                situation = rules.situation(cell)
            except NoValueError as error:
                self._obstacles |= {slot.name: error.problems[0].message.rstrip(".") for slot in alike}
                continue
            if situation.problems:
                raise TaxonomyError(*situation.problems)
            pool = Pool(situation, any(value.edge for value in cell.values.values()))
            yield from ((slot, pool) for slot in alike)

    def _steer(self, scenario: Scenario, slots: list[Slot]) -> None:
        cases, stored = list(self._pools(slots)), self._kept.pop(scenario, {})
        steering = Steering([pool for _, pool in cases], scenario.outcomes, Random(f"{self._seed}/{scenario.id}"))

        def drawn(case: int, target: Target) -> dict[str, Any]:
            return self._draw(cases[case][0], cases[case][1].situation, target)

        kept = {case: stored[slot.name] for case, (slot, _) in enumerate(cases) if slot.name in stored}
        if any(kept[case] != drawn(case, steering.targets[case]) for case in steering.needed & kept.keys()):
            steering.work_around(
                {case: cases[case][1].situation.position(givens) for case, givens in kept.items()},
                lambda case, target: cases[case][1].situation.position(drawn(case, target)),
            )
        for (slot, pool), target in zip(cases, steering.targets, strict=True):
            self._aims[slot.name] = pool.situation, target
        self._needed.update(cases[case][0].name for case in steering.needed)
        if unmet := list(dict.fromkeys(steering.unmet)):
            message = f"the suite '{self._suite.name}' has too few cells for {listing(unmet)}. Raise its `variants`."
            self.warnings.append(Problem(scenario.place, message, "warning"))

    def _draw(self, slot: Slot, situation: Situation, target: Target) -> dict[str, Any]:
        return situation.draw(target, slot.cell, Random(f"{self._seed}/{slot.name}"))

    def obstacle(self, slot: Slot) -> str | None:
        """Why the slot's givens cannot be drawn, if they cannot."""
        if slots := self._unsteered.pop(slot.cell.scenario, None):
            self._steer(slot.cell.scenario, slots)
        return self._obstacles.get(slot.name)

    def givens(self, slot: Slot) -> dict[str, Any]:
        if obstacle := self.obstacle(slot):
            raise CasegridError(f"{slot.name} has no givens: {obstacle}.")
        return self._draw(slot, *self._aims[slot.name])

    def is_needed(self, slot: Slot) -> bool:
        """Whether the slot is the one matched to an outcome or a threshold's side, in a cell that has thresholds."""
        return not self.obstacle(slot) and slot.name in self._needed and bool(self._aims[slot.name][0].edges)
