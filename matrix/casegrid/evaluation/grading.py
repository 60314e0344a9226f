"""Scores many traces against a suite's stored cases."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from itertools import islice
from pathlib import Path

from casegrid.dataset.case import Case
from casegrid.dataset.store import Store
from casegrid.evaluation.results import Result
from casegrid.evaluation.traces import Trace
from casegrid.evaluation.verdicts import Scorer
from casegrid.generation.existing import Restorer
from casegrid.generation.forking import processes, side_by_side
from casegrid.matrix.situations import RuleBook
from casegrid.models.endpoint import Endpoint
from casegrid.models.protocol import Model
from casegrid.taxonomy.model import Taxonomy

_WORTH_FORKING = 2000  # traces

Graded = dict[str, list[Result]]
"""Every case of the dataset, in order, with the results of its traces."""


class Grader:
    def __init__(self, taxonomy: Taxonomy, suite: str, traces: Mapping[str, list[Trace]], similarity: float) -> None:
        self._store, self._traces = Store(taxonomy.root, suite), traces
        self._scorer = Scorer(taxonomy, similarity=similarity)
        self._restorer = Restorer(taxonomy, taxonomy.suite(suite), RuleBook()) if suite in taxonomy.suites else None

    def _results(self, case: Case) -> list[Result]:
        if case.id not in self._traces:
            return []
        ruled = case.ground_truth.answer is None and case.ground_truth.source in ("rules", "model")
        stale = self._restorer.why_stale(case) if self._restorer and ruled else None
        return [self._scorer.score(case, trace, stale=stale) for trace in self._traces[case.id]]

    def _share(self, share: int, shares: int) -> Iterator[Iterable[tuple[int, str, list[Result]]]]:
        lines = islice(enumerate(self._store.lines()), share, None, shares)
        yield [(at, line.case.id, self._results(line.case)) for at, line in lines]

    def by_rules(self) -> Graded:
        shares = processes() if sum(map(len, self._traces.values())) >= _WORTH_FORKING else 1
        with ExitStack() as resources:
            parts = next(side_by_side([self._share(share, shares) for share in range(shares)], resources))
        return {id: results for _, id, results in sorted(entry for part in parts for entry in part)}

    def with_judge(self, judge: Model | Endpoint, journal_path: Path) -> Graded:
        """Nothing is paid for a trace that is stale, crashed or shows no reply."""
        from casegrid.evaluation.judging import judge_all

        graded = self.by_rules()
        heard = [
            (line.case, at, trace)
            for line in self._store.lines()
            for at, trace in enumerate(self._traces.get(line.case.id, ()))
            if trace.messages and graded[line.case.id][at].verdict not in ("stale", "error")
        ]
        findings = judge_all(judge, [(case, trace) for case, _, trace in heard], journal_path)
        for (case, at, trace), found in zip(heard, findings, strict=True):
            graded[case.id][at] = self._scorer.score(case, trace, findings=found)
        return graded
