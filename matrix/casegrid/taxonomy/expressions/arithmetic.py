"""Exact arithmetic. A result is an int or a Decimal, or a Fraction where no decimal is exact."""

import math
import operator
from collections.abc import Callable
from decimal import Context, Decimal, DecimalException, Inexact, InvalidOperation, Overflow
from fractions import Fraction
from typing import Any

from casegrid.taxonomy import limits
from casegrid.taxonomy.expressions.figures import MIXED_COLUMN, PLACEHOLDER, is_amount
from casegrid.taxonomy.expressions.meter import EvaluationError, check_length
from casegrid.taxonomy.expressions.values import NUMBERS, bounded, describe

Number = int | Decimal | Fraction
Operator = Callable[[Any, Any], Any]

# Contexts of our own, so that the calling program's decimal settings cannot change an answer.
_EXACT = Context(prec=60, Emin=-100, Emax=100, traps=[Inexact, InvalidOperation, Overflow])
_NEAR = Context(prec=50, Emin=-100, Emax=100, traps=[InvalidOperation, Overflow])
_TOO_LARGE = "a number is past the limit of 10^18"


def _within_limit(number: Any) -> Any:
    if not -limits.MAGNITUDE <= number <= limits.MAGNITUDE:
        raise EvaluationError(_TOO_LARGE)
    return number


def decimal(text: str) -> Decimal:
    """The number that `text` spells."""
    try:
        number = _NEAR.create_decimal(text.strip())
    except Overflow:
        raise EvaluationError(_TOO_LARGE) from None
    except InvalidOperation:
        number = Decimal("NaN")
    if not number.is_finite():
        raise EvaluationError(f"{describe(text)} is not a number")
    _within_limit(number)
    return number


def numeric(value: Any) -> Any:
    """`value`, which must be a number. True and false count as 1 and 0, as they do in Jinja."""
    if type(value) not in NUMBERS and type(value) is not bool:
        raise EvaluationError(f"{describe(value)} is not a number")
    return value


def approximate(number: Number) -> int | Decimal:
    if isinstance(number, Fraction):
        return _NEAR.divide(number.numerator, number.denominator)
    return number


def _settle(number: int | Fraction) -> Number:
    if isinstance(number, int):
        return number
    try:
        return _EXACT.divide(number.numerator, number.denominator)
    except DecimalException:
        return number if number.denominator.bit_length() < 300 else approximate(number)


def _exactly(on_fractions: Operator, on_decimals: Operator | None = None) -> Operator:
    keeps_ints = on_fractions is not operator.truediv
    divides = on_fractions in (operator.truediv, operator.floordiv, operator.mod)

    def apply(left: Any, right: Any) -> Any:
        if divides and right == 0:
            raise EvaluationError("it divides by zero")
        if keeps_ints and type(left) is int and type(right) is int:
            return _within_limit(on_fractions(left, right))
        if on_decimals:
            try:
                return _within_limit(on_decimals(left, right))
            except (TypeError, DecimalException):
                pass
        return _within_limit(_settle(on_fractions(Fraction(numeric(left)), Fraction(numeric(right)))))

    return apply


_add_numbers = _exactly(operator.add, _EXACT.add)
subtract = _exactly(operator.sub, _EXACT.subtract)
multiply = _exactly(operator.mul, _EXACT.multiply)
divide = _exactly(operator.truediv, _EXACT.divide)
# Decimal's own // and % round toward zero, where Jinja's round down.
floor_divide = _exactly(operator.floordiv)
remainder = _exactly(operator.mod)


def hundredfold(value: Any) -> Any:
    """`value * 100` as a percentage or a count of cents is written: 0.15 gives 15, not 15.00."""
    result = multiply(value, 100)
    if type(result) is not Decimal:
        return result
    return Decimal(int(result)) if result == int(result) else _EXACT.normalize(result)


def _refuse_amounts(left: str, right: str) -> None:
    for one, other in ((left, right), (right, left)):
        if is_amount(one) and (is_amount(other) or (other[:1].isalpha() and PLACEHOLDER.fullmatch(other))):
            raise EvaluationError(
                f"cannot add {describe(left)} and {describe(right)}. {MIXED_COLUMN}. To join text, write ~"
            )


def add(left: Any, right: Any) -> Any:
    if type(left) not in NUMBERS:
        if isinstance(left, str) and isinstance(right, str):
            check_length(len(left) + len(right))
            _refuse_amounts(left, right)
            return left + right
        if isinstance(left, list) and isinstance(right, list):
            return bounded(left + right)
    return _add_numbers(left, right)


def power(base: Any, exponent: Any) -> Any:
    try:
        result = _within_limit(_NEAR.power(approximate(numeric(base)), approximate(numeric(exponent))))
    except Overflow:
        raise EvaluationError(_TOO_LARGE) from None
    except InvalidOperation:
        raise EvaluationError(f"{base} ** {exponent} has no value") from None
    return int(result) if type(base) is type(exponent) is int and exponent >= 0 else result


def absolute(value: Any) -> Any:
    return subtract(0, value) if numeric(value) < 0 else value


def round_half_up(value: Any, precision: int = 0, method: str = "common") -> int | Decimal:
    if not isinstance(precision, int) or abs(precision) > 30:
        raise EvaluationError("round takes a whole number of places, up to 30")
    top, bottom = numeric(value).as_integer_ratio()
    top, bottom = (top * 10**precision, bottom) if precision > 0 else (top, bottom * 10**-precision)
    if method == "common":
        units = (2 * abs(top) + bottom) // (2 * bottom) * (-1 if top < 0 else 1)
    elif method in ("floor", "ceil"):
        units = getattr(math, method)(Fraction(top, bottom))
    else:
        raise EvaluationError("round's method is 'common', 'floor' or 'ceil'")
    if precision <= 0:
        return int(units * 10**-precision)
    return int(value) if type(value) is int else _EXACT.scaleb(units, -precision)
