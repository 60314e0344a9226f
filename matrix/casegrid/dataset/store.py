"""One suite's folder under datasets/. Cases stream through it."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path

import orjson

from casegrid.dataset.case import Case
from casegrid.dataset.lines import Line, Span, Spools, cases_in, line_number, parse, texts_in
from casegrid.dataset.manifest import Manifest
from casegrid.dataset.staging import Staging
from casegrid.errors import CasegridError

MANIFEST, ARCHIVE, DOCUMENTS = "manifest.json", "retired.jsonl", "documents.json"
REJECTED = "a person rejected the case"


class Store:
    def __init__(self, root: Path, suite: str) -> None:
        self.folder = root / "datasets" / suite
        self.path = self.folder / "cases.jsonl"
        self.journal_path = self.folder / "pending.sqlite"
        self.staging = Staging(self.path)

    def stamp(self) -> object:
        """A value that changes whenever the cases do."""
        status = self.path.stat() if self.path.exists() else None
        return status and (status.st_ino, status.st_mtime_ns, status.st_size)

    def require(self) -> None:
        if not self.path.exists():
            advice = f"Write it with `casegrid generate {self.folder.name}`."
            raise CasegridError(f"There is no dataset at {self.path}. {advice}")

    def manifest(self) -> Manifest | None:
        if not (path := self.staging.path(MANIFEST)).exists():
            return None
        return parse(Manifest, path.read_bytes(), path)[0]

    def seed(self) -> int:
        manifest = self.manifest()
        return manifest.seed if manifest else 0

    def note_id(self, seen: dict[str, Span], id: str, span: Span) -> None:
        """Adds `id` to those `seen`, and refuses one that is there twice."""
        if seen.setdefault(id, span) != span:
            here, first = line_number(self.path, span), line_number(self.path, seen[id])
            raise CasegridError(f"{self.path}:{here}: the id '{id}' is also on line {first}. Keep one.")

    def lines(self) -> Iterator[Line]:
        self.manifest()  # refuses a newer format
        seen: dict[str, Span] = {}
        for line in cases_in(self.path):
            self.note_id(seen, line.case.id, line.span)
            yield line

    @property
    def archive(self) -> Path:
        """The file of retired and rejected cases."""
        return self.staging.path(ARCHIVE)

    def archived(self, cause: str) -> Iterator[Case]:
        """The cases that left for a cause which starts so."""
        for text, _ in texts_in(self.archive):
            if cause.encode() in text:
                case, data = parse(Case, text, self.archive)
                if any(each.startswith(cause) for each in data["freshness"].get("causes", ())):
                    yield case

    def rejected(self) -> Iterator[Case]:
        return self.archived(REJECTED)

    def read(self, spans: Iterable[Span], spools: Spools) -> Iterator[bytes]:
        with ExitStack() as files:  # closed before the file is replaced, as Windows requires
            old = files.enter_context(self.path.open("rb")) if self.path.exists() else spools.files[0]
            for span in spans:
                source = old if span.spool is None else spools.files[span.spool]
                source.seek(span.start)
                yield source.read(span.length) + b"\n"


def manifest_text(manifest: Manifest) -> bytes:
    data = manifest.model_dump(exclude_defaults=True)
    return orjson.dumps(data, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)


def undeclared_suites(root: Path) -> list[str]:
    """Those that only their dataset defines."""
    names = []
    for path in sorted(root.glob("datasets/*/cases.jsonl")):
        with suppress(CasegridError):  # it is reported when that suite is asked for
            if not ((manifest := Store(root, path.parent.name).manifest()) and manifest.declared):
                names.append(path.parent.name)
    return names
