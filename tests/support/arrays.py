"""Checks on covering arrays that share no code with the product."""

from itertools import combinations, product
from math import prod


def held(rows, strength):
    """The combinations in rows that are dicts."""
    return {found for row in rows for found in combinations(sorted(row.items()), min(strength, len(row)))}


def every_row(axes):
    return [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]


def holds_every_combination(rows, sizes, strength):
    """For rows of value numbers, under no constraints."""
    columns = list(zip(*rows, strict=True))
    return all(set(column) == set(range(size)) for column, size in zip(columns, sizes, strict=True)) and all(
        len(set(zip(*(columns[axis] for axis in group), strict=True))) == prod(sizes[axis] for axis in group)
        for group in combinations(range(len(sizes)), strength)
    )
