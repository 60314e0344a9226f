"""What today's taxonomy means for one stored case. Its truth is always computed afresh, so no change can be missed."""

from dataclasses import replace
from typing import Literal, NamedTuple

from casegrid.dataset.case import Case
from casegrid.dataset.changes import same
from casegrid.dataset.digests import has_own_truth, has_own_words, stored_truth, truth_digest
from casegrid.generation.aging import word_causes
from casegrid.generation.alignment import aligned
from casegrid.generation.cases import agents_in
from casegrid.generation.jobs import Job, prepare
from casegrid.generation.mending import afresh, mended
from casegrid.generation.restoring import GoneError, MisfitError, Restoring
from casegrid.matrix.dependencies import describe_reads
from casegrid.matrix.truth import Json, RetiredAgentError, current_route
from casegrid.taxonomy.expressions.expression import RuleError


class Assessment(NamedTuple):
    """`confirm` here is a conflict between a change and a person's or a model's own work."""

    action: Literal["keep", "reannotate", "rewrite", "retire", "confirm"]
    causes: tuple[str, ...] = ()
    job: Job | None = None
    """From the stored givens, if those can still be drawn."""
    behind: bool = False
    """Whether a case to keep has out-of-date notes of what it read."""


def is_peoples(case: Json) -> bool:
    """Whether replacing the case would lose a person's work."""
    approved_draft = case["ground_truth"]["source"] == "model" and case["freshness"].get("reviewed_by")
    return bool(approved_draft) or has_own_words(case) or has_own_truth(case)


class Assessor(Restoring):
    forks = True
    """Whether a survey gains from several processes."""

    def _moves(self, case: Case, part: str) -> tuple[str, ...]:
        return tuple(map(str, self.sources.moves(case.freshness.depends_on.get(part, {}), case.cell)))

    def _agent_moves(self, truth: Json) -> tuple[str, ...]:
        causes = []
        for name in agents_in(truth):
            try:
                if (heir := current_route(self.taxonomy, [name])[0]) != name:
                    causes.append(f"the agent '{name}' is replaced by '{heir}'")
            except RetiredAgentError:
                causes.append(f"the agent '{name}' is retired")
        return tuple(causes)

    def _behind_it(self, case: Case, data: Json) -> tuple[str, ...]:
        return self._moves(case, "truth") + self._agent_moves(data["ground_truth"])

    def _draft(self, case: Case, data: Json, job: Job) -> Assessment:
        scenario, causes = job.cell.scenario.id, self._behind_it(case, data)
        if case.ground_truth.source == "rules":
            causes = (f"{scenario} has no outcomes any more",)
        elif not (causes or same(job.annotation.setup, case.setup) or has_own_truth(data)):
            causes = (f"the setup of {scenario} has changed",)
        try:
            current_route(self.taxonomy, case.ground_truth.expected_route)
        except RetiredAgentError as error:
            return Assessment("retire", (str(error),))
        return Assessment("confirm" if causes else "keep", causes, job)

    def _truth(self, case: Case, data: Json, job: Job) -> Assessment:
        if job.annotation.ground_truth is None:
            return self._draft(case, data, job)
        given, stored = case.provenance.truth_digest, stored_truth(data)
        if truth_digest(*job.annotation[:3]) == given == stored:
            return Assessment("keep", job=job)
        job = replace(job, annotation=aligned(job.annotation, data))
        fresh, reworded = truth_digest(*job.annotation[:3]), f"the rules of {case.scenario_id} have changed"
        if fresh == stored:
            return Assessment("keep", job=job, behind=fresh != given)
        causes = self._behind_it(case, data)
        if stored == given:
            return Assessment("reannotate", causes or (reworded,), job)
        causes = causes or (() if fresh == given else (reworded,))
        return Assessment("confirm" if causes else "keep", causes, job)

    def _by_rules(self, case: Case, data: Json) -> Assessment:
        try:
            cell = self.cell(case)
        except GoneError as error:
            return Assessment("retire", (str(error),))
        try:
            where = self.admit(cell, givens := self.givens(case.given, cell))
            job = prepare(self.taxonomy, case.id, cell, case.variant, givens)
        except GoneError as error:
            moves = self._moves(case, "where") if isinstance(error, MisfitError) else ()
            return Assessment("rewrite", moves or (str(error),))
        except RetiredAgentError as error:
            return Assessment("retire", (str(error),))
        found, depends = self._truth(case, data, job), case.freshness.depends_on
        moved = self.sources.moves(depends.get("words", {}).get("data", {}), case.cell)
        if found.action != "retire" and (causes := word_causes(case, job, moved)):
            return Assessment("rewrite", causes, found.job)
        behind = found.behind or bool(moved) or case.cell != cell.levels() or case.given.keys() != givens.keys()
        read = depends.get("truth") == describe_reads(job.annotation.reads) and depends.get("where") == describe_reads(
            where
        )
        return found._replace(behind=behind or not read)

    def assess(self, case: Case, data: Json) -> Assessment:
        """`data` is the case as it is stored. Raises `RuleError` for a mistake in the rules."""
        if case.provenance.truth_digest is None:
            causes = self._behind_it(case, data)
            return Assessment("confirm" if causes else "keep", causes)
        found = self._by_rules(case, data)
        return found._replace(action="confirm") if found.action in ("rewrite", "retire") and is_peoples(data) else found

    def mend(self, case: Case, data: Json, job: Job) -> tuple[Json, Json]:
        """What the job would make of the case, and the case brought up to date without touching a person's work."""
        fresh = afresh(self, case, data, job)
        return fresh, mended(self, case, data, fresh, by_rules=job.annotation.ground_truth is not None)

    def why_stale(self, case: Case, data: Json | None = None) -> str | None:
        """Why a system should not be held to this case any more, if it should not."""
        try:
            return ", ".join(self.assess(case, data or case.model_dump(exclude_unset=True)).causes) or None
        except RuleError as error:
            return str(error)
