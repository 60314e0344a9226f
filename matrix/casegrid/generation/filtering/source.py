"""The table to be filtered, held so that its rows can be written again as they were."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from casegrid.errors import CasegridError
from casegrid.taxonomy.expressions.values import describe
from casegrid.taxonomy.rows import (
    JSON_SUFFIXES,
    NoKeyColumnError,
    cell_text,
    object_columns,
    read_grids,
    read_json,
    refuse,
    under_header,
)


def as_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    return json.dumps(value, ensure_ascii=False) if isinstance(value, bool | list | dict) else cell_text(value)


def _spelling(name: str, names: list[str], path: Path) -> str:
    """`name`, or else the one of `names` that differs from it only in case."""
    found = [name] if name in names else [other for other in names if other.casefold() == name.casefold()]
    if len(found) != 1:
        raise NoKeyColumnError(str(path), name, names)
    return found[0]


@dataclass(frozen=True)
class Source:
    path: Path
    names: list[str]
    lines: list[int]
    values: list[list[Any]]
    """For each row, a value for each name."""
    originals: list[str]
    """Each row's text in the file; a workbook has none."""
    header: str = ""
    """The header's text in a delimited file."""

    def column(self, name: str, *, nested: bool = False) -> list[str]:
        """The column's cells as text. Lists and objects are refused, unless `nested`."""
        at = self.names.index(_spelling(name, self.names, self.path))
        cells = [row[at] for row in self.values]
        if set(map(type, cells)) == {str}:
            return cells
        for line, cell in zip(self.lines, cells, strict=True):
            if isinstance(cell, list | dict) and not nested:
                raise refuse(str(self.path), line, f"the column '{name}' must hold text, not {describe(cell)}.")
        return list(map(as_text, cells))


def read_source(path: Path, column: str, sheet: str | None) -> Source:
    try:
        return _read(path, column, sheet)
    except NoKeyColumnError as error:
        return _read(path, _spelling(column, error.columns, path), sheet)


def _read(path: Path, column: str, sheet: str | None) -> Source:
    file, suffix = str(path), path.suffix.lower()
    if sheet is not None and suffix != ".xlsx":
        raise CasegridError(f"{path} is not a workbook, so it has no sheet '{sheet}'.")
    if suffix in JSON_SUFFIXES:
        if objects := read_json(path, file, verbatim=True):
            names = object_columns(objects, file, column)
            values = [list(map(row.get, names)) for _, row, _ in objects]
            return Source(path, names, [row[0] for row in objects], values, [row[2] for row in objects])
    elif (grid := next(read_grids(path, file, column, sheet, verbatim=True))).rows:
        names, header, body = under_header(grid, file, column)
        if body:
            lines, sources = [row[0] for row in body], [row[2] for row in body]
            if suffix == ".xlsx":
                return Source(path, names, lines, [list(map(_typed, row)) for row in sources], [])
            return Source(path, names, lines, [row[1] for row in body], sources, header[2])
    raise refuse(file, 1, "this table has no rows.")


def _typed(cell: object) -> object:
    """A workbook stores every number as a float."""
    return int(cell) if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e15 else cell
