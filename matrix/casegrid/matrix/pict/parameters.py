"""A PICT model's parameters and their values."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

from casegrid.errors import CasegridError, shorten, suggest

NUMBER = r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]{1,4})?"
_WEIGHT = re.compile(r"\(\s*0*([1-9][0-9]{0,8})\s*\)$")
_VALUES = 100_000  # of one parameter


class Value(NamedTuple):
    names: list[str]
    """Constraints see only the first; the rest are aliases."""
    weight: int
    negative: bool


@dataclass(frozen=True, eq=False)
class Parameter:
    name: str
    values: list[Value]

    @cached_property
    def is_numeric(self) -> bool:
        return all(re.fullmatch(NUMBER, value.names[0]) for value in self.values)

    @cached_property
    def compared(self) -> Sequence[Decimal | str]:
        """Each value as constraints compare it."""
        return [Decimal(value.names[0]) if self.is_numeric else value.names[0].lower() for value in self.values]


class Parameters:
    """Names match whatever their case."""

    def __init__(self) -> None:
        self.all: list[Parameter] = []
        self._numbers: dict[str, int] = {}

    def number(self, name: str) -> int:
        if (number := self._numbers.get(name.strip().lower())) is None:
            advice = suggest(name, (parameter.name for parameter in self.all))
            raise CasegridError(f"there is no parameter '{shorten(name)}'. {advice}")
        return number

    def _values(self, text: str) -> list[Value]:
        if text.startswith("<") and text.endswith(">") and text[1:-1].lower() in self._numbers:
            return self.all[self.number(text[1:-1])].values
        weight = _WEIGHT.search(text)
        first, *aliases = (name.strip() for name in text[: weight.start() if weight else None].split("|"))
        return [Value([first.removeprefix("~").strip(), *aliases], int(weight[1]) if weight else 1, first[:1] == "~")]

    def add(self, line: str) -> None:
        name, separator, listed = (part.strip() for part in line.partition(":" if ":" in line else ","))
        if not separator:
            raise CasegridError(f"'{shorten(line)}' has no values. Write a parameter as 'Name: value, value'.")
        if name.startswith("$"):
            raise CasegridError(f"result parameters such as '{name}' are not supported. Remove it and its constraints.")
        if re.fullmatch(rf"[^@]*@\s*{NUMBER}", name):
            raise CasegridError(
                f"an order on one parameter ('{name}') is not supported. Use a sub-model or --strength."
            )
        if name.lower() in self._numbers:
            raise CasegridError(f"the parameter '{name}' is defined twice. Keep one.")
        values: list[Value] = []
        for text in listed.split(","):
            values += self._values(text.strip())
            if len(values) > _VALUES:
                raise CasegridError(f"'{name}' is past the limit of {_VALUES:,} values.")
        if all(value.negative for value in values):
            raise CasegridError(f"every value of '{name}' is negative (~). Add a valid one.")
        self._numbers[name.lower()] = len(self.all)
        self.all.append(Parameter(name, values))
