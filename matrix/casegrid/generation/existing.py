"""Stored cases, seen through today's taxonomy."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from casegrid.dataset.case import Case
from casegrid.dataset.digests import has_own_truth, has_own_words, truth_digest, words_digest
from casegrid.dataset.store import Line, Span, Store
from casegrid.errors import CasegridError
from casegrid.generation.cases import brief_of
from casegrid.generation.jobs import Job, prepare
from casegrid.matrix.cells import Cell
from casegrid.matrix.dependencies import describe_reads
from casegrid.matrix.givens import UnknownValueError
from casegrid.matrix.situations import RuleBook
from casegrid.matrix.truth import RetiredAgentError
from casegrid.taxonomy.expressions.expression import RuleError
from casegrid.taxonomy.model import Suite, Taxonomy


class GoneError(CasegridError):
    """Something that a stored case was made from no longer exists."""


class Entry(NamedTuple):
    """The little that a run keeps of each case."""

    id: str
    span: Span
    words: str
    """A digest."""
    should_complete: bool
    needs_review: bool
    by_model: bool
    near_duplicate: bool
    edited: bool = False
    stale: bool = False

    @property
    def is_new(self) -> bool:
        return self.span.spool is not None


def _moves(before: dict[str, Any], now: dict[str, Any]) -> str:
    return ", ".join(
        f"{path} {before[path]} -> {now[path]}" for path in now if before.get(path, now[path]) != now[path]
    )


def _word_data(job: Job) -> dict[str, Any]:
    """Today's values of what words mostly rest on: the level attributes that the truth read, and the drawn rows."""
    cells = {(row, column): cell for row in job.rows() for column, cell in row.data.items()}
    return describe_reads(job.attribute_reads() | cells)


class Restorer:
    def __init__(self, taxonomy: Taxonomy, suite: Suite, book: RuleBook) -> None:
        self._taxonomy, self._suite, self._book = taxonomy, suite, book

    def cell(self, case: Case) -> Cell:
        """The case's cell. On a level that was added since, it takes the first value."""
        scenario = self._taxonomy.scenarios.get(case.scenario_id)
        if scenario is None:
            raise GoneError(f"the scenario '{case.scenario_id}' is gone")
        values = {"scenario": scenario.id}
        for level, choices in self._taxonomy.levels.items():
            id = scenario.category if level == "category" else case.cell.get(level, next(iter(choices)))
            if id not in choices:
                raise GoneError(f"the {level} '{id}' is gone")
            values[level] = choices[id]
        crossed = dict.fromkeys(name for name in self._suite.cross if name in scenario.givens) | case.provenance.cross
        stored = {name: case.provenance.cross.get(name, case.given.get(name)) for name in crossed}
        return Cell(scenario, values, stored)

    def givens(self, stored: dict[str, Any], cell: Cell) -> dict[str, Any]:
        """A case's stored givens, with today's rows."""
        domains = self._book.rules(cell.scenario).domains
        if new := domains.keys() - stored.keys():
            raise GoneError(f"the scenario has a new given, '{min(new)}'")
        try:
            return {name: domain.restore(stored[name]) for name, domain in domains.items()}
        except (UnknownValueError, RuleError) as error:
            raise GoneError(str(error)) from None

    def job(self, case: Case, cell: Cell) -> Job:
        """The case's truth and brief computed afresh, from its stored givens and today's facts and rows."""
        try:
            return prepare(self._taxonomy, case.id, cell, case.variant, self.givens(case.given, cell))
        except (RetiredAgentError, RuleError) as error:
            raise GoneError(str(error)) from None

    def staleness(self, case: Case, cell: Cell) -> str | None:
        """Why the rules would now give this case another truth or other words, if they would."""
        try:
            job = self.job(case, cell)
        except GoneError as error:
            return str(error)
        truth, behavior, setup, reads = job.annotation
        written_from = case.freshness.depends_on.get("words")
        if isinstance(written_from, dict):
            then = [written_from.get("goal"), list(written_from.get("mention", {}).values())]
            if then != [job.goal, list(brief_of(job)["mention"].values())]:
                return "its goal or a mentioned value has changed"
            if moved := _moves(written_from.get("data", {}), _word_data(job)):
                return moved
        if truth is None and case.ground_truth.source != "rules":
            return None
        if case.provenance.truth_digest in (None, truth_digest(truth, behavior, setup)):
            return None
        return _moves(case.freshness.depends_on.get("truth", {}), describe_reads(reads)) or "its rules have changed"

    def why_stale(self, case: Case) -> str | None:
        """Why a system should not be held to this case's truth any more, if it should not."""
        try:
            return self.staleness(case, self.cell(case))
        except GoneError as error:
            return str(error)

    def _entry(self, line: Line, *, stale: bool) -> Entry:
        case = line.case
        return Entry(
            id=case.id,
            span=line.span,
            words=words_digest(case.customer_request, case.customer_follow_ups),
            should_complete=case.ground_truth.task_completion.should_complete,
            needs_review=case.freshness.status == "needs_review",
            by_model=case.provenance.writer == "model",
            near_duplicate=case.provenance.near_duplicate_of is not None,
            edited=has_own_words(line.data)
            or has_own_truth(line.data)
            or bool(case.model_extra)
            or case.freshness.reviewed_by is not None,
            stale=stale,
        )

    def survey(self, store: Store) -> Iterator[tuple[str | None, Entry]]:
        """Each stored case, under the id that its place in the matrix would get today, if it still has one."""
        for line in store.lines():
            try:
                cell = self.cell(line.case)
            except GoneError:
                yield None, self._entry(line, stale=False)
            else:
                stale = self.staleness(line.case, cell) is not None
                yield f"{cell.name()}/{line.case.variant}", self._entry(line, stale=stale)
