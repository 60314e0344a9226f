"""Comparisons and truth tests that refuse to give a wrong answer silently."""

import operator
import re
from typing import Any

from casegrid.errors import suggest
from casegrid.taxonomy.expressions.figures import MIXED_COLUMN, NUMBER
from casegrid.taxonomy.expressions.meter import EvaluationError, spend
from casegrid.taxonomy.expressions.ordering import Comparison, check_texts, refusal
from casegrid.taxonomy.expressions.values import NUMBERS, LevelValue, Record, Row, Table, describe, find_key

_ZERO = re.compile(r"[$£€¥]?0([.,]0+)? ?[%$£€¥]?")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_FALSE_WORDS = frozenset({"no", "n", "false", "off", "0"})
_BOOLEAN_WORDS = _FALSE_WORDS | {"yes", "y", "true", "on", "1"}


def truthy(value: Any) -> bool:
    if value is True or value is False:
        return value
    if isinstance(value, str) and (value.lower() in _FALSE_WORDS or ("0" in value and _ZERO.fullmatch(value))):
        raise EvaluationError(
            f"{describe(value)} would count as true. Compare it with ==, or write true and false in the data"
        )
    return bool(value)


def unknown_id(level: str, id: object, ids: Any) -> str:
    return f"{level} has no value '{id}'. {suggest(id, ids)}"


def _is_id(value: LevelValue, other: Any) -> bool:
    if type(other) is str and other in value.siblings:
        return value.id == other
    if other is None:
        return False
    if type(other) is LevelValue:
        return str.__eq__(value, other)
    id = str(other).lower() if isinstance(other, bool) else str(other)
    if id not in value.siblings:
        raise EvaluationError(unknown_id(value.level, id, value.siblings))
    return value == id


def _refuse_mismatch(value: Any, other: Any) -> None:
    if type(value) is str:
        if (type(other) in NUMBERS and NUMBER.fullmatch(value)) or (
            type(other) is bool and value.lower() in _BOOLEAN_WORDS
        ):
            raise EvaluationError(f"{describe(value)} never equals {describe(other)}. {MIXED_COLUMN}")
        if type(other) in NUMBERS and _DATE.match(value):
            advice = "A spreadsheet may have saved a date as a number. Write it as 2026-03-14"
            raise EvaluationError(f"{describe(value)} never equals {describe(other)}. {advice}")
    elif type(value) is Row and other is not None:
        raise EvaluationError(
            f"{describe(value)} never equals {describe(other)}. Compare a column, such as .{value.table.key}"
        )


def equal(left: Any, right: Any) -> bool:
    if type(left) is LevelValue:
        return _is_id(left, right)
    if type(right) is LevelValue:
        return _is_id(right, left)
    if type(left) is not type(right):
        _refuse_mismatch(left, right)
        _refuse_mismatch(right, left)
    return bool(left == right)


def is_in(value: Any, container: Any) -> bool:
    if isinstance(container, list | tuple):
        spend(len(container))
        matches = [equal(value, item) for item in container]  # all of them, so that a wrong id is never missed
        return any(matches)
    if isinstance(container, Table) and isinstance(value, Row):
        return value.table is container
    if isinstance(container, Record | Table | dict):
        keys = container if isinstance(container, dict) else container.read_keys()
        return find_key(keys, value) in keys
    if isinstance(container, range) and type(value) in NUMBERS:
        return value == int(value) and int(value) in container
    if isinstance(container, str) and isinstance(value, str):
        return value in container
    raise EvaluationError(f"cannot look for {describe(value)} in {describe(container)}")


def _ordering(compare: Comparison) -> Comparison:
    def apply(left: Any, right: Any) -> bool:
        if type(left) in NUMBERS and type(right) in NUMBERS:
            return compare(left, right)
        if type(left) is type(right) is str:
            check_texts(left, right, compare)
            return compare(left, right)
        raise refusal(left, right, MIXED_COLUMN if str in (type(left), type(right)) else "")

    return apply


COMPARISONS: dict[str, Comparison] = {
    "eq": equal,
    "ne": lambda left, right: not equal(left, right),
    "lt": _ordering(operator.lt),
    "lteq": _ordering(operator.le),
    "gt": _ordering(operator.gt),
    "gteq": _ordering(operator.ge),
    "in": is_in,
    "notin": lambda value, container: not is_in(value, container),
}

TESTS_THAT_COMPARE = {
    name: comparison
    for comparison, names in {
        "eq": "eq equalto ==",
        "ne": "ne !=",
        "lt": "lt lessthan <",
        "lteq": "le <=",
        "gt": "gt greaterthan >",
        "gteq": "ge >=",
        "in": "in",
    }.items()
    for name in names.split()
}
"""Jinja's tests that are a comparison by another name."""
