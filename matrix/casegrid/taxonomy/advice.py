"""What is well formed and yet probably not meant."""

from collections import Counter
from collections.abc import Iterator

from casegrid.errors import Problem, closest
from casegrid.taxonomy.context import Context
from casegrid.taxonomy.model import Scenario, Taxonomy, expressions_in

_MEANINGFUL = {"about": str, "says": list, "withholds": bool, "edge": bool, "expects": dict}


def _misspelt_attributes(context: Context) -> Iterator[Problem]:
    """A level's value takes any attribute, so `witholds` would otherwise be ignored in silence."""
    for level, values in context.spec.levels.items():
        for id, value in values.items():
            for key, data in (value.model_extra or {}).items():
                fitting = [name for name, kind in _MEANINGFUL.items() if isinstance(data, kind)]
                if key not in context.keys_read and (meant := closest(key, fitting, 0.8)):
                    message = f"unknown key '{key}', which nothing reads. Did you mean '{meant}'?"
                    yield Problem(context.place("levels", level, id, key), message)


def _misspelt_contradicts(context: Context) -> Iterator[Problem]:
    """`contradicts` is an ordinary attribute that the gates read, so a user's own may well resemble it."""
    for level, values in context.spec.levels.items():
        for id, value in values.items():
            for key, data in (value.model_extra or {}).items():
                unread = key != "contradicts" and key not in context.keys_read
                if unread and data is True and closest(key, ["contradicts"], 0.85):
                    message = f"unknown key '{key}', which nothing reads. Did you mean 'contradicts'?"
                    yield Problem(context.place("levels", level, id, key), message, "warning")


def _misspelt_actions(context: Context) -> Iterator[Problem]:
    """Actions need not be declared, so a slip shows as a rare name that is close to a common one."""
    uses = [
        (("scenarios", id, "outcomes", name, key, i), action)
        for id, scenario in context.spec.scenarios.items()
        for name, outcome in scenario.outcomes.items()
        for key in ("actions", "forbidden", "allowed")
        for i, entry in enumerate(getattr(outcome, key))
        for action in ([entry] if isinstance(entry, str) else entry)
    ]
    counts, declared = Counter(action for _, action in uses), context.spec.actions
    for keys, action in uses:
        if (
            action not in declared
            and counts[action] == 1
            and (meant := closest(action, {*counts, *declared} - {action}, 0.9))
        ):
            message = f"the action '{action}' appears only here. Did you mean '{meant}'?"
            yield Problem(context.place(*keys), message, "warning")


def _unknowable(scenario: Scenario) -> Iterator[Problem]:
    known = scenario.names_behind([scenario.goal, *scenario.mention, *expressions_in(scenario.setup)])
    deciding = scenario.names_behind(scenario.deciding())
    for name, given in scenario.givens.items():
        if name in deciding and name not in known:
            message = (
                f"'{name}' decides the truth, but it is in none of goal, mention and setup, "
                "so a system cannot know it. Add it to one of them."
            )
            yield Problem(given.place, message, "warning")


def likely_slips(context: Context, taxonomy: Taxonomy) -> list[Problem]:
    problems = [*_misspelt_attributes(context), *_misspelt_contradicts(context), *_misspelt_actions(context)]
    if all(problem.severity == "warning" for problem in context.problems):  # a broken expression hides its names
        problems += [problem for scenario in taxonomy.scenarios.values() for problem in _unknowable(scenario)]
    return problems
