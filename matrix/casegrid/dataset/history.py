"""A dataset's versions. `history/log.jsonl` describes them, and `history/N.zst` makes version N from the one before.

A line of that compressed file is a case, or `[start, count]` for a run of the earlier version's lines.
"""

import datetime
from collections.abc import Iterable, Iterator
from io import BufferedReader
from typing import Any, NamedTuple

import orjson
from pydantic import Field

from casegrid.dataset.case import Stored
from casegrid.dataset.lines import Span, SpoiltError, Spools, parse, texts_in
from casegrid.dataset.store import Store

LOG = "history/log.jsonl"


class Version(Stored):
    format_version: int = Field(1, exclude=True, repr=False)
    number: int
    date: datetime.date | None = None
    by: str | None = None
    causes: list[str] = []
    cases: int
    added: int = 0
    changed: int = 0
    removed: int = 0


class Held(NamedTuple):
    """One line of a version."""

    hash: int
    span: Span


def delta_name(number: int) -> str:
    return f"history/{number}.zst"


class History:
    def __init__(self, store: Store, spools: Spools) -> None:
        self._store, self._spools = store, spools
        store.manifest()  # refuses a newer format
        log = store.staging.path(LOG)
        self.versions = [parse(Version, text, log)[0] for text, _ in texts_in(log)]

    def live(self) -> list[Held]:
        return [Held(hash(text), span) for text, span in texts_in(self._store.path)]

    def _after(self, number: int, before: list[Held]) -> Iterator[Held]:
        from zstandard import ZstdDecompressor, ZstdError

        path = self._store.staging.path(delta_name(number))
        try:
            with path.open("rb") as file, ZstdDecompressor().stream_reader(file) as stream:
                for raw in BufferedReader(stream):
                    if raw.startswith(b"["):
                        start, count = orjson.loads(raw)
                        yield from before[start : start + count]
                    else:
                        yield Held(hash(text := raw.rstrip()), self._spools.add(text))
        except (ZstdError, FileNotFoundError):
            return

    def replay(self) -> Iterator[tuple[int, list[Held]]]:
        """Each version's number and lines."""
        lines: list[Held] = []
        for version in self.versions:
            lines = list(self._after(version.number, lines))
            if len(lines) != version.cases:
                fault = "it is missing or damaged. Deleting its folder would start the history afresh"
                raise SpoiltError(self._store.folder / delta_name(version.number), fault)
            yield version.number, lines

    def last(self) -> list[Held]:
        lines: list[Held] = []
        for _, lines in self.replay():  # noqa: B007
            pass
        return lines

    def only_in(self, lines: list[Held], others: list[Held]) -> Iterator[bytes]:
        known = {line.hash for line in others}
        return self._store.read([line.span for line in lines if line.hash not in known], self._spools)

    def tally(self, before: list[Held], after: list[Held]) -> dict[str, Any]:
        """The counts of a `Version`."""
        gone = {orjson.loads(text)["id"] for text in self.only_in(before, after)}
        changed = sum(orjson.loads(text)["id"] in gone for text in self.only_in(after, before)) if gone else 0
        removed = len(gone) - changed
        return {
            "cases": len(after),
            "added": len(after) - len(before) + removed,
            "changed": changed,
            "removed": removed,
        }

    def _steps(self, before: list[Held], after: list[Held]) -> Iterator[bytes]:
        places, texts = {line.hash: at for at, line in enumerate(before)}, self.only_in(after, before)
        start = count = 0
        for line in after:
            at = places.get(line.hash)
            if count and at != start + count:
                yield b"[%d,%d]\n" % (start, count)
                count = 0
            if at is None:
                yield next(texts)
            else:
                start, count = start if count else at, count + 1
        if count:
            yield b"[%d,%d]\n" % (start, count)
        yield from texts  # there are none left, and this closes their file

    def delta(self, before: list[Held], after: list[Held]) -> Iterable[bytes]:
        from zstandard import ZstdCompressor

        packer = ZstdCompressor(write_checksum=True).compressobj()
        yield from map(packer.compress, self._steps(before, after))
        yield packer.flush()


def differ(lines: list[Held], others: list[Held]) -> bool:
    return [line.hash for line in lines] != [line.hash for line in others]
