"""A taxonomy's tables: rows with typed columns and a unique key."""

import json
from pathlib import Path
from typing import Any

from casegrid.errors import Place, Problem, TaxonomyError
from casegrid.taxonomy.columns import AmbiguousNumberError, type_column
from casegrid.taxonomy.expressions.arithmetic import decimal
from casegrid.taxonomy.expressions.values import Table, describe
from casegrid.taxonomy.files import clean_text
from casegrid.taxonomy.rows import (
    JSON_SUFFIXES,
    Grid,
    JsonRow,
    object_columns,
    read_grids,
    read_json,
    refuse,
    under_header,
)
from casegrid.taxonomy.source import id_text

_Rows = list[tuple[int, dict[str, Any]]]


def _from_grid(grid: Grid, file: str, key: str) -> _Rows:
    if not grid.rows:
        return []
    header, _, body = under_header(grid, file, key)
    columns = {}
    for position, name in enumerate(header):
        try:
            if name:
                columns[name] = type_column(
                    [clean_text(cells[position]).strip() for _, cells, _ in body], grid.delimiter
                )
        except AmbiguousNumberError as error:
            raise refuse(file, body[error.row][0], f"in the column '{name}', {error}") from None
    rows = zip(*columns.values(), strict=True)
    return [(line, dict(zip(columns, row, strict=True))) for (line, _, _), row in zip(body, rows, strict=True)]


def _whole_number(text: str) -> int | str:
    return int(text) if len(text) <= 15 else text


_EXACT = json.JSONDecoder(parse_float=decimal, parse_int=_whole_number, parse_constant=decimal)


def _from_objects(found: list[JsonRow], file: str, key: str) -> _Rows:
    columns = object_columns(found, file, key)
    rows = [(n, {name: None if row.get(name) == "" else row.get(name) for name in columns}) for n, row, _ in found]
    for name in columns:
        if any(isinstance(row[name], str) for _, row in rows):
            for _, row in rows:
                row[name] = clean_text(text) if isinstance(text := id_text(row[name]), str) else text
    return rows


def read_table(name: str, path: Path, file: str, key: str, sheet: str | None = None) -> Table:
    """The table at `path`, which messages call `file`. Its suffix is one of `SUFFIXES`."""
    if path.suffix.lower() in JSON_SUFFIXES:
        rows = _from_objects(read_json(path, file, decoder=_EXACT), file, key)
    else:
        rows = _from_grid(next(read_grids(path, file, key, sheet)), file, key)
    if not rows:
        raise refuse(file, 1, "this table has no rows.")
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
