"""Values as the text that a customer would write."""

import re
import string
from collections.abc import Iterable, Mapping
from decimal import Decimal
from fractions import Fraction
from typing import Any

from casegrid.taxonomy.expressions.arithmetic import approximate, numeric, round_half_up
from casegrid.taxonomy.expressions.meter import EvaluationError, check_length
from casegrid.taxonomy.expressions.values import NUMBERS, Row, describe

_PERCENT_FIELD = re.compile(r"%%|%([-+ 0#]*\d*(?:\.\d+)?)([a-zA-Z])")
_PLACES = re.compile(r"\.(\d+)([f%])$")


def show(value: Any) -> str:
    if type(value) is str:
        return value
    if isinstance(value, str | int):
        return str(value)
    if isinstance(value, Decimal):
        whole, point, places = format(value, "f").partition(".")
        return whole + point + places[:2] + places[2:].rstrip("0")  # 20.00 * 0.90 is 18.00, not 18.0000
    if isinstance(value, Fraction):
        return format(round_half_up(value, 10), "f")
    if isinstance(value, list | tuple | range):
        return listing(value)
    advice = {Row: "Pick one of its columns", type(None): "Guard it with `is none`"}
    raise EvaluationError(f"cannot print {describe(value)}. {advice.get(type(value), 'Pick a part of it')}")


def join(items: Iterable[Any], separator: str = "") -> str:
    parts = [show(item) for item in items]
    check_length(sum(map(len, parts)) + len(separator) * len(parts))
    return separator.join(parts)


def listing(items: Iterable[Any], conjunction: str = "and") -> str:
    parts = list(items)
    return join(parts if len(parts) < 2 else [join(parts[:-1], ", "), parts[-1]], f" {conjunction} ")


def replace(text: Any, old: Any, new: Any, count: int = -1) -> str:
    text, old, new = show(text), show(old), show(new)
    check_length(len(text) + text.count(old) * (len(new) - len(old)))
    return str(text.replace(old, new, count))


def money(amount: Any) -> str:
    return format(Decimal(round_half_up(amount, 2)), ",.2f")


def _inflect(word: str, count: Any, many: str | None) -> str:
    if numeric(count) == 1:
        return word
    if many:
        return many
    if re.search(r"[^aeiou]y$", word):
        return word[:-1] + "ies"
    return word + ("es" if re.search(r"(s|x|z|ch|sh)$", word) else "s")


def plural(value: Any, other: Any = None, many: str | None = None) -> str:
    if isinstance(value, str) and not isinstance(other, str):
        return _inflect(value, 2 if other is None else other, many)
    if other is None:
        return _inflect("", value, None)
    return f"{show(value)} {_inflect(show(other), value, many)}"


def _format_field(value: Any, spec: str) -> str:
    check_length(max(map(int, re.findall(r"\d{1,9}", spec)), default=0))
    if type(value) not in NUMBERS:
        return format(show(value), spec)
    if places := _PLACES.search(spec):  # Python would round half to even
        value = Decimal(round_half_up(value, int(places[1]) + (2 if places[2] == "%" else 0)))
    return format(approximate(value), spec)


def percent_format(pattern: str, *values: Any) -> str:
    """The `format` filter: `"%.2f" | format(price)`."""
    left = list(reversed(values))

    def field(match: re.Match[str]) -> str:
        if match[0] == "%%":
            return "%"
        if not left:
            raise EvaluationError(f"too few values for the format '{pattern}'")
        spec, kind, value = match[1].replace("-", "<"), match[2], left.pop()
        if kind in "di":
            return _format_field(int(numeric(value)), spec + "d")
        return _format_field(show(value) if kind == "s" else numeric(value), spec + kind)

    text = join([_PERCENT_FIELD.sub(field, pattern)])
    if left:
        raise EvaluationError(f"{describe(pattern)} is not a number, nor a format with a % field for each value")
    return text


class _BraceFormatter(string.Formatter):
    def get_field(self, field_name: str, args: Any, kwargs: Mapping[str, Any]) -> Any:
        if "." in field_name or "[" in field_name:
            raise EvaluationError("a format field cannot look inside its value")
        return super().get_field(field_name, args, kwargs)

    def convert_field(self, value: Any, conversion: str | None) -> Any:
        return show(value) if conversion else value

    def format_field(self, value: Any, format_spec: str) -> str:
        return _format_field(value, format_spec)


def brace_format(pattern: str, *values: Any, **named: Any) -> str:
    """The `format` method: `"{:.2f}".format(price)`."""
    return join([_BraceFormatter().vformat(pattern, values, named)])
