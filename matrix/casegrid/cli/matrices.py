"""The `matrix` command and what it prints."""

from collections import Counter
from collections.abc import Iterator
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Any

from typer import Context, Option

import casegrid
from casegrid.cli.commands import app
from casegrid.cli.options import AsJson, Suite
from casegrid.cli.terminal import say, say_json
from casegrid.errors import CasegridError, suggest

if TYPE_CHECKING:
    from casegrid import Coverage


class Format(StrEnum):
    text = "text"
    jsonl = "jsonl"


def _arithmetic(coverage: "Coverage") -> Iterator[str]:
    terms = [" x ".join(map(str, term.values())) for term in coverage.factors] or ["0"]
    line = f"{coverage.suite}: {' + '.join(terms)} = {coverage.product:,} cells"
    if coverage.strength:
        line += f", covered at strength {coverage.strength} by {coverage.cells:,}"
    elif coverage.cells != coverage.product:
        line += f", less {coverage.product - coverage.cells:,} excluded = {coverage.cells:,}"
    if coverage.variants > 1:
        line += f", x {coverage.variants:,} variants = {coverage.cases:,} cases"
    yield line
    yield " " * (len(coverage.suite) + 2) + " + ".join(" x ".join(term) for term in coverage.factors)


def coverage_lines(coverage: "Coverage", by: str | None) -> Iterator[str]:
    by = by or next((level for level in coverage.grid if level != "category"), "category")
    if by not in coverage.grid:
        raise CasegridError(f"There is no level '{by}'. {suggest(by, coverage.grid)}")
    yield from _arithmetic(coverage)
    totals = {level: sum(map(Counter, rows.values()), Counter[str]()) for level, rows in coverage.grid.items()}
    columns = list(next(iter(coverage.grid[by].values()), {}))
    rows: list[list[Any]] = [[f"scenario \\ {by}", *columns, "all"]]
    rows += [[id, *row.values(), coverage.scenarios[id]] for id, row in coverage.grid[by].items()]
    rows.append(["all", *(totals[by][column] for column in columns), coverage.cells])
    widths = [max(len(str(cell)) for cell in column) for column in zip(*rows, strict=True)]
    yield ""
    for first, *others in rows:
        yield "  ".join(
            [first.ljust(widths[0]), *(str(c or "-").rjust(w) for c, w in zip(others, widths[1:], strict=True))]
        )
    yield ""
    for level, counts in totals.items():
        if level != by:
            yield f"{level}: " + ", ".join(f"{value} {count:,}" for value, count in counts.items())


@app.command()
def matrix(
    context: Context,
    suite: Suite = "default",
    by: Annotated[str | None, Option(metavar="LEVEL", help="The level across the grid.")] = None,
    format: Annotated[Format, Option(help="jsonl prints each cell on a line.")] = Format.text,
    as_json: AsJson = False,
) -> None:
    """Show a suite's arithmetic and coverage."""
    project = casegrid.Project(context.obj)
    if format is Format.jsonl:
        say_json(project.cells(suite))
    elif as_json:
        say_json([project.coverage(suite)], indent=True)
    else:
        say(*coverage_lines(project.coverage(suite), by))
