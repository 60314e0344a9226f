"""Files with a case on each line: where a line is, and what it holds."""

from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any, NamedTuple, TypeVar

import orjson
from pydantic import ValidationError

from casegrid.dataset.case import Case, Stored
from casegrid.dataset.manifest import FORMAT_VERSION
from casegrid.errors import CasegridError, shorten

_Stored = TypeVar("_Stored", bound=Stored)


class Span(NamedTuple):
    """Where a line is: in the dataset's file or, for one that is yet to be stored, in a spool."""

    start: int
    length: int
    spool: int | None = None


class Line(NamedTuple):
    case: Case
    data: dict[str, Any]
    span: Span


class SpoiltError(CasegridError):
    """A stored file cannot be read."""

    def __init__(self, where: object, fault: str) -> None:
        super().__init__(f"{where}: {fault}. Mend it, or restore the file.")
        self.fault = fault


def parse(model: type[_Stored], text: bytes, where: object) -> tuple[_Stored, Any]:
    """Some JSON as a `model`, and as plain data. Refuses a later `format_version`, if `model` has one."""
    try:
        data = orjson.loads(text.removeprefix(BOM_UTF8))
        found = data.get("format_version") if isinstance(data, dict) else None
        if isinstance(found, int) and found > FORMAT_VERSION and "format_version" in model.model_fields:
            raise CasegridError(
                f"{where} is in format {found}, and this casegrid reads up to {FORMAT_VERSION}. Upgrade casegrid."
            )
        return model.model_validate(data), data
    except orjson.JSONDecodeError as error:
        if b"\0" in text or "UTF-8" in error.msg:
            raise SpoiltError(where, "not UTF-8 text, which is how it must be saved") from None
        near = shorten(error.doc[max(error.pos - 20, 0) : error.pos + 20])
        raise SpoiltError(where, f"not valid JSON: {error.msg}, near `{near}`") from None
    except ValidationError as failure:
        first = failure.errors()[0]
        key = ".".join(map(str, first["loc"])) or model.__name__.lower()
        raise SpoiltError(where, f"{key}: {first['msg']}") from None


def texts_in(path: Path, share: int = 0, shares: int = 1) -> Iterator[tuple[bytes, Span]]:
    """The lines that are not blank, or those that start in one of some equal shares of the file."""
    if not path.exists():
        return
    size = path.stat().st_size
    end, stop = size * share // shares, size * (share + 1) // shares
    with path.open("rb", buffering=2**20) as file:
        if end:
            end = file.seek(end - 1) + len(file.readline())
        while end < stop and (raw := file.readline()):
            end += len(raw)
            raw = raw.removeprefix(BOM_UTF8)
            if text := raw.rstrip():
                yield text, Span(end - len(raw), len(text))


def line_number(path: Path, span: Span) -> int:
    with path.open("rb") as file:
        return file.read(span.start).count(b"\n") + 1


def cases_in(path: Path, share: int = 0, shares: int = 1) -> Iterator[Line]:
    for text, span in texts_in(path, share, shares):
        try:
            yield Line(*parse(Case, text, path), span)
        except SpoiltError as error:
            raise SpoiltError(f"{path}:{line_number(path, span)}", error.fault) from None


class Spools:
    """Temporary files of lines. Each process writes to one of its own."""

    def __init__(self, resources: ExitStack) -> None:
        self._resources, self.files = resources, list[IO[bytes]]()
        self.current = self.new()
        """The one that `add` writes to."""

    def new(self) -> int:
        self.files.append(self._resources.enter_context(TemporaryFile(buffering=2**16)))  # noqa: SIM115
        return len(self.files) - 1

    def add(self, text: bytes) -> Span:
        file = self.files[self.current]
        return Span(file.seek(0, 2), file.write(text), self.current)

    def flush(self) -> None:
        """Call it before a fork, and in the forked process before its lines are read."""
        self.files[self.current].flush()
