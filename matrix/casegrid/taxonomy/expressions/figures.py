"""Text that stands for an amount, a date or a time, and so must not be treated as mere letters."""

import re
from functools import lru_cache

MIXED_COLUMN = "A table column is text unless all its filled cells are numbers, or all true or false"

_MONTHS = (
    "jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    "|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?"
)
_DAYS = "(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?"
_SIGNS = "[$¢£¥\u20a0-\u20c0]"
_CURRENCY = rf"(?:[A-Z]{{0,2}}{_SIGNS}|USD|EUR|GBP|JPY|CNY|INR|CAD|AUD|NZD|CHF|SEK|NOK|DKK|PLN|BRL|MXN|ZAR|Rs\.?|kr\.?)"
_MINUS = "[-+(\u2212]?"
_DIGITS = r"(?:\d+(?:[.,' ]\d+)*|\.\d+)"
_UNIT = r"(?: [^\W\d]+|[^\W\dA-Z][^\W\d]*|[KM]|[KMGT]B| ?°[CF]?)(?:/[^\W\d]+)?\.?"

_NUMBER = rf"{_MINUS}(?:{_CURRENCY} ?)?{_MINUS}{_DIGITS}(?:[eE][-+]\d+)?(?: ?(?:{_CURRENCY}|%))?\)?"
NUMBER = re.compile(_NUMBER)
"""A number, with or without a currency or a percent sign."""

AMOUNT = re.compile(rf"{_NUMBER}(?:{_UNIT}|/[^\W\d]+)?")
"""The same, or a number with a unit."""

CALENDAR_WORD = re.compile(rf"(?<![a-z])(?:{_MONTHS}|{_DAYS})(?![a-z])", re.IGNORECASE)
PLACEHOLDER = re.compile(r"\W*|n/?a|n\.a\.|tb[acd]|none|null|nil|unknown|free|unlimited|varies", re.IGNORECASE)
"""What people write in a column of figures where they have none."""

_FIGURE_WORD = re.compile(
    rf"(?<![a-z])(?:{_MONTHS}|{_DAYS}|[ap]\.?m\b|utc|gmt|[ecmp][sd]?t\b|at|of)(?![a-z])"
    r"|(?<=\d)(?:st|nd|rd|th|[thz])(?![a-z])|(?<![a-z])q(?=[1-4]\W+\d)",
    re.IGNORECASE,
)
_LONGEST = 60  # characters; longer text is prose


def is_amount(text: str) -> bool:
    return len(text) <= _LONGEST and AMOUNT.fullmatch(text) is not None


@lru_cache(maxsize=4096)
def is_figure(text: str) -> bool:
    """Whether `text` is an amount, a date, a time or a code of digits, and not a name that merely holds a digit."""
    if len(text) > _LONGEST or not any(map(str.isdigit, text)):
        return False
    return is_amount(text) or not any(map(str.isalpha, _FIGURE_WORD.sub("", text)))
