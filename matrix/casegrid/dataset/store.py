"""One suite's folder under datasets/. Cases stream through it, and a file is only ever replaced whole."""

from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any, NamedTuple, TypeVar

import orjson
from pydantic import ValidationError

from casegrid.dataset.case import Case, Stored
from casegrid.dataset.manifest import FORMAT_VERSION, Manifest
from casegrid.errors import CasegridError
from casegrid.replacing import replace_file

_Stored = TypeVar("_Stored", bound=Stored)


class Span(NamedTuple):
    """Where a case's line is: in the dataset's file or, for a case to add, in one of the spools."""

    start: int
    length: int
    spool: int | None = None


class Line(NamedTuple):
    case: Case
    data: dict[str, Any]
    span: Span


def _parse(text: bytes, where: str) -> Any:
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError as error:
        raise CasegridError(f"{where}: not valid JSON: {error.msg}. Mend it, or restore the file.") from None


def _validate(model: type[_Stored], data: Any, where: str) -> _Stored:
    try:
        return model.model_validate(data)
    except ValidationError as failure:
        error = failure.errors()[0]
        key = ".".join(map(str, error["loc"])) or model.__name__.lower()
        raise CasegridError(f"{where}: {key}: {error['msg']}. Mend it, or restore the file.") from None


def spool_case(spools: Sequence[IO[bytes]], number: int, case: dict[str, Any]) -> Span:
    """Appends `case` to a temporary file, from which `Store.save_cases` can take it."""
    start = spools[number].tell()
    return Span(start, spools[number].write(orjson.dumps(case)), number)


class Store:
    def __init__(self, root: Path, suite: str) -> None:
        self.folder = root / "datasets" / suite
        self.path = self.folder / "cases.jsonl"
        self.journal_path = self.folder / "pending.sqlite"
        self._manifest_path = self.folder / "manifest.json"

    def stamp(self) -> object:
        """A value that changes whenever the cases do."""
        status = self.path.stat() if self.path.exists() else None
        return status and (status.st_ino, status.st_mtime_ns, status.st_size)

    def manifest(self) -> Manifest | None:
        if not self._manifest_path.exists():
            return None
        where = str(self._manifest_path)
        data = _parse(self._manifest_path.read_bytes().removeprefix(BOM_UTF8), where)
        if isinstance(data, dict) and isinstance(found := data.get("format_version"), int) and found > FORMAT_VERSION:
            raise CasegridError(
                f"{self.folder} is in format {found}, and this casegrid reads up to {FORMAT_VERSION}. Upgrade casegrid."
            )
        return _validate(Manifest, data, where)

    def seed(self) -> int:
        manifest = self.manifest()
        return manifest.seed if manifest else 0

    def lines(self) -> Iterator[Line]:
        self.manifest()  # refuses a newer format
        if not self.path.exists():
            return
        seen: dict[str, int] = {}
        with self.path.open("rb") as file:
            end = 0
            for number, raw in enumerate(file, 1):
                end += len(raw)
                raw = raw.removeprefix(BOM_UTF8)
                if text := raw.rstrip():
                    where = f"{self.path}:{number}"
                    data = _parse(text, where)
                    case = _validate(Case, data, where)
                    if seen.setdefault(case.id, number) != number:
                        raise CasegridError(f"{where}: the id '{case.id}' is also on line {seen[case.id]}. Keep one.")
                    yield Line(case, data, Span(end - len(raw), len(text)))

    def read(self, spans: Iterable[Span], spools: Sequence[IO[bytes]]) -> Iterator[bytes]:
        with ExitStack() as files:  # closed before the file is replaced, as Windows requires
            old = files.enter_context(self.path.open("rb")) if self.path.exists() else spools[0]
            for span in spans:
                source = old if span.spool is None else spools[span.spool]
                source.seek(span.start)
                yield source.read(span.length) + b"\n"

    def save_cases(self, spans: Iterable[Span], spools: Sequence[IO[bytes]]) -> bool:
        """Makes `spans` the dataset, and says whether that changed it."""
        self.folder.mkdir(parents=True, exist_ok=True)
        return replace_file(self.path, self.read(spans, spools))

    def save_manifest(self, manifest: Manifest) -> None:
        options = orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE
        replace_file(self._manifest_path, [orjson.dumps(manifest.model_dump(), option=options)])
