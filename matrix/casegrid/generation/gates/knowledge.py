"""What belongs to a case, and which part of that the customer can know. Each piece is worked out on first use."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any, NamedTuple

from casegrid.generation.gates.figures import number
from casegrid.generation.gates.folding import fold
from casegrid.generation.gates.speech import Speech
from casegrid.generation.gates.stating import measure_of
from casegrid.generation.gates.units import COUNT, MONEY, units_of_name
from casegrid.generation.jobs import Job
from casegrid.taxonomy.expressions.values import Record, Row

_PAID = re.compile(r"price|cost|paid|total|charged", re.IGNORECASE)


class Amount(NamedTuple):
    value: float
    unit: str
    past: bool = False
    name: str = ""


def leaves(value: Any, name: str = "") -> Iterator[tuple[str, Any]]:
    """Each plain value in nested data, with the nearest key above it."""
    if isinstance(value, Record):
        value = value.data
    if isinstance(value, Mapping):
        for key, item in value.items():
            yield from leaves(item, str(key))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from leaves(item, name)
    else:
        yield name, value


def amounts_in(data: Any) -> list[Amount]:
    """The numbers in nested data, with the units that their keys suggest, and the figures in its texts."""
    found = []
    for name, value in leaves(data):
        if (amount := number(value)) is not None:
            found.append(Amount(amount, next(iter(units_of_name(name)), "")))
        elif isinstance(value, str) and len(value) < 300:
            found += [Amount(figure.values[0], figure.unit) for figure in Speech(value).figures]
    return found


class Knowledge:
    def __init__(self, job: Job) -> None:
        self.job = job

    def _named(self, name: str, value: Any) -> list[Amount]:
        if isinstance(value, list):
            return [amount for item in value for amount in self._named(name, item)]
        amount = number(value)
        return [] if amount is None else [Amount(amount, *measure_of(self.job.cell.scenario, name), name)]

    @cached_property
    def mentioned(self) -> list[Amount]:
        return [amount for m in self.job.mentions for amount in self._named(m.expression.source, m.value)]

    @cached_property
    def attributes(self) -> list[Amount]:
        """The numbers that the truth read from the cell's values."""
        reads = self.job.attribute_reads().items()
        return [amount for (owner, key), value in reads for amount in self._named(owner.path_to(key), value)]

    @cached_property
    def quantities(self) -> list[Amount]:
        return [amount for amount in self.attributes if units_of_name(amount.name) == (COUNT,)]

    @cached_property
    def givens(self) -> list[Amount]:
        return [amount for name, value in self.job.givens.items() for amount in self._named(name, value)]

    @cached_property
    def goal(self) -> list[Amount]:
        figures = Speech(self.job.goal).figures
        return [Amount(each.values[0], each.unit, each.ago) for each in figures if not (each.loose or each.in_date)]

    @cached_property
    def rows(self) -> list[Row]:
        values = [item for value in self.job.givens.values() for item in (value if type(value) is list else [value])]
        return [value for value in values if type(value) is Row]

    @cached_property
    def _described(self) -> list[Any]:
        levels = self.job.cell.values.values()
        return [*(value.about for value in levels), *(value.attributes for value in levels)]

    @cached_property
    def paid(self) -> list[Amount]:
        """Prices, and what they come to for the quantity bought."""
        counts = {1.0, *(each.value for each in (*self.attributes, *self.mentioned, *self.givens) if not each.past)}
        amounts: set[float] = set()
        prices = [number(value) or 0 for name, value in leaves(self.rows) if _PAID.search(name)]
        for price in prices:
            amounts |= {price * count + rest for count in counts for rest in (0, sum(prices) - price)}
            amounts |= {sum(prices) * count for count in counts}
        for name, value in leaves([self.job.givens, self.job.annotation.setup]):
            if _PAID.search(name):
                amounts |= {(number(value) or 0) * count for count in counts}
        return [Amount(round(amount, 6), MONEY) for amount in amounts]

    @cached_property
    def told(self) -> list[Amount]:
        """Every number that the writer was given or the customer paid."""
        texts = [mention.value for mention in self.job.mentions if number(mention.value) is None]
        return [*self.mentioned, *self.goal, *amounts_in([texts, self._described]), *self.paid]

    @cached_property
    def own(self) -> list[Amount]:
        """Every number of the case, but for its expected answer."""
        others = {name: value for name, value in self.job.givens.items() if number(value) is None}
        return [*self.told, *self.givens, *amounts_in(others)]

    @cached_property
    def told_text(self) -> str:
        data = [self.job.goal, [mention.value for mention in self.job.mentions], self._described, self.rows]
        return fold("\n".join(str(value) for _, value in leaves(data)))

    @cached_property
    def own_text(self) -> str:
        data = [self.job.givens, self.job.annotation.setup]
        return fold("\n".join([self.told_text, *(str(value) for _, value in leaves(data))]))
