"""Tables as people save them: CSV, TSV, XLSX, JSON and JSONL."""

import csv
import io
import json
from collections.abc import Iterator
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import Any

from casegrid.errors import Place, Problem, TaxonomyError, suggest
from casegrid.taxonomy import limits
from casegrid.taxonomy.columns import AmbiguousNumberError, type_column
from casegrid.taxonomy.expressions.arithmetic import decimal
from casegrid.taxonomy.expressions.meter import EvaluationError
from casegrid.taxonomy.expressions.values import Table, describe
from casegrid.taxonomy.files import read_bytes, read_text
from casegrid.taxonomy.source import id_text

SUFFIXES = (".csv", ".tsv", ".xlsx", ".json", ".jsonl")
_HEADER_WITHIN = 30  # rows

_Grid = list[tuple[int, list[str]]]
_Rows = list[tuple[int, dict[str, Any]]]


class NoKeyColumnError(Exception):
    """The mistake is in the taxonomy's `key`, not in the table's file."""

    def __init__(self, file: str, key: str, columns: list[str]) -> None:
        super().__init__(f"{file} has no column '{key}'. {suggest(key, filter(None, columns))}")


def _refuse(file: str, line: int, message: str) -> TaxonomyError:
    return TaxonomyError(Problem(Place(file, line), message))


def _split(text: str, delimiter: str, file: str, *, strict: bool) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=strict, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            yield line, [cell.strip() for cell in cells]
            line = reader.line_num + 1
    except csv.Error as error:
        if strict:
            raise _refuse(file, line, f"cannot read this row: {error}. Check its quotes.") from None


def _delimited(text: str, file: str, key: str) -> _Rows:
    def fit(delimiter: str) -> tuple[bool, int]:
        head = islice(_split(text[:200_000], delimiter, file, strict=False), _HEADER_WITHIN)
        return max(((key in cells, len(cells)) for _, cells in head), default=(False, 0))

    delimiter = max(",;\t|", key=fit)
    return _from_grid(list(_split(text, delimiter, file, strict=True)), file, key, delimiter)


def _cell_text(cell: object) -> str:
    if isinstance(cell, float):  # Excel shows 15 digits; the rest is binary noise
        return format(Decimal(f"{cell:.15g}"), "f")
    return str(cell).strip()


def _workbook(data: bytes, file: str, key: str, sheet: str | None) -> _Rows:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        if sheet is not None and sheet not in book.sheet_names:
            raise _refuse(file, 1, f"there is no sheet '{sheet}'. {suggest(sheet, book.sheet_names)}")
        page = book.get_sheet_by_name(sheet or book.sheet_names[0], load_merged_cells=True)
        cells = page.to_python(skip_empty_area=False)
    except CalamineError as error:
        raise _refuse(file, 1, f"cannot read this workbook: {error}.") from None
    filled = {at for at, row in enumerate(cells) if any(cell != "" for cell in row)}
    for (top, column), (bottom, _) in page.merged_cell_ranges:  # a cell merged down applies to each of its rows
        for at in range(top + 1, min(bottom + 1, len(cells))):
            if at in filled and column < len(cells[at]):
                cells[at][column] = cells[top][column]
    grid = [(line, [_cell_text(cell) for cell in row]) for line, row in enumerate(cells, 1)]
    return _from_grid(grid, file, key, ",")


def _from_grid(grid: _Grid, file: str, key: str, delimiter: str) -> _Rows:
    grid = [(line, cells) for line, cells in grid if any(cells)]
    if not grid:
        return []
    start = next((i for i, (_, cells) in enumerate(grid[:_HEADER_WITHIN]) if key in cells), None)
    if start is None:
        widest = max((cells for _, cells in grid[:_HEADER_WITHIN]), key=lambda cells: sum(map(bool, cells)))
        raise NoKeyColumnError(file, key, widest)
    (header_line, header), body = grid[start], grid[start + 1 :]
    for name in filter(None, header):
        if header.count(name) > 1:
            raise _refuse(file, header_line, f"the column '{name}' is defined twice. Keep one.")
    for line, cells in body:
        if cells == header:
            raise _refuse(file, line, "this row repeats the header. Delete it.")
        if any(cells[len(header) :]):
            advice = f"Put quotes round a cell that holds '{delimiter}'."
            raise _refuse(file, line, f"this row has more cells than the header's {len(header)}. {advice}")
        cells += [""] * (len(header) - len(cells))
    columns = {}
    for position, name in enumerate(header):
        try:
            if name:
                columns[name] = type_column([cells[position] for _, cells in body], delimiter)
        except AmbiguousNumberError as error:
            raise _refuse(file, body[error.row][0], f"in the column '{name}', {error}") from None
    rows = zip(*columns.values(), strict=True)
    return [(line, dict(zip(columns, row, strict=True))) for (line, _), row in zip(body, rows, strict=True)]


def _whole_number(text: str) -> int | str:
    return int(text) if len(text) <= 15 else text


def _json_value(text: str, file: str, line: int) -> Any:
    try:
        return json.loads(text, parse_float=decimal, parse_int=_whole_number, parse_constant=decimal)
    except json.JSONDecodeError as error:
        raise _refuse(file, line + error.lineno - 1, f"not valid JSON: {error.msg}.") from None
    except (EvaluationError, RecursionError) as error:
        raise _refuse(file, line, f"cannot read this JSON: {error}.") from None


def _objects(text: str, file: str, key: str, *, lines: bool) -> _Rows:
    if lines:
        found = [(n, _json_value(line, file, n)) for n, line in enumerate(text.split("\n"), 1) if line.strip()]
    else:
        whole = _json_value(text, file, 1)
        if not isinstance(whole, list):
            raise _refuse(file, 1, f"a JSON table is a list of objects, but this is {describe(whole)}.")
        found = [(1, row) for row in whole]
    for line, row in found:
        if not isinstance(row, dict):
            raise _refuse(file, line, f"each row must be an object, but one is {describe(row)}.")
    columns = list(dict.fromkeys(name for _, row in found for name in row))
    if found and key not in columns:
        raise NoKeyColumnError(file, key, columns)
    rows = [(line, {name: None if row.get(name) == "" else row.get(name) for name in columns}) for line, row in found]
    for name in columns:
        if any(isinstance(row[name], str) for _, row in rows):
            for _, row in rows:
                row[name] = id_text(row[name])
    return rows


def read_table(name: str, path: Path, file: str, key: str, sheet: str | None = None) -> Table:
    """The table at `path`, which messages call `file`. Its suffix is one of `SUFFIXES`."""
    suffix = path.suffix.lower()
    if suffix == ".xlsx":
        rows = _workbook(read_bytes(path, file, limits.TABLE_BYTES), file, key, sheet)
    elif suffix in (".json", ".jsonl"):
        rows = _objects(read_text(path, file, limits.TABLE_BYTES), file, key, lines=suffix == ".jsonl")
    else:
        rows = _delimited(read_text(path, file, limits.TABLE_BYTES), file, key)
    if not rows:
        raise _refuse(file, 1, "this table has no rows.")
    seen: dict[Any, int] = {}
    problems = []
    for line, row in rows:
        value = row[key]
        if value is None or isinstance(value, list | dict):
            problems.append(Problem(Place(file, line), f"a row has {describe(value)} as its key, '{key}'."))
        elif value in seen:
            message = f"the key '{value}' is used twice, here and on line {seen[value]}. Keys must be unique."
            problems.append(Problem(Place(file, line), message))
        else:
            seen[value] = line
    if problems:
        raise TaxonomyError(*problems[:20])
    return Table(name, key, [row for _, row in rows])
