"""A stored case. Keys that people add by hand are kept."""

from datetime import date
from typing import Any

from pydantic import BaseModel, ConfigDict

BY_A_PERSON = "person"
"""The `added_by` of a case that was imported, or approved after its cell had left the suite."""


class Stored(BaseModel):
    model_config = ConfigDict(extra="allow", frozen=True, defer_build=True)


class Action(Stored):
    """With no arguments, any call of that name will do."""

    name: str
    arguments: dict[str, Any] = {}


class TaskCompletion(Stored):
    should_complete: bool
    required_actions: list[Action] = []
    forbidden_actions: list[str] = []
    allowed_actions: list[str] = []
    ordered: bool = False


class Fact(Stored):
    """Something the reply must include. A list means any one of its values; None, that only a judge can tell."""

    label: str
    value: Any = None


class Criterion(Stored):
    criterion: str
    points: int | float = 1
    check: str | None = None
    required: bool = False


class Dimension(Stored):
    max_points: int | float
    criteria: list[Criterion] = []


class Way(Stored):
    """One correct way to handle a case."""

    task_completion: TaskCompletion
    expected_route: list[str] = []
    expected_system_state: dict[str, Any] = {}
    confirmation_must_include: list[Fact] = []
    confirmation_must_not_include: list[str] = []


class Alternative(Way):
    expected_behavior: str = ""


class Evidence(Stored):
    source: str
    quote: str


class GroundTruth(Way):
    source: str
    outcome: str | None = None
    answer: str | None = None
    """Of a question: the expected reply to the opening, as free text."""
    follow_up_answers: list[str] = []
    """The same for each follow-up, where the turns have answers of their own."""
    evidence: list[Evidence] = []
    alternatives: list[Alternative] = []
    goal_achievement_breakdown: dict[str, Dimension] = {}


class Provenance(Stored):
    """The digests are of the words as written and of the truth as the rules gave it, so they show an edit by hand.

    A case with no `truth_digest` has no rules behind it.
    """

    writer: str
    model: str | None = None
    seed: int | None = None
    written_on: date | None = None
    read_back: bool = False
    near_duplicate_of: str | None = None
    added_by: str | None = None
    cross: dict[str, Any] = {}
    words_digest: str | None = None
    truth_digest: str | None = None


class Ruling(Stored):
    """What a person decided about a case."""

    decision: str
    by: str
    on: date
    why: str = ""


class Freshness(Stored):
    status: str
    reviewed_on: date | None = None
    reviewed_by: str | None = None
    due_on: date
    depends_on: dict[str, Any] = {}
    decisions: list[Ruling] = []


class Case(Stored):
    """A cell, its givens, its words and its ground truth."""

    id: str
    scenario_id: str
    variant: int
    cell: dict[str, str]
    given: dict[str, Any] = {}
    setup: dict[str, Any] = {}
    customer_request: str
    customer_follow_ups: list[str] = []
    expected_behavior: str = ""
    ground_truth: GroundTruth
    provenance: Provenance
    freshness: Freshness
