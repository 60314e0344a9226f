"""The type of a table's column, from the text of its cells."""

import re
from decimal import Decimal
from typing import Any

_WHOLE = r"(0|[1-9][0-9]{0,14})"  # a leading zero or a sixteenth digit makes a code
_EXPONENT = r"[eE](\+0[0-9]|\+1[0-4]|-[0-2][0-9])"  # a sign and two digits, as Excel writes it; 1E5 is a code
_POINT = re.compile(
    rf"-?({_WHOLE}(\.[0-9]{{1,30}})?|\.[0-9]{{1,30}}|[1-9][0-9]{{0,2}}(,[0-9]{{3}}){{1,4}}(\.[0-9]{{1,30}})?"
    rf"|[0-9](\.[0-9]{{1,30}})?{_EXPONENT})"
)
_COMMA = re.compile(
    rf"-?(({_WHOLE}|[1-9][0-9]{{0,2}}(\.[0-9]{{3}}){{1,4}})(,[0-9]{{1,30}})?|[0-9](,[0-9]{{1,30}})?{_EXPONENT})"
)
_BOOLEANS = {"true": True, "false": False}


class AmbiguousNumberError(Exception):
    def __init__(self, row: int, text: str) -> None:
        whole = re.sub("[.,]", "", text)
        super().__init__(
            f"'{text}' could be {whole} or a number with three decimals. Write {whole}, or add a fourth decimal."
        )
        self.row = row


def _number(text: str, point: str) -> int | Decimal:
    digits = text.replace("," if point == "." else ".", "").replace(point, ".")
    if "E" in digits or "e" in digits:
        digits = format(Decimal(digits), "f")
    return Decimal(digits) if "." in digits else int(digits)


def _decimal_mark(cells: list[str], filled: list[str], delimiter: str) -> str | None:
    """The mark that a numeric column uses, or None if the column is not numeric."""
    point = all(map(_POINT.fullmatch, filled))
    if delimiter == ",":
        # Without a decimal point, "101,102" is as likely a list as a number.
        return "." if point and all("." in cell for cell in filled if "," in cell) else None
    comma = all(map(_COMMA.fullmatch, filled))
    if point and comma:
        for row, cell in enumerate(cells):
            if "," in cell or (delimiter == ";" and "." in cell):
                raise AmbiguousNumberError(row, cell)
    return "." if point else "," if comma else None


def type_column(cells: list[str], delimiter: str) -> list[Any]:
    """Numbers or booleans if every filled cell is one, else text. An empty cell is None."""
    filled = [cell for cell in cells if cell]
    if all(cell.lower() in _BOOLEANS for cell in filled):
        return [_BOOLEANS.get(cell.lower()) for cell in cells]
    if point := _decimal_mark(cells, filled, delimiter):
        return [_number(cell, point) if cell else None for cell in cells]
    return [cell or None for cell in cells]
