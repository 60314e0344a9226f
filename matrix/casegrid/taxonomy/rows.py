"""The rows of tables as people save them: CSV, TSV, XLSX, JSON and JSONL. Each comes with its line and its source."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from casegrid.errors import Place, Problem, TaxonomyError, suggest
from casegrid.taxonomy import limits
from casegrid.taxonomy.expressions.meter import EvaluationError
from casegrid.taxonomy.expressions.values import describe
from casegrid.taxonomy.files import read_bytes, read_text

JSON_SUFFIXES = (".json", ".jsonl")
SUFFIXES = (".csv", ".tsv", ".xlsx", *JSON_SUFFIXES)
_HEADER_WITHIN = 30  # rows
_BETWEEN_ITEMS = re.compile(r"[\s,]*")
_PLAIN = json.JSONDecoder()

GridRow = tuple[int, list[str], Any]
"""A line, its cells as text, and its source: the row's text in the file, or a workbook's typed cells."""
JsonRow = tuple[int, Any, str]
"""A line, the value that starts there, and its text in the file."""


class Grid(NamedTuple):
    rows: list[GridRow]
    """Those that are not blank."""
    delimiter: str = ","


class NoKeyColumnError(Exception):
    """The mistake is in the name of the column that was asked for, not in the table's file."""

    def __init__(self, file: str, key: str, columns: list[str]) -> None:
        super().__init__(f"{file} has no column '{key}'. {suggest(key, filter(None, columns))}")
        self.columns = columns


def refuse(file: str, line: int, message: str) -> TaxonomyError:
    return TaxonomyError(Problem(Place(file, line), message))


def _split(lines: list[str], delimiter: str, file: str, *, strict: bool) -> Iterator[GridRow]:
    reader = csv.reader(lines, delimiter=delimiter, strict=strict, skipinitialspace=True)
    done = 0
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield done + 1, cells, "".join(lines[done : reader.line_num])
            done = reader.line_num
    except csv.Error as error:
        if strict:
            raise refuse(file, done + 1, f"cannot read this row: {error}. Check its quotes.") from None


def _names(cells: list[str]) -> list[str]:
    return [cell.strip() for cell in cells]


def _delimited(text: str, file: str, key: str | None, delimiters: str) -> Grid:
    lines = io.StringIO(text, newline="").readlines()

    def fit(delimiter: str) -> tuple[int, int, int]:
        """The widest header wins; without one, the most rows of one width."""
        head = [cells for _, cells, _ in islice(_split(lines, delimiter, file, strict=False), _HEADER_WITHIN)]
        if headers := [len(cells) for cells in head if key in _names(cells)]:
            return max(headers), 0, 0
        width, rows = max(Counter(map(len, head)).items(), key=lambda pair: pair[::-1], default=(1, 0))
        return (0, rows, width) if width > 1 else (0, 0, 0)

    delimiter = max(delimiters, key=fit)
    return Grid(list(_split(lines, delimiter, file, strict=True)), delimiter)


def cell_text(cell: object) -> str:
    if isinstance(cell, float):  # Excel shows 15 digits; the rest is binary noise
        return format(Decimal(f"{cell:.15g}"), "f")
    return str(cell)


def _sheets(data: bytes, file: str, sheet: str | None) -> Iterator[Grid]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        if sheet is not None and sheet not in book.sheet_names:
            raise refuse(file, 1, f"there is no sheet '{sheet}'. {suggest(sheet, book.sheet_names)}")
        for name in [sheet] if sheet else book.sheet_names:
            page = book.get_sheet_by_name(name, load_merged_cells=True)
            cells = page.to_python(skip_empty_area=False)
            filled = {at for at, row in enumerate(cells) if any(cell != "" for cell in row)}
            for (top, column), (bottom, _) in page.merged_cell_ranges:  # a cell merged down applies to each of its rows
                for at in range(top + 1, min(bottom + 1, len(cells))):
                    if at in filled and column < len(cells[at]):
                        cells[at][column] = cells[top][column]
            rows = [(line, [cell_text(cell) for cell in row], row) for line, row in enumerate(cells, 1)]
            yield Grid([row for row in rows if any(_names(row[1]))])
    except CalamineError as error:
        raise refuse(file, 1, f"cannot read this workbook: {error}.") from None


def read_grids(
    path: Path, file: str, key: str | None, sheet: str | None = None, *, verbatim: bool = False
) -> Iterator[Grid]:
    """A delimited file's one grid, or one for each sheet of a workbook. `key` is a column to tell the delimiter by."""
    suffix = path.suffix.lower()
    if suffix == ".xlsx":
        yield from _sheets(read_bytes(path, file, limits.TABLE_BYTES), file, sheet)
    else:
        text = read_text(path, file, limits.TABLE_BYTES, verbatim=verbatim)
        yield _delimited(text, file, key, "\t,;|" if suffix == ".tsv" else ",;\t|")


def under_header(grid: Grid, file: str, key: str) -> tuple[list[str], GridRow, list[GridRow]]:
    """The column names, the header's row, and the rows below it, each with a cell for every name.

    The header is the first row that holds `key`.
    """
    head = [_names(cells) for _, cells, _ in grid.rows[:_HEADER_WITHIN]]
    start = next((at for at, cells in enumerate(head) if key in cells), None)
    if start is None:
        raise NoKeyColumnError(file, key, max(head, key=lambda cells: sum(map(bool, cells)), default=[]))
    names, header, body = head[start], grid.rows[start], grid.rows[start + 1 :]
    for name in filter(None, names):
        if names.count(name) > 1:
            raise refuse(file, header[0], f"the column '{name}' is defined twice. Keep one.")
    width, key_at = len(names), names.index(key)
    for line, cells, _ in body:
        if len(cells) != width:
            if any(_names(cells[width:])):
                advice = f"Put quotes round a cell that holds '{grid.delimiter}'."
                raise refuse(file, line, f"this row has more cells than the header's {width}. {advice}")
            cells[:] = (cells + [""] * width)[:width]
        if key in cells[key_at] and _names(cells) == names:
            raise refuse(file, line, "this row repeats the header. Delete it.")
    return names, header, body


def _json_value(text: str, file: str, line: int, decoder: json.JSONDecoder) -> Any:
    try:
        return decoder.decode(text)
    except json.JSONDecodeError as error:
        raise refuse(file, line + error.lineno - 1, f"not valid JSON: {error.msg}.") from None
    except (EvaluationError, RecursionError, ValueError) as error:
        raise refuse(file, line, f"cannot read this JSON: {error}.") from None


def _items(text: str, values: list[Any]) -> Iterator[JsonRow]:
    """Finds where each of `values` stands in `text`, the valid JSON list that they came from."""
    skipper = json.JSONDecoder(parse_int=len)
    line, start, end = 1, 0, text.index("[") + 1
    for value in values:
        gap = _BETWEEN_ITEMS.match(text, end)
        assert gap
        line += text.count("\n", start, gap.end())
        start = gap.end()
        end = skipper.raw_decode(text, start)[1]
        yield line, value, text[start:end]


def read_json(
    path: Path, file: str, *, decoder: json.JSONDecoder = _PLAIN, any_shape: bool = False, verbatim: bool = False
) -> list[JsonRow]:
    """The lines of a JSONL file, or the items of a JSON list. With `any_shape`, other JSON is one row."""
    text = read_text(path, file, limits.TABLE_BYTES, verbatim=verbatim)
    if path.suffix.lower() == ".jsonl":
        lines = enumerate(text.split("\n"), 1)
        return [(n, _json_value(line, file, n, decoder), line.strip()) for n, line in lines if line.strip()]
    whole = _json_value(text, file, 1, decoder)
    if isinstance(whole, list):
        return list(_items(text, whole))
    if not any_shape:
        raise refuse(file, 1, f"a JSON table is a list of objects, but this is {describe(whole)}.")
    return [(1, whole, text)]


def object_columns(rows: list[JsonRow], file: str, key: str) -> list[str]:
    """The keys of `rows`, which must be objects, and of which some must have `key`."""
    for line, row, _ in rows:
        if not isinstance(row, dict):
            raise refuse(file, line, f"each row must be an object, but one is {describe(row)}.")
    columns = list(dict.fromkeys(name for _, row, _ in rows for name in row))
    if rows and key not in columns:
        raise NoKeyColumnError(file, key, columns)
    return columns
