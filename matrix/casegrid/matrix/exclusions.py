"""The taxonomy's `exclude` rules, applied to whole and partial cells."""

from collections.abc import Mapping, Sequence

from casegrid.errors import CasegridError
from casegrid.taxonomy.expressions.expression import Expression, RuleError, Scope
from casegrid.taxonomy.expressions.values import LevelValue
from casegrid.taxonomy.model import Taxonomy

Values = dict[str, LevelValue]
"""A value for each level, and for `scenario`."""

Axes = Mapping[str, Sequence[LevelValue]]

_SEARCH_STEPS = 200_000


class _Rule:
    def __init__(self, taxonomy: Taxonomy, expression: Expression) -> None:
        self.expression, self.shared = expression, taxonomy.shared
        self.levels = [level for level in ("scenario", *taxonomy.levels) if level in expression.references.names]
        self.verdicts: dict[tuple[LevelValue | None, ...], bool] = {}

    def excludes(self, values: Values) -> bool:
        key = tuple(map(values.get, self.levels))
        verdict = self.verdicts.get(key)
        if verdict is None:
            try:
                verdict = None not in key and self.expression.holds(Scope(self.shared, {}, values))
            except RuleError as error:
                raise error.during({level: values[level] for level in self.levels}) from None
            self.verdicts[key] = verdict
        return verdict


class Exclusions:
    def __init__(self, taxonomy: Taxonomy) -> None:
        self._rules = [_Rule(taxonomy, expression) for expression in taxonomy.exclude]
        self.levels = {level for rule in self._rules for level in rule.levels}

    def allow(self, values: Values) -> bool:
        """Whether no rule that `values` settles excludes them."""
        return not any(rule.excludes(values) for rule in self._rules)

    def complete(self, values: Values, axes: Axes) -> Values | None:
        """Some allowed cell on `axes` that has `values`, if there is one."""
        cell = {level: choices[0] for level, choices in axes.items() if len(choices) == 1 or level not in self.levels}
        cell |= values
        open_levels = [level for level in axes if level not in cell]
        steps = iter(range(_SEARCH_STEPS))

        def extend(depth: int) -> bool:
            if next(steps, None) is None:
                raise CasegridError(
                    f"The exclude rules are too tangled: no cell was found in {_SEARCH_STEPS:,} steps. Simplify them."
                )
            if not self.allow(cell):
                return False
            if depth == len(open_levels):
                return True
            level = open_levels[depth]
            for cell[level] in axes[level]:  # noqa: B020
                if extend(depth + 1):
                    return True
            del cell[level]
            return False

        return {level: cell[level] for level in axes} if extend(0) else None
