"""The Python API. Each command of the CLI is one call here."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib.resources import files
from pathlib import Path
from typing import Any, Self, Unpack

import orjson

from casegrid.dataset.case import Case
from casegrid.dataset.store import Store
from casegrid.errors import CasegridError, Problem, TaxonomyError
from casegrid.generation.briefing import briefed
from casegrid.generation.explaining import Explanation, explain_case, find_job
from casegrid.generation.options import Options, check_options
from casegrid.generation.report import Estimate, Report
from casegrid.generation.run import Run
from casegrid.generation.template_run import write_from_templates
from casegrid.matrix.cells import matrix_of
from casegrid.matrix.checks import check_rules
from casegrid.matrix.coverage import Coverage, coverage_of
from casegrid.matrix.situations import RuleBook
from casegrid.models.endpoint import Endpoint
from casegrid.models.protocol import Model, Prompt
from casegrid.taxonomy.loading import load_taxonomy
from casegrid.taxonomy.model import Taxonomy
from casegrid.taxonomy.schema import json_schema


class Project:
    """A folder with a `taxonomy/` in it. Every call reads the files afresh.

    Bad input raises `CasegridError`, or `TaxonomyError` for mistakes in the project, and changes nothing.
    """

    def __init__(self, root: str | os.PathLike[str] = ".") -> None:
        self.root = Path(root).resolve()

    @classmethod
    def init(cls, root: str | os.PathLike[str] = ".") -> Self:
        """Starts a project in `root` from a small working example."""
        project = cls(root)
        folder = project.root / "taxonomy"
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise CasegridError(f"{folder} already exists, and was left as it is. Start the project in another folder.")
        folder.mkdir(parents=True, exist_ok=True)
        for file in (files("casegrid") / "starter").iterdir():
            (folder / file.name).write_bytes(file.read_bytes())
        (folder / "taxonomy.schema.json").write_bytes(orjson.dumps(json_schema(), option=orjson.OPT_INDENT_2))
        return project

    def _inspect(self, book: RuleBook | None) -> tuple[Taxonomy, list[Problem]]:
        """With no `book`, the rules are not run."""
        taxonomy, problems = load_taxonomy(self.root)
        if book:
            problems += check_rules(taxonomy, book, taxonomy.scenarios.values())
        if (self.root / "templates").is_dir():
            from casegrid.generation.prompting import Prompter

            problems += Prompter(taxonomy).check()
        return taxonomy, sorted(set(problems))

    def _load(self, book: RuleBook | None) -> tuple[Taxonomy, list[Problem]]:
        taxonomy, problems = self._inspect(book)
        if any(problem.severity == "error" for problem in problems):
            raise TaxonomyError(*problems)
        return taxonomy, problems

    def check(self) -> list[Problem]:
        """Every mistake in the project, errors and warnings alike, in the order of its files and lines."""
        try:
            return self._inspect(RuleBook())[1]
        except TaxonomyError as error:
            return sorted(set(error.problems))

    def coverage(self, suite: str = "default") -> Coverage:
        """The suite's arithmetic, and how its cells spread over the levels."""
        return coverage_of(matrix_of(self._load(RuleBook())[0], suite))

    def cells(self, suite: str = "default") -> Iterator[dict[str, Any]]:
        """Each cell as `{LEVEL: id, "scenario": id}`, with its crossed givens."""
        matrix = matrix_of(self._load(RuleBook())[0], suite)
        return ({**cell.levels(), "scenario": cell.scenario.id.id, **cell.references()} for cell in matrix)

    def cases(self, suite: str = "default") -> Iterator[Case]:
        """The suite's stored cases. They open even if the taxonomy has mistakes."""
        store = Store(self.root, suite)
        if not store.path.exists():
            raise CasegridError(f"There is no dataset at {store.path}. Write it with `casegrid generate {suite}`.")
        return (line.case for line in store.lines())

    def explain(self, case_id: str, *, suite: str | None = None) -> Explanation:
        """A stored case, and the rules behind its truth. Without `suite`, `default` is searched first."""
        book = RuleBook()
        return explain_case(self._load(book)[0], book, case_id, suite)

    def prompt(self, case_id: str, *, suite: str | None = None) -> Prompt:
        """What a model is sent for a stored or planned case, when it is asked for that case alone."""
        from casegrid.generation.prompting import Prompter
        from casegrid.models.questions import compose

        book = RuleBook()
        taxonomy, _ = self._load(book)
        return compose([Prompter(taxonomy).question(briefed(find_job(taxonomy, book, case_id, suite)))], None)

    @contextmanager
    def _mistakes_first(self) -> Iterator[None]:
        """A run checks the rules as it starts, in parts. If it fails, all the project's mistakes are the error."""
        try:
            yield
        except CasegridError:
            self._load(RuleBook())
            raise

    def _start(self, suite: str, options: Options, resources: ExitStack, dry: bool = False) -> Run:
        check_options(options)
        book = RuleBook()
        taxonomy, warnings = self._load(book if dry else None)
        return Run(matrix_of(taxonomy, suite), book, warnings, options, resources, dry)

    def _start_checked(self, suite: str, options: Options, resources: ExitStack, model: Model | Endpoint) -> Run:
        from casegrid.generation.model_run import check_first

        with self._mistakes_first():
            check_first(run := self._start(suite, options, resources), model)
        return run

    def estimate(self, suite: str = "default", **options: Unpack[Options]) -> Estimate:
        """The calls and tokens that `generate` would take with a model. It contacts and changes nothing."""
        from casegrid.generation.estimating import estimate

        with ExitStack() as resources:
            return estimate(self._start(suite, options, resources, dry=True))

    def generate(self, suite: str = "default", **options: Unpack[Options]) -> Report:
        """Writes the suite's missing cases, with the `model` option or else from templates.

        It works inside a running event loop, which it blocks; `agenerate` does not.
        """
        if (model := options.get("model")) is None:
            with self._mistakes_first(), ExitStack() as resources:
                return write_from_templates(self._start(suite, options, resources))
        from casegrid.generation.model_run import write_with_model
        from casegrid.models.blocking import run_blocking

        with ExitStack() as resources:
            return run_blocking(write_with_model(self._start_checked(suite, options, resources, model), model))

    async def agenerate(self, suite: str = "default", **options: Unpack[Options]) -> Report:
        """`generate`, with the model called on the running event loop."""
        from asyncio import to_thread

        from casegrid.generation.model_run import write_with_model

        if (model := options.get("model")) is None:
            return await to_thread(self.generate, suite, **options)
        with ExitStack() as resources:
            return await write_with_model(await to_thread(self._start_checked, suite, options, resources, model), model)
