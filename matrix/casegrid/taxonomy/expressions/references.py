"""What an expression refers to, read off its syntax tree."""

from collections.abc import Iterator
from typing import Any

from jinja2 import nodes

Path = tuple[Any, ...]
"""A name and the constant keys after it: `policy.days["gold"]` is ("policy", "days", "gold")."""


def path_of(node: nodes.Node) -> Path | None:
    if isinstance(node, nodes.Name):
        return (node.name,)
    if isinstance(node, nodes.Getattr) and (owner := path_of(node.node)):
        return (*owner, node.attr)
    if isinstance(node, nodes.Getitem) and isinstance(node.arg, nodes.Const) and (owner := path_of(node.node)):
        return (*owner, node.arg.value)
    return None


def children(node: nodes.Node) -> Iterator[nodes.Node]:
    """The nodes that `node` takes values from. The name of a method or function is not one."""
    if isinstance(node, nodes.Call):
        yield from node.iter_child_nodes(exclude=("node",))
        if isinstance(node.node, nodes.Getattr):
            yield node.node.node
    else:
        yield from node.iter_child_nodes()


class References:
    def __init__(self, tree: nodes.Node) -> None:
        self.paths: list[Path] = []
        self.guarded: list[Path] = []  # by `default` or `is defined`
        self.compared: list[tuple[Path, Any]] = []  # for equality, with a literal
        self.operands: list[nodes.Node] = []  # of every comparison
        self._bound: set[str] = set()
        self._visit(tree)
        self.paths = [path for path in dict.fromkeys(self.paths) if path[0] not in self._bound]
        self.compared = [pair for pair in self.compared if pair[0][0] not in self._bound]
        self.names = frozenset(path[0] for path in self.paths)

    def _visit(self, node: nodes.Node) -> None:
        if isinstance(node, nodes.TemplateData | nodes.Const):
            return
        if isinstance(node, nodes.Name) and node.ctx != "load":
            self._bound |= {node.name, "loop"}
        elif path := path_of(node):
            self.paths.append(path)
            return
        elif isinstance(node, nodes.Filter | nodes.Test):
            guards = node.name in ("default", "d", "defined", "undefined")
            if guards and node.node and (path := path_of(node.node)):
                self.guarded.append(path)
        elif isinstance(node, nodes.Compare):
            self.operands += [node.expr, node.ops[0].expr]
            self._note_literals(node.expr, node.ops[0].op, node.ops[0].expr)
        for child in children(node):
            self._visit(child)

    def _note_literals(self, left: nodes.Expr, op: str, right: nodes.Expr) -> None:
        pairs = [(left, right), (right, left)] if op in ("eq", "ne") else []
        if op in ("in", "notin") and isinstance(right, nodes.List | nodes.Tuple):
            pairs = [(left, item) for item in right.items]
        for subject, literal in pairs:
            if isinstance(literal, nodes.Const) and literal.value is not None and (path := path_of(subject)):
                self.compared.append((path, literal.value))
