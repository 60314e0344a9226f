"""Splits documents into passages."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from casegrid.documents.blocks import Block, parts
from casegrid.documents.document import Document, Embed, Passage
from casegrid.documents.subjects import heading_text
from casegrid.errors import CasegridError

_Span = tuple[int, int]
_SMALLEST = 50


def sections(document: Document) -> Iterator[tuple[tuple[str, ...], list[Block]]]:
    """Each heading path that has text of its own, with that text's blocks."""
    path: dict[int, str] = {}
    blocks: list[Block] = []
    for block in document.blocks:
        if block.kind != "heading":
            blocks.append(block)
            continue
        if blocks:
            yield tuple(path.values()), blocks
        path = {depth: heading for depth, heading in path.items() if depth < block.depth}
        path[block.depth], blocks = heading_text(document.text, block), []
    if blocks:
        yield tuple(path.values()), blocks


@dataclass(frozen=True, kw_only=True)
class Splitter:
    """Splits on headings, then into at most `size` characters, of which up to `overlap` repeat the passage before.

    With `embed`, a document that has no headings is first cut where its subject changes.
    """

    size: int = 1500
    overlap: int = 150
    embed: Embed | None = None

    def __post_init__(self) -> None:
        if self.size < _SMALLEST:
            raise CasegridError(f"A passage's size is {self.size} characters. Make it {_SMALLEST} or more.")
        if not 0 <= self.overlap <= self.size // 2:
            raise CasegridError(f"The overlap is {self.overlap}. Make it from 0 to half the size, {self.size // 2}.")

    def split(self, documents: Iterable[Document]) -> list[Passage]:
        return [passage for document in documents for passage in self._passages(document)]

    def _passages(self, document: Document) -> Iterator[Passage]:
        text = document.text
        embed = self.embed if self.embed and all(block.kind != "heading" for block in document.blocks[1:]) else None
        for headings, blocks in sections(document):
            for run in _topics(text, blocks, embed) if embed else [blocks]:
                for start, end in self._pack(text, run):
                    yield Passage(document, start, end, headings)

    def _pack(self, text: str, blocks: Sequence[Block]) -> Iterator[_Span]:
        start = end = blocks[0].start
        last = blocks[0]
        for block in blocks:
            for first, stop in self._pieces(text, block):
                if stop - start > self.size:
                    yield start, end
                    earliest = max(end - self.overlap, stop - self.size, start + 1)
                    repeats = parts(text, last) if last.kind in ("paragraph", "item") and earliest < end else ()
                    start = next((at for at, _ in repeats if earliest <= at < end), first)
                end, last = stop, Block(block.kind, first, max(first, block.body), stop, block.depth)
        yield start, end

    def _pieces(self, text: str, block: Block) -> Iterator[_Span]:
        """The block whole if it fits; else its sentences or rows; else their words."""
        if block.end - block.start <= self.size:
            yield block.start, block.end
            return
        for start, end in parts(text, block):
            start = block.start if start == block.body else start
            if end - start <= self.size:
                yield start, end
            else:
                yield from (word.span() for word in re.compile(rf"\S{{1,{self.size}}}").finditer(text, start, end))


def _topics(text: str, blocks: Sequence[Block], embed: Embed) -> list[Sequence[Block]]:
    """Runs of blocks, cut where neighbours are much less alike than is usual in this text."""
    if len(blocks) == 1 and blocks[0].kind == "paragraph":
        blocks = [Block("paragraph", start, start, end, 0) for start, end in parts(text, blocks[0])]
    if len(blocks) < 3:
        return [blocks]
    rows = embed([text[block.start : block.end] for block in blocks])
    alike = (rows[:-1] * rows[1:]).sum(axis=1)
    cuts = (alike < alike.mean() - alike.std() / 2 - 1e-6).nonzero()[0] + 1
    return [blocks[start:end] for start, end in pairwise([0, *cuts, len(blocks)])]
