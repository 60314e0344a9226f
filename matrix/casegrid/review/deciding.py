"""Records people's decisions in a dataset, as one version."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from functools import cached_property

import orjson

from casegrid.dataset.case import Case
from casegrid.dataset.commits import Note
from casegrid.dataset.digests import content_digest, stored_truth, stored_words
from casegrid.dataset.lines import texts_in
from casegrid.dataset.store import REJECTED
from casegrid.errors import CasegridError, closest
from casegrid.generation.entries import Entry
from casegrid.generation.ledger import Ledger
from casegrid.generation.revising import archived
from casegrid.generation.stock import Stock
from casegrid.matrix.truth import Json
from casegrid.review.decisions import Decided, Decision
from casegrid.review.editing import edited
from casegrid.review.planning import finding_of
from casegrid.review.vouching import vouched_for
from casegrid.taxonomy.intervals import after

DONE = {"approve": "approved", "reject": "rejected", "comment": "commented on", "edit": "edited", "release": "released"}
_STALE = "it is stale, so run `casegrid review --apply` first"


class _SetAsideError(Exception):
    """One decision cannot be recorded. The others still are."""


class _Clerk:
    def __init__(self, stock: Stock, today: date) -> None:
        self._stock, self._today = stock, today
        self.standings = {standing.entry.id: standing for standing in stock.standings}
        self.cases: dict[str, Json] = {}
        """Those that were decided on, as they are now."""
        self._seen_as: dict[str, str] = {}

    @cached_property
    def archive(self) -> dict[str, bytes]:
        """The last line of each id."""
        return {orjson.loads(text)["id"]: text for text, _ in texts_in(self._stock.store.archive)}

    def _find(self, decision: Decision) -> Json:
        id = decision.id
        if id in self.cases:
            return self.cases[id]
        if id in self.standings:
            [case] = self._stock.read([self.standings[id].entry])
        elif id in self.archive:
            case = orjson.loads(self.archive[id])
            if case["freshness"]["status"] != "rejected":
                raise _SetAsideError("it has been retired")
        else:
            likely = closest(id, [other for other in self.standings if other.startswith(id[:4])][:500])
            hint = f" Did you mean '{likely}'?" if likely else ""
            raise CasegridError(f"The suite '{self._stock.suite.name}' has no case '{id}'.{hint}")
        conflict = finding_of(self._stock, self.standings[id], self._today).conflict if id in self.standings else ""
        self._seen_as[id] = content_digest(case, conflict)
        return case

    def _approved(self, case: Json, by: str, on: date) -> Json:
        stock, standing = self._stock, self.standings.get(case["id"])
        unplanned = standing is not None and stock.why_unplanned(standing) is not None
        action = stock.assessor.assess(Case.model_validate(case), case).action
        if standing and unplanned and finding_of(stock, standing, self._today).action == "retire":
            action = "retire"
        if action not in ("keep", "confirm"):
            raise _SetAsideError(_STALE if standing else "the taxonomy has changed since it was rejected")
        if action == "confirm" or unplanned:
            case = vouched_for(stock.assessor, case, planned=not unplanned)
            if causes := stock.assessor.assess(Case.model_validate(case), case).causes:
                raise _SetAsideError(f"{causes[0]}, so edit or reject it")
        freshness = {key: value for key, value in case["freshness"].items() if key not in ("archived_on", "causes")}
        due_on = after(on, stock.taxonomy.review_every)
        return case | {
            "freshness": freshness | {"status": "current", "reviewed_on": on, "reviewed_by": by, "due_on": due_on}
        }

    def _check_seen(self, decision: Decision, seen: str) -> None:
        """Other people's decisions may have come in meanwhile, but only what the reviewer saw can be approved."""
        (content, *_, conflict), (now, _, conflict_now) = (
            f"{seen}..".split(".")[:3],
            self._seen_as[decision.id].split("."),
        )
        if decision.id not in self.standings:
            raise _SetAsideError("it has been rejected since the reviewer saw it")
        if content != now or (decision.decision == "approve" and conflict_now not in ("", conflict)):
            raise _SetAsideError("it has changed since the reviewer saw it")

    def record(self, decision: Decision, by: str) -> bool:
        """Says whether the decision is new. A file may well be handed in twice."""
        case, on = self._find(decision), decision.on or self._today
        ruling = {"decision": decision.decision, "by": by, "on": on.isoformat(), "why": decision.why}
        earlier = case["freshness"].get("decisions", [])
        if decision.digest:
            ruling["digest"] = decision.digest
            if any(other | {"on": ruling["on"]} == ruling for other in earlier):
                return False
            self._check_seen(decision, decision.digest)
        if decision.decision == "approve":
            case = self._approved(case, by, on)
        elif decision.decision == "reject":
            case = archived(case, "rejected", on, (REJECTED,))
        elif decision.decision == "edit":
            case = edited(case, decision.values)
        elif decision.decision == "release":
            case = _released(case)
        self.cases[decision.id] = case | {"freshness": case["freshness"] | {"decisions": [*earlier, ruling]}}
        return True


def _released(case: Json) -> Json:
    if case["provenance"].get("truth_digest") is None or case["provenance"].get("words_digest") is None:
        raise _SetAsideError("it has no rules or writer to go back to")
    digests = {"words_digest": stored_words(case), "truth_digest": stored_truth(case)}
    depends = {key: value for key, value in case["freshness"].get("depends_on", {}).items() if key != "waived"}
    return case | {"provenance": case["provenance"] | digests, "freshness": case["freshness"] | {"depends_on": depends}}


def decide(stock: Stock, decisions: Sequence[Decision], by: str, today: date) -> Decided:
    """`by` stands in where a decision names nobody."""
    ledger, clerk = Ledger(stock, lambda *_: False, exact=True), _Clerk(stock, today)
    ledger.lock()
    recorded, set_aside, names = defaultdict[str, list[str]](list), defaultdict[str, list[str]](list), dict[str, None]()
    for decision in decisions:
        try:
            if clerk.record(decision, decision.by or by):
                recorded[decision.decision].append(decision.id)
                names[decision.by or by] = None
        except _SetAsideError as error:
            set_aside[str(error)].append(decision.id)
    for id, case in clerk.cases.items():
        standing = clerk.standings.get(id)
        if standing is None:
            ledger.unarchive(clerk.archive[id])
        if case["freshness"]["status"] == "rejected":
            ledger.archive(case)
            if standing and standing.slot:
                stock.rejected[standing.slot] = id
        elif standing:
            ledger.amend(Entry.spooled(case, stock.spools))
        else:
            ledger.append(case, next((name for name, other in stock.rejected.items() if other == id), None))
    whys = {decision.why for decision in decisions}
    why = f": {why}" if len(whys) == 1 and (why := whys.pop()) else ""
    causes = [f"{len(ids):,} {DONE[kind]}{why}" for kind, ids in recorded.items()]
    manifest = ledger.commit(ledger.balance(""), Note(today, causes, ", ".join(names))) if recorded else stock.manifest
    return Decided(stock.suite.name, manifest.version if manifest else 1, dict(recorded), dict(set_aside))
