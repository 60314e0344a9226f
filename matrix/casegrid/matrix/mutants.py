"""A scenario's rules with one thing wrong. Inside `with mutant:` the taxonomy itself has the fault."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import pairwise
from typing import Any, get_args

from jinja2 import nodes

from casegrid.errors import Place
from casegrid.matrix.slips import Kind, Slip, Slips, atoms, changed, is_number, neighbours
from casegrid.matrix.spelling import literal, spelt
from casegrid.taxonomy.expressions.compiler import Closure, Compiler, Names
from casegrid.taxonomy.expressions.expression import Expression
from casegrid.taxonomy.expressions.references import Path, References
from casegrid.taxonomy.expressions.values import Record, Table, find_key
from casegrid.taxonomy.model import Outcome, Scenario, Taxonomy

_TABLE_ROWS = 20  # a longer table is a catalog, and not a part of the rules


class Mutant:
    """`stale` holds the names whose values it may change."""

    kind: Kind
    place: Place
    stale: frozenset[str] = frozenset()
    is_logical = False
    """Whether it only picks another outcome from the answers that the true conditions give."""

    def __enter__(self) -> None:
        self._swap()

    def __exit__(self, *_: object) -> None:
        self._swap()

    def _swap(self) -> None:
        raise NotImplementedError

    def forms(self) -> tuple[str, str]:
        """What is right, and what the mutant has in its place."""
        raise NotImplementedError


class _Marking(Compiler):
    """Compiles each unchanged part of a scenario once, and counts the runs of a part in `MarkSafe`."""

    def __init__(self) -> None:
        self.runs = 0
        self._known: dict[int, tuple[nodes.Node, Closure]] = {}  # holding a node keeps its id its own

    def compile(self, node: nodes.Node) -> Closure:
        if id(node) not in self._known:
            self._known[id(node)] = node, super().compile(node)
        return self._known[id(node)][1]

    def _marksafe(self, node: nodes.MarkSafe) -> Closure:
        inner = self.compile(node.expr)

        def run(names: Names) -> Any:
            self.runs += 1
            return inner(names)

        return run


def replaced(node: Any, site: nodes.Node, replacement: nodes.Node) -> Any:
    """`node` itself if `site` is not in it."""
    if node is site:
        return replacement
    if type(node) is list:
        items = [replaced(item, site, replacement) for item in node]
        return node if all(new is old for new, old in zip(items, node, strict=True)) else items
    if not isinstance(node, nodes.Node) or type(node) in (nodes.Const, nodes.Name):
        return node
    fields = {
        name: new for name in node.fields if (new := replaced(old := getattr(node, name), site, replacement)) is not old
    }
    return changed(node, **fields) if fields else node


class WrongRule(Mutant):
    """A slip in `owner`, which is the `let` of that name, or else belongs to `outcome`."""

    def __init__(self, slip: Slip, owner: Expression, home: str | Outcome, stale: frozenset[str], compiler: _Marking):
        self.kind, self.place, self.stale = slip.kind, owner.place, stale
        self.slip, self.owner, self.home, self.compiler = slip, owner, home, compiler
        self.is_in_when = isinstance(home, Outcome) and owner is home.when
        self.is_logical = self.is_in_when and slip.kind == "condition" and isinstance(slip.replacement, nodes.Const)

    @cached_property
    def atoms(self) -> list[tuple[nodes.Node, nodes.Node]]:
        """Those that have the fault, each with its wrong form. The path through the rules says if they are run."""
        _, site, replacement = self.slip
        pairs = ((atom, replaced(atom, site, replacement)) for atom in atoms(self.owner.tree, site))
        return [(atom, wrong) for atom, wrong in pairs if wrong is not atom]

    @cached_property
    def _other(self) -> Closure:
        tree = self.owner.tree
        for atom, wrong in self.atoms:
            tree = replaced(tree, atom, nodes.MarkSafe(wrong))
        return self.compiler.compile(tree)

    def _swap(self) -> None:
        self.owner.closure, self._other = self._other, self.owner.closure

    def forms(self) -> tuple[str, str]:
        return spelt(self.slip.site), spelt(self.slip.replacement)


class WrongFact(Mutant):
    """A fact, a level's attribute or a cell of a small table, which `owners` reach by `paths`.

    `change` holds its name, its true value and its wrong value.
    """

    paths: list[Path]
    owners: list[Expression]

    def __init__(self, record: Record, key: Any, value: Any, change: tuple[str, Any, Any]) -> None:
        self.kind = "member" if isinstance(change[1], list) else "fact"
        self.record, self.key, self._other, self.change = record, key, value, change

    def _swap(self) -> None:
        self.record.data[self.key], self._other = self._other, self.record.data[self.key]

    def forms(self) -> tuple[str, str]:
        path, right, wrong = self.change
        return f"{path} = {literal(right)}", literal(wrong)


class WrongOrder(Mutant):
    """Two neighbouring outcomes are tried the other way round."""

    kind, is_logical = "order", True

    def __init__(self, outcomes: list[Outcome], first: Outcome, second: Outcome) -> None:
        self.place, self.first, self.second = first.place, first, second
        self._outcomes, self._pair = outcomes, slice(outcomes.index(first), outcomes.index(second) + 1)

    def _swap(self) -> None:
        self._outcomes[self._pair] = self._outcomes[self._pair][::-1]

    def forms(self) -> tuple[str, str]:
        return f"{self.first.name} before {self.second.name}", f"{self.second.name} before {self.first.name}"


def _wrong_values(value: Any, path: str, searched: bool) -> Iterator[tuple[Any, tuple[str, Any, Any]]]:
    """Each wrong form of `value`, with what changed in it."""
    if isinstance(value, bool) or is_number(value):
        others = [not value] if isinstance(value, bool) else neighbours(value)
        yield from ((other, (path, value, other)) for other in others)
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from (({**value, key: new}, change) for new, change in _wrong_values(item, f"{path}.{key}", searched))
    elif isinstance(value, list) and searched and not any(isinstance(item, dict | list) for item in value):
        shorter = ([*value[:at], *value[at + 1 :]] for at in range(len(value)))
        yield from ((other, (path, value, other)) for other in shorter)
    elif isinstance(value, list) and not any(isinstance(item, str) for item in value):
        for at, item in enumerate(value):
            for new, change in _wrong_values(item, f"{path}[{at}]", searched):
                yield [*value[:at], new, *value[at + 1 :]], change


def _entries(record: Record, path: Path, columns: set[Any]) -> Iterator[tuple[Record, Any]]:
    """Each record and key at or below `path`. Of a table, only the `columns` count."""
    for key in [find_key(record.data, path[0])] if path else record.data:
        value = record.data.get(key)
        if type(value) is Record:
            yield from _entries(value, path[1:], columns)
        elif type(value) is Table and len(value.rows) <= _TABLE_ROWS:
            yield from ((row, column) for row in value.rows.values() for column in row.data if column in columns)
        elif value is not None:
            yield record, key


def _wrong_facts(
    taxonomy: Taxonomy, owners: list[Expression], searched: set[Path], stale: Mapping[str, frozenset[str]]
) -> Iterator[WrongFact]:
    columns: set[Any] = set()
    if any(type(taxonomy.shared.data.get(name)) is Table for owner in owners for name in owner.references.names):
        trees = nodes.List([owner.tree for owner in owners])
        columns = {node.attr for node in trees.find_all(nodes.Getattr)}
        columns |= {node.value for node in trees.find_all(nodes.Const)}
    readers = defaultdict(list)
    for owner in owners:
        for path in owner.references.paths:
            readers[path].append(owner)
    found: dict[tuple[Record, Any, str], list[Path]] = defaultdict(list)
    for path in readers:
        if path[0] in taxonomy.levels:
            values = taxonomy.levels[path[0]].values() if path[1:] else ()
            roots = [(value.attributes, path[1:], f" of {value}") for value in values]
        else:
            roots = [(taxonomy.shared, path, "")]
        for root, below, whose in roots:
            for record, key in _entries(root, below, columns):
                found[record, key, whose].append(path)
    for (record, key, whose), paths in found.items():
        is_searched = not searched.isdisjoint(paths)
        for value, (at, right, wrong) in _wrong_values(record.data[key], record.path_to(key), is_searched):
            mutant = WrongFact(record, key, value, (at + whose, right, wrong))
            mutant.paths, mutant.owners = paths, [owner for path in paths for owner in readers[path]]
            mutant.place, mutant.stale = mutant.owners[0].place, stale[paths[0][0]]
            yield mutant


def mutants_of(taxonomy: Taxonomy, scenario: Scenario) -> list[Mutant]:
    """Those of the rules and data that say what a correct system does, the most serious kinds first."""
    choices: dict[str, list[Any]] = {level: list(map(str, values)) for level, values in taxonomy.levels.items()}
    choices |= {name: given.choices for name, given in scenario.givens.items() if given.choices}
    slips = Slips(choices, {name: given.step for name, given in scenario.givens.items() if given.low})
    found: list[tuple[Expression, str | Outcome, list[Slip]]] = []
    for outcome in scenario.outcomes:
        if when := outcome.when:  # nothing falls past the last one, so that it may as well always hold
            answers = [False] if outcome is scenario.outcomes[-1] else [False, True]
            found.append((when, outcome, list(slips.of_condition(when.tree, answers))))
        found += [(part, outcome, list(slips.of_value(part.tree))) for part in outcome.way.expressions()]
    behind = scenario.names_behind(owner for owner, _, _ in found)
    for name, let in reversed(scenario.lets.items()):
        if name in slips.tested:
            found.append((let, name, list(slips.of_condition(let.tree, ()))))
        elif name in behind:
            is_searched = nodes.Name(name, "load") in slips.searched
            found.append((let, name, list((slips.of_list if is_searched else slips.of_value)(let.tree))))
    needs = {name: scenario.names_behind([let]) for name, let in scenario.lets.items() if name in behind}
    stale = {name: frozenset({name, *(let for let in needs if name in needs[let])}) for name in behind}
    compiler = _Marking()
    mutants: list[Mutant] = [
        WrongRule(slip, owner, home, stale[home] if isinstance(home, str) else frozenset(), compiler)
        for owner, home, its_slips in found
        for slip in its_slips
    ]
    searched = {path for node in slips.searched for path in References(node).paths}
    mutants += _wrong_facts(taxonomy, [owner for owner, _, _ in found], searched, stale)
    mutants += [WrongOrder(scenario.outcomes, *pair) for pair in pairwise(scenario.outcomes) if pair[1].when]
    return sorted(mutants, key=lambda mutant: get_args(Kind).index(mutant.kind))
