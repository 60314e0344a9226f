"""What differs between two forms of one case."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from casegrid.errors import shorten


@dataclass(frozen=True)
class Change:
    field: str
    """A dotted path in the case, such as `ground_truth.outcome`."""
    before: Any
    after: Any


def changes_between(before: Any, after: Any, field: str = "") -> Iterator[Change]:
    """The smallest parts of some JSON data that differ. 81 equals 81.0, and the order of keys does not matter."""
    if isinstance(before, dict) and isinstance(after, dict):
        for key in {**before, **after}:
            path = f"{field}.{key}" if field else key
            if key in before and key in after:
                yield from changes_between(before[key], after[key], path)
            else:
                yield Change(path, before.get(key), after.get(key))
    elif isinstance(before, list) and isinstance(after, list) and len(before) == len(after):
        for at, pair in enumerate(zip(before, after, strict=True)):
            yield from changes_between(*pair, f"{field}[{at}]")
    elif before != after or isinstance(before, bool) != isinstance(after, bool):
        yield Change(field, before, after)


def same(before: Any, after: Any) -> bool:
    return bool(before == after) and (type(before) is str or not any(changes_between(before, after)))


def brief(value: Any) -> str:
    """A value for a message."""
    return shorten(json.dumps(value, ensure_ascii=False), 60).removesuffix(".0")
