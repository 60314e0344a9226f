"""A person's word that a case is right as it stands, whatever has changed behind it."""

from casegrid.dataset.case import BY_A_PERSON, Case
from casegrid.generation.assessing import Assessor
from casegrid.matrix.truth import Json


def vouched_for(assessor: Assessor, data: Json, *, planned: bool) -> Json:
    """The case, noted as resting on today's rules and data, so that only a further change brings it up again.

    If the rules cannot compute it any more, it goes on without them, watched through the values that it read.
    """
    case = Case.model_validate(data)
    if job := assessor.assess(case, data).job:
        data = assessor.mend(case, data, job)[1]
        if job.annotation.ground_truth is None and case.ground_truth.source == "rules":
            data = _without_rules(assessor, case, data)
    else:
        data = _without_rules(assessor, case, data)
    return data if planned else data | {"provenance": data["provenance"] | {"added_by": BY_A_PERSON}}


def _without_rules(assessor: Assessor, case: Case, data: Json) -> Json:
    depends = case.freshness.depends_on
    read = assessor.sources.values(depends.get("truth", {}), case.cell)
    return data | {
        "ground_truth": data["ground_truth"] | {"source": "person"},
        "provenance": data["provenance"] | {"truth_digest": None},
        "freshness": data["freshness"] | {"depends_on": depends | {"truth": read}},
    }
