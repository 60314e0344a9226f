"""YAML 1.2 as data that remembers its lines.

libyaml parses. Values are built here, because PyYAML's own loaders follow YAML 1.1 (where `no` is false),
let a repeated key win silently and put no limit on aliases.
"""

import re
from collections.abc import Iterator
from typing import Any

import yaml

from casegrid.errors import Place, Problem, TaxonomyError, shorten
from casegrid.taxonomy import limits
from casegrid.taxonomy.expressions.arithmetic import decimal
from casegrid.taxonomy.expressions.meter import EvaluationError

_WORDS = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
_NUMBER = re.compile(
    r"(?P<code>0[0-9]+)|(?P<based>0o[0-7]{1,19}|0x[0-9a-fA-F]{1,14})|(?P<whole>[-+]?[0-9]+)"
    r"|[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?"
)
_QUOTE = "Put quotes round text that starts with {{ or holds ': '."


class YamlMap(dict[Any, Any]):
    def __init__(self) -> None:
        self.places: dict[Any, Place] = {}

    def put(self, key: Any, value: Any, place: Place) -> None:
        self[key], self.places[key] = value, place


class YamlList(list[Any]):
    def __init__(self) -> None:
        self.places: list[Place] = []


def defined_twice(key: object, first: Place, second: Place) -> Problem:
    return Problem(second, f"'{key}' is defined twice, here and at {first.file}:{first.line}. Keep one.")


class _Builder:
    def __init__(self, text: str, file: str, problems: list[Problem]) -> None:
        self.events: Iterator[Any] = yaml.parse(text, Loader=yaml.CSafeLoader)
        self.file, self.problems = file, problems
        self.anchors: dict[str, tuple[Any, int, int]] = {}  # the value, its size and its height
        self.size = self.deepest = 0

    def place(self, event: Any) -> Place:
        return Place(self.file, event.start_mark.line + 1)

    def refuse(self, event: Any, message: str) -> TaxonomyError:
        return TaxonomyError(Problem(self.place(event), message))

    def grow(self, event: Any, size: int, depth: int) -> None:
        self.size, self.deepest = self.size + size, max(self.deepest, depth)
        if self.size > limits.YAML_VALUES:
            message = f"with its aliases expanded, this file is past the limit of {limits.YAML_VALUES:,} values."
            raise self.refuse(event, message)
        if depth > limits.YAML_DEPTH:
            raise self.refuse(event, f"this is nested past the limit of {limits.YAML_DEPTH} levels.")

    def value(self, event: Any, depth: int) -> Any:
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise self.refuse(event, f"the alias *{event.anchor} has no finished anchor above it.")
            value, size, height = self.anchors[event.anchor]
            self.grow(event, size, depth + height)
            return value
        if event.tag not in (None, "!", "tag:yaml.org,2002:str"):
            raise self.refuse(event, f"the tag '{event.tag}' cannot be used. If this is text, put it in quotes.")
        size_before, deepest_before, self.deepest = self.size, self.deepest, 0
        self.grow(event, 1 + len(getattr(event, "value", "")) // 100, depth)
        if isinstance(event, yaml.ScalarEvent):
            value = event.value if event.style or event.tag else self.scalar(event)
        else:
            value = self.sequence(depth) if isinstance(event, yaml.SequenceStartEvent) else self.mapping(depth)
        if event.anchor:
            self.anchors[event.anchor] = value, self.size - size_before, self.deepest - depth
        self.deepest = max(self.deepest, deepest_before)
        return value

    def scalar(self, event: Any) -> Any:
        text = event.value
        if text in _WORDS:
            return _WORDS[text]
        number = _NUMBER.fullmatch(text)
        if not number:
            return text
        try:
            if not number["code"]:
                return int(text, 0) if number["based"] else int(decimal(text)) if number["whole"] else decimal(text)
            message = f'{text} would lose its leading zero. Write "{text}" for a code, or drop the zero.'
            text = int(text[:15])  # as a number, it sets off no further errors in the rules that read it
        except EvaluationError as error:
            message = f"{shorten(text, 40)}: {error}. If it is a code, put it in quotes."
        self.problems.append(Problem(self.place(event), message))
        return text

    def sequence(self, depth: int) -> YamlList:
        items = YamlList()
        while not isinstance(event := next(self.events), yaml.SequenceEndEvent):
            items.append(self.value(event, depth + 1))
            items.places.append(self.place(event))
        return items

    def mapping(self, depth: int) -> YamlMap | str:
        entries, inherited, unquoted = YamlMap(), [], False
        while not isinstance(event := next(self.events), yaml.MappingEndEvent):
            key, place = self.value(event, depth + 1), self.place(event)
            value = self.value(next(self.events), depth + 1)
            if isinstance(key, dict | list):
                self.problems.append(Problem(place, f"YAML reads this as a mapping inside a key. {_QUOTE}"))
                unquoted = True
            elif key == "<<" and not getattr(event, "style", None):
                inherited += value if isinstance(value, list) else [value]
                if not all(isinstance(source, YamlMap) for source in inherited):
                    raise self.refuse(event, "<< takes a mapping or a list of mappings.")
            elif key in entries:
                self.problems.append(defined_twice(key, entries.places[key], place))
            else:
                entries.put(key, value, place)
        if unquoted:
            return "0"  # stands in for the text, so that the same mistake is not reported again
        return self.inherit(entries, inherited) if inherited else entries

    def inherit(self, own: YamlMap, sources: list[YamlMap]) -> YamlMap:
        """Inherited keys come first, since the order of givens and outcomes has a meaning."""
        merged = YamlMap()
        for source in (*sources, own):
            for key, value in source.items():
                if key not in merged or source is own:
                    merged.put(key, value, source.places[key])
        return merged


def parse_yaml(text: str, file: str, problems: list[Problem]) -> list[Any]:
    """The documents in `text`. Mistakes go to `problems`, or raise `TaxonomyError` if nothing can be read."""
    builder = _Builder(text, file, problems)
    try:
        return [
            builder.value(next(builder.events), 0)
            for event in builder.events
            if isinstance(event, yaml.DocumentStartEvent)
        ]
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        source = [*text.split("\n"), ""][line - 1]
        begun = f" ({error.context}, from line {error.context_mark.line + 1})" if error.context_mark else ""
        advice = (
            "Indent with spaces, not tabs."
            if "\t" in source
            else _QUOTE
            if "{" in source or source.count(": ") > 1
            else "Check its indentation, brackets and quotes."
        )
        raise TaxonomyError(Problem(Place(file, line), f"not valid YAML: {error.problem}{begun}. {advice}")) from None
    except yaml.reader.ReaderError as error:
        line = text.encode().count(b"\n", 0, error.position) + 1
        raise TaxonomyError(Problem(Place(file, line), f"not valid YAML: {error.reason}.")) from None
