"""Replaces a file whole or not at all."""

import filecmp
import os
import shutil
from collections.abc import Iterable
from pathlib import Path


def replace_file(path: Path, chunks: Iterable[bytes]) -> bool:
    """Says whether the file changed. An `OSError` names `path`, and not the draft beside it."""
    draft = path.with_name(f".casegrid.{os.urandom(4).hex()}.tmp")
    try:
        with draft.open("wb") as file:
            file.writelines(chunks)
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            if filecmp.cmp(draft, path, shallow=False):
                return False
            shutil.copymode(path, draft)
        draft.replace(path)
        return True
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        draft.unlink(missing_ok=True)
