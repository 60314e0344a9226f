"""What differs between two forms of one case."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Change:
    field: str
    """A dotted path in the case, such as `ground_truth.outcome`."""
    before: Any
    after: Any
