"""The type of a table's column, from the text of its cells."""

import re
import unicodedata
from contextlib import suppress
from decimal import Decimal
from itertools import islice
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
_NEGATIVE = re.compile(r"\((.+)\)|(.+)-")
_SPACED = re.compile(r"-?[1-9][0-9]{0,2}( [0-9]{3})+([.,][0-9]+)?")


class CellError(Exception):
    """`row` counts the column's cells from 0."""

    def __init__(self, row: int, message: str) -> None:
        super().__init__(message)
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
                whole = re.sub("[.,]", "", cell)
                advice = f"Write {whole}, or add a fourth decimal."
                raise CellError(row, f"'{cell}' could be {whole} or a number with three decimals. {advice}")
    return "." if point else "," if comma else None


def type_column(cells: list[str], delimiter: str) -> list[Any]:
    """Numbers or booleans if every filled cell is one, else text. An empty cell is None."""
    filled = [cell for cell in cells if cell]
    if all(cell.lower() in _BOOLEANS for cell in filled):
        return [_BOOLEANS.get(cell.lower()) for cell in cells]
    if point := _decimal_mark(cells, filled, delimiter):
        return [_number(cell, point) if cell else None for cell in cells]
    return [cell or None for cell in cells]


def _is_number(cell: str) -> bool:
    return bool(_POINT.fullmatch(cell) or _COMMA.fullmatch(cell))


def _plain_number(cell: str) -> str:
    cell = unicodedata.normalize("NFKC", cell) if max(cell, default="") >= "\uff00" else cell  # not ² or ½
    cell = cell.replace("\u2212", "-")
    if negative := _NEGATIVE.fullmatch(cell):
        cell = f"-{negative[1] or negative[2]}"
    return cell.replace(" ", "") if _SPACED.fullmatch(cell) else cell


def plain_numbers(cells: list[str]) -> list[str]:
    """Respells `(9.99)`, `9.99-`, `1 500`, full-width digits and the minus sign, if that leaves only numbers.

    With no plain number or fraction among them, they may be codes such as `(1)` and `555 123 456`, and stay.
    """
    if not all(not cell or _is_number(_plain_number(cell)) for cell in cells):
        return cells
    is_amount = any(_is_number(cell) or "." in cell or "," in cell for cell in cells)
    return list(map(_plain_number, cells)) if is_amount else cells


def spoiler(cells: list[str]) -> int | None:
    """In a column of text that looks meant for numbers, the first cell that keeps it from being so."""
    filled = [(at, cell) for at, cell in enumerate(cells) if cell]
    strays = list(islice((pair for pair in filled if not _is_number(pair[1])), len(filled) // 4 + 1))
    if not strays:
        return next((at for at, cell in filled if "," in cell), None)
    is_code = any(cell.isdigit() for _, cell in strays)
    return None if is_code or len(strays) > len(filled) // 4 else strays[0][0]


def is_total(rows: list[list[str]], delimiter: str) -> bool:
    """Whether the last row holds the sum of some column's cells above it."""
    for cells in zip(*rows, strict=True):
        with suppress(CellError):
            *parts, last = values = type_column(list(cells), delimiter)
            if type(last) in (int, Decimal) and sum(map(bool, values)) > 2 and sum(filter(None, parts)) == last:
                return True
    return False
