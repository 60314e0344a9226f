"""A project's text files."""

import json
from pathlib import Path

from casegrid.errors import Place, Problem, TaxonomyError


def read_text(path: Path, name: str, limit: int) -> str:
    """The text of a UTF-8, UTF-16 or UTF-32 file of at most `limit` bytes, which messages call `name`."""
    data = read_bytes(path, name, limit)
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        place = Place(name, data.count(b"\n", 0, error.start) + 1)
        advice = "Save it as UTF-8 (in Excel, as 'CSV UTF-8')."
        raise TaxonomyError(Problem(place, f"this file is not UTF-8 text. {advice}")) from None


def read_bytes(path: Path, name: str, limit: int) -> bytes:
    try:
        if path.stat().st_size > limit:
            raise TaxonomyError(Problem(Place(name), f"this file is past the limit of {limit:,} bytes."))
        return path.read_bytes()
    except OSError as error:
        raise TaxonomyError(Problem(Place(name), f"cannot read this file: {error.strerror}.")) from None
