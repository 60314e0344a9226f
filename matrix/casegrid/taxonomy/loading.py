"""Builds a taxonomy from a project's files, collecting every mistake on the way."""

import os
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from casegrid.errors import CasegridError, Place, Problem, TaxonomyError
from casegrid.taxonomy.advice import likely_slips
from casegrid.taxonomy.context import Context
from casegrid.taxonomy.expressions.values import LevelValue, Record, Table
from casegrid.taxonomy.files import as_saved
from casegrid.taxonomy.intervals import USUAL_INTERVAL
from casegrid.taxonomy.marks import unreviewed_files, unreviewed_warning
from casegrid.taxonomy.model import Scenario, Suite, Taxonomy
from casegrid.taxonomy.rows import SUFFIXES, NoKeyColumnError
from casegrid.taxonomy.scenarios import Common, ScenarioBuilder, claim_name
from casegrid.taxonomy.schema import CriterionSpec, ScenarioSpec, SuiteSpec, TableSpec
from casegrid.taxonomy.source import read_source
from casegrid.taxonomy.symbols import AnyOf
from casegrid.taxonomy.tables import read_table
from casegrid.taxonomy.validation import Validation

_USUAL_LEVELS = ("category", "complexity", "persona", "adversarial")
_FOLDER_NAME = re.compile(r"(?!(?i:con|prn|aux|nul|com[1-9]|lpt[1-9]) *(\.|$))\w[\w .-]{0,80}(?<![ .])")
_FOLDER_ADVICE = "Use letters, digits, '_' and '-', and no name that Windows reserves, such as 'aux'."
_DEFAULT_RUBRIC = {
    "information_accuracy": {"criterion": "Gives every required fact", "check": "said_all"},
    "action_correctness": {"criterion": "Takes the required actions and no forbidden one", "check": "acted_right"},
}


def _table(context: Context, root: Path, name: str, spec: TableSpec) -> Table | None:
    path = Path(os.path.normpath(root / "taxonomy" / spec.file.replace("\\", "/")))
    keys = ("tables", name, "file")
    if path.suffix.lower() not in SUFFIXES:
        context.error(keys, f"cannot read '{spec.file}'. A table's name ends in {', '.join(SUFFIXES)}.")
    elif not path.is_relative_to(root):
        context.error(keys, f"'{spec.file}' is outside the project. Copy or link it into the project.")
    elif not os.path.isfile(path := as_saved(path, root)):  # noqa: PTH113 - Path.is_file raises on a long name
        near = [os.path.relpath(p, root / "taxonomy") for p in (root / "taxonomy").rglob("*") if p.suffix in SUFFIXES]
        context.known(keys, "file", spec.file, [other for other in sorted(near) if other != spec.file], "")
    else:
        try:
            context.files.append(path)
            return read_table(name, path, path.relative_to(root).as_posix(), spec.key, spec.sheet, context.usage)
        except NoKeyColumnError as error:
            context.error(("tables", name, "key"), str(error))
        except TaxonomyError as error:
            context.problems += error.problems
    context.lost.add(name)
    return None


def _levels(context: Context) -> dict[str, dict[str, LevelValue]]:
    """The usual levels come first, so that case ids do not depend on the order of keys or files."""
    declared = context.spec.levels
    return {
        level: {
            id: LevelValue(
                id,
                level,
                declared[level],
                value.model_extra or {},
                about=value.about,
                edge=value.edge,
                withholds=value.withholds,
            )
            for id, value in declared[level].items()
        }
        for level in dict.fromkeys((*_USUAL_LEVELS, *declared))
        if level in declared
    }


def _scenario_specs(context: Context) -> dict[str, ScenarioSpec]:
    specs, categories = dict(context.spec.scenarios), context.spec.levels.get("category", {})
    covered = {spec.category or next(iter(categories), None) for spec in specs.values()}
    for category in categories:
        if category not in covered:
            specs[f"{category}_general" if category in specs else category] = ScenarioSpec(category=category)
    return specs or {"general": ScenarioSpec()}


def _check_agents(context: Context) -> None:
    agents = context.spec.agents
    for name, agent in agents.items():
        keys, chain = ("agents", name, "replaced_by"), [name]
        if agent.replaced_by:
            context.known(keys, "agent", agent.replaced_by, agents, "agents")
        while (heir := agents[chain[-1]].replaced_by) in agents and heir not in chain:
            chain.append(str(heir))
        if heir == name:
            context.error(keys, f"these agents replace each other in a circle: {' -> '.join([*chain, name])}.")


def _suite(context: Context, name: str, spec: SuiteSpec, axes: dict[str, Any], scenarios: dict[str, Scenario]) -> Suite:
    keys = ("suites", name)
    if not _FOLDER_NAME.fullmatch(name):
        context.error(keys, f"'{name}' cannot name a folder. {_FOLDER_ADVICE}")
    if any(other < name and other.casefold() == name.casefold() for other in context.spec.suites):
        context.error(keys, "two suites differ only in case, and would share a folder on Windows and macOS.")
    only = {}
    for level, ids in spec.only.items():
        if context.known((*keys, "only", level), "level", level, axes, "levels"):
            found = [
                context.known((*keys, "only", level, i), level, id, axes[level], level) for i, id in enumerate(ids)
            ]
            if all(found):
                only[level] = ids
    for level, weights in spec.weights.items():
        if context.known((*keys, "weights", level), "level", level, axes, "levels"):
            for id in weights:
                context.known((*keys, "weights", level, id), level, id, axes[level], level)
    givens = {
        given: None
        for id, scenario in scenarios.items()
        if id in only.get("scenario", scenarios)
        for given in scenario.givens
    }
    cross = {
        given: [(value, context.place(*keys, "cross", given, i)) for i, value in enumerate(values)]
        for given, values in spec.cross.items()
        if context.known((*keys, "cross", given), "given", given, givens, "given")
    }
    place = context.place(*keys) if context.spec.suites else context.place("levels")
    return Suite(name, place, only, cross, spec.strength, spec.variants, spec.cases, spec.weights, spec.documents)


def _common(context: Context, root: Path, specs: dict[str, ScenarioSpec], ids: list[LevelValue]) -> Common:
    spec, levels = context.spec, _levels(context)
    tables = {name: table for name in spec.tables if (table := _table(context, root, name, spec.tables[name]))}
    shared = Record("", spec.facts | tables)
    symbols: dict[str, Any] = {"scenario": AnyOf(ids)}
    for section, names in (("levels", levels), ("tables", tables), ("facts", spec.facts)):
        for name in names:
            if claim_name(context, (section, name), symbols):
                symbols[name] = AnyOf(list(levels[name].values())) if name in levels else shared.data[name]
    # General phrases and rubrics may use the names of any scenario. Each is tried later where it applies.
    anywhere = {name: None for scenario in specs.values() for name in (*scenario.given, *scenario.let)} | symbols
    default = {dimension: [CriterionSpec.model_validate(line)] for dimension, line in _DEFAULT_RUBRIC.items()}
    return Common(
        shared=shared,
        tables=tables,
        levels=levels,
        symbols=symbols,
        phrases={
            level: {id: context.templates(v.says, ("levels", level, id, "says"), anywhere) for id, v in values.items()}
            for level, values in spec.levels.items()
        },
        expects={
            level: {
                id: context.rubric(v.expects, ("levels", level, id, "expects"), anywhere)
                for id, v in values.items()
                if v.expects
            }
            for level, values in spec.levels.items()
        },
        rubrics={name: context.rubric(rubric, ("rubrics", name), anywhere) for name, rubric in spec.rubrics.items()},
        default_rubric=context.rubric(default, ("rubrics",), anywhere),
    )


def load_taxonomy(root: Path) -> tuple[Taxonomy, list[Problem]]:
    """The taxonomy under `root`, an absolute path, and the mistakes found without running a rule.

    With errors among them, the taxonomy is fit only for further checks. Raises `TaxonomyError` if too little
    can be read even for that.
    """
    problems: list[Problem] = []
    context = Context(Validation(read_source(root, problems), problems))
    spec, specs = context.spec, _scenario_specs(context)
    ids = [LevelValue(id, "scenario", specs, {}) for id in specs]
    common = _common(context, root, specs, ids)
    scenarios = {id.id: ScenarioBuilder(context, common, id, specs[id]).build() for id in ids}
    if marked := unreviewed_files(root, context.files):
        problems.append(unreviewed_warning(marked))
        shared = {context.place(key, name).file for key in ("facts", "levels") for name in getattr(spec, key)}
        for id, scenario in scenarios.items():
            if any(mark.file in shared or mark.file == scenario.place.file for mark in marked):
                scenarios[id] = replace(scenario, unreviewed=True)
    _check_agents(context)
    axes = {**common.levels, "scenario": scenarios}
    default = {} if any(not suite.documents for suite in spec.suites.values()) else {"default": SuiteSpec()}
    suites = {name: _suite(context, name, suite, axes, scenarios) for name, suite in (default | spec.suites).items()}
    taxonomy = Taxonomy(
        root=root,
        files=context.files,
        name=spec.name,
        about=spec.about,
        review_every=spec.review_every,
        facts=spec.facts,
        shared=common.shared,
        agents=spec.agents,
        actions=spec.actions,
        levels=common.levels,
        expects=common.expects,
        exclude=[context.expression(rule, ("exclude", i), common.symbols) for i, rule in enumerate(spec.exclude)],
        scenarios=scenarios,
        suites={name: suite for name, suite in suites.items() if not suite.documents},
        other_suites={name: suite for name, suite in suites.items() if suite.documents},
        cites={path: (citation, context.place("cites", path)) for path, citation in spec.cites.items()},
    )
    problems += likely_slips(context, taxonomy)
    return taxonomy, problems


def no_taxonomy(root: Path) -> Taxonomy:
    """Stands in where a project has only documents or imported cases."""
    return Taxonomy(root, [], root.name, "", USUAL_INTERVAL, {}, Record("", {}), {}, {}, {}, {}, [], {}, {})


def suite_without_cells(name: str) -> Suite:
    if not _FOLDER_NAME.fullmatch(name):
        raise CasegridError(f"'{name}' cannot name a suite's folder. {_FOLDER_ADVICE}")
    return Suite(name, Place("datasets"), {"scenario": []}, {}, None, 1)


def require_room(root: Path) -> None:
    """Refuses to start a taxonomy where there is one."""
    folder = root / "taxonomy"
    if folder.is_symlink() or (folder.exists() and (not folder.is_dir() or any(folder.iterdir()))):
        raise CasegridError(f"{folder} already exists, and was left as it is. Name another folder, with -C FOLDER.")
