"""Replaces several files of a folder as one, wherever the process is killed.

The new files are written to `.next/`, the lead file first. Moving the lead file into place is the commit. So while
`.next/` holds the lead file its contents count for nothing, and once it does not they stand in for the folder's own.
"""

import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from casegrid.replacing import write_durably


def _move(staged: Path, target: Path) -> None:
    try:
        staged.replace(target)
    except PermissionError as error:  # as Windows answers while the target is open
        raise PermissionError(
            error.errno, f"{error.strerror}. Close any program that has it open", str(target)
        ) from None


class Staging:
    def __init__(self, lead: Path) -> None:
        self._lead, self._folder, self._next = lead, lead.parent, lead.parent / ".next"
        self.draft = self._next / lead.name
        """Of the lead file."""

    def path(self, name: str) -> Path:
        """Where the committed form of a file is."""
        staged = self._next / name
        return staged if staged.exists() and not self.draft.exists() else self._folder / name

    def _settle(self) -> None:
        """Finishes a commit, or undoes what came before one."""
        if not self._next.exists():
            return
        committed = not self.draft.exists()
        for path in sorted(path for path in self._next.rglob("*") if path.is_file() and path != self.draft):
            if committed:
                target = self._folder / path.relative_to(self._next)
                target.parent.mkdir(exist_ok=True)
                _move(path, target)
            else:
                path.unlink()
        shutil.rmtree(self._next)

    def write(self, name: str, chunks: Iterable[bytes]) -> None:
        staged = self._next / name
        staged.parent.mkdir(parents=True, exist_ok=True)
        write_durably(staged, chunks, like=self._folder / name)

    @contextmanager
    def replacing(self, lead: Iterable[bytes]) -> Iterator[None]:
        """Commits the lead file and what the block writes, unless that raises. The caller holds the folder's lock."""
        self._settle()
        try:
            self.write(self._lead.name, lead)
            yield
            _move(self.draft, self._lead)
        finally:
            self._settle()
