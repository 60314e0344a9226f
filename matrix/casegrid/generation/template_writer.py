"""Composes the customer's words from the taxonomy's phrases."""

import re
from collections.abc import Iterable
from random import Random
from typing import Any, NamedTuple

from casegrid.generation.jobs import Job, Mention, Words
from casegrid.taxonomy.expressions.expression import Expression, RuleError, Scope
from casegrid.taxonomy.expressions.meter import Recording
from casegrid.taxonomy.expressions.printing import show
from casegrid.taxonomy.model import Scenario

_VAGUE_OPENINGS = ("Hello, I need some help.", "Hi, can someone help me with something?")
_GREETING = re.compile(r"(Hi|Hello|Hey|Dear|Good (morning|afternoon|evening))\b")
_SPACES = re.compile(r"[ \t]{2,}")


class NoPhraseError(Exception):
    """Every one of the scenario's phrases is empty for this cell."""


class _Phrase(NamedTuple):
    text: str
    expression: Expression


def why_not(scenario: Scenario) -> str | None:
    """Why templates cannot write this scenario's cases, if they cannot."""
    model = "a model (--endpoint URL --model NAME)"
    if not scenario.says:
        rules = "" if scenario.outcomes else " and `outcomes`"
        return f"the scenario '{scenario.id}' has no phrases: add `says`{rules} to it, or use {model}"
    if not scenario.outcomes:
        return f"the scenario '{scenario.id}' has no outcomes: add `outcomes` to it, or have {model} draft its truth"
    return None


def _pick(choices: list[Expression], scope: Scope, random: Random) -> list[_Phrase]:
    """One of `choices` that is not empty, if there is one."""
    left = list(choices)
    while left:
        expression = left.pop(random.randrange(len(left)))
        if text := expression.text(scope):
            return [_Phrase(_SPACES.sub(" ", text) if "  " in text else text, expression)]
    return []


def _join(phrases: Iterable[_Phrase]) -> str:
    texts = [phrase.text for phrase in phrases]
    if not _GREETING.match(texts[0]):  # a phrase that says hello belongs at the start
        texts.sort(key=lambda text: not _GREETING.match(text))
    *others, last = texts
    return " ".join([*(f"{text}." if text[-1].isalnum() else text for text in others), last])


def _shows(text: str, value: Any) -> bool:
    """Whether `text`, which is case-folded, holds `value` as whole words."""
    if isinstance(value, list):
        return all(_shows(text, item) for item in value)
    wanted, start = _SPACES.sub(" ", show(value)).casefold(), -1
    if isinstance(value, str):
        return wanted in text
    while (start := text.find(wanted, start + 1)) >= 0:
        before, after = text[start - 1 : start], text[start + len(wanted) :][:2]
        if not (before.isalnum() or after[:1].isdigit() or (after[:1] in ".," and after[1:].isdigit())):
            return True
    return False


def _states(phrases: list[_Phrase], mention: Mention) -> bool:
    if _shows(" ".join([phrase.text for phrase in phrases]).casefold(), mention.value):
        return True
    # A phrase may word a number or a flag in its own way: "yesterday", "$1,080.00", "gift-wrapped".
    paths = set(mention.expression.references.paths)
    worded = not isinstance(mention.value, str | list)
    return worded and any(paths.issubset(phrase.expression.references.paths) for phrase in phrases)


def _compose(job: Job, scope: Scope, random: Random) -> tuple[str, list[str]]:
    scenario, values = job.cell.scenario, job.cell.values
    request = _pick(scenario.says, scope, random)
    if not request:
        raise NoPhraseError(f"every phrase in the `says` of '{scenario.id}' is empty for this cell")
    levels = sorted((level for level in values if level != "scenario"), key=lambda level: level == "adversarial")
    picked = {level: _pick(scenario.phrases[level][values[level]], scope, random) for level in levels}
    persona = picked.pop("persona") if "persona" in picked and not values["persona"].withholds else []
    vague = [phrase for level in levels if values[level].withholds for phrase in picked.pop(level)]
    details = [*request, *(phrase for phrases in picked.values() for phrase in phrases)]
    later = [turn for choices in scenario.follow_ups if (turn := _pick(choices, scope, random))]
    if not job.withholds:
        turns = [[*persona, *details], *later]
    else:
        vague = vague or [_Phrase(random.choice(_VAGUE_OPENINGS), scenario.goal)]
        telling = any(_states(persona, mention) for mention in job.mentions)
        turns = [vague, [*persona, *details], *later] if telling else [[*persona, *vague], details, *later]
    said = [phrase for turn in turns[job.withholds :] for phrase in turn]
    turns[job.withholds] += [
        _Phrase(f"The {mention.label} is {show(mention.value)}.", mention.expression)
        for mention in job.mentions
        if not _states(said, mention)
    ]
    opening, *follow_ups = map(_join, turns)
    return opening, follow_ups


def write(job: Job, random: Random) -> Words:
    """Each call with the same `random` tries other phrases."""
    names = {**job.cell.values, **job.givens}
    try:
        with Recording() as reads:
            return Words(*_compose(job, job.cell.scenario.scope(names), random), reads)
    except RuleError as error:
        raise error.during(names) from None
