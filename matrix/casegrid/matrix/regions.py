"""A group's points, sorted into regions in each of which every condition has one answer."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from casegrid.matrix.conditions import Condition
from casegrid.matrix.givens import Numbers
from casegrid.matrix.groups import Group, Point
from casegrid.taxonomy import limits
from casegrid.taxonomy.expressions.arithmetic import subtract
from casegrid.taxonomy.expressions.comparison import COMPARISONS, truthy
from casegrid.taxonomy.expressions.expression import FAILURES, RuleError, Scope
from casegrid.taxonomy.expressions.meter import METER
from casegrid.taxonomy.expressions.values import NUMBERS

DISTINCT_LIMITS = 8  # a limit with more values than this counts as one threshold

_UNASKED = (RuleError, *FAILURES)  # a guard may keep the rules from ever asking the condition at that point


@dataclass(slots=True)
class Nearest:
    """The points of a region that come nearest to one condition's limit."""

    limit: Any
    """None if the limit has too many values to tell apart."""
    holds: bool
    margin: Any
    """The measure less the limit."""
    distance: Any
    points: list[Point]


@dataclass(eq=False, slots=True)
class Region:
    points: list[Point] = field(default_factory=list)
    nearest: dict[Condition, Nearest] = field(default_factory=dict)


def identity(point: Point) -> tuple[Any, ...]:
    return tuple([repr(value) if isinstance(value, (list, dict)) else value for value in point.values()])


class Partition:
    """The regions found so far, in the cells that are like `base`. `examples` show how much each limit varies."""

    def __init__(self, group: Group, base: Mapping[str, Any], examples: Sequence[Point]) -> None:
        self.group, self._base = group, group.scenario.scope(base)
        for condition in group.conditions:  # works out, once, the `let` names that no draw changes
            for setting in condition.settings:
                with suppress(RuleError):
                    setting(self._base)
        self.regions: dict[tuple[Any, ...], Region] = {}
        self.improved: dict[tuple[Region, Condition], None] = {}
        """Where a nearer point was found, oldest first."""
        self._seen: dict[tuple[Any, ...], Region] = {}
        self._pooled = {condition for condition in group.conditions if self._many_limits(condition, examples)}

    def scope(self, point: Point) -> Scope:
        scope = self.group.scenario.scope(self._base)
        scope.update(point)
        return scope

    def _many_limits(self, condition: Condition, examples: Sequence[Point]) -> bool:
        found = set()
        if condition.comparison and condition.comparison.limit_is_drawn:
            for point in examples:
                with suppress(*_UNASKED):
                    found.add(condition.comparison.limit.closure(self.scope(point)))
        return len(found) > DISTINCT_LIMITS

    def _read(self, point: Point) -> tuple[tuple[Any, ...], list[tuple[Condition, Any, bool, Any]]]:
        """Every condition's answer at `point`, and the limit, answer and margin of the numeric ones."""
        scope = self.scope(point)
        answers: list[Any] = []
        margins = []
        for condition in self.group.conditions:
            comparison, METER.steps = condition.comparison, 0
            try:
                if comparison is None:
                    answers.append(truthy(condition.test.closure(scope)))
                    continue
                limit, measure = comparison.limit.closure(scope), comparison.measure.closure(scope)
                holds = COMPARISONS[comparison.operator](measure, limit)
                if type(measure) not in NUMBERS or type(limit) not in NUMBERS:
                    answers.append(holds)
                    continue
                margin, limit = subtract(measure, limit), None if condition in self._pooled else limit
            except _UNASKED:
                if METER.steps > limits.STEPS:  # asked again, a runaway would cost as much each time
                    condition.test(scope)
                answers.append(None)
                continue
            # An equality fails on two sides, and bisecting between them is what finds it.
            answers.append((holds, limit, comparison.operator in ("eq", "ne") and margin > 0))
            margins.append((condition, limit, holds, margin))
        return tuple(answers), margins

    def region_of(self, point: Point) -> Region | None:
        return self.regions.get(self._read(point)[0])

    def locate(self, point: Point) -> tuple[Region | None, list[Condition]]:
        """The region of `point`, and the conditions to whose limits it is as near as the best points found."""
        answers, margins = self._read(point)
        region, seen = self.regions.get(answers), identity(point) in self._seen
        if region is None:
            return None, []
        near = [condition for condition, _, _, margin in margins if abs(margin) <= region.nearest[condition].distance]
        return region, [condition for condition in near if not seen or point in region.nearest[condition].points]

    def add(self, point: Point) -> Region:
        key = identity(point)
        if region := self._seen.get(key):
            return region
        answers, margins = self._read(point)
        region = self.regions.get(answers)
        if region is None:
            region = self.regions[answers] = Region()
        self._seen[key] = region
        region.points.append(point)
        for condition, limit, holds, margin in margins:
            nearest, distance = region.nearest.get(condition), abs(margin)
            if nearest is None or distance < nearest.distance:
                region.nearest[condition] = Nearest(limit, holds, margin, distance, [point])
                self.improved[region, condition] = None
            elif distance == nearest.distance:
                nearest.points.append(point)
        return region

    def prefer_last_steps(self) -> None:
        """Under `days // 7 <= 4`, days 28 to 34 are equally near the limit, but only day 34 is the last."""
        ranges = [domain for domain in self.group.domains if isinstance(domain, Numbers)]
        for region in self.regions.values():
            for condition, nearest in region.nearest.items():
                moving = [domain for domain in ranges if domain.name in condition.givens]
                if len(nearest.points) > 1 and moving:
                    last = [p for p in nearest.points if self._steps_over(p, moving, condition, nearest.holds)]
                    nearest.points = last or nearest.points

    def _steps_over(self, point: Point, ranges: list[Numbers], condition: Condition, holds: bool) -> bool:
        for domain in ranges:
            for step in (domain.given.step, -domain.given.step):
                region = self._seen.get(identity({**point, domain.name: subtract(point[domain.name], step)}))
                if region and (other := region.nearest.get(condition)) and other.holds != holds:
                    return True
        return False
