"""What an array of some strength must hold, and the fewest rows that could hold it."""

from collections import defaultdict
from collections.abc import Sequence
from random import Random

import numpy as np

from casegrid.matrix.covering.binary import binary_rows
from casegrid.matrix.covering.combinations import Combinations, Flags, Ints
from casegrid.matrix.covering.solver import Row, Solver

Impossible = list[dict[int, int]]


def free_of(impossible: Impossible, space: Combinations) -> Flags:
    """The combinations that have none of `impossible` in them."""
    flags = np.ones(space.total, bool)
    alike = defaultdict(list)
    for values in impossible:
        alike[tuple(axis for axis in space.axes if axis in values)].append(values)
    for axes, found in alike.items():
        groups = space.through[0][axes[0]]
        for axis in axes[1:]:
            groups = groups[(space.groups[groups] == axis).any(axis=1)]
        banned = np.zeros(space.sizes[list(axes)], bool)
        banned[tuple([values[axis] for values in found] for axis in axes)] = True
        shapes = defaultdict(list)
        for start, group in zip(space.starts[groups].tolist(), space.groups[groups].tolist(), strict=True):
            shapes[tuple((int(space.sizes[axis]), axis in axes) for axis in group)].append(start)
        for shape, starts in shapes.items():
            spread = banned.reshape([size if ruled else 1 for size, ruled in shape])
            flags[np.add.outer(starts, np.flatnonzero(np.broadcast_to(spread, [size for size, _ in shape])))] = False
    return flags


def _impossible(solver: Solver, valid: Row, axes: Sequence[int], strength: int) -> Impossible:
    """The combinations of up to `strength` values that no valid row holds, though each part of them is possible.

    One random valid row clears many combinations, so the solver is asked about few.
    """
    impossible: Impossible = []
    random = Random(0)
    for cluster in solver.clusters():
        found: Impossible = []
        witnesses = [valid]
        covered = [axis for axis in cluster if axis in axes]
        for size in range(1, min(strength, len(covered)) + 1):
            space = Combinations(solver.sizes, covered, size)
            unknown = free_of(found, space) & ~space.covered(np.array(witnesses))
            number = 0
            while unknown[number := number + int(unknown[number:].argmax())]:
                unknown[number], values = False, space.values(number)
                if row := solver.random_row(values, random, cluster):
                    witnesses.append(row)
                    unknown[space.held_by(np.array(row))] = False
                else:
                    found.append(values)
        impossible += found
    return sorted(impossible, key=lambda values: (len(values), sorted(values.items())))


class Goal:
    def __init__(self, solver: Solver, axes: Sequence[int], strength: int) -> None:
        assert solver.valid, "a model with no valid row has no goal"
        self.solver, self.valid = solver, solver.valid
        self.no_rows = np.zeros((0, len(solver.sizes)), np.intp)
        self.space = Combinations(solver.sizes, axes, strength)
        self.impossible = _impossible(solver, self.valid, axes, strength)
        self.possible = free_of(self.impossible, self.space)

    def left_by(self, rows: Ints) -> Flags:
        return self.possible & ~self.space.covered(rows)

    def bound(self, needed: Flags) -> int:
        """No fewer rows can hold `needed`: each value of an axis takes as many as it has combinations in one group."""
        space = self.space
        if needed.all():
            pairwise = binary_rows(len(space.axes)) if space.strength == 2 else 0
            return max(int(space.lengths.max()), pairwise)
        firsts = np.cumsum(space.sizes) - space.sizes
        most = np.zeros(space.sizes.sum(), np.intp)
        for groups, axes, values in space.parts(np.flatnonzero(needed)):
            slots = space.starts[groups] + values  # one for each value in each group
            np.maximum.at(most, firsts[axes] + values, np.bincount(slots)[slots])
        return int(np.add.reduceat(most, firsts).max())
