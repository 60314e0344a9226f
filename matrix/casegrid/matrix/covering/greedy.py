"""A first array, grown an axis at a time: each row takes its best value, and new rows take what is left."""

from math import comb

import numpy as np

from casegrid.matrix.covering.combinations import Flags, Ints
from casegrid.matrix.covering.goals import Goal

FREE = -1
"""In place of a value that is not chosen yet."""

_TRIES = 12  # rows offered a combination before it gets a new one


class _Growth:
    def __init__(self, goal: Goal, needed: Flags, start: Ints) -> None:
        self.goal, self.space, self.solver, self.needed = goal, goal.space, goal.solver, needed
        self.random = np.random.RandomState(0)
        self.rows, self.count = np.asfortranarray(start.copy()), len(start)
        self.witnesses = [goal.valid] * self.count
        """For each row, a valid one that has its chosen values."""
        self.domains = [self.solver.domains] * self.count
        self.ruled = [axis for axis, rules in enumerate(self.solver.watching) if rules]
        for number, row in enumerate(start.tolist() if self.ruled else []):
            self.rows[number, self.ruled] = FREE
            chosen = {axis: row[axis] for axis in self.space.axes if axis in self.ruled and row[axis] != FREE}
            if not self.give(number, chosen):
                for axis, value in chosen.items():
                    self.give(number, {axis: value})

    def give(self, number: int, values: dict[int, int]) -> bool:
        """Sets `values` in a row, unless no valid row could come of it."""
        if self.solver.rules_any(values):
            domains = self.solver.narrowed(self.domains[number], values)
            if not domains or not (witness := self.solver.adjust(values, self.witnesses[number], domains)):
                return False
            self.domains[number], self.witnesses[number] = domains, witness
        for axis, value in values.items():
            self.rows[number, axis] = value
        return True

    def add_row(self, values: dict[int, int]) -> int:
        if self.count == len(self.rows):
            more = np.full((self.count + 16, len(self.space.sizes)), FREE)
            self.rows = np.asfortranarray(np.vstack([self.rows, more]))
        witness, domains = self.goal.valid, self.solver.domains
        if self.solver.rules_any(values):
            witness, domains = self.solver.solve(values, witness) or [], self.solver.narrowed(domains, values) or []
        self.witnesses.append(witness)
        self.domains.append(domains)
        for axis, value in values.items():
            self.rows[self.count, axis] = value
        self.count += 1
        return self.count - 1

    def grow(self, place: int) -> None:
        """Covers the groups that end in the axis at `place`."""
        space, axis = self.space, self.space.axes[place]
        groups = slice(comb(place, space.strength), comb(place + 1, space.strength))
        first, size = int(space.starts[groups.start]), int(space.sizes[axis])
        run = slice(first, first + int(space.lengths[groups].sum()))
        # A line for each setting of a group's other axes, and a last one for settings that are not whole.
        gains = np.where(self.goal.possible[run], self.needed[run], -len(space.groups))
        gains = np.append(gains, [0] * size).astype(np.int32).reshape(-1, size)
        others = space.groups[groups, :-1].T

        def lines_of(row: Ints) -> Ints:
            lines = (space.held_by(row, groups) - row[..., axis, None] - first) // size
            for axes in others:
                lines[row.take(axes, axis=-1) == FREE] = -1
            return lines

        rows = self.rows[: self.count]
        lines, chosen = lines_of(rows), rows[:, axis] != FREE
        gains[lines[chosen], rows[chosen, axis, None]] = 0
        ties = self.random.random_sample((self.count, size))
        for number in np.flatnonzero(~chosen).tolist():
            scores = gains.take(lines[number], axis=0).sum(axis=0) + ties[number]
            while scores[value := int(scores.argmax())] >= 1:
                if self.give(number, {axis: value}):
                    gains[lines[number], value] = 0
                    break
                scores[value] = 0
        alone = place < space.strength and not self.count  # one group's combinations cannot share rows
        flat = gains.ravel()
        for left in np.flatnonzero(flat > 0).tolist():
            if flat[left] > 0:
                values = space.values(first + left)
                if alone:
                    self.add_row(values)
                else:
                    number = self.place(values)
                    gains[lines_of(self.rows[number]), values[axis]] = 0

    def place(self, values: dict[int, int]) -> int:
        """Puts a combination in the row that has most of it, and returns that row's number."""
        fit = np.ones(self.count, np.intp)
        for axis, value in values.items():
            column = self.rows[: self.count, axis]
            fit *= 2 * (column == value) + (column == FREE)
        fitting = fit.nonzero()[0]
        numbers = fitting[np.argsort(-fit[fitting], kind="stable")].tolist()
        for axis, value in values.items():
            if self.solver.watching[axis]:
                numbers = [number for number in numbers if self.domains[number][axis] >> value & 1]
        for number in numbers[:_TRIES]:
            if self.give(number, values):
                return int(number)
        return self.add_row(values)

    def finished(self) -> Ints:
        rows = self.rows[: self.count]
        filled = np.where(rows == FREE, self.random.randint(1 << 30, size=rows.shape) % self.space.sizes, rows)
        if self.ruled and self.count:
            filled[:, self.ruled] = np.array(self.witnesses)[:, self.ruled]
        return np.ascontiguousarray(filled)


def complete(goal: Goal, needed: Flags, start: Ints) -> Ints:
    """Valid rows that hold `needed`. They begin as `start`, less any of its values that break a rule."""
    growth = _Growth(goal, needed, start)
    for place in range(goal.space.strength - 1, len(goal.space.axes)):
        growth.grow(place)
    return growth.finished()
