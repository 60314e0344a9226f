"""Arrays from finite fields. An axis is a point, a row is a linear form, and its value there is their product.

Axes whose points are independent take every combination of values. One layer of points gives an orthogonal array
(Bush). With several layers, each group needs to be independent in only one (a covering perfect hash family).
"""

from functools import cache
from itertools import count
from random import Random

import numpy as np
from numpy.typing import NDArray

from casegrid.matrix.covering.combinations import Combinations, Ints

_STEPS = 400
_NUMBERS = 60_000_000  # that all the steps may look at


def _prime_of(order: int) -> int:
    return next(factor for factor in count(2) if order % factor == 0)


def field_order(size: int) -> int:
    """The least prime power that is at least `size`."""
    return next(order for order in count(max(size, 2)) if _prime_of(order) ** order.bit_length() % order == 0)


@cache
def _tables(order: int) -> tuple[Ints, Ints]:
    """Sums and products. An element's digits in the prime's base are the coefficients of a polynomial."""
    prime, elements = _prime_of(order), np.arange(order)
    places = np.array([prime**power for power in range(order.bit_length()) if prime**power < order])
    digits = elements[:, None] // places % prime
    sums = (digits[:, None] + digits) % prime @ places
    for remainder in digits:  # of the highest power, until one makes every element a power of x
        times_x = (digits[elements * prime % order] + digits[:, -1:] * remainder) % prime @ places
        powers = [1]
        for _ in range(order - 1):
            powers.append(int(times_x[powers[-1]]))
        if powers.pop() == 1 and len(set(powers)) == order - 1:
            break
    logarithms = np.argsort(powers)
    products = np.zeros((order, order), np.intp)
    products[1:, 1:] = np.array(powers)[(logarithms[:, None] + logarithms) % (order - 1)]
    return sums, products


def _vectors(order: int, length: int) -> Ints:
    return np.indices([order] * length).reshape(length, -1).T


def _dot(order: int, forms: Ints, points: Ints) -> Ints:
    sums, products = _tables(order)
    values = np.zeros((len(forms), len(points)), np.intp)
    for coefficients, coordinates in zip(forms.T, points.T, strict=True):
        values = sums[values, products[coefficients[:, None], coordinates]]
    return values


def orthogonal(order: int, strength: int) -> Ints:
    """`order ** strength` rows that hold each combination once, on at least `order + 1` axes."""
    unit = np.eye(strength, dtype=np.intp)
    if order <= strength:
        points = np.vstack([unit, np.ones(strength, np.intp)])
    else:
        powers = [np.ones(order, np.intp)]
        for _ in range(strength - 1):
            powers.append(_tables(order)[1][powers[-1], np.arange(order)])
        points = np.vstack([np.column_stack(powers), unit[1:] if strength == 3 and order % 2 == 0 else unit[-1:]])
    return _dot(order, _vectors(order, strength), points)


def layered(order: int, strength: int, width: int, layers: int, *, affine: bool) -> Ints | None:
    """A covering array on `width` axes, if a short search finds the points. Affine layers share `order` rows."""
    vectors = _vectors(order, strength)
    planes = vectors[vectors[np.arange(len(vectors)), (vectors != 0).argmax(axis=1)] == 1]
    points = planes[planes[:, 0] == 1] if affine else planes
    lies_on = _dot(order, points, planes) == 0
    space = Combinations([1] * width, range(width), strength)
    random = Random(0)
    chosen = np.array([[int(random.random() * len(points)) for _ in range(width)] for _ in range(layers)])
    packed = np.packbits(lies_on, axis=1)

    def shared_planes(layer: int, groups: Ints) -> NDArray[np.uint8]:
        return np.asarray(np.bitwise_and.reduce(packed[chosen[layer][groups.T]]))

    flat = np.array([shared_planes(layer, space.groups).any(axis=1) for layer in range(layers)])
    looked, last = 0, -1
    for _ in range(_STEPS):
        failing = np.flatnonzero(flat.all(axis=0))
        if not len(failing):
            rows = np.vstack([_dot(order, vectors, points[layer]) for layer in chosen])
            return np.unique(rows, axis=0)
        if len(failing) > 40 * width or looked > _NUMBERS:
            break
        axes = [axis for axis in space.groups[failing[int(random.random() * len(failing))]].tolist() if axis != last]
        last = axis = axes[int(random.random() * len(axes))]
        through = space.through[0][axis]
        depth, moves = flat[:, through].sum(axis=0), []
        for layer in range(layers):
            resting = space.groups[through[depth - flat[layer, through] == layers - 1]]
            others = resting[resting != axis].reshape(-1, strength - 1)
            shared = np.unpackbits(shared_planes(layer, others), axis=1, count=len(planes))
            single = shared.sum(axis=1) == 1  # with more, the others are dependent whatever this axis gets
            costs = lies_on[:, shared[single].argmax(axis=1)].sum(axis=1)
            costs -= costs[chosen[layer, axis]]
            costs[chosen[layer, axis]] = len(through)
            moves += [
                (int(costs.min()), random.random(), layer, point) for point in np.flatnonzero(costs == costs.min())
            ]
            looked += 2 * shared.size + flat.size // layers
        *_, layer, chosen[layer, axis] = min(moves)
        flat[layer, through] = shared_planes(layer, space.groups[through]).any(axis=1)
    return None
