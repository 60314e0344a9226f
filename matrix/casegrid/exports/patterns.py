"""JavaScript patterns that find a value in a reply, however it is written. In doubt they let the reply pass."""

import re
import unicodedata
from decimal import Decimal
from functools import lru_cache
from typing import Any

FOLD = (
    "(typeof output === 'string' ? output : JSON.stringify(output)).normalize('NFKD').toLowerCase()"
    r".replace(/[\u0300-\u036f*`]/g, '').replace(/[\u2018\u2019]/g, '\x27')"
)
"""What the patterns expect a reply to have been through."""

_FOLDED = {**dict.fromkeys([*range(0x300, 0x370), *b"*`"]), 0x2018: "'", 0x2019: "'"}
_MANY_SPELLINGS = re.compile(r"\d{4}-\d\d-\d\d|\d:\d\d|\d ?(?:minute|hour|day|week|month|year)|n't|\b(?:can)?not\b")
_PLURAL = re.compile(r"(?<=...)(?:ies|es?|s|y)$")
_RUNS = re.compile(r"[a-z]+|[0-9]+|[^\W_]")
_NUMBER = re.compile(r"\W?(\d+(?:\.\d+)?)")
_DENIALS = (r"\bno", "never", r"\bnor", *(no + be for no in ("not", r"n\x27t") for be in ("", " be", " been")))
_GAP = "[^a-z0-9]*"
_ONES = re.split(
    " ",
    "(?:zero|no|none|nothing|free) (?:one|an?|once|single) (?:two|twice|both) three four five six seven eight nine ten "
    "eleven (?:twelve|dozen) thirteen (?:fourteen|fortnight) fifteen sixteen seventeen eighteen nineteen",
)
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_LARGER_UNITS = ((7, "week"), (12, "year"), (24, "day"), (30, "month"), (60, "hour"), (365, "year"), (1000, "k"))


def _fold(text: str) -> str:
    return unicodedata.normalize("NFKD", text).lower().translate(_FOLDED)


def _words(number: int) -> str:
    for size, name in ((10**6, "million"), (1000, "thousand"), (100, "hundred")):
        if number >= size:
            rest = f"[ ,-]+(?:and )?{_words(number % size)}" if number % size else ""
            return f"{_words(number // size)}[ -]{name}{rest}"
    if number < 20:
        return _ONES[number]
    return _TENS[number // 10 - 2] + (f"[ -]{_ONES[number % 10]}" if number % 10 else "")


def _digits(number: Decimal) -> str:
    whole, _, fraction = f"{number.normalize():,f}".partition(".")
    grouped = whole.replace(",", "[,.' ]?") if whole != "0" or not fraction else "0?"
    ending = f"[.,]{fraction}0*" if fraction else r"(?:\.0+|,00?)?"
    after_thousands = r"(?<!\d,)" if len(whole) == 3 else ""
    return rf"(?<!\d)(?<!\d\.){after_thousands}{grouped}{ending}(?!\.?\d|,\d\d\d)"


def _whole(number: int) -> str:
    return rf"(?:{_digits(Decimal(number))}|\b{_words(number)}\b)"


def _figure(number: Decimal) -> str:
    whole, cents = int(number), number % 1 * 100
    if not cents:
        fits = [(whole // size, unit) for size, unit in _LARGER_UNITS if not whole % size and 0 < whole <= 20 * size]
        larger = [f"{_whole(count)}[ -]?{unit}" for count, unit in fits]
        return "|".join([_whole(whole), *larger])
    forms = [_digits(number)]
    if not whole:
        forms.append(f"{_digits(cents) if cents % 1 else _whole(int(cents))} ?(?:%|per ?cent|cent)")
    elif not cents % 1:
        forms.append(f"{_whole(whole)} [a-z ]+{_whole(int(cents))} cent")
    return "|".join([*forms, "half"] if cents == 50 else forms)


def _run(run: str) -> str:
    """A word in the singular or the plural, or digits with any grouping."""
    if run.isdigit() and run.isascii():
        return f"(?:{run}|{_words(int(run))})" if len(run) < 3 else "[, -]?".join(run)
    if run == "and":
        return "(?:and)?"
    return f"{_PLURAL.sub('', run)}(?:ies|es?|s|y)?" if run.isascii() else run


@lru_cache(maxsize=10_000, typed=True)
def _says(value: str | float, english: bool) -> str | None:
    if isinstance(value, str) and (number := _NUMBER.fullmatch(value)) and not number[1].startswith("0"):
        value = float(number[1])
    if not isinstance(value, str):
        # In another language a round figure may be a word that is not known here.
        return _figure(abs(Decimal(str(value)))) if english or value % 1 else None
    value = _fold(value)
    if _MANY_SPELLINGS.search(value) or (not english and re.search(r"\b\d+\b", value)):
        return None
    runs = _RUNS.findall(value.replace(" & ", " and "))
    return ("(?<![a-z])" * runs[0].isascii() + _GAP.join(map(_run, runs))) if runs else None


def says(values: list[Any], *, english: bool) -> str | None:
    """Matches a reply that gives any of `values`. None if one of them has too many spellings, as a date has."""
    found = [_says(value, english) if type(value) in (str, int, float) else None for value in values]
    return "|".join(filter(None, found)) if found and all(found) else None


def says_exactly(phrase: str) -> str | None:
    """Matches only `phrase` itself: not a part of a longer word or figure, nor "no refund" for "refund"."""
    phrase = _fold(phrase).strip()
    spelt = re.sub(r"[^\w ]", lambda sign: rf"\x{ord(sign[0]):02x}" if sign[0].isascii() else sign[0], phrase)
    undenied = "".join(f"(?<!{denial} )" for denial in _DENIALS) if phrase[:1].isalpha() else ""
    return rf"(?<![a-z0-9])(?<!\d[.,]){undenied}{spelt}(?![a-z0-9]|[.,]\d)" if phrase else None
