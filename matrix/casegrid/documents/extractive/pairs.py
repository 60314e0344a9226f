"""Questions that a document asks and answers itself, and lists that answer their lead-in."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile

from casegrid.documents.blocks import Block, sentences
from casegrid.documents.document import Document
from casegrid.documents.extractive.wording import Draft, framed
from casegrid.documents.quotes import plain

_QUESTION = re.compile(
    r"(?:\*\*|__)?(?:(?:Q(?:uestion)? ?\d*[:.]|\d+[.)])(?:\*\*)? *)?"
    r"((?:Wh(?:at|en|ere|ich|o|y)|How|Can|Could|Do|Does|Is|Are|Will|Should|May|Must|Am|Has|Have)\b[^?.!]{8,200}\?)"
    r"(?:\*\*|__)?\s*"
)
_ANSWER = re.compile(r"(?:\*\*)?A(?:nswer)?\d*(?:\*\*)?[:.](?:\*\*)?\s+")
_NEXT = re.compile(r"\n\s*(?:\*\*)?Q(?:uestion)? ?\d*[:.]|\n[^\n]*\?\**[ \t]*(?=\n)")
_FAQ = re.compile(r"(?i)\bfaqs?\b|questions|q ?& ?a")
_FOLLOWING = re.compile(
    r"(?:(?:Ensure|Make sure|Check) that )?((?i:the|each|every|an?|our|your|all|we|you) [^,:]{3,90}) "
    r"the following (?!steps)([a-z]+(?: [a-z]+)?s):"
)
_LONGEST = 700  # characters of an answer


def from_faq(document: Document, headings: Sequence[str], blocks: Sequence[Block]) -> Iterator[Draft]:
    text = document.text
    if headings and (asked := _QUESTION.fullmatch(headings[-1])):
        yield from _pair(document, headings[:-1], asked[1], blocks[0].body, blocks[-1].end)
        return
    in_faq = any(map(_FAQ.search, (document.subject.name, *headings)))
    for at, block in enumerate(blocks):
        start = block.body
        while block.kind in ("paragraph", "item") and (asked := _QUESTION.match(text, start, block.end)):
            if not (in_faq or asked[0].startswith(("Q", "**"))):  # elsewhere, it is rhetorical
                break
            following = _NEXT.search(text, asked.end(), block.end)
            start, end = asked.end(), following.start() if following else block.end
            if not following:
                rest = list(takewhile(lambda other: not _asks(text, other), blocks[at + 1 : at + 20]))
                # A paragraph after a whole answer may be the page's closing words.
                if rest and (start == end or rest[0].kind == "item" or rest[0].depth > block.depth):
                    start, end = rest[0].body if start == end else start, rest[-1].end
            yield from _pair(document, headings, plain(asked[1]), start, end)
            start = end + len(text[end : block.end]) - len(text[end : block.end].lstrip())


def _asks(text: str, block: Block) -> bool:
    return any(text[start:end].rstrip("*_").endswith("?") for start, end in sentences(text, block.body, block.end))


def _pair(document: Document, headings: Sequence[str], question: str, start: int, end: int) -> Iterator[Draft]:
    if marker := _ANSWER.match(document.text, start, end):
        start = marker.end()
    quote = document.text[start:end].rstrip()
    answer = plain(quote)
    if 0 < len(answer) <= _LONGEST and "```" not in quote and not answer.endswith((":", "?")):
        topics = [heading for heading in headings if heading == headings[0] or not _FAQ.search(heading)]
        yield Draft("faq", question, framed(document, topics, (), question), answer, start, start + len(quote))


def from_lists(document: Document, headings: Sequence[str], blocks: Sequence[Block]) -> Iterator[Draft]:
    """A lead-in such as "Each order has the following attributes:" asks for its list, if that is flat and short."""
    text = document.text
    for at, block in enumerate(blocks):
        if block.kind == "paragraph" and (lead := _FOLLOWING.fullmatch(plain(text[block.body : block.end]))):
            items = list(takewhile(lambda other: other.kind == "item", blocks[at + 1 : at + 12]))
            names = [plain(text[item.body : item.end]).rstrip(".,;") for item in items]
            flat = len({(item.depth, text[last.end : item.start].count("\n")) for last, item in pairwise(items)}) == 1
            if (
                flat
                and items[0].depth == items[1].depth
                and len(items) <= 10
                and all(len(name.split()) <= 14 for name in names)
            ):
                question = f"{lead[1]} which {lead[2]}?"
                asked = framed(document, headings, (), question)
                yield Draft("term", question, asked, "; ".join(names), block.body, items[-1].end)
