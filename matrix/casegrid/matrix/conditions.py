"""The yes-or-no questions that a scenario's rules ask, found in their syntax trees."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from operator import itemgetter
from typing import Any

from jinja2 import nodes

from casegrid.taxonomy.expressions.compiler import Closure, Compiler
from casegrid.taxonomy.expressions.expression import Expression, RuleError, Scope
from casegrid.taxonomy.expressions.references import children
from casegrid.taxonomy.expressions.values import Row, plain
from casegrid.taxonomy.model import Scenario

NUDGED = "<nudged>"
"""The name under which a scope holds the value that stands in for a measure."""

_MIRRORED = {"eq": "eq", "ne": "ne", "lt": "gt", "lteq": "gteq", "gt": "lt", "gteq": "lteq"}


@dataclass(frozen=True)
class Comparison:
    """`measure operator limit`. The measure is the side that moves in finer steps as the givens are drawn."""

    measure: Expression
    operator: str
    limit: Expression
    limit_is_drawn: bool


@dataclass(frozen=True, eq=False)
class Condition:
    test: Expression
    givens: frozenset[str]
    """The drawn givens that it depends on."""
    settings: list[Expression]
    """Its parts that depend on the cell alone. Cells that agree on their values are alike to it."""
    picks_outcome: bool
    comparison: Comparison | None


class Nudging(Compiler):
    """Compiles rules that compare `NUDGED` wherever they would compare `measure`."""

    def __init__(self, measure: nodes.Node) -> None:
        self.measure = measure

    def compared(self, node: nodes.Node) -> Closure:
        return itemgetter(NUDGED) if node == self.measure else self.compile(node)


def _fingerprint(value: Any) -> str:
    return repr(value if isinstance(value, Row) else plain(value))


def settings_key(settings: Iterable[Expression], scope: Scope) -> tuple[str | None, ...]:
    key: list[str | None] = []
    for setting in settings:
        try:
            key.append(setting(scope, _fingerprint))
        except RuleError:  # it may well be in a branch that this cell never takes
            key.append(None)
    return tuple(key)


class Analysis:
    """Reads a scenario's rules, knowing which of its givens are drawn and not fixed by the cell."""

    def __init__(self, scenario: Scenario, drawn: Collection[str]) -> None:
        self.scenario, self.drawn = scenario, frozenset(drawn)
        self._names: dict[int, frozenset[str]] = {}
        self._walked: set[tuple[str, bool]] = set()
        self.conditions: list[Condition] = []
        whens = scenario.conditions()
        for expression in scenario.deciding():
            is_when = expression in whens
            self._walk(expression, expression.tree, as_test=is_when, picks_outcome=is_when)

    def names(self, node: nodes.Node) -> frozenset[str]:
        """The levels and givens that `node` depends on."""
        if id(node) not in self._names:
            if not isinstance(node, nodes.Name):
                found = frozenset[str]().union(*map(self.names, children(node)))
            elif let := self.scenario.lets.get(node.name):
                found = self.names(let.tree)
            else:
                found = frozenset({node.name} - self.scenario.shared.data.keys())
            self._names[id(node)] = found
        return self._names[id(node)]

    def settings(self, owner: Expression, node: nodes.Node, seen: set[str]) -> Iterator[Expression]:
        """The largest parts of `node` that depend on the cell and on no draw."""
        names = self.names(node)
        if names <= self.drawn:
            return
        if not names & self.drawn and isinstance(node, nodes.Expr) and not isinstance(node, nodes.Slice):
            yield owner.part(node)
        elif not isinstance(node, nodes.Name):
            for child in children(node):
                yield from self.settings(owner, child, seen)
        elif node.name not in seen:
            seen.add(node.name)
            let = self.scenario.lets[node.name]
            yield from self.settings(let, let.tree, seen)

    def _walk(self, owner: Expression, node: nodes.Node, *, as_test: bool, picks_outcome: bool) -> None:
        parts: list[tuple[nodes.Node, bool]]
        if isinstance(node, nodes.Name) and node.name in self.scenario.lets:
            if (node.name, as_test) not in self._walked:
                self._walked.add((node.name, as_test))
                let = self.scenario.lets[node.name]
                self._walk(let, let.tree, as_test=as_test, picks_outcome=picks_outcome)
            return
        if isinstance(node, nodes.And | nodes.Or):
            parts = [(node.left, True), (node.right, as_test)]
        elif isinstance(node, nodes.Not):
            parts = [(node.node, True)]
        elif isinstance(node, nodes.CondExpr | nodes.If):
            parts = [(child, child is node.test or as_test) for child in children(node)]
        else:
            if as_test or isinstance(node, nodes.Compare | nodes.Test):
                self._add(owner, node, picks_outcome)
            parts = [] if isinstance(node, nodes.For) else [(child, False) for child in children(node)]
        for part, is_test in parts:
            self._walk(owner, part, as_test=is_test, picks_outcome=picks_outcome)

    def _add(self, owner: Expression, node: nodes.Node, picks_outcome: bool) -> None:
        if self.names(node) and not any(node == condition.test.tree for condition in self.conditions):
            givens = self.names(node) & self.drawn
            settings = list(self.settings(owner, node, set()))
            comparison = self._comparison(owner, node) if givens else None
            self.conditions.append(Condition(owner.part(node), givens, settings, picks_outcome, comparison))

    def _fineness(self, node: nodes.Node) -> int:
        givens = [self.scenario.givens[name] for name in self.names(node) & self.drawn]
        return max((3 if given.low else 1 if given.choices else 2 for given in givens), default=0)

    def _comparison(self, owner: Expression, node: nodes.Node) -> Comparison | None:
        if not isinstance(node, nodes.Compare) or node.ops[0].op not in _MIRRORED:
            return None
        measure, operator, limit = node.expr, node.ops[0].op, node.ops[0].expr
        if self._fineness(limit) > self._fineness(measure):
            measure, operator, limit = limit, _MIRRORED[operator], measure
        return Comparison(owner.part(measure), operator, owner.part(limit), self._fineness(limit) > 0)
