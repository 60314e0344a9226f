"""Finds the regions of a group that is too large to list.

From each new region one given is moved at a time. A range is bisected wherever an answer changes, and the
search climbs toward any limit that it has not yet crossed.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, pairwise
from random import Random
from typing import Any

from casegrid.matrix.conditions import Condition
from casegrid.matrix.givens import Domain, ManyRows, NoValueError, Numbers
from casegrid.matrix.groups import Point
from casegrid.matrix.regions import Partition, Region, identity

MOST_POINTS = 20_000  # besides one pass over each table
_POLISH_POINTS = 150  # spent only on getting nearer to a limit already crossed
_ROWS_A_SWEEP = 200  # after the first sweep of a table, which takes them all
_PLACES_A_SWEEP = 4  # in a list of rows
_POINTS_A_BISECTION = 500
_SHORT_RANGE = 16


class Search:
    def __init__(self, partition: Partition, base: Mapping[str, Any], random: Random) -> None:
        self._partition, self._group, self._base, self._random = partition, partition.group, base, random
        self._swept: set[tuple[Any, ...]] = set()
        self._scanned: set[str] = set()
        self._tried = 0

    def run(self) -> None:
        partition, explored, polished = self._partition, 0, 0
        rows = sum(len(d.given.table.rows) for d in self._group.domains if d.given.table is not None)
        while self._tried < MOST_POINTS + rows:
            if region := next(islice(partition.regions.values(), explored, None), None):
                explored += 1
                self._sweep(region.points[0])
            elif partition.improved:
                region, condition = next(iter(partition.improved))
                del partition.improved[region, condition]
                nearest, before = region.nearest[condition], self._tried
                if not self._crossed(region, condition):
                    self._sweep(nearest.points[0], condition)
                elif nearest.distance and polished < _POLISH_POINTS:
                    self._sweep(nearest.points[0], condition)
                    polished += self._tried - before
            else:
                return

    def _crossed(self, region: Region, condition: Condition) -> bool:
        nearest = region.nearest[condition]
        others = (other.nearest.get(condition) for other in self._partition.regions.values())
        return any(other and other.limit == nearest.limit and other.holds != nearest.holds for other in others)

    def _moved(self, point: Point, name: str, value: Any) -> Region | None:
        """The region of `point` with one given changed, and those that depend on it redrawn if they must be."""
        self._tried += 1
        moved = {**point, name: value}
        if self._group.crossed or any(name in domain.needs for domain in self._group.domains):
            try:
                moved = self._group.draw(self._base, self._random, keep=moved)
            except NoValueError:
                self._tried += 30  # it took a pass over a table to find that out
                return None
        return self._partition.add(moved)

    def _sweep(self, point: Point, toward: Condition | None = None) -> None:
        for domain in self._group.domains:
            name = domain.name
            if toward and name not in toward.givens:
                continue
            line = (name, *identity(point if isinstance(domain, ManyRows) else {**point, name: None}))
            scope = self._partition.scope(point)
            pool = domain.pool(scope)
            if isinstance(domain, Numbers) and len(pool) > _SHORT_RANGE:
                self._bisect(point, name, pool)
            elif line not in self._swept:
                self._swept.add(line)
                for value in self._alternatives(domain, point[name], pool):
                    if domain.admits(scope, value):
                        self._moved(point, name, value)

    def _alternatives(self, domain: Domain, value: Any, pool: Sequence[Any]) -> Iterator[Any]:
        places = range(len(value)) if isinstance(domain, ManyRows) else [None]
        for at in self._random.sample(places, min(len(places), _PLACES_A_SWEEP)):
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
        while gaps and len(found) < _POINTS_A_BISECTION:
            low, high = gaps.pop()
            if high - low > 1 and found[low] is not found[high]:
                middle = (low + high) // 2
                found[middle] = self._moved(point, name, pool[middle])
                gaps += [(low, middle), (middle, high)]
