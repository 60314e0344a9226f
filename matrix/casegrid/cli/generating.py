"""The `generate` command."""

import os
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

from typer import Context, Exit, Option

import casegrid
from casegrid.cli import summaries, views
from casegrid.cli.commands import AsJson, Suite
from casegrid.cli.terminal import progress_bar, say, say_json, warn
from casegrid.errors import CasegridError

_BATCH_DISCOUNT = 0.5


def _number(help: str) -> Any:
    return Option(min=1, metavar="N", help=help)


def _price(kind: str) -> Any:
    return Option(min=0, metavar="PRICE", help=f"Of a million {kind} tokens, to show the cost.")


def _names_a_model(*, asked: bool, templates: bool) -> bool:
    from casegrid.models.endpoint import ENDPOINT_VARIABLE, MODEL_VARIABLE

    if asked and templates:
        raise CasegridError("--templates cannot go with --endpoint, --model or --entra.")
    return asked or (not templates and all(os.environ.get(name) for name in (ENDPOINT_VARIABLE, MODEL_VARIABLE)))


def generate_command(
    context: Context,
    suite: Suite = "default",
    seed: Annotated[int | None, Option(metavar="N", help="By default the dataset's own, or 0.")] = None,
    today: Annotated[
        datetime | None, Option(formats=["%Y-%m-%d"], metavar="DATE", help="The date to count the review date from.")
    ] = None,
    redo: Annotated[bool, Option("--redo", help="Write existing cases afresh too, unless edited by hand.")] = False,
    limit: Annotated[int | None, _number("Write and print only N cases, spread over the suite.")] = None,
    against: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Reject words near a text in this file. Repeatable.")
    ] = None,
    endpoint: Annotated[
        str | None,
        Option(
            metavar="URL",
            help="An Azure or OpenAI-compatible endpoint; by default AZURE_AI_SERVICES_ENDPOINT. "
            "The key comes from CASEGRID_API_KEY.",
        ),
    ] = None,
    model: Annotated[
        str | None, Option(metavar="NAME", help="The model or deployment; by default MODEL_DEPLOYMENT_NAME.")
    ] = None,
    templates: Annotated[bool, Option("--templates", help="Use templates even if a model is set.")] = False,
    entra: Annotated[bool, Option("--entra", help="Sign in to Azure with Entra ID.")] = False,
    allow_http: Annotated[bool, Option("--allow-http", help="Send the key over plain http to another host.")] = False,
    verify: Annotated[bool, Option(help="Have the model read the words back.")] = True,
    per_call: Annotated[int | None, _number("The most cases in one request; by default 16.")] = None,
    concurrency: Annotated[int | None, _number("The most requests in flight; by default up to 64.")] = None,
    rpm: Annotated[int | None, _number("The most requests a minute; by default the server's quota.")] = None,
    tpm: Annotated[int | None, _number("The most tokens a minute; by default the server's quota.")] = None,
    max_calls: Annotated[int | None, _number("Stop before making more calls than this.")] = None,
    max_tokens: Annotated[int | None, _number("Stop before using more tokens than this.")] = None,
    timeout: Annotated[float, Option(min=0.01, metavar="SECONDS", help="The longest wait for one reply.")] = 120,
    batch: Annotated[bool, Option("--batch", help="Submit to the Batch API, or collect from it.")] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Estimate a model's calls and tokens, and stop.")] = False,
    input_price: Annotated[float | None, _price("input")] = None,
    output_price: Annotated[float | None, _price("output")] = None,
    as_json: AsJson = False,
) -> None:
    """Write the cases that are missing from a suite's dataset."""
    if (input_price is None) != (output_price is None):
        raise CasegridError("Give both --input-price and --output-price, or neither.")

    def cost_of(usage: "casegrid.Usage | None") -> float | None:
        if usage is None or input_price is None or output_price is None:
            return None
        return usage.cost(input_price, output_price) * (_BATCH_DISCOUNT if batch else 1)

    project = casegrid.Project(context.obj)
    options = casegrid.Options(seed=seed, today=today.date() if today else None, redo=redo, limit=limit)
    options.update({"against": against or (), "verify": verify, "per_call": per_call})
    if dry_run:
        estimate = project.estimate(suite, **options)
        cost = cost_of(estimate.usage)
        if as_json:
            return say_json([{**vars(estimate), "cost": cost}], indent=True)
        return say(*summaries.estimate_lines(estimate, cost))
    options.update({"concurrency": concurrency, "rpm": rpm, "tpm": tpm, "batch": batch})
    options.update({"max_calls": max_calls, "max_tokens": max_tokens})
    if _names_a_model(asked=endpoint is not None or model is not None or entra, templates=templates):
        options["model"] = writer = casegrid.Endpoint(
            endpoint, model, entra=entra, allow_http=allow_http, timeout=timeout
        )
        warn(f"Writer: {writer.name} at {writer.address.base}")
    with progress_bar(suite) as options["progress"]:
        try:
            report = project.generate(suite, **options)
        except KeyboardInterrupt:
            warn("Interrupted. The dataset is whole, and paid replies are kept. Run the same command to go on.")
            raise
    warn(*map(str, report.warnings))
    if as_json:
        warnings = [views.problem_data(problem) for problem in report.warnings]
        extras = {"warnings": warnings, "cost": cost_of(report.usage), "complete": report.complete}
        say_json([vars(report) | extras], indent=True)
    else:
        say(*summaries.report_lines(report, cost_of(report.usage), redo=redo))
    raise Exit(0 if report.complete else 1)
