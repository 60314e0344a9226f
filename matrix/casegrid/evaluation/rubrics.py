"""Works out a rubric criterion's `check` on a trace."""

from collections.abc import Mapping
from decimal import Decimal
from functools import lru_cache
from typing import Any

from casegrid.dataset.case import Case
from casegrid.errors import Place
from casegrid.matrix.givens import Domain, UnknownValueError, domains_of
from casegrid.taxonomy.expressions.comparison import truthy
from casegrid.taxonomy.expressions.expression import FAILURES, Expression, RuleError, Scope, explain
from casegrid.taxonomy.expressions.meter import METER
from casegrid.taxonomy.expressions.values import UndefinedError
from casegrid.taxonomy.model import TRACE_NAMES, Taxonomy

_TRACE_NAMES = frozenset(TRACE_NAMES)


@lru_cache(maxsize=2000)
def _compiled(source: str) -> Expression:
    return Expression.parse(source, Place("cases.jsonl", key="check"))


def _exact(value: Any) -> Any:
    """JSON data as expressions see it, with decimals for floats."""
    if isinstance(value, float):
        return Decimal(repr(round(value, 9)))
    if isinstance(value, Mapping):
        return {key: _exact(item) for key, item in value.items()}
    if hasattr(value, "_fields"):
        return _exact(value._asdict())
    return [_exact(item) for item in value] if isinstance(value, list | tuple) else value


class Checker:
    def __init__(self, taxonomy: Taxonomy) -> None:
        self._taxonomy = taxonomy
        self._of_routes: dict[tuple[str, ...], tuple[bool | None, str]] = {}
        self._domains: dict[str, dict[str, Domain]] = {}

    def _scope(self, case: Case) -> Scope:
        """The names that the case's rules had."""
        taxonomy = self._taxonomy
        values: dict[str, Any] = {
            level: choices.get(id := case.cell.get(level, next(iter(choices))), id)
            for level, choices in taxonomy.levels.items()
        }
        if (scenario := taxonomy.scenarios.get(case.scenario_id)) is None:
            return Scope(taxonomy.shared, {}, values | _exact(case.given))
        if case.scenario_id not in self._domains:
            self._domains[case.scenario_id] = domains_of(scenario)
        givens = {name: domain.restore(case.given[name]) for name, domain in self._domains[case.scenario_id].items()}
        return scenario.scope({"scenario": scenario.id, **values, **givens})

    def holds(self, source: str, case: Case, observed: Mapping[str, Any]) -> tuple[bool | None, str]:
        """Whether the check is true, or None and the reason if that cannot be told. An unobserved value is None."""
        if source in observed:
            value = observed[source]
            return None if value is None else bool(value), ""
        if (key := (source, *(observed["route"] or ()))) in self._of_routes:
            return self._of_routes[key]
        unseen = []
        try:
            check = _compiled(source)
            names = check.references.names
            scope = Scope(self._taxonomy.shared, {}, {}) if names <= _TRACE_NAMES else self._scope(case)
            for name in names & _TRACE_NAMES:
                if observed[name] is None:
                    unseen.append(name)
                else:
                    scope[name] = observed[name] if name == "route" else _exact(observed[name])
            METER.steps = 0
            outcome = truthy(check.closure(scope)), ""
            if names == {"route"} and observed["route"]:  # a run has many traces and few routes
                self._of_routes[key] = outcome
            return outcome
        except UndefinedError as error:  # such as a key that the state lacks, or the first of no calls
            return (None, f"{' and '.join(sorted(unseen))} not observed") if unseen else (False, explain(error))
        except (*FAILURES, RuleError, UnknownValueError) as error:
            return None, f"the check cannot be worked out: {explain(error)}"

    def reads(self, source: str, observed: Mapping[str, Any]) -> dict[str, Any]:
        """The parts of the trace that a check looked at."""
        return {name: _exact(observed[name]) for name in TRACE_NAMES if name in _compiled(source).references.names}
