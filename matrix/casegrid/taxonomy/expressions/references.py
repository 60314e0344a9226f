"""What an expression refers to, read off its syntax tree."""

from collections.abc import Collection, Iterator
from typing import Any

from jinja2 import nodes

Path = tuple[Any, ...]
"""A name and the constant keys after it: `policy.days["gold"]` is ("policy", "days", "gold")."""

GUARDS = ("default", "d", "defined", "undefined")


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


def parts_without(node: nodes.Node, names: Collection[str]) -> Iterator[nodes.Node]:
    """The largest parts of `node` that use some name, but none of `names`."""
    used = References(node).names
    if used and used.isdisjoint(names) and isinstance(node, nodes.Expr) and not isinstance(node, nodes.Slice):
        yield node
    elif used:
        for child in children(node):
            yield from parts_without(child, names)


class References:
    def __init__(self, tree: nodes.Node) -> None:
        self.paths: list[Path] = []
        self.guarded: list[Path] = []  # by `default` or `is defined`
        self.compared: list[tuple[Path, Any]] = []  # for equality, with a literal
        self.operands: list[nodes.Node] = []  # of every comparison
        self.lookups: list[nodes.Node] = []  # the filters, tests, calls and comparisons, which may look up a key
        self.bound: set[str] = set()  # by `set` or `for`
        self._visit(tree)
        self.paths = [path for path in dict.fromkeys(self.paths) if path[0] not in self.bound]
        self.compared = [pair for pair in self.compared if pair[0][0] not in self.bound]
        self.names = frozenset(path[0] for path in self.paths)

    def _visit(self, node: nodes.Node) -> None:
        if isinstance(node, nodes.TemplateData | nodes.Const):
            return
        if isinstance(node, nodes.Name) and node.ctx != "load":
            self.bound |= {node.name, "loop"}
        elif path := path_of(node):
            self.paths.append(path)
            return
        elif isinstance(node, nodes.Filter | nodes.Test):
            self.lookups.append(node)
            if node.name in GUARDS and node.node and (path := path_of(node.node)):
                self.guarded.append(path)
        elif isinstance(node, nodes.Call):
            self.lookups.append(node)
        elif isinstance(node, nodes.Compare):
            self.lookups.append(node)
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
