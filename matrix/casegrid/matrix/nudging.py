"""Does a threshold decide a case? Move the measure across it, leave all else alone, and compare."""

from collections.abc import Callable
from enum import IntEnum
from typing import Any

from casegrid.matrix.conditions import NUDGED, Comparison, Nudging
from casegrid.matrix.truth import first_outcome
from casegrid.taxonomy.expressions.expression import Expression, RuleError, Scope, render
from casegrid.taxonomy.model import Outcome, Scenario


class Effect(IntEnum):
    """The most that crossing a threshold changes."""

    NOTHING = 0
    WORDS = 1  # the outcome's name, or what the reply must say
    ACTIONS = 2  # the calls, the route or the end state
    COMPLETION = 3


class Nudge:
    """A scenario's rules, with one measure taken from the scope wherever it is compared."""

    def __init__(self, scenario: Scenario, comparison: Comparison) -> None:
        self._scenario, self._compiler = scenario, Nudging(comparison.measure.tree)
        values = [part for outcome in scenario.outcomes for part in outcome.way.expressions()]
        values += [scenario.lets[name] for name in scenario.names_behind(values) & scenario.lets.keys()]
        self._picks_outcome_only = not any(value.compares(comparison.measure.tree) for value in values)
        self._lets = self._recompiled(scenario.lets)
        self._whens = self._recompiled([outcome.when for outcome in scenario.outcomes])
        self._demands: dict[Outcome, Any] = {}

    def _recompiled(self, template: Any) -> Any:
        if isinstance(template, Expression):
            return template.recompiled(self._compiler) if template.compares(self._compiler.measure) else template
        if isinstance(template, dict):
            return {key: self._recompiled(value) for key, value in template.items()}
        return [self._recompiled(value) for value in template] if isinstance(template, list) else template

    def _asks(self, outcome: Outcome, scope: Scope) -> Any:
        if outcome not in self._demands:
            way = outcome.way
            parts = [[way.actions, way.route, way.state], [way.forbidden, way.must_include, way.must_not_include]]
            self._demands[outcome] = self._recompiled(parts)
        return render(self._demands[outcome], scope)

    def effect(self, new_scope: Callable[[Any], Scope], one_side: Any, other_side: Any) -> Effect:
        """What changes between two values of the measure. `new_scope` takes the lets to use."""
        here, there = new_scope(self._lets), new_scope(self._lets)
        here[NUDGED], there[NUDGED] = one_side, other_side
        try:
            first, second = (first_outcome(self._scenario, scope, self._whens) for scope in (here, there))
            if first is None or second is None or (first is second and self._picks_outcome_only):
                return Effect.NOTHING
            if first.way.should_complete != second.way.should_complete:
                return Effect.COMPLETION
            (does, says), (other_does, other_says) = self._asks(first, here), self._asks(second, there)
        except RuleError:  # the threshold guards a rule that has no value on the other side
            return Effect.WORDS
        if does != other_does:
            return Effect.ACTIONS
        return Effect.WORDS if first is not second or says != other_says else Effect.NOTHING
