"""Checks the files' shape against the schema, and mends a copy of each mistake so that checking can go on."""

from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from casegrid.errors import Problem, TaxonomyError, closest, suggest
from casegrid.taxonomy.expressions.values import describe
from casegrid.taxonomy.schema import TaxonomySpec
from casegrid.taxonomy.source import Keys, Source
from casegrid.taxonomy.yaml12 import YamlMap

_STAND_IN = "0"  # valid as a name, an expression and a phrase
_EXPECTED = {
    "string_type": "text",
    "bool_type": "true or false",
    "int_type": "a whole number",
    "list_type": "a list",
    "dict_type": "a mapping",
    "model_type": "a mapping",
}


def _message(error: Mapping[str, Any]) -> str:
    kind, found = error["type"], error["input"]
    if kind == "missing":
        return f"'{error['loc'][-1]}' is required."
    if kind == "value_error":
        return str(error["ctx"]["error"])
    if kind in ("too_short", "string_too_short"):
        return "this cannot be empty."
    if kind not in _EXPECTED:
        return f"{error['msg'].replace('Input should be', 'expected')}, but found {describe(found)}."
    advice = ""
    if kind == "string_type" and isinstance(found, dict):
        advice = " Put quotes round text that holds ': '."
    elif kind == "list_type" and isinstance(found, str):
        advice = " Put it in [brackets]."
    return f"expected {_EXPECTED[kind]}, but found {describe(found)}.{advice}"


class Validation:
    """Turns a source into a spec. `dropped` holds the keys of what had to be left out on the way."""

    def __init__(self, source: Source, problems: list[Problem]) -> None:
        self.source, self.problems = source, problems
        self.dropped: set[Keys] = set()
        self.spec = self._validate()

    def spoiled(self, *keys: Any) -> bool:
        """Whether something at, above or below `keys` was left out."""
        return any(keys[: len(gone)] == gone[: len(keys)] for gone in self.dropped)

    def _validate(self) -> TaxonomySpec:
        while True:
            valid_keys: dict[int, list[str]] = {}
            try:
                return TaxonomySpec.model_validate(self.source.data, context=valid_keys)
            except ValidationError as failure:
                errors = failure.errors(include_url=False)
            # Mending a key can cure other errors: `should_complet` is also why `should_complete` is missing.
            if [e for e in errors if e["type"] == "extra_forbidden" and self._mend_key(e["loc"], valid_keys)]:
                continue
            fresh = [error for error in errors if not self._follows_from_a_drop(error)]
            self.problems += [Problem(self.source.place(*e["loc"]), _message(e)) for e in fresh]
            earlier = set(self.dropped)
            if not [error for error in errors if self._drop(error, earlier)]:
                raise TaxonomyError(*self.problems)

    def _follows_from_a_drop(self, error: Mapping[str, Any]) -> bool:
        keys = error["loc"]
        if error["type"] == "missing":
            return any(gone[: len(keys)] == keys for gone in self.dropped)
        return self.spoiled(*keys)

    def _mend_key(self, keys: Keys, valid_keys: dict[int, list[str]]) -> bool:
        """Whether the source changed."""
        steps = self.source.trail(keys)
        if len(steps) < len(keys):  # already mended, through an alias of the same mapping
            return False
        mapping, key = steps[-1]
        valid = valid_keys[id(mapping)]
        self.problems.append(Problem(self.source.place(*keys), f"unknown key '{key}'. {suggest(key, valid)}"))
        value, meant = mapping.pop(key), closest(key, valid)
        if meant and meant not in mapping:
            mapping.put(meant, value, mapping.places[key])
        else:
            self.dropped.add(keys)
        return True

    def _drop(self, error: Mapping[str, Any], earlier: set[Keys]) -> bool:
        """Whether the source changed. `earlier` is what had been dropped when `error` was found."""
        keys = error["loc"]
        steps = self.source.trail(keys)
        just_dropped = any(keys[:n] in self.dropped and keys[:n] not in earlier for n in range(len(keys) + 1))
        if just_dropped or not steps:
            return False
        node, key = steps[-1]
        if error["type"] == "missing" and keys[-1] == "should_complete" and len(steps) == len(keys) - 1:
            node[key].put("should_complete", False, node.places[key])
            return True
        while not isinstance(node, YamlMap) and node[key] == _STAND_IN:
            steps.pop()
            node, key = steps[-1]
        if isinstance(node, YamlMap):
            del node[key]
        else:
            node[key] = _STAND_IN  # the items after it keep their positions, and so their lines
        self.dropped.add(keys[: len(steps)])
        return True
