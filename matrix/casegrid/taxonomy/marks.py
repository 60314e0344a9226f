"""The line that marks a taxonomy file as a model's draft, until a person has read the file and deleted it."""

from collections.abc import Iterable
from pathlib import Path

from casegrid.errors import Place, Problem
from casegrid.taxonomy import limits
from casegrid.taxonomy.files import read_text

MARK = "# UNREVIEWED DRAFT"


def unreviewed_files(root: Path, files: Iterable[Path]) -> list[Place]:
    """Where each YAML file among `files` has the mark."""
    places = []
    for path in files:
        if path.suffix.lower() in (".yaml", ".yml"):
            name = path.relative_to(root).as_posix()
            above, mark, _ = f"\n{read_text(path, name, limits.YAML_BYTES)}".partition(f"\n{MARK}")
            if mark:
                places.append(Place(name, above.count("\n") + 1))
    return places


def unreviewed_warning(marked: list[Place]) -> Problem:
    others = f" and {len(marked) - 1} more" if marked[1:] else ""
    message = (
        f"a model drafted this file{others}, so the expected answers may be wrong. "
        f"Check each file against the documents, and then delete its line '{MARK}'."
    )
    return Problem(marked[0], message, "warning")
