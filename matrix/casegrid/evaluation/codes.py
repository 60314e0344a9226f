"""What an answer must give exactly, and is no quantity: codes, phone numbers, versions, months and periods."""

import re

from casegrid.evaluation.quantities import MONTHS
from casegrid.generation.gates.folding import split
from casegrid.generation.gates.patterns import lazy

_ISO_DATE = lazy(r"\b(\d{4})-(0[1-9]|1[0-2])-([0-3]\d)\b")
_FULL_HOUR = lazy(r"(?<=\d):00\b|(?<=\d [ap])\.(?=m\b)")
_ORDINALS = split("first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth")
_COUNTS = {"once": "1 time", "twice": "2 times", "half": "50%", "a quarter": "25%", "a single": "1"}
_COUNTS |= {word: f"{number}th" for number, word in enumerate(_ORDINALS, 1)}
_COUNT = lazy(
    r"\b(?:twice|a single|once(?= (?:a|per|every)\b|\s*(?:[.!\n]|$))|(?<!a )half(?! an?\b)|a quarter(?= of)"
    rf"|(?:(?<=on the )|(?<=by the ))(?:{'|'.join(_ORDINALS)}))\b"
)
_PERIOD = lazy(
    r"(?:/ ?|\b(?:per|each|every) |(?:(?<=[\d%] )|(?<=time )|(?<=times )|(?<=dollars ))an? )"
    r"(hour|day|week|month|year)\b|\b(?:(hour|week|month|year)ly|(dai)ly|(annual)(?:ly)?)\b"
)
_CHAIN = lazy(
    r"(?<![\w.,])(?:(?:\d{1,3} )?\(\d{3}\) ?\d{3}-\d{4}|\d+(?:[-/:]\d+){2,}|\d+(?:\.\d+){2,}|"
    r"\d+[/:]\d+|\d'\d\d?|0\d+)(?!\d)"
)
_ADDRESS = lazy(r"(?:https?://|(?=www\.))(?:www\.)?([^\s()]*\w)")
_DIGITS = lazy(r"\d+")
_BY = lazy(r"(?<=\d)x(?=\d)")
_MONTH = "|".join(MONTHS).replace("may", r"may(?= \d)|(?<=\d )may|(?<=in )may")
_CODE = lazy(
    r"\b(?:(?:[a-z][a-z_]*[-_]?\d|\d+[a-z]+\d)\w*(?:[.-]\d\w*)*|per_[a-z]+"
    rf"|(?:mon|tues|wednes|thurs|fri|satur|sun)day|{_MONTH})(?=s?\b)"
)


def _period(found: re.Match[str]) -> str:
    return f" per_{found[1] or found[2] or ('day' if found[3] else 'year')}"


def respelt(text: str) -> str:
    """Folded `text` with one spelling for dates, times, counts and rates, and with each chain of numbers one code."""
    text = _ISO_DATE.sub(lambda day: f"{MONTHS[int(day[2]) - 1]} {int(day[3])}, {day[1]}", text)
    text = _COUNT.sub(lambda word: _COUNTS[word[0]], _BY.sub(" x ", _FULL_HOUR.sub("", text)))
    return _PERIOD.sub(_period, _CHAIN.sub(lambda chain: "_".join(["number", *split(chain[0])]), text))


def codes_in(text: str) -> set[str]:
    """Of respelt `text`, in a form for comparing and showing."""
    codes = {code.replace("-", "").replace("_", " ") for code in _CODE.findall(text)}
    return codes.union(_ADDRESS.findall(text))


def code_fault(expected: str, reply: str, question: str) -> str | None:
    """The code that `reply` lacks, or has in the shape of one of `expected`. All three are respelt."""
    wanted, given, asked = map(codes_in, (expected, reply, question))
    if lacking := wanted - given - asked:
        return f"it lacks {min(lacking)}"
    shapes = {_DIGITS.sub("0", code) for code in wanted}
    rivals = [code for code in given - wanted - asked if _DIGITS.sub("0", code) in shapes]
    return f"{min(rivals)} is wrong there" if rivals else None
