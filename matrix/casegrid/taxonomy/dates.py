"""A column of dates in the one spelling that sorts: 2026-03-14."""

import re
from contextlib import suppress
from datetime import date

from casegrid.taxonomy.columns import CellError

YEAR_FIRST = "Write the column's dates with the year first, as 2026-03-14."
_NAMES = "january february march april may june july august september october november december"
_MONTHS = {name[:cut]: number for number, name in enumerate(_NAMES.split(), 1) for cut in (3, 4, 9)}
_YEAR, _MONTH, _DAY = r"(?P<year>(19|20)\d\d)", r"(?P<month>\d\d?)", r"(?P<day>\d\d?)"
_NAME, _NTH = r"(?P<month>[a-z]{3,9})\.?", rf"{_DAY}(st|nd|rd|th|\.)?"
_TIME = r"( (?P<hour>\d\d?)(?P<rest>:\d\d(:\d\d)?)( ?(?P<half>[ap])m)?)?"


def _shapes(*patterns: str) -> list[re.Pattern[str]]:
    return [re.compile(pattern + _TIME, re.ASCII | re.IGNORECASE) for pattern in patterns]


_ISO = re.compile(r"\d{4}-\d\d-\d\d.*")
_PLAIN = _shapes(
    rf"{_YEAR}[/-]{_MONTH}[/-]{_DAY}",
    rf"{_DAY}\.{_MONTH}\.{_YEAR}",
    rf"{_NTH}[ -]{_NAME},?[ -]{_YEAR}",
    rf"{_NAME} {_NTH},? {_YEAR}",
)
_DAY_FIRST = _shapes(rf"{_DAY}[/-]{_MONTH}[/-]{_YEAR}") + _PLAIN
_MONTH_FIRST = _shapes(rf"{_MONTH}[/-]{_DAY}[/-]{_YEAR}") + _PLAIN


def _iso(cell: str, shapes: list[re.Pattern[str]]) -> str | None:
    if not cell or _ISO.fullmatch(cell):
        return cell
    if found := next(filter(None, (shape.fullmatch(cell) for shape in shapes)), None):
        with suppress(ValueError):
            day = date(
                int(found["year"]), _MONTHS.get(found["month"].lower()) or int(found["month"]), int(found["day"])
            )
            if not found["hour"]:
                return str(day)
            hour = int(found["hour"]) % 12 + 12 * (found["half"] in "pP") if found["half"] else int(found["hour"])
            return f"{day} {hour:02}{found['rest']}"
    return None


def is_other_date(text: str) -> bool:
    """Whether `text` has the shape of a date that `iso_dates` would respell."""
    return not _ISO.fullmatch(text) and any(shape.fullmatch(text) for shape in (*_DAY_FIRST, _MONTH_FIRST[0]))


def iso_dates(cells: list[str]) -> list[str]:
    """Respells a column whose filled cells are all dates. Raises `CellError` unless they have just one reading."""
    distinct = dict.fromkeys(cells)
    if not all(not cell or _ISO.fullmatch(cell) or is_other_date(cell) for cell in distinct):
        return cells
    one, other = ({cell: _iso(cell, shapes) for cell in distinct} for shapes in (_DAY_FIRST, _MONTH_FIRST))
    readings = [reading for reading in (one, other) if None not in reading.values()]
    if not readings:
        cell = max((next(cell for cell in distinct if each[cell] is None) for each in (one, other)), key=cells.index)
        raise CellError(cells.index(cell), f"'{cell}' is no date in the order that the others use. {YEAR_FIRST}")
    if readings[0] != readings[-1]:
        cell = next(cell for cell in distinct if one[cell] != other[cell])
        raise CellError(cells.index(cell), f"'{cell}' could be {one[cell]} or {other[cell]}. {YEAR_FIRST}")
    return [readings[0][cell] or "" for cell in cells]
