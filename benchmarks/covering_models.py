"""PICT models to compare covering arrays on: the classic shapes, and random ones with and without constraints."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from random import Random
from typing import NamedTuple

CLASSIC = ["3^4", "3^13", "4^15 3^17 2^29", "4 3^39 2^35", "2^100", "10^20"]
UNIFORM = ["5^8", "6^10"]
TAXONOMIES = ["20 5 4 5", "6 4 4 5", "20 5 4 5 6 3 3 8"]


class Model(NamedTuple):
    name: str
    strength: int
    text: str


def _parameters(sizes: Sequence[int]) -> str:
    return "".join(f"P{n}: {', '.join(f'v{value}' for value in range(size))}\n" for n, size in enumerate(sizes))


def shaped(shape: str, strength: int) -> Model:
    """`3^4 2` is four parameters of three values and one of two."""
    terms = [term.partition("^") for term in shape.split()]
    return Model(shape, strength, _parameters([int(size) for size, _, times in terms for _ in range(int(times or 1))]))


def _forbidden(sizes: Sequence[int], random: Random) -> Iterator[str]:
    """Pairs and triples of values that cannot go together. The first values always can."""
    for _ in range(random.randint(2, len(sizes))):
        axes = random.sample(range(len(sizes)), random.choice([2, 2, 3]))
        yield " OR ".join(f'[P{axis}] <> "v{random.randrange(axis == axes[0], sizes[axis])}"' for axis in axes) + ";"


def _conditional(sizes: Sequence[int], random: Random) -> Iterator[str]:
    """Half the parameters apply only under some values of an earlier one. `v0` stands for "not applicable"."""
    for axis in random.sample(range(1, len(sizes)), len(sizes) // 2):
        parent = random.randrange(axis)
        off = ", ".join(f'"v{value}"' for value in range(random.randint(1, max(sizes[parent] // 2, 1))))
        yield f'IF [P{parent}] IN {{{off}}} THEN [P{axis}] = "v0" ELSE [P{axis}] <> "v0";'


def drawn(count: int, seed: int) -> Iterator[Model]:
    """Strengths and kinds of constraint take turns."""
    random = Random(seed)
    for number in range(count):
        strength, kind = (2, 3, 2, 4, 2, 3, 1)[number % 7], (None, _forbidden, _conditional)[number % 3]
        width, largest = {1: (40, 12), 2: (40, 12), 3: (20, 7), 4: (12, 5)}[strength]
        top = random.randint(3, largest)
        low = random.randint(2, top)
        sizes = [random.randint(low, top) for _ in range(random.randint(strength + 2, width))]
        runs = [(size, len(list(run))) for size, run in groupby(sorted(sizes, reverse=True))]
        name = " ".join(f"{size}^{times}" if times > 1 else str(size) for size, times in runs)
        rules = list(kind(sizes, random)) if kind else []
        name += f", {len(rules)} {kind.__name__[1:]}" if kind else ""
        yield Model(name, strength, _parameters(sizes) + "".join(f"{rule}\n" for rule in rules))
