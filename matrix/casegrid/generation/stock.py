"""A suite's stored cases, set against the cases that today's taxonomy plans."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from functools import cached_property

import orjson

from casegrid.dataset.case import BY_A_PERSON, Case
from casegrid.dataset.lines import Spools
from casegrid.dataset.store import Store
from casegrid.generation.assessing import Assessor
from casegrid.generation.entries import Entry, Standing, survey
from casegrid.generation.restoring import GoneError, Restoring
from casegrid.generation.template_writer import why_not
from casegrid.matrix.cells import Cell, matrix_of
from casegrid.matrix.planning import Plan, Slot
from casegrid.matrix.situations import RuleBook
from casegrid.matrix.truth import Json, RetiredAgentError, annotate
from casegrid.taxonomy.model import Taxonomy

REJECTED = "a person rejected the case"


def _cells(restoring: Restoring, cases: Iterable[Case]) -> Iterator[tuple[Case, Cell]]:
    for case in cases:
        if case.provenance.added_by != BY_A_PERSON:
            with suppress(GoneError):
                yield case, restoring.cell(case)


def kept_cells(store: Store, restoring: Restoring) -> Iterator[Cell]:
    """The cells that a covering array has to keep."""
    for cases in ((line.case for line in store.lines()), store.rejected()):
        yield from (cell for _, cell in _cells(restoring, cases))


class Stock:
    """It reads the dataset and changes nothing."""

    def __init__(self, taxonomy: Taxonomy, suite: str, seed: int | None, resources: ExitStack) -> None:
        self.taxonomy, self.suite, self.book, self.resources = taxonomy, taxonomy.suite(suite), RuleBook(), resources
        self.store, self.spools = Store(taxonomy.root, suite), Spools(resources)
        self.assessor = Assessor(taxonomy, self.suite)
        self._survey()
        self.seed = self.store.seed() if seed is None else seed
        self.matrix = matrix_of(taxonomy, suite, kept_cells(self.store, self.assessor))
        self.plan = Plan(self.matrix, self.book, self.seed)
        self._place()
        self.rejected = {
            f"{cell.name()}/{case.variant}": case.id for case, cell in _cells(self.assessor, self.store.rejected())
        }
        """The ids of the cases that people rejected, by slot."""
        missing = self.manifest.missing if self.manifest else {}
        self.was_missing = {name: reason for reason, names in missing.items() for name in names}

    def _survey(self) -> None:
        self._stamp, self.manifest = self.store.stamp(), self.store.manifest()
        self.standings = survey(self.store, self.assessor, self.spools)
        self.ids = {standing.entry.id for standing in self.standings}

    def _place(self) -> None:
        slots = self.plan.slots
        self.placed: dict[str, Standing] = {}
        """By the name of its slot."""
        self.others: list[Standing] = []
        for standing in sorted(self.standings, key=lambda each: each.peoples):  # a person's copy gives way
            name = standing.slot or ""
            stem, _, variant = name.rpartition("/")
            if standing.added_by and name not in slots and f"{stem}/1" in slots:
                self.plan.add(Slot(name, slots[f"{stem}/1"].cell, int(variant), standing.added_by))
            if name in slots and name not in self.placed:
                self.placed[name] = standing
            else:
                self.others.append(standing)
        self.others.sort(key=lambda each: each.entry.span.start)

    def why_unplanned(self, standing: Standing) -> str | None:
        """Why a stored case has no place in the suite, if it has none. A person's case needs only its cell."""
        if standing.alone or self.placed.get(standing.slot or "") is standing:
            return None
        if standing.slot is None:
            return standing.causes[0]
        if f"{standing.slot.rpartition('/')[0]}/1" not in self.plan.slots:
            return f"the suite '{self.suite.name}' no longer has its cell"
        if standing.peoples:
            return None
        return "another case has its cell" if standing.slot in self.placed else "the suite has fewer variants"

    @property
    def has_moved(self) -> bool:
        """Whether someone has changed the cases since they were read."""
        return self.store.stamp() != self._stamp

    def refresh(self) -> None:
        if self.has_moved:
            self._survey()
            self._place()

    def id_for(self, name: str) -> str:
        """The id of a case written in the slot. An id that is stored is never used for another."""
        if standing := self.placed.get(name):
            return standing.entry.id
        while name in self.ids:
            name += "+"
        return name

    def new_slot(self, cell: Cell, added_by: str) -> Slot:
        """Plans one more variant of a cell."""
        stem, variant = cell.name(), 2
        while (name := f"{stem}/{variant}") in self.plan.slots or name in self.rejected:
            variant += 1
        self.plan.add(slot := Slot(name, self.plan.slots[f"{stem}/1"].cell, variant, added_by))
        return slot

    def wants_model(self, slot: Slot) -> bool:
        """Whether a model wrote the slot's case or, if it has none, most of the dataset; or templates cannot."""
        old = self.placed.get(slot.name)
        return (old.entry.by_model if old else self._mostly_by_model) or why_not(slot.cell.scenario) is not None

    @cached_property
    def _mostly_by_model(self) -> bool:
        return 2 * sum(standing.entry.by_model for standing in self.placed.values()) > len(self.placed)

    def needs_retired_agent(self, slot: Slot) -> dict[str | None, str]:
        """The outcomes of the slot's cell that do, each with the reason."""
        found = {}
        if any(agent.retired for agent in self.taxonomy.agents.values()):
            for outcome, givens in self.plan.draws(slot).items():
                try:
                    annotate(self.taxonomy, slot.cell, givens)
                except RetiredAgentError as error:
                    found[outcome] = str(error)
        return found

    def why_closed(self, slot: Slot) -> str | None:
        """Why a slot that has no case is to stay empty, if it is. Other givens might avoid a retired agent."""
        if slot.name in self.rejected:
            return REJECTED
        if self.was_missing.get(slot.name, "").startswith(RetiredAgentError.REASON):
            return next(iter(self.needs_retired_agent(slot).values()), None)
        return None

    def read(self, entries: Iterable[Entry]) -> Iterator[Json]:
        return map(orjson.loads, self.store.read((entry.span for entry in entries), self.spools))
