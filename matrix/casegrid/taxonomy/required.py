"""What a reply must, or must not, hold. A value that no reply could be checked against is an error."""

from collections.abc import Iterator
from typing import Any

from jinja2 import nodes

from casegrid.errors import Problem, shorten
from casegrid.taxonomy.expressions.expression import Expression, RuleError, Scope, render
from casegrid.taxonomy.expressions.printing import show
from casegrid.taxonomy.model import expressions_in

_MAPPING = "a reply cannot be searched for a whole row or mapping. Give one value, or a list of which any one will do."


def _flat(value: Any) -> Iterator[Any]:
    if isinstance(value, list):
        for item in value:
            yield from _flat(item)
    else:
        yield value


def _filled(value: Any) -> list[Any]:
    return [item for item in _flat(value) if item is not None and not (isinstance(item, str) and not item.strip())]


def literal_fault(template: Any) -> str | None:
    """What is wrong with a `must_include` value as it is written, whatever the case."""
    if template is not None and not _filled(template):
        return "this is empty, so no reply can be checked against it. Give a value, or null to leave it to a judge."
    return _MAPPING if any(isinstance(item, dict) for item in _flat(template)) else None


def _chooses_none(owner: Expression, node: nodes.Node, scope: Scope) -> bool:
    """Whether `node`, which gave none, got it from a `none` that the rule spells out."""
    match node:
        case nodes.Const(value=None):
            return True
        case nodes.Name(name=name) if name in scope.lets:
            return _chooses_none(scope.lets[name], scope.lets[name].tree, scope)
        case nodes.CondExpr(test=test, expr1=then, expr2=otherwise):
            taken = then if owner.part(test).holds(scope) else otherwise
            return taken is not None and _chooses_none(owner, taken, scope)
        case (
            nodes.Or(right=last)
            | nodes.Filter(name="default" | "d", args=[last, *_])
            | nodes.Call(node=nodes.Getattr(attr="get"), args=[_, last])
        ):
            return _chooses_none(owner, last, scope)
        case nodes.Getitem(node=nodes.Dict(items=pairs), arg=key):
            wanted = owner.part(key)(scope)
            return any(owner.part(p.key)(scope) == wanted and _chooses_none(owner, p.value, scope) for p in pairs)
    return False


def required_fact(template: Any, scope: Scope) -> Any:
    """A `must_include` value: one value, a list of which any one will do, or None for a judge. Raises `RuleError`."""
    value = render(template, scope)
    if type(value) in (int, float) or (type(value) is str and value.strip()):
        return value
    source = next(expressions_in(template), None)
    filled = _filled(value)
    if source and any(isinstance(item, dict) for item in filled):
        raise RuleError(Problem(source.place, _MAPPING))
    if source and not filled and not (value is None and _chooses_none(source, source.tree, scope)):
        found = "an empty value" if value is None else "an empty list" if isinstance(value, list) else "empty text"
        message = (
            f"'{shorten(source.source)}' gives {found}, so no reply can be checked against it. Fill in the data, "
            "give a fallback with | default(...), or put this case in an outcome of its own. "
            'To leave it to a judge, choose none: "{{ value | default(none) }}".'
        )
        raise RuleError(Problem(source.place, message))
    return filled if isinstance(value, list) else value


def _each_shown(value: Any) -> list[str]:
    return [text for item in _flat(value) if (text := show(item).strip())]


def texts(expression: Expression, scope: Scope) -> list[str]:
    """An entry of `route` or `must_not_include`: a list gives one text for each item, and empty text gives none."""
    found: list[str] = expression(scope, _each_shown)
    return found
