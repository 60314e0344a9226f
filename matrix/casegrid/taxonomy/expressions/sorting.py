"""The filters that put values in order. They hold text to the same rules as `<` does."""

from collections.abc import Callable, Iterable, Mapping
from functools import reduce
from typing import Any

from casegrid.taxonomy.expressions.meter import EvaluationError
from casegrid.taxonomy.expressions.ordering import check_extreme, check_sorted, unlike
from casegrid.taxonomy.expressions.values import NUMBERS, NothingError, describe, member

Attribute = str | int | None


def pick(items: Iterable[Any], attribute: Attribute) -> list[Any]:
    """Each item, or its `attribute`, which may be a dotted path."""
    if attribute is None:
        return list(items)
    path = [int(part) if part.isdecimal() and part == str(int(part)) else part for part in str(attribute).split(".")]
    return [reduce(member, path, item) for item in items]


def _folded(key: Any) -> Any:
    return key.lower() if isinstance(key, str) else key


def _in_order(items: list[Any], columns: list[list[Any]], reverse: bool, case_sensitive: bool) -> list[Any]:
    ranks = columns if case_sensitive else [list(map(_folded, column)) for column in columns]
    single = len(columns) == 1
    rank = ranks[0] if single else list(zip(*ranks, strict=True))
    try:
        order = sorted(range(len(items)), key=rank.__getitem__, reverse=reverse)
    except TypeError:
        raise unlike(next((column for column in columns if None in column), columns[0])) from None
    if items and not (single and type(rank[0]) in NUMBERS):
        check_sorted([columns[0][at] if single else [column[at] for column in columns] for at in order])
    return [items[at] for at in order]


def sort(items: Iterable[Any], reverse: bool = False, case_sensitive: bool = False, attribute: Attribute = None) -> Any:
    items = list(items)
    attributes: list[Attribute] = [*attribute.split(",")] if isinstance(attribute, str) else [attribute]
    return _in_order(items, [pick(items, each) for each in attributes], reverse, case_sensitive)


def dictsort(mapping: Any, case_sensitive: bool = False, by: str = "key", reverse: bool = False) -> Any:
    if not isinstance(mapping, Mapping):
        raise EvaluationError(f"dictsort takes a mapping, not {describe(mapping)}")
    if by not in ("key", "value"):
        raise EvaluationError("dictsort sorts by 'key' or by 'value'")
    pairs = [[key, mapping[key]] for key in mapping]
    return _in_order(pairs, [[pair[by == "value"] for pair in pairs]], reverse, case_sensitive)


def _extreme(choose: Callable[..., Any]) -> Callable[..., Any]:
    def apply(items: Iterable[Any], case_sensitive: bool = False, attribute: Attribute = None) -> Any:
        if isinstance(items, str) or type(case_sensitive) is not bool:  # `a | max(b)` would give a character of a
            raise EvaluationError(f"{choose.__name__} takes a list. Write [a, b] | {choose.__name__}")
        items = list(items)
        if not items:
            raise NothingError(f"an empty list has no {choose.__name__}")
        keys = items if attribute is None else pick(items, attribute)
        numeric = type(keys[0]) in NUMBERS
        rank = keys if numeric or case_sensitive else list(map(_folded, keys))
        try:
            at = rank.index(choose(rank))
        except TypeError:
            raise unlike(keys) from None
        if not numeric:
            check_extreme(keys[at], keys)
        return items[at]

    return apply


least, greatest = _extreme(min), _extreme(max)
