"""Decides what each case of a scenario aims for: what must be covered, then an even spread."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from random import Random
from typing import Any

from casegrid.matrix.demands import Demands, Pool
from casegrid.matrix.situations import Position, Target
from casegrid.taxonomy.model import Outcome


class Steering:
    """Cases are numbered as `pools`, which holds each one's pool.

    `targets` has one for each case, `needed` holds the cases that are matched to an outcome or a threshold's
    side, and `unmet` names what there were too few cases for.
    """

    def __init__(self, pools: Sequence[Pool], outcomes: Sequence[Outcome], random: Random) -> None:
        self._pool_of, self._outcomes, self._random = pools, outcomes, random
        self._cases: dict[Pool, list[int]] = defaultdict(list)
        for case, pool in enumerate(pools):
            self._cases[pool].append(case)
        self._pools = random.sample(list(self._cases), len(self._cases))
        self._demands = Demands(self._pools, Counter(pools), outcomes)
        self._edges, self.unmet = self._demands.edges, self._demands.unmet
        self._uses: Counter[Any] = Counter()
        self.needed: set[int] = set()
        self.targets = self._assign(len(pools))

    def work_around(self, kept: Mapping[int, Position], landing: Callable[[int, Target], Position]) -> None:
        """Turns other cases to what those `kept` leave uncovered. `landing` is where a target would put a case.

        Each case in turn takes the first of its options that still lets every demand be met, and its present
        target is the first. Order and options do not depend on what is kept, so keeping some of the result as
        well only rules out choices that were not made: the rest come out the same.
        """
        pools = [pool._replace(position=kept.get(case)) for case, pool in enumerate(self._pool_of)]
        demands = Demands(self._pools, Counter(pools), self._outcomes)
        for case in sorted(range(len(pools)), key=lambda case: case not in self.needed):
            if case in kept:
                continue
            pool = pools[case]
            if not demands.settle(pool, position := landing(case, self.targets[case])):
                for targets in demands.options(pool):
                    self.targets[case] = targets[case % len(targets)]
                    if demands.settle(pool, position := landing(case, self.targets[case])):
                        break
            pools[case] = pool._replace(position=position)
        # Matched afresh, so that which cases are needed does not depend on which were kept.
        demands = Demands(self._pools, Counter(pools), self._outcomes)
        left = {pool: len(demands.offers(pool)) for pool in set(pools)}
        self.needed, self.unmet = set(), demands.unmet
        for case, pool in enumerate(pools):
            if left[pool]:
                left[pool] -= 1
                self.needed.add(case)

    def _assign(self, count: int) -> list[Target]:
        random, targets, rest = self._random, dict[int, Target](), list[tuple[Pool, int]]()
        for pool in self._pools:
            cases, offers = (random.sample(self._cases[pool], len(self._cases[pool])), self._demands.offers(pool))
            for case, offer in zip(cases, offers, strict=False):
                targets[case] = self._use(pool, offer)
                self.needed.add(case)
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
