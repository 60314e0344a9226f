"""Makes a new version of a dataset: its cases, manifest, archive and history change together."""

from collections.abc import Iterable, Mapping
from datetime import date
from pathlib import Path
from typing import NamedTuple

import orjson

from casegrid.dataset.history import LOG, Held, History, Version, delta_name, differ
from casegrid.dataset.lines import Span, Spools
from casegrid.dataset.manifest import Manifest
from casegrid.dataset.store import MANIFEST, Store, manifest_text
from casegrid.digests import files_digest

BY_HAND = "cases.jsonl was edited by hand"
FIRST_KEPT = "the earliest version that was kept"


class Note(NamedTuple):
    """What the history says of a change."""

    date: date
    causes: list[str]
    by: str | None = None


def verified(manifest: Manifest, cases: Path) -> list[str]:
    """Completes the manifest's note that no case is stale, if it has one."""
    return [manifest.verified[0], files_digest([cases])] if manifest.verified else []


def commit(
    store: Store,
    spans: list[Span],
    spools: Spools,
    manifest: Manifest,
    note: Note,
    files: Mapping[str, Iterable[bytes]],
) -> Manifest:
    """Makes `spans` the dataset, and returns `manifest` with its new version. The caller holds the suite's lock.

    Edits by hand since the last version become a version of their own first. `files` are others to replace.
    """
    history, staging = History(store, spools), store.staging
    last, live, log = history.last(), history.live(), list(history.versions)
    number = max([manifest.version, *(version.number for version in log)])
    lines = [Held(hash(text[:-1]), span) for text, span in zip(store.read(spans, spools), spans, strict=True)]

    def record(after: list[Held], on: date | None, causes: list[str], by: str | None = None) -> None:
        nonlocal last
        staging.write(delta_name(number), history.delta(last, after))
        log.append(Version(number=number, date=on, by=by, causes=causes, **history.tally(last, after)))
        last = after

    with staging.replacing(store.read(spans, spools)):
        if live and not log:
            number = max(number, 1)
            record(live, None, [FIRST_KEPT])
        elif live and differ(live, last):
            number += 1
            record(live, note.date, [BY_HAND])
        if differ(lines, last):
            number += 1
            record(lines, *note)
        staging.write(LOG, [orjson.dumps(version.model_dump()) + b"\n" for version in log])
        for name, chunks in files.items():
            staging.write(name, chunks)
        manifest = manifest.model_copy(update={"version": number, "verified": verified(manifest, staging.draft)})
        staging.write(MANIFEST, [manifest_text(manifest)])
    return manifest
