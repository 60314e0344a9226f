"""A job as the prompt for a model. The writer sees what the customer knows, and never the rules."""

import traceback
from collections.abc import Iterator, Mapping
from typing import Any

from jinja2 import TemplateNotFound, TemplateSyntaxError

from casegrid.errors import Place, Problem, TaxonomyError, suggest
from casegrid.generation.jobs import Job
from casegrid.generation.prompt_sandbox import PromptEnvironment
from casegrid.generation.replies import DEFAULT_DIMENSIONS, reply_schema
from casegrid.models.protocol import Prompt
from casegrid.taxonomy.expressions.expression import FAILURES, explain
from casegrid.taxonomy.expressions.meter import METER
from casegrid.taxonomy.expressions.printing import show
from casegrid.taxonomy.expressions.values import LevelValue
from casegrid.taxonomy.model import Taxonomy

_NAMES = ("system.jinja", "case.jinja", "draft.jinja")
_WORDS_TOKENS, _DRAFT_TOKENS = 800, 2000


def _flatten(data: Any, path: str = "") -> Iterator[tuple[str, str]]:
    """Each value in nested data as text, under its path."""
    if isinstance(data, Mapping):
        for key, value in data.items():
            yield from _flatten(value, f"{path}.{key}" if path else str(key))
    elif isinstance(data, list) and any(isinstance(item, Mapping | None) for item in data):
        yield from _flatten(dict(enumerate(data, 1)), path)
    elif data is not None:
        yield path, show(data)


class Prompter:
    def __init__(self, taxonomy: Taxonomy) -> None:
        self._taxonomy, self._folder = taxonomy, taxonomy.root / "templates"
        self._environment = PromptEnvironment(self._folder)
        self._constant: dict[bool, tuple[str, dict[str, Any]]] = {}

    def _render(self, name: str, **names: Any) -> str:
        METER.steps = 0
        try:
            template = self._environment.get_template(name)
            return template.render(name=self._taxonomy.name, about=self._taxonomy.about, **names).strip()
        except (*FAILURES, OSError) as error:
            raise TaxonomyError(self._problem(name, error)) from None

    def _problem(self, name: str, error: Exception) -> Problem:
        own = [
            frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename.startswith(str(self._folder))
        ]
        file = own[-1].filename.removeprefix(str(self._folder))[1:] if own else name
        message = error.message or "" if isinstance(error, TemplateSyntaxError) else explain(error)
        if isinstance(error, TemplateNotFound):
            message = f"there is no prompt '{error.name}'. {suggest(error.name, [f'casegrid/{n}' for n in _NAMES])}"
        elif isinstance(error, RecursionError):
            message = f'it includes or extends itself. To extend the default, name it "casegrid/{name}".'
        return Problem(Place(f"templates/{file}", own[-1].lineno or 1 if own else 1), message)

    def _instructions(self, *, draft: bool) -> tuple[str, dict[str, Any]]:
        """The part that is the same for every case, so that providers can cache it."""
        if draft not in self._constant:
            taxonomy, text = self._taxonomy, self._render("system.jinja")
            agents = {name: a.about for name, a in taxonomy.agents.items() if not (a.retired or a.replaced_by)}
            if draft:
                text += "\n\n" + self._render(
                    "draft.jinja",
                    agents=agents,
                    actions={name: action.about for name, action in taxonomy.actions.items()},
                    facts=dict(_flatten(taxonomy.facts)),
                    dimensions=list(DEFAULT_DIMENSIONS),
                )
            self._constant[draft] = text, reply_schema(draft=draft, agents=list(agents))
        return self._constant[draft]

    def _case(self, values: Mapping[str, LevelValue], **names: Any) -> str:
        levels = [{"name": level, "id": v.id, "about": v.about} for level, v in values.items() if level != "scenario"]
        return self._render("case.jinja", cell={level: v.id for level, v in values.items()}, levels=levels, **names)

    def prompt(self, job: Job) -> Prompt:
        draft = not job.cell.scenario.outcomes
        system, schema = self._instructions(draft=draft)
        attributes = {owner.path_to(key): value for (owner, key), value in job.attribute_reads().items()}
        user = self._case(
            job.cell.values,
            goal=job.goal,
            facts=[{"label": mention.label, "value": show(mention.value)} for mention in job.mentions],
            attributes={path.replace(".", " ").replace("_", " "): text for path, text in _flatten(attributes)},
            withholds=job.withholds,
            variant=job.variant,
        )
        return Prompt(system, user, schema, _DRAFT_TOKENS if draft else _WORDS_TOKENS)

    def check(self) -> list[Problem]:
        """The mistakes in the project's own prompts, found by rendering them for an empty case."""
        taxonomy, problems = self._taxonomy, list[Problem]()
        values = {"scenario": next(iter(taxonomy.scenarios.values())).id}
        values |= {level: next(iter(choices.values())) for level, choices in taxonomy.levels.items()}
        for render in (
            lambda: self._instructions(draft=True),
            lambda: self._case(values, goal="", facts=[], attributes={}, withholds=False, variant=1),
        ):
            try:
                render()
            except TaxonomyError as error:
                problems += error.problems
        for path in sorted(self._folder.iterdir()):
            if path.name not in _NAMES and path.is_file() and b"casegrid/" in path.read_bytes():
                message = f"nothing reads a prompt of this name. {suggest(path.name, _NAMES)}"
                problems.append(Problem(Place(f"templates/{path.name}"), message, "warning"))
        return problems
