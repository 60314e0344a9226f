"""A question in the making, and the words that tie it to its subject."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import Literal, NamedTuple, TypeAlias

from casegrid.documents.disputes import GENERAL_HEADING
from casegrid.documents.document import Document
from casegrid.documents.subjects import NUMBERING
from casegrid.documents.vocabulary import stems

Kind: TypeAlias = Literal["figure", "value", "table", "term", "faq", "rule"]

CONDITION = re.compile(r"(?i)(?:if|for|when|unless|after|before|during|in|on|with|without|as) ")
_FILLER = stems("based provided features here technical specifications terms conditions follows following")
_FILLER += stems("review read information below")


class Draft(NamedTuple):
    kind: Kind
    matter: str
    """What is asked, without the document's name or headings."""
    question: str
    answer: str
    start: int
    end: int
    weak: bool = False
    """Sound but dull, and so used last."""


def lower_first(text: str) -> str:
    """`text` for the middle of a sentence. A first word that may be a name keeps its capital."""
    word = re.split(r"\W", text)[0]
    return text if stems(word) or word == "I" else text[0].lower() + text[1:]


def narrowing(document: Document, headings: Sequence[str]) -> list[str]:
    """The innermost headings that say more than the document's name does."""
    below = headings[1:] if document.has_title else headings
    kept = (heading for heading in below if heading != document.subject.name and not GENERAL_HEADING.fullmatch(heading))
    return [NUMBERING.sub("", heading) for heading in kept][-2:]


def name_of(document: Document) -> str:
    name, thing = document.subject
    return f"the {name}" if thing else f'"{name or re.sub("[-_]+", " ", PurePosixPath(document.source).stem)}"'


def telling(document: Document, headings: Sequence[str], context: Sequence[str]) -> list[str]:
    """The labels and lead-ins that add something to the document's name and the headings."""
    known = {*stems(" ".join([document.subject.name, *headings])), *_FILLER}
    return [part for part in context if not known.issuperset(stems(part)) or re.search(r"\d|(?i:\bno)", part)]


def framed(document: Document, headings: Sequence[str], context: Sequence[str], question: str) -> str:
    """`question` after the document's name, its section, and the labels and conditions that it depends on."""
    name, thing = document.subject
    where, context = " > ".join(narrowing(document, headings)), telling(document, headings, context)
    if thing and name in question and not where and not context:
        return question[0].upper() + question[1:]
    opening = f"{'For' if thing else 'In'} {name_of(document)}" + (f', under "{where}"' if where else "")
    given = "".join(f", {lower_first(part)}" if CONDITION.match(part) else f" ({part})" for part in context)
    return f"{opening}{given}: {lower_first(question)}"
