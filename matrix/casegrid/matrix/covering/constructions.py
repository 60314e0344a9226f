"""Starts for an array, from designs that suit its largest axes. A start may leave values free and combinations out."""

from collections.abc import Iterator, Sequence
from math import ceil, prod

import numpy as np

from casegrid.matrix.covering.binary import binary
from casegrid.matrix.covering.combinations import Combinations, Ints
from casegrid.matrix.covering.cyclic import cyclic
from casegrid.matrix.covering.fields import field_order, layered, orthogonal
from casegrid.matrix.covering.greedy import FREE

_STARTERS = 4  # searched for before giving up
_WIDEST_STARTER = 80


def _summed(sizes: Sequence[int]) -> Ints:
    """The product of all the axes but the last, which takes their sum."""
    rows = np.indices(sizes[:-1]).reshape(len(sizes) - 1, -1).T
    return np.column_stack([rows, rows.sum(axis=1) % sizes[-1]])


def _cyclic(size: int, width: int, most: int) -> Ints | None:
    """The smallest one that is found, among widths at which starters tend to exist."""
    shapes = sorted(
        (places * (size - fixed) + 2 * fixed**2 - 1, places, fixed)
        for fixed in range(1, min(size - 2, 4))
        for places in range(max(width, size + size**2 // 20 + 3 * (fixed - 1)), _WIDEST_STARTER)
    )
    found = (cyclic(size, places, fixed) for rows, places, fixed in shapes[:_STARTERS] if rows < most)
    return next((design for design in found if design is not None), None)


def _layered(order: int, strength: int, width: int, most: int) -> Ints | None:
    for layers in range(2, most // order**strength + 2):
        for shared in (order, 1):
            if layers * (order**strength - shared) + shared <= most:
                design = layered(order, strength, width, layers, affine=shared > 1)
                if design is not None:
                    return design
    return None


def _tiled(design: Ints, order: int, copies: Sequence[int]) -> Ints:
    """An axis with more values than `order` takes a copy of the design for each `order` of them."""
    for axis, times in enumerate(copies):
        design = np.tile(design, (times, 1))
        design[:, axis] += np.arange(times).repeat(len(design) // times) * order
    return design


def _designs(sizes: Sequence[int], strength: int, most: int) -> Iterator[Ints | None]:
    """Arrays for the first few of `sizes`, which fall. None has much over `most` rows."""
    if strength == 2 and sizes[0] == 2:
        yield binary(len(sizes))
        return
    if len(sizes) == strength + 1:
        yield _summed(sizes)
    for size in sorted(set(sizes[:strength])):
        order, width = field_order(size), sum(other >= size * 0.7 for other in sizes)
        copies = [ceil(other / order) for other in sizes if other > order]
        room = most * order // size // prod(copies)  # values that an axis lacks leave slack for the search
        if order**strength <= room:
            yield _tiled(orthogonal(order, strength), order, copies)
        if width > order + 1 and (design := _layered(order, strength, width, room)) is not None:
            yield _tiled(design, order, copies)
        if strength == 2 and size == sizes[0] and (width > order + 1 or order > size):
            yield _cyclic(size, width, most)


def starts(space: Combinations, most: int) -> Iterator[Ints]:
    if not 1 < space.strength < len(space.axes):
        return
    for design in _designs(space.sizes[space.axes].tolist(), space.strength, most):
        if design is not None:
            rows = np.full((len(design), len(space.sizes)), FREE)
            axes = space.axes[: design.shape[1]]
            rows[:, axes] = design[:, : len(axes)]
            yield np.where(rows < space.sizes, rows, FREE)
