"""The filters, tests and methods that expressions may call. Nothing else can be called."""

from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal
from functools import partial, reduce
from typing import Any

from jinja2 import Environment, StrictUndefined, Undefined
from jinja2.filters import FILTERS as JINJA_FILTERS
from jinja2.runtime import Context
from jinja2.tests import TESTS as JINJA_TESTS

from casegrid.taxonomy.expressions import arithmetic, printing, sorting, text
from casegrid.taxonomy.expressions.comparison import COMPARISONS, TESTS_THAT_COMPARE, truthy
from casegrid.taxonomy.expressions.meter import EvaluationError, check_length, spend
from casegrid.taxonomy.expressions.values import (
    NUMBERS,
    NothingError,
    Row,
    Table,
    UndefinedError,
    bounded,
    describe,
    member,
)

Function = Callable[..., Any]


class _DataEnvironment(Environment):
    """What Jinja's own filters use to look up `attribute=` and to call other filters and tests."""

    def getitem(self, obj: Any, argument: Any) -> Any:
        try:
            return member(obj, argument)
        except UndefinedError as error:
            return self.undefined(hint=str(error))


ENVIRONMENT = _DataEnvironment(undefined=StrictUndefined)
_CONTEXT = Context(ENVIRONMENT, {}, None, {})


def _from_jinja(name: str) -> Function:
    function: Function = JINJA_FILTERS[name]
    wants = getattr(function, "jinja_pass_arg", None)
    if wants is None:
        return function
    first = {"context": _CONTEXT, "eval_context": _CONTEXT.eval_ctx, "environment": ENVIRONMENT}
    return partial(function, first[wants.name])


def _metered(function: Function) -> Function:
    def call(value: Any, *args: Any, **kwargs: Any) -> Any:
        if isinstance(value, str):
            spend(len(value) // 10)
        elif hasattr(value, "__len__"):
            spend(len(value))
        result = function(value, *args, **kwargs)
        if hasattr(type(result), "__next__"):
            return list(result)
        if isinstance(result, Undefined):
            raise NothingError(result._undefined_message)
        return result

    return call


def _on_text(name: str) -> Function:
    function = _from_jinja(name)

    def call(value: Any, *args: Any, **kwargs: Any) -> Any:
        result = function(printing.show(value), *args, **kwargs)
        check_length(len(str(result)))
        return result

    return call


def _selecting(name: str, test_position: int) -> Function:
    function = _from_jinja(name)
    return lambda items, *args: function(items, *args, *(["truthy"] if len(args) == test_position else []))


def _dividing(name: str) -> Function:
    function = _from_jinja(name)

    def call(items: Any, count: int, fill_with: Any = None) -> Any:
        spend(abs(count))
        return bounded(list(function(items, count, fill_with)))

    return call


def _default(value: Any, default_value: Any = "", boolean: bool = False) -> Any:
    """Unlike Jinja's, it also stands in for none, which is what an empty cell holds."""
    return default_value if value is None or isinstance(value, Undefined) or (boolean and not value) else value


def _map(items: Any, *args: Any, **kwargs: Any) -> Any:
    if args:
        return _JINJA_MAP(items, *args, **kwargs)
    if kwargs.keys() == {"attribute"}:
        return sorting.pick(items, kwargs["attribute"])
    return [_default(value, kwargs.get("default")) for value in _JINJA_MAP(items, **kwargs)]


def _sum(items: Iterable[Any], attribute: str | None = None, start: Any = 0) -> Any:
    return reduce(arithmetic.add, sorting.pick(items, attribute), start)


def _quantifier(combine: Callable[[Iterable[bool]], bool]) -> Function:
    def call(items: Any, attribute: str | None = None) -> bool:
        if isinstance(items, str | Mapping):
            raise EvaluationError(f"{combine.__name__} takes a list, not {describe(items)}")
        return combine(map(truthy, sorting.pick(items, attribute)))

    return call


def _join(items: Iterable[Any], d: str = "", attribute: str | None = None) -> str:
    return printing.join(sorting.pick(items, attribute), printing.show(d))


def _to_number(value: Any, default: Any = None) -> Any:
    try:
        return arithmetic.decimal(value) if isinstance(value, str) else arithmetic.add(0, value)
    except EvaluationError:
        if default is None:  # Jinja would give 0, and so a wrong answer
            raise
        return default


def _get(owner: Any, key: Any, default: Any = None) -> Any:
    try:
        value = member(owner, key)
    except UndefinedError:
        return default
    return default if value is None and type(owner) is Row else value


def make_dict(pairs: Any = (), /, **named: Any) -> dict[Any, Any]:
    made: dict[Any, Any] = bounded(dict(pairs, **named))
    return made


def make_range(*bounds: Any) -> range:
    numbers = range(*bounds)
    spend(len(numbers))
    return numbers


def make_pairs(first: Any, second: Any, /) -> list[list[Any]]:
    """Unlike Python's `zip`, it refuses lists of two lengths, since the items left over would be lost in silence."""
    left, right = list(first), list(second)
    spend(len(left) + len(right))
    if len(left) != len(right):
        raise EvaluationError(f"zip takes lists of one length, but these have {len(left)} and {len(right)} items")
    pairs: list[list[Any]] = bounded([list(pair) for pair in zip(left, right, strict=True)])
    return pairs


_JINJA_MAP = _from_jinja("map")
_AS_IN_JINJA = "count first groupby items last length list reverse unique"
_FILTERS: dict[str, Function] = {
    **{name: _from_jinja(name) for name in _AS_IN_JINJA.split()},
    **{name: _on_text(name) for name in ("capitalize", "lower", "title", "trim", "truncate", "upper", "urlencode")},
    **{name: _dividing(name) for name in ("batch", "slice")},
    **{name: _selecting(name, 0) for name in ("select", "reject")},
    **{name: _selecting(name, 1) for name in ("selectattr", "rejectattr")},
    "abs": arithmetic.absolute,
    "all": _quantifier(all),
    "any": _quantifier(any),
    "center": text.center,
    "d": _default,
    "default": _default,
    "dictsort": sorting.dictsort,
    "float": _to_number,
    "format": printing.percent_format,
    "indent": text.indent,
    "int": lambda value, default=None: int(_to_number(value, default)),
    "join": _join,
    "listing": printing.listing,
    "map": _map,
    "max": sorting.greatest,
    "min": sorting.least,
    "money": printing.money,
    "plural": printing.plural,
    "replace": printing.replace,
    "round": arithmetic.round_half_up,
    "safe": lambda value: value,
    "sort": sorting.sort,
    "string": printing.show,
    "sum": _sum,
    "tojson": text.to_json,
    "wordcount": _on_text("wordcount"),
    "wordwrap": text.wordwrap,
}
FILTERS = {name: _metered(function) for name, function in _FILTERS.items()}

FUNCTIONS: dict[str, Function] = {"dict": make_dict, "range": make_range, "zip": make_pairs}

_TESTS_AS_IN_JINJA = (
    "boolean defined false integer iterable lower mapping none sameas sequence string true undefined upper"
)
TESTS: dict[str, Any] = {
    **{name: JINJA_TESTS[name] for name in _TESTS_AS_IN_JINJA.split()},
    **{name: COMPARISONS[comparison] for name, comparison in TESTS_THAT_COMPARE.items()},
    "divisibleby": lambda value, by: arithmetic.remainder(value, by) == 0,
    "even": lambda value: arithmetic.remainder(value, 2) == 0,
    "float": lambda value: isinstance(value, Decimal),
    "number": lambda value: type(value) in NUMBERS,
    "odd": lambda value: arithmetic.remainder(value, 2) == 1,
    "truthy": truthy,
}
ENVIRONMENT.filters, ENVIRONMENT.tests = dict(FILTERS), dict(TESTS)

_METHODS: dict[type, dict[str, Any]] = {
    str: text.TEXT_METHODS,
    list: {"count": list.count, "index": list.index},
    Mapping: {
        "get": _get,
        "items": lambda owner: [[key, owner[key]] for key in owner],
        "keys": list,
        "values": lambda owner: [owner[key] for key in owner],
    },
    Table: {
        "get": _get,
        "items": lambda table: [[row.key, row] for row in table],
        "keys": lambda table: list(table.read_keys()),
        "values": list,
    },
}
METHOD_NAMES = sorted({name for methods in _METHODS.values() for name in methods})


def call_method(name: str, owner: Any, *args: Any, **kwargs: Any) -> Any:
    for kind, methods in _METHODS.items():
        if isinstance(owner, kind) and name in methods:
            if name == "get":
                return _get(owner, *args, **kwargs)
            return _metered(methods[name])(owner, *args, **kwargs)
    raise EvaluationError(f"{describe(owner)} has no method '{name}'")
