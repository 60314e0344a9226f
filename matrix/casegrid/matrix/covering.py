"""Covering arrays, built greedily: each row starts from a combination that no row has yet."""

from collections.abc import Mapping, Sequence
from itertools import combinations, product
from math import comb, prod
from random import Random
from typing import Any

from casegrid.errors import Problem, TaxonomyError
from casegrid.matrix.exclusions import Axes, Exclusions
from casegrid.taxonomy import limits
from casegrid.taxonomy.model import Suite

Space = tuple[Axes, Mapping[str, Sequence[Any]]]
"""One scenario's levels and crossed givens."""

_Pick = tuple[str, int]  # an axis, and a position on it
_Combination = tuple[_Pick, ...]


class _Builder:
    def __init__(self, spaces: Sequence[Space], exclusions: Exclusions, suite: Suite) -> None:
        self.spaces, self.exclusions = spaces, exclusions
        self.random = Random(0)  # breaks ties; it is not the dataset's seed, since the cells must not depend on that
        # A category follows from its scenario, so it is no axis of its own.
        self.sizes = {"scenario": len(spaces)} | {
            axis: len(values)
            for levels, crossed in spaces
            for axis, values in {**levels, **crossed}.items()
            if axis not in ("scenario", "category")
        }
        self.axes = [axis for axis in self.sizes if axis == "scenario" or self.sizes[axis] > 1]
        self.strength = min(suite.strength or 1, len(self.axes))
        groups = combinations(sorted(self.axes), self.strength)
        if comb(len(self.axes), self.strength) > limits.COMBINATIONS or (
            sum(prod(self.sizes[axis] for axis in group) for group in combinations(self.axes, self.strength))
            > limits.COMBINATIONS
        ):
            message = f"strength {suite.strength} is past the limit of {limits.COMBINATIONS:,} combinations. Lower it."
            raise TaxonomyError(Problem(suite.place, message))
        self.uncovered: dict[_Combination, None] = dict.fromkeys(
            tuple(zip(group, positions, strict=True))
            for group in sorted(groups, key=lambda group: -prod(self.sizes[axis] for axis in group))
            for positions in product(*(range(self.sizes[axis]) for axis in group))
        )

    def possible(self, picks: dict[str, int]) -> bool:
        """Whether some allowed cell has `picks`, which include a scenario."""
        levels, crossed = self.spaces[picks["scenario"]]
        if any(axis not in levels and axis not in crossed for axis in picks):
            return False
        values = {axis: levels[axis][at] for axis, at in picks.items() if axis in levels and axis != "scenario"}
        return self.exclusions.complete(values, levels) is not None

    def fill(self, seed: _Combination) -> dict[str, int] | None:
        picks = dict(seed)
        if "scenario" in picks and not self.possible(picks):
            return None
        for axis in self.axes:
            if axis in picks or (
                axis != "scenario" and not any(axis in part for part in self.spaces[picks["scenario"]])
            ):
                continue
            others = list(combinations(sorted(picks.items()), self.strength - 1))
            gains = [
                sum(tuple(sorted((*other, (axis, at)))) in self.uncovered for other in others)
                for at in range(self.sizes[axis])
            ]
            ranked = sorted(range(len(gains)), key=lambda at: (-gains[at], self.random.random()))
            best = next((at for at in ranked if self.possible(picks | {axis: at})), None)
            if best is None:
                return None
            picks[axis] = best
        return picks

    def rows(self, kept: Sequence[dict[str, int]] = ()) -> list[dict[str, int]]:
        rows = list({str(sorted(picks.items())): picks for picks in kept}.values())
        for row in rows:
            for covered in combinations(sorted(row.items()), self.strength):
                self.uncovered.pop(covered, None)
        for seed in list(self.uncovered):
            if seed in self.uncovered and (picks := self.fill(seed)):
                rows.append(picks)
                for covered in combinations(sorted(picks.items()), self.strength):
                    self.uncovered.pop(covered, None)
        return rows


def cover(
    spaces: Sequence[Space], exclusions: Exclusions, suite: Suite, kept: Sequence[dict[str, int]]
) -> list[dict[str, Any]]:
    """Allowed cells that between them hold every possible combination of `suite.strength` values."""
    builder = _Builder(spaces, exclusions, suite)

    def order(picks: dict[str, int]) -> list[int]:
        return [picks.get(axis, 0) for axis in builder.axes]

    rows = builder.rows()
    if not {tuple(order(picks)) for picks in kept} <= {tuple(order(picks)) for picks in rows}:
        rows = _Builder(spaces, exclusions, suite).rows(kept)
    rows.sort(key=order)
    return [
        {
            axis: values[0 if axis == "scenario" else picks.get(axis, 0)]
            for part in spaces[picks["scenario"]]
            for axis, values in part.items()
        }
        for picks in rows
    ]
