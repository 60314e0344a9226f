"""What `manifest.json` says of the cases beside it."""

from casegrid.dataset.case import Stored

FORMAT_VERSION = 1


class Counts(Stored):
    planned: int
    written: int
    missing: int
    should_complete: int
    should_decline: int
    needs_review: int


class Manifest(Stored):
    format_version: int
    suite: str
    version: int
    """Goes up by one whenever the cases change."""
    seed: int
    counts: Counts
    missing: dict[str, list[str]]
    """The ids of planned cases that are not written, by reason."""
