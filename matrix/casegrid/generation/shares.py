"""Divides a taxonomy's scenarios between processes, so that the division cannot change a case."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from casegrid.taxonomy.model import Scenario

Family = list[Scenario]
"""Scenarios whose cases could have the same truth, and so be duplicates of each other."""


def _likenesses(scenario: Scenario) -> set[tuple[Any, ...]]:
    return {
        (outcome.name, *way.forbidden, *(action["name"] for action in way.actions), *way.must_include, len(way.state))
        for outcome in scenario.outcomes
        for way in [outcome.way]
    }


def _families(scenarios: list[Scenario]) -> list[Family]:
    found: list[tuple[set[Scenario], set[tuple[Any, ...]]]] = []
    for scenario in scenarios:
        members, likenesses = {scenario}, _likenesses(scenario)
        for other in [other for other in found if other[1] & likenesses]:
            found.remove(other)
            members, likenesses = members | other[0], likenesses | other[1]
        found.append((members, likenesses))
    order = {scenario: position for position, scenario in enumerate(scenarios)}
    return [sorted(members, key=order.__getitem__) for members, _ in found]


def share_out(scenarios: Iterable[Scenario], cases: Counter[Scenario], count: int) -> list[list[Family]]:
    """At most `count` shares, with about as many `cases` in each."""
    families = _families(list(scenarios))
    shares: list[list[Family]] = [[] for _ in range(min(count, len(families)))]
    loads = [0] * len(shares)
    weighed = [(sum(1 + cases[scenario] for scenario in family), family) for family in families]
    for weight, family in sorted(weighed, key=lambda pair: -pair[0]):
        lightest = loads.index(min(loads))
        shares[lightest].append(family)
        loads[lightest] += weight
    return shares
