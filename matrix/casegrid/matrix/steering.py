"""Decides what each case of a scenario aims for: outcomes first, then thresholds, then an even spread."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from random import Random
from typing import Any, NamedTuple

from casegrid.errors import shorten
from casegrid.matrix.matching import Matching
from casegrid.matrix.nudging import Effect
from casegrid.matrix.situations import Edge, Situation, Target, Threshold
from casegrid.taxonomy.model import Outcome

_THRESHOLDS = 200  # of one scenario


class Pool(NamedTuple):
    """Cases that can stand in for each other."""

    situation: Situation
    at_edge: bool


_Demand = dict[Pool, list[Target]]
_Side = list[tuple[Pool, Target, Edge]]


def _importance(threshold: Threshold) -> tuple[bool, bool]:
    """Sorts first the thresholds that pick the outcome, and those that are a true limit and not an equality."""
    comparison = threshold.condition.comparison
    return not threshold.condition.picks_outcome, comparison is None or comparison.operator in ("eq", "ne")


def _best_edges(situation: Situation) -> list[list[Target]]:
    """What a cell with `edge: true` draws from: the targets for each side of its best thresholds."""
    sides: dict[tuple[Any, ...], list[tuple[Target, Edge]]] = defaultdict(list)
    for target in situation.edges:
        if edge := target.edge:
            sides[edge.threshold, edge.holds].append((target, edge))
    ranked = defaultdict(list)
    for side in sides.values():
        first, effect = side[0][1], max(edge.effect for _, edge in side)
        rank = not first.on_threshold, *_importance(first.threshold), effect is Effect.NOTHING
        ranked[rank].append([target for target, edge in side if edge.effect is effect])
    return ranked[min(ranked)] if ranked else []


class Steering:
    """`targets` has one for each of `pools`, a case's pool; `unmet` names what there were too few cases for."""

    def __init__(self, pools: Sequence[Pool], outcomes: Sequence[Outcome], random: Random) -> None:
        self._random = random
        self._cases: dict[Pool, list[int]] = defaultdict(list)
        for case, pool in enumerate(pools):
            self._cases[pool].append(case)
        self._pools = random.sample(list(self._cases), len(self._cases))
        self._edges = {pool: _best_edges(pool.situation) if pool.at_edge else [] for pool in self._pools}
        self._matching = Matching[Pool, list[Target]]({pool: len(cases) for pool, cases in self._cases.items()})
        self._plain: dict[Outcome | None, _Demand] = {}  # outcomes whose case is not yet also on a threshold
        self._covered: set[frozenset[Any]] = set()
        self.unmet: list[str] = []
        for outcome in outcomes:
            self._cover_outcome(outcome)
        self._cover_thresholds()
        self.targets = self._assign(len(pools))

    def _cover_outcome(self, outcome: Outcome) -> None:
        demand: _Demand = {}
        for pool in sorted(self._pools, key=lambda pool: pool.at_edge):
            targets = pool.situation.targets.get(outcome, [])
            if self._edges[pool]:
                best = [target for side in self._edges[pool] for target in side if target.outcome is outcome]
                targets = best or [
                    t for t in pool.situation.edges if t.outcome is outcome and t.edge and t.edge.on_threshold
                ]
            if targets:
                demand[pool] = targets
        if self._matching.add(demand):
            self._plain[outcome] = demand
        elif any(outcome in pool.situation.targets for pool in self._pools):
            self.unmet.append(f"the outcome '{outcome.name}'")

    def _cover_thresholds(self) -> None:
        thresholds: dict[Threshold, dict[bool, _Side]] = defaultdict(lambda: defaultdict(list))
        for pool in self._pools:
            allowed = {id(target) for side in self._edges[pool] for target in side}
            for target in pool.situation.edges:
                edge = target.edge
                if edge and edge.effect and (edge.on_threshold or not pool.at_edge or id(target) in allowed):
                    thresholds[edge.threshold][edge.holds].append((pool, target, edge))
        order, turns = [], Counter[Any]()
        for threshold, sides in thresholds.items():
            edges = [edge for side in sides.values() for _, _, edge in side]
            if len(sides) == 2 or any(edge.on_threshold for edge in edges):
                repeat = turns[threshold.condition, threshold.limit] > 0
                weak = max(edge.effect for edge in edges) is Effect.WORDS
                order.append(((*_importance(threshold), repeat, weak, turns[threshold.condition]), threshold))
                turns.update([threshold.condition, (threshold.condition, threshold.limit)])
        order.sort(key=lambda pair: pair[0])
        for (minor, equality, repeat, *_), threshold in order[:_THRESHOLDS]:
            met = [
                self._cover_side(side, edge_first=not (minor or equality)) for side in thresholds[threshold].values()
            ]
            if not all(met) and not (minor or equality or repeat):
                at = "" if threshold.limit is None else f" at {threshold.limit}"
                self.unmet.append(f"a side of the threshold{at} in '{shorten(threshold.condition.test.source, 60)}'")

    def _cover_side(self, side: _Side, *, edge_first: bool) -> bool:
        side = sorted(side, key=lambda entry: entry[0].at_edge != edge_first)
        for effect in sorted({edge.effect for _, _, edge in side}, reverse=True):
            distance = min(edge.distance for _, _, edge in side if edge.effect is effect)
            best = [(pool, target) for pool, target, edge in side if (edge.effect, edge.distance) == (effect, distance)]
            # `age <= 30` and `age > 30` are one threshold: their sides are the same draws.
            draws = frozenset((pool, t.outcome, *map(id, t.edge.points if t.edge else ())) for pool, t in best)
            if draws in self._covered or self._place(best):
                self._covered.add(draws)
                return True
            if not any(edge.effect is Effect.ACTIONS for _, _, edge in side if edge.effect < effect):
                break  # a case that is declined either way would only look like cover
        return False

    def _place(self, side: list[tuple[Pool, Target]]) -> bool:
        # One case can stand for both an outcome and this side, which matters when cases are few.
        for outcome in dict.fromkeys(target.outcome for _, target in side if target.outcome in self._plain):
            self._matching.remove(self._plain[outcome])
            if self._matching.add(_by_pool(pair for pair in side if pair[1].outcome is outcome)):
                del self._plain[outcome]
                return True
            self._matching.add(self._plain[outcome])
        return self._matching.add(_by_pool(side))

    def _assign(self, count: int) -> list[Target]:
        random, targets, rest = self._random, dict[int, Target](), list[tuple[Pool, int]]()
        self._uses: Counter[Any] = Counter()
        for pool in self._pools:
            cases, offers = (random.sample(self._cases[pool], len(self._cases[pool])), self._matching.offers(pool))
            for case, offer in zip(cases, offers, strict=False):
                targets[case] = self._use(pool, offer)
            rest += [(pool, case) for case in cases[len(offers) :]]
        random.shuffle(rest)
        for pool, case in sorted(rest, key=lambda pair: not pair[0].at_edge):
            choices = self._edges[pool] or list(pool.situation.targets.values())
            usage = self._edge_usage if self._edges[pool] else self._outcome_usage
            targets[case] = self._use(pool, min(choices, key=lambda choice: (usage(choice[0]), random.random())))
        return [targets[case] for case in range(count)]

    def _use(self, pool: Pool, targets: list[Target]) -> Target:
        target = self._random.choice(targets)
        if target.edge:
            self._uses[target.edge.threshold, target.edge.holds] += 1
        if target.outcome and len(pool.situation.targets) > 1:  # cells that have no choice do not tip the balance
            self._uses[target.outcome] += 1
            self._uses[target.outcome.way.should_complete] += 1
        return target

    def _edge_usage(self, target: Target) -> tuple[int, ...]:
        return (self._uses[target.edge and (target.edge.threshold, target.edge.holds)],)

    def _outcome_usage(self, target: Target) -> tuple[int, ...]:
        return self._uses[target.outcome and target.outcome.way.should_complete], self._uses[target.outcome]


def _by_pool(pairs: Iterable[tuple[Pool, Target]]) -> _Demand:
    demand: _Demand = {}
    for pool, target in pairs:
        demand.setdefault(pool, []).append(target)
    return demand
