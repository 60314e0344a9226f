"""Accounts for every planned case: stored, to be written, or missing. It alone changes the dataset."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import ExitStack
from tempfile import TemporaryFile
from typing import IO, Any, NamedTuple

import orjson

from casegrid.dataset.manifest import FORMAT_VERSION, Counts, Manifest
from casegrid.dataset.store import Store, spool_case
from casegrid.generation.existing import Entry, Restorer
from casegrid.matrix.planning import Slot
from casegrid.taxonomy.model import Scenario


class Balance(NamedTuple):
    entries: list[Entry]
    """The planned cases that are in the dataset."""
    missing: dict[str, list[str]]
    not_redone: dict[str, list[str]]


Postings = tuple[dict[str, Entry], dict[str, str]]


class Ledger:
    def __init__(
        self,
        store: Store,
        restorer: Restorer,
        slots: dict[str, Slot],
        resources: ExitStack,
        *,
        redo: bool,
        by_model: bool,
    ) -> None:
        self._store, self._restorer, self._slots, self._resources = store, restorer, slots, resources
        self._spools: list[IO[bytes]] = []
        self.spool = self.new_spool()
        """The one that `add` writes to."""
        self._redo, self._by_model = redo, by_model
        self._new: dict[str, Entry] = {}
        self._failed: dict[str, str] = {}
        self._survey()

    def new_spool(self) -> int:
        self._spools.append(self._resources.enter_context(TemporaryFile(buffering=2**16)))  # noqa: SIM115
        return len(self._spools) - 1

    def hand_over(self) -> Postings:
        """What was added and failed here, for the ledger of the process that this one was forked from."""
        self._spools[self.spool].flush()
        return self._new, self._failed

    def take_over(self, postings: Postings) -> None:
        self._new |= postings[0]
        self._failed |= postings[1]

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

    @property
    def wants_any(self) -> bool:
        return any(map(self._is_open, self._slots))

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

    def staying(self, scenarios: Collection[Scenario]) -> Iterator[tuple[Slot, dict[str, Any]]]:
        self.refresh()
        names = [name for name in self._old if self._slots[name].cell.scenario in scenarios and not self._is_open(name)]
        lines = self._store.read([self._old[name].span for name in names], self._spools)
        return zip(map(self._slots.__getitem__, names), map(orjson.loads, lines), strict=True)

    @property
    def is_empty(self) -> bool:
        return not (self._old or self._new)

    @property
    def written(self) -> int:
        return len(self._new)

    @property
    def reasons(self) -> list[str]:
        return list(dict.fromkeys(self._failed[name] for name in self._slots if name in self._failed))

    def fail(self, slot: Slot, reason: str) -> None:
        self._failed[slot.name] = reason

    def add(self, slot: Slot, case: dict[str, Any]) -> None:
        self._new[slot.name] = Entry(
            id=case["id"],
            span=spool_case(self._spools, self.spool, case),
            words=case["provenance"]["words_digest"],
            should_complete=case["ground_truth"]["task_completion"]["should_complete"],
            needs_review=case["freshness"]["status"] == "needs_review",
            by_model=self._by_model,
            near_duplicate="near_duplicate_of" in case["provenance"],
        )

    def balance(self, untried: str) -> Balance:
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
        return Balance(entries, dict(missing), dict(not_redone))

    def turns(self, entries: list[Entry]) -> Iterator[list[str]]:
        """Each one's conversation. Call it before `commit`, which moves them."""
        for case in map(orjson.loads, self._store.read([entry.span for entry in entries], self._spools)):
            yield [case["customer_request"], *case.get("customer_follow_ups", [])]

    def commit(self, balance: Balance, seed: int) -> Manifest | None:
        entries, missing = [*balance.entries, *self.unplanned], balance.missing
        before, spans = self._store.manifest(), [entry.span for entry in entries]
        if not entries:
            return before
        changed = any(entry.is_new for entry in entries) and self._store.save_cases(spans, self._spools)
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
