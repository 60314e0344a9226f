"""Exact search for word sets whose Jaccard similarity is 0.8 or more."""

from sys import intern


class NearIndex:
    """Word sets, by the position at which each was added."""

    __slots__ = ("_sets",)

    def __init__(self) -> None:
        self._sets: list[tuple[str, ...]] = []

    def find(self, words: frozenset[str]) -> int | None:
        """The position of the first set that is near `words`."""
        for position, other in enumerate(self._sets):
            if 9 * len(words.intersection(other)) >= 4 * (len(words) + len(other)):
                return position
        return None

    def add(self, words: frozenset[str]) -> int:
        """Adds `words`, and returns their position."""
        self._sets.append(tuple(map(intern, words)))
        return len(self._sets) - 1
