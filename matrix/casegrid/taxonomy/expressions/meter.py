"""What the running evaluation has spent and read."""

import threading
from typing import Any

from casegrid.taxonomy import limits

Reads = dict[tuple[Any, Any], Any]
"""The value found under each (record or table, key) that was read."""

ALL_KEYS = "*"
"""Stands for the key in `Reads` when it is the set of keys that was read."""


class EvaluationError(Exception):
    """An expression cannot be computed. `Expression` adds where it stands."""


class _Meter(threading.local):
    steps = 0
    reads: Reads | None = None


METER = _Meter()


def spend(steps: int) -> None:
    METER.steps += steps
    if METER.steps > limits.STEPS:
        raise EvaluationError(f"it takes more than the limit of {limits.STEPS:,} steps")


def check_length(characters: int) -> None:
    if characters > limits.TEXT_CHARACTERS:
        raise EvaluationError(f"it builds text past the limit of {limits.TEXT_CHARACTERS:,} characters")


class Recording:
    """A `with` block that collects what the expressions in it read."""

    def __enter__(self) -> Reads:
        self._outer = METER.reads
        METER.reads = {}
        return METER.reads

    def __exit__(self, *_: object) -> None:
        METER.reads = self._outer
