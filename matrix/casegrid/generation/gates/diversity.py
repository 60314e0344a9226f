"""How varied some texts are, measured as they stream past."""

from dataclasses import dataclass
from itertools import pairwise
from zlib import adler32, crc32

from casegrid.generation.gates.tokens import word_list

_WINDOW = 1_000  # texts; over a whole set, distinct-n only falls as the set grows, and its memory grows
_EXACT_UP_TO = 200_000  # distinct texts


@dataclass(frozen=True)
class Figures:
    texts: int
    distinct_texts: int
    """Case and punctuation aside. Past 200,000 it is an estimate, within about 1%."""
    distinct_1: float
    """The share of words that are new to their run of 1,000 texts."""
    distinct_2: float
    """The same for pairs of neighbouring words."""

    def __str__(self) -> str:
        return (
            f"{self.distinct_texts:,} distinct of {self.texts:,}; "
            f"distinct-1 {self.distinct_1:.3f}, distinct-2 {self.distinct_2:.3f}"
        )


class Diversity:
    def __init__(self) -> None:
        self._texts = self._words = self._pairs = 0
        self._earlier_words = self._earlier_pairs = 0  # distinct ones, summed over the windows before this one
        self._window_words: set[str] = set()
        self._window_pairs: set[tuple[str, str]] = set()
        self._digests: set[int] = set()
        self._one_in = 1  # only digests that this divides are held

    def add(self, text: str) -> None:
        self.add_words(word_list(text))

    def add_words(self, words: list[str]) -> None:
        """`add`, for a caller that has the text's `word_list` already."""
        self._texts += 1
        if words:
            self._words += len(words)
            self._pairs += len(words) - 1
            self._window_words.update(words)
            self._window_pairs.update(pairwise(words))
        if self._texts % _WINDOW == 0:
            self._earlier_words += len(self._window_words)
            self._earlier_pairs += len(self._window_pairs)
            self._window_words.clear()
            self._window_pairs.clear()
        data = " ".join(words).encode(errors="replace")
        digest = adler32(data) << 32 | crc32(data)  # unlike `hash`, the same in every run
        if digest % self._one_in == 0:
            self._digests.add(digest)
            if len(self._digests) > _EXACT_UP_TO:
                self._one_in *= 2
                self._digests = {held for held in self._digests if held % self._one_in == 0}

    def figures(self) -> Figures:
        return Figures(
            self._texts,
            min(len(self._digests) * self._one_in, self._texts),
            round((self._earlier_words + len(self._window_words)) / max(self._words, 1), 4),
            round((self._earlier_pairs + len(self._window_pairs)) / max(self._pairs, 1), 4),
        )
