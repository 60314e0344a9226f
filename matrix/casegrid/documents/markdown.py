"""Writes the structure of another format as Markdown."""

from collections.abc import Iterable


def one_line(text: str) -> str:
    return " ".join(text.split())


def table(rows: Iterable[Iterable[str]]) -> str:
    """The first row is the header."""
    cells = [[one_line(cell).replace("|", r"\|") for cell in row] for row in rows]
    cells[1:1] = [["---"] * len(header) for header in cells[:1]]
    return "\n".join(f"| {' | '.join(row)} |" for row in cells)


def table_header(first: list[str], marked: bool) -> list[list[str]]:
    """An empty header for two columns whose first row is not marked as one: they hold labels and values."""
    return [["", ""]] if len(first) == 2 and not marked else []
