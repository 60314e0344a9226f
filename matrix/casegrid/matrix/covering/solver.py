"""Finds valid rows that have some given values, without going through the product."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from random import Random

from casegrid.errors import CasegridError
from casegrid.matrix.covering.rules import Every, Rule, members

_GUESSES = 20_000  # for one row
_QUICK_GUESSES = 200

Row = list[int]
Domains = list[int]
"""The values that each axis may still take."""


class Solver:
    """`usual` is a row that is likely to be valid. It matters only under an opaque rule."""

    def __init__(self, sizes: Sequence[int], rules: Iterable[Rule], usual: Sequence[int] = ()) -> None:
        self.sizes, self.rules = sizes, Every(rules).parts
        self.work = 0
        """How often a rule has been looked at, for those who keep to a budget."""
        self.watching = [[n for n, rule in enumerate(self.rules) if axis in rule.axes] for axis in range(len(sizes))]
        self._failures = Counter[int]()
        self.domains = [(1 << size) - 1 for size in sizes]
        self._usual = list(usual) if usual and any(rule.opaque for rule in self.rules) else [0] * len(sizes)
        self.valid = self._usual if self._narrow(self.domains, set(range(len(self.rules)))) else None
        """Some valid row, if there is one."""
        for cluster in self.clusters():
            self.valid = self.valid and self.solve({}, self.valid, doubted=cluster)

    def clusters(self) -> list[list[int]]:
        """The sets of axes that rules tie together."""
        clusters: list[frozenset[int]] = []
        for rule in self.rules:
            joined = rule.axes.union(*(cluster for cluster in clusters if cluster & rule.axes))
            clusters = [cluster for cluster in clusters if not cluster & joined] + [joined]
        return sorted(sorted(cluster) for cluster in clusters if cluster)

    def _rules_on(self, axes: Iterable[int]) -> set[int]:
        return {number for axis in axes for number in self.watching[axis]}

    def rules_any(self, axes: Iterable[int]) -> bool:
        return any(self.watching[axis] for axis in axes)

    def is_valid(self, row: Sequence[int]) -> bool:
        return all(rule.holds(row) for rule in self.rules)

    def allows(self, row: Row, changed: Iterable[int]) -> bool:
        """Whether a row is valid, if it was so before some axes were changed."""
        numbers = self._rules_on(changed)
        self.work += len(numbers)
        return all(self.rules[number].holds(row) for number in numbers)

    def _narrow(self, domains: Domains, queue: set[int]) -> bool:
        while queue:
            self.work += 1
            number = queue.pop()
            if (narrowing := self.rules[number].narrow(domains)) is None:
                self._failures[number] += 1
                return False
            for axis, left in narrowing.items():
                domains[axis] = left
                queue.update(self.watching[axis])
        return True

    def random_row(self, pins: Mapping[int, int], random: Random, axes: Sequence[int] = ()) -> Row | None:
        """A valid row that has `pins`, drawn at random on `axes` or on all of them."""
        near, axes = list(self.valid or ()), axes or range(len(self.sizes))
        for axis in axes:
            near[axis] = int(random.random() * self.sizes[axis])
        return self.solve(pins, near, doubted=axes)

    def narrowed(self, domains: Domains, pins: Mapping[int, int]) -> Domains | None:
        """What is left of `domains` beside `pins`, as far as each rule alone can tell."""
        left = domains.copy()
        for axis, value in pins.items():
            left[axis] &= 1 << value
        changed = [axis for axis in pins if left[axis] != domains[axis]]
        return left if all(left) and self._narrow(left, self._rules_on(changed)) else None

    def _moved(self, near: Row, pins: Mapping[int, int]) -> tuple[Row, set[int]]:
        row, changed = near.copy(), {axis for axis, value in pins.items() if near[axis] != value}
        for axis in changed:
            row[axis] = pins[axis]
        return row, changed

    def solve(self, pins: Mapping[int, int], near: Row, doubted: Iterable[int] = ()) -> Row | None:
        """A valid row that has `pins` and is much like `near`, which is valid but for its `doubted` axes."""
        row, changed = self._moved(near, pins)
        changed.update(doubted)
        if self.allows(row, changed):
            return row
        domains = self.narrowed(self.domains, pins)
        return domains and self._search(domains, row, changed, sure=True)

    def adjust(self, pins: Mapping[int, int], near: Row, within: Domains) -> Row | None:
        """Like `solve`, but it gives up soon. `within` is what `narrowed` gave for `pins` and some of `near`."""
        row, changed = self._moved(near, pins)
        return row if self.allows(row, changed) else self._search(within, row, changed, sure=False)

    def _search(self, domains: Domains, near: Row, suspects: set[int], *, sure: bool) -> Row | None:
        """Guesses only at the axes of a rule that the nearest row breaks, so a repair stays local."""
        stack = [(domains, set[int]())]
        for _ in range(_GUESSES if sure else _QUICK_GUESSES):
            if not stack:
                return None
            domains, queue = stack.pop()
            if not self._narrow(domains, queue):
                continue
            row, changed = near.copy(), suspects.copy()
            for axis, value in enumerate(near):
                if not domains[axis] >> value & 1:
                    left = list(members(domains[axis]))
                    row[axis] = left[(value + self.work) % len(left)]
                    changed.add(axis)
            numbers = self._rules_on(changed)
            self.work += len(numbers)
            broken = [number for number in numbers if not self.rules[number].holds(row)]
            if not broken:
                return row
            rule = self.rules[max(broken, key=self._failures.__getitem__)]
            if not (guess := self._guess(rule, row, domains, sure=sure)):
                return None
            axis, value = guess
            for mask in (domains[axis] & ~(1 << value), 1 << value):
                stack.append(([*domains[:axis], mask, *domains[axis + 1 :]], set(self.watching[axis])))
        if not sure:
            return None
        raise CasegridError(
            f"The rules are too tangled: {_GUESSES:,} steps did not settle whether a combination is possible. "
            "Split them into rules that each name a few levels."
        )

    def _guess(self, rule: Rule, row: Row, domains: Domains, *, sure: bool) -> tuple[int, int] | None:
        """An axis and a value to try first. An opaque rule gives no lead, so the way is towards the usual row."""
        unsettled = sorted(axis for axis in rule.axes if domains[axis].bit_count() > 1)
        if rule.opaque:
            usual = self._usual
            if unusual := [axis for axis in unsettled if row[axis] != usual[axis] and domains[axis] >> usual[axis] & 1]:
                axis = unusual[self.work % len(unusual)]
                return axis, usual[axis]
            if not sure:
                return None
        return unsettled[0], row[unsettled[0]]
