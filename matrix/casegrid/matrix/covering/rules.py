"""What a valid row must satisfy. A set of an axis's values is a bit mask."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, reduce
from itertools import product
from math import prod
from operator import and_, or_
from typing import Any, NamedTuple

_TRIED = 256  # the most settings of several axes that are tried one by one
_OPAQUE = 20_000  # settings, past which a test of many axes cannot be gone through

Narrowing = dict[int, int] | None
"""The axes that lose values, each with those it has left. None if the rule cannot hold."""


def members(mask: int) -> Iterator[int]:
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest


class Among:
    """An axis has one of some values."""

    opaque = False

    def __init__(self, axis: int, mask: int) -> None:
        self.axis, self.mask, self.axes = axis, mask, frozenset([axis])

    def holds(self, row: Sequence[int]) -> bool:
        return self.mask >> row[self.axis] & 1 == 1

    def narrow(self, domains: Sequence[int]) -> Narrowing:
        left = domains[self.axis] & self.mask
        return {} if left == domains[self.axis] else {self.axis: left} if left else None


class Relation:
    """Any test of the values of several axes."""

    def __init__(self, sizes: Mapping[int, int], test: Callable[..., bool]) -> None:
        self._order, self.axes = list(sizes), frozenset(sizes)
        self.opaque = len(sizes) > 4 and prod(sizes.values()) > _OPAQUE
        self._test, self._narrow = cache(test), cache(self._supported)

    def holds(self, row: Sequence[int]) -> bool:
        return self._test(*[row[axis] for axis in self._order])

    def narrow(self, domains: Sequence[int]) -> Narrowing:
        counts = [domains[axis].bit_count() for axis in self._order]
        if prod(counts) > max(0 if self.opaque else _TRIED, *counts):
            return {}
        return self._narrow(*[domains[axis] for axis in self._order])

    def _supported(self, *domains: int) -> Narrowing:
        passing = [values for values in product(*map(members, domains)) if self._test(*values)]
        if not passing:
            return None
        left = [sum(1 << value for value in set(column)) for column in zip(*passing, strict=True)]
        return {axis: now for axis, now, before in zip(self._order, left, domains, strict=True) if now != before}


class _Joined:
    def __init__(self, parts: Iterable["Rule"], merge: Callable[[int, int], int]) -> None:
        flat = [inner for part in parts for inner in (part.parts if isinstance(part, type(self)) else [part])]
        masks: dict[int, list[int]] = {}
        for part in flat:
            if isinstance(part, Among):
                masks.setdefault(part.axis, []).append(part.mask)
        self.parts: list[Rule] = [Among(axis, reduce(merge, found)) for axis, found in masks.items()]
        self.parts += [part for part in flat if not isinstance(part, Among)]
        self.axes: frozenset[int] = frozenset().union(*(part.axes for part in self.parts))
        self.opaque: bool = any(part.opaque for part in self.parts)


class Every(_Joined):
    """All its parts hold. With none, it always holds."""

    def __init__(self, parts: Iterable["Rule"]) -> None:
        super().__init__(parts, and_)

    def holds(self, row: Sequence[int]) -> bool:
        return all(part.holds(row) for part in self.parts)

    def narrow(self, domains: Sequence[int]) -> Narrowing:
        merged: dict[int, int] = {}
        for part in self.parts:
            if (narrowing := part.narrow(domains)) is None:
                return None
            for axis, left in narrowing.items():
                merged[axis] = merged.get(axis, left) & left
        return merged if all(merged.values()) else None


class Either(_Joined):
    """One of its parts holds. With none, it never holds."""

    def __init__(self, parts: Iterable["Rule"]) -> None:
        super().__init__(parts, or_)

    def holds(self, row: Sequence[int]) -> bool:
        return any(part.holds(row) for part in self.parts)

    def narrow(self, domains: Sequence[int]) -> Narrowing:
        merged: Narrowing = None
        for part in self.parts:
            if (narrowing := part.narrow(domains)) is None:
                continue
            if merged is not None:
                joined = ((axis, left | merged[axis]) for axis, left in narrowing.items() if axis in merged)
                narrowing = {axis: left for axis, left in joined if left != domains[axis]}
            if not (merged := narrowing):
                break
        return merged


Rule = Among | Relation | Every | Either


class Reading(NamedTuple):
    """A name that a rule can read: the axis that settles it, and what it is for each of that axis's values."""

    axis: int
    values: Sequence[Any]


class Test(NamedTuple):
    """Passes or fails on some of a model's names, which are given by number."""

    names: Sequence[int]
    passes: Callable[..., bool]

    def negated(self) -> "Test":
        return Test(self.names, lambda *values: not self.passes(*values))

    def on(self, readings: Sequence[Reading]) -> Rule:
        """The rule on axes, given a reading for each of the model's names."""
        read = [readings[name] for name in self.names]
        sizes = {reading.axis: len(reading.values) for reading in read if len(reading.values) > 1}
        axes = list(sizes)

        def passes(*values: int) -> bool:
            row = dict(zip(axes, values, strict=True))
            return self.passes(*[reading.values[row.get(reading.axis, 0)] for reading in read])

        if len(axes) > 1:
            return Relation(sizes, passes)
        if axes:
            return Among(axes[0], sum(1 << value for value in range(sizes[axes[0]]) if passes(value)))
        return Every([]) if passes() else Either([])


class Join(NamedTuple):
    every: bool
    """Whether all of `parts` must hold, and not just one."""
    parts: Sequence["Formula"]

    def negated(self) -> "Join":
        return Join(not self.every, [part.negated() for part in self.parts])

    def on(self, readings: Sequence[Reading]) -> Rule:
        joined = (Every if self.every else Either)(part.on(readings) for part in self.parts)
        return joined.parts[0] if len(joined.parts) == 1 else joined


Formula = Test | Join
"""A rule as its model states it, before names are tied to axes."""
