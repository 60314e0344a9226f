"""Numbers every combination of values that an array has to hold."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain, combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.signedinteger[Any]]
Flags = NDArray[np.bool_]

_CHUNK = 2_000_000  # numbers worked out at once


def count_combinations(sizes: Sequence[int], strength: int) -> int:
    counts = [1] + [0] * strength
    for size in sizes:
        counts = [1, *(count + fewer * size for count, fewer in zip(counts[1:], counts, strict=False))]
    return counts[strength]


def groups_of(items: Sequence[int], size: int) -> Ints:
    """Every `size` of `items`, in their order. Those that end in the same item are together."""
    flat = np.fromiter(chain.from_iterable(combinations(items[::-1], size)), np.intp)
    return np.ascontiguousarray(flat.reshape(-1, size)[::-1, ::-1])


class Combinations:
    """A group is `strength` of the `axes`. Its combinations are numbered in a run, the last axis moving fastest."""

    def __init__(self, sizes: Sequence[int], axes: Sequence[int], strength: int) -> None:
        self.sizes, self.strength = np.array(sizes, np.intp), strength
        self.axes = sorted(axes, key=lambda axis: -sizes[axis])
        self.groups = groups_of(self.axes, strength)
        spans = np.cumprod(self.sizes[self.groups][:, ::-1], axis=1)[:, ::-1]
        self.strides = spans // self.sizes[self.groups]
        self.lengths = spans[:, 0]
        self.starts = np.cumsum(self.lengths) - self.lengths
        self.total = int(self.lengths.sum())

    def held_by(self, rows: Ints, groups: Ints | slice = slice(None)) -> Ints:
        """For a row or each of several, the combination that it holds in each group."""
        numbers = self.starts[groups]
        for axes, strides in zip(self.groups[groups].T, self.strides[groups].T, strict=True):
            numbers = numbers + rows.take(axes, axis=-1) * strides
        return numbers

    def chunks(self, rows: Ints) -> Iterator[tuple[slice, Ints]]:
        """`held_by`, a few rows at a time."""
        step = _CHUNK // len(self.groups) + 1
        parts = (slice(start, start + step) for start in range(0, len(rows), step))
        return ((part, self.held_by(rows[part])) for part in parts)

    def covered(self, rows: Ints) -> Flags:
        flags = np.zeros(self.total, bool)
        for _, numbers in self.chunks(rows):
            flags[numbers] = True
        return flags

    def values(self, number: int) -> dict[int, int]:
        """A combination's value on each of its axes."""
        group = self.starts.searchsorted(number, "right") - 1
        rest, values = number - int(self.starts[group]), {}
        for axis, stride in zip(self.groups[group].tolist(), self.strides[group].tolist(), strict=True):
            values[axis], rest = divmod(rest, stride)
        return values

    def parts(self, numbers: Ints) -> Iterator[tuple[Ints, Ints, Ints]]:
        """For each place in a group: the groups of some combinations, their axes there, and their values."""
        groups = self.starts.searchsorted(numbers, "right") - 1
        rest = numbers - self.starts[groups]
        for axes, strides in zip(self.groups.T, self.strides.T, strict=True):
            values, rest = np.divmod(rest, strides[groups])
            yield groups, axes[groups], values

    @cached_property
    def through(self) -> tuple[Ints, Ints]:
        """For each axis: the groups that it is in, and its stride in each."""
        order = np.argsort(self.groups, axis=None, kind="stable").reshape(len(self.axes), -1)
        places = np.zeros((len(self.sizes), order.shape[1]), np.intp)
        places[sorted(self.axes)] = order
        return places // self.strength, self.strides.ravel()[places]
