"""Writes a run's cases from templates, trying other phrases for words that a gate turns away."""

from collections import Counter
from random import Random

from casegrid.errors import CasegridError
from casegrid.generation import template_writer
from casegrid.generation.gates.keeper import DUPLICATE, Wording
from casegrid.generation.jobs import Job, Words
from casegrid.generation.report import Report
from casegrid.generation.run import Run
from casegrid.matrix.dependencies import digest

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


def write_from_templates(run: Run) -> Report:
    dry_spells = Counter[str]()
    for job in run.jobs():
        try:
            _write(run, job, dry_spells)
        except template_writer.NoPhraseError as error:
            run.fail(job.id, str(error))
    if run.ledger.is_empty:
        reasons = "\n".join(f"  {reason}" for reason in run.ledger.reasons)
        raise CasegridError(f"No case of the suite '{run.suite.name}' can be written:\n{reasons}")
    return run.save()
