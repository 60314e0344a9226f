"""Writes a run's cases from templates, trying other phrases for words that a gate turns away."""

from collections import Counter
from collections.abc import Callable, Iterator
from random import Random
from typing import NamedTuple

from casegrid.errors import CasegridError, Problem, TaxonomyError
from casegrid.generation import template_writer
from casegrid.generation.forking import processes, side_by_side
from casegrid.generation.gates.keeper import DUPLICATE, Wording
from casegrid.generation.jobs import Job, Words
from casegrid.generation.ledger import Postings
from casegrid.generation.report import Report
from casegrid.generation.run import Run
from casegrid.generation.shares import Family, share_out
from casegrid.matrix.checks import check_rules
from casegrid.matrix.dependencies import digest

_WORTH_FORKING = 200  # cases
_TRIES = 12
_DRY_SPELL = 4  # cases in a row, after which a truth's phrases count as used up and a repeat is not tried again


def _write(run: Run, job: Job, dry_spells: Counter[str]) -> None:
    gates, random, truth = run.gates, Random(f"{run.seed}/{job.id}/words"), digest(job.annotation.ground_truth)
    best: tuple[Words, Wording, str | None] | None = None
    for _ in range(_TRIES):
        words = template_writer.write(job, random)
        if rejection := gates.reject(job, words):
            gates.rejected[rejection.gate] += 1
            continue
        wording = Wording.of(truth, words.opening, words.follow_ups)
        twin, is_new = gates.twin(wording), gates.is_new(wording)
        if twin is None and is_new:
            dry_spells.pop(truth, None)
            return run.add(job, words, wording, None)
        gates.rejected[DUPLICATE.gate] += twin is not None
        if best is None or (twin is None, is_new) > (best[2] is None, gates.is_new(best[1])):
            best = words, wording, twin
        if (is_new and dry_spells[truth] >= _DRY_SPELL) or dry_spells[truth] >= 10 * _DRY_SPELL:
            break
    if best is None:
        assert rejection
        return run.fail(job.id, rejection)
    dry_spells[truth] += 1
    return run.add(job, *best)


def _write_family(run: Run, family: Family) -> None:
    dry_spells = Counter[str]()
    for job in run.jobs(family):
        try:
            _write(run, job, dry_spells)
        except template_writer.NoPhraseError as error:
            run.fail(job.id, str(error))
    run.fill_empty_cells()
    run.gates.forget()


class _Step(NamedTuple):
    problems: list[Problem]
    postings: Postings
    rejected: Counter[str]


def _work(run: Run, share: list[Family], spool: int, progress: Callable[[int, int], None] | None) -> Iterator[_Step]:
    """Checks the share's rules, and then writes its cases with what the check has worked out."""
    yield _Step(check_rules(run.taxonomy, run.book, [s for family in share for s in family]), ({}, {}), Counter())
    run.ledger.spool, run.progress, run.gates.rejected = spool, progress, Counter()
    for family in share:
        _write_family(run, family)
    yield _Step(run.plan.warnings, run.ledger.hand_over(), run.gates.rejected)


def write_from_templates(run: Run) -> Report:
    """The run's rules need not have been checked. If they have errors, it raises `TaxonomyError`."""
    count = processes() if len(run.plan.slots) >= _WORTH_FORKING else 1
    first, *others = share_out(run.taxonomy.scenarios.values(), run.to_write, count)
    own, report_progress = sum(run.to_write[scenario] for family in first for scenario in family), run.progress

    def progress(done: int, total: int) -> None:
        if report_progress:  # the other shares go at about the same pace
            report_progress(done * total // own, total)

    works = [_work(run, share, run.ledger.new_spool(), None) for share in others]
    for steps in side_by_side([_work(run, first, run.ledger.spool, progress), *works], run.resources):
        for problems, postings, _ in steps:
            if any(problem.severity == "error" for problem in problems):
                raise TaxonomyError(*problems)
            run.warnings += problems
            run.ledger.take_over(postings)
    run.gates.rejected = sum((step.rejected for step in steps), Counter())
    if run.ledger.is_empty:
        reasons = "\n".join(f"  {reason}" for reason in run.ledger.reasons)
        raise CasegridError(f"No case of the suite '{run.suite.name}' can be written:\n{reasons}")
    return run.save()
