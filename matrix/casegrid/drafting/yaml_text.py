"""Data as YAML for people to read and edit."""

import re
import sys
from textwrap import indent, wrap
from typing import Any

import yaml

_ON_ONE_LINE = 90  # characters


class _Dumper(yaml.SafeDumper):
    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)

    def ignore_aliases(self, data: Any) -> bool:
        return True

    def choose_scalar_style(self) -> Any:
        style = super().choose_scalar_style()
        assert isinstance(self.event, yaml.ScalarEvent)
        return '"' if style == "'" and '"' not in self.event.value else style

    def represent_data(self, data: Any) -> yaml.Node:
        node = super().represent_data(data)
        if isinstance(node, yaml.CollectionNode):
            items = data.values() if isinstance(data, dict) else data
            node.flow_style = len(str(data)) < _ON_ONE_LINE and not any(isinstance(i, dict | list) for i in items)
        elif isinstance(node, yaml.ScalarNode) and isinstance(data, str) and not data.isprintable():
            node.style = '"'  # the one style that keeps it on a line
        return node


# PyYAML writes YAML 1.1, and would leave text such as 1e5 and 09 bare, which 1.2 reads as numbers.
_Dumper.add_implicit_resolver("tag:yaml.org,2002:float", re.compile(r"[-+.0-9eEo]+$"), list("-+.0123456789"))


def entry(key: str, value: Any, depth: int = 0) -> str:
    """The lines of one key, `depth` levels in. With no `value`, the caller adds what stands under it."""
    node = _Dumper(None, sort_keys=False).represent_data({key: value})  # type: ignore[arg-type]
    node.flow_style = False  # type: ignore[attr-defined]
    text: str = yaml.serialize(node, Dumper=_Dumper, width=sys.maxsize, allow_unicode=True)
    return indent(text if value is not None else text.removesuffix(" null\n") + "\n", "  " * depth)


def comment(text: str, depth: int = 0) -> str:
    """Whatever `text` holds, it stays a comment."""
    printable = "".join(character if character.isprintable() else " " for character in text)
    return "".join(f"{'  ' * depth}# {line}\n" for line in wrap(" ".join(printable.split()), 110))
