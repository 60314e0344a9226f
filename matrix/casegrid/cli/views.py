"""Results as lines for people."""

import json
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from casegrid.errors import Problem, shorten
from casegrid.figures import count

if TYPE_CHECKING:
    from casegrid import Change, Explanation
    from casegrid.dataset.case import Way


def problem_data(problem: Problem) -> dict[str, Any]:
    return {**vars(problem.place), "severity": problem.severity, "message": problem.message}


def check_summary(errors: int, warnings: int) -> str:
    return f"{count(errors, 'error')}, {count(warnings, 'warning')}." if errors or warnings else "No mistakes found."


def _value(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def change_line(change: "Change") -> str:
    after = shorten(_value(change.after), 200)
    return f"{change.field}: " + (
        after if change.before is None else f"{shorten(_value(change.before), 200)} -> {after}"
    )


def _pairs(values: dict[str, Any]) -> list[str]:
    return [f"{name} = {_value(value)}" for name, value in values.items()]


def _section(heading: str, lines: list[str]) -> list[str]:
    return ["", heading, *(f"  {line}" for line in lines)] if lines else []


def _way(way: "Way", behavior: str) -> list[str]:
    task = way.task_completion
    calls = [f"{action.name}({', '.join(_pairs(action.arguments))})" for action in task.required_actions]
    facts = [f"{f.label} = {'(judged)' if f.value is None else _value(f.value)}" for f in way.confirmation_must_include]
    rows = {
        "should": ["complete" if task.should_complete else "decline"],
        "calls, in order" if task.ordered else "calls": calls,
        "must not call": [", ".join(task.forbidden_actions)],
        "may call": [", ".join(task.allowed_actions)],
        "route": [" -> ".join(way.expected_route)],
        "end state": _pairs(way.expected_system_state),
        "must include": facts,
        "must not include": list(map(_value, way.confirmation_must_not_include)),
    }
    table = [
        f"{label if i == 0 else '':17}{text}" for label, texts in rows.items() for i, text in enumerate(texts) if text
    ]
    return [behavior, *table]


def case_lines(explanation: "Explanation") -> Iterator[str]:
    case, truth = explanation.case, explanation.case.ground_truth
    yield f"{case.id} (suite {explanation.suite})"
    yield ", ".join(f"{level}: {value}" for level, value in case.cell.items())
    if explanation.stale:
        yield f"STALE: {explanation.stale}"
    turns = [case.customer_request, *case.customer_follow_ups]
    yield from _section("Customer", [f"{number}. {turn}" for number, turn in enumerate(turns, 1)])
    yield from _section("Given", _pairs(case.given))
    yield from _section("Setup", _pairs(case.setup))
    if truth.answer is None:
        heading = truth.outcome or ("drafted by a model" if truth.source == "model" else "set by a person")
        yield from _section(f"Expected: {heading}", _way(truth, case.expected_behavior))
    else:
        answers = [truth.answer, *truth.follow_up_answers]
        yield from _section("Expected", [f"{number}. {answer}" for number, answer in enumerate(answers, 1)])
    yield from _section("Evidence", [f"{each.source}: {_value(each.quote)}" for each in truth.evidence])
    for other in truth.alternatives:
        yield from _section("Also correct", _way(other, other.expected_behavior))
    steps = [
        f"{'yes' if step.holds else 'no ':3}  {step.outcome}: {step.when or 'otherwise'}  ({step.file}:{step.line})"
        for step in explanation.steps
    ]
    yield from _section("Why, by today's rules" if explanation.stale else "Why", steps + _pairs(explanation.lets))
    yield from _section("Read", _pairs(case.freshness.depends_on.get("truth", {})))
    rubric = [
        line
        for name, dimension in truth.goal_achievement_breakdown.items()
        for line in (
            f"{name}: {count(dimension.max_points, 'point')}",
            *(f"  {c.points}  {c.criterion}{' (required)' if c.required else ''}" for c in dimension.criteria),
        )
    ]
    yield from _section("Rubric", rubric)
    writer = case.provenance.model or case.provenance.writer
    yield f"\nWriter: {writer}. Status: {case.freshness.status}. Review due on {case.freshness.due_on}."
