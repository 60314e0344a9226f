"""What `generate` prints."""

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

from casegrid.figures import count

if TYPE_CHECKING:
    from casegrid import Estimate, Report, Usage

_PREVIEWS = 20


def examples(ids: list[str]) -> str:
    return f"    {ids[0]}" + (f" and {len(ids) - 1:,} more" if len(ids) > 1 else "")


def command_for(name: str, suite: str) -> str:
    return f"casegrid {name}" if suite == "default" else f"casegrid {name} {suite}"


def spending(usage: "Usage", cost: float | None) -> str:
    refused = f" ({usage.refused:,} refused as over quota)" if usage.refused else ""
    money = "" if cost is None else f", costing {cost:,.4f}"
    tokens = f"{usage.input_tokens:,} tokens in and {usage.output_tokens:,} out"
    return f"{count(usage.calls, 'call')}{refused}, {tokens}{money}"


def estimate_lines(estimate: "Estimate", cost: float | None) -> Iterator[str]:
    yield f"{estimate.suite}: {estimate.to_write:,} of {count(estimate.planned, 'case')} to write."
    yield f"A model would take about {spending(estimate.usage, cost)}."
    yield f"That is about {estimate.quota_tokens:,} tokens of quota. Rewrites and a model's hidden reasoning are extra."


def _shortfalls(report: "Report") -> Iterator[str]:
    for heading, reasons in (("missing", report.missing), ("not redone", report.not_redone)):
        for reason, ids in reasons.items():
            yield f"{len(ids):,} {heading}: {reason}"
            yield examples(ids)
    for ids, text in (
        (report.stale, "stale: what they rest on has changed. `casegrid review` says how, and mends them."),
        (report.unplanned, "no longer planned, and in the dataset until `casegrid review --apply` retires them:"),
        (report.near_duplicates, "near another case with the same truth, and kept so that no coverage is lost:"),
    ):
        if ids:
            yield f"{len(ids):,} {text}"
            yield examples(ids)
    if report.needs_review:
        yield f"{report.needs_review:,} with truth drafted by a model, marked needs_review."


def report_lines(report: "Report", cost: float | None, *, redo: bool) -> Iterator[str]:
    for id, turns in list(report.preview.items())[:_PREVIEWS]:
        yield from (id, *(f"  {number}. {turn}" for number, turn in enumerate(turns, 1)), "")
    missing, with_model = sum(map(len, report.missing.values())), report.usage is not None
    kept = f" + {report.kept:,} kept" if report.kept else ""
    yield f"{report.suite}: {report.planned:,} planned = {report.written:,} written{kept} + {missing:,} missing"
    if report.written or report.kept:
        path = os.path.relpath(report.path) if report.path.is_relative_to(os.path.realpath(".")) else report.path
        yield f"{path} (version {report.version}, seed {report.seed})"
    yield from _shortfalls(report)
    if report.diversity:
        yield f"Words: {report.diversity}"
    if rejected := [f"{gate} {number:,}" for gate, number in report.rejected.items()]:
        yield f"Wordings turned away: {', '.join(rejected)}"
    if (usage := report.usage) and (usage.calls or usage.reused or usage.input_tokens):
        reused = f"; {count(usage.reused, 'answer')} from an earlier run" if usage.reused else ""
        yield f"Model: {spending(usage, cost)}{reused}"
    if report.stopped:
        yield f"{report.stopped} Run the same command again to go on."
    elif report.batches:
        yield f"Waiting for {', '.join(report.batches)}. Run the same command later to collect."
    elif redo and report.kept and not report.not_redone:
        yield "Cases edited by hand are kept" + ("." if with_model else ", and so are those that a model wrote.")
    elif not (redo or report.written or missing or report.stale):
        yield "Every case exists already. Add --redo to write them afresh" + (" with the model." if with_model else ".")
