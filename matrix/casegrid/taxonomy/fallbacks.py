"""Slips that a fallback would hide: what `default`, `get` or `is defined` looks for, and can never find."""

from collections.abc import Collection, Iterator
from itertools import islice
from typing import Any

from jinja2 import nodes

from casegrid.errors import Problem, closest, suggest
from casegrid.taxonomy.expressions.expression import Expression
from casegrid.taxonomy.expressions.references import GUARDS, path_of
from casegrid.taxonomy.expressions.values import Record, find_key
from casegrid.taxonomy.source import id_text
from casegrid.taxonomy.symbols import AnyOf, RowOf, Symbols, keys_of, symbol_of, table_behind

Found = Iterator[tuple[object, Problem]]

_COMPARED = 2000  # of the choices, with a word that may be a slip
_CATCH_ALL = frozenset({"default", "other", "others", "else", "any", "all", "fallback", "standard", "*"})


def _one_slip_apart(word: str, other: str) -> bool:
    """A letter dropped, added or swapped. A changed letter or digit is how real names differ: `fee_a`, `fee_b`."""
    short, long = sorted((text.casefold().replace("-", "_").replace(" ", "_") for text in (word, other)), key=len)
    if short == long:
        return True
    if len(long) < 3 or len(long) - len(short) > 1:
        return False
    at = next((at for at, letter in enumerate(short) if letter != long[at]), len(short))
    if long[at].isdigit():
        return False
    if len(short) < len(long):
        return short[at:] == long[at + 1 :]
    return short[at : at + 2] == long[at : at + 2][::-1] and short[at + 2 :] == long[at + 2 :]


def _slip_for(word: object, choices: Collection[Any]) -> str | None:
    return next((str(c) for c in islice(choices, _COMPARED) if _one_slip_apart(str(word), str(c))), None)


def never_found(expression: Expression, lack: str, key: object, choices: Collection[Any]) -> Problem:
    """A rule may allow for data that is absent today. A near miss is a slip, and would change the truth."""
    meant = _slip_for(key, choices)
    if meant and not any(meant in path for path in expression.references.paths):
        return Problem(expression.place, f"{lack}, so the fallback always applies. Did you mean '{meant}'?")
    advice = suggest(key, sorted(map(str, choices)))
    return Problem(expression.place, f"{lack}, so the fallback always applies. {advice}", "warning")


def _name(node: nodes.Node, otherwise: str) -> str:
    return ".".join(map(str, path_of(node) or [otherwise]))


def _lookups(node: nodes.Node) -> Iterator[tuple[nodes.Node, nodes.Node]]:
    """The mapping and the key of each look-up at `node` that does not fail if the key is absent."""
    match node:
        case nodes.Call(node=nodes.Getattr(node=owner, attr="get"), args=[key, *_]):
            yield owner, key
        case nodes.Compare(expr=key, ops=[nodes.Operand(op="in" | "notin", expr=owner)]):
            if not isinstance(key, nodes.Const):
                yield owner, key
        case nodes.Filter(name=name, node=part) | nodes.Test(name=name, node=part) if name in GUARDS:
            while isinstance(part, nodes.Getattr | nodes.Getitem) and not path_of(part):  # `names` checks paths
                yield part.node, nodes.Const(part.attr) if isinstance(part, nodes.Getattr) else part.arg
                part = part.node


def _stray_keys(expression: Expression, owner: nodes.Node, key: nodes.Node, symbols: Symbols) -> Found:
    """The keys of a mapping that `key` never holds, while some value that it does hold has no entry."""
    mapping, subject = symbol_of(owner, symbols), symbol_of(key, symbols)
    if isinstance(owner, nodes.Dict) and all(isinstance(pair.key, nodes.Const) for pair in owner.items):
        keys: Collection[Any] | None = [pair.key.as_const() for pair in owner.items]
    else:
        keys = keys_of(mapping) if isinstance(mapping, Record) or table_behind(mapping) is not None else None
    if isinstance(subject, AnyOf):
        held = list(subject.values)
    elif isinstance(key, nodes.Getattr) and isinstance(row := symbol_of(key.node, symbols), RowOf):
        held = [each.data.get(key.attr) for each in row.table.rows.values()]
    else:
        return
    if not keys or len(keys) > _COMPARED:
        return
    values = dict.fromkeys(str(id_text(value)) for value in held if isinstance(value, str | int))
    spelt = dict.fromkeys(str(id_text(each)) for each in keys)
    lacking = [value for value in values if value not in spelt]
    by_level = isinstance(subject, AnyOf) and subject.is_level and table_behind(mapping) is None
    for stray in islice((each for each in spelt if lacking and each not in values), 50):
        meant = _slip_for(stray, lacking)
        near = isinstance(subject, AnyOf) and stray.isalpha() and closest(stray, lacking[:_COMPARED], 0.8)
        if meant or near or (by_level and stray not in _CATCH_ALL):
            message = (
                f"{_name(owner, 'the mapping')} has the key '{stray}', but {_name(key, 'what is looked up')} is never "
                f"'{stray}'. {suggest(stray, [meant] if meant else lacking)}"
            )
            yield stray, Problem(expression.place, message, "error" if meant else "warning")


def hidden_slips(expression: Expression, symbols: Symbols) -> Found:
    """Each problem, with the key that is at fault."""
    for node in expression.references.lookups:
        for owner, key in _lookups(node):
            if not isinstance(key, nodes.Const):
                yield from _stray_keys(expression, owner, key, symbols)
            elif (keys := keys_of(symbol_of(owner, symbols))) and find_key(keys, key.value) not in keys:
                lack = f"{_name(owner, 'what is looked in')} has no '{key.value}'"
                yield key.value, never_found(expression, lack, key.value, keys)
