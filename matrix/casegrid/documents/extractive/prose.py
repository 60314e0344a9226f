"""Questions on figures, terms and rules. The sentence stays as it is, with "how many" or "what" in the gap."""

import re
from collections.abc import Iterator

from casegrid.documents.amounts import Amount
from casegrid.documents.extractive.wording import CONDITION, Draft, Kind, framed, lower_first
from casegrid.documents.quotes import locate
from casegrid.documents.statements import Statement

_LEANS = re.compile(
    r"(?i)^(?:this|that|these|those|it|they|he|she|such|so|then|otherwise|however|but|and|or|also|yes|no|both|here"
    r"|in (?:this|that|which)|instead|its|their|thus|therefore|after that)\b"
    r"|\b(?:for (?:example|instance)|e\.g|suppose|imagine|above|below|the following"
    r"|former|latter|click here|(?-i:I|[Mm]y))\b"
    r"|[{}|?=]|^[^\w\"\u201c]"
)
"""A sentence that leans on its neighbours, gives an example or an opinion, or is not prose."""
_COUNTS = re.compile(
    r"\b(?:has|have|are|to|of|most|least|than|only|with|holds?|includes?|contains?|within|after|for|every|allows?) $"
)
_DESCRIBES = re.compile(
    r"(?: (?!(?:of|from|for|on|in|at|to|by|with|against|and|or|that|which|if|when|is|are|will|may|can|per|after|before"
    r"|applies|starts|begins|covers)\b)[a-z][a-z'-]*){1,3}(?![\w'-])"
)
_QUOTED = re.compile(
    r"\b(?:to|is|(?<!such )as|be|called|named|message) (['\"\u2018\u201c](\w[^'\"\u2019\u201d]{1,70})['\"\u2019\u201d])"
)
_CLAUSE_END = re.compile(r"$|[,;]? (?:and|but|if|when|until|once|to) (?!['\"\u2018\u201c])")
_DEFINITION = re.compile(
    r"(?:The term |An? |The )?[\"\u201c]?([A-Z][\w-]*(?: [\w-]+){0,3}?)[\"\u201d]?(?: \([^()]*\))? "
    r"(?:shall mean|means|refers to|is defined as|stands for) (?!that\b)(.{8,})"
)
_CHOICES = re.compile(r"(.{10,}? (?:can be|types of [\w ]+|one of)): ([^:]+,[^:]+)")
_ONLY_IF = re.compile(r"(?=[^,]*\bonly\b)([^,]+?) (?:if and only |only )?if ([^,]{8,})")
_IF_THEN = re.compile(
    r"((?:If|When|Once|Before|After) (?!(?:this|that|it|they|so|not)\b)(?:[^,()]|\([^()]*\)){18,}), "
    r"(?:then )?((?:the|you|we|it|they|an?|our|your|please) .{12,})"
)
_ADDITION = re.compile(r"^(?:Additionally|In addition|Furthermore|Moreover), ")
_OTHER_CLAUSE = re.compile(r"(?:,| ?;) (?:and|but|so) (?:the|you|we|it|an?) .*|, (?:making|ensuring|allowing) .*")
_LONGEST = 45  # words


def from_sentence(statement: Statement) -> Iterator[Draft]:
    text = statement.text.rstrip(".!;, ")
    labelled = bool(CONDITION.match(statement.label))
    if (statement.is_value and not labelled) or _LEANS.search(text) or text.endswith(":"):
        return
    if any("example" in lead.lower() for lead in statement.leads):
        return
    if defined := _DEFINITION.fullmatch(text):
        yield _draft(statement, "term", f'what does "{defined[1]}" mean', defined[2])
    elif len(text.split()) <= _LONGEST and (labelled or (text[:1].isupper() and len(text.split()) >= 6)):
        for amount in statement.amounts:
            if question := _ask_amount(text, amount, statement.document.subject.name):
                yield _draft(statement, "figure", question, text[amount.start : amount.end])
        quoted = list(_QUOTED.finditer(text))
        if len(quoted) == 1 and _CLAUSE_END.match(text, quoted[0].end()):
            yield _draft(statement, "term", f"{text[: quoted[0].start(1)]}what{text[quoted[0].end() :]}", quoted[0][2])
        elif listed := _CHOICES.fullmatch(text):
            ask = " what" if listed[1].endswith(("be", "of")) else "; which are they"
            yield _draft(statement, "term", listed[1] + ask, listed[2])
        elif not (quoted or statement.amounts):
            if rule := _ONLY_IF.fullmatch(text):
                yield _draft(statement, "rule", f"{rule[1]} on what condition", rule[2])
            elif rule := _IF_THEN.fullmatch(text):
                yield _draft(statement, "rule", f"what applies {lower_first(rule[1])}", rule[2])


def _ask_amount(text: str, amount: Amount, name: str) -> str | None:
    before, after = text[: amount.start], text[amount.end :]
    ranged = re.search(r"(?:\bbetween|\d\S* (?:and|x|by|to|or|hundred)|\d) $", before) or re.match(
        r" (?:x|by) |[-/+]", after
    )
    if ranged or before.count("(") > before.count(")") or text[amount.start : amount.end] in name:
        return None
    if amount.counted and (not _COUNTS.search(before) or ":" in after):
        return None
    unit = amount.unit + "s" * bool(
        re.search(r"(?:second|minute|hour|day|week|month|year|son|ter|pound)$", amount.unit)
    )
    gap = {"": "how much", "%": "what percentage", "percent": "what percentage"}.get(unit, f"how many {unit}")
    gap = "what temperature" if unit.startswith("°") else gap
    article = re.search(r"\b(?:[Aa]n?|[Tt]he|our|your|its) $", before)
    if not (article or amount.describes):
        return before + gap + after
    noun = _DESCRIBES.match(after)
    if not (article and noun) or amount.measure in ("person", "season"):
        return None
    opening = article[0]
    if opening.lower() in ("a ", "an "):
        opening = opening[0] + ("n " if noun[0][1] in "aeio" else " ")
    return f"{before[: article.start()]}{opening}{noun[0][1:]} of {gap}{after[noun.end() :]}"


def _draft(statement: Statement, kind: Kind, question: str, answer: str) -> Draft:
    # A clause after the gap that starts afresh is no part of the question, and may answer another.
    gap = re.search(r"\b(?:how m|what\b)", question)
    cut = _OTHER_CLAUSE.search(question, gap.end()) if gap else None
    question = _ADDITION.sub("", question[: cut.start()] if cut else question)
    context = [*statement.leads, *filter(None, [statement.label])]
    # A sentence with a condition of its own can do without a heading that holds its answer.
    gives_away = " if " in question and locate(answer, " ".join(statement.headings))
    asked = framed(statement.document, () if gives_away else statement.headings, context, question + "?")
    return Draft(kind, " ".join([*context, question]), asked, answer, statement.start, statement.end, kind == "rule")
