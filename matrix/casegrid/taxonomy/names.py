"""Checks that an expression's names, keys and ids exist, without running it."""

from collections.abc import Collection
from itertools import islice
from typing import Any

from jinja2 import nodes

from casegrid.errors import Problem, closest, suggest
from casegrid.taxonomy.expressions.comparison import TESTS_THAT_COMPARE, unknown_id
from casegrid.taxonomy.expressions.expression import Expression
from casegrid.taxonomy.expressions.references import Path
from casegrid.taxonomy.expressions.values import LevelValue, Table, find_key
from casegrid.taxonomy.fallbacks import Found, hidden_slips, never_found
from casegrid.taxonomy.source import id_text
from casegrid.taxonomy.symbols import AnyOf, RowOf, Symbols, TooEarly, inside, keys_of, symbol_of, table_behind


def _missing_key(path: Path, symbol: Any) -> tuple[Path, Collection[Any]] | None:
    """`path` as far as its first key that does not exist, and the keys that do."""
    for depth, key in enumerate(path[1:], 1):
        keys = keys_of(symbol)
        if keys is not None and (key := find_key(keys, key)) not in keys:
            return path[: depth + 1], keys
        symbol = inside(symbol, key)
    return None


def _lack(path: Path) -> str:
    return f"{'.'.join(map(str, path[:-1]))} has no '{path[-1]}'" if path[1:] else f"unknown name '{path[0]}'"


def _unknown(path: Path, symbols: Symbols) -> tuple[Path, str] | None:
    name = path[0]
    if name not in symbols:
        within = (f"{owner}.{name}" for owner, symbol in symbols.items() if name in (keys_of(symbol) or ()))
        likely = None if closest(name, symbols, 0.8) else next(within, None)
        advice = f"Did you mean '{likely}'?" if likely else suggest(name, symbols)
        if any(isinstance(symbol, AnyOf) and name in symbol.values for symbol in symbols.values()):
            advice = f'Did you mean "{name}", in quotes?'
        return path[:1], f"unknown name '{name}'. {advice}"
    if isinstance(symbols[name], TooEarly):
        return path[:1], f"'{name}' is used before it is defined. Move it above this line."
    if missing := _missing_key(path, symbols[name]):
        wrong, keys = missing
        return wrong, f"{_lack(wrong)}. {suggest(wrong[-1], sorted(map(str, keys)))}"
    return None


def _never_equal(expression: Expression, path: Path, literal: Any, symbol: Any) -> Problem | None:
    if isinstance(symbol, AnyOf) and symbol.is_level:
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


def _unknown_columns(expression: Expression, node: nodes.Filter, table: Table) -> Found:
    """The column that a filter names in quotes, as in `catalog | selectattr("size", "eq", "L")`."""
    named = {str(keyword.key): keyword.value for keyword in node.kwargs}
    positional = node.args if node.name in ("selectattr", "rejectattr", "groupby", "sum") else []
    attribute, *rest = positional or [named.get("attribute", node)]
    if not isinstance(attribute, nodes.Const):
        return
    test = rest[0].value if rest and isinstance(rest[0], nodes.Const) else None
    for dotted in str(attribute.value).split(",") if node.name == "sort" else [str(attribute.value)]:
        path = (table.name, *dotted.split("."))
        if path[1] not in table.columns:
            if test in ("defined", "undefined") or "default" in named:
                yield path[1], never_found(expression, _lack(path[:2]), path[1], table.columns)
            else:
                yield path[1], Problem(expression.place, f"{_lack(path[:2])}. {suggest(path[1], table.columns)}")
        elif len(rest) == 2 and TESTS_THAT_COMPARE.get(str(test)) in ("eq", "ne", "in"):
            listed = rest[1].items if isinstance(rest[1], nodes.List | nodes.Tuple) else []
            literals = [each.value for each in (listed if test == "in" else rest[1:]) if isinstance(each, nodes.Const)]
            for literal in literals:
                if problem := _never_equal(expression, path, literal, RowOf(table)):
                    yield literal, problem


def unknown_references(expression: Expression, symbols: Symbols, elsewhere: Collection[str]) -> Found:
    """Each problem, with the name, key or id that is at fault. `elsewhere` holds the names of other scenarios."""
    references = expression.references
    for path in references.paths:
        if found := _unknown(path, symbols):
            wrong, message = found
            if not any(guard[: len(wrong)] == wrong for guard in references.guarded):
                yield wrong[-1], Problem(expression.place, message)
            elif missing := _missing_key(path, symbols.get(path[0])):
                yield wrong[-1], never_found(expression, _lack(wrong), wrong[-1], missing[1])
            elif path[0] not in symbols and path[0] not in elsewhere:
                yield wrong[-1], never_found(expression, _lack(wrong), wrong[-1], symbols)
    for path, literal in references.compared:
        if not _unknown(path, symbols) and (problem := _never_equal(expression, path, literal, symbols[path[0]])):
            yield literal, problem
    if references.bound:
        symbols = {name: symbol for name, symbol in symbols.items() if name not in references.bound}
    for node in references.lookups:
        if isinstance(node, nodes.Filter) and (table := table_behind(symbol_of(node.node, symbols))) is not None:
            yield from _unknown_columns(expression, node, table)
    yield from hidden_slips(expression, symbols)
