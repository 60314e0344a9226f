"""Pairwise arrays made from one starter row, by rotating its axes and cycling its values (Meagher and Stevens).

The last few values do not cycle. The starter is good if, at each distance between axes, it shows every difference
of cycling values, and each fixed value before and after a cycling one.
"""

import numpy as np

from casegrid.matrix.covering.combinations import Ints

_STEPS = 1_500
_TABU = 3


def cyclic(size: int, width: int, fixed: int) -> Ints | None:
    """`width * (size - fixed)` rows with every pair but those of two fixed values, if a short search finds them."""
    cycle, values, places = size - fixed, np.arange(size), np.arange(width)
    kinds = (values - values[:, None]) % cycle
    kinds[cycle:, :] = values[cycle:, None]
    kinds[:, cycle:] = values[cycle:] + fixed
    kinds[cycle:, cycle:] = size + fixed  # not wanted
    distances = np.arange(1, width // 2 + 1)
    after, before = (places[:, None] + distances) % width, (places[:, None] - distances) % width
    lines = (distances - 1) * (size + fixed + 1)
    wanted = np.tile(np.arange(size + fixed + 1) < size + fixed, len(distances))
    random = np.random.RandomState(0)
    starter = random.randint(cycle, size=width)
    changed = np.full(width, -_TABU)
    for step in range(_STEPS):
        leading = lines + kinds[starter[:, None], starter[after]]
        counts = np.bincount(leading.ravel(), minlength=len(wanted))
        if counts[wanted].all():
            turns = starter[(places[:, None] + places) % width]
            return np.vstack([np.where(turns < cycle, (turns + shift) % cycle, turns) for shift in range(cycle)])
        # What is missing once each place is emptied, and how much of that each value would bring.
        left = np.tile(counts, (width, 1))
        left[places[:, None], leading] -= 1
        left[places[:, None], leading[before, distances - 1]] -= 1
        missing = (left == 0) & wanted
        ahead, behind = lines + kinds[:, starter[after]], lines + kinds.T[:, starter[before]]
        brought = missing[places[:, None], ahead].sum(axis=2)
        brought += (missing[places[:, None], behind] & (ahead != behind)).sum(axis=2)
        costs = missing.sum(axis=1) - brought + random.random_sample((size, width))
        costs[starter, places] = costs[:, changed + _TABU > step] = np.inf
        value, place = divmod(int(costs.argmin()), width)
        starter[place], changed[place] = value, step
    return None
