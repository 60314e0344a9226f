"""One `export`: the cases that still hold, written in one format."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from casegrid.dataset.case import Case
from casegrid.dataset.digests import words_digest
from casegrid.dataset.lines import Line
from casegrid.dataset.store import Store
from casegrid.errors import CasegridError, Place
from casegrid.exports.formats import content
from casegrid.exports.samples import Observed, Sample
from casegrid.generation.assessing import Assessor
from casegrid.generation.forking import processes, side_by_side
from casegrid.replacing import replace_file
from casegrid.taxonomy.model import Suite, Taxonomy

_BATCH = 21  # larger ones fall out of the processor's cache
_WORTH_FORKING = 2_000_000  # bytes of cases

Step = tuple[list[Line], dict[str, str]]
Run = Mapping[str, Observed] | None


@dataclass
class ExportReport:
    suite: str
    format: str
    output: str
    exported: int = 0
    needs_review: int = 0
    """Those of the exported whose truth a model drafted, and nobody has approved."""
    stale: dict[str, str] = field(default_factory=dict)
    """The cases that were left out, by id, with the cause."""

    unanswered: list[str] = field(default_factory=list)
    """The ids that were left out because the run has no reply to their present words."""

    @property
    def complete(self) -> bool:
        return self.exported > 0 and not self.stale and not self.unanswered


def _from_documents(case: Case, taxonomy: Taxonomy) -> bool:
    """Whether it is a generated question with a passage in place of a scenario, which the rules know nothing of."""
    generated = case.ground_truth.answer is not None and case.provenance.truth_digest is not None
    return generated and case.scenario_id not in taxonomy.scenarios


def _checked(taxonomy: Taxonomy, store: Store, suite: str, share: int, shares: int) -> Iterator[Step]:
    """Each batch of cases, and the stale ones in this share of it. Only the first share hands the cases on."""
    assessor = Assessor(taxonomy, taxonomy.suites.get(suite) or Suite(suite, Place(""), {}, {}, None, 1))
    lines = store.lines()
    while batch := list(islice(lines, _BATCH)):
        # The first share also writes the file, so it checks half as many as each of the others.
        mine = [line.case for at, line in enumerate(batch) if (at % (2 * shares - 1) + 1) // 2 == share]
        causes = {case.id: assessor.why_stale(case) for case in mine if not _from_documents(case, taxonomy)}
        yield [] if share else batch, {id: cause for id, cause in causes.items() if cause}


def _answers(observed: Observed, case: Case) -> bool:
    return not observed.words or observed.words == words_digest(case.customer_request, case.customer_follow_ups)


def _samples(
    taxonomy: Taxonomy, store: Store, run: Run, report: ExportReport, resources: ExitStack
) -> Iterator[Sample]:
    shares = processes() if store.path.stat().st_size > _WORTH_FORKING else 1
    for steps in side_by_side([_checked(taxonomy, store, report.suite, n, shares) for n in range(shares)], resources):
        stale = {id: cause for _, found in steps for id, cause in found.items()}
        for case, stored, _ in steps[0][0]:
            observed = run.get(case.id) if run else None
            if case.id in stale:
                report.stale[case.id] = stale[case.id]
            elif run is not None and not (observed and _answers(observed, case)):
                report.unanswered.append(case.id)
            else:
                report.exported += 1
                report.needs_review += case.freshness.status == "needs_review"
                yield Sample(case, stored, taxonomy, observed)


def _check_place(output: Path, root: Path) -> None:
    path = output.resolve()
    if path.parent.parent == root / "datasets" or any(path.is_relative_to(root / own) for own in ("taxonomy", "runs")):
        raise CasegridError(
            f"Cannot write {output}: {path.parent} holds the project's own files. Choose another folder."
        )


def export(taxonomy: Taxonomy, suite: str, name: str, output: Path, run: Run) -> ExportReport:
    store = Store(taxonomy.root, suite)
    store.require()
    _check_place(output, taxonomy.root)
    if name == "ragas" and any(line.case.ground_truth.answer is None for line in store.lines()):
        name = "ragas-conversations"  # only these have a place for tool calls, and a file holds one kind
    report = ExportReport(suite, name, str(output))
    with ExitStack() as resources:
        replace_file(output, content(name, _samples(taxonomy, store, run, report, resources), suite, output))
    return report
