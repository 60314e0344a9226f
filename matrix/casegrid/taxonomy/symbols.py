"""What is known of a name, or of a piece of an expression, before any rule runs."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from jinja2 import nodes

from casegrid.taxonomy.expressions.values import LevelValue, Record, Table, find_key


@dataclass(frozen=True)
class AnyOf:
    """A name that holds one of `values`: a level, or a given with choices."""

    values: Collection[Any]

    @property
    def is_level(self) -> bool:
        return all(isinstance(value, LevelValue) for value in self.values)


@dataclass(frozen=True)
class RowOf:
    table: Table


@dataclass(frozen=True)
class RowsOf:
    """A list of some of a table's rows."""

    table: Table


@dataclass(frozen=True)
class TooEarly:
    """A name that is defined further down than the expression may see."""


Symbols = Mapping[str, Any]
"""What is known of each name: one of the classes above, a fact's own value, or None for nothing."""

_KEEP_ROWS = frozenset({"list", "reject", "rejectattr", "reverse", "select", "selectattr", "sort", "unique"})
_PICK_A_ROW = frozenset({"first", "last", "max", "min"})


def keys_of(symbol: Any) -> Collection[Any] | None:
    """Every key that `symbol` can have, if that is known."""
    if isinstance(symbol, Record):
        return symbol.data
    if isinstance(symbol, Table):
        return symbol.rows
    if isinstance(symbol, RowOf):
        return symbol.table.columns
    if isinstance(symbol, AnyOf):
        if symbol.is_level:
            return {*(key for value in symbol.values for key in value.attributes.data), *LevelValue.BUILT_IN}
        if all(isinstance(value, dict) for value in symbol.values):
            return {key for value in symbol.values for key in value}
        if all(isinstance(value, Record) for value in symbol.values):
            return {key for value in symbol.values for key in value.data}
    return None


def inside(symbol: Any, key: Any) -> Any:
    """What is known of `symbol[key]`."""
    if isinstance(symbol, Table):
        return RowOf(symbol)
    if isinstance(symbol, Record):
        return symbol.data.get(find_key(symbol.data, key))
    if isinstance(symbol, RowsOf):
        return RowOf(symbol.table) if type(key) is int else None
    if isinstance(symbol, AnyOf) and keys_of(symbol):
        if symbol.is_level and key in LevelValue.BUILT_IN:
            return AnyOf([value.id for value in symbol.values]) if key == "id" else None
        owners = [value.attributes if isinstance(value, LevelValue) else value for value in symbol.values]
        found = [data[key] for owner in owners if key in (data := owner.data if isinstance(owner, Record) else owner)]
        return AnyOf(found) if found else None
    return None


def table_behind(symbol: Any) -> Table | None:
    """The table whose rows `symbol` lists."""
    return symbol if isinstance(symbol, Table) else symbol.table if isinstance(symbol, RowsOf) else None


def symbol_of(node: nodes.Node | None, symbols: Symbols) -> Any:
    """What is known of the value of `node`, or None."""
    match node:
        case nodes.Name(name=name):
            return symbols.get(name)
        case nodes.Getattr(node=owner, attr=key) | nodes.Getitem(node=owner, arg=nodes.Const(value=key)):
            return inside(symbol_of(owner, symbols), key)
        case nodes.Getitem(node=owner, arg=key):
            symbol = symbol_of(owner, symbols)
            if isinstance(key, nodes.Slice):
                return symbol if isinstance(symbol, RowsOf) else None
            if isinstance(symbol, Record) and symbol.data:
                return AnyOf(list(symbol.data.values()))
            return RowOf(table) if (table := table_behind(symbol)) is not None else None
        case nodes.Filter(node=rows, name=name) if (table := table_behind(symbol_of(rows, symbols))) is not None:
            return RowsOf(table) if name in _KEEP_ROWS else RowOf(table) if name in _PICK_A_ROW else None
    return None
