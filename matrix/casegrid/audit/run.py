"""One `audit`: the stored cases sit the mutants and the trivial agents, and what got away is looked into."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any, get_args

from casegrid.audit.coverage import Covering
from casegrid.audit.following import Exam, Examiner
from casegrid.audit.inquest import Addition, Inquest
from casegrid.audit.results import STALE, Audit, Mutation, Status, Unreached
from casegrid.audit.trivial import TrivialAgents
from casegrid.dataset.case import Case
from casegrid.generation.entries import Standing
from casegrid.generation.stock import Stock
from casegrid.matrix.cells import Cell
from casegrid.matrix.mutants import Mutant, WrongFact
from casegrid.matrix.probes import Probe
from casegrid.taxonomy.model import Scenario


def identity(mutant: Mutant) -> Any:
    """A wrong fact is one mutant, however many scenarios read it."""
    return (mutant.record, mutant.forms()) if isinstance(mutant, WrongFact) else mutant


class Auditor:
    def __init__(self, stock: Stock) -> None:
        self._stock, self._covering = stock, Covering(stock.plan, stock.book)
        self._examiner = examiner = Examiner(stock.taxonomy)
        self._cells: dict[Scenario, list[Cell]] = defaultdict(list)
        for slot in stock.plan.slots.values():
            if slot.variant == 1:
                self._cells[slot.cell.scenario].append(slot.cell)
        self._inquests = {
            scenario: Inquest(scenario, self._cells.get(scenario, []), stock.matrix, stock.book, examiner)
            for scenario in stock.taxonomy.scenarios.values()
        }
        self._agents, self._left_out, self._cases = TrivialAgents(examiner), Counter[str](), 0

    def _sit(self, case: Case, standing: Standing) -> None:
        if standing.causes:
            self._left_out[STALE] += 1
            return
        self._covering.fill(standing.slot or "")
        probe = None
        if case.ground_truth.source == "rules" and case.provenance.truth_digest:
            cell = self._stock.assessor.cell(case)
            probe = Probe(cell, self._stock.assessor.givens(case.given, cell))
            self._cases += 1
            self._covering.take(probe)
            self._inquests[cell.scenario].sit(Exam(self._examiner, probe, case), case.id)
        else:
            self._left_out["not computed from rules"] += 1
        if case.ground_truth.answer is None:  # scoring a free-text answer takes a model
            self._agents.play(case, probe)

    def _fates(self) -> Iterator[tuple[Inquest, Mutation]]:
        forms: dict[Any, list[tuple[Inquest, Mutant]]] = defaultdict(list)
        for scenario in sorted(self._inquests, key=lambda scenario: scenario not in self._cells):
            inquest = self._inquests[scenario]
            for mutant in inquest.mutants:
                if scenario in self._cells or identity(mutant) in forms:
                    forms[identity(mutant)].append((inquest, mutant))
        for same in forms.values():
            fates = []
            for inquest, mutant in sorted(same, key=lambda pair: pair[1] not in pair[0].noticed):
                fates.append((inquest, fate := inquest.fate(mutant)))
                if fate.status in ("noticed", "survived"):
                    break
            yield min(fates, key=lambda pair: get_args(Status).index(pair[1].status))

    def _unreached(self) -> Iterator[Unreached]:
        for scenario, inquest in self._inquests.items():
            reached = {outcome for each in inquest.ground.cells for outcome in each.pool.situation.targets}
            if inquest.ground.is_whole:
                yield from (Unreached(scenario.id.id, o.name, o.place) for o in scenario.outcomes if o not in reached)

    def _additions(self, fates: list[tuple[Inquest, Mutation]]) -> Iterator[Addition]:
        for scenario, inquest in self._inquests.items():
            witnesses = dict.fromkeys(fate.witness for its, fate in fates if its is inquest)
            yield from (wanted := [inquest.addition(witness) for witness in witnesses if witness])
            yield from self._covering.additions(scenario, wanted)

    def run(self) -> tuple[Audit, list[Addition]]:
        """The findings, and the cases that would see to the survivors and the gaps in coverage."""
        standings = {standing.entry.id: standing for standing in self._stock.standings}
        for line in self._stock.store.lines():
            self._sit(line.case, standings[line.case.id])
        fates = list(self._fates())
        counts, additions = Counter(fate.status for _, fate in fates), list(self._additions(fates))
        audit = Audit(
            suite=self._stock.suite.name,
            cases=self._cases,
            left_out=dict(self._left_out),
            coverage=self._covering.tallies(),
            counts={status: counts[status] for status in get_args(Status)},
            mutants=[fate for _, fate in fates],
            unreached=list(self._unreached()),
            free_passes=list(self._agents.free_passes()),
            to_add=len(additions),
        )
        return audit, additions
