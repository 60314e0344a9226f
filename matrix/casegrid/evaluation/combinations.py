"""The smallest combinations of levels that account for a run's failures.

It takes the combination whose failures are least likely to be chance, sets its cases aside, and looks again. Each
term must pay for the search that found it, so scattered failures get no explanation.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from math import log

import numpy as np
from numpy.typing import NDArray

from casegrid.evaluation.results import Result

_MOST_TERMS = 3
_MOST_COMBINATIONS = 8
_MOST_TRAITS = 400
_BEAM = 16
_DERIVED = ("outcome", "should", "action", "agent")  # follow from the levels and givens, so a level wins a tie

Trait = tuple[str, str]
Numbers = NDArray[np.float64]


@dataclass(frozen=True)
class Combination:
    """The traces whose cases have all of `terms`. `total` counts those that passed or failed."""

    terms: list[Trait]
    """Each a level and its id, or `outcome`, `should`, or the `action` or `agent` that the cases call for."""
    label: str
    passed: int
    total: int
    reason: str
    """The check that fails most often there."""
    example: str
    """A case that fails it."""

    def __str__(self) -> str:
        return f"{self.label}: {self.passed:,} of {self.total:,}"


def _traits(result: Result) -> tuple[Trait, ...]:
    outcome = [("outcome", f"{result.cell['scenario']}/{result.outcome}")] if result.outcome else []
    needs = [(kind, name) for kind, _, name in (need.partition(" ") for need in result.needs)]
    return (*result.cell.items(), *outcome, ("should", "complete" if result.should_complete else "decline"), *needs)


def _fit(failed: Numbers, total: Numbers) -> Numbers:
    """The log-likelihood of so many failures, at the rate that suits them best."""
    passed, total = np.maximum(total - failed, 1e-9), np.maximum(total, 1e-9)
    return np.asarray(failed * np.log(np.maximum(failed, 1e-9) / total) + passed * np.log(passed / total))


def _best(has: NDArray[np.bool_], weights: Numbers, handicaps: Numbers) -> tuple[int, ...]:
    """The traits, as rows of `has`, that best set failures apart. `weights` has each column's failures and cases."""
    all_failed, all_cases = weights.sum(axis=0)
    price, baseline = log(len(has) + 1), _fit(all_failed, all_cases)
    best: tuple[float, tuple[int, ...]] = (0, ())
    beam: list[tuple[int, ...]] = [()]
    for size in range(1, _MOST_TERMS + 1):
        found: dict[tuple[int, ...], float] = {}
        for terms in beam:
            inside = has[list(terms)].all(axis=0)
            failed, cases = (has[:, inside].astype(np.float32) @ weights[inside].astype(np.float32)).T.astype(float)
            gains = _fit(failed, cases) + _fit(np.maximum(all_failed - failed, 0), all_cases - cases) - baseline
            gains -= price * size + handicaps + handicaps[list(terms)].sum()
            useful = (failed * all_cases > all_failed * cases * 1.001) & (cases < weights[inside, 1].sum())
            found |= {tuple(sorted((*terms, int(trait)))): gains[trait] for trait in np.flatnonzero(useful)}
        beam = sorted(found, key=lambda terms: -found[terms])[:_BEAM]
        if beam and found[beam[0]] > best[0]:
            best = found[beam[0]], beam[0]
    return best[1]


def _label(terms: list[Trait], traits: Sequence[Trait]) -> str:
    ids = Counter(id for _, id in traits)
    clear = [level not in _DERIVED and ids[id] == 1 and len(id) > 4 for level, id in terms]
    return " x ".join(id if alone else f"{level} {id}" for alone, (level, id) in zip(clear, terms, strict=True))


def _describe(terms: list[Trait], traits: Sequence[Trait], results: list[Result]) -> Combination:
    failures = [result for result in results if not result.passed]
    reason = Counter(check.name for result in failures for check in result.checks if check.observed).most_common(1)[0][
        0
    ]
    example = next(result.case_id for result in failures if any(check.name == reason for check in result.checks))
    return Combination(terms, _label(terms, traits), len(results) - len(failures), len(results), reason, example)


def explain_failures(cases: Sequence[Sequence[Result]]) -> list[Combination]:
    """`cases` has the results of each case. Only passes and failures count, and a case weighs one however often run."""
    groups: dict[tuple[Trait, ...], list[Result]] = defaultdict(list)
    sums: dict[tuple[Trait, ...], list[float]] = defaultdict(lambda: [0, 0])
    for trials in cases:
        if decided := [result for result in trials if result.verdict in ("pass", "fail")]:
            groups[key := _traits(decided[0])] += decided
            sums[key][0] += sum([not result.passed for result in decided]) / len(decided)
            sums[key][1] += 1
    failing = Counter(trait for key, (failed, _) in sums.items() if failed for trait in key)
    kept = {trait for trait, _ in failing.most_common(_MOST_TRAITS)}
    traits = [trait for trait in failing if trait in kept]
    rows = {trait: row for row, trait in enumerate(traits)}
    has = np.zeros((len(traits), len(groups)), bool)
    for column, key in enumerate(groups):
        has[[rows[trait] for trait in key if trait in rows], column] = True
    weights, members = np.array(list(sums.values())), list(groups.values())
    handicaps = np.array([0.01 * (level in _DERIVED) for level, _ in traits])
    levels = [*dict.fromkeys(level for level, _ in traits if level not in _DERIVED), *_DERIVED]
    left, found = np.ones(len(groups), bool), list[Combination]()
    while len(found) < _MOST_COMBINATIONS and (chosen := list(_best(has[:, left], weights[left], handicaps))):
        chosen.sort(key=lambda row: levels.index(traits[row][0]))
        inside = has[chosen].all(axis=0)
        results = [result for column in np.flatnonzero(inside) for result in members[column]]
        found.append(_describe([traits[row] for row in chosen], traits, results))
        left &= ~inside
    return found
