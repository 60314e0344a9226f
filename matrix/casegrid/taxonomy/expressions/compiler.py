"""A Jinja syntax tree as nested Python closures.

Jinja's own compiler is not used for rules. Closures are several times quicker to build and to run, any part
of a rule can be run alone, and only what is listed here exists, so there is no sandbox to climb out of.
"""

from collections.abc import Callable, Sequence
from functools import partial
from operator import itemgetter
from typing import Any

from jinja2 import nodes

from casegrid.errors import suggest
from casegrid.taxonomy.expressions import arithmetic
from casegrid.taxonomy.expressions.comparison import COMPARISONS, truthy
from casegrid.taxonomy.expressions.functions import FILTERS, FUNCTIONS, METHOD_NAMES, TESTS, call_method, make_dict
from casegrid.taxonomy.expressions.meter import EvaluationError, check_length, spend
from casegrid.taxonomy.expressions.printing import percent_format, show
from casegrid.taxonomy.expressions.values import Namespace, UndefinedError, bounded, describe, member

Names = dict[str, Any]
Closure = Callable[[Names], Any]


def _modulo(left: Any, right: Any) -> Any:
    if isinstance(left, str):
        return percent_format(left, *(right if isinstance(right, list) else [right]))
    return arithmetic.remainder(left, right)


OPERATORS: dict[str, arithmetic.Operator] = {
    "+": arithmetic.add,
    "-": arithmetic.subtract,
    "*": arithmetic.multiply,
    "/": arithmetic.divide,
    "//": arithmetic.floor_divide,
    "%": _modulo,
    "**": arithmetic.power,
}


class _Locals(Names):
    """Names that `set` and `for` bind, over the names outside."""

    def __init__(self, outer: Names) -> None:
        self.outer = outer

    def __missing__(self, name: str) -> Any:
        return self.outer[name]


def _change(owner: Any, key: str, value: Any) -> None:
    if type(owner) is not Namespace:
        raise EvaluationError(f"set can change only a namespace(), not {describe(owner)}")
    owner.data[key] = value


class Compiler:
    """Builds the closure for a node. Raises `EvaluationError` for what the language leaves out."""

    def compile(self, node: nodes.Node) -> Closure:
        build = getattr(self, f"_{type(node).__name__.lower()}", None)
        if build is None and isinstance(node, nodes.BinExpr):
            return self._apply(OPERATORS[node.operator], [node.left, node.right])
        if build is None:
            raise EvaluationError("only the tags if, for, set and with can be used here")
        closure: Closure = build(node)
        return closure

    def compared(self, node: nodes.Node) -> Closure:
        """The closure for one side of a comparison."""
        return self.compile(node)

    def _apply(self, function: Callable[..., Any], args: Sequence[nodes.Node], kwargs: Sequence[Any] = ()) -> Closure:
        parts = [self.compile(arg) for arg in args]
        named = {keyword.key: self.compile(keyword.value) for keyword in kwargs}
        if not all(isinstance(keyword.value, nodes.Const) for keyword in kwargs):
            return lambda names: function(
                *[part(names) for part in parts], **{key: part(names) for key, part in named.items()}
            )
        if named:
            function = partial(function, **{key: part({}) for key, part in named.items()})
        match parts:  # the usual shapes, without building a list for each call
            case [only]:
                return lambda names: function(only(names))
            case [first, second]:
                return lambda names: function(first(names), second(names))
        return lambda names: function(*[part(names) for part in parts])

    def _holds(self, node: nodes.Node) -> Closure:
        """The closure for a node that is used as a condition."""
        value = self.compile(node)
        return value if isinstance(node, nodes.Compare | nodes.Not) else lambda names: truthy(value(names))

    def _const(self, node: nodes.Const) -> Closure:
        value = node.value
        return lambda _: value

    def _name(self, node: nodes.Name) -> Closure:
        return itemgetter(node.name)

    def _list(self, node: nodes.List | nodes.Tuple) -> Closure:
        constants = [item for item in node.items if isinstance(item, nodes.Const)]
        if len(constants) == len(node.items):
            return self._const(nodes.Const([item.value for item in constants]))
        return self._apply(lambda *items: bounded(list(items)), node.items)

    _tuple = _list

    def _dict(self, node: nodes.Dict) -> Closure:
        pairs = [(self.compile(pair.key), self.compile(pair.value)) for pair in node.items]
        return lambda names: bounded({key(names): value(names) for key, value in pairs})

    def _getattr(self, node: nodes.Getattr) -> Closure:
        owner, key = self.compile(node.node), node.attr
        return lambda names: member(owner(names), key)

    def _getitem(self, node: nodes.Getitem) -> Closure:
        return self._apply(member, [node.node, node.arg])

    def _slice(self, node: nodes.Slice) -> Closure:
        return self._apply(slice, [part or nodes.Const(None) for part in (node.start, node.stop, node.step)])

    def _mul(self, node: nodes.Mul) -> Closure:
        for factor, other in ((node.right, node.left), (node.left, node.right)):
            if isinstance(factor, nodes.Const) and type(factor.value) is int and factor.value == 100:
                value = self.compile(other)
                return lambda names: arithmetic.hundredfold(value(names))
        return self._apply(arithmetic.multiply, [node.left, node.right])

    def _neg(self, node: nodes.Neg) -> Closure:
        return self._apply(arithmetic.subtract, [nodes.Const(0), node.node])

    def _pos(self, node: nodes.Pos) -> Closure:
        return self._apply(arithmetic.add, [nodes.Const(0), node.node])

    def _not(self, node: nodes.Not) -> Closure:
        operand = self._holds(node.node)
        return lambda names: not operand(names)

    def _and(self, node: nodes.And) -> Closure:
        left, right = self.compile(node.left), self.compile(node.right)
        return lambda names: right(names) if truthy(value := left(names)) else value

    def _or(self, node: nodes.Or) -> Closure:
        left, right = self.compile(node.left), self.compile(node.right)
        return lambda names: value if truthy(value := left(names)) else right(names)

    def _condexpr(self, node: nodes.CondExpr) -> Closure:
        test, then = self._holds(node.test), self.compile(node.expr1)
        otherwise = self.compile(node.expr2 or nodes.Const(""))
        return lambda names: then(names) if test(names) else otherwise(names)

    def _compare(self, node: nodes.Compare) -> Closure:
        compare = COMPARISONS[node.ops[0].op]
        left, right = self.compared(node.expr), self.compared(node.ops[0].expr)
        return lambda names: compare(left(names), right(names))

    def _concat(self, node: nodes.Concat) -> Closure:
        return self._text(node.nodes)

    def _filter(self, node: nodes.Filter) -> Closure:
        assert node.node is not None  # only a {% filter %} block has none
        if node.name in ("default", "d"):
            named = [keyword.value for keyword in node.kwargs if keyword.key == "default_value"]
            fallback = [*node.args, *named, nodes.Const("")][0]
            lenient = self._apply(FILTERS["default"], [node.node, *node.args], node.kwargs)
            return self._unless_undefined(lenient, self.compile(fallback))
        return self._library_call("filter", FILTERS, node, node.node)

    def _test(self, node: nodes.Test) -> Closure:
        test = self._library_call("test", TESTS, node, node.node)
        if node.name in ("defined", "undefined"):
            return self._unless_undefined(test, lambda _: node.name == "undefined")
        return test

    def _library_call(
        self, kind: str, library: dict[str, Any], node: nodes.Filter | nodes.Test, value: nodes.Node
    ) -> Closure:
        if node.name not in library:
            raise EvaluationError(f"unknown {kind} '{node.name}'. {suggest(node.name, sorted(library))}")
        if node.dyn_args or node.dyn_kwargs:
            raise EvaluationError("arguments cannot be unpacked with *")
        return self._apply(library[node.name], [value, *node.args], node.kwargs)

    def _unless_undefined(self, attempt: Closure, fallback: Closure) -> Closure:
        def run(names: Names) -> Any:
            try:
                return attempt(names)
            except UndefinedError:
                return fallback(names)

        return run

    def _call(self, node: nodes.Call) -> Closure:
        target = node.node
        if node.dyn_args or node.dyn_kwargs:
            raise EvaluationError("arguments cannot be unpacked with *")
        if isinstance(target, nodes.Getattr):
            if target.attr not in METHOD_NAMES:
                raise EvaluationError(f"unknown method '{target.attr}'. {suggest(target.attr, METHOD_NAMES)}")
            return self._apply(call_method, [nodes.Const(target.attr), target.node, *node.args], node.kwargs)
        name = getattr(target, "name", "this")
        if name in FUNCTIONS:
            return self._apply(FUNCTIONS[name], node.args, node.kwargs)
        if name == "namespace":
            raise EvaluationError("a namespace is made by a tag of its own: {% set ns = namespace(total=0) %}")
        hint = f"Write it as a filter: value | {name}" if name in FILTERS else "The functions are range, dict and zip"
        raise EvaluationError(f"cannot call '{name}'. {hint}")

    def _text(self, body: Sequence[nodes.Node]) -> Closure:
        flat = [part for node in body for part in (node.nodes if isinstance(node, nodes.Output) else [node])]
        parts = [node.data if isinstance(node, nodes.TemplateData) else self.compile(node) for node in flat]

        def run(names: Names) -> str:
            text = "".join([part if isinstance(part, str) else show(part(names)) for part in parts])
            check_length(len(text))
            return text

        return run

    def _template(self, node: nodes.Template) -> Closure:
        if len(node.body) == 1 and isinstance(node.body[0], nodes.Output):
            return self._output(node.body[0])
        body = self._text(node.body)
        if not node.find(nodes.Assign) and not node.find(nodes.AssignBlock):
            return body
        return lambda names: body(_Locals(names))

    def _output(self, node: nodes.Output) -> Closure:
        return self._text(node.nodes)

    def _templatedata(self, node: nodes.TemplateData) -> Closure:
        return self._const(nodes.Const(node.data))

    def _if(self, node: nodes.If) -> Closure:
        branches = [(self._holds(branch.test), self._text(branch.body)) for branch in (node, *node.elif_)]
        otherwise = self._text(node.else_)

        def run(names: Names) -> Any:
            for test, body in branches:
                if test(names):
                    return body(names)
            return otherwise(names)

        return run

    def _binder(self, target: nodes.Node) -> Callable[[Names, Any], None]:
        if isinstance(target, nodes.Name):
            return lambda names, value: names.__setitem__(target.name, value)
        if isinstance(target, nodes.Tuple) and all(isinstance(item, nodes.Name) for item in target.items):
            keys = [item.name for item in target.find_all(nodes.Name)]
            return lambda names, value: names.update(zip(keys, value, strict=True))
        if isinstance(target, nodes.NSRef):
            return lambda names, value: _change(names[target.name], target.attr, value)
        raise EvaluationError("set and for can only bind plain names")

    def _setting(self, target: nodes.Node, value: Closure) -> Closure:
        bind = self._binder(target)

        def run(names: Names) -> str:
            bind(names, value(names))
            return ""

        return run

    def _assign(self, node: nodes.Assign) -> Closure:
        match node.node:
            case nodes.Call(node=nodes.Name(name="namespace"), dyn_args=None, dyn_kwargs=None) as call:
                data = self._apply(make_dict, call.args, call.kwargs)
                return self._setting(node.target, lambda names: Namespace(data(names)))
        return self._setting(node.target, self.compile(node.node))

    def _assignblock(self, node: nodes.AssignBlock) -> Closure:
        if node.filter:
            raise EvaluationError("a set block cannot take a filter. Apply it where the name is used")
        body = self._text(node.body)
        return self._setting(node.target, lambda names: body(_Locals(names)))

    def _with(self, node: nodes.With) -> Closure:
        pairs = [(self._binder(t), self.compile(value)) for t, value in zip(node.targets, node.values, strict=True)]
        body = self._text(node.body)

        def run(names: Names) -> Any:
            inner = _Locals(names)
            for bind, value in pairs:
                bind(inner, value(names))
            return body(inner)

        return run

    def _for(self, node: nodes.For) -> Closure:
        bind, source = self._binder(node.target), self.compile(node.iter)
        keep = self.compile(node.test or nodes.Const(True))
        body, otherwise = self._text(node.body), self._text(node.else_)

        def run(names: Names) -> Any:
            turns = []
            for item in source(names):
                spend(10)
                turn = _Locals(names)
                bind(turn, item)
                if truthy(keep(turn)):
                    turns.append(turn)
            text, length = "", len(turns)
            for index, turn in enumerate(turns):
                turn["loop"] = {
                    "index": index + 1,
                    "index0": index,
                    "revindex": length - index,
                    "revindex0": length - index - 1,
                    "first": index == 0,
                    "last": index == length - 1,
                    "length": length,
                }
                text += body(turn)
                check_length(len(text))
            return text if turns else otherwise(names)

        return run
