"""The files that go out from a review and come back: saved plans and decisions."""

from pathlib import Path

from casegrid.dataset.case import Stored
from casegrid.dataset.lines import parse
from casegrid.errors import CasegridError
from casegrid.review.decisions import Decision
from casegrid.taxonomy import limits
from casegrid.taxonomy.files import read_text


class SavedPlan(Stored):
    """What `review --json` prints, as far as `--plan` needs it."""

    format_version: int = 1
    suite: str
    inputs: str


class Decisions(Stored):
    """What the HTML report saves."""

    format_version: int = 1
    suite: str | None = None
    decisions: list[Decision]


def _json(path: Path) -> bytes:
    return read_text(path, str(path), limits.TABLE_BYTES, verbatim=True).encode()


def read_plan(path: Path) -> SavedPlan:
    return parse(SavedPlan, _json(path), path)[0]


def read_decisions(path: Path, suite: str) -> list[Decision]:
    if path.suffix.lower() != ".json":
        from casegrid.review.workbooks import table_decisions

        return list(table_decisions(path))
    saved = parse(Decisions, _json(path), path)[0]
    if saved.suite not in (None, suite):
        raise CasegridError(
            f"{path} is about the suite '{saved.suite}'. Run `casegrid review {saved.suite} --decisions`."
        )
    return saved.decisions
