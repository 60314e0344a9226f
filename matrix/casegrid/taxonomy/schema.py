"""The taxonomy format, as strict models. Docstrings become the descriptions in the JSON Schema."""

from collections.abc import Callable
from decimal import Decimal
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PlainValidator, ValidationInfo, model_validator

from casegrid.taxonomy.expressions.values import describe
from casegrid.taxonomy.intervals import INTERVAL, USUAL_INTERVAL
from casegrid.taxonomy.source import id_text


def _positive(value: Any) -> Any:
    if type(value) not in (int, Decimal) or value <= 0:
        raise ValueError(f"expected a number above zero, but found {describe(value)}.")
    return value


def _interval(value: Any) -> Any:
    if not (isinstance(value, str) and INTERVAL.fullmatch(value)):
        raise ValueError(f"expected a time such as '90 days', '6 weeks' or '3 months', but found {describe(value)}.")
    return value


def _short_for(key: str, kind: type) -> Callable[[Any], Any]:
    """Reads a bare value of `kind` as `{key: value}`, and nothing as `{}`."""
    return lambda value: {} if value is None else {key: value} if isinstance(value, kind) else value


def _level(values: Any) -> Any:
    if not isinstance(values, list):
        return values
    ids = [id_text(value) for value in values]
    for value in ids:
        if not isinstance(value, str):
            raise ValueError(f"a list holds only ids, but found {describe(value)}. To describe them, drop the dashes.")
    if len(set(ids)) < len(ids):
        raise ValueError(f"'{next(id for id in ids if ids.count(id) > 1)}' is defined twice. Keep one.")
    return dict.fromkeys(ids)


def _action(value: Any) -> Any:
    if isinstance(value, dict) and len(value) != 1:
        raise ValueError("write each action as NAME or as {NAME: {argument: value}}, with its arguments indented.")
    return {value: None} if isinstance(value, str) else value


Scalar = str | float | bool
Id = Annotated[str, Field(min_length=1), BeforeValidator(id_text, json_schema_input_type=Scalar)]
Code = Annotated[str, BeforeValidator(id_text, json_schema_input_type=Scalar)]
Positive = Annotated[int | Decimal, PlainValidator(_positive, json_schema_input_type=float)]
Data = dict[Any, Any]
Action = Annotated[
    dict[str, Data | None], BeforeValidator(_action, json_schema_input_type=str | dict[str, Data | None])
]
Turn = Annotated[
    list[str],
    BeforeValidator(lambda turn: [turn] if isinstance(turn, str) else turn, json_schema_input_type=str | list[str]),
]


class Spec(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _skip_empty_keys(cls, data: Any, info: ValidationInfo) -> Any:
        if not isinstance(data, dict):
            return data
        keys = [field.alias or name for name, field in cls.model_fields.items()]
        if info.context is not None:
            info.context[id(data)] = keys  # lets an unknown key's message name the valid ones
        # A condition left empty is unfinished, and must not pass for one that always holds.
        optional = set(keys) - {"when", "where"}
        return {
            key: "" if value is None and key in keys else value
            for key, value in data.items()
            if value is not None or key not in optional
        }


class CriterionSpec(Spec):
    """One line of a rubric. With a `check` it is computed; without, a judge decides."""

    criterion: str
    points: Positive = 1
    check: Code | None = None
    required: bool = False


RubricSpec = dict[
    Id,
    list[
        Annotated[
            CriterionSpec, BeforeValidator(_short_for("criterion", str), json_schema_input_type=str | CriterionSpec)
        ]
    ],
]


class TableSpec(Spec):
    """A CSV, TSV, XLSX, JSON or JSONL file, relative to taxonomy/, with a unique key column."""

    file: str
    key: Id
    sheet: Id | None = None


class AgentSpec(Spec):
    """One agent of the system under test."""

    about: str = ""
    retired: bool = False
    replaced_by: Id | None = None


class ActionSpec(Spec):
    """A tool that the system can call. Aliases are a system's own names for it."""

    about: str = ""
    writes: bool | None = None
    aliases: list[str] = []
    any_order: list[str] = []


class ValueSpec(Spec):
    """A level's value. Other keys are attributes that rules can read."""

    model_config = ConfigDict(extra="allow")

    about: str = ""
    says: list[str] = []
    withholds: bool = False
    edge: bool = False
    expects: RubricSpec = {}


class GivenSpec(Spec):
    """A value drawn for each case: one of `choices`, a number, rows of a table, or an invented value."""

    choices: Annotated[list[Any], Field(min_length=1)] | None = None
    min: Code | None = None
    max: Code | None = None
    step: Positive | None = None
    table: Id | None = Field(None, alias="from")
    where: Code | None = None
    count: Code | None = None
    fake: str | None = None

    @model_validator(mode="after")
    def _has_one_form(self) -> Self:
        used = self.model_fields_set
        forms = [
            ({"choices"}, set()),
            ({"min", "max"}, {"step"}),
            ({"table"}, {"where", "count"}),
            ({"fake"}, set[str]()),
        ]
        if not any(needed <= used <= needed | optional for needed, optional in forms):
            raise ValueError("a given is a list of choices, {min, max, step}, {from, where, count} or {fake}.")
        return self


class WaySpec(Spec):
    """Another correct way. It overrides the keys of the outcome that it sets."""

    should_complete: bool | None = None
    actions: list[Action] = []
    ordered: bool = False
    forbidden: list[Id] = []
    allowed: list[Id] = []
    route: list[Id] = []
    state: Data = {}
    must_include: Data = {}
    must_not_include: list[Code] = []
    behavior: str | None = None


class OutcomeSpec(WaySpec):
    """One branch of a scenario's rules, with what a correct system does there."""

    when: Code | None = None
    should_complete: bool
    alternatives: list[WaySpec] = []
    rubric: Id | None = None


class ScenarioSpec(Spec):
    """One thing that a customer wants."""

    category: Id | None = None
    goal: str | None = None
    given: dict[
        Id,
        Annotated[
            GivenSpec, BeforeValidator(_short_for("choices", list), json_schema_input_type=list[Any] | GivenSpec)
        ],
    ] = {}
    let: dict[Id, Code] = {}
    mention: list[Code] = []
    setup: Data = {}
    says: list[str] = []
    follow_ups: list[Turn] = []
    phrases: dict[Id, dict[Id, list[str]]] = {}
    outcomes: dict[Id, OutcomeSpec] = {}


def _mix(ids: Any) -> Any:
    return dict.fromkeys(ids, 1) if isinstance(ids, list | tuple) else {ids: 1} if isinstance(ids, str) else ids


Mix = Annotated[
    dict[Id, Annotated[int, Field(ge=1, le=100_000)]],
    Field(min_length=1),
    BeforeValidator(_mix, json_schema_input_type=list[str] | dict[str, int]),
]


class DocumentsSpec(Spec):
    """Questions about documents. A mix is a list, for equal shares, or has a weight for each value."""

    sources: list[str]
    cases: Annotated[int, Field(ge=1, le=100_000)] = 50
    types: Mix = {"simple": 1}
    conditions: Mix = {"none": 1}
    difficulty: Mix | None = None
    personas: Mix | None = None
    turns: Annotated[int, Field(ge=2, le=6)] = 3
    language: str | None = None
    examples: list[str] = []
    select: Literal["in_order", "sample", "clusters"] | None = None
    size: int = 1500
    overlap: int = 150
    by_meaning: bool = False


class CitationSpec(Spec):
    """The sentence of a document, relative to the project, that a fact was taken from."""

    document: str
    quote: str


class SuiteSpec(Spec):
    """A named selection of cells."""

    only: dict[Id, Annotated[list[Id], Field(min_length=1)]] = {}
    cross: dict[Id, Annotated[list[Any], Field(min_length=1)]] = {}
    strength: Annotated[int, Field(ge=1, le=4)] | None = None
    cases: Annotated[int, Field(ge=1, le=100_000)] | None = None
    weights: dict[Id, dict[Id, Annotated[int, Field(ge=1, le=1_000)]]] = {}
    variants: Annotated[int, Field(ge=1)] = 1
    documents: DocumentsSpec | None = None

    @model_validator(mode="after")
    def _has_one_kind(self) -> Self:
        if self.documents and (others := self.model_fields_set - {"documents"}):
            raise ValueError(
                f"a suite of documents takes no '{min(others)}' beside them. Its settings go under `documents`."
            )
        return self


_ABOUT = _short_for("about", str)
_Values = dict[Id, Annotated[ValueSpec, BeforeValidator(_ABOUT, json_schema_input_type=str | ValueSpec | None)]]
LevelSpec = Annotated[
    _Values, Field(min_length=1), BeforeValidator(_level, json_schema_input_type=list[Scalar] | _Values)
]


class TaxonomySpec(Spec):
    """A casegrid taxonomy, or one file of it."""

    name: Code = ""
    about: str = ""
    review_every: Annotated[str, BeforeValidator(_interval, json_schema_input_type=str)] = USUAL_INTERVAL
    facts: dict[Id, Any] = {}
    cites: dict[Id, CitationSpec] = {}
    tables: dict[Id, TableSpec] = {}
    agents: dict[Id, Annotated[AgentSpec, BeforeValidator(_ABOUT, json_schema_input_type=str | AgentSpec | None)]] = {}
    actions: dict[
        Id, Annotated[ActionSpec, BeforeValidator(_ABOUT, json_schema_input_type=str | ActionSpec | None)]
    ] = {}
    levels: Annotated[dict[Id, LevelSpec], Field(min_length=1)]
    exclude: list[Code] = []
    rubrics: dict[Id, RubricSpec] = {}
    scenarios: dict[Id, ScenarioSpec] = {}
    suites: dict[
        Id,
        Annotated[
            SuiteSpec,
            BeforeValidator(lambda suite: {} if suite is None else suite, json_schema_input_type=SuiteSpec | None),
        ],
    ] = {}


def json_schema() -> dict[str, Any]:
    """The JSON Schema of one taxonomy file. No key is required there, since another file may hold it."""
    schema = TaxonomySpec.model_json_schema()
    del schema["required"]
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema, "title": "casegrid taxonomy"}
