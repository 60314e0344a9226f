"""A PICT model's rows: one array of valid values, and one more for each negative value."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import cycle
from operator import eq

from casegrid.errors import CasegridError
from casegrid.matrix.covering.arrays import Array, cover
from casegrid.matrix.covering.figures import Covering
from casegrid.matrix.covering.rules import Reading, Test
from casegrid.matrix.pict.reading import Model

_Rows = list[tuple[int, ...]]


@dataclass(frozen=True)
class PictArray:
    rows: list[dict[str, str]]
    """`{PARAMETER: value}`, as the model spells them. A value's aliases take turns, and a negative one keeps its ~."""
    covering: Covering


class _Part:
    """The rows that have one negative value, or none. `choices` are the numbers of each parameter's values there."""

    def __init__(self, model: Model, negative: dict[int, int]) -> None:
        self.model, self.negative = model, negative
        self.choices = [
            [negative[number]] if number in negative else [at for at, v in enumerate(p.values) if not v.negative]
            for number, p in enumerate(model.parameters)
        ]
        self.weights = [[p.values[at].weight for at in c] for p, c in zip(model.parameters, self.choices, strict=True)]
        self.rules = [rule.on([Reading(*axis) for axis in enumerate(self.choices)]) for rule in model.constraints]

    def array(self, strength: int | None, budget: int | None) -> Array:
        if self.negative and strength:
            orders = [sub.strength or 0 for sub in self.model.submodels if self.negative.keys() & sub.members]
            strength = max([strength, *orders]) - 1  # the negative value is in every combination
            if not strength:
                return cover(self.weights, self.rules, strength=1, over=list(self.negative))
        elif self.model.submodels and strength:
            return self._nested(strength)
        return cover(self.weights, self.rules, strength=strength, budget=budget)

    def _nested(self, strength: int) -> Array:
        """The rows of each sub-model's own array are the values of one axis."""
        submodels = [(sub.members, sub.strength or strength) for sub in self.model.submodels]
        found: list[list[Reading]] = [[] for _ in self.choices]
        weights: list[list[int]] = []
        for members, order in submodels:
            inner = cover(self.weights, self.rules, strength=order, over=members)
            settings = sorted({tuple(row[member] for member in members) for row in inner.rows})
            if not settings:
                return inner
            for member, values in zip(members, zip(*settings, strict=True), strict=True):
                found[member].append(Reading(len(weights), values))
            weights.append([1] * len(settings))
        for readings, own in zip(found, self.weights, strict=True):
            if not readings:
                readings.append(Reading(len(weights), range(len(own))))
                weights.append(own)
        firsts = [readings[0] for readings in found]
        named = [Reading(r.axis, [c[at] for at in r.values]) for r, c in zip(firsts, self.choices, strict=True)]
        rules = [rule.on(named) for rule in self.model.constraints]
        rules += [Test([0, 1], eq).on([first, other]) for first, *others in found for other in others]
        outer = cover(weights, rules, strength=strength)
        rows: _Rows = [tuple(first.values[row[first.axis]] for first in firsts) for row in outer.rows]
        # A constraint between sub-models can rule out a row of one, and with it combinations that are possible.
        for members, order in submodels:
            rows = cover(self.weights, self.rules, strength=order, over=members, kept=rows).rows
        return cover(self.weights, self.rules, strength=min(strength, *(order for _, order in submodels)), kept=rows)


def _shares(sizes: Sequence[int], budget: int) -> list[int]:
    """A row for each part as far as `budget` goes, and the rest in proportion."""
    shares = [0] * len(sizes)
    for _ in range(budget):
        shares[min(range(len(sizes)), key=lambda part: shares[part] / sizes[part] if sizes[part] else budget)] += 1
    return shares


def array_of(model: Model, strength: int | None, budget: int | None) -> PictArray:
    """With neither a strength nor a budget, the strength is 2."""
    if budget and model.submodels:
        raise CasegridError("A number of cases cannot go with sub-models. Leave out one or the other.")
    negatives = [{n: at} for n, p in enumerate(model.parameters) for at, value in enumerate(p.values) if value.negative]
    parts = [_Part(model, negative) for negative in [{}, *negatives]]
    if budget and not negatives:
        arrays = [parts[0].array(strength, budget)]
    else:
        arrays = [part.array(strength or 2, None) for part in parts]
    if not any(array.rows for array in arrays):
        raise CasegridError("No row meets all of this model's constraints. Loosen them.")
    if budget and negatives and (not strength or sum(len(array.rows) for array in arrays) > budget):
        shares = _shares([len(array.rows) for array in arrays], budget)
        arrays = [
            part.array(strength, share) if share else replace(whole, rows=[], covered=0)
            for part, whole, share in zip(parts, arrays, shares, strict=True)
        ]
    spellings = [[["~" * v.negative + name for name in v.names] for v in p.values] for p in model.parameters]
    turns = [[cycle(names) for names in values] for values in spellings]
    names = [parameter.name for parameter in model.parameters]
    rows = [
        {names[number]: next(turns[number][part.choices[number][at]]) for number, at in enumerate(row)}
        for part, array in zip(parts, arrays, strict=True)
        for row in array.rows
    ]
    impossible = [
        {
            names[n]: spellings[n][at][0]
            for n, at in sorted(({n: part.choices[n][at] for n, at in values.items()} | part.negative).items())
        }
        for part, array in zip(parts, arrays, strict=True)
        for values in (array.impossible if array.combinations else [{}])
        if values or part.negative
    ]
    return PictArray(rows, Covering.of(arrays, impossible))
