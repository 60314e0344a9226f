"""Accounts for every planned case: stored, to be written, or missing. It alone changes the dataset."""

from collections import defaultdict
from collections.abc import Iterator
from typing import IO, Any, NamedTuple

from casegrid.dataset.manifest import FORMAT_VERSION, Counts, Manifest
from casegrid.dataset.store import Line, Store, spool_case
from casegrid.generation.existing import Entry, Restorer
from casegrid.matrix.planning import Slot


class Balance(NamedTuple):
    entries: list[Entry]
    """The planned cases that are in the dataset."""
    missing: dict[str, list[str]]
    not_redone: dict[str, list[str]]
    manifest: Manifest | None


class Ledger:
    def __init__(
        self, store: Store, restorer: Restorer, slots: dict[str, Slot], spool: IO[bytes], *, redo: bool, by_model: bool
    ) -> None:
        self._store, self._restorer, self._slots, self._spool = store, restorer, slots, spool
        self._redo, self._by_model = redo, by_model
        self._new: dict[str, Entry] = {}
        self._failed: dict[str, str] = {}
        self._survey()

    def _survey(self) -> None:
        self._stamp = self._store.stamp()
        self._old: dict[str, Entry] = {}
        self.unplanned: list[Entry] = []
        for name, entry in self._restorer.survey(self._store):
            if name and name in self._slots and name not in self._old:
                self._old[name] = entry
            else:
                self.unplanned.append(entry)

    def refresh(self) -> None:
        """Takes in cases that someone has edited or added since the dataset was read."""
        if self._store.stamp() != self._stamp:
            self._survey()

    def _is_open(self, name: str) -> bool:
        """People's edits are never written over, and neither are a model's words by templates."""
        old = self._old.get(name)
        return old is None or (self._redo and not old.edited and (self._by_model or not old.by_model))

    def wanted(self) -> dict[str, Slot]:
        """The slots to fill, by the id that each case will have. An id that is stored is never used for another."""
        taken = {entry.id for entry in (*self._old.values(), *self.unplanned)}
        wanted = {}
        for name, slot in self._slots.items():
            old, id = self._old.get(name), name
            while old is None and id in taken:
                id += "+"
            if self._is_open(name):
                wanted[old.id if old else id] = slot
        return wanted

    def staying(self) -> Iterator[tuple[Slot, Line]]:
        names = {entry.id: name for name, entry in self._old.items() if not self._is_open(name)}
        for line in self._store.lines() if names else ():
            if name := names.get(line.case.id):
                yield self._slots[name], line

    @property
    def is_empty(self) -> bool:
        return not (self._old or self._new)

    @property
    def written(self) -> int:
        return len(self._new)

    @property
    def reasons(self) -> list[str]:
        return list(dict.fromkeys(self._failed.values()))

    def fail(self, slot: Slot, reason: str) -> None:
        self._failed[slot.name] = reason

    def add(self, slot: Slot, case: dict[str, Any]) -> None:
        self._new[slot.name] = Entry(
            id=case["id"],
            span=spool_case(self._spool, case),
            should_complete=case["ground_truth"]["task_completion"]["should_complete"],
            needs_review=case["freshness"]["status"] == "needs_review",
            by_model=self._by_model,
            near_duplicate="near_duplicate_of" in case["provenance"],
        )

    def save(self, seed: int, untried: str) -> Balance:
        """`untried` is the reason to give for the cases that were neither added nor failed."""
        self.refresh()
        entries: list[Entry] = []
        missing, not_redone = defaultdict[str, list[str]](list), defaultdict[str, list[str]](list)
        for name in self._slots:
            old, new, is_open = self._old.get(name), self._new.get(name), self._is_open(name)
            if is_open and not new:
                (not_redone if old else missing)[self._failed.get(name, untried)].append(old.id if old else name)
            if entry := (new if is_open else None) or old:
                entries.append(entry)
        manifest = self._commit([*entries, *self.unplanned], dict(missing), seed)
        return Balance(entries, dict(missing), dict(not_redone), manifest)

    def _commit(self, entries: list[Entry], missing: dict[str, list[str]], seed: int) -> Manifest | None:
        before, spans = self._store.manifest(), [entry.span for entry in entries]
        if not entries:
            return before
        changed = any(span.new for span in spans) and self._store.save_cases(spans, self._spool)
        completing = sum(entry.should_complete for entry in entries)
        manifest = Manifest(
            format_version=FORMAT_VERSION,
            suite=self._store.folder.name,
            version=before.version + changed if before else 1,
            seed=before.seed if before and not changed else seed,
            counts=Counts(
                planned=len(self._slots),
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
        return manifest
