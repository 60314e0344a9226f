"""What can be asked of a covering array, and what is reported of it."""

from dataclasses import dataclass

from casegrid.errors import CasegridError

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
    impossible: list[dict[str, str]]
    """The combinations that no valid cell can hold, less those that only contain a smaller one."""
