"""Checks that an expression's names, keys and ids exist, without running it."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any

from casegrid.errors import Problem, closest, suggest
from casegrid.taxonomy.expressions.comparison import unknown_id
from casegrid.taxonomy.expressions.expression import Expression
from casegrid.taxonomy.expressions.references import Path
from casegrid.taxonomy.expressions.values import LevelValue, Record, Table, find_key
from casegrid.taxonomy.source import id_text


@dataclass(frozen=True)
class AnyOf:
    """A name that holds one of `values`: a level, or a given with choices."""

    values: Collection[Any]


@dataclass(frozen=True)
class RowOf:
    table: Table


@dataclass(frozen=True)
class TooEarly:
    """A name that is defined further down than the expression may see."""


Symbols = Mapping[str, Any]
"""What is known of each name: one of the classes above, a fact's own value, or None for nothing."""


def _keys(symbol: Any) -> Collection[Any] | None:
    if isinstance(symbol, Record):
        return symbol.data
    if isinstance(symbol, Table):
        return symbol.rows
    if isinstance(symbol, RowOf):
        return symbol.table.columns
    if isinstance(symbol, AnyOf):
        if all(isinstance(value, LevelValue) for value in symbol.values):
            return {*(key for value in symbol.values for key in value.attributes.data), *LevelValue.BUILT_IN}
        if all(isinstance(value, dict) for value in symbol.values):
            return {key for value in symbol.values for key in value}
    return None


def _missing_key(path: Path, symbol: Any) -> tuple[Path, str] | None:
    for depth, key in enumerate(path[1:], 1):
        keys = _keys(symbol)
        if keys is None:
            break
        if (key := find_key(keys, key)) not in keys:
            owner = ".".join(map(str, path[:depth]))
            return path[: depth + 1], f"{owner} has no '{key}'. {suggest(key, sorted(map(str, keys)))}"
        if isinstance(symbol, Table):
            symbol = RowOf(symbol)
        else:
            symbol = symbol.data[key] if isinstance(symbol, Record) else None
    return None


def _unknown(path: Path, symbols: Symbols) -> tuple[Path, str] | None:
    name = path[0]
    if name not in symbols:
        inside = (f"{owner}.{name}" for owner, symbol in symbols.items() if name in (_keys(symbol) or ()))
        likely = None if closest(name, symbols, 0.8) else next(inside, None)
        advice = f"Did you mean '{likely}'?" if likely else suggest(name, symbols)
        if any(isinstance(symbol, AnyOf) and name in symbol.values for symbol in symbols.values()):
            advice = f'Did you mean "{name}", in quotes?'
        return path[:1], f"unknown name '{name}'. {advice}"
    if isinstance(symbols[name], TooEarly):
        return path[:1], f"'{name}' is used before it is defined. Move it above this line."
    return _missing_key(path, symbols[name])


def _never_equal(expression: Expression, path: Path, literal: Any, symbol: Any) -> Problem | None:
    if isinstance(symbol, AnyOf) and all(isinstance(value, LevelValue) for value in symbol.values):
        if path[1:] in ((), ("id",)):
            if id_text(literal) in symbol.values:
                return None
            return Problem(expression.place, unknown_id(path[0], literal, symbol.values))
        values = [value.attributes.data.get(path[1]) for value in symbol.values]
        if len(path) > 2 or path[1] in LevelValue.BUILT_IN:
            return None
    elif isinstance(symbol, AnyOf) and len(path) == 1:
        values = list(symbol.values)
    elif isinstance(symbol, RowOf) and len(path) == 2:
        values = [row.data.get(path[1]) for row in symbol.table.rows.values()]
    else:
        return None
    if not isinstance(literal, str) or literal in values:
        return None
    texts = dict.fromkeys(value for value in values if isinstance(value, str))
    message = f"{'.'.join(map(str, path))} is never '{literal}'. {suggest(literal, texts)}"
    # A rule may name a value that the data lacks today. A near miss is a slip, and would change the truth.
    swapped = any(sorted(text.casefold()) == sorted(literal.casefold()) for text in islice(texts, 2000))
    slip = not any(map(str.isdigit, literal)) and (swapped or closest(literal, islice(texts, 2000), 0.88))
    return Problem(expression.place, message, "error" if slip else "warning")


def unknown_references(expression: Expression, symbols: Symbols) -> Iterator[tuple[object, Problem]]:
    """Each problem, with the name, key or id that is at fault."""
    references = expression.references
    for path in references.paths:
        if found := _unknown(path, symbols):
            wrong, message = found
            if not any(guard[: len(wrong)] == wrong for guard in references.guarded):
                yield wrong[-1], Problem(expression.place, message)
    for path, literal in references.compared:
        if not _unknown(path, symbols) and (problem := _never_equal(expression, path, literal, symbols[path[0]])):
            yield literal, problem
