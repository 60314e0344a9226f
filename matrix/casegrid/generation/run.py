"""One `generate`: the jobs for a writer, the gates on its words, and the report."""

from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import ExitStack, suppress
from datetime import date
from random import Random

from casegrid.dataset.store import Store
from casegrid.digests import digest
from casegrid.errors import CasegridError, Problem, TaxonomyError
from casegrid.generation.cases import assemble
from casegrid.generation.existing import Entry, GoneError, Restorer
from casegrid.generation.gates.diversity import Figures, figures_of, sample_of
from casegrid.generation.gates.keeper import DUPLICATE, Gatekeeper, Wording
from casegrid.generation.gates.rejection import Rejection
from casegrid.generation.gates.tokens import word_list
from casegrid.generation.jobs import Job, Words, prepare
from casegrid.generation.ledger import Ledger
from casegrid.generation.options import Options
from casegrid.generation.report import Report
from casegrid.generation.template_writer import why_not
from casegrid.matrix.cells import Matrix
from casegrid.matrix.planning import Plan, Slot
from casegrid.matrix.situations import RuleBook
from casegrid.matrix.truth import RetiredAgentError
from casegrid.models.journal import Journal
from casegrid.models.protocol import name_of
from casegrid.models.usage import Usage
from casegrid.taxonomy.intervals import after
from casegrid.taxonomy.model import Scenario


def _spread(wanted: dict[str, Slot], count: int) -> set[str]:
    """`count` of `wanted`, taken from each scenario in turn."""
    turns, ranks = dict[object, int](), dict[str, int]()
    for id in Random(0).sample(list(wanted), len(wanted)):
        scenario = wanted[id].cell.scenario
        ranks[id] = turns[scenario] = turns.get(scenario, 0) + 1
    return set(sorted(ranks, key=ranks.__getitem__)[:count])


class Run:
    """The dataset does not change until `save`. Unless `dry`, the suite is locked until `resources` close."""

    def __init__(
        self, matrix: Matrix, book: RuleBook, warnings: list[Problem], options: Options, resources: ExitStack, dry: bool
    ) -> None:
        self.taxonomy, self.suite, self.options, self.warnings = matrix.taxonomy, matrix.suite, options, warnings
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
        self._due_on, self.plan = after(today, self.taxonomy.review_every), Plan(matrix, book, self.seed)
        if not self.plan.slots:
            raise CasegridError(f"The suite '{self.suite.name}' has no cells. Loosen `only` or `exclude`.")
        self.gates = Gatekeeper(self.taxonomy, options.get("against", ()))
        self.book, self.resources = book, resources
        self._restorer, redo = Restorer(self.taxonomy, self.suite, book), options.get("redo", False)
        self.ledger = Ledger(
            self._store, self._restorer, self.plan.slots, resources, redo=redo, by_model=self._by_model
        )
        self.journal: Journal | None = None
        self.has_others_work = False
        """Whether the journal holds the work of a run that had no `limit`."""
        if not dry and (self._store.journal_path.exists() or self.ledger.wants_any):
            self.journal = Journal(self._store.journal_path)
            resources.callback(self.journal.close)
            if self.journal.batches() and not options.get("batch"):
                raise CasegridError("A batch for this suite is waiting, and paid for. Collect it with --batch.")
            self.has_others_work = self.journal.holds_anything() and not self.journal.chosen()
            self.ledger.refresh()
        self._wanted, self._done = self.ledger.wanted(), 0
        self._filled: set[int] = set()  # the cells that have a case
        self._last_resorts: dict[str, tuple[Job, Words, Wording]] = {}
        if limit := options.get("limit"):
            self._limit_to(limit)
        self.to_write = Counter(slot.cell.scenario for slot in self._wanted.values())
        self.progress = options.get("progress")

    def _limit_to(self, limit: int) -> None:
        """A run that goes on from an unfinished one keeps to the same cases."""
        journal = self.journal if self._by_model else None
        earlier = journal.chosen() if journal else []
        chosen = set(earlier) if len(earlier) == limit else _spread(self._wanted, limit)
        if journal:
            journal.choose(chosen)
        for id in self._wanted.keys() - chosen:
            self.ledger.fail(self._wanted.pop(id), "left out by --limit")

    def heed(self, problems: list[Problem]) -> None:
        """Keeps the warnings, or raises `TaxonomyError` if there are errors."""
        if any(problem.severity == "error" for problem in problems):
            raise TaxonomyError(*problems)
        self.warnings += problems

    def _take_stock(self, scenarios: Collection[Scenario]) -> None:
        """Shows the plan and the gates the cases that stay."""
        for slot, case in self.ledger.staying(scenarios):
            wording = Wording.of(
                digest(case["ground_truth"]), case["customer_request"], case.get("customer_follow_ups", [])
            )
            self.gates.admit(case["id"], wording, flagged=bool(case["provenance"].get("near_duplicate_of")))
            self._filled.add(id(slot.cell))
            if self.to_write[slot.cell.scenario]:
                with suppress(GoneError):
                    self.plan.keep(slot.name, self._restorer.givens(case.get("given", {}), slot.cell))

    def jobs(self, scenarios: Collection[Scenario] | None = None) -> Iterator[Job]:
        """The cases to write, by default of every scenario. Those that cannot be are noted as missing."""
        scenarios = set(self.taxonomy.scenarios.values() if scenarios is None else scenarios)
        if not scenarios.isdisjoint(self.to_write):
            self._take_stock(scenarios)
        for id, slot in self._wanted.items():
            if slot.cell.scenario not in scenarios:
                continue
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
        if self.progress:
            self.progress(self._done, len(self._wanted))

    def fail(self, id: str, reason: str | Rejection) -> None:
        self.ledger.fail(self._wanted[id], reason if isinstance(reason, str) else f"{reason.gate}: {reason.reason}")
        self._advance()

    def _admit(self, job: Job, words: Words, wording: Wording, twin: str | None) -> None:
        provenance = self._provenance if twin is None else self._provenance | {"near_duplicate_of": twin}
        self.ledger.add(self._wanted[job.id], assemble(job, words, provenance, self._due_on))
        self.gates.admit(job.id, wording, flagged=twin is not None)
        self._filled.add(id(job.cell))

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

    def fill_empty_cells(self) -> None:
        """Gives each cell whose variants were all near duplicates the first of them."""
        for job, words, wording in self._last_resorts.values():
            if id(job.cell) not in self._filled:
                self._admit(job, words, wording, self.gates.twin(wording))
        self._last_resorts.clear()

    def _diversity(self, entries: list[Entry]) -> Figures:
        sample = (word_list(" ".join(turns)) for turns in self.ledger.turns(sample_of(entries)))
        return figures_of(len(entries), len({entry.words for entry in entries}), sample)

    def save(self, usage: Usage | None = None, stopped: str | None = None) -> Report:
        self.fill_empty_cells()
        batches = [batch.batch or batch.file for batch in self.journal.batches()] if self.journal else []
        balance = self.ledger.balance("waiting for a batch" if batches and not stopped else "the run stopped first")
        entries, missing, not_redone = balance
        new = [entry for entry in entries if entry.is_new]
        written, shown = len(new), new if self.options.get("limit") else []
        diversity = self._diversity(entries) if new else None
        preview = {entry.id: turns for entry, turns in zip(shown, self.ledger.turns(shown), strict=True)}
        manifest = self.ledger.commit(balance, self.seed)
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
            rejected=dict(sorted((+self.gates.rejected).items())),
            diversity=diversity,
            preview=preview,
            usage=usage,
            batches=batches,
            warnings=sorted({*self.warnings, *self.plan.warnings}),
            stopped=stopped,
        )
