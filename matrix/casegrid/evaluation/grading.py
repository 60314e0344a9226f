"""Scores many traces against a suite's stored cases."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from casegrid.dataset.store import Store
from casegrid.evaluation.results import Result
from casegrid.evaluation.traces import Trace
from casegrid.evaluation.verdicts import Scorer
from casegrid.generation.existing import Restorer
from casegrid.matrix.situations import RuleBook
from casegrid.taxonomy.model import Taxonomy


class Graded(NamedTuple):
    results: list[Result]
    not_run: list[str]
    unknown: list[str]


def grade(
    taxonomy: Taxonomy, suite: str, scorer: Scorer, traces: Mapping[str, list[Trace]], only: Collection[str] | None
) -> Graded:
    """With `only`, other cases that have no trace are not missed."""
    restorer = Restorer(taxonomy, taxonomy.suite(suite), RuleBook()) if suite in taxonomy.suites else None
    results, not_run, known = [], [], set()
    for case, _, _ in Store(taxonomy.root, suite).lines():
        known.add(case.id)
        if case.id in traces:
            ruled = case.ground_truth.answer is None and case.ground_truth.source in ("rules", "model")
            stale = restorer.why_stale(case) if restorer and ruled else None
            results += [scorer.score(case, trace, stale=stale) for trace in traces[case.id]]
        elif only is None or case.id in only:
            not_run.append(case.id)
    return Graded(results, not_run, [id for id in traces if id not in known])
