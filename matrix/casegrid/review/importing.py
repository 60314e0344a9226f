"""Takes people's own cases into a dataset."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path

import orjson

from casegrid.dataset.case import BY_A_PERSON, Case
from casegrid.dataset.commits import Note
from casegrid.dataset.digests import stored_truth
from casegrid.dataset.lines import SpoiltError, parse
from casegrid.digests import digest
from casegrid.errors import CasegridError
from casegrid.generation.entries import Entry
from casegrid.generation.ledger import Ledger
from casegrid.generation.stock import Stock
from casegrid.matrix.truth import Json
from casegrid.review.vouching import vouched_for
from casegrid.taxonomy.intervals import after
from casegrid.taxonomy.rows import refuse

_OWN_KEYS = {*Case.model_fields, "answer", "should_complete", "depends_on"}


@dataclass(frozen=True)
class Imported:
    suite: str
    version: int
    added: list[str]
    updated: list[str]
    unchanged: list[str]
    """Those whose row is as it was when last imported, and those that a person has rejected since."""


def _truth(row: Json) -> Json:
    truth = {"source": "person", **row.get("ground_truth", {})}
    if "answer" in row:
        truth["answer"] = row["answer"]
    return {"task_completion": {"should_complete": row.get("should_complete", True)}, **truth}


def _draft(stock: Stock, row: Json, today: date) -> Json:
    levels = {level: str(row[level]).strip() for level in stock.taxonomy.levels if level in row}
    cell, paths = levels | row.get("cell", {}), row.get("depends_on", [])
    if unknown := set(paths) - (read := stock.assessor.sources.values(paths, cell)).keys():
        advice = "Name facts by their path, as in policy.return_days, and cells as in catalog[KEY].price."
        raise CasegridError(f"it depends on '{min(unknown)}', which is not a value in the taxonomy. {advice}")
    case = {
        "id": row.get("id") or f"imported/{digest([row['customer_request'], row.get('customer_follow_ups', [])])}",
        "scenario_id": "imported",
        "variant": 1,
        **{key: row[key] for key in Case.model_fields if key in row},
        "cell": cell,
        "ground_truth": _truth(row),
        "provenance": {"writer": "person", "written_on": today, **row.get("provenance", {})}
        | {"added_by": BY_A_PERSON, "row_digest": digest(row)},
        "freshness": {
            "status": "current",
            "due_on": after(today, stock.taxonomy.review_every),
            "depends_on": {"truth": read},
            **row.get("freshness", {}),
        },
    }
    return case | {key: value for key, value in row.items() if key not in _OWN_KEYS and key not in levels}


def _case(stock: Stock, row: Json, today: date) -> Json:
    """One that names a scenario and its givens rests on the rules, which supply its truth if it has none."""
    if not row.get("customer_request"):
        raise CasegridError("this row has no question.")
    try:
        case: Json = parse(Case, orjson.dumps(_draft(stock, row, today)), "")[1]
    except SpoiltError as error:
        raise CasegridError(f"{error.fault}.") from None
    has_truth = bool(row.keys() & {"answer", "should_complete"} or row.get("ground_truth"))
    scenario = stock.taxonomy.scenarios.get(case["scenario_id"])
    if scenario and scenario.outcomes and ("given" in row or not has_truth) and "provenance" not in row:
        case["provenance"]["truth_digest"] = "" if has_truth else stored_truth(case)
        if not (found := stock.assessor.assess(Case.model_validate(case), case)).job:
            raise CasegridError(f"the rules cannot take this case: {found.causes[0]}.")
        return vouched_for(stock.assessor, case, planned=False)
    if not has_truth:
        raise CasegridError("this row has no answer, no ground_truth, and no scenario whose rules could give one.")
    return case


def import_rows(stock: Stock, rows: list[tuple[int, Json]], path: Path, by: str, today: date) -> Imported:
    """A row whose id was imported before takes that case's place, if the row has changed."""
    ledger, stored = Ledger(stock, lambda *_: False, exact=True), {each.entry.id: each for each in stock.standings}
    ledger.lock()
    rejected = {case.id: case for case in stock.store.rejected()}
    added, updated, unchanged, lines = list[str](), list[str](), list[str](), dict[str, int]()
    for line, row in rows:
        try:
            case = _case(stock, row, today)
        except CasegridError as error:
            raise refuse(str(path), line, str(error)) from None
        if lines.setdefault(id := case["id"], line) != line:
            raise refuse(str(path), line, f"this {'id' if 'id' in row else 'question'} is also on line {lines[id]}.")
        old = (
            next(stock.read([stored[id].entry]))
            if id in stored
            else rejected[id].model_dump()
            if id in rejected
            else None
        )
        if id in stock.plan.slots or (old and "row_digest" not in old["provenance"]):
            raise refuse(
                str(path), line, f"the id '{id}' belongs to a generated case. Use another, or `casegrid edit`."
            )
        if old and old["provenance"]["row_digest"] == case["provenance"]["row_digest"]:
            unchanged.append(id)
        elif old and id in stored:
            case["freshness"]["decisions"] = old["freshness"].get("decisions", [])
            ledger.amend(Entry.spooled(case, stock.spools))
            updated.append(id)
        else:
            ledger.append(case)
            added.append(id)
    note = Note(today, [f"imported from {path.name}"], by)
    manifest = ledger.commit(ledger.balance(""), note) if added or updated else stock.manifest
    return Imported(stock.suite.name, manifest.version if manifest else 1, added, updated, unchanged)
