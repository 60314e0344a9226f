"""Every case that a suite calls for, and its givens."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import groupby
from operator import attrgetter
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
    added_by: str | None = None
    """What added a variant beyond the suite's own: `review` or `audit`."""


class Plan:
    """A scenario's cases are all steered together, so a case's givens do not depend on which others are written yet.

    Only where kept cases stand in slots that were to cover something else do other slots take that over.
    `obstacle`, `givens` and `is_needed` raise `TaxonomyError` if the scenario's rules fail or leave givens uncovered.
    """

    def __init__(self, matrix: Matrix, book: RuleBook, seed: int) -> None:
        self._suite, self._book, self._seed = matrix.suite, book, seed
        self.slots: dict[str, Slot] = {}
        self.warnings: list[Problem] = []
        self._aims: dict[str, tuple[Situation, Target]] = {}
        self._obstacles: dict[str, str] = {}
        self._kept: dict[Scenario, dict[str, Mapping[str, Any]]] = defaultdict(dict)
        self._needed: set[str] = set()
        self._pinned: dict[str, Mapping[str, Any]] = {}
        self._by_scenario: dict[Scenario, list[Slot]] = defaultdict(list)
        self._pooled: dict[Scenario, list[tuple[Slot, Pool]]] = {}
        self._steered: set[Scenario] = set()
        for cell in matrix:
            stem = cell.name()
            if f"{stem}/1" in self.slots:
                raise CasegridError(
                    f"Two cells would share the id {stem}. Rename ids that differ only by ' ', '/' or '_'."
                )
            for variant in range(1, matrix.suite.variants + 1):
                self.add(Slot(f"{stem}/{variant}", cell, variant))

    def add(self, slot: Slot) -> None:
        """One that comes after anything was asked about its scenario has to be pinned."""
        self.slots[slot.name] = slot
        self._by_scenario[slot.cell.scenario].append(slot)

    def pin(self, slot: Slot, givens: Mapping[str, Any]) -> None:
        """Settles the givens of a case that is yet to be written."""
        self._pinned[slot.name] = givens
        self.keep(slot.name, givens)

    def in_order(self) -> list[str]:
        """The slots' names, with each added variant behind the others of its cell."""
        cells: dict[int, list[Slot]] = defaultdict(list)
        for slot in self.slots.values():
            cells[id(slot.cell)].append(slot)
        return [slot.name for variants in cells.values() for slot in sorted(variants, key=attrgetter("variant"))]

    def slots_of(self, scenario: Scenario) -> list[Slot]:
        return self._by_scenario[scenario]

    def keep(self, slot_name: str, givens: Mapping[str, Any]) -> None:
        """Notes a stored case that stays. Call it for all of them before asking anything about their scenario."""
        if slot := self.slots.get(slot_name):
            self._kept[slot.cell.scenario].setdefault(slot_name, givens)

    def pools(self, scenario: Scenario) -> list[tuple[Slot, Pool]]:
        """Each of its slots whose givens can be drawn, with its pool."""
        if scenario not in self._pooled:
            self._pooled[scenario] = list(self._pools(self._by_scenario[scenario]))
        return self._pooled[scenario]

    def _pools(self, slots: list[Slot]) -> Iterator[tuple[Slot, Pool]]:
        for _, variants in groupby(slots, key=lambda slot: id(slot.cell)):
            alike = list(variants)
            cell = alike[0].cell
            try:
                situation = self._book.rules(cell.scenario, cell.crossed).situation(cell)
            except NoValueError as error:
                self._obstacles |= {slot.name: error.problems[0].message.rstrip(".") for slot in alike}
                continue
            if situation.problems:
                raise TaxonomyError(*situation.problems)
            pool = Pool(situation, any(value.edge for value in cell.values.values()))
            yield from ((slot, pool) for slot in alike)

    def _steer(self, scenario: Scenario) -> None:
        if scenario in self._steered:
            return
        self._steered.add(scenario)
        cases, stored = self.pools(scenario), self._kept.pop(scenario, {})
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
        if slot.name in self._pinned:
            return None
        self._steer(slot.cell.scenario)
        return self._obstacles.get(slot.name)

    def givens(self, slot: Slot) -> dict[str, Any]:
        if obstacle := self.obstacle(slot):
            raise CasegridError(f"{slot.name} has no givens: {obstacle}.")
        return dict(self._pinned[slot.name]) if slot.name in self._pinned else self._draw(slot, *self._aims[slot.name])

    def draws(self, slot: Slot) -> dict[str | None, dict[str, Any]]:
        """Givens for each outcome that the slot's cell can have, by name."""
        if self.obstacle(slot):
            return {}
        situation = self._aims[slot.name][0]
        return {o.name if o else None: self._draw(slot, situation, found[0]) for o, found in situation.targets.items()}

    def targets(self, scenario: Scenario) -> list[Target]:
        """What its cases aim for."""
        self._steer(scenario)
        return [self._aims[slot.name][1] for slot, _ in self.pools(scenario)]

    def is_needed(self, slot: Slot) -> bool:
        """Whether the slot is the one matched to an outcome or a threshold's side, in a cell that has thresholds."""
        if slot.added_by:
            return True
        self._steer(slot.cell.scenario)
        return slot.name in self._needed and bool(self._aims[slot.name][0].edges)
