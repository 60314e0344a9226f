"""PICT's constraint language. NOT binds tighter than AND, and AND tighter than OR."""

import operator
import re
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from fnmatch import fnmatchcase
from typing import Any

from casegrid.errors import CasegridError, shorten
from casegrid.matrix.covering.rules import Formula, Join, Test
from casegrid.matrix.pict.parameters import NUMBER, Parameters

_TOKEN = re.compile(
    rf"""\[(?:\\.|[^\]\\\n])*\] | "(?:\\.|[^"\\\n])*" | IS(?:NEGATIVE|POSITIVE)\s*\([^)\n]*\)
    | IF|THEN|ELSE|AND|OR|NOT|IN|LIKE | {NUMBER} | <>|<=|>= | \w+ | \S""",
    re.IGNORECASE | re.VERBOSE,
)
_RELATIONS: dict[str, Callable[[Any, Any], bool]] = {
    "=": operator.eq,
    "<>": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_DEPTH = 100


def _inside(token: str) -> str:
    return re.sub(r'\\([\\"\]])', r"\1", token[1:-1])


class Constraints:
    """Iterate for each constraint. A test names parameters by number, and is given the numbers of their values."""

    def __init__(self, lines: Sequence[tuple[int, str]], parameters: Parameters) -> None:
        self._parameters = parameters
        self._tokens = [(number, token) for number, line in lines for token in _TOKEN.findall(line)][::-1]
        self.line = 1
        """Where the latest token is."""

    def _next(self, what: str, pattern: str) -> str:
        self.line, token = self._tokens.pop() if self._tokens else (self.line, "")
        if not re.fullmatch(pattern, token, re.IGNORECASE):
            found = f"'{shorten(token)}'" if token else "the end of the file"
            raise CasegridError(f"expected {what}, but found {found}.")
        return token

    def _take(self, pattern: str) -> str | None:
        found = self._tokens and re.fullmatch(pattern, self._tokens[-1][1], re.IGNORECASE)
        return self._next("", pattern) if found else None

    def __iter__(self) -> Iterator[Formula]:
        while self._tokens:
            if self._take("IF"):
                condition = self._either(0)
                self._next("THEN", "THEN")
                yield Join(False, [condition.negated(), self._either(0)])
                if self._take("ELSE"):
                    yield Join(False, [condition, self._either(0)])
            else:
                yield self._either(0)
            self._next("';' at the end of the constraint", ";")

    def _either(self, depth: int) -> Formula:
        options = [[self._clause(depth)]]
        while word := self._take("AND|OR"):
            if word.upper() == "OR":
                options.append([])
            options[-1].append(self._clause(depth))
        return Join(False, [Join(True, clauses) for clauses in options])

    def _clause(self, depth: int) -> Formula:
        if depth > _DEPTH:
            raise CasegridError(f"this constraint is nested past the limit of {_DEPTH}. Split it.")
        if self._take("NOT"):
            return self._clause(depth + 1).negated()
        if self._take(r"\("):
            inner = self._either(depth + 1)
            self._next("')'", r"\)")
            return inner
        if call := self._take(r"IS(NEGATIVE|POSITIVE)\s*\(.*\)"):
            name = call[call.index("(") + 1 : -1].strip()
            numbers = [self._parameters.number(name)] if name else range(len(self._parameters.all))
            negative = Join(False, [self._is_negative(number) for number in numbers])
            return negative if call[2] in "Nn" else negative.negated()
        return self._term(self._parameters.number(_inside(self._next("a [parameter]", r"\[.*\]"))))

    def _is_negative(self, number: int) -> Formula:
        return Test([number], lambda at: self._parameters.all[number].values[at].negative)

    def _term(self, number: int) -> Formula:
        parameter, negated = self._parameters.all[number], self._take("NOT")
        relation = self._next("IN or LIKE", "IN|LIKE") if negated else self._next("a relation", "IN|LIKE|<>|[<>]?=|<|>")
        values = parameter.compared
        if relation.upper() == "IN":
            self._next("'{'", r"\{")
            listed = {self._value(number)}
            while self._next("',' or '}'", "[,}]") == ",":
                listed.add(self._value(number))
            test = Test([number], lambda at: values[at] in listed)
        elif relation.upper() == "LIKE":
            if parameter.is_numeric:
                raise CasegridError(f"LIKE is for text, and '{parameter.name}' has only numbers. Use IN.")
            pattern = str(self._value(number)).replace("[", "[[]")
            test = Test([number], lambda at: fnmatchcase(str(values[at]), pattern))
        elif name := self._take(r"\[.*\]"):
            second = self._parameters.number(_inside(name))
            other = self._parameters.all[second]
            if other.is_numeric != parameter.is_numeric:
                raise CasegridError(f"'{parameter.name}' and '{other.name}' cannot be compared: only one is numeric.")
            test = Test([number, second], lambda at, to: _RELATIONS[relation](values[at], other.compared[to]))
        else:
            value = self._value(number)
            test = Test([number], lambda at: _RELATIONS[relation](values[at], value))
        return test.negated() if negated else test

    def _value(self, number: int) -> Decimal | str:
        parameter = self._parameters.all[number]
        if parameter.is_numeric:
            return Decimal(self._next(f"a number, since '{parameter.name}' has only numbers", NUMBER))
        return _inside(self._next(f"text in double quotes, since '{parameter.name}' has text", '".*"')).lower()
