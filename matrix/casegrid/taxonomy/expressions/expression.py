"""A compiled expression or template that knows where it was written, and the names it runs with."""

from collections.abc import Mapping
from typing import Any, Self

from jinja2 import TemplateError, nodes

from casegrid.errors import Place, Problem, TaxonomyError, shorten
from casegrid.taxonomy.expressions.comparison import truthy
from casegrid.taxonomy.expressions.compiler import Closure, Compiler, Names
from casegrid.taxonomy.expressions.meter import METER, EvaluationError
from casegrid.taxonomy.expressions.parsing import parse
from casegrid.taxonomy.expressions.printing import show
from casegrid.taxonomy.expressions.references import References
from casegrid.taxonomy.expressions.values import Record, member, plain

FAILURES = (EvaluationError, TemplateError, ArithmeticError, LookupError, RecursionError, TypeError, ValueError)
"""What a user's expression can raise."""

_NO_REFERENCES = References(nodes.Const(None))


class RuleError(TaxonomyError):
    """An expression failed. It has no problems if its mistake was already reported."""

    def during(self, names: Mapping[str, Any]) -> Self:
        """This error, with the values under which it arose."""
        values = ", ".join(f"{name} = {shorten(str(value), 50)}" for name, value in names.items())
        ending = f" It happens with {values}." if values else ""
        return type(self)(*(Problem(problem.place, problem.message + ending) for problem in self.problems))


def explain(error: Exception) -> str:
    text = "it is nested too deeply" if isinstance(error, RecursionError) else str(error)
    return text if text.endswith((".", "?")) else f"{text}."


class Expression:
    """Call it with a scope for its value. Every failure is a `RuleError`."""

    __slots__ = ("closure", "place", "references", "source", "tree")

    def __init__(self, source: str, place: Place, tree: nodes.Node, compiler: Compiler | None = None) -> None:
        self.source, self.place, self.tree = source, place, tree
        self.closure: Closure = (compiler or Compiler()).compile(tree)
        self.references = _NO_REFERENCES if isinstance(tree, nodes.Const) else References(tree)

    @classmethod
    def parse(cls, source: str, place: Place, *, template: bool = False) -> Self:
        if template and "{" not in source:
            return cls(source, place, nodes.Const(source.removesuffix("\n")))
        try:
            return cls(source, place, parse(source, template=template))
        except FAILURES as error:
            raise RuleError(Problem(place, f"cannot read '{shorten(source)}': {explain(error)}")) from None

    @classmethod
    def broken(cls, place: Place) -> Self:
        """Stands in for an expression whose mistake is already reported, so that checks can go on."""

        def fail(_: Names) -> None:
            raise RuleError

        expression = cls("", place, nodes.Const(None))
        expression.closure = fail
        return expression

    def part(self, tree: nodes.Node) -> "Expression":
        """A piece of this expression, which reports failures at the same place."""
        return self if tree is self.tree else Expression(self.source, self.place, tree)

    def compares(self, operand: nodes.Node) -> bool:
        return operand in self.references.operands

    def recompiled(self, compiler: Compiler) -> "Expression":
        return Expression(self.source, self.place, self.tree, compiler)

    def __call__(self, scope: Names, convert: Any = None) -> Any:
        METER.steps = 0
        try:
            value = self.closure(scope)
            return convert(value) if convert else value
        except FAILURES as error:
            message = f"cannot work out '{shorten(self.source)}': {explain(error)}"
            raise RuleError(Problem(self.place, message)) from None

    def holds(self, scope: Names) -> bool:
        result: bool = self(scope, truthy)
        return result

    def text(self, scope: Names) -> str:
        result: str = self(scope, show)
        return result.strip()

    def data(self, scope: Names) -> Any:
        return self(scope, plain)


class Scope(Names):
    """The names of one evaluation. A `let` is worked out when first used, so unused ones read nothing."""

    __slots__ = ("lets", "shared")

    def __init__(self, shared: Record, lets: Mapping[str, Expression], values: Mapping[str, Any]) -> None:
        self.shared, self.lets = shared, lets
        self.update(values)

    def __missing__(self, name: str) -> Any:
        let = self.lets.get(name)
        if let is None:
            value = member(self.shared, name)
        else:
            spent = METER.steps
            value = let(self)
            METER.steps += spent
        self[name] = value
        return value


def render(template: Any, scope: Names) -> Any:
    """Nested lists and mappings of expressions, as JSON data."""
    if type(template) is Expression:
        return template(scope, plain)
    if type(template) is dict:
        return {key: render(value, scope) for key, value in template.items()}
    if type(template) is list:
        return [render(value, scope) for value in template]
    return template
