"""What can be asked of a covering array, and what is reported of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

from casegrid.errors import CasegridError

if TYPE_CHECKING:
    from casegrid.matrix.covering.arrays import Array

_STRENGTH, _CASES = 4, 100_000


def check_request(strength: int | None, cases: int | None) -> None:
    for name, number, most in (("strength", strength, _STRENGTH), ("number of cases", cases, _CASES)):
        if number is not None and not 1 <= number <= most:
            raise CasegridError(f"The {name} must be from 1 to {most:,}, but is {number:,}.")


@dataclass(frozen=True)
class Covering:
    cells: int
    kept: int
    """The cells that stored cases are in."""
    strength: int
    """The one asked for, or with a budget the first that is not wholly covered. It is at most the number of axes."""
    combinations: int
    """Those of that strength that a valid cell can hold."""
    covered: int
    lower_bound: int
    """No fewer cells can cover them all."""
    optimal: bool
    impossible: list[dict[str, Any]]
    """The combinations that no valid cell can hold, less those that only contain a smaller one."""

    @classmethod
    def of(cls, arrays: Sequence["Array"], impossible: list[dict[str, Any]], kept: int = 0) -> Self:
        """For arrays that can share no row. The first gives the strength."""
        cells, bound = sum(len(array.rows) for array in arrays), sum(array.lower_bound for array in arrays)
        combinations, covered = sum(array.combinations for array in arrays), sum(array.covered for array in arrays)
        optimal = covered == combinations and cells == bound
        return cls(cells, kept, arrays[0].strength, combinations, covered, bound, optimal, impossible)
