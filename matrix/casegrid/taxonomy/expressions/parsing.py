"""Jinja source as a syntax tree, with exact numbers and one comparison a node."""

from functools import lru_cache, reduce

from jinja2 import TemplateSyntaxError, nodes
from jinja2.parser import Parser

from casegrid.taxonomy import limits
from casegrid.taxonomy.expressions.arithmetic import add, decimal
from casegrid.taxonomy.expressions.comparison import TESTS_THAT_COMPARE
from casegrid.taxonomy.expressions.functions import ENVIRONMENT
from casegrid.taxonomy.expressions.meter import EvaluationError


def _with_ends_of_range(node: nodes.Compare) -> nodes.Expr:
    """Spells out the two thresholds in `a in range(b, c)`."""
    match node.ops[0].op, node.ops[0].expr:
        case ("in" | "notin") as operator, nodes.Call(node=nodes.Name(name="range"), args=[_] | [_, _] as ends) as call:
            if not node.find(nodes.Compare):
                low, high = [nodes.Const(0), *ends][-2:]
                parts = (("gteq", low), ("lt", high), ("in", call))
                tests: list[nodes.Expr] = [nodes.Compare(node.expr, [nodes.Operand(*part)]) for part in parts]
                return reduce(nodes.And, tests) if operator == "in" else nodes.Not(reduce(nodes.And, tests))
    return node


class _Parser(Parser):
    def __init__(self, source: str, state: str | None = None) -> None:
        super().__init__(ENVIRONMENT, source, state=state)
        # Jinja's tokens hold floats, which have lost the zero of 18.50 and any digit past the seventeenth.
        tokens = ENVIRONMENT.lexer.tokeniter(source, None, state=state)
        self._decimals = (text.replace("_", "") for _, kind, text in tokens if kind == "float")

    def parse_primary(self, with_namespace: bool = False) -> nodes.Expr:
        kind = self.stream.current.type
        node = super().parse_primary(with_namespace)
        if isinstance(node, nodes.Const) and kind in ("integer", "float"):
            node.value = add(0, node.value) if kind == "integer" else decimal(next(self._decimals))
        return node

    def parse_compare(self) -> nodes.Expr:
        """Read `a < b <= c` as `a < b and b <= c`, so that each threshold has a node of its own."""
        node = super().parse_compare()
        if not isinstance(node, nodes.Compare):
            return node
        if len(node.ops) == 1:
            return _with_ends_of_range(node)
        if any(True for operand in node.ops[:-1] for _ in operand.find_all(nodes.Compare)):
            self.fail("the middle of a chained comparison cannot hold another comparison")
        lefts = [node.expr, *(operand.expr for operand in node.ops)]
        links: list[nodes.Expr] = [nodes.Compare(a, [b]) for a, b in zip(lefts, node.ops, strict=False)]
        return reduce(nodes.And, links)

    def parse_test(self, node: nodes.Expr) -> nodes.Expr:
        """Read `a is gt(b)` as `a > b`."""
        parsed = super().parse_test(node)
        test = parsed.node if isinstance(parsed, nodes.Not) else parsed
        if not (isinstance(test, nodes.Test) and test.name in TESTS_THAT_COMPARE and len(test.args) == 1):
            return parsed
        comparison = nodes.Compare(node, [nodes.Operand(TESTS_THAT_COMPARE[test.name], test.args[0])])
        return comparison if test is parsed else nodes.Not(comparison)


@lru_cache(maxsize=4096)
def parse(source: str, *, template: bool) -> nodes.Node:
    """The tree of a template or an expression. A template of one `{{ }}` is just that expression."""
    if len(source) > limits.SOURCE_CHARACTERS:
        raise EvaluationError(f"it is longer than the limit of {limits.SOURCE_CHARACTERS:,} characters")
    try:
        if template or source.lstrip().startswith("{{"):
            tree = _Parser(source if template else source.strip()).parse()
            match tree.body:
                case [nodes.Output(nodes=[only])] if not isinstance(only, nodes.TemplateData):
                    return only
            if not template:
                raise EvaluationError("this takes one expression. Drop the {{ }}, and join text with ~")
            return tree
        parser = _Parser(source, "variable")
        expression = parser.parse_expression()
        if not parser.stream.eos:
            found = parser.stream.current.value
            parser.fail(f"unexpected '{found}'" + (". To compare, write ==" if found == "=" else ""))
    except TemplateSyntaxError as error:
        raise EvaluationError(error.message) from None
    return expression
