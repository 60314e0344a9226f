"""Has a model write the words and, for a scenario without outcomes, draft the ground truth."""

import asyncio
from collections.abc import Iterator
from functools import partial
from typing import Any

from casegrid.errors import CasegridError, ModelError, RequestError
from casegrid.generation.jobs import Job, Words
from casegrid.generation.prompting import Prompter
from casegrid.generation.replies import DraftReply, Pair, WordsReply, read_reply
from casegrid.generation.run import Report, Run
from casegrid.matrix.truth import Json, RetiredAgentError, breakdown, current_route
from casegrid.models.asking import Question, ask_all
from casegrid.models.endpoint import Endpoint
from casegrid.models.protocol import Model
from casegrid.taxonomy.expressions.meter import Recording
from casegrid.taxonomy.expressions.values import plain
from casegrid.taxonomy.model import Taxonomy

_MOST_POINTS = 10


def _unusable(why: str) -> RequestError:
    return RequestError(f"the drafted truth {why}", retry=True, wait=0)


def _mapping(pairs: list[Pair]) -> dict[str, Any]:
    return {pair.name: pair.value for pair in pairs}


def _drafted_truth(taxonomy: Taxonomy, job: Job, reply: DraftReply) -> Json:
    if {call.name for call in reply.required_actions} & set(reply.forbidden_actions):
        raise _unusable("both required and forbade an action")
    if taxonomy.agents and not set(reply.route) <= taxonomy.agents.keys():
        raise _unusable("named an agent that does not exist")
    if not reply.rubric:
        raise _unusable("had no rubric")
    try:
        route = current_route(taxonomy, reply.route)
    except RetiredAgentError:
        raise _unusable("named a retired agent") from None
    scope = job.cell.scenario.scope({**job.cell.values, **job.givens})
    rubric = breakdown(taxonomy, job.cell, scope, {})
    for line in reply.rubric:  # a model's text goes in as it is, and is never read as a template
        points = min(max(line.points, 1), _MOST_POINTS)
        dimension = rubric.setdefault(line.dimension, {"max_points": 0, "criteria": []})
        dimension["max_points"] += points
        dimension["criteria"].append({"criterion": line.criterion, "points": points, "check": None, "required": False})
    return {
        "source": "model",
        "outcome": None,
        "task_completion": {
            "should_complete": reply.should_complete,
            "required_actions": [{"name": c.name, "arguments": _mapping(c.arguments)} for c in reply.required_actions],
            "forbidden_actions": reply.forbidden_actions,
            "allowed_actions": [],
            "ordered": False,
        },
        "expected_route": route,
        "expected_system_state": _mapping(reply.state),
        "confirmation_must_include": [{"label": pair.name, "value": pair.value} for pair in reply.must_include],
        "confirmation_must_not_include": [],
        "alternatives": [],
        "goal_achievement_breakdown": rubric,
    }


def _read(taxonomy: Taxonomy, job: Job, text: str) -> Words:
    if job.cell.scenario.outcomes:
        words = read_reply(text, WordsReply)
        return Words(words.customer_request, words.follow_ups(), {})
    draft = read_reply(text, DraftReply)
    with Recording() as reads:  # the draft was shown every fact
        plain([taxonomy.shared[name] for name in taxonomy.facts])
        truth = _drafted_truth(taxonomy, job, draft)
    job.annotation.reads.update(reads)
    return Words(draft.customer_request, draft.follow_ups(), {}, truth, draft.expected_behavior)


async def write_with_model(run: Run, model: Model | Endpoint, concurrency: int) -> Report:
    """However the run ends, the cases that were paid for are saved."""
    if concurrency < 1:
        raise CasegridError("concurrency must be 1 or more.")
    prompter = Prompter(run.taxonomy)

    def questions() -> Iterator[Question[Words]]:
        for job in run.jobs():
            read = partial(_read, run.taxonomy, job)
            yield Question(prompter.prompt(job), read, partial(run.add, job), partial(run.fail, job.id))

    # A first pass finds any mistake in a rule or a prompt before a request is paid for.
    count = await asyncio.to_thread(sum, (1 for _ in questions()))
    try:
        if count:
            await ask_all(model, questions(), min(concurrency, count))
    except BaseException as error:
        if not run.written:
            raise
        report = run.save(stopped=str(error))
        if isinstance(error, ModelError):
            return report
        raise
    return run.save()
