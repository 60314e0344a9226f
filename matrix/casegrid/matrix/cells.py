"""A suite's cells, produced one at a time."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import product
from math import prod
from typing import Any, NamedTuple

from casegrid.errors import Problem, TaxonomyError
from casegrid.matrix.covering import cover
from casegrid.matrix.exclusions import Exclusions, Values
from casegrid.matrix.givens import UnknownValueError, domains_of
from casegrid.taxonomy import limits
from casegrid.taxonomy.expressions.values import LevelValue, Row, plain
from casegrid.taxonomy.model import Scenario, Suite, Taxonomy
from casegrid.taxonomy.source import id_text


def reference(value: Any) -> Any:
    """A crossed value as JSON data, with a row's key standing for the row."""
    if isinstance(value, list):
        return [reference(item) for item in value]
    return plain(value.key if isinstance(value, Row) else value)


def _label(value: Any) -> str:
    if isinstance(value, dict | list):
        return "+".join(map(_label, value.values() if isinstance(value, dict) else value))
    return _slug(str(id_text(value)).removesuffix(".0") if isinstance(value, float) else str(id_text(value)))


@lru_cache(maxsize=100_000)
def _slug(text: str) -> str:
    return re.sub(r"[\s/]+", "_", text)


class Cell(NamedTuple):
    scenario: Scenario
    values: Values
    crossed: Mapping[str, Any]

    def levels(self) -> dict[str, str]:
        return {level: value.id for level, value in self.values.items() if level != "scenario"}

    def references(self) -> dict[str, Any]:
        return {name: reference(value) for name, value in self.crossed.items()}

    def name(self) -> str:
        """The id of the cell's cases, less the variant."""
        parts = [_slug(value) for level, value in self.values.items() if level != "category"]
        return "/".join(parts + [f"{name}={_label(value)}" for name, value in self.references().items()])


@dataclass(frozen=True)
class Block:
    """One scenario's share of a suite."""

    scenario: Scenario
    axes: dict[str, list[LevelValue]]
    """The values of `scenario`, then of each level."""
    crossed: dict[str, list[Any]]

    def size(self) -> int:
        return prod(map(len, self.axes.values())) * prod(map(len, self.crossed.values()))


def axes_of(taxonomy: Taxonomy, scenario: Scenario) -> dict[str, list[LevelValue]]:
    axes = {"scenario": [scenario.id]} | {level: list(values.values()) for level, values in taxonomy.levels.items()}
    return axes | {"category": [scenario.category]} if scenario.category else axes


def _crossed(scenario: Scenario, suite: Suite) -> dict[str, list[Any]]:
    domains, problems = domains_of(scenario), []
    crossed: dict[str, list[Any]] = {}
    for name in (name for name in suite.cross if name in domains):
        by_label: dict[str, Any] = {}
        for stored, place in suite.cross[name]:
            try:
                value = domains[name].restore(stored)
            except UnknownValueError as error:
                problems.append(Problem(place, f"in {scenario.id}, {error}"))
                continue
            if (label := _label(reference(value))) in by_label:
                problems.append(Problem(place, f"'{label}' is listed twice. Keep one."))
            by_label[label] = value
        crossed[name] = list(by_label.values())
    if problems:
        raise TaxonomyError(*problems)
    return crossed


class Matrix:
    """The cells of one suite. Raises `TaxonomyError` if the suite crosses a value that does not exist.

    `kept` are the cells of stored cases. A covering array holds all of them that the suite still admits.
    """

    def __init__(self, taxonomy: Taxonomy, suite: Suite, kept: Iterable[Cell] = ()) -> None:
        self.taxonomy, self.suite, self._kept = taxonomy, suite, kept
        self.exclusions = Exclusions(taxonomy)
        self.blocks = []
        for scenario in taxonomy.scenarios.values():
            axes = {
                level: [value for value in values if level not in suite.only or value in suite.only[level]]
                for level, values in axes_of(taxonomy, scenario).items()
            }
            if all(axes.values()):
                self.blocks.append(Block(scenario, axes, _crossed(scenario, suite)))
        self.product = sum(block.size() for block in self.blocks)

    def oversize(self) -> Problem | None:
        cells = len(self._covering) if self.suite.strength and self.suite.variants > 1 else self.product
        if (self.suite.strength and self.suite.variants == 1) or cells * self.suite.variants <= limits.CELLS:
            return None
        variants = f" of {self.suite.variants:,} variants each" if self.suite.variants > 1 else ""
        return Problem(
            self.suite.place,
            f"the suite '{self.suite.name}' has {cells:,} cells{variants}, past the limit of {limits.CELLS:,}. "
            "Give it `strength: 2` to cover every pair of values in far fewer, or narrow it with `only`.",
        )

    def _admitted(self) -> Iterator[dict[str, int]]:
        numbers = {block.scenario.id: number for number, block in enumerate(self._sorted)}
        for cell in self._kept:
            if (number := numbers.get(cell.scenario.id)) is None:
                continue
            block, domains = self._sorted[number], domains_of(cell.scenario)
            if cell.crossed.keys() != block.crossed.keys() or not self.exclusions.allow(cell.values):
                continue
            try:
                picks = {k: v.index(cell.values[k]) for k, v in block.axes.items() if k != "category"}
                picks |= {k: v.index(domains[k].restore(cell.crossed[k])) for k, v in block.crossed.items()}
            except (ValueError, UnknownValueError):
                continue
            yield picks | {"scenario": number}

    @cached_property
    def _sorted(self) -> list[Block]:
        return [
            Block(
                block.scenario,
                {k: sorted(v) for k, v in sorted(block.axes.items())},
                {k: sorted(v, key=lambda value: _label(reference(value))) for k, v in sorted(block.crossed.items())},
            )
            for block in sorted(self.blocks, key=lambda block: block.scenario.id.id)
        ]

    @cached_property
    def _covering(self) -> list[dict[str, Any]]:
        spaces = [(block.axes, block.crossed) for block in self._sorted]
        return cover(spaces, self.exclusions, self.suite, list(self._admitted()))

    def cells(self, block: Block) -> Iterator[Cell]:
        if self.suite.strength:
            for row in self._covering:
                if row["scenario"] == block.scenario.id:
                    yield Cell(block.scenario, {k: row[k] for k in block.axes}, {k: row[k] for k in block.crossed})
            return
        for levels in product(*block.axes.values()):
            values = dict(zip(block.axes, levels, strict=True))
            if self.exclusions.allow(values):
                for crossed in product(*block.crossed.values()):
                    yield Cell(block.scenario, values, dict(zip(block.crossed, crossed, strict=True)))

    def __iter__(self) -> Iterator[Cell]:
        for block in sorted(self.blocks, key=lambda b: b.scenario.id.id) if self.suite.strength else self.blocks:
            yield from self.cells(block)


def matrix_of(taxonomy: Taxonomy, suite: str, kept: Iterable[Cell] = (), *, strength: int | None = None) -> Matrix:
    """The named suite's matrix, if it is within the limit."""
    declared = taxonomy.suite(suite)
    matrix = Matrix(taxonomy, replace(declared, strength=strength or declared.strength), kept)
    if problem := matrix.oversize():
        raise TaxonomyError(problem)
    return matrix
