"""Starts for an array, from designs that suit its largest axes. A start may leave values free and combinations out."""

from collections.abc import Iterator, Sequence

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


def _designs(sizes: Sequence[int], strength: int, most: int) -> Iterator[Ints | None]:
    """Arrays for the first few of `sizes`, which fall. None has much over `most` rows."""
    if strength == 2 and sizes[0] == 2:
        yield binary(len(sizes))
        return
    yield _summed(sizes[: strength + 1]) if len(sizes) == strength + 1 else None
    for size in sorted({sizes[0], sizes[1]}):
        order, copies = field_order(size), -(-sizes[0] // field_order(size))
        width = sum(other >= size * 0.7 for other in sizes)
        room = most * order // size // copies  # values that an axis lacks leave slack for the search
        found: list[Ints | None] = [orthogonal(order, strength)] if order**strength <= room else []
        if width > order + 1:
            found.append(_layered(order, strength, width, room))
        if strength == 2 and copies == 1 and (width > order + 1 or order > size):
            found.append(_cyclic(size, width, most))
        for design in found:
            if design is not None:  # a larger first axis takes a copy for each `order` of its values
                design = np.tile(design, (copies, 1))
                design[:, 0] += np.arange(copies).repeat(len(design) // copies) * order
            yield design


def starts(space: Combinations, most: int) -> Iterator[Ints]:
    if not 1 < space.strength < len(space.axes):
        return
    for design in _designs(space.sizes[space.axes].tolist(), space.strength, most):
        if design is not None:
            rows = np.full((len(design), len(space.sizes)), FREE)
            axes = space.axes[: design.shape[1]]
            rows[:, axes] = design[:, : len(axes)]
            yield np.where(rows < space.sizes, rows, FREE)
