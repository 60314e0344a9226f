"""Writes workbooks and CSV files in which text stays text: never a formula, a link or a number."""

import csv
import io
import re
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime, time, timedelta
from itertools import chain
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from casegrid.errors import CasegridError
from casegrid.taxonomy.rows import cell_text

MAX_ROWS, MAX_COLUMNS, MAX_CHARACTERS = 1_048_576, 16_384, 32_767
_TIME_FORMATS = {datetime: "yyyy-mm-dd hh:mm:ss", date: "yyyy-mm-dd", time: "hh:mm:ss", timedelta: "[h]:mm:ss"}
_FORMULA = re.compile(r"[\t\r]|\s*[-=+@\uff0d\uff1d\uff0b\uff20]")  # some locales read the full-width signs too


class Column(NamedTuple):
    """`width` is in characters. `choices` become a dropdown: short words with no commas."""

    name: str
    width: float | None = None
    wrap: bool = False
    choices: Sequence[str] = ()


class Sheet(NamedTuple):
    """A cell holds text, a number, a boolean, a date or None. Unless `plain`, the header is frozen and filters."""

    name: str
    columns: Sequence[Column]
    rows: Iterable[Sequence[Any]]
    plain: bool = False


class PastLimitsError(CasegridError):
    """A row does not fit in Excel. `row` is 0 for the header and 1 for the first under it."""

    def __init__(self, sheet: Sheet, row: int, values: Sequence[Any]) -> None:
        super().__init__(
            f"Row {row + 1:,} of the sheet '{sheet.name}' ({str(values[0])[:120]}) is past Excel's limits: "
            f"{MAX_CHARACTERS:,} characters a cell, {MAX_ROWS:,} rows and {MAX_COLUMNS:,} columns. Write CSV or JSON."
        )
        self.row = row


def _write_text(page: Any, row: int, column: int, text: str, style: Any) -> bool:
    """Says whether it failed."""
    if not text.isascii():
        text = text.encode(errors="backslashreplace").decode()
        if len(text.encode("utf-16-le")) > 2 * MAX_CHARACTERS:  # Excel counts an emoji twice
            return True
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it for its own markup
        return bool(page.write_rich_string(row, column, text[0], text[1], text[2:], *([style] if style else [])))
    return bool(page.write_string(row, column, text, style))


def _add_sheet(book: Any, sheet: Sheet) -> None:
    page = book.add_worksheet(sheet.name)
    times = {kind: book.add_format({"num_format": pattern}) for kind, pattern in _TIME_FORMATS.items()}
    heading = None if sheet.plain else book.add_format({"bold": True, "bottom": 1, "bg_color": "#EEEEEE"})
    if not sheet.plain:
        page.freeze_panes(1, 0)
        looks = {wrap: book.add_format({"text_wrap": wrap, "valign": "top"}) for wrap in (False, True)}
        for at, column in enumerate(sheet.columns):
            page.set_column(at, at, column.width, looks[column.wrap])
    for row, values in enumerate(chain([[column.name for column in sheet.columns]], sheet.rows)):
        style = None if row else heading
        for at, value in enumerate(values):
            if value is None or value == "":
                continue
            if type(value) in times or (isinstance(value, int | float) and abs(value) < 1e15):
                failed = page.write(row, at, value, times.get(type(value)))
            else:  # also a long number, which Excel would round
                failed = _write_text(page, row, at, value if isinstance(value, str) else cell_text(value), style)
            if failed:
                raise PastLimitsError(sheet, row, values)
    if not sheet.plain:
        page.autofilter(0, 0, row, len(sheet.columns) - 1)
    for at, column in enumerate(sheet.columns):
        if column.choices:
            page.data_validation(1, at, max(row, 1), at, {"validate": "list", "source": list(column.choices)})


def workbook(sheets: Iterable[Sheet]) -> bytes:
    """An XLSX file. Rows stream through temporary files, so only the compressed result is held."""
    from xlsxwriter import Workbook  # type: ignore[import-untyped]

    data = io.BytesIO()
    with TemporaryDirectory() as folder, Workbook(data, {"constant_memory": True, "tmpdir": folder}) as book:
        for sheet in sheets:
            _add_sheet(book, sheet)
    return data.getvalue()


class _Echo:
    """Makes a CSV writer return each line."""

    def write(self, line: str) -> bytes:
        return line.encode(errors="backslashreplace")


def csv_lines(names: Sequence[str], rows: Iterable[Sequence[Any]]) -> Iterator[bytes]:
    """A CSV file that Excel opens as UTF-8. Text that a spreadsheet would compute gets an apostrophe before it."""
    yield BOM_UTF8
    writer = csv.writer(_Echo())
    for values in chain([names], rows):
        yield writer.writerow([f"'{v}" if isinstance(v, str) and _FORMULA.match(v) else v for v in values])
