"""One `generate`: which cases are wanted, which were written, and the dataset that results."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from random import Random
from typing import IO

from casegrid.dataset.manifest import FORMAT_VERSION, Counts, Manifest
from casegrid.dataset.store import Store, spool_case
from casegrid.errors import CasegridError, Problem
from casegrid.generation import template_writer
from casegrid.generation.cases import a_quarter_after, assemble, words_digest
from casegrid.generation.existing import Entry, Restorer
from casegrid.generation.jobs import Job, Words, prepare
from casegrid.matrix.cells import Matrix
from casegrid.matrix.planning import Plan, Slot
from casegrid.matrix.situations import RuleBook
from casegrid.matrix.truth import RetiredAgentError

Progress = Callable[[int, int], None]
"""Called with the number of cases done, and the number to do."""

_TRIES_FOR_NEW_WORDS = 12


@dataclass(frozen=True)
class Report:
    """What `generate` did. `planned` = `written` + `kept` + the cases in `missing`."""

    suite: str
    path: Path
    version: int
    seed: int
    planned: int
    written: int
    kept: int
    missing: dict[str, list[str]]
    """The ids of the cases that could not be written, by reason."""
    not_redone: dict[str, list[str]]
    """The ids of the cases that `redo` was to write again and could not, by reason. They are kept."""
    stale: list[str]
    """Kept cases to which the rules would now give another truth, goal or mentioned value."""
    unplanned: list[str]
    """Stored cases whose cell is no longer in the suite. They stay in the dataset."""
    repeated: int
    """Cases written with the same words as another."""
    needs_review: int
    warnings: list[Problem]
    stopped: str | None
    """Why the model was given up on, if it was."""

    @property
    def complete(self) -> bool:
        return not (self.missing or self.not_redone or self.stale or self.stopped)


class Run:
    """Nothing in the project changes until `save`. `model` is the model's name, or None for templates."""

    def __init__(
        self,
        matrix: Matrix,
        book: RuleBook,
        spool: IO[bytes],
        warnings: list[Problem],
        *,
        model: str | None,
        seed: int | None,
        today: date,
        redo: bool,
        progress: Progress | None,
    ) -> None:
        self.taxonomy, self._suite = matrix.taxonomy, matrix.suite
        self._spool, self._model, self._redo, self._progress = spool, model, redo, progress
        self._store = Store(self.taxonomy.root, self._suite.name)
        self.seed = self._store.seed() if seed is None else seed
        if abs(self.seed) >= 2**53:
            raise CasegridError("The seed is too large to store. Use one of up to 15 digits.")
        self._provenance = {
            "writer": "model" if model else "template",
            "model": model,
            "seed": self.seed,
            "written_on": today,
        }
        self._due_on = a_quarter_after(today)
        self._restorer = Restorer(self.taxonomy, self._suite, book)
        self._plan = Plan(matrix, book, self.seed)
        if not self._plan.slots:
            raise CasegridError(f"The suite '{self._suite.name}' has no cells. Loosen `only` or `exclude`.")
        self._survey()
        self._wanted = self._choose_ids()
        self._new: dict[str, Entry] = {}
        self._failed: dict[str, str] = {}
        self._words = {entry.words for name, entry in self._old.items() if not self._replaceable(entry)}
        self._repeated, self._warnings = 0, warnings

    def _survey(self) -> None:
        self._stamp = self._store.stamp()
        self._old: dict[str, Entry] = {}
        self._unplanned: list[Entry] = []
        for name, entry in self._restorer.survey(self._store):
            if name and name in self._plan.slots and name not in self._old:
                self._old[name] = entry
            else:
                self._unplanned.append(entry)

    def _replaceable(self, entry: Entry) -> bool:
        """People's edits are never written over, and neither are a model's words by templates."""
        return self._redo and not entry.edited and (self._model is not None or not entry.by_model)

    def _choose_ids(self) -> dict[str, Slot]:
        """The slots to fill, by the id that each case will have. An id that is stored is never used for another."""
        taken = {entry.id for entry in (*self._old.values(), *self._unplanned)}
        wanted = {}
        for name, slot in self._plan.slots.items():
            old, id = self._old.get(name), name
            while old is None and id in taken:
                id += "+"
            if old is None or self._replaceable(old):
                wanted[old.id if old else id] = slot
        return wanted

    def jobs(self) -> Iterator[Job]:
        """The cases to write. Those that cannot be are noted as missing."""
        for id, slot in self._wanted.items():
            reason = None if self._model else template_writer.why_not(slot.cell.scenario)
            try:
                if reason := reason or self._plan.obstacle(slot):
                    self.fail(id, reason)
                else:
                    yield prepare(self.taxonomy, id, slot.cell, slot.variant, self._plan.givens(slot))
            except RetiredAgentError as error:
                self.fail(id, str(error))

    def _advance(self) -> None:
        if self._progress:
            self._progress(len(self._new) + len(self._failed), len(self._wanted))

    def fail(self, id: str, reason: str) -> None:
        self._failed[self._wanted[id].name] = reason
        self._advance()

    def add(self, job: Job, words: Words) -> None:
        case = assemble(job, words, self._provenance, self._due_on)
        digest = case["provenance"]["words_digest"]
        self._repeated += digest in self._words
        self._words.add(digest)
        self._new[self._wanted[job.id].name] = Entry(
            id=job.id,
            span=spool_case(self._spool, case),
            words=digest,
            should_complete=case["ground_truth"]["task_completion"]["should_complete"],
            needs_review=case["freshness"]["status"] == "needs_review",
            by_model=self._model is not None,
        )
        self._advance()

    def write_from_templates(self) -> Report:
        for job in self.jobs():
            random = Random(f"{self.seed}/{job.id}/words")
            try:
                for _ in range(_TRIES_FOR_NEW_WORDS):
                    words = template_writer.write(job, random)
                    if words_digest(words.opening, words.follow_ups) not in self._words:
                        break
            except template_writer.NoPhraseError as error:
                self.fail(job.id, str(error))
            else:
                self.add(job, words)
        if self._failed and not self._new and not self._old:
            reasons = "\n".join(f"  {reason}" for reason in dict.fromkeys(self._failed.values()))
            raise CasegridError(f"No case of the suite '{self._suite.name}' can be written:\n{reasons}")
        return self.save()

    @property
    def written(self) -> int:
        return len(self._new)

    def save(self, stopped: str | None = None) -> Report:
        if self._store.stamp() != self._stamp:  # someone edited or added cases meanwhile, and theirs stay
            self._survey()
        entries: list[Entry] = []
        missing, not_redone = defaultdict[str, list[str]](list), defaultdict[str, list[str]](list)
        for name in self._plan.slots:
            old, new = self._old.get(name), self._new.get(name)
            wanted = old is None or self._replaceable(old)
            if wanted and not new:
                (not_redone if old else missing)[self._failed.get(name, "the run stopped first")].append(
                    old.id if old else name
                )
            if entry := (new if wanted else None) or old:
                entries.append(entry)
        written = sum(entry.span.new for entry in entries)
        version = self._commit([*entries, *self._unplanned], dict(missing), changed=written > 0)
        return Report(
            suite=self._suite.name,
            path=self._store.path,
            version=version,
            seed=self.seed,
            planned=len(self._plan.slots),
            written=written,
            kept=len(entries) - written,
            missing=dict(missing),
            not_redone=dict(not_redone),
            stale=[entry.id for entry in entries if entry.stale],
            unplanned=[entry.id for entry in self._unplanned],
            repeated=self._repeated,
            needs_review=sum(entry.needs_review for entry in entries),
            warnings=[*self._warnings, *self._plan.warnings],
            stopped=stopped,
        )

    def _commit(self, entries: list[Entry], missing: dict[str, list[str]], *, changed: bool) -> int:
        before = self._store.manifest()
        if not entries:
            return before.version if before else 0
        changed = changed and self._store.save_cases([entry.span for entry in entries], self._spool)
        completing = sum(entry.should_complete for entry in entries)
        manifest = Manifest(
            format_version=FORMAT_VERSION,
            suite=self._suite.name,
            version=before.version + changed if before else 1,
            seed=before.seed if before and not changed else self.seed,
            counts=Counts(
                planned=len(self._plan.slots),
                written=len(entries),
                missing=sum(map(len, missing.values())),
                should_complete=completing,
                should_decline=len(entries) - completing,
                needs_review=sum(entry.needs_review for entry in entries),
            ),
            missing=missing,
        )
        if manifest != before:
            self._store.save_manifest(manifest)
        return manifest.version
