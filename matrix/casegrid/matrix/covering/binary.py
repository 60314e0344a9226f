"""The smallest pairwise arrays on axes of two values (Katona; Kleitman and Spencer)."""

from itertools import combinations, count, islice
from math import comb

import numpy as np

from casegrid.matrix.covering.combinations import Ints


def binary_rows(width: int) -> int:
    """The fewest rows for every pair on `width` axes, of two values or more."""
    return next(rows for rows in count(2) if comb(rows - 1, (rows + 1) // 2) >= width)


def binary(width: int) -> Ints:
    rows = binary_rows(width)
    design = np.zeros((rows, width), np.intp)
    for axis, ones in enumerate(islice(combinations(range(1, rows), (rows + 1) // 2), width)):
        design[list(ones), axis] = 1
    return design
