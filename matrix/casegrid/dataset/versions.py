"""Opens a dataset's earlier versions, and compares two."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass

import orjson

from casegrid.dataset.changes import Change, changes_between
from casegrid.dataset.commits import BY_HAND, FIRST_KEPT
from casegrid.dataset.history import Held, History, Version, differ
from casegrid.dataset.lines import Spools
from casegrid.dataset.store import Store
from casegrid.errors import CasegridError

_NOTES = ("provenance", "freshness.depends_on")


@dataclass(frozen=True)
class Diff:
    """`after` is None for the cases as they are now. Changes to `provenance` and `depends_on` are left out."""

    suite: str
    before: int
    after: int | None
    added: list[str]
    removed: list[str]
    changed: dict[str, list[Change]]


def _next_number(store: Store, history: History) -> int:
    manifest = store.manifest()
    number = max([manifest.version if manifest else 1, *(version.number for version in history.versions)])
    return number + bool(history.versions)


def versions_of(store: Store) -> list[Version]:
    """If the file is ahead of the history, the last is the version that the next change will record for it."""
    store.require()
    for _ in store.lines():  # refuses a file that is spoilt
        pass
    with ExitStack() as resources:
        history = History(store, Spools(resources))
        last, live = history.last(), history.live()
        if not differ(live, last):
            return history.versions
        causes = [BY_HAND if history.versions else FIRST_KEPT]
        return [
            *history.versions,
            Version(number=_next_number(store, history), causes=causes, **history.tally(last, live)),
        ]


def _lines_of(store: Store, history: History, numbers: list[int | None]) -> list[list[Held]]:
    found: dict[int | None, list[Held]] = {None: (live := history.live())}
    last: list[Held] = []
    for number, last in history.replay():
        if number in numbers:
            found[number] = last
    known = [version.number for version in history.versions]
    if differ(live, last):
        known.append(_next_number(store, history))
        found[known[-1]] = live
    for wanted in numbers:
        if wanted not in found:
            there = f"It has versions {known[0]} to {known[-1]}." if known[1:] else f"It has only version {known[0]}."
            raise CasegridError(f"The suite '{store.folder.name}' has no version {wanted}. {there}")
    return [found[number] for number in numbers]


def texts_of(store: Store, version: int) -> Iterator[bytes]:
    """The lines of `cases.jsonl` as they were."""
    store.require()
    with ExitStack() as resources:
        [lines] = _lines_of(store, History(store, spools := Spools(resources)), [version])
        yield from store.read([line.span for line in lines], spools)


def diff(store: Store, before: int, after: int | None) -> Diff:
    store.require()
    for _ in store.lines():
        pass
    with ExitStack() as resources:
        history = History(store, Spools(resources))
        old, new = _lines_of(store, history, [before, after])
        gone = {orjson.loads(text)["id"]: text for text in history.only_in(old, new)}
        added, changed = [], {}
        for case in map(orjson.loads, history.only_in(new, old)):
            if (earlier := gone.pop(case["id"], None)) is None:
                added.append(case["id"])
            elif found := [c for c in changes_between(orjson.loads(earlier), case) if not c.field.startswith(_NOTES)]:
                changed[case["id"]] = found
    return Diff(store.folder.name, before, after, added, list(gone), changed)
