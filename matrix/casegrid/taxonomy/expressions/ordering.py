"""The order of text. It is alphabetical, and an error wherever that could differ from what the text means."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any

from casegrid.taxonomy.expressions.figures import CALENDAR_WORD, MIXED_COLUMN, PLACEHOLDER, is_amount, is_figure
from casegrid.taxonomy.expressions.meter import EvaluationError
from casegrid.taxonomy.expressions.values import NUMBERS, describe

Comparison = Callable[[Any, Any], bool]

_DIGIT = re.compile(r"\d")
_RUNS = re.compile(r"(\d+)")
_OFFSET = re.compile(r":\d\d(?:\.\d+)? ?([-+]\d\d(?::?\d\d)?|Z)$")
# These match shapes, in which every digit is a 9.
_LARGEST_UNIT_FIRST = re.compile(r"9999([-/])99(\1(99).*)?|99:99.*")
_SORTS_WRONG = re.compile(
    r"^[^9]*[-\u2212]9|^[-\u2212]|^\([^)]*\)$"  # a negative amount
    r"|^\W*99?[-/](99?|9999)(?!9)|^99?[. ]+99?[. ]+99"  # a fraction, or a date with the day or month first
    r"|[ ,]99?[-/.]99?[-/.]99|^q9"  # the year comes later
    r"|(?<![a-z])[ap]\.?m\b"
)
_PAD = "Text is ordered by its characters, so pad the numbers with zeros"
_DATES = "Write dates as 2026-10-15 and times as 08:30 or 17:00, or compare numbers"


def refusal(left: Any, right: Any, advice: str = "") -> EvaluationError:
    ending = f". {advice}" if advice else ""
    return EvaluationError(f"cannot tell which is larger, {describe(left)} or {describe(right)}{ending}")


@lru_cache(maxsize=4096)
def _shape(text: str) -> str | None:
    """A figure with a 9 for each digit, or None if figures of that shape do not sort by their characters."""
    shape = _DIGIT.sub("9", text).lower()
    return None if _SORTS_WRONG.search(shape) or CALENDAR_WORD.search(shape) else shape


def _offset(text: str) -> str | None:
    found = _OFFSET.search(text)
    return found[1] if found else None


def _figures_sort(left: str, right: str, compare: Comparison | None) -> bool:
    one, other = _shape(left), _shape(right)
    if one is None or other is None:
        return False
    if ":" in one and ":" in other and _offset(left) != _offset(right):
        return False
    if one == other:
        return True
    # A day against a moment, or minutes against seconds: the extra digits must not be what decides.
    short, long = sorted((one, other), key=len)
    if len(short) < 4 or not (long.startswith(short) and _LARGEST_UNIT_FIRST.fullmatch(long)):
        return False
    return compare is None or compare(left, right) == compare(left[: len(short)], right[: len(short)])


def _numbers_in_names_agree(left: str, right: str) -> bool:
    """False for "Tier 10" and "Tier 9", which the alphabet and their numbers put in opposite orders."""
    for position, (one, other) in enumerate(zip(_RUNS.split(left), _RUNS.split(right), strict=False)):
        if one != other:
            width = max(len(one), len(other))
            return position % 2 == 0 or (one.zfill(width) < other.zfill(width)) == (left < right)
    return True


def check_texts(left: str, right: str, compare: Comparison | None) -> None:
    """Raises unless the alphabet gives the right answer to `compare`, or with None the right order in a list."""
    if left == right:
        return
    one, other = is_figure(left), is_figure(right)
    if one or other:
        if not (one and other and _figures_sort(left, right, compare)):
            amounts = is_amount(left) or is_amount(right)
            advice = f"Write amounts as plain numbers, and codes at one length. {MIXED_COLUMN}"
            raise refusal(left, right, advice if amounts else _DATES)
    elif CALENDAR_WORD.fullmatch(left) and CALENDAR_WORD.fullmatch(right):
        raise refusal(left, right, "Compare their numbers, or their places in a list with .index()")
    elif compare and not _numbers_in_names_agree(left, right):
        raise refusal(left, right, _PAD)


def _check_keys(left: Any, right: Any) -> None:
    if isinstance(left, str) and isinstance(right, str):
        check_texts(left, right, None)
    elif isinstance(left, list | tuple) and isinstance(right, list | tuple):
        for one, other in zip(left, right, strict=False):
            if one != other:
                _check_keys(one, other)
                return


def _are_names(keys: Sequence[Any]) -> bool:
    """Whether the figures among `keys` are names too, as "1984" is in a list of books."""
    if not all(isinstance(key, str) for key in keys):
        return False
    texts = set(keys)
    figures = sum(map(is_figure, texts))
    return 0 < 2 * figures < len(texts) and not any(map(PLACEHOLDER.fullmatch, texts))


def check_sorted(keys: Sequence[Any]) -> None:
    """Raises if `keys`, which are in alphabetical order, may not be in their true order."""
    if not _are_names(keys):
        for left, right in pairwise(keys):
            _check_keys(left, right)


def check_extreme(chosen: Any, keys: Sequence[Any]) -> None:
    """Raises if `chosen`, the first or last of `keys` in the alphabet, may not be the least or greatest."""
    if not _are_names(keys):
        for key in keys:
            _check_keys(chosen, key)
            if isinstance(key, str) and not _numbers_in_names_agree(chosen, key) and not is_figure(key):
                raise refusal(chosen, key, _PAD)


def unlike(keys: Sequence[Any]) -> EvaluationError:
    """The error for `keys` that have no order at all."""
    kinds = [int if type(key) in NUMBERS else type(key) for key in keys]
    other = next((key for key, kind in zip(keys, kinds, strict=True) if kind is not kinds[0]), keys[-1])
    advice = "Leave empty cells out first, with rejectattr(COLUMN, 'none')" if type(None) in kinds else ""
    return refusal(keys[0], other, advice)
