"""Works out a review: what each stored case needs, and what has to be written."""

import hashlib
from collections.abc import Mapping
from datetime import date
from typing import Any, cast

from casegrid.digests import digest
from casegrid.generation.entries import Standing
from casegrid.generation.revising import Revision
from casegrid.generation.stock import Stock
from casegrid.review.findings import Action, Finding, Review
from casegrid.review.refilling import Refiller


def finding_of(stock: Stock, standing: Standing, today: date, doubt: str | None = None) -> Finding:
    """A case to rewrite may yet turn out to have no givens left. `doubt` is a further cause for a person to look."""
    entry, action, causes = standing.entry, standing.action, standing.causes
    if unplanned := stock.why_unplanned(standing):
        return Finding(entry.id, "confirm" if standing.peoples else "retire", (unplanned,))
    if action in ("keep", "confirm"):
        reasons = (
            entry.needs_review and "a model drafted the truth",
            standing.due_on < today and f"the review was due on {standing.due_on}",
            doubt,
        )
        causes += tuple(reason for reason in reasons if reason)
        action = "confirm" if causes else "keep"
    return Finding(entry.id, cast(Action, action), causes, standing.changes)


def _inputs(stock: Stock, findings: list[Finding]) -> str:
    hashes: list[Any] = [[f.id, f.action] for f in findings if f.action not in ("keep", "confirm")]
    for path in (*stock.taxonomy.files, *sorted(stock.taxonomy.root.glob("templates/*.jinja")), stock.store.path):
        with path.open("rb") as file:
            hashes.append(hashlib.file_digest(file, "sha256").hexdigest())
    return digest(hashes)


def plan_review(revision: Revision, today: date, disagreements: Mapping[str, str]) -> Review:
    """Also readies `revision`. `disagreements` has a reason for each case that a reference run failed."""
    stock, findings = revision.stock, dict[str, Finding]()
    for standing in stock.standings:
        reason = disagreements.get(id := standing.entry.id)
        findings[id] = finding_of(stock, standing, today, reason and f"the reference run disagrees: {reason}")
    refiller = Refiller(revision, findings)
    for scenario in stock.taxonomy.scenarios.values():
        refiller.refill(scenario)
    for standing in stock.standings:
        finding = findings[standing.entry.id]
        if finding.action == "retire":
            revision.retire(standing, finding.causes)
        else:
            revision.mend(standing)
    cases = list(findings.values())
    version = stock.manifest.version if stock.manifest else 1
    return Review(stock.suite.name, version, today, cases, _inputs(stock, cases))
