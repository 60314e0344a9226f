"""One `generate`: the jobs for a writer, the gates on its words, and the report."""

from collections.abc import Iterator
from contextlib import ExitStack, suppress
from datetime import date
from random import Random
from tempfile import TemporaryFile

from casegrid.dataset.store import Store
from casegrid.errors import CasegridError, Problem
from casegrid.generation.cases import a_quarter_after, assemble
from casegrid.generation.existing import GoneError, Restorer
from casegrid.generation.gates.keeper import DUPLICATE, Gatekeeper, Wording
from casegrid.generation.gates.rejection import Rejection
from casegrid.generation.jobs import Job, Words, prepare
from casegrid.generation.ledger import Ledger
from casegrid.generation.options import Options
from casegrid.generation.report import Report
from casegrid.generation.template_writer import why_not
from casegrid.matrix.cells import Matrix
from casegrid.matrix.dependencies import digest
from casegrid.matrix.planning import Plan, Slot
from casegrid.matrix.situations import RuleBook
from casegrid.matrix.truth import RetiredAgentError
from casegrid.models.journal import Journal
from casegrid.models.protocol import name_of
from casegrid.models.usage import Usage


def _spread(wanted: dict[str, Slot], count: int) -> dict[str, Slot]:
    """`count` of `wanted`, taken from each scenario in turn."""
    turns, ranks = dict[object, int](), dict[str, int]()
    for id in Random(0).sample(list(wanted), len(wanted)):
        scenario = wanted[id].cell.scenario
        ranks[id] = turns[scenario] = turns.get(scenario, 0) + 1
    chosen = set(sorted(ranks, key=ranks.__getitem__)[:count])
    return {id: slot for id, slot in wanted.items() if id in chosen}


class Run:
    """The dataset does not change until `save`. Unless `dry`, the suite is locked until `resources` close."""

    def __init__(
        self, matrix: Matrix, book: RuleBook, warnings: list[Problem], options: Options, resources: ExitStack, dry: bool
    ) -> None:
        self.taxonomy, self.suite, self.options, self._warnings = matrix.taxonomy, matrix.suite, options, warnings
        self._store, model = Store(self.taxonomy.root, self.suite.name), options.get("model")
        self.model_name = None if model is None else name_of(model)
        self._by_model = dry or model is not None
        self.seed = self._store.seed() if (seed := options.get("seed")) is None else seed
        today = options.get("today") or date.today()
        self._provenance = {
            "writer": "model" if self._by_model else "template",
            "model": self.model_name,
            "seed": self.seed,
            "written_on": today,
            "read_back": self._by_model and options.get("verify", True),
        }
        self._due_on, self.plan = a_quarter_after(today), Plan(matrix, book, self.seed)
        if not self.plan.slots:
            raise CasegridError(f"The suite '{self.suite.name}' has no cells. Loosen `only` or `exclude`.")
        self.gates = Gatekeeper(self.taxonomy, options.get("against", ()))
        restorer, spool = Restorer(self.taxonomy, self.suite, book), resources.enter_context(TemporaryFile())  # noqa: SIM115
        redo = options.get("redo", False)
        self.ledger = Ledger(self._store, restorer, self.plan.slots, spool, redo=redo, by_model=self._by_model)
        self.journal: Journal | None = None
        if not dry and (self._store.journal_path.exists() or self.ledger.wanted()):
            self.journal = Journal(self._store.journal_path)
            resources.callback(self.journal.close)
            self.ledger.refresh()
        self._wanted, self._done = self.ledger.wanted(), 0
        self._filled: set[int] = set()  # the cells that have a case
        self._last_resorts: dict[str, tuple[Job, Words, Wording]] = {}
        self._preview: dict[str, list[str]] = {}
        if self._wanted:
            self._take_stock(restorer)
        if limit := options.get("limit"):
            chosen = _spread(self._wanted, limit)
            for id in self._wanted.keys() - chosen.keys():
                self.ledger.fail(self._wanted[id], "left for later by --limit")
            self._wanted = chosen

    def _take_stock(self, restorer: Restorer) -> None:
        """Shows the plan and the gates the cases that stay."""
        unfinished = {slot.cell.scenario for slot in self._wanted.values()}
        for slot, line in self.ledger.staying():
            case, truth = line.case, digest(line.data["ground_truth"])
            wording = Wording.of(truth, case.customer_request, case.customer_follow_ups)
            self.gates.admit(case.id, wording, flagged=case.provenance.near_duplicate_of is not None)
            self._filled.add(id(slot.cell))
            if slot.cell.scenario in unfinished:
                with suppress(GoneError):
                    self.plan.keep(slot.name, restorer.givens(case, slot.cell))

    def jobs(self) -> Iterator[Job]:
        """The cases to write. Those that cannot be are noted as missing."""
        for id, slot in self._wanted.items():
            reason = None if self._by_model else why_not(slot.cell.scenario)
            try:
                if reason := reason or self.plan.obstacle(slot):
                    self.fail(id, reason)
                else:
                    yield prepare(self.taxonomy, id, slot.cell, slot.variant, self.plan.givens(slot))
            except RetiredAgentError as error:
                self.fail(id, str(error))

    def _advance(self) -> None:
        self._done += 1
        if progress := self.options.get("progress"):
            progress(self._done, len(self._wanted))

    def fail(self, id: str, reason: str | Rejection) -> None:
        self.ledger.fail(self._wanted[id], reason if isinstance(reason, str) else f"{reason.gate}: {reason.reason}")
        self._advance()

    def _admit(self, job: Job, words: Words, wording: Wording, twin: str | None) -> None:
        provenance = self._provenance if twin is None else self._provenance | {"near_duplicate_of": twin}
        self.ledger.add(self._wanted[job.id], assemble(job, words, provenance, self._due_on))
        self.gates.admit(job.id, wording, flagged=twin is not None)
        self._filled.add(id(job.cell))
        if self.options.get("limit"):
            self._preview[job.id] = [words.opening, *words.follow_ups]

    def would_keep_twin(self, job: Job) -> bool:
        """Whether the suite would lose a cell, an outcome or a threshold's side without this case."""
        return id(job.cell) not in self._filled or self.plan.is_needed(self._wanted[job.id])

    def add(self, job: Job, words: Words, wording: Wording, twin: str | None) -> None:
        """Takes words that have passed every gate, except that they may be a near duplicate of `twin`."""
        if twin is None or self.suite.variants == 1 or self.plan.is_needed(self._wanted[job.id]):
            self._admit(job, words, wording, twin)
            self._advance()
            return
        if id(job.cell) not in self._filled:  # another variant may yet do better
            self._last_resorts.setdefault(job.cell.name(), (job, words, wording))
        self.fail(job.id, DUPLICATE)

    def save(self, usage: Usage | None = None, stopped: str | None = None) -> Report:
        for job, words, wording in self._last_resorts.values():
            if id(job.cell) not in self._filled:
                self._admit(job, words, wording, self.gates.twin(wording))
        batches = [batch.batch or batch.file for batch in self.journal.batches()] if self.journal else []
        waiting = "waiting for a batch" if batches and not stopped else "the run stopped first"
        entries, missing, not_redone, manifest = self.ledger.save(self.seed, waiting)
        written = sum(entry.span.new for entry in entries)
        return Report(
            suite=self.suite.name,
            path=self._store.path,
            version=manifest.version if manifest else 0,
            seed=manifest.seed if manifest else self.seed,
            planned=len(self.plan.slots),
            written=written,
            kept=len(entries) - written,
            missing=missing,
            not_redone=not_redone,
            stale=[entry.id for entry in entries if entry.stale],
            unplanned=[entry.id for entry in self.ledger.unplanned],
            near_duplicates=[entry.id for entry in entries if entry.near_duplicate],
            needs_review=sum(entry.needs_review for entry in entries),
            rejected=dict(self.gates.rejected),
            diversity=self.gates.diversity.figures() if written else None,
            preview={id: self._preview[id] for id in self._wanted if id in self._preview},
            usage=usage,
            batches=batches,
            warnings=[*self._warnings, *self.plan.warnings],
            stopped=stopped,
        )
