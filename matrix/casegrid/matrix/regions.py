"""Splits a group's points into regions, in each of which every condition has one answer.

A small group is listed in full. A large one is searched: from each new region, one given is moved at a time,
a range is bisected wherever an answer changes, and the search climbs toward any limit it has not crossed.
"""

from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice, pairwise
from math import prod
from random import Random
from typing import Any

from casegrid.matrix.conditions import Condition
from casegrid.matrix.givens import Domain, ManyRows, NoValueError, Numbers
from casegrid.matrix.groups import Group, Point
from casegrid.taxonomy.expressions.arithmetic import absolute, subtract
from casegrid.taxonomy.expressions.comparison import COMPARISONS
from casegrid.taxonomy.expressions.expression import FAILURES, RuleError, Scope
from casegrid.taxonomy.expressions.values import NUMBERS

LISTED_IN_FULL = 1_200  # points
DISTINCT_LIMITS = 8  # a limit with more values than this counts as one threshold
_SEEDS = 24
_SEARCH_POINTS = 20_000  # after one pass over each table
_POLISH_POINTS = 150  # spent only on getting nearer to a limit already crossed
_ROWS_A_SWEEP = 200  # after the first sweep of a table, which takes them all
_SHORT_RANGE = 16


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


def _identity(point: Point) -> tuple[Any, ...]:
    return tuple([repr(value) if isinstance(value, list | dict) else value for value in point.values()])


class Survey:
    """A group's regions in the cells that are like `base`. The same rules always give the same survey."""

    def __init__(self, group: Group, base: Mapping[str, Any], seed: str) -> None:
        self.group, self._base, self._random = group, base, Random(seed)
        self._regions: dict[tuple[Any, ...], Region] = {}
        self._seen: dict[tuple[Any, ...], Region] = {}
        self._urgent: deque[Point] = deque()
        self._promising: dict[tuple[Region, Condition], None] = {}
        seeds = self._seeds(
            _SEEDS if any(c.comparison and c.comparison.limit_is_drawn for c in group.conditions) else 1
        )
        self._pooled = {condition for condition in group.conditions if self._many_limits(condition, seeds)}
        scope = self._scope(seeds[0])
        self._complete = self._size(scope) <= (LISTED_IN_FULL if group.conditions else 0)
        if self._complete:
            self._visit_all(group.every(base))
        elif group.conditions:
            self._search([*seeds, *self._seeds(_SEEDS)], scope)
        else:
            self._visit(seeds[0])
        self.regions = list(self._regions.values())
        self._points = [point for region in self.regions for point in region.points]
        self._prefer_last_steps()

    def sample(self, region: Region | None, base: Mapping[str, Any], random: Random) -> Point:
        """A random point of `region`, or of any region."""
        if not self._complete:
            for _ in range(5):
                with suppress(NoValueError):
                    point = self.group.draw(base, random)
                    if (
                        region is None
                        or not self.group.conditions
                        or self._regions.get(self._read(point)[0]) is region
                    ):
                        return point
        return random.choice(region.points if region else self._points)

    def _scope(self, point: Point) -> Scope:
        scope = self.group.scenario.scope(self._base)
        scope.update(point)
        return scope

    def _size(self, scope: Scope) -> float:
        """The number of points. It is taken to be large where one given changes how many values another has."""
        domains = self.group.domains
        if any(domain.needs and isinstance(domain, Numbers | ManyRows) for domain in domains):
            listed = islice(self.group.every(self._base), 2 * LISTED_IN_FULL + 1)
            return sum(1 for _ in listed) / 2 if not any(d.given.fake for d in domains) else float("inf")
        return prod(min(domain.size(self._scope({})), 1e9) for domain in domains)

    def _seeds(self, count: int) -> list[Point]:
        seeds, failure = [], None
        for _ in range(count + _SEEDS):
            try:
                seeds.append(self.group.draw(self._base, self._random))
            except NoValueError as error:
                failure = failure or error
            if len(seeds) == count:
                break
        if failure and not seeds:
            found = (
                point for point in islice(self.group.every(self._base), _SEARCH_POINTS) if point is not None
            )
            if not (seeds := list(islice(found, count))):
                raise failure
        return seeds

    def _many_limits(self, condition: Condition, seeds: list[Point]) -> bool:
        limits = set()
        if condition.comparison and condition.comparison.limit_is_drawn:
            for point in seeds:
                with suppress(RuleError):
                    limits.add(repr(condition.comparison.limit(self._scope(point))))
        return len(limits) > DISTINCT_LIMITS

    def _read(self, point: Point) -> tuple[tuple[Any, ...], list[tuple[Condition, Any, bool, Any]]]:
        """Every condition's answer at `point`, and the limit, answer and margin of the numeric ones."""
        scope = self._scope(point)
        answers: list[Any] = []
        margins = []
        for condition in self.group.conditions:
            comparison = condition.comparison
            try:
                if comparison is None:
                    answers.append(condition.test.holds(scope))
                    continue
                measure, limit = comparison.measure(scope), comparison.limit(scope)
                holds = COMPARISONS[comparison.operator](measure, limit)
                if type(measure) not in NUMBERS or type(limit) not in NUMBERS:
                    answers.append(holds)
                    continue
                margin, limit = subtract(measure, limit), None if condition in self._pooled else limit
            except (RuleError, *FAILURES):  # a guard may keep the rules from ever asking this here
                answers.append(None)
                continue
            # An equality fails on two sides, and bisecting between them is what finds it.
            answers.append((holds, limit, comparison.operator in ("eq", "ne") and margin > 0))
            margins.append((condition, limit, holds, margin))
        return tuple(answers), margins

    def _visit(self, point: Point) -> Region:
        identity = _identity(point)
        if region := self._seen.get(identity):
            return region
        answers, margins = self._read(point)
        region = self._regions.get(answers)
        if region is None:
            region = self._regions[answers] = Region()
            self._urgent.append(point)
        self._seen[identity] = region
        region.points.append(point)
        for condition, limit, holds, margin in margins:
            nearest, distance = region.nearest.get(condition), absolute(margin)
            if nearest is None or distance < nearest.distance:
                region.nearest[condition] = Nearest(limit, holds, margin, distance, [point])
                self._promising[region, condition] = None
            elif distance == nearest.distance:
                nearest.points.append(point)
        return region

    def _visit_all(self, points: Iterator[Point | None]) -> None:
        for point in points:
            if point is not None:
                self._visit(point)

    def _search(self, seeds: list[Point], scope: Scope) -> None:
        self._visit_all(iter(seeds))
        self._swept: set[tuple[Any, ...]] = set()
        self._scanned: set[str] = set()
        rows = sum(len(d.given.table.rows) for d in self.group.domains if d.given.table is not None)
        self._tried, polished = 0, 0
        while self._tried < _SEARCH_POINTS + rows:
            if self._urgent:
                self._sweep(self._urgent.popleft())
            elif self._promising:
                region, condition = next(iter(self._promising))
                del self._promising[region, condition]
                nearest, before = region.nearest[condition], self._tried
                crossed = any(
                    other and (other.limit, other.holds) == (nearest.limit, not nearest.holds)
                    for other in (region.nearest.get(condition) for region in self._regions.values())
                )
                if not crossed or (nearest.distance and polished < _POLISH_POINTS):
                    self._sweep(nearest.points[0])
                    polished += (self._tried - before) * crossed
            else:
                break

    def _moved(self, point: Point, name: str, value: Any) -> Region | None:
        """The region of `point` with one given changed, and those that depend on it redrawn if they must be."""
        self._tried += 1
        moved = {**point, name: value}
        if self.group.crossed or any(domain.needs for domain in self.group.domains):
            try:
                moved = self.group.draw(self._base, self._random, keep=moved)
            except NoValueError:
                self._tried += 30
                return None
        return self._visit(moved)

    def _sweep(self, point: Point) -> None:
        for domain in self.group.domains:
            name = domain.name
            line = (name, *_identity(point if isinstance(domain, ManyRows) else {**point, name: None}))
            scope = self._scope(point)
            pool = domain.pool(scope)
            if isinstance(domain, Numbers) and len(pool) > _SHORT_RANGE:
                self._bisect(point, name, pool)
            elif line not in self._swept:
                self._swept.add(line)
                for value in self._alternatives(domain, point[name], pool):
                    if domain.admits(scope, value):
                        self._moved(point, name, value)

    def _alternatives(self, domain: Domain, value: Any, pool: Sequence[Any]) -> Iterator[Any]:
        positions = range(len(value)) if isinstance(domain, ManyRows) else [None]
        for at in self._random.sample(positions, min(len(positions), 4)):
            few = len(pool) > _ROWS_A_SWEEP and domain.name in self._scanned
            self._scanned.add(domain.name)
            for other in self._random.sample(pool, _ROWS_A_SWEEP) if few else pool:
                if at is None:
                    yield other
                elif other not in value:
                    yield [*value[:at], other, *value[at + 1 :]]

    def _bisect(self, point: Point, name: str, pool: Sequence[Any]) -> None:
        here, last = pool.index(point[name]), len(pool) - 1
        strides = (sign * 4**power for power in range(last.bit_length() // 2 + 1) for sign in (-1, 1))
        probes = sorted({0, here, last, *(here + stride for stride in strides if 0 < here + stride < last)})
        found = {at: self._moved(point, name, pool[at]) for at in probes}
        gaps = list(pairwise(probes))
        while gaps and len(found) < 500:
            low, high = gaps.pop()
            if high - low > 1 and found[low] is not found[high]:
                middle = (low + high) // 2
                found[middle] = self._moved(point, name, pool[middle])
                gaps += [(low, middle), (middle, high)]

    def _prefer_last_steps(self) -> None:
        """Under `days // 7 <= 4`, days 28 to 34 are equally near the limit, but only day 34 is the last."""
        ranges = [domain for domain in self.group.domains if isinstance(domain, Numbers)]
        for region in self.regions:
            for condition, nearest in region.nearest.items():
                if len(nearest.points) > 1 and ranges:
                    last = [
                        p for p in nearest.points if self._steps_over(p, ranges, condition, nearest.holds)
                    ]
                    nearest.points = last or nearest.points

    def _steps_over(self, point: Point, ranges: list[Numbers], condition: Condition, holds: bool) -> bool:
        for domain in ranges:
            for step in (domain.given.step, -domain.given.step):
                region = self._seen.get(_identity({**point, domain.name: subtract(point[domain.name], step)}))
                if region and (other := region.nearest.get(condition)) and other.holds != holds:
                    return True
        return False
