"""A verified covering array for a model. The same model and request always give the same rows."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from math import comb, prod

import numpy as np

from casegrid.errors import CasegridError
from casegrid.matrix.covering.budgets import Weights, fill, lean, ration
from casegrid.matrix.covering.combinations import Ints, count_combinations
from casegrid.matrix.covering.figures import Covering
from casegrid.matrix.covering.goals import Goal, Impossible
from casegrid.matrix.covering.rules import Rule
from casegrid.matrix.covering.smallest import smallest
from casegrid.matrix.covering.solver import Solver

_COMBINATIONS = 10_000_000
_HELD = 30_000_000
_RATIONED = 1_000_000  # the most combinations that a budget with no strength goes after


@dataclass(frozen=True)
class Array:
    rows: list[tuple[int, ...]] = field(default_factory=list)
    """Sorted, and all different."""
    strength: int = 1
    """Lower than was asked for if there are fewer axes, or if the budget does not reach that far."""
    combinations: int = 0
    """Those of that strength that a valid row can hold."""
    covered: int = 0
    lower_bound: int = 0
    impossible: Impossible = field(default_factory=list)

    def covering(self, impossible: list[dict[str, str]], kept: int = 0) -> Covering:
        """Its figures, with the impossible combinations by name."""
        optimal = self.covered == self.combinations and len(self.rows) == self.lower_bound
        return Covering(
            len(self.rows), kept, self.strength, self.combinations, self.covered, self.lower_bound, optimal, impossible
        )


def _excess(sizes: Sequence[int], strength: int) -> str | None:
    """How a strength is past the limits, if it is."""
    varied = sorted(sizes, reverse=True)
    strength = min(strength, len(varied))
    if (total := count_combinations(varied, strength)) > _COMBINATIONS:
        return f"{total:,} combinations, past the limit of {_COMBINATIONS:,}"
    rows, groups = prod(varied[:strength]), comb(len(varied), strength)
    if rows * groups > _HELD:
        return f"{rows:,} cells that each hold {groups:,} combinations, past the limit of {_HELD:,} in all"
    return None


class _Request:
    def __init__(
        self, solver: Solver, axes: Sequence[int], weights: Weights, strength: int | None, budget: int | None
    ) -> None:
        self.solver, self.weights, self.strength, self.budget = solver, weights, strength, budget
        self.goal = cache(lambda strength: Goal(solver, axes, strength))
        varied = [solver.sizes[axis] for axis in axes]
        highest = min(strength or len(varied), len(varied))
        self.strengths = [1]
        for higher in range(2, highest + 1):
            if not strength and (count_combinations(varied, higher) > _RATIONED or _excess(varied, higher)):
                break
            self.strengths.append(higher)
        self.exhaustive = self.strengths[-1] >= len(varied)

    def is_met(self, rows: Ints) -> bool:
        if self.budget and len(rows) >= self.budget:
            return True
        return bool(self.strength) and not self.goal(self.strengths[-1]).left_by(rows).any()

    def rows(self, kept: Ints) -> Ints:
        """`kept`, and what the request takes beside them."""
        top = self.strengths[-1]
        if not self.budget:
            return lean(self.goal(top), self.weights, kept, smallest(self.goal(top), kept))
        rows = kept
        for strength in self.strengths:
            goal = self.goal(strength)
            whole = None
            if len(kept) + goal.bound(goal.left_by(kept)) <= self.budget * 1.5:  # or else too little of it would stay
                whole = smallest(goal, kept, 0 if self.strength and strength == top else self.budget)
            if whole is None or len(whole) > self.budget:
                rows = ration(goal, self.weights, kept, rows, whole, self.budget)
                if goal.left_by(rows).any():
                    return fill(goal, rows, self.budget)
            else:
                rows = lean(goal, self.weights, kept, whole)
        return rows if self.strength or self.exhaustive else fill(goal, rows, self.budget)

    def verified(self, rows: Ints) -> Array:
        """The array, with its figures worked out again from the rows alone."""
        different = sorted(set(map(tuple, rows.tolist())))
        for strength in self.strengths if self.budget else self.strengths[-1:]:
            goal = self.goal(strength)
            if left := int(goal.left_by(rows).sum()):
                break
        if (left and not self.budget) or not all(map(self.solver.is_valid, different)):
            raise AssertionError("A covering array breaks a rule or lacks a combination. This is a fault in casegrid.")
        possible = int(goal.possible.sum())
        return Array(different, strength, possible, possible - left, goal.bound(goal.possible), goal.impossible)


def cover(
    weights: Weights,
    rules: Sequence[Rule],
    *,
    strength: int | None,
    budget: int | None = None,
    kept: Collection[tuple[int, ...]] = (),
    planned: Collection[tuple[int, ...]] = (),
    over: Sequence[int] = (),
    usual: Sequence[int] = (),
) -> Array:
    """Valid rows that include `kept`, which must be valid, and hold every possible combination of `strength` values.

    `weights` has a list for each axis, and a weight in it for each value. No rows are added past `budget`: lower
    strengths come first, then the heaviest combinations. With no `strength`, all of the budget is used.
    `planned` rows are added if they finish the array and no fewer are found. `over` names the axes, if not all.
    `usual` is a row that is likely to be valid.
    """
    sizes = [len(values) for values in weights]
    over = over or range(len(sizes))
    axes = [axis for axis in over if sizes[axis] > 1] or [over[0]]  # every row has the value of the others
    if strength and (excess := _excess([sizes[axis] for axis in axes], strength)):
        raise CasegridError(f"Strength {strength} takes {excess}. Lower it, or use fewer values.")
    solver = Solver(sizes, rules, usual)
    if solver.valid is None or not all(sizes):
        return Array()
    request = _Request(solver, axes, weights, strength, budget)

    def table(rows: Iterable[tuple[int, ...]]) -> Ints:
        return np.array(sorted(set(rows)), np.intp).reshape(-1, len(sizes))

    rows = stored = table(kept)
    if not request.is_met(stored):
        # Built afresh first, so that a run that was cut short goes on to the very array that it began.
        rows = request.rows(stored[:0])
        if not set(kept) <= set(map(tuple, rows.tolist())):
            rows = request.rows(stored)
            begun = table([*kept, *filter(solver.is_valid, planned)])
            if len(begun) <= len(rows) and request.is_met(begun):
                rows = begun
    return request.verified(rows)
