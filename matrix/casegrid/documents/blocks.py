"""The blocks and sentences of Markdown or plain text, by their places in it.

A CommonMark parser in Python is several times slower, and takes indented prose for code.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

FRONT_MATTER = re.compile(r"(---|\+\+\+)[ \t]*\n(?=[\w\"'-]+ *[:=]|#.*\n[\w-]+:|\1)(?s:.*?)^(?:\1|\.\.\.)[ \t]*$", re.M)
_OPENING = re.compile(
    r"\s*+(?:(?P<heading>#{1,6})\s+(?=\S)|(?P<fence>```+(?!.*`)|~~~+)|(?P<comment><!--)"
    r"|(?P<rule>(?:={3,}|(?:[-*_] ?){3,})\s*$)|(?P<item>[-*+•◦▪]|\d{1,3}[.)])\s+"
    r"|(?P<divider>(?=.*\|)[|: \t]*+-[-|: \t]*$))?"
)
_SENTENCE_END = re.compile(
    r"""((?<![.!?])[.!?]++[*_"'\u201d\u2019)\]]*+)\s+(?=[*_"'\u201c\u2018(\[`]*+(\w))|([\u3002\uff01\uff1f]+)\s*"""
)
_ABBREVIATION = re.compile(r"(?:\b(?:e\.g|i\.e|vs|Mrs?|Ms|Dr|St|No|Fig|Sec|Art|approx|incl|Inc|Ltd|[A-Z])|^\W*\d+)$")


@dataclass(slots=True)
class Block:
    kind: Literal["heading", "paragraph", "item", "table", "code"]
    start: int
    body: int
    """Where its words start, after any marker."""
    end: int
    depth: int
    """A heading's level, or else the indent."""


def _is_literal(text: str, last: Block) -> bool:
    """Whether indented lines after this block are code, as reStructuredText marks it."""
    if last.kind == "code":
        return text[last.start].isspace()
    if last.kind != "paragraph" or last.depth:
        return False
    if text.startswith(".. ", last.start):
        return text.startswith(("code", "sourcecode", "image", "|"), last.start + 3)
    return text.endswith("::", last.start, last.end)


def read_blocks(text: str) -> list[Block]:
    """The blocks of `text` in order, without front matter, comments and rules."""
    blocks: list[Block] = []
    front = FRONT_MATTER.match(text)
    after = front.end() + 1 if front else 0
    current: Block | None = None
    closer = ""
    for line in text[after:].split("\n"):
        start, after = after, after + len(line) + 1
        words = line.strip()
        if blocks and line[:1].isspace() and words and not closer and _is_literal(text, blocks[-1]):
            if blocks[-1].kind != "code":
                blocks.append(Block("code", start, start, start, 0))
            blocks[-1].end, current = start + len(line), None
            continue
        if closer:
            if current:
                current.end = start + len(line)
            if closer in line if closer == "-->" else words.startswith(closer) and not words.strip(closer):
                current, closer = None, ""
            continue
        if not words:
            current = None
            continue
        opening = _OPENING.match(line)
        assert opening
        kind, indent = opening.lastgroup, len(line) - len(line.lstrip())
        first, body, end = start + indent, start + opening.end(), start + indent + len(words)
        prose = current is not None and current.kind == "paragraph"
        if kind == "item" and prose and opening["item"][-1] == "." and opening["item"] != "1.":
            kind = None if text[start - 2].isalnum() else kind  # a wrapped sentence may end in a number
        if kind == "fence" and prose and len(words) > 3 and not words.strip("~"):
            kind = "rule"  # under a heading of reStructuredText
        if kind == "heading":
            blocks.append(Block("heading", first, body, end, len(opening["heading"])))
            current = None
        elif kind == "comment":
            current, closer = None, "" if "-->" in line else "-->"
        elif kind == "rule":
            if current and prose and words[0] in "=-~" and "\n" not in text[current.start : current.end]:
                current.kind, current.depth = "heading", 1 + "=-~".index(words[0])
            current = None
        elif kind == "fence":
            blocks.append(current := Block("code", first, first, end, indent))
            closer = opening["fence"]
        elif kind == "item":
            blocks.append(current := Block("item", first, body, end, indent))
        elif kind == "divider" and current:
            header = text.rfind("\n", 0, start - 1) + 1
            if header > current.start:
                current.end = header - 1
                blocks.append(current := Block("table", header, header, end, indent))
            current.kind, current.end = "table", end
        elif current and (current.kind != "table" or "|" in line):
            current.end = end
        else:
            blocks.append(current := Block("paragraph", first, first, end, indent))
    return blocks


def lines(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    return (line.span() for line in re.compile(r"\S(?:.*\S)?").finditer(text, start, end))


def sentences(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Where each sentence starts and ends. How the lines are wrapped makes no difference."""
    for stop in _SENTENCE_END.finditer(text, start, end):
        if stop[3] or not (
            stop[2].islower() or _ABBREVIATION.search(text[max(start, stop.start() - 8) : stop.start()])
        ):
            yield start, stop.end(3 if stop[3] else 1)
            start = stop.end()
    if start < end:
        yield start, end


def parts(text: str, block: Block) -> Iterator[tuple[int, int]]:
    """The rows of a table, the lines of code, or else the sentences."""
    return (lines if block.kind in ("table", "code") else sentences)(text, block.body, block.end)
