"""A job and its words as the case that is stored."""

from datetime import date

from casegrid.dataset.digests import truth_digest, words_digest
from casegrid.generation.jobs import Job, Words
from casegrid.matrix.dependencies import describe_reads, stored_givens
from casegrid.matrix.truth import Json
from casegrid.taxonomy.expressions.meter import Reads, Recording
from casegrid.taxonomy.expressions.values import plain


def brief_of(job: Job) -> Json:
    """What the words are written from, in the form that `depends_on` keeps."""
    return {"goal": job.goal, "mention": {mention.expression.source: plain(mention.value) for mention in job.mentions}}


def _where_reads(job: Job) -> Reads:
    """What made the case's rows eligible."""
    scenario = job.cell.scenario
    with Recording() as reads:
        for name, given in scenario.givens.items():
            if given.where:
                scope = scenario.scope({**job.cell.values, **job.givens})
                for row in job.givens[name] if given.count else [job.givens[name]]:
                    scope[name] = row
                    given.where(scope)
    return reads


def assemble(job: Job, words: Words, provenance: Json, due_on: date) -> Json:
    annotation, cell = job.annotation, job.cell
    truth = annotation.ground_truth or words.ground_truth
    assert truth is not None
    behavior = annotation.expected_behavior or words.expected_behavior
    word_reads, where_reads = job.attribute_reads() | job.reads | words.reads, _where_reads(job)
    routes = [way["expected_route"] for way in (truth, *truth["alternatives"])]
    return {
        "id": job.id,
        "scenario_id": cell.scenario.id.id,
        "variant": job.variant,
        "cell": cell.levels(),
        "given": stored_givens(job.givens, (annotation.reads, word_reads, where_reads)),
        "setup": annotation.setup,
        "customer_request": words.opening,
        "customer_follow_ups": words.follow_ups,
        "expected_behavior": behavior,
        "ground_truth": truth,
        "provenance": {
            **provenance,
            "cross": cell.references(),
            "words_digest": words_digest(words.opening, words.follow_ups),
            "truth_digest": truth_digest(truth, behavior, annotation.setup),
        },
        "freshness": {
            "status": "current" if annotation.ground_truth else "needs_review",
            "reviewed_on": None,
            "reviewed_by": None,
            "due_on": due_on,
            "depends_on": {
                "truth": describe_reads(annotation.reads),
                "where": describe_reads(where_reads),
                "agents": sorted({agent for route in routes for agent in route}),
                "words": {**brief_of(job), "data": describe_reads(word_reads)},
            },
        },
    }
